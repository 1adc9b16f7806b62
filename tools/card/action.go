package card

// An Action is a button.
type Action struct {
	Label string `json:"label"`
	// Primary marks the most likely next step.
	Primary bool `json:"primary,omitempty"`
	// Confirm, if set, is a question that is asked before the action is taken.
	Confirm string `json:"confirm,omitempty"`
	Intent  Intent `json:"intent"`
}

// An Intent is what a button does. It grants nothing: each click is authorised again, for the person who clicked.
// It is stored in Slack's messages, so its JSON must not change.
type Intent struct {
	// Calls are made in order, and their cards are the reply. A write must be the only call.
	Calls []Request `json:"calls,omitempty"`
	// Share posts the reply for the whole channel to see.
	Share bool `json:"share,omitempty"`
	// NextPage marks the button that shows the next page of a list.
	NextPage bool `json:"turn,omitempty"`

	// Form names a form to open first. Its fields are added to the call, or else to the form's own arguments.
	Form string `json:"form,omitempty"`
	// About names the products or assessments that the button is about, and Topic names a part of one.
	About []string `json:"about,omitempty"`
	Topic string   `json:"topic,omitempty"`
	// Prefill is a request whose arguments are the form's initial values. It is never called as it is.
	Prefill *Request `json:"prefill,omitempty"`
	// TooLong names the arguments that were taken out of Prefill, because the button had no room for them.
	TooLong []string `json:"too_long,omitempty"`

	// Proposal is the id of a proposal to confirm or, with Decline, to cancel.
	Proposal string `json:"proposal,omitempty"`
	Decline  bool   `json:"decline,omitempty"`

	// Upload is the id of a Slack file that goes with the call.
	Upload string `json:"upload,omitempty"`
	// Download sends the call's result as a file to the person who clicked.
	Download bool `json:"download,omitempty"`
}

// Button returns a button that calls a tool.
func Button(label, tool string, arguments any) Action {
	return RequestButton(label, NewRequest(tool, arguments))
}

// RequestButton returns a button that makes a request.
func RequestButton(label string, request Request) Action {
	return Action{Label: label, Intent: Intent{Calls: []Request{request}}}
}

// FormButton returns a button that opens the named form, about the given products or assessments.
func FormButton(label, form string, about ...string) Action {
	return Action{Label: label, Intent: Intent{Form: form, About: about}}
}

// AsPrimary marks the button as the most likely next step.
func (a Action) AsPrimary() Action {
	a.Primary = true
	return a
}

// WithForm makes the button open a form before its call, for example to ask for a reason.
func (a Action) WithForm(form, topic string) Action {
	a.Intent.Form = form
	a.Intent.Topic = topic
	return a
}
