package cli

import (
	"context"
	"encoding/json"
	"strings"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

type readinessCommand struct {
	Product []string `arg:"" help:"The product's id or name."`
	printing
}

func (c readinessCommand) Run(ctx context.Context, w World) error {
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		call := a.gate.Call(ctx, card.NewRequest("check_assessment_readiness", tools.ProductRef{ProductID: strings.Join(c.Product, " ")}))
		if err := a.show(call, c.JSON); err != nil {
			return err
		}
		var result readiness.Report
		if err := json.Unmarshal(call.JSON(), &result); err != nil {
			return err
		}
		if result.Verdict != readiness.Ready {
			return errNegative
		}
		return nil
	})
}

type askCommand struct {
	Text []string `arg:"" help:"The question, such as: is PROD-002 ready?"`
	printing
}

func (c askCommand) Run(ctx context.Context, w World) error {
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		defer a.attach(ctx)()
		return a.terminal(c.JSON).Ask(ctx, strings.Join(c.Text, " "))
	})
}

type chatCommand struct{ printing }

func (c chatCommand) Run(ctx context.Context, w World) error {
	return c.with(ctx, w, func(ctx context.Context, a *app) error { return a.chat(ctx, c.JSON) })
}

func (a *app) chat(ctx context.Context, asJSON bool) error {
	defer a.attach(ctx)()
	prompt := ""
	if isTerminal(a.Stdin) {
		prompt = "> "
	}
	return a.terminal(asJSON).Chat(ctx, a.Stdin, prompt)
}
