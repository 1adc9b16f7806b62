package response

import (
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// Closed is the result of close_response.
type Closed struct {
	ID string `json:"id"`
}

var closeResponse = tools.Define(tools.Tool[VulnerabilityRef, Closed]{
	Name:        "close_response",
	Description: "Take a vulnerability whose owners were told out of the reviewers' queue. Its findings still count.",
	Class:       tools.Write,
	Needs:       tools.Reviewer,
	Run:         closeOne,
	Card:        closedCard,
})

func closeOne(c *tools.Context, in VulnerabilityRef) (Closed, error) {
	v, err := in.load(c)
	if err != nil {
		return Closed{}, err
	}
	if !v.isOpen() {
		return Closed{}, tools.Refuse(tools.Conflict, "%s is not in the reviewers' queue.", v.id)
	}
	if err := c.CloseResponse(v.id); err != nil {
		return Closed{}, err
	}
	return Closed{ID: v.id}, nil
}

// Preview implements [tools.Previewer].
func (r Closed) Preview(t tools.Tense) []string {
	return []string{r.ID, t.Verb("took", "take") + " " + r.ID + " out of the reviewers' queue"}
}

func closedCard(_ card.Layout, r Closed) card.Card {
	c := card.Summaries(r.Preview(tools.Done)[1:])
	c.Actions = []card.Action{scan.ResponseButton("Where it stands", r.ID)}
	return c
}
