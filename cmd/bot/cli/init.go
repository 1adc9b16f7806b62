package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"

	"prodsec/config"
)

type initCommand struct {
	Demo bool `help:"Also load ten fictional products."`
}

func (c initCommand) Run(ctx context.Context, env Environment) error {
	if err := writeStarterFile(env, config.SettingsFile, config.SettingsTemplate); err != nil {
		return err
	}
	if err := writeStarterFile(env, config.PolicyFile, config.DefaultPolicy); err != nil {
		return err
	}
	if err := writeStarterFile(env, config.SchemaFile, policySchema()); err != nil {
		return err
	}
	return withApp(ctx, env, options{expectNewDatabase: true}, c.finish)
}

// writeStarterFile keeps a file that already exists.
func writeStarterFile(env Environment, name string, text []byte) error {
	err := writeNewFile(filepath.Join(env.Dir, name), func(file io.Writer) error {
		_, err := file.Write(text)
		return err
	})
	if errors.Is(err, fs.ErrExist) {
		env.statusf("Kept %s, which is already there.", name)
		return nil
	}
	if err != nil {
		return err
	}
	env.statusf("Wrote %s.", name)
	return nil
}

// finish runs once the database exists.
func (c initCommand) finish(ctx context.Context, a *app) error {
	a.env.statusf("The database is %s.", config.Printable(a.config.Database))
	if !c.Demo {
		a.env.statusf("Next: prodsec import products.xlsx")
		return nil
	}

	loaded, err := loadSample(ctx, a)
	if err != nil {
		return err
	}
	a.env.statusf("Loaded %d sample products. Next: prodsec readiness PROD-002", loaded.Products)
	return nil
}
