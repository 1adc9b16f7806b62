package rules

import (
	"slices"
	"strings"
)

// Truth is the value of a condition. The values are ordered, so "all" is a minimum and "any" is a maximum.
type Truth int

// The three truth values.
const (
	False Truth = iota - 1
	Unknown
	True
)

// An Operator is what a condition does.
type Operator string

// The operators. The first three join conditions, and the rest test one answer.
const (
	All     Operator = "all"
	Any     Operator = "any"
	Not     Operator = "not"
	In      Operator = "in"
	Above   Operator = "above"
	AtLeast Operator = "at least"
	Below   Operator = "below"
	AtMost  Operator = "at most"
)

// A Condition is true, false or unknown for a set of answers. The zero Condition is always true.
type Condition struct {
	Op    Operator    `json:"op,omitempty"`
	Parts []Condition `json:"parts,omitempty"`
	Field string      `json:"field,omitempty"`
	// Values are those that In allows, or a comparison's one number.
	Values []Answer `json:"values,omitempty"`
}

func (c Condition) String() string {
	switch c.Op {
	case "":
		return "always"
	case Not:
		return "not (" + c.Parts[0].String() + ")"
	case All:
		return joinConditions(c.Parts, " and ")
	case Any:
		return joinConditions(c.Parts, " or ")
	case In:
		values := make([]string, len(c.Values))
		for i, value := range c.Values {
			values[i] = string(value)
		}
		return c.Field + " is " + strings.Join(values, " or ")
	default:
		return c.Field + " is " + string(c.Op) + " " + string(c.Values[0])
	}
}

func joinConditions(parts []Condition, separator string) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.String()
		if len(part.Parts) > 1 {
			texts[i] = "(" + texts[i] + ")"
		}
	}
	return strings.Join(texts, separator)
}

// eachTest calls visit with each part of c that tests an answer.
func (c Condition) eachTest(visit func(Condition)) {
	if c.Field != "" {
		visit(c)
	}
	for _, part := range c.Parts {
		part.eachTest(visit)
	}
}

// size counts c and all its parts.
func (c Condition) size() int {
	n := 1
	for _, part := range c.Parts {
		n += part.size()
	}
	return n
}

func (c Condition) allows(a Answer) bool {
	if c.Op == In {
		return slices.Contains(c.Values, a)
	}

	n, _ := a.number()
	limit, _ := c.Values[0].number()
	switch c.Op {
	case Above:
		return n > limit
	case AtLeast:
		return n >= limit
	case Below:
		return n < limit
	case AtMost:
		return n <= limit
	default:
		return false
	}
}

// An answerSet evaluates conditions for one set of answers, under one policy.
type answerSet struct {
	policy  *Policy
	answers Answers
	// asked says, by field, whether each question is asked. It is nil if the policy always asks them all.
	asked map[string]Truth
}

func (p *Policy) newAnswerSet(answers Answers) answerSet {
	s := answerSet{policy: p, answers: answers}
	if len(p.AskedWhen) > 0 {
		s.asked = map[string]Truth{}
		for _, q := range p.Questions { // each depends only on those before it
			s.asked[q.Field] = s.eval(p.AskedWhen[q.Field])
		}
	}
	return s
}

func (s answerSet) isAsked(field string) Truth {
	if s.asked == nil {
		return True
	}
	return s.asked[field]
}

// eval uses Kleene's three-valued logic, in which a new answer can only turn unknown into true or false.
// Every test of a question that is not asked is false, whatever answer is stored.
func (s answerSet) eval(c Condition) Truth {
	switch c.Op {
	case Not:
		return -s.eval(c.Parts[0])
	case Any:
		truth := False
		for _, part := range c.Parts {
			truth = max(truth, s.eval(part))
		}
		return truth
	case All, "":
		truth := True
		for _, part := range c.Parts {
			truth = min(truth, s.eval(part))
		}
		return truth
	}

	q, _ := s.policy.Question(c.Field)
	return s.reply(q).meets(c)
}

// deciding returns the questions that can be asked now and that leave c unknown.
func (s answerSet) deciding(c Condition) []string {
	return s.appendDeciding(nil, c, map[string]bool{})
}

func (s answerSet) appendDeciding(fields []string, c Condition, seen map[string]bool) []string {
	if s.eval(c) != Unknown || seen[c.Field] {
		return fields
	}
	if c.Field == "" {
		for _, part := range c.Parts {
			fields = s.appendDeciding(fields, part, seen)
		}
		return fields
	}

	seen[c.Field] = true
	if s.isAsked(c.Field) == Unknown {
		return s.appendDeciding(fields, s.policy.AskedWhen[c.Field], seen)
	}
	return append(fields, c.Field)
}

// appendTriggers appends the fields whose answers give c its value.
func (s answerSet) appendTriggers(fields []string, c Condition) []string {
	if c.Field != "" && !slices.Contains(fields, c.Field) {
		return append(fields, c.Field)
	}
	truth := s.eval(c)
	for _, part := range c.Parts {
		if c.Op == Not || s.eval(part) == truth {
			fields = s.appendTriggers(fields, part)
		}
	}
	return fields
}

// Asked returns the questions that the answers make relevant, and the answers that are still valid for them.
func (p *Policy) Asked(answers Answers) (asked []Question, known Answers) {
	s := p.newAnswerSet(answers)
	known = Answers{}
	for _, q := range p.Questions {
		if s.isAsked(q.Field) != True {
			continue
		}
		asked = append(asked, q)
		if q.accepts(answers[q.Field]) {
			known[q.Field] = answers[q.Field]
		}
	}
	return asked, known
}
