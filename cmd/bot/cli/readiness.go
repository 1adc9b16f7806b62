package cli

import (
	"context"
	"strings"

	"prodsec/tools"
	"prodsec/tools/assessment"
	"prodsec/tools/readiness"
)

type readinessCommand struct {
	Product []string `arg:"" help:"The product's id or name."`
	Why     bool     `help:"Show the rules that apply, and the answers that trigger them."`
	commonFlags
}

func (c readinessCommand) Run(ctx context.Context, env Environment) error {
	return withApp(ctx, env, c.options(), c.check)
}

func (c readinessCommand) check(ctx context.Context, a *app) error {
	query := assessment.ReadinessQuery{Why: c.Why}
	query.ProductID = strings.Join(c.Product, " ")
	call := a.call(ctx, "check_assessment_readiness", query)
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
