// Package readiness turns the evaluator's verdict on a product into results and cards.
//
// Many subjects show a verdict, and this package makes them all show it in the same words. It decides nothing:
// the verdict comes from [rules.Policy.Evaluate]. Every member may read what it builds from a verdict.
package readiness

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// The values of [Report.Verdict].
const (
	Ready    = "READY"
	NotReady = "NOT READY"
)

// A Report is the verdict on one version. It holds no restricted data.
type Report struct {
	tools.ProductVersion
	Verdict          string        `json:"readiness"`
	Stage            rules.Stage   `json:"stage"`
	RequiredServices []ServiceLine `json:"required_services"`
	Progress         *int          `json:"progress,omitempty"`
	EvidenceLists
	// Advisory is recommended, and never blocks.
	Advisory       []AdviceLine    `json:"advisory,omitempty"`
	Unanswered     []string        `json:"unanswered"`
	Blockers       []string        `json:"blockers"`
	BlockerDetails []rules.Blocker `json:"blocker_details"`
	// Waivers are those that the verdict depends on.
	Waivers []WaiverLine `json:"waivers"`
	// Coverage says how much of the accepted SBOMs was assessed.
	Coverage *rules.Coverage `json:"sbom_coverage,omitempty"`
	SignOff  *SignOffLine    `json:"sign_off,omitempty"`
	// Carriable counts the last version's evidence that could be offered again.
	Carriable int `json:"carriable,omitempty"`
	tools.Basis
}

// An AdviceLine is one recommended service or evidence type.
type AdviceLine struct {
	rules.Advice
	Title string `json:"title"`
}

// Of builds the report of v, which is the verdict on f.
func Of(c *tools.Context, f rules.Facts, v rules.Verdict) (Report, error) {
	signOff, err := signOffOf(c, f, v)
	if err != nil {
		return Report{}, err
	}
	carriable, err := countCarriable(c, f, v)
	if err != nil {
		return Report{}, err
	}
	return Report{
		ProductVersion:   tools.ProductVersionOf(f),
		Verdict:          VerdictText(v),
		Stage:            rules.StageOf(f, v),
		RequiredServices: ServiceLines(c.Policy, v),
		Progress:         ProgressOf(v),
		EvidenceLists:    EvidenceListsOf(c.Policy, v),
		Advisory:         adviceLines(c.Policy, v),
		Unanswered:       tools.Convert(v.Unanswered, func(q rules.Question) string { return q.Field }),
		Blockers:         tools.Convert(v.Blockers, func(b rules.Blocker) string { return b.Text }),
		BlockerDetails:   tools.OrEmpty(v.Blockers),
		Waivers:          waiverLines(c.Policy, v),
		Coverage:         v.Coverage,
		SignOff:          signOff,
		Carriable:        carriable,
		Basis:            tools.BasisOf(c),
	}, nil
}

// VerdictText returns [Ready] or [NotReady].
func VerdictText(v rules.Verdict) string {
	if v.Ready {
		return Ready
	}
	return NotReady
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

// Clearance implements [tools.ClearedResult].
func (r Report) Clearance() card.Clearance {
	isSignOffAtRisk := r.SignOff != nil && !r.SignOff.Holds
	hasEvidenceLeft := slices.ContainsFunc(r.Evidence, func(e EvidenceLine) bool { return !e.State.Met() })
	switch {
	case len(r.Blockers) > 0, isSignOffAtRisk:
		return card.NotClear
	case hasTestingLeft(r.Progress), hasEvidenceLeft:
		return card.UnderWay
	default:
		return card.AllClear
	}
}

// hasBlocker reports whether something blocks that is about the named requirement.
func (r Report) hasBlocker(about string) bool {
	return slices.ContainsFunc(r.BlockerDetails, func(b rules.Blocker) bool { return b.About == about })
}
