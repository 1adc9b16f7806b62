package rules

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"prodsec/rules/phrase"
	"prodsec/rules/strictyaml"
)

// These keep an evidence type's checks within one card.
const (
	maxChecks    = 12
	maxCheckName = 60
)

// A Check is one thing that a reviewer looks for in a document. No verdict depends on it.
type Check struct {
	Name string `json:"name"`
	// Headings count only as a heading, a table's column or a label. Phrases count there, and in a sentence too.
	// In each list, an earlier one is the more telling.
	Headings []string `json:"headings,omitempty"`
	Phrases  []string `json:"phrases,omitempty"`
}

type checkEntry struct {
	Name     string `yaml:"name" doc:"What the reviewer looks for, such as Trust boundaries"`
	Phrases  []word `yaml:"phrases" doc:"Words that point to it in any sentence; by default those of the built-in check with this name, or else the name"`
	Headings []word `yaml:"headings" doc:"Words that point to it only as a heading, a table's column or a label"`
}

// checkEntries keeps its line, so that an empty list differs from a missing one.
type checkEntries = strictyaml.Located[[]strictyaml.Located[checkEntry]]

// Checks returns what a reviewer looks for in evidence of this type: the policy's own list, or else the built-in one.
func (p *Policy) Checks(evidenceType string) []Check {
	if own, isGiven := p.checks[evidenceType]; isGiven {
		return own
	}
	var checks []Check
	for _, name := range builtInChecks().Types[evidenceType] {
		checks = append(checks, checkNamed(name))
	}
	return checks
}

// CheckNames lists the names of an evidence type's checks.
func (p *Policy) CheckNames(evidenceType string) []string {
	var names []string
	for _, check := range p.Checks(evidenceType) {
		names = append(names, check.Name)
	}
	return names
}

//go:embed checks.yaml
var checksFile []byte

type checkLibrary struct {
	Types  map[string][]string
	Checks []Check
}

var builtInChecks = sync.OnceValue(func() checkLibrary {
	var library checkLibrary
	if err := yaml.Unmarshal(checksFile, &library); err != nil {
		panic("checks.yaml: " + err.Error())
	}
	return library
})

// checkNamed returns the built-in check with this name, or else one that looks for the name itself.
func checkNamed(name string) Check {
	for _, check := range builtInChecks().Checks {
		if Fold(check.Name) == Fold(name) {
			check.Name = name
			return check
		}
	}
	return Check{Name: name, Phrases: []string{name}}
}

func (b *builder) checks(entries checkEntries) []Check {
	if len(entries.Value) > maxChecks {
		b.Addf(entries.Line, "an evidence type may have at most %d checks", maxChecks)
		return nil
	}
	var checks []Check
	for _, entry := range entries.Value {
		check := b.check(entry.Value)
		isTaken := slices.ContainsFunc(checks, func(other Check) bool { return Fold(other.Name) == Fold(check.Name) })
		if isTaken || !phrase.HasWords(check.Name) || len(check.Name) > maxCheckName {
			b.Addf(entry.Line, "a check needs a name of its own, of at most %d characters", maxCheckName)
		}
		checks = append(checks, check)
	}
	return checks
}

func (b *builder) check(given checkEntry) Check {
	name := strings.Join(strings.Fields(given.Name), " ")
	if len(given.Phrases)+len(given.Headings) == 0 {
		return checkNamed(name)
	}
	return Check{Name: name, Headings: b.checkPhrases(given.Headings), Phrases: b.checkPhrases(given.Phrases)}
}

func (b *builder) checkPhrases(entries []word) []string {
	var phrases []string
	for _, entry := range b.bounded(entries) {
		if !phrase.HasWords(entry.Value) {
			b.Addf(entry.Line, "the phrase %q has no word in it", entry.Value)
		}
		phrases = append(phrases, entry.Value)
	}
	return phrases
}
