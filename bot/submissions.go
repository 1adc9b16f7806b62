package bot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"prodsec/bot/blockkit"
	"prodsec/tools"
	"prodsec/tools/card"
)

// onSubmission queues a form's write, and waits for it for as long as Slack allows. So a refusal can usually be shown
// on its field, while the form still has what the person typed.
func (b *Bot) onSubmission(ctx context.Context, i interaction, ack ackFunc) error {
	deadline := time.After(ackBudget)
	w, err := writeJobOf(i)
	if err != nil {
		ack(nil)
		return err
	}

	// The arguments are checked before they are stored, because they may hold a secret.
	request, _ := card.Fill(w.request(), w.Values)
	err = b.Gate.Screen(tools.WithCaller(ctx, unidentified(i.User.ID)), request.Tool, request.Arguments)
	if refusal, ok := errors.AsType[*tools.Refusal](err); ok {
		ack(i.View.FieldError(refusal.Field, refusal.Error()))
		return nil
	}

	jobID := fingerprint(i.TriggerID, w.Once)
	done := b.waiters.add(jobID)
	isNew, err := writeJobs.Put(ctx, b.DB, jobID, w)
	if err != nil {
		b.waiters.remove(jobID)
		ack(i.View.FieldError("", "Something went wrong on our side, and nothing was saved. Please try again."))
		return err
	}
	if !isNew { // Slack has sent this submission before, so its job may be over
		deadline = time.After(0)
	}

	select {
	case o := <-done:
		return b.finishForm(ctx, i.View, w, o, ack)
	case <-deadline:
	}
	wasWaiting := b.waiters.remove(jobID)
	switch {
	case isNew && !wasWaiting: // the job finished just now, and leaves its outcome to us
		return b.finishForm(ctx, i.View, w, <-done, ack)
	case isNew && w.On.isModal():
		ack(replaceModal(placeholderCard))
	default:
		ack(nil)
	}
	return nil
}

func writeJobOf(submission interaction) (writeJob, error) {
	var metadata formMetadata
	if err := json.Unmarshal([]byte(submission.View.Metadata), &metadata); err != nil {
		return writeJob{}, fmt.Errorf("read the form's metadata: %w", err)
	}
	if len(metadata.Intent.Calls) != 1 {
		return writeJob{}, fmt.Errorf("read the form's metadata: it has %d calls", len(metadata.Intent.Calls))
	}

	w := writeJob{Intent: metadata.Intent, On: metadata.On, Values: submission.View.Values()}
	w.On.To.Asker = submission.User.ID
	request, _ := card.Fill(w.request(), w.Values)
	w.Once = fingerprint(metadata.Nonce, string(request.Arguments))
	return w, nil
}

// finishForm acknowledges a submission with its outcome. If the outcome belongs in a message, the job sends that.
func (b *Bot) finishForm(ctx context.Context, view blockkit.View, w writeJob, o outcome, ack ackFunc) error {
	if o.refusal != nil {
		ack(view.FieldError(o.refusal.Field, o.refusal.Error()))
		return nil
	}
	if !w.On.isModal() {
		ack(nil)
		return nil
	}
	if sent := ack(replaceModal(o.cards...)); sent {
		return nil
	}
	// The cards are too large for an acknowledgement.
	defer ack(nil)
	return b.outbox.send(ctx, w.Once, address{Asker: w.AskedBy()}, o.cards...)
}

func replaceModal(cards ...card.Card) *slack.ViewSubmissionResponse {
	modal := blockkit.Modal(cards...)
	return slack.NewUpdateViewSubmissionResponse(&modal)
}

// An outcome is the result of a write job, for a form that is still open.
type outcome struct {
	cards   []card.Card
	refusal *tools.Refusal
}

// formWaiters are the submissions that are waiting for their write jobs in this process.
// The submission and its job race to remove the entry. If the job wins, the submission shows the outcome.
type formWaiters struct {
	byJobID sync.Map // of chan outcome
}

func (f *formWaiters) add(jobID string) <-chan outcome {
	done := make(chan outcome, 1)
	f.byJobID.Store(jobID, done)
	return done
}

// remove reports whether the submission was still waiting.
func (f *formWaiters) remove(jobID string) bool {
	_, wasWaiting := f.byJobID.LoadAndDelete(jobID)
	return wasWaiting
}

// deliver gives a job's outcome to its submission, and reports whether that was still waiting.
func (f *formWaiters) deliver(jobID string, o outcome) bool {
	done, wasWaiting := f.byJobID.LoadAndDelete(jobID)
	if wasWaiting {
		done.(chan outcome) <- o
	}
	return wasWaiting
}
