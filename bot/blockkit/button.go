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
		value, err := json.Marshal(action.Intent)
		if err != nil || len(value) > maxButtonValue {
			continue
		}

		label := plainText(action.Label, maxLabel)
		button := slack.NewButtonBlockElement(fmt.Sprintf("do-%d", i), string(value), label)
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
