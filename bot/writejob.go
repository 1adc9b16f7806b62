package bot

import (
	"context"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A writeJob is a write that a person asked for, with a click or a form. A download is one too, because it is slow and
// has an effect in Slack. It is stored, so its JSON must not change.
type writeJob struct {
	Intent card.Intent `json:"intent"`
	// Values are what was entered in the form, if there was one.
	Values map[string]card.Value `json:"values,omitempty"`
	On     surface               `json:"on"`
	// Once is the idempotency key: the write is made once, however often the job runs.
	Once string `json:"once"`
}

// The queue's name is stored with each job, so it must not change.
const writeJobs = store.Queue[writeJob]("errand")

// AskedBy implements [store.UserPayload].
func (w writeJob) AskedBy() string { return w.On.To.Asker }

// request returns the job's call, without the form's values. A job that settles a proposal has none.
func (w writeJob) request() card.Request { return w.Intent.Calls[0] }

func (b *Bot) runWriteJob(ctx context.Context, job store.Job[writeJob]) error {
	w := job.Payload
	ctx, err := b.directory.identify(ctx, w.AskedBy(), fresh)
	if err != nil {
		return postponeIfTemporary(err)
	}
	if w.Intent.Download {
		return b.sendDownload(ctx, job)
	}
	if w.Intent.Proposal != "" {
		return b.settleProposal(ctx, w)
	}

	call, err := b.write(ctx, w)
	if err != nil {
		return postponeIfTemporary(err)
	}
	cards := b.outcomeCards(ctx, w, call)
	formShowsIt := b.waiters.deliver(job.ID, outcome{cards: cards, refusal: call.Refusal})
	if call.Refusal == nil {
		return b.showSuccess(ctx, w, cards, formShowsIt)
	}
	if formShowsIt {
		return nil
	}
	return b.showRefusal(ctx, job, cards)
}

// showSuccess shows the outcome, unless a form that was waiting puts it in its own modal.
func (b *Bot) showSuccess(ctx context.Context, w writeJob, cards []card.Card, formWaited bool) error {
	shownByForm := formWaited && w.On.isModal()
	if !shownByForm {
		if err := b.show(ctx, w.Once, w.On, cards...); err != nil {
			return err
		}
	}
	if w.On.isModal() { // such a modal is always over the Home tab
		if err := b.publishHome(ctx, worklistRequest); err != nil {
			b.Log.Warn("cannot refresh the Home tab", "error", err)
		}
	}
	return nil
}

// showRefusal leaves the clicked card in place, unless a newer card comes with the refusal.
func (b *Bot) showRefusal(ctx context.Context, job store.Job[writeJob], cards []card.Card) error {
	on := job.Payload.On
	if len(cards) == 1 {
		on.To.Replace = false
	}
	// The post is not named by Once, because a later try may succeed and needs that name.
	return b.show(ctx, job.ID+":refused", on, cards...)
}

// outcomeCards say what was done, and show what comes next if the tool asks for that.
func (b *Bot) outcomeCards(ctx context.Context, w writeJob, call tools.Call) []card.Card {
	if call.Proposal != nil {
		return []card.Card{tools.ProposalCard(b.layout, *call.Proposal)}
	}
	isForbidden := call.Refusal != nil && call.Refusal.Code == tools.Forbidden
	if w.On.Home || isForbidden {
		return []card.Card{call.BriefCard(b.layout)}
	}
	if request, ok := b.nextRead(w.Intent); ok {
		next := b.Gate.Call(tools.WithCallTimeout(ctx), request)
		return []card.Card{call.BriefCard(b.layout), next.Card(b.layout)}
	}
	return []card.Card{call.Card(b.layout)}
}

// nextRead returns the read that a button's tool wants shown after it, if there is one. See [tools.Tool.Then].
func (b *Bot) nextRead(intent card.Intent) (card.Request, bool) {
	if len(intent.About) != 1 || len(intent.Calls) != 1 {
		return card.Request{}, false
	}
	tool, _ := b.Gate.Lookup(intent.Calls[0].Tool)
	if tool.Then == nil {
		return card.Request{}, false
	}
	return tool.Then(intent.About[0]), true
}

// settleProposal confirms or declines a proposal, and shows the outcome.
func (b *Bot) settleProposal(ctx context.Context, w writeJob) error {
	ctx = tools.WithCaller(ctx, w.caller(ctx))
	cards, err := b.confirmOrDecline(ctx, w.Intent)
	switch {
	case isRefusal(err):
		cards = []card.Card{b.errorCard(err)}
	case err != nil:
		return err
	}
	w.On.To.Replace = false // the message may hold other proposals
	return b.show(ctx, w.Once, w.On, cards...)
}

func (b *Bot) confirmOrDecline(ctx context.Context, intent card.Intent) ([]card.Card, error) {
	if intent.Decline {
		if err := b.Gate.Decline(ctx, intent.Proposal); err != nil {
			return nil, err
		}
		return []card.Card{tools.Declined}, nil
	}

	call, err := b.Gate.Confirm(ctx, intent.Proposal)
	if err != nil {
		return nil, err
	}
	if b.shouldRetry(call) {
		return nil, errToolFailed
	}
	return tools.Cards(b.layout, call), nil
}

// caller returns the caller in ctx, with the job's idempotency key and a timeout.
func (w writeJob) caller(ctx context.Context) tools.Caller {
	caller := tools.CallerFrom(ctx)
	caller.IdempotencyKey = w.Once
	caller.Timeout = tools.CallTimeout
	return caller
}
