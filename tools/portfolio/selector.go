package portfolio

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A Selector is a [Filter] that has been checked, and is ready to apply. Each filter is decided in one place:
// by the database if it is about stored facts, and otherwise by a test of the verdict.
type Selector struct {
	c *tools.Context
	// filter has each value as the portfolio or the policy spells it.
	filter Filter
	// given names the filters that have been added.
	given []string

	conditions []store.Condition
	tests      []test
	phrases    []card.Phrase
	// details say, on a product's line, how it meets the filters.
	details []func(*product) string
	// ownsNothing is set if the owner is the caller, and no product has that owner.
	ownsNothing bool
}

// A test decides a filter for one product.
type test func(*product) rules.Truth

// A product is one version of a product, with its verdict.
type product struct {
	rules.Facts
	verdict rules.Verdict
}

// NewSelector checks in. It refuses a value that neither the portfolio nor the policy knows.
func NewSelector(c *tools.Context, in Filter) (*Selector, error) {
	s := &Selector{c: c, filter: in}
	// This is also the order of the words.
	steps := []func() error{
		s.addType, s.addEnvironment, s.addLabel, s.addOwner, s.addAssignee, s.addDates, s.addReviewOverdue,
		s.addAnswers, s.addService, s.addEvidence, s.addMissingEvidence,
	}
	for _, add := range steps {
		if err := add(); err != nil {
			return nil, err
		}
	}
	s.addStatus()
	s.addProgress()
	s.addUnanswered()
	s.addVulnerable()

	if err := tools.CheckInverted(in.Not, s.given); err != nil {
		return nil, err
	}
	return s, nil
}

// use notes that a filter is given, and reports whether it is inverted.
func (s *Selector) use(name string) (inverted bool) {
	s.given = append(s.given, name)
	return slices.Contains(s.filter.Not, name)
}

// useFlag is [Selector.use] for a filter of true or false, which false inverts too.
func (s *Selector) useFlag(name string, value bool) (inverted bool) { return s.use(name) == value }

// where adds a filter that the database decides. is and isNot say it, and its opposite.
func (s *Selector) where(inverted bool, condition store.Condition, is, isNot card.Phrase) {
	if inverted {
		condition = condition.Not()
		is = isNot
	}
	s.conditions = append(s.conditions, condition)
	s.phrases = append(s.phrases, is)
}

// keep adds a filter that needs the verdict. Inverting it leaves an unknown outcome unknown.
func (s *Selector) keep(inverted bool, decide test, is, isNot card.Phrase) {
	if inverted {
		s.tests = append(s.tests, func(p *product) rules.Truth { return -decide(p) })
		s.phrases = append(s.phrases, isNot)
		return
	}
	s.tests = append(s.tests, decide)
	s.phrases = append(s.phrases, is)
}

// show adds a detail to each product's line.
func (s *Selector) show(detail func(*product) string) { s.details = append(s.details, detail) }

func (s *Selector) evaluate(f rules.Facts) *product {
	return &product{Facts: f, verdict: s.c.Policy.Evaluate(f, s.c.Now)}
}

// decide applies every test to a product that meets the conditions.
func (s *Selector) decide(p *product) rules.Truth {
	truth := rules.True
	for _, decide := range s.tests {
		truth = min(truth, decide(p))
		if truth == rules.False {
			break
		}
	}
	return truth
}

// IsEmpty reports whether the selector keeps every product.
func (s *Selector) IsEmpty() bool { return len(s.conditions) == 0 && len(s.tests) == 0 }
