package blockkit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"prodsec/tools/card"
)

// maxFieldError is the length of the longest message that is shown on a field.
const maxFieldError = 1000

// A View is a modal or a Home tab as Slack sends it back.
type View struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Metadata string `json:"private_metadata"`
	Blocks   []struct {
		ID   string `json:"block_id"`
		Type string `json:"type"`
	} `json:"blocks"`
	State struct {
		// Values is keyed by the block's id, and then by the input's.
		Values map[string]map[string]inputState `json:"values"`
	} `json:"state"`
}

// An inputState is what was entered in one input. The kind of input decides which field is set.
type inputState struct {
	Value  string `json:"value"`
	Option struct {
		Value string `json:"value"`
	} `json:"selected_option"`
	Date         string   `json:"selected_date"`
	Conversation string   `json:"selected_conversation"`
	User         string   `json:"selected_user"`
	Users        []string `json:"selected_users"`
	Files        []struct {
		ID string `json:"id"`
	} `json:"files"`
}

// Values returns what was entered, by field name.
func (v View) Values() map[string]card.Value {
	values := map[string]card.Value{}
	for name, inputs := range v.State.Values {
		values[name] = inputs[name].value()
	}
	return values
}

func (in inputState) value() card.Value {
	text := cmp.Or(in.Value, in.Option.Value, in.Date, in.Conversation)
	value := card.Value{Text: strings.TrimSpace(text), People: in.Users, Several: len(in.Users) > 0}
	if in.User != "" {
		value.People = []string{in.User}
	}
	if len(in.Files) > 0 {
		value.File = in.Files[0].ID
	}
	return value
}

// FieldError returns the acknowledgement that keeps the form open, with what was typed.
// It shows message on the field, or on the first field if the form does not have that one.
// If the form has no field at all, the message replaces it.
func (v View) FieldError(field, message string) *slack.ViewSubmissionResponse {
	var fields []string
	for _, b := range v.Blocks {
		if b.Type == string(slack.MBTInput) {
			fields = append(fields, b.ID)
		}
	}
	if len(fields) == 0 {
		return slack.NewUpdateViewSubmissionResponse(new(Modal(card.Notice(card.Warning, message))))
	}
	if !slices.Contains(fields, field) {
		field = fields[0]
	}
	return slack.NewErrorsViewSubmissionResponse(map[string]string{field: card.Clip(message, maxFieldError)})
}
