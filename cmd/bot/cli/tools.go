package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"text/tabwriter"

	"github.com/mark3labs/mcp-go/server"

	"prodsec/tools"
	"prodsec/tools/card"
)

type callCommand struct {
	Tool      string `arg:"" optional:"" help:"The tool's name. With none, the tools are listed."`
	Arguments string `arg:"" optional:"" name:"json" help:"Its arguments, such as '{\"product_id\": \"PROD-002\"}'."`
	acting
	JSON bool `name:"json" hidden:""`
}

func (c callCommand) Run(ctx context.Context, w World) error {
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		if _, ours := a.gate.Lookup(c.Tool); !ours {
			defer a.attach(ctx)()
		}
		if c.Tool == "" {
			return a.listTools()
		}
		// A sign-off waits for the SBOMs to be matched, as after an upgrade, and there may be no serve to do that.
		if c.Tool == "sign_off_assessment" && c.As == "" {
			if err := a.catchUp(ctx); err != nil {
				return err
			}
		}
		caller := tools.CallerFrom(ctx)
		caller.Reach |= tools.Approve
		call := a.gate.Call(tools.WithCaller(ctx, caller), card.Request{Tool: c.Tool, Arguments: json.RawMessage(cmp.Or(c.Arguments, "{}"))})
		return a.show(call, true)
	})
}

// catchUp matches the stored SBOMs that are due to be, with the advisories that are loaded.
func (a *app) catchUp(ctx context.Context) error {
	syncer, bars := a.syncer(), &progress{World: a.World}
	defer bars.end()
	syncer.Progress = bars.show
	_, err := syncer.CatchUp(ctx)
	return err
}

func (a *app) listTools() error {
	table := tabwriter.NewWriter(a.Stdout, 0, 0, 2, ' ', 0)
	for _, spec := range a.gate.Definitions() {
		if spec.Class == tools.Local {
			continue
		}
		if _, err := fmt.Fprintf(table, "%s\t%s\n", spec.Name, spec.Description); err != nil {
			return err
		}
	}
	return table.Flush()
}

type mcpCommand struct {
	Server      string `enum:",assessment,sca,controls,documents,policy" default:"" placeholder:"NAME" help:"Serve one tool set alone: assessment, sca, controls, documents or policy."`
	AllowWrites bool   `help:"Also offer the tools that write. Confirming them is then the client's job. Approvals are never offered."`
	acting
}

func (c mcpCommand) Run(ctx context.Context, w World) error {
	c.server = c.Server
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		caller := tools.CallerFrom(ctx)
		caller.Door, caller.Reach = "mcp", tools.Read
		if c.AllowWrites {
			caller.Reach |= tools.Write
		}
		stdio := server.NewStdioServer(a.server)
		stdio.SetErrorLogger(slog.NewLogLogger(a.log.Handler(), slog.LevelError))
		if err := stdio.Listen(tools.WithCaller(ctx, caller), w.Stdin, w.Stdout); !errors.Is(err, context.Canceled) {
			return err
		}
		return nil
	})
}
