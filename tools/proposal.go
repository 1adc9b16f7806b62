package tools

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"prodsec/store"
)

// ProposalLifetime is how long a proposal can be confirmed for.
const ProposalLifetime = 15 * time.Minute

// A Caution says which of a caller's calls are only proposed, for a person to confirm.
type Caution int

// The degrees of caution.
const (
	// Trusted callers are people, and clients whose job it is to ask them.
	Trusted Caution = iota
	// ProposeWrites is how our model calls.
	ProposeWrites
	// ProposeOutside also holds back reads on attached servers, whose arguments could carry restricted data out.
	ProposeOutside
)

func (c Caller) mustPropose(t Tool) bool {
	return c.Caution >= ProposeWrites && t.Writes() || c.Caution == ProposeOutside && t.remote != nil
}

// A Previewer is the result of a write that can be proposed.
type Previewer interface {
	// Preview names what was changed and then says how, in words that are the same
	// whenever the change is. It is empty if nothing changed.
	Preview() []string
}

// propose makes the write, notes what it changed, and undoes it.
func (p *passage) propose(tx *store.Tx) error {
	proposal := store.Proposal{ID: rand.Text(), Asker: p.Caller.Person, Tool: p.name, Arguments: p.arguments, ExpiresAt: tx.Now.Add(ProposalLifetime)}
	if p.tool.remote != nil {
		proposal.Preview = []string{p.tool.Server, "send this call to a server outside prodsec"}
	} else {
		if err := tx.Rehearse(func() error { return p.execute(tx) }); err != nil {
			return err
		}
		if proposal.Preview = p.result.Value.(Previewer).Preview(); len(proposal.Preview) == 0 {
			return Refuse(Conflict, "That is already so, and nothing would change.")
		}
	}
	if err := tx.AddProposal(proposal); err != nil {
		return err
	}
	p.result, p.restricted, p.detail = Result{Proposal: &proposal}, true, "proposal "+proposal.ID
	return p.audit(store.OutcomeProposed)(tx)
}

// Confirming loads one of the caller's proposals. Its call, made under the returned
// context, is authorised afresh, uses the proposal up, and must do as was previewed.
func (g *Gate) Confirming(ctx context.Context, id string) (context.Context, store.Proposal, error) {
	caller := CallerFrom(ctx)
	var proposal store.Proposal
	err := g.db.Read(ctx, func(tx *store.Tx) (err error) {
		proposal, err = tx.Proposal(id)
		return err
	})
	if errors.Is(err, store.ErrNotFound) || err == nil && !proposal.Asker.Is(caller.Person) {
		return ctx, store.Proposal{}, g.Deny(ctx, "confirm", Refuse(Forbidden, "Only the person who asked can confirm or cancel that."))
	}
	caller.confirms, caller.Reach = id, caller.Reach&(Read|Write)
	return WithCaller(ctx, caller), proposal, err
}

// Decline uses up one of the caller's proposals without making its call.
func (g *Gate) Decline(ctx context.Context, id string) error {
	ctx, proposal, err := g.Confirming(ctx, id)
	if err != nil {
		return err
	}
	p := g.newPassage(ctx, proposal.Tool, nil)
	err = g.db.Write(ctx, func(tx *store.Tx) error {
		if _, err := p.useProposal(tx); err != nil {
			return err
		}
		return p.audit(store.OutcomeDeclined)(tx)
	})
	return p.settle(ctx, err)
}

// useProposal returns nil if the call confirms none.
func (p *passage) useProposal(tx *store.Tx) (*store.Proposal, error) {
	if p.Caller.confirms == "" {
		return nil, nil
	}
	proposal, err := tx.Proposal(p.Caller.confirms)
	if err != nil {
		return nil, err
	}
	p.detail = "proposal " + proposal.ID
	switch first, err := tx.UseProposal(proposal.ID); {
	case err != nil:
		return nil, err
	case !first:
		return nil, Refuse(Conflict, "That has already been confirmed or cancelled.")
	case !tx.Now.Before(proposal.ExpiresAt):
		return nil, Refuse(Stale, "That proposal has expired, and nothing was changed. Please ask again.")
	}
	return &proposal, nil
}

func (p *passage) checkPreview(proposal *store.Proposal) error {
	if proposal == nil {
		return nil
	}
	if now := p.result.Value.(Previewer).Preview(); !slices.Equal(now, proposal.Preview) {
		return Refuse(Stale, "Things have changed since you were shown that, so I did nothing. Please ask again.")
	}
	return nil
}
