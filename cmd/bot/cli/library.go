package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"prodsec/rules"
	"prodsec/rules/document"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/controls"
	"prodsec/tools/documents"
)

type controlsCommand struct {
	Import controlsImportCommand `cmd:"" help:"Create and update controls from CSV, XLSX, JSON, YAML or an OSCAL catalog."`
}

type controlsImportCommand struct {
	File      string `arg:"" help:"The file. A spreadsheet needs a column of ids."`
	Framework string `placeholder:"NAME" help:"The framework of the controls that name none."`
	Baseline  string `placeholder:"NAME" help:"Take only this baseline from a spreadsheet of SP 800-53: low, moderate, high or privacy."`
	importing
}

func (c controlsImportCommand) Run(ctx context.Context, w World) error {
	request, err := c.request(w, c.File)
	if err != nil {
		return err
	}
	return c.call(ctx, w, "import_controls", controls.ImportRequest{ImportRequest: request, Framework: c.Framework, Baseline: c.Baseline})
}

type documentsCommand struct {
	Add documentsAddCommand `cmd:"" help:"Add guides that every member may read, or new revisions of those with their names."`
}

type documentsAddCommand struct {
	Files []string `arg:"" name:"file" help:"Markdown or plain text, of at most 1 MB each."`
	printing
}

// Run adds each file that it can, and names those that it cannot.
func (c documentsAddCommand) Run(ctx context.Context, w World) error {
	from := map[string]string{}
	for _, path := range c.Files {
		name := rules.Fold(filepath.Base(path))
		if other, taken := from[name]; taken && other != path {
			return fmt.Errorf("%s and %s would be one guide, since a guide goes by its file's name; rename one", other, path)
		}
		from[name] = path
	}
	return c.with(ctx, w, func(ctx context.Context, a *app) (failures error) {
		for _, path := range c.Files {
			content, err := w.readFile(path, document.MaxSize)
			if errors.As(err, new(*tools.Refusal)) {
				err = errors.New("it is over the limit of 1 MB; split it")
			} else if err == nil {
				ctx, fileID := tools.Attach(ctx, filepath.Base(path), content)
				err = a.show(a.gate.Call(ctx, card.NewRequest("add_guide", documents.NewGuide{FileID: fileID})), c.JSON)
			}
			if err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", path, err))
			}
		}
		return failures
	})
}
