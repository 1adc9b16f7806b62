package blockkit

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/slack-go/slack"

	"prodsec/tools/card"
)

// Slack's limits for buttons.
const (
	maxButtonsInRow = 25
	maxLabel        = 75
	maxButtonValue  = 2000
	maxConfirmTitle = 100
	maxConfirmText  = 300
	maxConfirmLabel = 30
)

func buttonRows(buttons []slack.BlockElement) []block {
	var blocks []block
	for row := range slices.Chunk(buttons, maxButtonsInRow) {
		blocks = append(blocks, block{Block: slack.NewActionBlock("", row...), size: len(row) * maxLabel})
	}
	return blocks
}

// newButtons stores each action's intent as its button's value. It skips an action whose intent is too large for that.
func newButtons(actions []card.Action) []slack.BlockElement {
	var buttons []slack.BlockElement
	for i, action := range actions {
		value, fits := buttonValue(action.Intent)
		if !fits {
			continue
		}

		label := plainText(action.Label, maxLabel)
		button := slack.NewButtonBlockElement(fmt.Sprintf("do-%d", i), value, label)
		if action.Primary {
			button.Style = slack.StylePrimary
		}
		if action.Confirm != "" {
			button.Confirm = confirmDialog(action)
		}
		buttons = append(buttons, button)
	}
	return buttons
}

// buttonValue encodes an intent. To make it fit, it takes out a form's longest initial values, and the form says so.
func buttonValue(intent card.Intent) (value string, fits bool) {
	encoded, err := json.Marshal(intent)
	if err != nil {
		return "", false
	}
	if len(encoded) <= maxButtonValue {
		return string(encoded), true
	}
	if intent.Prefill == nil {
		return "", false
	}

	shorter, name := intent.Prefill.WithoutLongest()
	if name == "" {
		return "", false
	}
	intent.Prefill = &shorter
	intent.TooLong = append(slices.Clone(intent.TooLong), name)
	return buttonValue(intent)
}

func confirmDialog(action card.Action) *slack.ConfirmationBlockObject {
	return slack.NewConfirmationBlockObject(
		plainText(action.Label, maxConfirmTitle),
		plainText(action.Confirm, maxConfirmText),
		plainText(action.Label, maxConfirmLabel),
		plainText("Not now", maxConfirmLabel),
	)
}

// Intent decodes a button's value. It returns false if that is not an intent, or is one that does nothing.
func Intent(value string) (card.Intent, bool) {
	var intent card.Intent
	if err := json.Unmarshal([]byte(value), &intent); err != nil {
		return card.Intent{}, false
	}
	doesSomething := len(intent.Calls) > 0 || intent.Form != "" || intent.Proposal != ""
	return intent, doesSomething
}
