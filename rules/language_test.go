package rules_test

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/rules/rulestest"
)

const questions = `questions:
  - {field: pays, text: "Payments?"}
  - {field: cards, text: "Cards a year?", type: number, when: {field: pays, equals: 1}}
  - {field: zone, text: "Where?", choices: [inside, partners, public]}
`

func files(contents map[string]string) rules.Reader {
	return func(name string) ([]byte, error) {
		if text, ok := contents[name]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}
}

// answersOf reads "pays=yes cards=3".
func answersOf(text string) rules.Answers {
	answers := rules.Answers{}
	for pair := range strings.FieldsSeq(text) {
		field, answer, _ := strings.Cut(pair, "=")
		answers[field] = rules.Answer(answer)
	}
	return answers
}

func TestConditionsHaveThreeValues(t *testing.T) {
	const (
		pays   = "{field: pays, equals: 1}"
		public = "{field: zone, equals: Public}"
		prefix = questions + "conditions: [{name: risky, condition: " + public + "}]\n"
	)
	// What each set of answers gives: true, false, or the questions that block.
	for condition, cases := range map[string]map[string]string{
		"{all: [" + pays + ", " + public + "]}": {
			"":                     "pays zone",
			"pays=no":              "false",
			"pays=yes":             "zone",
			"pays=yes zone=public": "true",
		},
		"{any: [" + pays + ", " + public + "]}": {
			"pays=yes":            "true",
			"pays=no":             "zone",
			"pays=no zone=inside": "false",
		},
		"{not: " + public + "}": {
			"":             "zone",
			"zone=inside":  "true",
			"zone=public":  "false",
			"zone=retired": "zone",
		},
		"{field: zone, in: [partners, public]}": {
			"zone=partners": "true",
			"zone=inside":   "false",
			"zone=yes":      "zone",
		},
		"{field: cards, at_least: 10, below: 20}": {
			"":                  "pays",
			"cards=15":          "pays",
			"cards=9":           "false",
			"pays=no cards=15":  "false",
			"pays=yes":          "cards",
			"pays=yes cards=10": "true",
			"pays=yes cards=20": "false",
		},
		"{field: cards, above: 1.5, at_most: 2}": {
			"pays=yes cards=1.5": "false",
			"pays=yes cards=2":   "true",
			"pays=yes cards=no":  "cards",
		},
		"{not: {field: cards, equals: 3.0}}": {
			"pays=no cards=3":  "true",
			"pays=yes cards=3": "false",
		},
		"{is: risky}": {
			"zone=public": "true",
			"":            "zone",
		},
	} {
		p := parse(t, prefix+"scoping_rules: [{services: [X], condition: "+condition+"}]")
		for answers, want := range cases {
			scope := p.Scope(answersOf(answers))
			got := fmt.Sprint(len(scope.Services) > 0)
			if len(scope.Deciding) > 0 {
				got = strings.Join(namesOf(scope.Deciding), " ")
			}
			if got != want {
				t.Errorf("%s with %q: got %s, want %s", condition, answers, got, want)
			}
		}
	}
}

func namesOf(all []rules.Requirement) []string {
	var names []string
	for _, r := range all {
		names = append(names, r.Name)
	}
	return names
}

func TestClosingEvidenceBlocksOnlyWhenItIsAllThatIsLeft(t *testing.T) {
	p := parse(t, "scoping_rules: [{services: [SAST], evidence: [sbom], due: sign_off}]")
	facts := rules.Facts{Product: rules.Product{Owners: make([]rules.Person, 1)}, Assessment: &rules.Assessment{}}
	v := p.Evaluate(facts, now)
	outstanding := fmt.Sprint(v.Outstanding())
	if !v.Ready || len(v.Blockers) > 0 || outstanding != "[SAST is not complete SBOM is due at sign-off]" {
		t.Errorf("before the testing: %+v", v)
	}

	facts.Assessment.Services = sast(rules.ServiceComplete)
	v = p.Evaluate(facts, now)
	if !v.Ready || fmt.Sprint(v.Outstanding()) != "[SBOM: missing]" {
		t.Errorf("after it: %+v", v)
	}
}

