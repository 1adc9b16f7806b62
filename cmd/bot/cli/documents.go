package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"prodsec/rules"
	"prodsec/rules/document"
	"prodsec/tools"
	"prodsec/tools/documents"
	"prodsec/tools/extract"
	"prodsec/tools/intake"
)

type documentsCommand struct {
	Add  documentsAddCommand  `cmd:"" help:"Add guides that every member may read, or new revisions of those with their names."`
	Read documentsReadCommand `cmd:"" help:"Read the stored files that wait to be read, as serve does by itself."`
}

type documentsReadCommand struct{}

func (documentsReadCommand) Run(ctx context.Context, env Environment) error {
	return withApp(ctx, env, options{}, func(ctx context.Context, a *app) error {
		if err := a.readWaitingFiles(ctx); err != nil {
			return err
		}
		env.statusf("No file waits to be read.")
		return nil
	})
}

// readWaitingFiles looks for signals only when all files are read, so an owner gets one message about all of them.
func (a *app) readWaitingFiles(ctx context.Context) error {
	readErr := extract.Backlog(ctx, a.db)
	return errors.Join(readErr, intake.CatchUp(ctx, a.db, a.gate))
}

// watchFiles reads the files that wait, now and every ten minutes, until ctx ends.
func (a *app) watchFiles(ctx context.Context) {
	const interval = 10 * time.Minute
	for {
		if err := a.readWaitingFiles(ctx); err != nil && ctx.Err() == nil {
			a.log.Error("cannot read the files that wait", "error", err)
		}
		if err := tools.Sleep(ctx, interval); err != nil {
			return
		}
	}
}

type documentsAddCommand struct {
	Files []string `arg:"" name:"file" help:"Markdown or plain text of at most 1 MB, or PDF, Word or draw.io files of at most 25 MB."`
	commonFlags
}

func (c documentsAddCommand) Run(ctx context.Context, env Environment) error {
	if err := checkDistinctNames(c.Files); err != nil {
		return err
	}
	return withApp(ctx, env, c.options(), c.addAll)
}

func checkDistinctNames(paths []string) error {
	pathByName := map[string]string{}
	for _, path := range paths {
		name := rules.Fold(filepath.Base(path))
		if other, ok := pathByName[name]; ok && other != path {
			const format = "%s and %s would be one guide, since a guide goes by its file's name; rename one"
			return fmt.Errorf(format, other, path)
		}
		pathByName[name] = path
	}
	return nil
}

// addAll adds every file that it can. Its error names the others.
func (c documentsAddCommand) addAll(ctx context.Context, a *app) error {
	var failures []error
	for _, path := range c.Files {
		if err := addGuide(ctx, a, path); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", path, err))
		}
	}
	return errors.Join(failures...)
}

func addGuide(ctx context.Context, a *app, path string) error {
	content, err := a.env.readFile(path, tools.MaxFileSize)
	if _, isTooLarge := errors.AsType[*tools.Refusal](err); isTooLarge {
		return errors.New("it is over the limit of 25 MB, or of 1 MB for text; split it")
	}
	if err != nil {
		return err
	}
	if len(content) > document.MaxSize && document.FormatOf(path, content) == "" {
		return errors.New("it is over the limit of 1 MB; split it")
	}

	ctx, fileID := tools.Attach(ctx, filepath.Base(path), content)
	return a.printCall(ctx, "add_guide", documents.NewGuide{FileID: fileID})
}
