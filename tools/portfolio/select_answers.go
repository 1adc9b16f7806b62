package portfolio

import (
	"maps"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store/codec"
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

	givesAll := s.givesAll(wanted)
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

// givesAll returns the test of whether a version has these answers. The empty one is that of an open question.
func (s *Selector) givesAll(wanted rules.Answers) test {
	type wish struct {
		question int
		answer   rules.Answer
	}
	var wishes []wish
	for field, answer := range wanted {
		wishes = append(wishes, wish{slices.Index(s.c.Policy.Fields(), field), answer})
	}

	unpacker := codec.Unpacker[rules.Reply]{Code: codeReply}
	return func(_ string, version *standing) rules.Truth {
		replies := unpacker.Unpack(version.replies)
		truth := rules.True
		for _, w := range wishes {
			if w.answer == "" {
				truth = min(truth, rules.TruthOf(replies[w.question].IsOpen()))
			} else {
				truth = min(truth, replies[w.question].Is(w.answer))
			}
		}
		return truth
	}
}

func countOpen(replies []rules.Reply) int {
	open := 0
	for _, r := range replies {
		if r.IsOpen() {
			open++
		}
	}
	return open
}

func (s *Selector) addUnanswered() {
	if s.filter.Unanswered == nil {
		return
	}
	inverted := s.useFlag("unanswered", *s.filter.Unanswered)
	unpacker := codec.Unpacker[rules.Reply]{Code: codeReply}
	hasOpenQuestion := func(version *standing) bool { return countOpen(unpacker.Unpack(version.replies)) > 0 }
	is, isNot := card.Modifier("with an unanswered question"), card.Modifier("with every question answered")
	s.where(inverted, hasOpenQuestion, is, isNot)
	if !inverted {
		s.show(func(p *product) string {
			return card.Count(countOpen(s.c.Policy.Replies(p.Version.Answers)), "unanswered question")
		})
	}
}
