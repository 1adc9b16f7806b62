package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"prodsec/config"
	"prodsec/tools/admin"
)

const demoIntroduction = `This is prodsec on ten fictional products. Nothing is kept. Try:

  is PROD-002 ready?
  status of CloudSync Pro
  what is blocked?
  what products are available?
  vulnerabilities of Ledger Core
  who ships quillstream?
  how do I get a review?

Type help for more, and quit to leave.
`

type demoCommand struct{}

func (demoCommand) Run(ctx context.Context, env Environment) error {
	return withSampleApp(ctx, env, options{}, func(ctx context.Context, a *app) error {
		env.statusf("%s", demoIntroduction)
		return chat(ctx, a)
	})
}

// withSampleApp is [withApp] with the agent, on a temporary database of sample data.
// Of the settings, it uses only the model's.
func withSampleApp(ctx context.Context, env Environment, opts options, run appFunc) (err error) {
	configured, err := env.loadConfig()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "prodsec-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	cfg := config.Default()
	cfg.Database = filepath.Join(dir, "sample.db")
	cfg.Ollama = configured.Ollama
	opts.expectNewDatabase = true
	opts.needsAgent = true

	return withConfiguredApp(ctx, env, cfg, opts, func(ctx context.Context, a *app) error {
		if _, err := loadSample(ctx, a); err != nil {
			return err
		}
		return run(ctx, a)
	})
}

func loadSample(ctx context.Context, a *app) (admin.SampleLoaded, error) {
	return callFor[admin.SampleLoaded](ctx, a, "load_sample", noArguments)
}
