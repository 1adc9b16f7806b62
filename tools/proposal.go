package tools

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"prodsec/store"
	"prodsec/tools/card"
)

// ProposalLifetime is how long a person has to confirm a proposal.
const ProposalLifetime = 15 * time.Minute

// A Caution says which of a caller's calls are only proposed, for a person to confirm.
type Caution int

// The levels of caution.
const (
	// Trusted is for people, and for clients that ask their person themselves.
	Trusted Caution = iota
	// ProposeWrites is for our model.
	ProposeWrites
	// ProposeOutside also holds back reads on attached servers, because their arguments could leak private data.
	ProposeOutside
)

func (c Caller) mustPropose(tool Definition) bool {
	if tool.Writes() && c.Caution >= ProposeWrites {
		return true
	}
	return tool.remote != nil && c.Caution == ProposeOutside
}

// A Previewer is the result of a write that can be proposed.
type Previewer interface {
	// Preview names what was changed, and then lists the changes in the given tense. The same change must give the
	// same words. It returns nil if nothing changed.
	Preview(Tense) []string
}

// propose makes the write, notes what it changed, and undoes it.
func (a *activeCall) propose(tx *store.Tx) error {
	proposal := store.Proposal{
		ID:        rand.Text(),
		Asker:     a.Caller.Person,
		Tool:      a.request.Tool,
		Arguments: a.request.Arguments,
		ExpiresAt: tx.Now.Add(ProposalLifetime),
	}
	result, err := a.dryRun(tx)
	if err != nil {
		return err
	}
	proposal.Preview = result.Preview(DoneWithoutIDs)
	if len(proposal.Preview) == 0 {
		return Refuse(Conflict, "That is already so, and nothing would change.")
	}
	proposal.Steps = result.Preview(Proposed)[1:]
	if err := tx.AddProposal(proposal); err != nil {
		return err
	}

	a.value = nil
	a.proposal = &proposal
	a.Restrict()
	a.Note("proposal " + proposal.ID)
	return a.audit(tx, store.OutcomeProposed)
}

func (a *activeCall) dryRun(tx *store.Tx) (Previewer, error) {
	if a.tool.remote != nil {
		return outsidePreview{server: a.tool.Server}, nil
	}
	if err := tx.DryRun(func() error { return a.execute(tx) }); err != nil {
		return nil, err
	}
	return a.value.(Previewer), nil
}

// Confirm makes the call that the caller in ctx was asked to confirm.
// The call is authorised again, uses the proposal up, and must change exactly what was previewed.
func (g *Gate) Confirm(ctx context.Context, proposalID string) (Call, error) {
	ctx, proposal, err := g.loadProposal(ctx, proposalID)
	if err != nil {
		return Call{}, err
	}
	return g.Call(WithCallTimeout(ctx), card.Request{Tool: proposal.Tool, Arguments: proposal.Arguments}), nil
}

// Decline uses up one of the caller's proposals without making its call.
func (g *Gate) Decline(ctx context.Context, proposalID string) error {
	ctx, proposal, err := g.loadProposal(ctx, proposalID)
	if err != nil {
		return err
	}
	a := g.newActiveCall(ctx, card.Request{Tool: proposal.Tool})
	err = g.db.Write(ctx, func(tx *store.Tx) error {
		if _, err := a.useProposal(tx); err != nil {
			return err
		}
		return a.audit(tx, store.OutcomeDeclined)
	})
	if err != nil {
		return a.refuse(ctx, err)
	}
	return nil
}

// loadProposal loads one of the caller's proposals. It returns the context in which to confirm or decline it.
func (g *Gate) loadProposal(ctx context.Context, id string) (context.Context, store.Proposal, error) {
	proposal, err := store.ReadValue(ctx, g.db, func(tx *store.Tx) (store.Proposal, error) {
		return tx.Proposal(id)
	})
	isMissing := errors.Is(err, store.ErrNotFound)
	if err != nil && !isMissing {
		return nil, store.Proposal{}, err
	}

	caller := CallerFrom(ctx)
	if isMissing || !proposal.Asker.Is(caller.Person) {
		refusal := Refuse(Forbidden, "Only the person who asked can confirm or cancel that.")
		return nil, store.Proposal{}, g.Deny(ctx, "confirm", refusal)
	}
	caller.confirms = id
	return WithCaller(ctx, caller.Within(Read|Write)), proposal, nil
}

// useProposal marks the proposal that the call confirms as used. It returns nil if the call confirms none.
func (a *activeCall) useProposal(tx *store.Tx) (*store.Proposal, error) {
	if a.Caller.confirms == "" {
		return nil, nil
	}
	proposal, err := tx.Proposal(a.Caller.confirms)
	if err != nil {
		return nil, err
	}
	a.Note("proposal " + proposal.ID)

	isFirst, err := tx.UseProposal(proposal.ID)
	if err != nil {
		return nil, err
	}
	if !isFirst {
		return nil, Refuse(Conflict, "That has already been confirmed or cancelled.")
	}
	if !tx.Now.Before(proposal.ExpiresAt) {
		return nil, Refuse(Stale, "That proposal has expired, and nothing was changed. Please ask again.")
	}
	return &proposal, nil
}

// checkPreview refuses a confirmed write that has changed something other than what its proposal showed.
func (a *activeCall) checkPreview(confirmed *store.Proposal) error {
	if confirmed == nil {
		return nil
	}
	changed := a.value.(Previewer).Preview(DoneWithoutIDs)
	if !slices.Equal(changed, confirmed.Preview) {
		return Refuse(Stale, "Things have changed since you were shown that, so I did nothing. Please ask again.")
	}
	return nil
}
