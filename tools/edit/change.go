package edit

import (
	"slices"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// A Change is the result of a write: what it did, and how the product now stands.
type Change struct {
	ProductID    string `json:"product_id"`
	AssessmentID string `json:"assessment_id,omitempty"`
	// Done has a line for each entry that was added to the history. It is empty if nothing needed to change.
	Done   []string         `json:"done"`
	Report readiness.Report `json:"report"`

	events []tools.Event
}

// Preview implements [tools.Previewer].
func (c Change) Preview(t tools.Tense) []string {
	if len(c.events) == 0 {
		return nil
	}
	outcome := t.Verb("left", "leave") + " it " + c.Report.Verdict
	if c.Report.Ended {
		outcome = t.Verb("stopped", "stop") + " watching it"
	}
	return slices.Concat([]string{c.Report.Title()}, tools.Summaries(t, c.events), []string{outcome})
}

// AboutProduct implements [tools.ProductResult].
func (c Change) AboutProduct() string { return c.ProductID }

// Clearance implements [tools.ClearedResult].
func (c Change) Clearance() card.Clearance { return c.Report.Clearance() }

// BriefCard implements [tools.BriefResult].
func (c Change) BriefCard(l card.Layout) (card.Card, bool) { return DoneCard(l, c), true }

// DoneCard says only what was done.
func DoneCard(_ card.Layout, change Change) card.Card { return card.Summaries(change.Done) }

// Card says what was done, above the product's readiness.
func Card(l card.Layout, change Change) card.Card {
	c := readiness.Card(l, change.Report)
	c.Sections = slices.Concat(DoneCard(l, change).Sections, c.Sections)
	return c
}

// ShowAssessment is the [tools.Tool.Then] of a reviewer's action. It shows what is left to do in the assessment.
func ShowAssessment(assessmentID string) card.Request {
	return card.NewRequest("get_assessment", tools.AssessmentRef{AssessmentID: assessmentID})
}
