package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"runtime/debug"
	"slices"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/store"
)

// A Gate validates, authorises, runs and audits every call.
type Gate struct {
	db       *store.DB
	settings Settings
	log      *slog.Logger
	tools    []Tool
}

// NewGate puts a gate in front of the given tool sets.
func NewGate(db *store.DB, settings Settings, log *slog.Logger, sets ...[]Tool) *Gate {
	return &Gate{db: db, settings: settings, log: log, tools: slices.Concat(sets...)}
}

// Policy is the policy in force.
func (g *Gate) Policy() *rules.Policy { return g.settings.Policy }

// Specs describes every tool.
func (g *Gate) Specs() []Spec {
	specs := make([]Spec, len(g.tools))
	for i, t := range g.tools {
		specs[i] = t.Spec
	}
	return specs
}

// Spec describes the named tool.
func (g *Gate) Spec(name string) (Spec, bool) {
	t, ok := g.find(name)
	return t.Spec, ok
}

func (g *Gate) find(name string) (Tool, bool) {
	i := slices.IndexFunc(g.tools, func(t Tool) bool { return t.Name == name })
	if i < 0 {
		return Tool{}, false
	}
	return g.tools[i], true
}

// A Result is what a tool returned.
type Result struct {
	Value any
	// Restricted means that Value may be shown to the caller alone.
	Restricted bool
}

// Call runs a tool for the caller in ctx. The error is always a [*Refusal].
// Nothing is returned or changed unless its audit record is on disk.
func (g *Gate) Call(ctx context.Context, name string, arguments json.RawMessage) (Result, error) {
	call := &Call{Settings: g.settings, Caller: CallerFrom(ctx), attachment: attachmentFrom(ctx)}
	record := func(outcome store.Outcome, detail string) store.AuditRecord {
		return g.auditRecord(call, name, arguments, outcome, detail)
	}
	value, err := g.run(ctx, call, name, arguments, func(tx *store.Tx) error { return tx.Audit(record(store.OutcomeOK, call.detail)) })
	if err == nil {
		return Result{Value: value, Restricted: call.restricted}, nil
	}
	refusal, refused := errors.AsType[*Refusal](err)
	if refused {
		return Result{}, g.refuse(ctx, record(store.OutcomeRefused, refusal.Message), refusal)
	}
	g.log.Error("tool failed", "tool", name, "error", err)
	refusal = Refuse(Unavailable, "Something went wrong on our side, and nothing was changed. The cause is in prodsec's log.")
	return Result{}, g.refuse(ctx, record(store.OutcomeError, err.Error()), refusal)
}

// Invoke is [Gate.Call] for Go callers, which skips encoding the result.
func Invoke[Out any](ctx context.Context, g *Gate, name string, arguments any) (out Out, err error) {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return out, fmt.Errorf("encode arguments of %s: %w", name, err)
	}
	result, err := g.Call(ctx, name, encoded)
	if err != nil {
		return out, err
	}
	return result.Value.(Out), nil
}

// Admit refuses, and audits, a caller who may do nothing at all. A door asks it
// before it spends anything on a request that may never become a tool call.
func (g *Gate) Admit(ctx context.Context, request string) error {
	if CallerFrom(ctx).Role >= Member {
		return nil
	}
	return g.Deny(ctx, request, notAMember())
}

// Screen makes the checks on a call's arguments that need no data, and audits a
// failure. A door asks it before it stores a call to run later.
func (g *Gate) Screen(ctx context.Context, name string, arguments json.RawMessage) error {
	tool, known := g.find(name)
	if !known {
		return g.Deny(ctx, name, Refuse(NotFound, "There is no tool %.60q.", name))
	}
	_, err := tool.bind(g.settings, arguments)
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		return g.Deny(ctx, name, refusal)
	}
	return err
}

// Deny audits a request that a door has refused by itself, and returns the refusal.
func (g *Gate) Deny(ctx context.Context, request string, refusal *Refusal) error {
	return g.refuse(ctx, g.auditRecord(&Call{Caller: CallerFrom(ctx)}, request, nil, store.OutcomeRefused, refusal.Message), refusal)
}

func (g *Gate) refuse(ctx context.Context, record store.AuditRecord, refusal *Refusal) *Refusal {
	if err := g.db.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error { return tx.Audit(record) }); err != nil {
		g.log.Error("cannot audit a refusal", "tool", record.Tool, "error", err)
	}
	return refusal
}

func (g *Gate) run(ctx context.Context, call *Call, name string, arguments json.RawMessage, audit func(*store.Tx) error) (value any, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	tool, err := g.authorize(call.Caller, name)
	if err != nil {
		return nil, err
	}
	bound, err := tool.bind(g.settings, arguments)
	if err != nil {
		return nil, err
	}
	run := func(tx *store.Tx) (err error) {
		call.Tx = tx
		value, err = bound(call)
		return err
	}
	if !tool.Writes() {
		// A read runs on a snapshot, so that a long one never holds up a write.
		if err := g.db.Read(ctx, run); err != nil {
			return nil, err
		}
		return value, g.db.Write(ctx, audit)
	}
	err = g.db.Write(ctx, func(tx *store.Tx) error {
		if value, err = tool.receipt(tx, call.Caller.Once); !errors.Is(err, store.ErrNotFound) {
			call.restricted = true // the first call's marking is not kept
			return err
		}
		if err := run(tx); err != nil {
			return err
		}
		if call.Caller.Once != "" {
			if err := tx.KeepReceipt(call.Caller.Once, value); err != nil {
				return err
			}
		}
		return audit(tx)
	})
	return value, err
}

// receipt returns the result of the write that was made under key, or store.ErrNotFound.
func (t Tool) receipt(tx *store.Tx, key string) (any, error) {
	if key == "" {
		return nil, store.ErrNotFound
	}
	kept, err := tx.Receipt(key)
	if err != nil {
		return nil, err
	}
	value := reflect.New(t.output)
	err = json.Unmarshal(kept, value.Interface())
	return value.Elem().Interface(), err
}

func notAMember() *Refusal {
	return Refuse(Forbidden, "prodsec is for full members of this workspace. Ask your contact on the security team instead.")
}

func (g *Gate) authorize(c Caller, name string) (Tool, error) {
	tool, known := g.find(name)
	switch {
	case c.Role < Member:
		return Tool{}, notAMember()
	case !known:
		var offered []string
		for _, t := range g.tools {
			if c.mayUse(t.Spec) {
				offered = append(offered, t.Name)
			}
		}
		return Tool{}, Refuse(NotFound, "There is no tool %.60q; %s", name, spell.Hint(name, offered))
	case tool.Class == Approve && c.Operator != "":
		return Tool{}, Refuse(Forbidden, "An approval cannot be given in someone else's name.")
	case c.Reach&tool.Class == 0:
		return Tool{}, Refuse(Forbidden, "%s cannot be called from here.", name)
	case c.Role < tool.leastRole():
		return Tool{}, Refuse(Forbidden, "Only %ss may do that.", tool.leastRole())
	}
	return tool, nil
}

func (c Caller) mayUse(s Spec) bool { return c.Reach&s.Class != 0 && c.Role >= s.leastRole() }
