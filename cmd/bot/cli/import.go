package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"prodsec/tools"
	"prodsec/tools/controls"
	"prodsec/tools/product"
)

// importFlags are embedded by a command that imports a file.
type importFlags struct {
	DryRun   bool     `help:"Report what would change, and change nothing."`
	Map      []string `placeholder:"COLUMN=FIELD" sep:"none" help:"Read a column as this field, or ignore it with COLUMN=-. May be repeated."`
	Encoding string   `placeholder:"NAME" help:"The encoding of a text file that is not UTF-8, such as windows-1252."`
	Sheet    string   `placeholder:"NAME" help:"The sheet to read, when a workbook has several that could be meant."`
	commonFlags
}

func (f importFlags) request(path string) (tools.ImportRequest, error) {
	fieldByColumn := map[string]string{}
	for _, pair := range f.Map {
		equals := strings.LastIndex(pair, "=")
		if equals < 0 {
			return tools.ImportRequest{}, fmt.Errorf("--map %s: write it as COLUMN=FIELD", pair)
		}
		fieldByColumn[pair[:equals]] = pair[equals+1:]
	}

	return tools.ImportRequest{
		Path:     path,
		DryRun:   f.DryRun,
		Encoding: f.Encoding,
		Sheet:    f.Sheet,
		Map:      fieldByColumn,
	}, nil
}

type importCommand struct {
	File        string `arg:"" help:"The spreadsheet. It needs a column of names or ids."`
	SkipBadRows bool   `help:"Take the good rows, and write the others to a new file, with their causes."`
	BadRowsTo   string `placeholder:"FILE" help:"That file, which must not exist. By default it is NAME-skipped.csv, beside the spreadsheet."`
	importFlags
}

func (importCommand) Help() string {
	return "Without --skip-bad-rows, every row is taken or none is. The same file can be imported again. " +
		"--map COLUMN=label:NAME keeps a column as a label. " +
		"Blank, N/A and TBD cells leave what is known as it is. No message is sent."
}

// importMemoryLimit is above [softMemoryLimit], which the rows and names of the largest spreadsheet nearly fill.
const importMemoryLimit = 328 << 20

func (c importCommand) Run(ctx context.Context, env Environment) error {
	if env.LimitMemory != nil {
		env.LimitMemory(importMemoryLimit)
	}
	common, err := c.request(env.path(c.File))
	if err != nil {
		return err
	}
	request := product.ImportRequest{ImportRequest: common, SkipBadRows: c.SkipBadRows}
	if c.BadRowsTo != "" {
		request.BadRowsTo = env.path(c.BadRowsTo)
	}
	return c.runTool(ctx, env, "import_products", request)
}

type exportCommand struct {
	asFlag
}

func (c exportCommand) Run(ctx context.Context, env Environment) error {
	return withApp(ctx, env, c.options(), exportProducts)
}

func exportProducts(ctx context.Context, a *app) error {
	export, err := callFor[product.Export](ctx, a, "export_products", noArguments)
	if err != nil {
		return err
	}
	_, err = io.WriteString(a.env.Stdout, export.CSV)
	return err
}

type controlsCommand struct {
	Import controlsImportCommand `cmd:"" help:"Create and update controls from CSV, XLSX, JSON, YAML or an OSCAL catalog."`
}

type controlsImportCommand struct {
	File      string `arg:"" help:"The file. A spreadsheet needs a column of ids."`
	Framework string `placeholder:"NAME" help:"The framework of the controls that name none."`
	Baseline  string `placeholder:"NAME" help:"Take only this baseline from a spreadsheet of SP 800-53: low, moderate, high or privacy."`
	importFlags
}

func (c controlsImportCommand) Run(ctx context.Context, env Environment) error {
	common, err := c.request(env.path(c.File))
	if err != nil {
		return err
	}
	request := controls.ImportRequest{ImportRequest: common, Framework: c.Framework, Baseline: c.Baseline}
	return c.runTool(ctx, env, "import_controls", request)
}
