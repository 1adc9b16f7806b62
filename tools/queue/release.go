package queue

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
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

// withPatchTask adds the approval of a patch release, if that is due, in place of the tasks that it makes needless.
func withPatchTask(c *tools.Context, f rules.Facts, tasks []Task) ([]Task, error) {
	plan, err := patch.Due(c, f)
	if err != nil || plan == nil {
		return tasks, err
	}
	changes, err := plan.Changes(c)
	if err != nil {
		return nil, err
	}

	task := Task{
		ProductVersion: tools.ProductVersionOf(f),
		Kind:           store.TaskPatch,
		Since:          f.Assessment.OpenedAt,
		Seen:           tools.SeenOf(c, f.Product),
		Patch:          &Patch{Follows: tools.ProductVersionOf(plan.Base.Facts).Title(), Changes: changes},
		Coverage:       plan.Verdict.Coverage,
	}
	for _, w := range plan.Verdict.Waivers() {
		task.Waived = append(task.Waived, c.Policy.Title(w.Requirement))
	}
	tasks = slices.DeleteFunc(tasks, func(t Task) bool { return t.Kind == store.TaskStart })
	return append(tasks, task), nil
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

// watchedEvidenceTasks is like [decisionTasks], for the SBOMs and VEX files of a live version.
func watchedEvidenceTasks(c *tools.Context, a *rules.Assessment) (tasks []Task, requirements []string) {
	for _, item := range a.Unreviewed() {
		if item.IsWatched() {
			one := []review.Submission{review.SubmissionOf(c.Policy, item)}
			tasks = append(tasks, Task{Kind: store.TaskEvidence, Since: item.Submitted.At, Submissions: one})
			requirements = append(requirements, item.Type)
		}
	}
	return tasks, requirements
}
