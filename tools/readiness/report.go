// Package readiness turns the evaluator's verdict on a product into results and cards.
//
// Many subjects show a verdict, and this package makes them all show it in the same words. It decides nothing:
// the verdict comes from [rules.Policy.Evaluate]. Every member may read what it builds from a verdict.
package readiness

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// A Report is the verdict on one version. It holds no restricted data.
type Report struct {
	Standing
	RequiredServices []ServiceLine `json:"required_services"`
	Progress         *int          `json:"progress,omitempty"`
	EvidenceLists
	// Advisory is recommended, and never blocks.
	Advisory       []AdviceLine    `json:"advisory,omitempty"`
	Unanswered     []string        `json:"unanswered"`
	Blockers       []string        `json:"blockers"`
	BlockerDetails []rules.Blocker `json:"blocker_details"`
	// Carriable counts the last version's evidence that could be offered again.
	Carriable int `json:"carriable,omitempty"`
	// MayBePatch is true for a version that is not signed off, and follows one that is.
	MayBePatch bool `json:"may_be_patch,omitempty"`
	// Matching means that an SBOM has yet to be matched with the advisories, so more may block.
	// It is set only by check_assessment_readiness.
	Matching bool `json:"matching,omitempty"`
	// Why is set only for a caller who asks for it.
	Why *Why `json:"why,omitempty"`
}

// An AdviceLine is one recommended service or evidence type.
type AdviceLine struct {
	rules.Advice
	Title string `json:"title"`
}

// Of builds the report of v, which is the verdict on f.
func Of(c *tools.Context, f rules.Facts, v rules.Verdict) (Report, error) {
	var (
		standing   Standing
		carriable  int
		mayBePatch bool
	)
	err := c.Together(
		store.Into(&standing, func() (Standing, error) { return StandingOf(c, f, v) }),
		store.Into(&carriable, func() (int, error) { return countCarriable(c, f, v) }),
		store.Into(&mayBePatch, func() (bool, error) { return followsSignOff(c, f) }))
	if err != nil {
		return Report{}, err
	}
	return Report{
		MayBePatch:       mayBePatch,
		Standing:         standing,
		RequiredServices: ServiceLines(c.Policy, v),
		Progress:         ProgressOf(v),
		EvidenceLists:    EvidenceListsOf(c.Policy, v),
		Advisory:         adviceLines(c.Policy, v),
		Unanswered:       tools.Convert(v.Unanswered, func(q rules.Question) string { return q.Field }),
		Blockers:         tools.Convert(v.Blockers, func(b rules.Blocker) string { return b.Text }),
		BlockerDetails:   tools.OrEmpty(v.Blockers),
		Carriable:        carriable,
	}, nil
}

func followsSignOff(c *tools.Context, f rules.Facts) (bool, error) {
	if !TakesChanges(tools.ProductVersionOf(f)) {
		return false, nil
	}
	_, found, err := c.Predecessor(f)
	return found, err
}

// ProgressOf returns the percentage of the required testing that is done, or nil if no percentage applies.
func ProgressOf(v rules.Verdict) *int {
	if percent, applies := v.Progress(); applies {
		return &percent
	}
	return nil
}

func hasTestingLeft(progress *int) bool { return progress != nil && *progress < 100 }

func adviceLines(policy *rules.Policy, v rules.Verdict) []AdviceLine {
	return tools.Convert(v.Advice, func(a rules.Advice) AdviceLine {
		return AdviceLine{Advice: a, Title: policy.Title(a.Name)}
	})
}

// HasBlocker reports whether something blocks that is about the named requirement.
func (r Report) HasBlocker(about string) bool {
	return slices.ContainsFunc(r.BlockerDetails, func(b rules.Blocker) bool { return b.About == about })
}
