package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"prodsec/config"
	"prodsec/tools"
	"prodsec/tools/admin"
	"prodsec/tools/card"
)

type initCommand struct {
	Demo bool `help:"Also load ten fictional products."`
}

func (c initCommand) Run(ctx context.Context, w World) error {
	for _, file := range []struct {
		name string
		text []byte
	}{{config.SettingsFile, config.SettingsTemplate}, {config.PolicyFile, config.DefaultPolicy}, {config.SchemaFile, policySchema()}} {
		switch err := writeNew(filepath.Join(w.Dir, file.name), file.text); {
		case errors.Is(err, fs.ErrExist):
			w.sayf("Kept %s, which is already there.", file.name)
		case err != nil:
			return err
		default:
			w.sayf("Wrote %s.", file.name)
		}
	}
	return acting{fresh: true}.with(ctx, w, func(ctx context.Context, a *app) error {
		w.sayf("The database is %s.", config.Printable(a.config.Database))
		if !c.Demo {
			w.sayf("Next: prodsec import products.xlsx")
			return nil
		}
		loaded, err := loadSample(ctx, a)
		if err == nil {
			w.sayf("Loaded %d sample products. Next: prodsec readiness PROD-002", loaded.Products)
		}
		return err
	})
}

func writeNew(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

func loadSample(ctx context.Context, a *app) (admin.SampleLoaded, error) {
	return tools.Value[admin.SampleLoaded](a.gate.Call(ctx, card.NewRequest("load_sample", struct{}{})))
}

// withSample runs fn on sample data that is then thrown away. Of the settings, only the model's apply.
func withSample(ctx context.Context, w World, fn func(context.Context, *app) error) (err error) {
	configured, err := config.Load(w.Dir, w.Getenv)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "prodsec-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	c := config.Default()
	c.Database, c.Ollama = filepath.Join(dir, "sample.db"), configured.Ollama
	return acting{fresh: true}.withConfig(ctx, w, c, func(ctx context.Context, a *app) error {
		if _, err := loadSample(ctx, a); err != nil {
			return err
		}
		return fn(ctx, a)
	})
}

type demoCommand struct{}

const demoIntroduction = `This is prodsec on ten fictional products. Nothing is kept. Try:

  is PROD-002 ready?
  status of CloudSync Pro
  what is blocked?
  what products are available?

Type help for more, and quit to leave.
`

func (demoCommand) Run(ctx context.Context, w World) error {
	return withSample(ctx, w, func(ctx context.Context, a *app) error {
		w.sayf("%s", demoIntroduction)
		return a.chat(ctx, false)
	})
}
