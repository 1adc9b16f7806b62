package bot

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"runtime/debug"
	"slices"
	"time"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// An errand is a write that a person asked for, with a click or a form.
type errand struct {
	Intent card.Intent           `json:"intent"`
	Values map[string]card.Value `json:"values,omitempty"`
	On     surface               `json:"on"`
	// Once keys the write, so that it is made once however often the errand runs.
	Once string `json:"once"`
}

// AskedBy implements [store.Asked].
func (e errand) AskedBy() string { return e.On.To.Asker }

const errands = store.Queue[errand]("errand")

// An outcome is what a form that is still open gets to hear of its errand.
type outcome struct {
	cards   []card.Card
	refusal *tools.Refusal
}

func (b *Bot) runErrand(ctx context.Context, job store.Job[errand]) error {
	e := job.Payload
	ctx, err := b.directory.identify(ctx, e.On.To.Asker, afresh)
	if err != nil {
		return orLater(err)
	}
	if e.Intent.Download {
		return b.sendFile(ctx, job.ID, e)
	}
	if e.Intent.Proposal != "" {
		return b.settleProposal(ctx, e)
	}
	call, err := b.write(ctx, e)
	if err != nil {
		return orLater(err)
	}
	o, id := outcome{cards: b.outcomeCards(ctx, e, call), refusal: call.Refusal}, e.Once
	if _, toDesk := b.nextRead(e.Intent); call.Refusal != nil {
		// The card stays, unless a fresh one comes with the refusal. A later try may yet succeed under Once.
		e.On.To.Replace, id = e.On.To.Replace && toDesk && len(o.cards) > 1, job.ID+":refused"
	}
	waiter, waited := b.waiting.LoadAndDelete(job.ID)
	if waited {
		waiter.(chan outcome) <- o
	}
	if !waited || call.Refusal == nil && e.On.ViewID == "" {
		if err := b.show(ctx, id, e.On, o.cards...); err != nil {
			return err
		}
	}
	if e.On.ViewID != "" && call.Refusal == nil { // every such modal is over the Home tab
		if err := b.publishHome(ctx, worklist); err != nil {
			b.Log.Warn("cannot refresh the Home tab", "error", err)
		}
	}
	return nil
}

func (b *Bot) settleProposal(ctx context.Context, e errand) (err error) {
	caller := tools.CallerFrom(ctx)
	caller.Once = e.Once
	caller.Timeout = callTimeout
	ctx = tools.WithCaller(ctx, caller)
	cards := []card.Card{tools.Declined}
	if e.Intent.Decline {
		err = b.Gate.Decline(ctx, e.Intent.Proposal)
	} else {
		var call tools.Call
		call, err = b.Gate.Confirm(ctx, e.Intent.Proposal)
		if cards = tools.Cards(b.layout, call); b.hasFailed(call) {
			err = errOurFault
		}
	}
	if isRefusal(err) {
		cards, err = b.sorry(err), nil
	}
	if err != nil {
		return err
	}
	e.On.To.Replace = false // the message may hold other proposals
	return b.show(ctx, e.Once, e.On, cards...)
}

// write makes the errand's call. This is the one place where a Slack caller can reach an approval.
func (b *Bot) write(ctx context.Context, e errand) (tools.Call, error) {
	if filled, file := card.Fill(e.Intent.Calls[0], e.Values); file+e.Intent.Upload != "" && isScanned(filled) {
		if err := b.scanning.Acquire(ctx, 1); err != nil {
			return tools.Call{}, err
		}
		defer b.scanning.Release(1)
		debug.FreeOSMemory() // the last such file may be garbage that has not been collected yet
	}
	request, ctx, err := b.prepare(ctx, e)
	defer tools.Detach(ctx)
	if refusal, refused := errors.AsType[*tools.Refusal](err); refused {
		_ = b.Gate.Deny(ctx, request.Tool, refusal) // the error is this same refusal
		return tools.Refused(request, refusal), nil
	}
	if err != nil {
		return tools.Call{}, err
	}
	caller := tools.CallerFrom(ctx)
	caller.Reach |= tools.Approve
	caller.Once = e.Once
	caller.Timeout = callTimeout
	if bringsText(e.Intent.Calls[0]) {
		caller.Caution = tools.ProposeWrites
	}
	call := b.Gate.Call(tools.WithCaller(ctx, caller), request)
	if b.hasFailed(call) {
		return call, errOurFault
	}
	return call, nil
}

// prepare looks up the people that a form names, and fetches the file, if there is one.
func (b *Bot) prepare(ctx context.Context, e errand) (card.Request, context.Context, error) {
	request := e.Intent.Calls[0]
	if tools.CallerFrom(ctx).Role < tools.Member {
		return request, ctx, nil // the gate will refuse them
	}
	values := maps.Clone(e.Values)
	for field, value := range values {
		value.People = slices.Clone(value.People)
		for i, userID := range value.People {
			person, isMember, err := b.directory.person(ctx, userID)
			if err != nil {
				return request, ctx, err
			}
			if !isMember && field != "from" { // a leaver may be deactivated already
				return request, ctx, tools.BadArgument(field, "%s is not a full member of this workspace.", person.Label())
			}
			value.People[i] = person.InFull()
		}
		values[field] = value
	}
	request, file := card.Fill(request, values)
	if file = cmp.Or(file, e.Intent.Upload); file == "" {
		return request, ctx, nil
	}
	return b.attachFile(ctx, request, file)
}

// outcomeCards says what was done and shows what comes next: a reviewer's desk, or the readiness card.
func (b *Bot) outcomeCards(ctx context.Context, e errand, call tools.Call) []card.Card {
	next, toDesk := b.nextRead(e.Intent)
	switch {
	case call.Proposal != nil:
		return []card.Card{tools.ProposalCard(b.layout, *call.Proposal)}
	case e.On.Home, call.Refusal != nil && call.Refusal.Code == tools.Forbidden:
		return []card.Card{call.BriefCard(b.layout)}
	case toDesk:
		return []card.Card{call.BriefCard(b.layout), b.Gate.Call(ctx, next).Card(b.layout)}
	default:
		return []card.Card{call.Card(b.layout)}
	}
}

func (b *Bot) abandonErrand(ctx context.Context, job store.Job[errand]) {
	b.apologise(ctx, job.ID, address{Asker: job.Payload.On.To.Asker})
}

// callTimeout limits a call that a click makes.
const callTimeout = 30 * time.Second

// nextRead returns the read that a button's tool asks to be shown after it, if there is one.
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
