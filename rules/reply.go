package rules

// A Reply is how one question stands for a set of answers.
type Reply struct {
	// Answer is empty unless the question has one that is valid.
	Answer Answer
	// Asked says whether the answers make the question relevant.
	Asked Truth
}

// Replies returns how each of the policy's questions stands, in their order.
func (p *Policy) Replies(answers Answers) []Reply {
	set := p.newAnswerSet(answers)
	replies := make([]Reply, len(p.Questions))
	for i, q := range p.Questions {
		replies[i] = set.reply(q)
	}
	return replies
}

func (s answerSet) reply(q Question) Reply {
	r := Reply{Asked: s.isAsked(q.Field)}
	if answer := s.answers[q.Field]; q.accepts(answer) {
		r.Answer = answer
	}
	return r
}

// IsOpen reports whether the question is asked and has no answer, whether or not that blocks.
func (r Reply) IsOpen() bool { return r.Asked == True && r.Answer == "" }

// Is reports whether the answer is want. It is Unknown while the question is unanswered.
func (r Reply) Is(want Answer) Truth { return r.meets(Condition{Op: In, Values: []Answer{want}}) }

func (r Reply) meets(test Condition) Truth {
	switch {
	case r.Answer == "":
		return min(Unknown, r.Asked)
	case test.allows(r.Answer):
		return r.Asked
	default:
		return False
	}
}