func TestIncludes(t *testing.T) {
	read := files(map[string]string{
		"pack":          "base_evidence: [sbom]\nmax_waiver_days: 10\nscoping_rules: [{id: A, services: [Old]}]",
		"sub/left.yaml": "include: [pack, ../same.yaml]\nbase_evidence: [threat_model]",
		"same.yaml":     "scoping_rules: [{id: B, services: [Shared]}]",
		"other.yaml":    "scoping_rules:\n  - {id: B, services: [Different]}",
		"loop.yaml":     "\ninclude: [./p.yaml]",
	})
	const main = "include: [sub/left.yaml, pack, same.yaml]\nscoping_rules: [{id: A, services: [New]}]"
	p, err := rules.LoadPolicy("p.yaml", []byte(main), read)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(namesOf(p.Scope(nil).Required())); got != "[New Shared sbom threat_model]" {
		t.Errorf("requires %s", got)
	}
	if p.MaxWaiver != 10*rules.Day {
		t.Errorf("the longest waiver is %v", p.MaxWaiver)
	}
	if got := p.Warnings().Error(); got != "p.yaml, line 2: this replaces the rule A of pack" {
		t.Errorf("warns %q", got)
	}
	checkThaws(t, p)

	for text, want := range map[string]string{
		"include: [same.yaml, other.yaml]": "other.yaml, line 2: rule id B is given otherwise in same.yaml, line 1",
		"include: [loop.yaml]": "loop.yaml, line 2: cannot include ./p.yaml: " +
			"the includes go round in a circle",
		"include: [gone.yaml]": "p.yaml, line 1: cannot include gone.yaml",
	} {
		_, err := rules.LoadPolicy("p.yaml", []byte(text), read)
		if !hasText(err, want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

// checkThaws checks that the frozen policy loads with the same meaning.
func checkThaws(t *testing.T, p *rules.Policy) {
	t.Helper()
	thawed, err := rules.LoadFrozen(p.Frozen())
	if err != nil {
		t.Fatal("thaw:", err)
	}
	if thawed.Digest != p.Digest {
		t.Errorf("thawed with the digest %s, want %s", thawed.Digest, p.Digest)
	}
}

func TestWhatIsGivenAgainKeepsWhatItLeavesOut(t *testing.T) {
	const pack = questions + `evidence_types: [{name: sbom, valid_days: 30}]
conditions: [{name: open, condition: {field: zone, equals: public}}, {name: shut, condition: {not: {is: open}}}]
scoping_rules:
  - {services: [Load Testing], condition: {is: shut}}
  - {services: [Y], condition: {field: cards, above: 1}}`
	const main = `include: [pack]
evidence_types: [{name: sbom, how: Anew}]
questions: [{field: cards, text: Anew}]
conditions: [{name: open, condition: {field: zone, equals: inside}}]
evidence_rules: [{services: [Load Testng], condition: {is: open}}]`
	p, err := rules.LoadPolicy("p.yaml", []byte(main), files(map[string]string{"pack": pack}))
	if err != nil {
		t.Fatal(err)
	}

	if days := p.EvidenceType("sbom").ValidDays; days != 30 {
		t.Errorf("an SBOM is valid for %d days, want 30", days)
	}
	scope := p.Scope(answersOf("zone=public pays=no"))
	if got := fmt.Sprint(namesOf(scope.Services)); got != "[Load Testing]" || len(scope.Deciding) > 0 {
		t.Errorf("requires %s, and asks %v", got, scope.Deciding)
	}
	if got := p.Warnings().Error(); !strings.HasPrefix(got, "p.yaml, line 5: Load Testng and") {
		t.Errorf("warns %q", got)
	}
}

func TestEveryFaultIsReportedAtOnce(t *testing.T) {
	_, err := rulestest.ParsePolicy(
		"p.yaml",
		[]byte(questions+`  - {field: early, text: x, when: {field: late, equals: 1}}
  - {field: late, text: x, colour: red}
  - {field: has_ai_ml, text: x, type: number}
  - {field: twice, text: x, choices: [a-b, A B]}
scoping_rules:
  - {services: [A], condition: {field: zone, equals: pubic}}
  - {services: [B], condition: {field: zone, above: 3}}
  - {services: [C], condition: {field: cards, above: "1,500"}}
  - {services: [D], condition: {any: []}}
  - {services: [E], condition: {field: pays, equals: 1, not: {is: nothing}}}
  - {services: [F], basis: law, waivable: 1}
  - {services: [G], advisory: 1, due: sign_off}
  - {services: [H], due: later}
  - {services: [I], condition: {is: nothing}}`),
	)
	want := map[int]string{
		5:  "come before it",
		6:  "colour",
		7:  "built in",
		8:  "must differ",
		10: "one of inside",
		11: "not a number",
		12: "as in 1500",
		13: "whole condition",
		14: "just one of",
		15: "law cannot be waived",
		16: "never blocks",
		17: "one of ready",
		18: "is named",
	}
	for line, text := range want {
		_, rest, _ := strings.Cut(fmt.Sprint(err), fmt.Sprintf("line %d: ", line))
		fault, _, _ := strings.Cut(rest, "\n")
		if !strings.Contains(fault, text) {
			t.Errorf("line %d lacks %q in:\n%v", line, text, err)
		}
	}
}

func TestWarnings(t *testing.T) {
	p := parse(t, questions+`  - {field: idle, text: x}
scoping_rules:
  - {id: A, services: [A], condition: {field: cards, above: 5, below: 5}}
  - {id: B, services: [B], condition: {all: [{field: cards, above: 5}, {field: pays, equals: 0}]}}
  - {id: C, services: [C], condition: {not: {field: zone, in: [inside, partners, public]}}}
  - {id: D, services: [D], condition: {field: cards, above: 5, below: 5.01}}
  - {id: E, services: [E], condition: {not: {any: [{field: cards, above: 5}, {field: cards, at_most: 5}]}}}`)
	var got []string
	for _, w := range p.Warnings() {
		got = append(got, fmt.Sprint(w.Line, " ", strings.Split(w.Text, ":")[0]))
	}
	want := []string{
		"7 the rule A can never fire",
		"8 the rule B can never fire",
		"9 the rule C can never fire",
		"5 no rule uses the question idle",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// bombs returns policies that would take too much time or memory to expand, each with its fault.
func bombs() map[string]string {
	aliases := "conditions:\n  - {name: a0, condition: &a0 {field: has_ai_ml, equals: 1}}\n"
	named := "conditions:\n  - {name: a0, condition: {field: has_ai_ml, equals: 1}}\n"
	for i := range 20 {
		byAlias := strings.Repeat(fmt.Sprintf("*a%d, ", i), 9)
		aliases += fmt.Sprintf("  - {name: a%d, condition: &a%[1]d {all: [%s]}}\n", i+1, byAlias)

		byName := strings.Repeat(fmt.Sprintf("{is: a%d}, ", i), 9)
		named += fmt.Sprintf("  - {name: a%d, condition: {all: [%s]}}\n", i+1, byName)
	}
	nested := func(depth int) string {
		condition := strings.Repeat("{not: ", depth) + "{}" + strings.Repeat("}", depth)
		return "scoping_rules: [{services: [A], condition: " + condition + "}]"
	}
	const recursive = "scoping_rules: [{services: [A], condition: &self {not: *self}}]"
	huge := strings.Repeat("# filler\n", 1<<17)

	return map[string]string{
		aliases:       "too many values",
		named:         "over 20000 parts",
		nested(100):   "nested more than",
		nested(20000): "max depth",
		recursive:     "nested more than",
		huge:          "over the limit of 1 MB",
	}
}

func TestBombsAreRefused(t *testing.T) {
	for text, want := range bombs() {
		_, err := rulestest.ParsePolicy("p.yaml", []byte(text))
		if !hasText(err, want) || len(err.Error()) > 500 {
			t.Errorf("%.60q: %.600v", text, err)
		}
	}

	endless := func(string) ([]byte, error) { return []byte("include: [deeper/p.yaml]"), nil }
	_, err := rules.LoadPolicy("p.yaml", []byte("include: [deeper/p.yaml]"), endless)
	if !hasText(err, "at most 50 files") {
		t.Error(err)
	}
}

// FuzzLoadPolicy checks that whatever loads can be linted, tested and evaluated, and thaws to the same policy.
func FuzzLoadPolicy(f *testing.F) {
	f.Add(shortForm, "")
	const main = `include: [a.yaml]
scoping_rules:
  - {id: A, services: [X], due: sign_off, condition: {any: [{is: big}, {not: {field: zone, in: [public]}}]}}
tests: [{name: t, others: 0, answers: {cards: 3}, expect: {ready: 1, services: [X]}}]`
	const included = questions + `conditions: [{name: big, condition: &x {field: cards, at_least: 10}}]
findings: {block: [high]}
evidence_rules: [{evidence: [sbom], condition: *x}]`
	f.Add(main, included)
	f.Fuzz(func(t *testing.T, text, included string) {
		p, err := rules.LoadPolicy("p.yaml", []byte(text), files(map[string]string{"a.yaml": included}))
		if err != nil {
			return
		}
		_ = p.Warnings()
		if tests, err := rules.ParseTests("p.yaml", []byte(text)); err == nil {
			_, _ = tests.Run(p)
		}
		if v := p.Evaluate(rules.Facts{}, now); len(v.Unanswered) > 0 && v.Ready {
			t.Error("READY with a question open")
		}
		checkThaws(t, p)
	})
}
