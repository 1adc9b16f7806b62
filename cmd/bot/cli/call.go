package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"text/tabwriter"

	"prodsec/tools"
	"prodsec/tools/card"
)

type callCommand struct {
	Tool      string `arg:"" optional:"" help:"The tool's name. With none, the tools are listed."`
	Arguments string `arg:"" optional:"" name:"json" help:"Its arguments, such as '{\"product_id\": \"PROD-002\"}'."`
	asFlag
	alwaysJSONFlag
}

func (c callCommand) Run(ctx context.Context, env Environment) error {
	opts := c.options()
	opts.json = true
	return withApp(ctx, env, opts, c.call)
}

func (c callCommand) call(ctx context.Context, a *app) error {
	tool, isBuiltIn := a.gate.Lookup(c.Tool)
	if !isBuiltIn {
		stop := a.attachServers(ctx)
		defer stop()
	}
	if c.Tool == "" {
		return listTools(a)
	}

	// SBOMs wait to be matched after an upgrade, for example, and serve may not be running to match them.
	if tool.NeedsMatchedSBOMs && c.As == "" {
		if err := a.matchWaitingSBOMs(ctx); err != nil {
			return err
		}
	}

	caller := tools.CallerFrom(ctx)
	caller.Reach |= tools.Approve
	request := card.Request{Tool: c.Tool, Arguments: json.RawMessage(cmp.Or(c.Arguments, "{}"))}
	return a.out.PrintCall(a.gate.Call(tools.WithCaller(ctx, caller), request))
}

// listTools skips the Local tools, because each has a command of its own.
func listTools(a *app) error {
	table := tabwriter.NewWriter(a.env.Stdout, 0, 0, 2, ' ', 0)
	for _, tool := range a.gate.Definitions() {
		if tool.Class == tools.Local {
			continue
		}
		if _, err := fmt.Fprintf(table, "%s\t%s\n", tool.Name, tool.Description); err != nil {
			return err
		}
	}
	return table.Flush()
}
