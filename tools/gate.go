package tools

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/store"
	"prodsec/tools/card"
)

// A Gate validates, authorises, runs and audits every call. It is safe for concurrent use.
type Gate struct {
	// Observe, if set before the first call, is told how each call ended. The name of an unknown tool is empty.
	Observe func(tool string, refusal Code, took time.Duration)

	db  *store.DB
	log *slog.Logger
	// staleIndex is raised when the index of standings may need a refresh.
	staleIndex signal

	mu         sync.RWMutex
	settings   Settings
	tools      []Definition // replaced whole, never changed in place
	generation int
	onAttach   []func([]Definition)
}

// NewGate puts a gate in front of the given tools.
func NewGate(db *store.DB, settings Settings, log *slog.Logger, sets ...[]Definition) *Gate {
	g := &Gate{db: db, settings: settings, log: log, staleIndex: make(signal, 1)}
	g.tools = append(slices.Concat(sets...), g.buildFormTool())
	return g
}

// Call runs a tool for the caller in ctx. Nothing is returned or changed unless its audit record is on disk.
func (g *Gate) Call(ctx context.Context, request card.Request) Call {
	began := time.Now()
	active := g.newActiveCall(ctx, request)
	defer active.attachment.dropAside()
	if timeout := active.Caller.Timeout; timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}

	call := Call{Request: request}
	var code Code
	if err := active.run(ctx); err != nil {
		call.Refusal = active.refuse(ctx, err)
		code = call.Refusal.Code
	} else {
		call.Value = active.value
		call.Proposal = active.proposal
		call.draw = active.tool.draw
		if active.tool.Writes() {
			g.staleIndex.raise()
		}
	}
	call.Audience = active.audience

	if g.Observe != nil {
		tool, _ := g.Lookup(request.Tool)
		g.Observe(tool.Name, code, time.Since(began))
	}
	return call
}

// Admit refuses, and audits, a caller who is not a member. A pipeline is not one.
// A door asks it before it spends time on a request that may never become a call.
func (g *Gate) Admit(ctx context.Context, request string) error {
	caller := CallerFrom(ctx)
	if caller.Pipeline != "" {
		return g.Deny(ctx, request, PipelineRefusal(caller))
	}
	if caller.Role >= Member {
		return nil
	}
	return g.Deny(ctx, request, notAMember())
}

// Screen makes those checks of a call's arguments that need no data, and audits a failure.
// A door asks it before it stores a call to run later.
func (g *Gate) Screen(ctx context.Context, name string, arguments json.RawMessage) error {
	tool, known := g.Lookup(name)
	if !known {
		return g.Deny(ctx, name, Refuse(NotFound, "There is no tool %.60q.", name))
	}
	settings := g.currentSettings()
	settings.Directory = nil // the door cannot wait for it
	_, err := tool.bind(settings, arguments)
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		return g.Deny(ctx, name, refusal)
	}
	return err
}

// Deny audits a request that a door has refused by itself, and returns the refusal.
func (g *Gate) Deny(ctx context.Context, request string, refusal *Refusal) error {
	return g.newActiveCall(ctx, card.Request{Tool: request}).refuse(ctx, refusal)
}

func notAMember() *Refusal {
	return Refuse(
		Forbidden,
		"prodsec is for full members of this workspace. Ask your contact on the security team instead.",
	)
}

func needsRole(tool Definition) *Refusal {
	return Refuse(Forbidden, "Only %ss may do that.", tool.lowestRole())
}

// authorize returns the named tool if the caller may use it.
func (g *Gate) authorize(c Caller, name string) (Definition, error) {
	tool, known := g.Lookup(name)
	switch {
	case c.Pipeline != "":
		return authorizePipeline(c, tool)
	case c.Role < Member:
		return Definition{}, notAMember()
	case !known:
		return Definition{}, Refuse(NotFound, "There is no tool %.60q; %s", name, spell.Hint(name, g.usableBy(c)))
	case tool.Class == Approve && c.Operator != "":
		return Definition{}, Refuse(Forbidden, notInAnothersName)
	case c.Role < tool.lowestRole(): // this comes first, since no other door would do better
		return Definition{}, needsRole(tool)
	case c.Reach&tool.Class == 0:
		return Definition{}, Refuse(Forbidden, "%s cannot be called from here.", name)
	}
	return tool, nil
}

func (g *Gate) usableBy(c Caller) []string {
	var names []string
	for _, tool := range g.Definitions() {
		if c.MayUse(tool) {
			names = append(names, tool.Name)
		}
	}
	return names
}

// Definitions returns every tool. The caller must not change the list.
func (g *Gate) Definitions() []Definition {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.tools
}

// Lookup returns the named tool.
func (g *Gate) Lookup(name string) (Definition, bool) {
	all := g.Definitions()
	for i := range all {
		if all[i].Name == name {
			return all[i], true
		}
	}
	return Definition{}, false
}

// Attach adds the tools of an attached server. They replace any tools that have the same names.
func (g *Gate) Attach(added []Definition) {
	isReplaced := func(old Definition) bool {
		return slices.ContainsFunc(added, func(tool Definition) bool { return tool.Name == old.Name })
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	kept := slices.DeleteFunc(slices.Clone(g.tools), isReplaced)
	g.tools = slices.Concat(kept, added)
	for _, notify := range g.onAttach {
		notify(added)
	}
	g.generation++
}

// Generation returns a number that changes whenever the tools do.
func (g *Gate) Generation() int {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.generation
}

// Inspect returns a context in which the bot's own checks can read, to find out whether a call is needed.
// Nothing that is read in it may reach a person, because it leaves no audit record.
func (g *Gate) Inspect(tx *store.Tx) *Context {
	settings := g.currentSettings()
	tx.NarrowTo(settings.Policy.Findings)
	return &Context{Tx: tx, Settings: settings, Caller: System(WatchDoor), staleIndex: g.staleIndex}
}

// Policy returns the policy in force.
func (g *Gate) Policy() *rules.Policy { return g.currentSettings().Policy }

// SetPolicy puts a policy in force. A call that has begun keeps the policy that it began with.
func (g *Gate) SetPolicy(p *rules.Policy) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.settings.Policy = p
	g.staleIndex.raise()
}

func (g *Gate) currentSettings() Settings {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.settings
}
