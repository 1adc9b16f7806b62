package bot

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/slack-go/slack"

	"prodsec/bot/blockkit"
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// An openForm travels with its modal, and says what to do with the submission.
type openForm struct {
	Intent card.Intent `json:"intent"`
	// On is where the outcome goes: the card that the form was opened from, or the modal itself.
	On surface `json:"on"`
	// Nonce tells this opening of the form from any other.
	Nonce string `json:"nonce"`
}

// openForm shows a placeholder before it looks anything up, so the form opens in time however slow the rest is.
func (b *Bot) openForm(ctx context.Context, id, triggerID string, from surface, intent card.Intent) (err error) {
	modal := surface{To: from.To, ViewID: from.ViewID}
	if modal.ViewID == "" {
		if modal.ViewID, err = b.openModal(ctx, triggerID); err != nil {
			from.To.Replace = false
			return b.outbox.send(ctx, id, from.To, b.sorry(err)...)
		}
	}
	form, err := b.buildForm(ctx, from.To.Asker, intent)
	if err != nil {
		return b.show(ctx, id, modal, b.sorry(err)...)
	}
	if form.Empty() {
		return b.show(ctx, id, modal, card.Notice(card.None, "There is nothing here for you to fill in any more."))
	}
	request := form.Request()
	if len(intent.Calls) == 1 { // the button has the other arguments
		request = intent.Calls[0]
	}
	open := openForm{Intent: card.Intent{Calls: []card.Request{request}}, On: from, Nonce: rand.Text()}
	if len(intent.About) == 1 {
		open.Intent.About = intent.About
	}
	if from.Home || from.ViewID != "" {
		open.On = modal
	}
	metadata, err := json.Marshal(open)
	if err == nil {
		_, err = b.api.UpdateViewContext(ctx, blockkit.Form(form, string(metadata)), "", "", modal.ViewID)
	}
	return err
}

// onSubmission queues the write, and waits for it for as long as Slack allows, so
// that a refusal can still be put on its field with what was typed kept.
func (b *Bot) onSubmission(ctx context.Context, i interaction, ack acker) error {
	deadline := time.After(ackBudget)
	var open openForm
	if err := json.Unmarshal([]byte(i.View.Metadata), &open); err != nil || len(open.Intent.Calls) != 1 {
		ack(nil)
		return fmt.Errorf("read the form's metadata: %w", err)
	}
	open.On.To.Asker = i.User.ID
	e := errand{Intent: open.Intent, On: open.On, Values: i.View.Values()}
	request, _ := card.Fill(e.Intent.Calls[0], e.Values)
	e.Once = fingerprint(open.Nonce, string(request.Arguments))

	unvetted := tools.WithCaller(ctx, tools.Caller{Person: rules.Person{SlackID: i.User.ID}, Door: "slack"})
	if refusal, ok := errors.AsType[*tools.Refusal](b.Gate.Screen(unvetted, request.Tool, request.Arguments)); ok {
		ack(i.View.FieldError(refusal.Field, refusal.Error()))
		return nil
	}
	id := fingerprint(i.TriggerID, e.Once)
	done := make(chan outcome, 1)
	b.waiting.Store(id, done)
	added, err := errands.Put(ctx, b.DB, id, e)
	if err != nil {
		b.waiting.Delete(id)
		ack(i.View.FieldError("", "Something went wrong on our side, and nothing was saved. Please try again."))
		return err
	}
	if !added {
		deadline = time.After(0)
	}
	select {
	case o := <-done:
		return b.finishForm(ctx, i.View, e, o, ack)
	case <-deadline:
	}
	if _, stillWaiting := b.waiting.LoadAndDelete(id); !stillWaiting && added {
		return b.finishForm(ctx, i.View, e, <-done, ack)
	}
	if e.On.ViewID != "" && added {
		ack(slack.NewUpdateViewSubmissionResponse(new(blockkit.Modal(working))))
	} else {
		ack(nil)
	}
	return nil
}

// finishForm puts in the acknowledgement what belongs there. The errand sends any message itself.
func (b *Bot) finishForm(ctx context.Context, view blockkit.View, e errand, o outcome, ack acker) error {
	switch {
	case o.refusal != nil:
		ack(view.FieldError(o.refusal.Field, o.refusal.Error()))
	case e.On.ViewID == "":
		ack(nil)
	case !ack(slack.NewUpdateViewSubmissionResponse(new(blockkit.Modal(o.cards...)))):
		defer ack(nil)
		return b.outbox.send(ctx, e.Once, address{Asker: e.On.To.Asker}, o.cards...)
	}
	return nil
}

func (b *Bot) buildForm(ctx context.Context, userID string, intent card.Intent) (card.Form, error) {
	ctx, err := b.directory.identify(ctx, userID, afresh)
	if err != nil {
		return card.Form{}, err
	}
	arguments := tools.FormRequest{Form: intent.Form, About: intent.About, Topic: intent.Topic}
	return tools.Value[card.Form](b.Gate.Call(ctx, card.NewRequest(tools.BuildFormTool, arguments)))
}
