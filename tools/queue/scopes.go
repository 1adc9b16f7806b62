package queue

import (
	"prodsec/tools/card"
	"prodsec/tools/review"
)

// evidenceLine also tells of the pipeline's SBOMs that wait behind the task's own.
func evidenceLine(buttons review.Buttons, task Task) card.Line {
	submission := task.Submissions[0]
	line := buttons.SubmissionLine(submission)
	if task.Behind == 0 {
		return line
	}
	behind := "\nThe pipeline has sent SBOMs for " + card.Count(task.Behind, "more scope") + ". Review lists them. " +
		"A scope is a part of the product, so its name should stay the same from build to build."
	line.Text = append(line.Text, card.Plain(behind))
	retire := buttons.ReviewEvidence("Retire the new scopes", "retire_new", submission)
	line.Actions = append(line.Actions, retire.WithForm("retire", "Each scope that the pipeline began, and that waits"))
	return line
}
