package queue

import (
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/patch"
	"prodsec/tools/readiness"
	"prodsec/tools/review"
)

// A Patch is a version that needs only the approval of a patch release.
type Patch struct {
	// Follows is the title of the signed-off version on which it would rest.
	Follows string        `json:"follows"`
	Changes patch.Changes `json:"changes"`
}

func (t *Task) addPatch(c *tools.Context, plan *patch.Plan) error {
	changes, err := plan.Changes(c)
	if err != nil {
		return err
	}
	t.Patch = &Patch{Follows: tools.ProductVersionOf(plan.Base.Facts).Title(), Changes: changes}
	return nil
}

func patchLine(l card.Layout, task Task) card.Line {
	follows := card.Clip(task.Patch.Follows, 80)
	line := card.NewLine(card.Done,
		card.Plain("It can be a patch release, on the evidence and tests of "+follows+".\n"),
		card.Plain(review.PatchSummary(task.Patch.Changes)))
	line.Note = card.Sentences(
		waiverWarning(task.Waived),
		readiness.CoverageGap(task.Coverage),
		review.ClosureWarning(l, task.Patch.Changes.MassClosures))
	line.Actions = []card.Action{
		review.ApprovePatchButton(task.ProductVersion, task.Seen),
		readiness.PatchButton("What changed", task.ProductVersion),
	}
	return line
}
