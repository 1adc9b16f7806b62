package rules

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"prodsec/rules/spell"
	"prodsec/rules/strictyaml"
)

type names = strictyaml.Located[[]word]

type testCase struct {
	Name     string          `yaml:"name" doc:"What the case shows"`
	Answers  map[string]word `yaml:"answers" doc:"The product's answers, by field"`
	Others   word            `yaml:"others" enum:"truth" doc:"The answer to every other yes/no question; unknown by default"`
	Accepted []word          `yaml:"accepted" doc:"Evidence that has been accepted"`
	Complete []word          `yaml:"complete" doc:"Services that are complete"`
	Waived   []word          `yaml:"waived" doc:"Requirements for which a waiver has been granted"`
	Expect   expectation     `yaml:"expect" doc:"What must then be so"`
}

type expectation struct {
	Ready      word  `yaml:"ready" enum:"truth" doc:"Whether it is READY"`
	SignOff    word  `yaml:"sign_off" enum:"truth" doc:"Whether it could be signed off"`
	Services   names `yaml:"services" doc:"Exactly the required services"`
	Evidence   names `yaml:"evidence" doc:"Exactly the required evidence"`
	Advisory   names `yaml:"advisory" doc:"Exactly what is recommended"`
	Unanswered names `yaml:"unanswered" doc:"Exactly the questions that block"`
	Requires   names `yaml:"requires" doc:"Some of what is required"`
	Spares     names `yaml:"spares" doc:"Some of what is not required"`
}

// Tests are the cases in one file.
type Tests struct {
	// Alone means that the file has nothing else, and so is about some other policy.
	Alone bool

	file  string
	cases []strictyaml.Located[testCase]
}

// ParseTests reads the tests key of a file.
func ParseTests(name string, text []byte) (Tests, error) {
	var file policyFile
	faults := strictyaml.Faults{File: name}
	if faults.Decode(text, &file); len(file.Tests) == 0 && faults.Err() == nil {
		faults.Addf(0, "there is no case under tests")
	}
	return Tests{Alone: reflect.DeepEqual(file, policyFile{Tests: file.Tests}), file: name, cases: file.Tests}, faults.Err()
}

// A TestResult is how one case came out. It has passed if it has no failure.
type TestResult struct {
	Name     string   `json:"name"`
	Line     int      `json:"line"`
	Failures []string `json:"failures"`
}

// Run evaluates each case under p. A case that names what p does not have is an error, since it might pass by accident.
func (t Tests) Run(p *Policy) ([]TestResult, error) {
	r := runner{&builder{Faults: strictyaml.Faults{File: t.file}, policy: p}}
	results := make([]TestResult, len(t.cases))
	for i, c := range t.cases {
		if c.Value.Name == "" || reflect.ValueOf(c.Value.Expect).IsZero() {
			r.Addf(c.Line, "a case needs a name, and something under expect")
		}
		results[i] = TestResult{Name: c.Value.Name, Line: c.Line, Failures: r.check(c.Value.Expect, r.facts(c.Value))}
	}
	return results, r.Err()
}

type runner struct{ *builder }

// testTime is when every case takes place.
var testTime = time.Unix(0, 0)

func (r runner) facts(c testCase) Facts {
	answers, a := Answers{}, &Assessment{Status: StatusInProgress}
	for _, q := range r.policy.Questions {
		if q.Type == YesOrNo && c.Others.Line > 0 && r.Err() == nil {
			answers[q.Field] = r.answer(q, "others", c.Others)
		}
	}
	for _, field := range slices.Sorted(maps.Keys(c.Answers)) {
		given := c.Answers[field]
		for _, known := range r.known([]word{{Value: field, Line: given.Line}}, r.policy.Fields()) {
			if q, _ := r.policy.Question(known); given.Value == "unknown" {
				delete(answers, known)
			} else {
				answers[known] = r.answer(q, known, given)
			}
		}
	}
	for _, name := range r.known(c.Accepted, r.policy.EvidenceNames()) {
		a.Evidence = append(a.Evidence, Evidence{ID: name, Type: name, Review: ReviewAccepted, DatedAt: testTime})
		if name == SBOMType { // and it has nothing wrong with it
			a.Scans = []Scan{{EvidenceID: name, Listed: 1, Assessed: 1}}
		}
	}
	for _, name := range r.known(c.Complete, r.policy.Services()) {
		a.Services = append(a.Services, Service{Name: name, Status: ServiceComplete})
	}
	for _, name := range r.known(c.Waived, r.requirements()) {
		a.Waivers = append(a.Waivers, Waiver{Requirement: name, State: WaiverGranted, ExpiresAt: testTime.Add(Day)})
	}
	return Facts{Product: Product{Owners: make([]Person, 1)}, Version: Version{Answers: answers}, Assessment: a}
}

func (r runner) requirements() []string {
	return slices.Concat(r.policy.Services(), r.policy.EvidenceNames())
}

// known gives the entries as the policy spells them.
func (r runner) known(entries []word, among []string) (found []string) {
	for _, entry := range entries {
		if i := slices.IndexFunc(among, func(name string) bool { return Fold(name) == Fold(entry.Value) }); i >= 0 {
			found = append(found, among[i])
		} else {
			r.Addf(entry.Line, "the policy has no %q; %s", entry.Value, spell.Hint(entry.Value, among))
		}
	}
	return found
}

func (r runner) check(want expectation, f Facts) []string {
	v, scope, failures := r.policy.Evaluate(f, testTime), r.policy.Scope(f.Version.Answers), []string{}
	holds := func(key string, given word, got bool) {
		if r.yesOrNo(key, given, got) != got {
			failures = append(failures, strings.TrimSuffix(fmt.Sprintf("%s is %s: %s", key, YesNo(got), strings.Join(v.Outstanding(), "; ")), ": "))
		}
	}
	holds("ready", want.Ready, v.Ready)
	holds("sign_off", want.SignOff, len(v.Outstanding()) == 0)
	lacks := func(key string, wanted []string, got []Requirement) {
		for _, name := range wanted {
			if indexOf(got, name) < 0 {
				failures = append(failures, key+" lacks "+name)
			}
		}
	}
	has := func(key string, got []Requirement, unwanted func(string) bool) {
		for _, item := range got {
			if unwanted(item.Name) {
				failures = append(failures, fmt.Sprintf("%s has %s, by %s", key, item.Name, strings.Join(item.Rules, ", ")))
			}
		}
	}
	exactly := func(key string, given names, among []string, got []Requirement) {
		wanted := r.known(given.Value, among)
		lacks(key, wanted, got)
		has(key, got, func(name string) bool { return given.Line > 0 && !slices.Contains(wanted, name) })
	}
	exactly("services", want.Services, r.policy.Services(), scope.Services)
	exactly("evidence", want.Evidence, r.policy.EvidenceNames(), scope.Evidence)
	exactly("advisory", want.Advisory, r.requirements(), scope.Advisory)
	exactly("unanswered", want.Unanswered, r.policy.Fields(), scope.Deciding)
	lacks("what is required", r.known(want.Requires.Value, r.requirements()), scope.Required())
	spared := r.known(want.Spares.Value, r.requirements())
	has("what is required", scope.Required(), func(name string) bool { return slices.Contains(spared, name) })
	return failures
}
