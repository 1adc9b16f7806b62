package tools

import (
	"strings"

	"prodsec/rules"
	"prodsec/rules/spell"
)

// ParseAnswer holds one of a call's answers to its question. It may be unknown.
func (s Settings) ParseAnswer(field string, given rules.Answer) (rules.Answer, error) {
	q, asked := s.Policy.Question(field)
	if !asked {
		return "", BadArgument("answers", "There is no question %.60q; %s", field, spell.Hint(field, s.Policy.Fields()))
	}
	if given == "" || strings.EqualFold(string(given), "unknown") {
		return "", nil
	}
	answer, err := q.Parse(string(given))
	if err != nil {
		return "", BadArgument("answers."+field, "The answer to %s cannot be %.60q; it must be %v.", field, given, err)
	}
	return answer, nil
}
