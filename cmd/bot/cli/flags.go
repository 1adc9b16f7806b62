package cli

import (
	"context"

	"prodsec/bot/terminal"
)

// asFlag is embedded by every command that is run for someone.
type asFlag struct {
	As string `placeholder:"PERSON" help:"Act with the rights of this e-mail address or Slack user id. Never for an approval."`
}

func (f asFlag) options() options {
	return options{as: f.As}
}

// jsonFlag is embedded by every command that prints a result.
type jsonFlag struct {
	JSON bool `name:"json" help:"Print the result as JSON."`
}

// printer is for a command that has no [app].
func (f jsonFlag) printer(env Environment) terminal.Printer {
	return terminal.Printer{Out: env.Stdout, Err: env.Stderr, JSON: f.JSON}
}

// alwaysJSONFlag accepts --json on a command whose output does not depend on it.
type alwaysJSONFlag struct {
	JSON bool `name:"json" hidden:""`
}

// commonFlags are embedded by a command that is run for someone and prints a result.
type commonFlags struct {
	asFlag
	jsonFlag
}

func (f commonFlags) options() options {
	return options{as: f.As, json: f.JSON}
}

// runTool is the whole of a command that makes one call and prints its result.
func (f commonFlags) runTool(ctx context.Context, env Environment, tool string, arguments any) error {
	return withApp(ctx, env, f.options(), func(ctx context.Context, a *app) error {
		return a.printCall(ctx, tool, arguments)
	})
}
