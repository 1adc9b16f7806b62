package cli

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/mark3labs/mcp-go/server"

	"prodsec/tools"
)

type mcpCommand struct {
	Server      string `enum:",assessment,sca,controls,documents,policy" default:"" placeholder:"NAME" help:"Serve one tool set alone: assessment, sca, controls, documents or policy."`
	AllowWrites bool   `help:"Also offer the tools that write. Confirming them is then the client's job. Approvals are never offered."`
	asFlag
}

func (c mcpCommand) Run(ctx context.Context, env Environment) error {
	opts := c.options()
	opts.group = c.Server
	return withApp(ctx, env, opts, c.serve)
}

func (c mcpCommand) serve(ctx context.Context, a *app) error {
	caller := tools.CallerFrom(ctx)
	caller.Door = "mcp"
	caller.Reach = tools.Read
	if c.AllowWrites {
		caller.Reach |= tools.Write
	}

	var background sync.WaitGroup
	defer background.Wait()
	untilDone, stop := context.WithCancel(ctx)
	defer stop()
	background.Go(func() { a.gate.KeepOwnIndexFresh(untilDone) })

	stdio := server.NewStdioServer(tools.NewServer(a.gate, a.env.Version))
	stdio.SetErrorLogger(slog.NewLogLogger(a.log.Handler(), slog.LevelError))
	err := stdio.Listen(tools.WithCaller(ctx, caller), a.env.Stdin, a.env.Stdout)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
