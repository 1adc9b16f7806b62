package portfolio

import (
	"maps"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools/card"
)

func (s *Selector) addAnswers() error {
	if len(s.filter.Answers) == 0 {
		return nil
	}
	wanted := rules.Answers{}
	var words []string
	for _, field := range slices.Sorted(maps.Keys(s.filter.Answers)) {
		answer, err := s.c.ParseAnswer(field, s.filter.Answers[field])
		if err != nil {
			return err
		}
		wanted[field] = answer
		question, _ := s.c.Policy.Question(field)
		words = append(words, answerWords(answer)+" to “"+question.Text+"”")
	}
	s.filter.Answers = wanted

	givesAll := func(p *product) rules.Truth {
		truth := rules.True
		for field, answer := range wanted {
			truth = min(truth, s.gives(p, field, answer))
		}
		return truth
	}
	answers := strings.Join(words, " and ")
	is := card.Clause("answered", "answered", answers)
	isNot := card.Clause("answered", "answered", "something other than "+answers)
	if question, isOnlyOpen := strings.CutPrefix(answers, "nothing to "); isOnlyOpen && len(wanted) == 1 {
		is = card.Clause("gave", "gave", "no answer to "+question)
		isNot = card.Clause("has", "have", "not left "+question+" unanswered")
	}
	s.keep(s.use("answers"), givesAll, is, isNot)
	return nil
}

func answerWords(answer rules.Answer) string {
	if answer == "" {
		return "nothing"
	}
	return card.Words(answer)
}

// gives decides whether p has this answer. The empty answer is that of a question that is still open.
func (s *Selector) gives(p *product, field string, answer rules.Answer) rules.Truth {
	if answer == "" {
		return rules.TruthOf(slices.Contains(s.openQuestions(p), field))
	}
	return s.c.Policy.Answered(p.Version.Answers, field, answer)
}

// openQuestions returns the fields that p is asked and has not answered, whether or not they block.
func (s *Selector) openQuestions(p *product) []string {
	asked, known := s.c.Policy.Asked(p.Version.Answers)
	var open []string
	for _, question := range asked {
		if known[question.Field] == "" {
			open = append(open, question.Field)
		}
	}
	return open
}

func (s *Selector) addUnanswered() {
	if s.filter.Unanswered == nil {
		return
	}
	inverted := s.useFlag("unanswered", *s.filter.Unanswered)
	hasOpenQuestion := func(p *product) rules.Truth { return rules.TruthOf(len(s.openQuestions(p)) > 0) }
	is, isNot := card.Modifier("with an unanswered question"), card.Modifier("with every question answered")
	s.keep(inverted, hasOpenQuestion, is, isNot)
	if !inverted {
		s.show(func(p *product) string { return card.Count(len(s.openQuestions(p)), "unanswered question") })
	}
}
