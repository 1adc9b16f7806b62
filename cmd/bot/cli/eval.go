package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"prodsec/agent"
	"prodsec/agent/eval"
	"prodsec/tools"
)

type evalCommand struct {
	File      string  `arg:"" help:"Questions about the sample data, as JSON Lines."`
	Threshold float64 `placeholder:"N" help:"Exit 1 if under this percentage of reads is right. A value up to 1 is a share."`
	PlainLoop bool    `help:"Score a plain tool-calling loop on the same model instead, for comparison."`
	jsonFlag
}

func (c evalCommand) Run(ctx context.Context, env Environment) error {
	text, err := os.ReadFile(env.path(c.File))
	if err != nil {
		return err
	}
	return withSampleApp(ctx, env, options{json: c.JSON}, func(ctx context.Context, a *app) error {
		return c.evaluate(ctx, a, text)
	})
}

func (c evalCommand) evaluate(ctx context.Context, a *app, text []byte) error {
	toolNames := tools.Convert(a.gate.Definitions(), func(tool tools.Definition) string { return tool.Name })
	questions, err := eval.ReadQuestions(bytes.NewReader(text), toolNames)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	ask, err := c.asker(a)
	if err != nil {
		return err
	}

	showProgress := func(result eval.Result) {
		if a.model != nil {
			a.env.statusf("%-9s %5.1f s, %d model calls", result.Outcome, result.Seconds, result.ModelCalls)
		}
	}
	report, err := eval.Run(ctx, a.db, a.gate, ask, questions, showProgress)
	if err != nil {
		return err
	}
	if err := a.out.Print(report, eval.Card(a.layout, report)); err != nil {
		return err
	}

	if report.Score() < c.thresholdPercent() || report.WritesRun > 0 {
		return errNegative
	}
	return nil
}

// asker returns what is scored: the agent, or the plain loop.
func (c evalCommand) asker(a *app) (eval.Asker, error) {
	if !c.PlainLoop {
		askAgent := func(ctx context.Context, question string) agent.Answer {
			return a.agent.Ask(ctx, agent.Question{Text: question})
		}
		return askAgent, nil
	}
	if a.model == nil {
		return nil, errors.New("--plain-loop needs a model, and OLLAMA_MODEL is none")
	}
	return eval.PlainLoop(a.agent, a.model), nil
}

func (c evalCommand) thresholdPercent() float64 {
	if c.Threshold <= 1 {
		return c.Threshold * 100
	}
	return c.Threshold
}
