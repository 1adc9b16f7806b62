package edit

import (
	"slices"

	"prodsec/rules"
)

// DropQuestions ends security's open questions about an assessment that is being closed, since no answer can change
// it any more. The team's own questions stay open.
func (e *Edit) DropQuestions() error {
	moot := rules.Awaiting(e.OpenQuestions(), rules.Team)
	if len(moot) == 0 {
		return nil
	}
	isMoot := func(q rules.OpenQuestion) bool { return slices.Contains(moot, q) }
	e.Product.OpenQuestions = slices.DeleteFunc(slices.Clone(e.Product.OpenQuestions), isMoot)
	return e.Context.SaveOpenQuestions(e.Product)
}
