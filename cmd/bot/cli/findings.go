package cli

import (
	"context"
	"path/filepath"

	"prodsec/tools"
	"prodsec/tools/findings"
)

type findingsCommand struct {
	List   findingsListCommand   `cmd:"" help:"List the open findings of one product, or of all."`
	Import findingsImportCommand `cmd:"" help:"Add a tester's findings from a CSV or XLSX file."`
}

type findingsListCommand struct {
	Product string `arg:"" optional:"" help:"The product's id or name."`
	Overdue bool   `help:"Only those that are past their date."`
	commonFlags
}

func (c findingsListCommand) Run(ctx context.Context, env Environment) error {
	return c.runTool(ctx, env, "list_findings", findings.Filter{ProductID: c.Product, Overdue: c.Overdue})
}

type findingsImportCommand struct {
	Product string `arg:"" help:"The product's id or name. An assessment's id names an earlier version."`
	Service string `arg:"" help:"The testing that found them, such as \"Penetration Testing\"."`
	File    string `arg:"" help:"The spreadsheet. It needs columns of titles and severities."`
	importFlags
}

func (findingsImportCommand) Help() string {
	return "Every row is taken, or none is, and the same file can be imported again. It closes no finding."
}

func (c findingsImportCommand) Run(ctx context.Context, env Environment) error {
	common, err := c.request(c.File)
	if err != nil {
		return err
	}
	content, err := env.readFile(c.File, findings.MaxSheetSize)
	if err != nil {
		return err
	}

	ctx, fileID := tools.Attach(ctx, filepath.Base(c.File), content)
	return c.runTool(ctx, env, "import_findings", findings.SheetRequest{
		ProductRef: tools.ProductRef{ProductID: c.Product},
		Service:    c.Service,
		FileID:     fileID,
		DryRun:     common.DryRun,
		Map:        common.Map,
		Encoding:   common.Encoding,
		Sheet:      common.Sheet,
	})
}
