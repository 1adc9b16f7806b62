package rules_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"prodsec/rules"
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
	const pays, public = "{field: pays, equals: 1}", "{field: zone, equals: Public}"
	// What each set of answers gives: true, false, or the questions that block.
	for condition, cases := range map[string]map[string]string{
		"{all: [" + pays + ", " + public + "]}":   {"": "pays zone", "pays=no": "false", "pays=yes": "zone", "pays=yes zone=public": "true"},
		"{any: [" + pays + ", " + public + "]}":   {"pays=yes": "true", "pays=no": "zone", "pays=no zone=inside": "false"},
		"{not: " + public + "}":                   {"": "zone", "zone=inside": "true", "zone=public": "false", "zone=retired": "zone"},
		"{field: zone, in: [partners, public]}":   {"zone=partners": "true", "zone=inside": "false", "zone=yes": "zone"},
		"{field: cards, at_least: 10, below: 20}": {"": "pays", "cards=15": "pays", "cards=9": "false", "pays=no cards=15": "false", "pays=yes": "cards", "pays=yes cards=10": "true", "pays=yes cards=20": "false"},
		"{field: cards, above: 1.5, at_most: 2}":  {"pays=yes cards=1.5": "false", "pays=yes cards=2": "true", "pays=yes cards=no": "cards"},
		"{not: {field: cards, equals: 3.0}}":      {"pays=no cards=3": "true", "pays=yes cards=3": "false"},
		"{is: risky}":                             {"zone=public": "true", "": "zone"},
	} {
		p := parse(t, questions+"conditions: [{name: risky, condition: "+public+"}]\nscoping_rules: [{services: [X], condition: "+condition+"}]")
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

func namesOf(all []rules.Requirement) (names []string) {
	for _, r := range all {
		names = append(names, r.Name)
	}
	return names
}

func TestClosingEvidenceBlocksOnlyWhenItIsAllThatIsLeft(t *testing.T) {
	p := parse(t, "scoping_rules: [{services: [SAST], evidence: [sbom], due: sign_off}]")
	facts := rules.Facts{Product: rules.Product{Owners: make([]rules.Person, 1)}, Assessment: &rules.Assessment{}}
	if v := p.Evaluate(facts, now); !v.Ready || len(v.Blockers) > 0 || fmt.Sprint(v.Outstanding()) != "[SAST is not complete SBOM is due at sign-off]" {
		t.Errorf("before the testing: %+v", v)
	}
	facts.Assessment.Services = sast(rules.ServiceComplete)
	if v := p.Evaluate(facts, now); !v.Ready || fmt.Sprint(v.Outstanding()) != "[SBOM: missing]" {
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
	p, err := rules.LoadPolicy("p.yaml", []byte("include: [sub/left.yaml, pack, same.yaml]\nscoping_rules: [{id: A, services: [New]}]"), read)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(namesOf(p.Scope(nil).Required()), p.MaxWaiver/rules.Day == 10, p.Warnings()); got != "[New Shared sbom threat_model] true p.yaml, line 2: this replaces the rule A of pack" {
		t.Error(got)
	}
	if again, err := rules.Thaw(p.Frozen()); err != nil || again.Digest != p.Digest {
		t.Error("thawed:", err)
	}
	for text, want := range map[string]string{
		"include: [same.yaml, other.yaml]": "other.yaml, line 2: rule id B is given otherwise in same.yaml, line 1",
		"include: [loop.yaml]":             "loop.yaml, line 2: cannot include ./p.yaml: the includes go round in a circle",
		"include: [gone.yaml]":             "p.yaml, line 1: cannot include gone.yaml",
	} {
		if _, err := rules.LoadPolicy("p.yaml", []byte(text), read); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestWhatIsGivenAgainKeepsWhatItLeavesOut(t *testing.T) {
	const pack = questions + `evidence_types: [{name: sbom, valid_days: 30}]
conditions: [{name: open, condition: {field: zone, equals: public}}, {name: shut, condition: {not: {is: open}}}]
scoping_rules: [{services: [Load Testing], condition: {is: shut}}, {services: [Y], condition: {field: cards, above: 1}}]`
	p, err := rules.LoadPolicy("p.yaml", []byte(`include: [pack]
evidence_types: [{name: sbom, how: Anew}]
questions: [{field: cards, text: Anew}]
conditions: [{name: open, condition: {field: zone, equals: inside}}]
evidence_rules: [{services: [Load Testng], condition: {is: open}}]`), files(map[string]string{"pack": pack}))
	if err != nil {
		t.Fatal(err)
	}
	scope := p.Scope(answersOf("zone=public pays=no"))
	if got := fmt.Sprint(p.EvidenceType("sbom").ValidDays, namesOf(scope.Services), scope.Deciding, p.Warnings()); !strings.HasPrefix(got, "30 [Load Testing] [] p.yaml, line 5: Load Testng and") {
		t.Error(got)
	}
}

func TestEveryFaultIsReportedAtOnce(t *testing.T) {
	_, err := rules.ParsePolicy("p.yaml", []byte(questions+`  - {field: early, text: x, when: {field: late, equals: 1}}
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
  - {services: [I], condition: {is: nothing}}`))
	want := map[int]string{
		5: "come before it", 6: "colour", 7: "built in", 8: "must differ", 10: "one of inside", 11: "not a number", 12: "as in 1500",
		13: "whole condition", 14: "just one of", 15: "law cannot be waived", 16: "never blocks", 17: "one of ready", 18: "is named",
	}
	for line, text := range want {
		if _, fault, _ := strings.Cut(fmt.Sprint(err), fmt.Sprintf("line %d: ", line)); !strings.Contains(strings.Split(fault, "\n")[0], text) {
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
	if want := "7 the rule A can never fire, 8 the rule B can never fire, 9 the rule C can never fire, 5 no rule uses the question idle"; strings.Join(got, ", ") != want {
		t.Error(got)
	}
}

// bombs would each take for ever, or all memory, if they were written out.
func bombs() map[string]string {
	aliases, named := "conditions:\n  - {name: a0, condition: &a0 {field: has_ai_ml, equals: 1}}\n", "conditions:\n  - {name: a0, condition: {field: has_ai_ml, equals: 1}}\n"
	for i := range 20 {
		aliases += fmt.Sprintf("  - {name: a%d, condition: &a%[1]d {all: [%s]}}\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
		named += fmt.Sprintf("  - {name: a%d, condition: {all: [%s]}}\n", i+1, strings.Repeat(fmt.Sprintf("{is: a%d}, ", i), 9))
	}
	nested := func(depth int) string {
		return "scoping_rules: [{services: [A], condition: " + strings.Repeat("{not: ", depth) + "{}" + strings.Repeat("}", depth) + "}]"
	}
	return map[string]string{
		aliases: "too many values", named: "over 20000 parts", nested(100): "nested more than", nested(20000): "max depth",
		"scoping_rules: [{services: [A], condition: &self {not: *self}}]": "nested more than",
		strings.Repeat("# filler\n", 1<<17):                               "over the limit of 1 MB",
	}
}

func TestBombsAreRefused(t *testing.T) {
	for text, want := range bombs() {
		if _, err := rules.ParsePolicy("p.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 500 {
			t.Errorf("%.60q: %.600v", text, err)
		}
	}
	endless := func(string) ([]byte, error) { return []byte("include: [deeper/p.yaml]"), nil }
	if _, err := rules.LoadPolicy("p.yaml", []byte("include: [deeper/p.yaml]"), endless); err == nil || !strings.Contains(err.Error(), "at most 50 files") {
		t.Error(err)
	}
}

// FuzzLoadPolicy holds that whatever loads can be linted, tested and evaluated, and thaws to the same policy.
func FuzzLoadPolicy(f *testing.F) {
	f.Add(shortForm, "")
	f.Add("include: [a.yaml]\nscoping_rules: [{id: A, services: [X], due: sign_off, condition: {any: [{is: big}, {not: {field: zone, in: [public]}}]}}]\n"+
		"tests: [{name: t, others: 0, answers: {cards: 3}, expect: {ready: 1, services: [X]}}]",
		questions+"conditions: [{name: big, condition: &x {field: cards, at_least: 10}}]\nfindings: {block: [high]}\nevidence_rules: [{evidence: [sbom], condition: *x}]")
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
		if again, err := rules.Thaw(p.Frozen()); err != nil || again.Digest != p.Digest {
			t.Errorf("thawed: %v", err)
		}
	})
}
