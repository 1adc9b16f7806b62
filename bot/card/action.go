package card

import (
	"cmp"

	"prodsec/agent"
	"prodsec/tools"
)

// An Action is a button.
type Action struct {
	Label string `json:"label"`
	// Primary marks the likeliest next step.
	Primary bool `json:"primary,omitempty"`
	// Confirm, if set, is asked first.
	Confirm string `json:"confirm,omitempty"`
	Intent  Intent `json:"intent"`
}

// An Intent is what a button does. It grants nothing: each click is authorised
// afresh, for the person who clicked.
type Intent struct {
	// Calls are made in order, and their cards are the reply. A write stands alone.
	Calls []agent.Request `json:"calls,omitempty"`
	// Share posts the reply for the whole channel to see.
	Share bool `json:"share,omitempty"`
	// Turn marks the next page of a list.
	Turn bool `json:"turn,omitempty"`

	// Form opens a form first. Its fields are added to the call, or to the form's own.
	Form FormName `json:"form,omitempty"`
	// About names the products or assessments concerned, and Topic the part of one.
	About []string `json:"about,omitempty"`
	Topic string   `json:"topic,omitempty"`

	// Proposal is the id of one to confirm or, with Decline, to cancel.
	Proposal string `json:"proposal,omitempty"`
	Decline  bool   `json:"decline,omitempty"`

	// Upload is the id of a Slack file that goes with the call.
	Upload string `json:"upload,omitempty"`
	// Download sends the call's result to the clicker as a file.
	Download bool `json:"download,omitempty"`
}

func button(label, tool string, arguments any) Action {
	return Action{Label: label, Intent: Intent{Calls: []agent.Request{agent.NewRequest(tool, arguments)}}}
}

// refOf names the assessment while it is open, since the product may have moved on to another version.
func refOf(s tools.Subject) string {
	if s.Status.Open() {
		return cmp.Or(s.AssessmentID, s.ProductID)
	}
	return s.ProductID
}

func formButton(label string, form FormName, s tools.Subject) Action {
	return Action{Label: label, Intent: Intent{Form: form, About: []string{refOf(s)}}}
}

func (a Action) primary() Action {
	a.Primary = true
	return a
}

var (
	registerButton = Action{Label: "Register a product", Intent: Intent{Form: IntakeForm}}
	handoverButton = Action{Label: "Hand over a leaver's products", Intent: Intent{Form: HandoverForm}}
)

// Invitation is a card with the button of a form that needs no product.
func Invitation(form FormName) Card {
	c := Notice(None, "That takes a short form.")
	c.Actions = []Action{map[FormName]Action{IntakeForm: registerButton, HandoverForm: handoverButton}[form]}
	return c
}
