package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"

	"prodsec/store"
	"prodsec/tools/card"
)

// An activeCall is a call in progress.
type activeCall struct {
	*Context
	gate    *Gate
	request card.Request
	tool    Definition
	bound   boundTool
	// plannedAt is the head of the audit log in the snapshot on which the plan was made, if one was.
	plannedAt *store.Head

	value    any
	proposal *store.Proposal
}

func (g *Gate) newActiveCall(ctx context.Context, request card.Request) *activeCall {
	// Until the caller is authorised nothing has been read, so anyone may see a refusal.
	c := &Context{Settings: g.currentSettings(), Caller: CallerFrom(ctx), audience: Members, staleIndex: g.staleIndex}
	c.attachment = attachmentFrom(ctx)
	return &activeCall{Context: c, gate: g, request: request}
}

func (a *activeCall) run(ctx context.Context) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("panic: %v\n%s", fault, debug.Stack())
		}
	}()

	a.tool, err = a.gate.authorize(a.Caller, a.request.Tool)
	if err != nil {
		return err
	}
	a.audience = a.tool.Audience
	a.bound, err = a.tool.bind(a.Settings, a.request.Arguments)
	if err != nil {
		return err
	}

	switch {
	case a.Caller.mustPropose(a.tool):
		return a.planAndWrite(ctx, a.propose)
	case a.tool.remote != nil:
		return a.callOutside(ctx)
	case a.tool.Writes() && !a.bound.isDryRun:
		return a.planAndWrite(ctx, a.writePaced)
	default:
		return a.read(ctx)
	}
}

// read runs the tool on a snapshot, so that a long read never holds up a write. Nor does it wait for one.
func (a *activeCall) read(ctx context.Context) error {
	if a.tool.ReadsAuditLog {
		isFolded, err := a.gate.db.TryFoldPending(ctx)
		if err != nil {
			return err
		}
		a.isLogBehind = !isFolded
	}
	if err := a.onSnapshot(ctx, a.execute); err != nil {
		return err
	}
	return a.gate.db.Audit(ctx, a.auditRecord(store.OutcomeOK, a.detail))
}

func (a *activeCall) onSnapshot(ctx context.Context, fn func(*store.Tx) error) error {
	start := *a.Context
	return a.gate.db.ReadInTurn(ctx, func(tx *store.Tx) error {
		*a.Context = start // it may run twice
		return fn(tx)
	})
}

// write runs the tool, and stores its audit record in the same transaction.
func (a *activeCall) write(tx *store.Tx) error {
	isRepeat, err := a.loadReceipt(tx)
	if err != nil || isRepeat {
		return err
	}
	confirmed, err := a.useProposal(tx)
	if err != nil {
		return err
	}
	if err := a.execute(tx); err != nil {
		return err
	}
	if err := a.checkPreview(confirmed); err != nil {
		return err
	}
	if a.productID != "" {
		if err := a.NoteRisks(a.productID); err != nil {
			return err
		}
	}
	if err := a.afterWrite(); err != nil {
		return err
	}
	if err := a.saveReceipt(tx); err != nil {
		return err
	}
	return a.audit(tx, store.OutcomeOK)
}

// afterWrite runs each [Tool.AfterWrite] for the products that the call has named, or has recorded an event of.
func (a *activeCall) afterWrite() error {
	productIDs := slices.Clone(a.changed)
	if a.productID != "" {
		productIDs = append(productIDs, a.productID)
	}
	slices.Sort(productIDs)
	productIDs, err := a.AssessedOrTested(slices.Compact(productIDs))
	if err != nil {
		return err
	}

	for _, tool := range a.gate.Definitions() {
		if tool.AfterWrite == nil {
			continue
		}
		err := store.Together(a.Tx, productIDs, func(id string) error { return tool.AfterWrite(a.Context, id) })
		if err != nil {
			return err
		}
	}
	return nil
}

// enter makes the call's context one in which the tool can work, in tx.
func (a *activeCall) enter(tx *store.Tx) {
	a.Tx = tx
	a.class = a.tool.Class
	a.needsInService = a.tool.needsInService()
	tx.NarrowTo(a.Policy.Findings)
}

func (a *activeCall) execute(tx *store.Tx) error {
	if err := a.ensurePlan(tx); err != nil {
		return err
	}
	a.enter(tx)
	value, err := a.bound.run(a.Context)
	if err != nil {
		return err
	}
	a.value = value
	return nil
}

// loadReceipt loads the result of an earlier write with the caller's key, and reports whether there was one.
func (a *activeCall) loadReceipt(tx *store.Tx) (bool, error) {
	if a.Caller.IdempotencyKey == "" {
		return false, nil
	}
	receipt, err := tx.Receipt(a.Caller.IdempotencyKey)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}

	value := reflect.New(a.tool.output)
	if err := json.Unmarshal(receipt, value.Interface()); err != nil {
		return false, fmt.Errorf("decode receipt: %w", err)
	}
	a.value = value.Elem().Interface()
	a.Restrict() // the first call's audience is not stored
	return true, nil
}

func (a *activeCall) saveReceipt(tx *store.Tx) error {
	if a.Caller.IdempotencyKey == "" {
		return nil
	}
	return tx.KeepReceipt(a.Caller.IdempotencyKey, a.value)
}
