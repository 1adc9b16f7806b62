// Package attached keeps other MCP servers connected, and puts their listed tools behind the gate.
//
// Each server has a supervisor of its own, so one that dies or hangs is restarted,
// with a growing wait, while the rest keep working.
package attached

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"prodsec/config"
	"prodsec/rules/spell"
	"prodsec/tools"
)

const (
	// Separator joins a server's name to its tool's.
	Separator = "__"

	connectTimeout = 30 * time.Second
	// startWait is how long a program waits for a first connection before it carries on without.
	startWait      = 10 * time.Second
	probeInterval  = 30 * time.Second
	firstBackoff   = 500 * time.Millisecond
	longestBackoff = 5 * time.Minute
	maxDescription = 300
)

// Servers are attached ones.
type Servers struct {
	supervisors []*supervisor
	cancel      context.CancelFunc
	running     sync.WaitGroup
}

// Start attaches the servers, and waits a little for their tools.
func Start(ctx context.Context, gate *tools.Gate, servers []config.Server, log *slog.Logger) *Servers {
	all := &Servers{}
	ctx, all.cancel = context.WithCancel(context.WithoutCancel(ctx))
	tried := make(chan struct{}, len(servers))
	for _, settings := range servers {
		s := &supervisor{Server: settings, gate: gate, log: log.With("server", settings.Name)}
		all.supervisors = append(all.supervisors, s)
		all.running.Go(func() { s.run(ctx, sync.OnceFunc(func() { tried <- struct{}{} })) })
	}
	patience, giveUp := context.WithTimeout(ctx, startWait)
	defer giveUp()
	for range servers {
		select {
		case <-tried:
		case <-patience.Done():
		}
	}
	return all
}

// Stop ends the servers and their children.
func (all *Servers) Stop() {
	all.cancel()
	all.running.Wait()
}

// Connected says which are, by name. all may be nil.
func (all *Servers) Connected() map[string]bool {
	connected := map[string]bool{}
	for _, s := range cmp.Or(all, &Servers{}).supervisors {
		connected[s.Name] = s.current.Load() != nil
	}
	return connected
}

// Examine connects to a server once, and finds whether it has the tools that the settings list.
func Examine(ctx context.Context, settings config.Server) (err error) {
	c, err := dial(ctx, settings)
	if err != nil {
		return err
	}
	listed, err := c.open(ctx)
	if said := c.close(); err != nil {
		return fmt.Errorf("%w; it last said: %s", err, cmp.Or(said, "nothing"))
	}
	names := tools.Convert(listed, func(t mcp.Tool) string { return t.Name })
	for _, name := range slices.Concat(settings.ReadTools, settings.WriteTools) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("it has no tool %s; %s", name, spell.Hint(name, names))
		}
	}
	return nil
}

type supervisor struct {
	config.Server
	gate    *tools.Gate
	log     *slog.Logger
	current atomic.Pointer[connection] // nil while the server is down
}

func (s *supervisor) run(ctx context.Context, tried func()) {
	for wait := firstBackoff; ; wait = min(2*wait, longestBackoff) {
		began := time.Now()
		err := s.serve(ctx, tried)
		tried()
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > longestBackoff {
			wait = firstBackoff
		}
		s.log.Warn("an attached server is down", "error", err, "retry_in", wait)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
	}
}

// serve connects, and returns when the connection is no longer good.
func (s *supervisor) serve(ctx context.Context, ready func()) (err error) {
	c, err := dial(ctx, s.Server)
	if err != nil {
		return err
	}
	defer func() {
		s.current.Store(nil)
		if said := c.close(); said != "" {
			err = fmt.Errorf("%w; it last said: %s", err, said)
		}
	}()
	listed, err := c.open(ctx)
	if err != nil {
		return err
	}
	s.current.Store(c)
	s.gate.Attach(s.wrap(listed))
	ready()
	for {
		select {
		case <-c.broken.Done():
			return context.Cause(c.broken)
		case <-time.After(probeInterval):
			// Ping sends nothing in the newest protocol, even to a dead server.
			if _, err := c.list(ctx); err != nil {
				return err
			}
		}
	}
}

// wrap takes only the tools that the settings list. Whether one writes is the settings' word, not the server's.
func (s *supervisor) wrap(listed []mcp.Tool) (wrapped []tools.Definition) {
	for _, name := range slices.Concat(s.ReadTools, s.WriteTools) {
		i := slices.IndexFunc(listed, func(t mcp.Tool) bool { return t.Name == name })
		if i < 0 {
			s.log.Warn("the server has no such tool", "tool", name)
			continue
		}
		tool, err := s.wrapOne(listed[i])
		if err != nil {
			s.log.Warn("a tool is left out", "tool", name, "error", err)
			continue
		}
		wrapped = append(wrapped, tool)
	}
	return wrapped
}

func (s *supervisor) wrapOne(t mcp.Tool) (tools.Definition, error) {
	spec := tools.Definition{
		Name: s.Name + Separator + t.Name, Description: fmt.Sprintf("%.*s", maxDescription, strings.Join(strings.Fields(t.Description), " ")),
		Class: tools.Read, Needs: tools.Reviewer, Server: s.Name,
	}
	if slices.Contains(s.WriteTools, t.Name) {
		spec.Class = tools.Write
	}
	if s.ForMembers {
		spec.Needs = tools.Member
	}
	var wire struct {
		Schema json.RawMessage `json:"inputSchema"`
	}
	encoded, err := json.Marshal(t)
	if err := errors.Join(err, json.Unmarshal(encoded, &wire)); err != nil {
		return tools.Definition{}, err
	}
	return tools.DefineOutside(spec, wire.Schema, func(ctx context.Context, arguments json.RawMessage) (tools.OutsideResult, error) {
		c := s.current.Load()
		if c == nil {
			return tools.OutsideResult{}, tools.ErrNotSent
		}
		result, err := c.call(ctx, t.Name, arguments)
		result.Server, result.Tool = s.Name, t.Name
		return result, err
	})
}
