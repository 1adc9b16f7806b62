package review

import (
	"prodsec/rules"
	"prodsec/tools/card"
)

// Take returns the button with which a reviewer takes an assessment that nobody has.
func (b Buttons) Take() card.Action {
	request := card.NewRequest("assign_assessment", card.Args{"assessment_id": b.AssessmentID, "to": "me"})
	take := card.RequestButton("Take it", request.With("if_unassigned", true))
	take.Intent.About = []string{b.AssessmentID}
	return take
}

// Assign returns the button that opens the form for another assignee.
func (b Buttons) Assign() card.Action {
	label := "Hand on"
	if b.Assignee.IsZero() {
		label = "Assign"
	}
	return card.FormButton(label, "assign", b.AssessmentID)
}

// RequestLine draws a team's request, with the button that answers it.
func (b Buttons) RequestLine(r rules.Request) card.Line {
	line := DrawRequest(r)
	line.Actions = []card.Action{card.FormButton("Answer and close", "close_request", b.AssessmentID)}
	return line
}

// DrawRequest draws a team's request. Its note is restricted.
func DrawRequest(r rules.Request) card.Line {
	text := card.People([]rules.Person{r.Asked.By}) + " asks for " + r.Kind.Words()
	if r.Asked.Reason == "" {
		return card.NewLine(card.Question, card.Plain(text+"."))
	}
	return card.NewLine(card.Question, card.Plain(text+": “"+r.Asked.Reason+"”"))
}
