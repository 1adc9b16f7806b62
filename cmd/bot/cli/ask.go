package cli

import (
	"context"
	"strings"

	"prodsec/bot/terminal"
)

type askCommand struct {
	Text []string `arg:"" help:"The question, such as: is PROD-002 ready?"`
	commonFlags
}

func (c askCommand) Run(ctx context.Context, env Environment) error {
	opts := c.options()
	opts.needsAgent = true
	return withApp(ctx, env, opts, c.ask)
}

func (c askCommand) ask(ctx context.Context, a *app) error {
	stop := a.attachServers(ctx)
	defer stop()
	return a.terminal().Ask(ctx, strings.Join(c.Text, " "))
}

type chatCommand struct {
	commonFlags
}

func (c chatCommand) Run(ctx context.Context, env Environment) error {
	opts := c.options()
	opts.needsAgent = true
	return withApp(ctx, env, opts, chat)
}

func chat(ctx context.Context, a *app) error {
	stop := a.attachServers(ctx)
	defer stop()

	prompt := ""
	if isTerminal(a.env.Stdin) {
		prompt = "> "
	}
	return a.terminal().Chat(ctx, a.env.Stdin, prompt)
}

func (a *app) terminal() terminal.Terminal {
	return terminal.Terminal{Printer: a.out, Agent: a.agent, Gate: a.gate}
}
