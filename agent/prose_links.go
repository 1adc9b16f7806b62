package agent

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"prodsec/rules/lazyregexp"
	"prodsec/tools"
)

var (
	// idPattern matches an id such as PROD-002. Its first group is the prefix.
	idPattern   = lazyregexp.New(`(?i)\b([a-z]{2,})-(?:[a-z0-9]+-)*[a-z]*\d[a-z0-9]*\b`)
	linkPattern = lazyregexp.New(`(?i)\b(?:[a-z][a-z0-9+.-]*://|www\.|mailto:)[^\s<>"'\\)\]|` + "`" + `]+`)
	// bareLink matches an address that has no scheme, such as example.com/login.
	bareLink = anyOf(`\b(?:[a-z0-9-]+\.)+[a-z]{2,}/[^\s)\]]*`, `\b(?:[a-z0-9-]+\.){2,}[a-z]{2,}\b`)

	// An id with one of these prefixes is always checked. Any other is checked if a result has an id with its prefix.
	idPrefixes = []string{"prod", "asm", "evd", "wvr", "sgn", "rule", "cve", "ghsa"}
)

// unknownLink returns the first link in prose that the known text lacks, or "".
func unknownLink(prose string, known string) string {
	for _, link := range linkPattern.FindAllString(prose, -1) {
		knownLinks := tools.Convert(linkPattern.FindAllString(known, -1), trimPunctuation)
		if !slices.Contains(knownLinks, trimPunctuation(link)) {
			return link
		}
	}
	for _, address := range bareLink.FindAllString(linkPattern.ReplaceAllString(prose, ""), -1) {
		if !strings.Contains(known, trimPunctuation(address)) {
			return address
		}
	}
	return ""
}

func trimPunctuation(link string) string { return strings.TrimRight(link, ".,;:!?*_") }

// unknownID returns the first id in prose that the known text lacks, or "".
func unknownID(prose string, known string) string {
	matches := idPattern.FindAllStringSubmatch(prose, -1)
	if len(matches) == 0 {
		return ""
	}

	knownIDs := map[string]bool{}
	prefixes := slices.Clone(idPrefixes)
	for word := range strings.FieldsSeq(strings.ToLower(known)) {
		if !strings.Contains(word, "-") {
			continue // the pattern is slow on long text
		}
		for _, m := range idPattern.FindAllStringSubmatch(word, -1) {
			knownIDs[m[0]] = true
			prefixes = append(prefixes, m[1])
		}
	}

	for _, m := range matches {
		id, prefix := m[0], m[1]
		if slices.Contains(prefixes, strings.ToLower(prefix)) && !knownIDs[strings.ToLower(id)] {
			return id
		}
	}
	return ""
}

// resultText is all the text of some calls' results and refusals.
func (t *turn) resultText(calls []tools.Call) string {
	var texts []string
	for _, call := range calls {
		texts = append(texts, t.withoutEchoes(call, plainText(call)))
	}
	return strings.Join(texts, "\n")
}

// plainText is the text that the model was given for a call, without JSON's escapes, which would break up a link.
func plainText(call tools.Call) string {
	if refused(call) {
		return call.Refusal.Error()
	}
	var unescaped any
	if err := json.Unmarshal(call.JSON(), &unescaped); err != nil {
		return ""
	}
	return fmt.Sprint(unescaped)
}

// withoutEchoes removes from a call's text the links and ids that the model itself put in the arguments.
// A tool that repeats one does not confirm it. A tool that finds what an id names does.
func (t *turn) withoutEchoes(call tools.Call, text string) string {
	isAskers := func(words string) bool { return quotes(t.Text, words) }
	for name, value := range call.Strings() {
		isID := name == "id" || strings.HasSuffix(name, "_id")
		if isID && succeeded(call) {
			continue
		}
		for _, pattern := range []*lazyregexp.Regexp{linkPattern, bareLink, idPattern} {
			fromModel := slices.DeleteFunc(pattern.FindAllString(value, -1), isAskers)
			for _, echo := range fromModel {
				text = regexp.MustCompile(`(?i)`+regexp.QuoteMeta(echo)).ReplaceAllString(text, " ")
			}
		}
	}
	return text
}
