package blockkit

import (
	"cmp"
	"slices"
	"strings"

	"prodsec/tools/card"

	"github.com/slack-go/slack"
)

const (
	maxViewBlocks = 100
	// maxViewText leaves room, within Slack's 250 kB, for buttons' values and JSON's escapes.
	maxViewText  = 30000
	maxViewTitle = 24
	maxOptions   = 100
	maxRadios    = 5
	maxHint      = 2000
)

func viewBlocks(blocks []block) slack.Blocks {
	return slack.Blocks{BlockSet: bare(shorten(blocks, maxViewBlocks, maxViewText))}
}

// Home draws cards as the Home tab.
func Home(cards ...card.Card) slack.HomeTabViewRequest {
	return slack.HomeTabViewRequest{Type: slack.VTHomeTab, Blocks: viewBlocks(draw(cards))}
}

// Modal draws cards in a modal.
func Modal(cards ...card.Card) slack.ModalViewRequest {
	return slack.ModalViewRequest{Type: slack.VTModal, Title: plainText("prodsec", maxViewTitle), Close: plainText("Close", maxViewTitle), Blocks: viewBlocks(draw(cards))}
}

// Form draws a form, with each field's name as its block's and its input's id.
// Slack hands metadata back with the submission.
func Form(f card.Form, metadata string) slack.ModalViewRequest {
	blocks := paragraph(pieces(f.Intro), "", nil)
	for _, field := range f.Fields {
		input := slack.NewInputBlock(field.Name, plainText(field.Label, maxHint), nil, element(field))
		input.Optional = field.Optional
		if field.Hint != "" {
			input.Hint = plainText(field.Hint, maxHint)
		}
		blocks = append(blocks, block{input, len(field.Label) + len(field.Hint)})
	}
	return slack.ModalViewRequest{
		Type: slack.VTModal, Title: plainText(f.Title, maxViewTitle), Submit: plainText(f.Submit, maxViewTitle), Close: plainText("Close", maxViewTitle),
		Blocks: viewBlocks(blocks), PrivateMetadata: metadata,
	}
}

func element(f card.Field) slack.BlockElement {
	switch f.Kind {
	case card.ChoiceField:
		return choice(f)
	case card.DateField:
		return &slack.DatePickerBlockElement{Type: slack.METDatepicker, ActionID: f.Name, InitialDate: f.Initial}
	case card.PersonField:
		return &slack.SelectBlockElement{Type: slack.OptTypeUser, ActionID: f.Name, InitialUser: f.Initial}
	case card.PeopleField:
		initial := strings.FieldsFunc(f.Initial, func(r rune) bool { return r == ',' })
		return &slack.MultiSelectBlockElement{Type: slack.MultiOptTypeUser, ActionID: f.Name, InitialUsers: initial, MaxSelectedItems: new(10)}
	case card.ChannelField:
		filter := &slack.SelectBlockElementFilter{Include: []string{"public", "private"}, ExcludeExternalSharedChannels: true}
		return &slack.SelectBlockElement{Type: slack.OptTypeConversations, ActionID: f.Name, InitialConversation: f.Initial, Filter: filter}
	case card.FileField:
		return slack.NewFileInputBlockElement(f.Name).WithMaxFiles(1)
	default:
		return &slack.PlainTextInputBlockElement{
			Type: slack.METPlainTextInput, ActionID: f.Name, InitialValue: f.Initial, Multiline: f.Kind == card.TextField, MaxLength: min(f.MaxLength, maxText),
		}
	}
}

func choice(f card.Field) slack.BlockElement {
	var (
		options []*slack.OptionBlockObject
		initial *slack.OptionBlockObject
	)
	for _, o := range f.Options[:min(len(f.Options), maxOptions)] {
		options = append(options, slack.NewOptionBlockObject(o.Value, plainText(o.Label, maxLabel), nil))
		if o.Value == f.Initial {
			initial = options[len(options)-1]
		}
	}
	if len(options) <= maxRadios {
		return &slack.RadioButtonsBlockElement{Type: slack.METRadioButtons, ActionID: f.Name, Options: options, InitialOption: initial}
	}
	return &slack.SelectBlockElement{Type: slack.OptTypeStatic, ActionID: f.Name, Options: options, InitialOption: initial}
}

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
		Values map[string]map[string]entry `json:"values"`
	} `json:"state"`
}

type entry struct {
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
		e := inputs[name]
		value := card.Value{Text: strings.TrimSpace(cmp.Or(e.Value, e.Option.Value, e.Date, e.Conversation)), People: e.Users, Several: len(e.Users) > 0}
		if e.User != "" {
			value.People = []string{e.User}
		}
		if len(e.Files) > 0 {
			value.File = e.Files[0].ID
		}
		values[name] = value
	}
	return values
}

// FieldError is the acknowledgement that keeps the form open, with what was typed,
// and shows message on the field, or on the first if the form has no such field.
func (v View) FieldError(field, message string) *slack.ViewSubmissionResponse {
	var inputs []string
	for _, b := range v.Blocks {
		if b.Type == string(slack.MBTInput) {
			inputs = append(inputs, b.ID)
		}
	}
	if !slices.Contains(inputs, field) {
		field = cmp.Or(inputs...)
	}
	return slack.NewErrorsViewSubmissionResponse(map[string]string{field: card.Clip(message, 1000)})
}
