package release

import (
	"errors"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/patch"
	"prodsec/tools/readiness"
	"prodsec/tools/review"
)

// PatchQuery is the arguments of get_patch_release.
type PatchQuery struct {
	tools.ProductRef
	Version string `json:"version,omitempty" jsonschema:"Such as 4.2.1, which need not exist yet. Leave it out for the current version"`
}

// A PatchRelease is the result of get_patch_release.
type PatchRelease struct {
	tools.ProductVersion
	// Follows is the signed-off version on which it would rest. If there is none, only Obstacles says more.
	Follows *tools.ProductVersion `json:"follows,omitempty"`
	// Obstacles say why it cannot be a patch release. There are none if it can.
	Obstacles  []string       `json:"obstacles"`
	MayApprove bool           `json:"may_approve"`
	Changes    *patch.Changes `json:"changes,omitempty"`
	// Tests, Evidence, Waived and Coverage are what the sign-off would rest on.
	Tests    []readiness.ServiceLine `json:"tests,omitempty"`
	Evidence []review.Submission     `json:"evidence,omitempty"`
	Waived   []string                `json:"waived,omitempty"`
	Coverage *rules.Coverage         `json:"sbom_coverage,omitempty"`
	tools.Seen
}

var getPatchRelease = tools.Define(tools.Tool[PatchQuery, PatchRelease]{
	Name: "get_patch_release",
	Description: "Whether a version can be signed off on the last one's evidence and tests, " +
		"and what has changed in its components and findings.",
	Class:     tools.Read,
	Run:       getPatch,
	Card:      patchCard,
	Forms:     []tools.Form{{Name: "patch", Build: patchForm}},
	Questions: patchQuestions,
})

func getPatch(c *tools.Context, in PatchQuery) (PatchRelease, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return PatchRelease{}, err
	}
	version, err := versionToPatch(c, f, in.Version)
	if err != nil {
		return PatchRelease{}, err
	}
	about := tools.ProductVersionOf(version)
	if version.Assessment == nil { // it is the current version, or the next
		about.Superseded = false
	}

	plan, err := planPatch(c, version)
	if refusal, ok := errors.AsType[*tools.Refusal](err); ok {
		return PatchRelease{ProductVersion: about, Obstacles: []string{refusal.Message}}, nil
	}
	if err != nil {
		return PatchRelease{}, err
	}
	return describePlan(c, about, plan)
}

func describePlan(c *tools.Context, about tools.ProductVersion, plan *patch.Plan) (PatchRelease, error) {
	changes, err := plan.Changes(c)
	if err != nil {
		return PatchRelease{}, err
	}
	mayApprove, err := c.MayApprove(plan.Base.Facts)
	if err != nil {
		return PatchRelease{}, err
	}

	out := PatchRelease{
		ProductVersion: about,
		Follows:        new(tools.ProductVersionOf(plan.Base.Facts)),
		Obstacles:      tools.OrEmpty(plan.Obstacles),
		MayApprove:     mayApprove,
		Changes:        &changes,
		Tests:          readiness.ServiceLines(c.Policy, plan.Verdict),
		Coverage:       plan.Verdict.Coverage,
		Seen:           tools.SeenOf(c, plan.After.Product),
	}
	for _, check := range plan.Verdict.Evidence {
		if check.State == rules.EvidenceAccepted {
			out.Evidence = append(out.Evidence, review.SubmissionOf(c.Policy, *check.Item))
		}
	}
	if err := review.AddFlags(c, out.Evidence); err != nil {
		return PatchRelease{}, err
	}
	for _, w := range plan.Verdict.Waivers() {
		out.Waived = append(out.Waived, c.Policy.Title(w.Requirement))
	}
	return out, nil
}

// versionToPatch loads the named version of f's product. For a new name, it returns the version as it would begin.
func versionToPatch(c *tools.Context, f rules.Facts, name string) (rules.Facts, error) {
	named, found, err := c.LoadVersion(f, name)
	if err != nil {
		return rules.Facts{}, err
	}
	if found {
		return named, tools.CheckInUse(named)
	}

	next, err := c.Product(f.Product.ID)
	if err != nil {
		return rules.Facts{}, err
	}
	next.Version.Name = tools.OneLine(name)
	next.Assessment = nil
	ofItsLine, err := c.TestTalliesOfLine(f.Product.ID, next.Version.Name)
	if err != nil {
		return rules.Facts{}, err
	}
	next.Tests = append(next.Tests, ofItsLine...)
	return next, nil
}

// planPatch refuses a version that is signed off, or that follows no sign-off.
func planPatch(c *tools.Context, f rules.Facts) (*patch.Plan, error) {
	if f.Assessment.IsLive() {
		const format = "%s is signed off already. Name the next version."
		return nil, tools.Refuse(tools.Conflict, format, tools.ProductVersionOf(f).Title())
	}
	plan, err := patch.PlanFor(c, f)
	if err != nil {
		return nil, err
	}
	if plan == nil {
		const format = "%s has no earlier version that is signed off, so this one needs an assessment of its own."
		return nil, tools.Refuse(tools.Conflict, format, f.Product.Name)
	}
	return plan, nil
}

func patchCard(l card.Layout, r PatchRelease) card.Card {
	c := card.Card{
		Mark:  card.Go,
		Title: card.Join("Patch release", r.Title(), "can be approved"),
	}
	if len(r.Obstacles) > 0 {
		c.Mark = card.Stop
		c.Title = card.Join("Patch release", r.Title(), "cannot be approved")
	}

	drawObstacle := func(text string) card.Line { return card.NewLine(card.Missing, card.Plain(text)) }
	c.Add("In the way", card.Lines(r.Obstacles, drawObstacle)...)
	if r.Follows == nil {
		return c
	}

	c.Add("", review.UnscannedLines(r.Changes.Unscanned, r.AssessmentID, r.MayApprove && r.AssessmentID != "")...)
	c.Subtitle = card.Text{card.Plain("Compared with " + card.Clip(r.Follows.Title(), 80) + ", as it was signed off")}
	review.AddPatchChanges(&c, l, *r.Changes)
	c.Add("It would rest on", r.basisLines(l)...)

	switch {
	case len(r.Obstacles) > 0:
	case r.MayApprove:
		c.Actions = []card.Action{review.ApprovePatchButton(r.ProductVersion, r.Seen)}
		c.Footer = card.Text{card.Plain("Approving signs it off, and freezes its verdict.")}
	default:
		c.Footer = card.Text{card.Plain("A reviewer who does not own the product can approve it.")}
	}
	return c
}

func (r PatchRelease) basisLines(l card.Layout) []card.Line {
	var lines []card.Line
	for _, test := range r.Tests {
		if test.Status == rules.ServiceComplete {
			lines = append(lines, readiness.DrawTest(l, test))
		}
	}
	for _, s := range r.Evidence {
		lines = append(lines, review.DrawSubmission(l, s))
	}
	for _, title := range r.Waived {
		lines = append(lines, card.NewLine(card.Waived, card.Plain("A waiver for "+title)))
	}
	if gap := readiness.CoverageGap(r.Coverage); gap != "" {
		lines = append(lines, card.WarningLine(gap))
	}
	return lines
}

func patchForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	note := card.Plain("\nI will show whether the next version can rest on this one's evidence and tests.")
	return card.Form{
		Title:     "Patch release",
		Submit:    "Show",
		Intro:     append(tools.FormIntro(f, ""), note),
		Arguments: card.Args{"product_id": f.Product.ID},
		Fields:    []card.Field{{Name: "version", Label: "Next version", MaxLength: 60}},
	}, nil
}
