package tools

// This file lets a write do its slow work before it takes the write lock. See [Tool.Plan].

import (
	"context"
	"errors"
	"slices"

	"prodsec/store"
)

// A DryRunner is arguments that can ask a write only to say what it would do. Such a call runs as a read, on a
// snapshot, so the tool must store nothing in it.
type DryRunner interface {
	IsDryRun() bool
}

// planAndWrite makes the tool's plan on a snapshot, if it has one, and then runs write under the lock.
func (a *activeCall) planAndWrite(ctx context.Context, write func(*store.Tx) error) error {
	if a.bound.plan == nil {
		return a.gate.db.Write(ctx, write)
	}
	err := a.onSnapshot(ctx, func(tx *store.Tx) error {
		if err := a.plan(tx); err != nil {
			return err
		}
		head, err := tx.Head()
		a.plannedAt = &head
		return err
	})
	if err != nil {
		return err
	}
	return a.gate.db.Write(ctx, write)
}

func (a *activeCall) plan(tx *store.Tx) error {
	a.enter(tx)
	return a.bound.plan(a.Context)
}

// ensurePlan makes the tool's plan in tx, unless it has one that no write has come after.
func (a *activeCall) ensurePlan(tx *store.Tx) error {
	if a.bound.plan == nil {
		return nil
	}
	if a.plannedAt == nil {
		return a.plan(tx)
	}
	isStale, err := a.hasWriteSince(tx, *a.plannedAt)
	if err != nil || !isStale {
		return err
	}
	return a.plan(tx)
}

// hasWriteSince goes by the audit log, since every write commits together with its record.
func (a *activeCall) hasWriteSince(tx *store.Tx, head store.Head) (bool, error) {
	names, err := tx.ToolsRunSince(head)
	if errors.Is(err, store.ErrNotFound) { // a restore has replaced the log
		return true, nil
	}
	if err != nil {
		return false, err
	}
	mayWrite := func(name string) bool {
		tool, known := a.gate.Lookup(name)
		return !known || tool.Writes()
	}
	return slices.ContainsFunc(names, mayWrite), nil
}
