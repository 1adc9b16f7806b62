// Package rulestest gives tests their policies: parsed from a text, or random ones for property tests.
package rulestest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"prodsec/rules"
)

// What every random policy chooses from.
var (
	Evidence = []string{"sbom", "threat_model", "firmware_image"}
	Services = []string{"SAST", "DAST", "SCA"}
	// Values are the answers that each field can have.
	Values = map[string][]string{
		"has_rest_api": {"yes", "no"},
		"has_ai_ml":    {"yes", "no"},
		"zone":         {"a", "b", "c"},
		"users":        {"1", "5", "9"},
		"pays":         {"yes", "no"},
	}
	// Fields are in the order in which they are asked.
	Fields = []string{"has_rest_api", "has_ai_ml", "zone", "users", "pays"}
)

// A Random generates policies and answers.
type Random struct{ *rand.Rand }

// New returns a generator that always gives the same results for the same seed.
func New(seed uint64) Random { return Random{rand.New(rand.NewPCG(seed, 2))} }

// Pick returns one of the texts.
func (r Random) Pick(from ...string) string { return from[r.IntN(len(from))] }

func (r Random) condition(fields []string, depth int) string {
	field := r.Pick(fields...)
	switch kind := r.IntN(6); {
	case depth > 0 && kind == 0:
		return "{not: " + r.condition(fields, depth-1) + "}"
	case depth > 0 && kind < 3:
		op := r.Pick("all", "any")
		left := r.condition(fields, depth-1)
		right := r.condition(fields, depth-1)
		return fmt.Sprintf("{%s: [%s, %s]}", op, left, right)
	case field == "users":
		op := r.Pick("above", "at_least", "below", "at_most", "equals")
		return fmt.Sprintf("{field: users, %s: %s}", op, r.Pick(Values[field]...))
	default:
		return fmt.Sprintf("{field: %s, in: [%s, %s]}", field, r.Pick(Values[field]...), r.Pick(Values[field]...))
	}
}

// Policy returns the text of a policy that uses the whole language.
func (r Random) Policy() string {
	var text strings.Builder
	text.WriteString("questions:\n")
	const builtIn = 2 // the first fields need no entry
	for i, kind := range []string{"choices: [a, b, c]", "type: number", "type: yes_no"} {
		field := Fields[builtIn+i]
		condition := r.condition(Fields[:builtIn+i], 1)
		when := r.Pick("", ", when: "+condition)
		fmt.Fprintf(&text, "  - {field: %s, text: %[1]s, %s%s}\n", field, kind, when)
	}

	fmt.Fprintf(&text, "findings: {block: [%s]}\nscoping_rules:\n", r.Pick("critical", "high", "known_exploited"))
	for i := range 1 + r.IntN(5) {
		terms := r.Pick("", "", ", waivable: 0", ", due: sign_off")
		if i > 0 && r.IntN(6) == 0 {
			terms = ", advisory: 1"
		}
		evidence := "evidence: [" + r.Pick(Evidence...) + "]"
		services := "services: [" + r.Pick(Services...) + "]"
		needs := r.Pick(evidence, services)
		fmt.Fprintf(&text, "  - {id: R%d, condition: %s, %s%s}\n", i, r.condition(Fields, 3), needs, terms)
	}
	return text.String()
}

// Answers returns random answers, with a few left unknown.
func (r Random) Answers() rules.Answers {
	answers := rules.Answers{}
	for _, field := range Fields {
		if r.IntN(8) > 0 {
			answers[field] = rules.Answer(r.Pick(Values[field]...))
		}
	}
	return answers
}
