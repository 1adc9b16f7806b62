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
	// Alone means that the file has only tests, so they are about another policy.
	Alone bool

	file  string
	cases []strictyaml.Located[testCase]
}

// ParseTests reads the tests key of a file.
func ParseTests(name string, text []byte) (Tests, error) {
	var file policyFile
	faults := strictyaml.Faults{File: name}
	faults.Decode(text, &file)
	if err := faults.Err(); err != nil {
		return Tests{}, err
	}
	if len(file.Tests) == 0 {
		return Tests{}, strictyaml.List{{File: name, Text: "there is no case under tests"}}
	}

	alone := reflect.DeepEqual(file, policyFile{Tests: file.Tests})
	return Tests{Alone: alone, file: name, cases: file.Tests}, nil
}

// A TestResult is the outcome of one case. The case has passed if there are no failures.
type TestResult struct {
	Name     string   `json:"name"`
	Line     int      `json:"line"`
	Failures []string `json:"failures"`
}

// Run evaluates each case under p. It is an error for a case to name something that p does not have,
// since such a case might pass by accident.
func (t Tests) Run(p *Policy) ([]TestResult, error) {
	r := runner{&builder{Faults: strictyaml.Faults{File: t.file}, policy: p}}
	results := make([]TestResult, len(t.cases))
	for i, c := range t.cases {
		if c.Value.Name == "" || reflect.ValueOf(c.Value.Expect).IsZero() {
			r.Addf(c.Line, "a case needs a name, and something under expect")
		}
		failures := r.check(c.Value.Expect, r.facts(c.Value))
		results[i] = TestResult{Name: c.Value.Name, Line: c.Line, Failures: failures}
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	return results, nil
}

// A runner runs cases, and records the faults in them.
type runner struct{ *builder }

// testTime is when every case takes place.
var testTime = time.Unix(0, 0)

func (r runner) facts(c testCase) Facts {
	answers := r.answers(c)
	a := &Assessment{Status: StatusInProgress}
	for _, name := range r.known(c.Accepted, r.policy.EvidenceNames()) {
		a.Evidence = append(a.Evidence, Evidence{ID: name, Type: name, Review: ReviewAccepted, DatedAt: testTime})
		if name == SBOMType { // an accepted SBOM has a clean scan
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

func (r runner) answers(c testCase) Answers {
	answers := Answers{}
	for _, q := range r.policy.Questions {
		if q.Type == YesOrNo && c.Others.Line > 0 && r.Err() == nil {
			answers[q.Field] = r.answer(q, "others", c.Others)
		}
	}

	for _, field := range slices.Sorted(maps.Keys(c.Answers)) {
		given := c.Answers[field]
		key := word{Value: field, Line: given.Line}
		for _, known := range r.known([]word{key}, r.policy.Fields()) {
			if given.Value == "unknown" {
				delete(answers, known)
				continue
			}
			q, _ := r.policy.Question(known)
			answers[known] = r.answer(q, known, given)
		}
	}
	return answers
}

func (r runner) requirements() []string {
	return slices.Concat(r.policy.Services(), r.policy.EvidenceNames())
}

// known returns the entries as the policy spells them, and records a fault for each that it does not have.
func (r runner) known(entries []word, among []string) []string {
	var found []string
	for _, entry := range entries {
		i := slices.IndexFunc(among, func(name string) bool { return Fold(name) == Fold(entry.Value) })
		if i < 0 {
			r.Addf(entry.Line, "the policy has no %q; %s", entry.Value, spell.Hint(entry.Value, among))
			continue
		}
		found = append(found, among[i])
	}
	return found
}

// check returns each way in which the facts do not give what the case expects.
func (r runner) check(want expectation, f Facts) []string {
	verdict := r.policy.Evaluate(f, testTime)
	outstanding := verdict.Outstanding()
	scope := r.policy.Scope(f.Version.Answers)

	failures := slices.Concat(
		r.checkGate("ready", want.Ready, verdict.Ready, outstanding),
		r.checkGate("sign_off", want.SignOff, len(outstanding) == 0, outstanding),
		r.checkExactly("services", want.Services, r.policy.Services(), scope.Services),
		r.checkExactly("evidence", want.Evidence, r.policy.EvidenceNames(), scope.Evidence),
		r.checkExactly("advisory", want.Advisory, r.requirements(), scope.Advisory),
		r.checkExactly("unanswered", want.Unanswered, r.policy.Fields(), scope.Deciding),
		r.checkRequired(want, scope.Required()),
	)
	if failures == nil {
		return []string{} // a list in JSON, not null
	}
	return failures
}

func (r runner) checkGate(key string, want word, got bool, outstanding []string) []string {
	if r.yesOrNo(key, want, got) == got {
		return nil
	}
	failure := fmt.Sprintf("%s is %s", key, YesNo(got))
	if len(outstanding) > 0 {
		failure += ": " + strings.Join(outstanding, "; ")
	}
	return []string{failure}
}

func (r runner) checkExactly(key string, want names, among []string, got []Requirement) []string {
	if want.Line == 0 {
		return nil
	}
	wanted := r.known(want.Value, among)
	isExtra := func(name string) bool { return !slices.Contains(wanted, name) }
	return slices.Concat(describeMissing(key, got, wanted), describeUnwanted(key, got, isExtra))
}

func (r runner) checkRequired(want expectation, got []Requirement) []string {
	const key = "what is required"
	required := r.known(want.Requires.Value, r.requirements())
	spared := r.known(want.Spares.Value, r.requirements())
	isSpared := func(name string) bool { return slices.Contains(spared, name) }
	return slices.Concat(describeMissing(key, got, required), describeUnwanted(key, got, isSpared))
}

func describeMissing(key string, got []Requirement, wanted []string) []string {
	var failures []string
	for _, name := range wanted {
		if indexOf(got, name) < 0 {
			failures = append(failures, key+" lacks "+name)
		}
	}
	return failures
}

func describeUnwanted(key string, got []Requirement, isUnwanted func(string) bool) []string {
	var failures []string
	for _, item := range got {
		if isUnwanted(item.Name) {
			failures = append(failures, fmt.Sprintf("%s has %s, by %s", key, item.Name, strings.Join(item.Rules, ", ")))
		}
	}
	return failures
}
