package bot

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	"prodsec/bot/blockkit"
	"prodsec/tools"
	"prodsec/tools/card"
)

// formMetadata says what to do with a form's submission. Slack keeps it with the modal, so its JSON must not change.
type formMetadata struct {
	Intent card.Intent `json:"intent"`
	// On is where the outcome goes: the card that the form was opened from, or the modal itself.
	On surface `json:"on"`
	// Nonce is different each time that a form is opened.
	Nonce string `json:"nonce"`
}

// openForm shows a placeholder before it looks anything up, so that the modal opens in time even if the rest is slow.
// If it has to send a message, that is posted under postID.
func (b *Bot) openForm(ctx context.Context, postID, triggerID string, from surface, intent card.Intent) error {
	modal := surface{To: from.To, ViewID: from.ViewID}
	if !from.isModal() {
		viewID, err := b.openModal(ctx, triggerID)
		if err != nil {
			from.To.Replace = false
			return b.outbox.send(ctx, postID, from.To, b.errorCard(err))
		}
		modal.ViewID = viewID
	}

	form, err := b.buildForm(ctx, from.To.Asker, intent)
	if refusal, ok := errors.AsType[*tools.Refusal](err); ok {
		return b.show(ctx, postID, modal, tools.FormRefusalCard(intent, refusal))
	}
	if err != nil {
		return b.show(ctx, postID, modal, b.errorCard(err))
	}
	if form.Empty() {
		return b.show(ctx, postID, modal, card.Notice(card.None, "There is nothing here for you to fill in any more."))
	}

	metadata := formMetadata{Intent: submitIntent(form, intent), On: from, Nonce: rand.Text()}
	if from.Home || from.isModal() {
		metadata.On = modal
	}
	encoded, err := json.Marshal(metadata)
	if err != nil {
		return fmt.Errorf("encode the form's metadata: %w", err)
	}
	if _, err := b.api.UpdateViewContext(ctx, blockkit.Form(form, string(encoded)), "", "", modal.ViewID); err != nil {
		return fmt.Errorf("show the form: %w", err)
	}
	return nil
}

func (b *Bot) buildForm(ctx context.Context, userID string, intent card.Intent) (card.Form, error) {
	ctx, err := b.directory.identify(ctx, userID, fresh)
	if err != nil {
		return card.Form{}, err
	}
	call := b.Gate.Call(ctx, card.NewRequest(tools.BuildFormTool, tools.FormRequestOf(intent)))
	return tools.Value[card.Form](call)
}

// submitIntent returns what submitting the form does, given the intent of the button that opened it.
func submitIntent(form card.Form, button card.Intent) card.Intent {
	submit := card.Intent{Calls: []card.Request{form.Request()}, Upload: button.Upload}
	if len(button.Calls) == 1 { // the button has the arguments that the form does not ask for
		submit.Calls = button.Calls
	}
	if len(button.About) == 1 {
		submit.About = button.About
	}
	return submit
}
