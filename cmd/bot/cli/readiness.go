package cli

import (
	"context"
	"strings"

	"prodsec/tools"
	"prodsec/tools/readiness"
)

type readinessCommand struct {
	Product []string `arg:"" help:"The product's id or name."`
	commonFlags
}

func (c readinessCommand) Run(ctx context.Context, env Environment) error {
	return withApp(ctx, env, c.options(), c.check)
}

func (c readinessCommand) check(ctx context.Context, a *app) error {
	product := tools.ProductRef{ProductID: strings.Join(c.Product, " ")}
	call := a.call(ctx, "check_assessment_readiness", product)
	report, err := tools.Value[readiness.Report](call)
	if err != nil {
		return err
	}
	if err := a.out.PrintCall(call); err != nil {
		return err
	}

	if report.Verdict != readiness.Ready {
		return errNegative
	}
	return nil
}
