package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"prodsec/agent/eval"
	"prodsec/store"
	"prodsec/tools"
)

type evalCommand struct {
	File      string  `arg:"" help:"The questions, as JSON Lines."`
	Threshold float64 `placeholder:"N" help:"Exit 1 if under this percentage of reads is right. A value up to 1 is a share."`
	PlainLoop bool    `help:"Score a plain tool-calling loop on the same model instead, for comparison."`
	OwnData   bool    `help:"Ask about a temporary copy of your own database, with your policy, and not the sample data."`
	jsonFlag
}

func (c evalCommand) Run(ctx context.Context, env Environment) error {
	text, err := os.ReadFile(env.path(c.File))
	if err != nil {
		return err
	}
	withData := withSampleApp
	if c.OwnData {
		withData = withCopiedApp
	}
	return withData(ctx, env, options{json: c.JSON}, func(ctx context.Context, a *app) error {
		return c.evaluate(ctx, a, text)
	})
}

// withCopiedApp is [withApp] with the agent, on a temporary copy of the database. It only reads the original.
func withCopiedApp(ctx context.Context, env Environment, opts options, run appFunc) (err error) {
	cfg, err := env.loadConfig()
	if err != nil {
		return err
	}
	if err := checkDatabaseExists(ctx, env, cfg.Database); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "prodsec-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	path := filepath.Join(dir, "copy.db")
	if err := copyDatabase(ctx, env, cfg.Database, path); err != nil {
		return err
	}
	cfg.Database = path
	opts.needsAgent = true
	return withConfiguredApp(ctx, env, cfg, opts, run)
}

// copyDatabase does not migrate the original, and adds nothing to its audit log.
func copyDatabase(ctx context.Context, env Environment, address, path string) (err error) {
	db, err := store.OpenWithoutMigrating(ctx, address, env.Now)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	return db.Backup(ctx, path)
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
	today := a.env.Now().In(a.config.Zone)
	evaluation := eval.Evaluation{DB: a.db, Gate: a.gate, Ask: ask, Today: today, Progress: showProgress}
	report, err := evaluation.Run(ctx, questions)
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
		return a.agent.Ask, nil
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
