package readiness

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/patch"
)

// The values of [Standing.Verdict].
const (
	Ready    = "READY"
	NotReady = "NOT READY"
)

// A Standing says where one version stands. The result of each read about one product embeds it,
// and the head of the product's card is drawn from it. It holds no restricted data.
type Standing struct {
	tools.ProductVersion
	// CurrentVersion is set only when Version is not the current one.
	CurrentVersion string      `json:"current_version,omitempty"`
	Verdict        string      `json:"readiness"`
	Stage          rules.Stage `json:"stage"`
	// Next says in one sentence what happens next, and who must do it.
	Next string `json:"next"`
	// PatchDue means that the version needs only the approval of a patch release, whatever it lacks of its own.
	PatchDue     bool `json:"patch_due,omitempty"`
	BlockerCount int  `json:"blocker_count"`
	// Asked is what the team has asked security for, and still waits for.
	Asked rules.RequestKind `json:"asked_for,omitempty"`
	// Waivers are those that the verdict depends on.
	Waivers []WaiverLine `json:"waivers"`
	// Coverage says how much of the accepted SBOMs was assessed.
	Coverage *rules.Coverage `json:"sbom_coverage,omitempty"`
	SignOff  *SignOffLine    `json:"sign_off,omitempty"`
	// OpenQuestions are all of the product's. They block nothing.
	OpenQuestions []rules.OpenQuestion `json:"open_questions,omitempty"`
	// Retirement is set for a retired product.
	Retirement *Retirement `json:"retirement,omitempty"`
	tools.Basis
}

// StandingOf says where f's version stands. v is the verdict on f.
func StandingOf(c *tools.Context, f rules.Facts, v rules.Verdict) (Standing, error) {
	var (
		signOff  *SignOffLine
		plan     *patch.Plan
		survivor string
	)
	err := c.Together(
		store.Into(&signOff, func() (*SignOffLine, error) { return signOffOf(c, f, v) }),
		store.Into(&plan, func() (*patch.Plan, error) { return patch.Due(c, f) }),
		store.Into(&survivor, func() (string, error) { return survivorOf(c, f.Product) }))
	if err != nil {
		return Standing{}, err
	}
	stage := rules.StageOf(f, v)
	s := Standing{
		ProductVersion: tools.ProductVersionOf(f),
		Verdict:        VerdictText(v),
		Stage:          stage,
		Next:           nextStep(c, f, v, stage),
		BlockerCount:   len(v.Blockers),
		Waivers:        waiverLines(c.Policy, v),
		Coverage:       v.Coverage,
		SignOff:        signOff,
		OpenQuestions:  f.Product.OpenQuestions,
		Basis:          tools.BasisOf(c),
	}
	if plan != nil {
		s.PatchDue = true
		s.Next = "A reviewer can approve it as a patch release, on the last version's evidence and tests."
	}
	if request, isOpen := f.Assessment.OpenRequest(); isOpen {
		s.Asked = request.Kind
	}
	if s.Superseded {
		s.CurrentVersion = f.Product.Version
	}
	s.addRetirement(f.Product, survivor)
	return s, nil
}

// VerdictText returns [Ready] or [NotReady].
func VerdictText(v rules.Verdict) string {
	if v.Ready {
		return Ready
	}
	return NotReady
}

// Clearance implements [tools.ClearedResult].
func (s Standing) Clearance() card.Clearance {
	switch {
	case s.BlockerCount > 0, s.Ended, s.Stage == rules.StageAtRisk:
		return card.NotClear
	case s.Stage == rules.StageSignOffDue, s.Stage == rules.StageSignedOff:
		return card.AllClear
	default:
		return card.UnderWay
	}
}

// TakesChanges reports whether v's card may offer the forms that change it. A sign-off closes a version to them.
func TakesChanges(v tools.ProductVersion) bool {
	return v.Status != rules.StatusComplete && !isLeftBehind(v) && !v.Retired
}

// isLeftBehind reports whether v is an earlier version with no open assessment.
// A form that was opened from its card would write to the current version.
func isLeftBehind(v tools.ProductVersion) bool { return v.Superseded && !hasOpenAssessment(v) }

func hasOpenAssessment(v tools.ProductVersion) bool { return v.AssessmentID != "" && v.Status.Open() }
