package edit

import (
	"slices"

	"prodsec/rules"
)

// DropQuestions ends security's open questions about an assessment that is being closed, since no answer can change
// it any more. The team's own questions stay open.
func (e *Edit) DropQuestions() error {
	isMoot := func(q rules.OpenQuestion) bool { return q.AssessmentID == e.Assessment.ID && q.WaitingOn == rules.Team }
	if !slices.ContainsFunc(e.Product.OpenQuestions, isMoot) {
		return nil
	}
	e.Product.OpenQuestions = slices.DeleteFunc(slices.Clone(e.Product.OpenQuestions), isMoot)
	return e.Context.SaveOpenQuestions(e.Product)
}
