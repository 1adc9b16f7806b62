package rules

import (
	"slices"
	"time"
)

// TruthOf turns a fact that is known into a [Truth].
func TruthOf(fact bool) Truth {
	if fact {
		return True
	}
	return False
}

// EvaluateWidest is [Policy.Evaluate] as if every rule applied that an unanswered question leaves open.
// What it requires beyond the real verdict is undecided.
func (p *Policy) EvaluateWidest(f Facts, now time.Time) Verdict {
	widest := *p
	widest.Rules = slices.Clone(p.Rules)
	set := p.newAnswerSet(f.Version.Answers)
	for i, rule := range widest.Rules {
		if set.eval(rule.When) == Unknown {
			widest.Rules[i].When = Condition{}
		}
	}
	return widest.Evaluate(f, now)
}
