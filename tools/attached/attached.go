// Package attached keeps other MCP servers connected, and puts the tools that the settings list behind the gate.
//
// Each server has its own supervisor. If one server dies or hangs, it is restarted after a wait that grows,
// and the others keep working.
package attached

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"prodsec/config"
	"prodsec/rules/spell"
	"prodsec/tools"
)

// startWait is how long [Start] waits for the first connections before it returns without them.
const startWait = 10 * time.Second

// Servers are the attached servers of one process.
type Servers struct {
	supervisors []*supervisor
	cancel      context.CancelFunc
	running     sync.WaitGroup
}

// Start attaches the servers, and waits a short time for their tools. They run until [Servers.Stop], even if ctx ends.
func Start(ctx context.Context, gate *tools.Gate, servers []config.Server, log *slog.Logger) *Servers {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	all := &Servers{cancel: cancel}
	for _, settings := range servers {
		s := newSupervisor(settings, gate, log)
		all.supervisors = append(all.supervisors, s)
		all.running.Go(func() { s.run(ctx) })
	}

	timeout := time.After(startWait)
	for _, s := range all.supervisors {
		select {
		case <-s.tried:
		case <-timeout:
			return all
		}
	}
	return all
}

// Stop ends the servers and their child processes.
func (all *Servers) Stop() {
	all.cancel()
	all.running.Wait()
}

// Connected reports, by name, whether each server is connected. The receiver may be nil.
func (all *Servers) Connected() map[string]bool {
	connected := map[string]bool{}
	if all == nil {
		return connected
	}
	for _, s := range all.supervisors {
		connected[s.Name] = s.current.Load() != nil
	}
	return connected
}

// Check connects to a server once, and checks that it has the tools that the settings list.
func Check(ctx context.Context, settings config.Server) error {
	c, err := newConnection(ctx, settings)
	if err != nil {
		return err
	}
	listed, err := c.open(ctx)
	if err != nil {
		stderr := c.close()
		return fmt.Errorf("%w; it last said: %s", err, cmp.Or(stderr, "nothing"))
	}
	c.close()

	names := tools.Convert(listed, func(t mcp.Tool) string { return t.Name })
	for _, name := range slices.Concat(settings.ReadTools, settings.WriteTools) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("it has no tool %s; %s", name, spell.Hint(name, names))
		}
	}
	return nil
}
