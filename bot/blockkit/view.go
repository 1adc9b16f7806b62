package blockkit

import (
	"strings"

	"github.com/slack-go/slack"

	"prodsec/tools/card"
)

// Limits for a modal or a Home tab.
const (
	maxViewBlocks = 100
	// maxViewText leaves room, within Slack's 250 kB, for buttons' values and JSON's escapes.
	maxViewText  = 30000
	maxViewTitle = 24
	maxHint      = 2000
	maxOptions   = 100
	maxPeople    = 10
	// maxRadioButtons is the most options that are shown as radio buttons. More are shown as a menu.
	maxRadioButtons = 5
)

// Home draws cards as the Home tab.
func Home(cards ...card.Card) slack.HomeTabViewRequest {
	return slack.HomeTabViewRequest{Type: slack.VTHomeTab, Blocks: viewBlocks(cardBlocks(cards))}
}

// Modal draws cards in a modal.
func Modal(cards ...card.Card) slack.ModalViewRequest {
	return newModal("prodsec", cardBlocks(cards))
}

// Form draws a form. A field's name is the id of its block and of its input.
// Slack returns metadata with the submission.
func Form(form card.Form, metadata string) slack.ModalViewRequest {
	blocks := paragraphBlocks(mrkdwnChunks(form.Intro), "", nil)
	for _, field := range form.Fields {
		blocks = append(blocks, inputBlock(field))
	}

	modal := newModal(form.Title, blocks)
	modal.Submit = plainText(form.Submit, maxViewTitle)
	modal.PrivateMetadata = metadata
	return modal
}

func newModal(title string, blocks []block) slack.ModalViewRequest {
	return slack.ModalViewRequest{
		Type:   slack.VTModal,
		Title:  plainText(title, maxViewTitle),
		Close:  plainText("Close", maxViewTitle),
		Blocks: viewBlocks(blocks),
	}
}

func viewBlocks(blocks []block) slack.Blocks {
	return slack.Blocks{BlockSet: slackBlocks(truncate(blocks, maxViewBlocks, maxViewText))}
}

func inputBlock(field card.Field) block {
	input := slack.NewInputBlock(field.Name, plainText(field.Label, maxHint), nil, inputElement(field))
	input.Optional = field.Optional
	if field.Hint != "" {
		input.Hint = plainText(field.Hint, maxHint)
	}
	return block{Block: input, size: len(field.Label) + len(field.Hint)}
}

func inputElement(field card.Field) slack.BlockElement {
	switch field.Kind {
	case card.ChoiceField:
		return choiceElement(field)
	case card.DateField:
		return &slack.DatePickerBlockElement{
			Type:        slack.METDatepicker,
			ActionID:    field.Name,
			InitialDate: field.Initial,
		}
	case card.PersonField:
		return &slack.SelectBlockElement{Type: slack.OptTypeUser, ActionID: field.Name, InitialUser: field.Initial}
	case card.PeopleField:
		return &slack.MultiSelectBlockElement{
			Type:             slack.MultiOptTypeUser,
			ActionID:         field.Name,
			InitialUsers:     strings.FieldsFunc(field.Initial, func(r rune) bool { return r == ',' }),
			MaxSelectedItems: new(maxPeople),
		}
	case card.ChannelField:
		return &slack.SelectBlockElement{
			Type:                slack.OptTypeConversations,
			ActionID:            field.Name,
			InitialConversation: field.Initial,
			Filter: &slack.SelectBlockElementFilter{
				Include:                       []string{"public", "private"},
				ExcludeExternalSharedChannels: true,
			},
		}
	case card.FileField:
		return slack.NewFileInputBlockElement(field.Name).WithMaxFiles(1)
	default:
		return &slack.PlainTextInputBlockElement{
			Type:         slack.METPlainTextInput,
			ActionID:     field.Name,
			InitialValue: field.Initial,
			Multiline:    field.Kind == card.TextField,
			MaxLength:    min(field.MaxLength, maxText),
		}
	}
}

func choiceElement(field card.Field) slack.BlockElement {
	var (
		options []*slack.OptionBlockObject
		initial *slack.OptionBlockObject
	)
	for _, choice := range field.Options[:min(len(field.Options), maxOptions)] {
		option := slack.NewOptionBlockObject(choice.Value, plainText(choice.Label, maxLabel), nil)
		options = append(options, option)
		if choice.Value == field.Initial {
			initial = option
		}
	}

	if len(options) <= maxRadioButtons {
		return &slack.RadioButtonsBlockElement{
			Type:          slack.METRadioButtons,
			ActionID:      field.Name,
			Options:       options,
			InitialOption: initial,
		}
	}
	return &slack.SelectBlockElement{
		Type:          slack.OptTypeStatic,
		ActionID:      field.Name,
		Options:       options,
		InitialOption: initial,
	}
}
