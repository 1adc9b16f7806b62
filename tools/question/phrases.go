package question

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed phrases.txt
	phrasesFile string
	//go:embed aliases.txt
	aliasesFile string
)

// aliases has other phrases for a name, by the name's key.
var aliases = sync.OnceValue(func() map[string][]string { return readSections(aliasesFile) })

// commonPhrases has the values that do not depend on the portfolio or the policy.
var commonPhrases = sync.OnceValue(func() dictionary {
	titles := map[string]string{Me: "mine", Nobody: "no owner", Previous: "the previous version"}
	d := dictionary{}
	for heading, phrases := range readSections(phrasesFile) {
		heading, isNegated := strings.CutPrefix(heading, "not ")
		kind, name, _ := strings.Cut(heading, " ")
		d.addPhrases(Value{Kind: Kind(kind), Name: name, Title: titles[name], Negated: isNegated}, phrases...)
	}
	return d
})

// LoadPhrases does the work that the first question would otherwise begin with. It takes some milliseconds.
func LoadPhrases() {
	commonPhrases()
	idForms()
}

// readSections returns the lines under each [heading] of a file.
func readSections(file string) map[string][]string {
	sections := map[string][]string{}
	heading := ""
	for line := range strings.Lines(file) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			heading = strings.Trim(line, "[]")
		} else if line != "" && line[0] != '#' {
			sections[heading] = append(sections[heading], line)
		}
	}
	return sections
}

// addPhrases adds every way to say the phrases, which are written as in phrases.txt.
func (d dictionary) addPhrases(v Value, phrases ...string) {
	for _, phrase := range phrases {
		for _, key := range keysOf(phrase) {
			d.add(key, v)
		}
	}
}

func keysOf(phrase string) []string {
	keys := []string{""}
	for part := range strings.FieldsSeq(phrase) {
		part, isOptional := strings.CutSuffix(part, "?")
		var longer []string
		if isOptional {
			longer = slices.Clone(keys)
		}
		for word := range strings.SplitSeq(part, "|") {
			for _, key := range keys {
				longer = append(longer, key+word)
			}
		}
		keys = longer
	}
	return keys
}
