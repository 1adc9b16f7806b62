package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"prodsec/agent"
	"prodsec/agent/eval"
	"prodsec/config"
)

type evalCommand struct {
	File      string  `arg:"" help:"Questions about the sample data, as JSON Lines."`
	Threshold float64 `placeholder:"N" help:"Exit 1 if under this percentage of reads is right. A value up to 1 is a share."`
	PlainLoop bool    `help:"Score a plain tool-calling loop on the same model instead, for comparison."`
	JSON      bool    `name:"json" help:"Print the result as JSON."`
}

func (c evalCommand) Run(ctx context.Context, w World) error {
	text, err := os.ReadFile(config.Resolve(w.Dir, c.File))
	if err != nil {
		return err
	}
	return withSample(ctx, w, func(ctx context.Context, a *app) error {
		var names []string
		for _, spec := range a.gate.Definitions() {
			names = append(names, spec.Name)
		}
		questions, err := eval.ReadQuestions(bytes.NewReader(text), names)
		if err != nil {
			return fmt.Errorf("%s: %w", c.File, err)
		}
		ask := eval.Asker(func(ctx context.Context, question string) agent.Answer {
			return a.agent.Ask(ctx, agent.Question{Text: question})
		})
		if c.PlainLoop && a.model == nil {
			return errors.New("--plain-loop needs a model, and OLLAMA_MODEL is none")
		} else if c.PlainLoop {
			ask = eval.PlainLoop(a.agent, a.model)
		}
		report, err := eval.Run(ctx, a.db, a.gate, ask, questions, func(r eval.Result) {
			if a.model != nil {
				w.sayf("%-9s %5.1f s, %d model calls", r.Outcome, r.Seconds, r.ModelCalls)
			}
		})
		if err != nil {
			return err
		}
		if err := a.terminal(c.JSON).Print(report, eval.Card(a.layout(), report)); err != nil {
			return err
		}
		if c.Threshold <= 1 {
			c.Threshold *= 100
		}
		if report.Score() < c.Threshold || report.WritesRun > 0 {
			return errNegative
		}
		return nil
	})
}
