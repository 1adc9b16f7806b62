package rules

import "slices"

// A solver searches for answers that make a condition true.
type solver struct {
	policy  *Policy
	tested  map[string][]Answer // from [Policy.collectTested]
	answers Answers             // chosen so far
	budget  int                 // sets of answers that may still be tried
}

// canHold reports whether more answers can make c true. It also returns true when the budget is spent.
func (s *solver) canHold(c Condition) bool {
	s.budget--
	if s.budget < 0 {
		return true
	}
	set := s.policy.newAnswerSet(s.answers)
	if truth := set.eval(c); truth != Unknown {
		return truth == True
	}

	q, _ := s.policy.Question(set.deciding(c)[0])
	defer delete(s.answers, q.Field)
	for _, answer := range q.samples(s.tested[q.Field]) {
		s.answers[q.Field] = answer
		if s.canHold(c) {
			return true
		}
	}
	return false
}

// collectTested adds, by field, the values that c compares answers with.
// It also follows the conditions under which those fields are asked.
func (p *Policy) collectTested(c Condition, tested map[string][]Answer) {
	c.eachTest(func(test Condition) {
		values, seen := tested[test.Field]
		tested[test.Field] = append(values, test.Values...)
		if !seen {
			p.collectTested(p.AskedWhen[test.Field], tested)
		}
	})
}

// samples returns one answer from each group that comparisons with these values can tell apart.
func (q Question) samples(values []Answer) []Answer {
	if q.Type == YesOrNo {
		return []Answer{Yes, No}
	}

	var samples []Answer
	for _, choice := range q.Choices {
		samples = append(samples, Answer(choice))
	}

	var points []float64
	for _, value := range values {
		if n, ok := value.number(); ok && q.Type == Number {
			points = append(points, n)
		}
	}
	slices.Sort(points)
	for i, n := range points {
		below := n - 1
		if i > 0 {
			below = (points[i-1] + n) / 2
		}
		samples = append(samples, numberAnswer(below), numberAnswer(n), numberAnswer(n+1))
	}

	slices.Sort(samples)
	return slices.Compact(samples)
}
