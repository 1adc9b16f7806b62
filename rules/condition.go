package rules

import (
	"slices"
	"strings"
)

// Truth is the value of a condition. In this order, all is the least of its parts and any the greatest.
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

// A Condition is true, false or unknown of a set of answers. The zero Condition always holds.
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
	case All, Any:
		parts := make([]string, len(c.Parts))
		for i, part := range c.Parts {
			if parts[i] = part.String(); len(part.Parts) > 1 {
				parts[i] = "(" + parts[i] + ")"
			}
		}
		return strings.Join(parts, map[Operator]string{All: " and ", Any: " or "}[c.Op])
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

// tests calls visit with each part of c that tests an answer.
func (c Condition) tests(visit func(Condition)) {
	if c.Field != "" {
		visit(c)
	}
	for _, part := range c.Parts {
		part.tests(visit)
	}
}

func (c Condition) allows(a Answer) bool {
	if c.Op == In {
		return slices.Contains(c.Values, a)
	}
	n, _ := a.number()
	limit, _ := c.Values[0].number()
	return map[Operator]bool{Above: n > limit, AtLeast: n >= limit, Below: n < limit, AtMost: n <= limit}[c.Op]
}

// A situation is a set of answers as one policy sees them.
type situation struct {
	policy  *Policy
	answers Answers
	// relevance holds whether each question that is asked only sometimes is asked here.
	relevance map[string]Truth
}

func (p *Policy) situate(answers Answers) situation {
	s := situation{policy: p, answers: answers}
	if len(p.AskedWhen) > 0 {
		s.relevance = map[string]Truth{}
		for _, q := range p.Questions { // each depends only on those before it
			s.relevance[q.Field] = s.eval(p.AskedWhen[q.Field])
		}
	}
	return s
}

func (s situation) isAsked(field string) Truth {
	if s.relevance == nil {
		return True
	}
	return s.relevance[field]
}

// eval is Kleene's logic, in which learning an answer can only turn unknown into true or false.
// Every test of a question that is not asked is false, whatever answer is on file.
func (s situation) eval(c Condition) Truth {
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
	switch answer := s.answers[c.Field]; {
	case !q.accepts(answer):
		return min(Unknown, s.isAsked(c.Field))
	case c.allows(answer):
		return s.isAsked(c.Field)
	default:
		return False
	}
}

// deciding adds the questions that can be asked now and that leave c unknown.
func (s situation) deciding(c Condition, seen map[string]bool, fields []string) []string {
	switch {
	case s.eval(c) != Unknown || seen[c.Field]:
	case c.Field == "":
		for _, part := range c.Parts {
			fields = s.deciding(part, seen, fields)
		}
	case s.isAsked(c.Field) == Unknown:
		seen[c.Field] = true
		return s.deciding(s.policy.AskedWhen[c.Field], seen, fields)
	default:
		seen[c.Field] = true
		return append(fields, c.Field)
	}
	return fields
}

// Asked gives the questions that the answers make relevant, and the answers to those that still fit them.
func (p *Policy) Asked(answers Answers) (asked []Question, known Answers) {
	s, known := p.situate(answers), Answers{}
	for _, q := range p.Questions {
		if s.isAsked(q.Field) != True {
			continue
		}
		if asked = append(asked, q); q.accepts(answers[q.Field]) {
			known[q.Field] = answers[q.Field]
		}
	}
	return asked, known
}
