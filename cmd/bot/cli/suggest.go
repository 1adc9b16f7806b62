package cli

import (
	"context"
	"path/filepath"

	"prodsec/tools"
	"prodsec/tools/intake"
)

type suggestCommand struct {
	Files []string `arg:"" name:"file" help:"Design documents or SBOMs."`
	commonFlags
}

func (c suggestCommand) Run(ctx context.Context, env Environment) error {
	return withApp(ctx, env, c.options(), func(ctx context.Context, a *app) error {
		for _, path := range c.Files {
			if err := suggestFrom(ctx, a, path); err != nil {
				return err
			}
		}
		return nil
	})
}

func suggestFrom(ctx context.Context, a *app, path string) error {
	content, err := a.env.readFile(path, intake.MaxFileSize)
	if err != nil {
		return err
	}
	ctx, fileID := tools.Attach(ctx, filepath.Base(path), content)
	defer tools.Detach(ctx)

	call := a.gate.Call(ctx, intake.FileCall(fileID))
	reading, err := tools.Value[intake.Reading](call)
	if err != nil {
		return err
	}
	return a.out.Print(reading, call.Card(a.layout))
}
