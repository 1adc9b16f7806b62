package portfolio

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A Selector is a [Filter] that has been checked, and is ready to apply. Each filter is one test of a version's
// standing in the index. The rows that are shown are then loaded and evaluated.
type Selector struct {
	c *tools.Context
	// filter has each value as the portfolio or the policy spells it.
	filter Filter
	// given names the filters that have been added.
	given []string

	tests []test
	// sets are those that the tests read.
	sets []*productSet
	// decidesRetired is set if a test says whether retired products belong in the list. Otherwise they do not.
	decidesRetired bool

	phrases []card.Phrase
	// details say, on a product's line, how it meets the filters.
	details []func(*product) string
	// ownsNothing is set if the owner is the caller, and no product has that owner.
	ownsNothing bool
}

// A test decides a filter for one version.
type test func(productID string, s *standing) rules.Truth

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

// where is [Selector.keep] for a filter that is always decided.
func (s *Selector) where(inverted bool, holds func(*standing) bool, is, isNot card.Phrase) {
	s.keep(inverted, whether(holds), is, isNot)
}

func whether(holds func(*standing) bool) test {
	return func(_ string, s *standing) rules.Truth { return rules.TruthOf(holds(s)) }
}

// among returns the test of whether a version's product is in the set.
func (s *Selector) among(set *productSet) test {
	s.sets = append(s.sets, set)
	return func(productID string, _ *standing) rules.Truth { return rules.TruthOf(set.ids[productID]) }
}

// Mentioning keeps the products whose id, name, type or owner contains query. It also keeps one if the id or name of
// a product that was merged into it does.
func (s *Selector) Mentioning(query string) { s.tests = append(s.tests, s.among(mentioning(query))) }

// keep adds a filter. is and isNot say it, and its opposite. Inverting it leaves an unknown outcome unknown.
func (s *Selector) keep(inverted bool, decide test, is, isNot card.Phrase) {
	if inverted {
		s.tests = append(s.tests, func(productID string, s *standing) rules.Truth { return -decide(productID, s) })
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

// prepare reads what the tests need from the index, and one more part of it, together.
func (s *Selector) prepare(part tools.IndexPart) error {
	parts := []tools.IndexPart{part}
	for _, set := range s.sets {
		parts = append(parts, set.parts...)
	}
	if err := s.c.PreloadIndexes(parts...); err != nil {
		return err
	}
	for _, set := range s.sets {
		if set.ids != nil {
			continue
		}
		set.ids = map[string]bool{}
		if err := set.fill(s.c, set.ids); err != nil {
			return err
		}
	}
	return nil
}

// eachStanding visits the standing of every version, in no order. visit may keep only its strings.
func (s *Selector) eachStanding(visit func(productID string, s *standing)) error {
	if err := s.prepare(standings); err != nil {
		return err
	}
	return standings.Each(s.c, func(productID string, all []standing) {
		for i := range all {
			if s.decidesRetired || all[i].stage != rules.StageRetired {
				visit(productID, &all[i])
			}
		}
	})
}

// decide applies every test.
func (s *Selector) decide(productID string, version *standing) rules.Truth {
	truth := rules.True
	for _, decide := range s.tests {
		truth = min(truth, decide(productID, version))
		if truth == rules.False {
			break
		}
	}
	return truth
}

// IsEmpty reports whether the selector keeps every product.
func (s *Selector) IsEmpty() bool { return len(s.tests) == 0 }
