package tools

import (
	"strings"

	"prodsec/rules"
	"prodsec/rules/spell"
)

// ParseAnswer checks one answer against its question. It returns "" for an unknown answer.
func (s Settings) ParseAnswer(field string, given rules.Answer) (rules.Answer, error) {
	q, asked := s.Policy.Question(field)
	if !asked {
		hint := spell.Hint(field, s.Policy.Fields())
		return "", BadArgument("answers", "There is no question %.60q; %s", field, hint)
	}
	if given == "" || strings.EqualFold(string(given), "unknown") {
		return "", nil
	}
	answer, err := q.Parse(string(given))
	if err != nil {
		const format = "The answer to %s cannot be %.60q; it must be %v."
		return "", BadArgument("answers."+field, format, field, given, err)
	}
	return answer, nil
}
