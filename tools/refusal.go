package tools

import "fmt"

// A Code says why a call was refused.
type Code string

// The reasons for a refusal.
const (
	Invalid   Code = "invalid"
	NotFound  Code = "not_found"
	Forbidden Code = "forbidden"
	// Conflict means that the data is not in a state that allows the call.
	Conflict Code = "conflict"
	// Stale means that the data has changed since the caller was shown it.
	Stale Code = "stale"
	// Unavailable means that the fault is ours; the cause is in the log.
	Unavailable Code = "unavailable"
)

// A Refusal is an error whose text may be shown to the caller, whether a person or a model.
// The gate shows the text of no other error.
type Refusal struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Field is the argument at fault, if one is.
	Field string `json:"field,omitempty"`
	// Cause, if set, is a word that is more exact than Code, such as "unknown_document".
	// A chat over HTTP fails with such a refusal, and gives the word to its client.
	Cause string `json:"-"`
	// Details are lines that follow the message.
	Details []string `json:"details,omitempty"`
	// Choices are values of Field that the caller may have meant.
	Choices []Choice `json:"choices,omitempty"`
	// Restricted is set when only the caller may see the refusal.
	Restricted bool `json:"restricted,omitempty"`
}

// A Choice is something that the caller may have meant.
type Choice struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Partial is true when the caller's words are whole words of Name, and false for a typo.
	Partial bool `json:"partial,omitempty"`
}

// Refuse makes a refusal. The message is one or more whole sentences.
func Refuse(code Code, format string, args ...any) *Refusal {
	return &Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Failure returns what a caller is told when the fault is ours.
func Failure() *Refusal {
	return Refuse(Unavailable, "Something went wrong on our side. The cause is in prodsec's log.")
}

// BadArgument refuses the value of one argument.
func BadArgument(field, format string, args ...any) *Refusal {
	return &Refusal{Code: Invalid, Field: field, Message: fmt.Sprintf(format, args...)}
}

// With adds detail lines.
func (r *Refusal) With(details ...string) *Refusal {
	r.Details = append(r.Details, details...)
	return r
}

func (r *Refusal) Error() string {
	text := r.Message
	for _, line := range r.Details {
		text += "\n- " + line
	}
	if len(r.Choices) > 0 {
		text += "\nDid you mean:"
	}
	for _, c := range r.Choices {
		text += "\n- " + c.Name + " (" + c.ID + ")"
	}
	return text
}

// On names the argument at fault.
func (r *Refusal) On(field string) *Refusal {
	r.Field = field
	return r
}
