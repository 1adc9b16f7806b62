// Package patch works out what a version can take from the sign-off before it: its tests, and for a patch release
// its evidence too. It only reads. Whether the result can be signed off is the evaluator's decision.
package patch

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// A Base is the signed-off version that another one follows.
type Base struct {
	// Facts are as they are now, and Signed as the sign-off froze them.
	rules.Facts
	Signed rules.Facts
	// failedSince names the services that have failed in a later assessment.
	failedSince []string
}

// BaseOf loads the base of f's version. It returns nil if no other version was signed off before it.
func BaseOf(c *tools.Context, f rules.Facts) (*Base, error) {
	predecessor, found, err := c.Predecessor(f)
	if err != nil || !found {
		return nil, err
	}
	return loadBase(c, predecessor.AssessmentID)
}

func loadBase(c *tools.Context, id string) (*Base, error) {
	var b Base
	err := c.Together(
		store.Into(&b.Facts, func() (rules.Facts, error) { return c.Assessment(id) }),
		store.Into(&b.Signed, func() (rules.Facts, error) { return c.SignedFacts(id) }),
		store.Into(&b.failedSince, func() ([]string, error) { return c.ServicesFailedSince(id) }))
	if err != nil {
		return nil, err
	}
	return &b, nil
}

// TestsFor returns the completed tests that can be carried to f's assessment, and of which it has no record.
func (b *Base) TestsFor(c *tools.Context, f rules.Facts) []rules.Service {
	var tests []rules.Service
	for _, s := range b.Assessment.Services {
		hasRecord := !f.Assessment.Service(s.Name).Changed.At.IsZero()
		if s.Status == rules.ServiceComplete && !hasRecord && b.whyNotCarried(c, s.Name, f) == "" {
			tests = append(tests, s.CarriedFrom(b.Signed))
		}
	}
	return tests
}

// whyNotCarried says why the base's test cannot stand for f's version. It is empty if it can.
func (b *Base) whyNotCarried(c *tools.Context, service string, f rules.Facts) string {
	s := b.Assessment.Service(service)
	switch {
	case s.Status != rules.ServiceComplete:
		return "the last sign-off did not have it"
	case slices.Contains(b.failedSince, service):
		return "it has failed since the last sign-off"
	default:
		return c.Policy.WhyNotCarried(s.CarriedFrom(b.Signed), f.Version.Answers, c.Now)
	}
}
