package product

import (
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/product/roster"
)

type importFile struct {
	tools.ImportRequest
	file roster.File
}

var importProducts = tools.Define(tools.Tool[importFile, tools.ImportReport]{
	Name:        "import_products",
	Description: "Create and update products from a spreadsheet: every row, or none.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Prepare:     prepareImportProducts,
	Run:         runImportProducts,
	Card:        tools.ImportCard,
})

func prepareImportProducts(s tools.Settings, in *importFile) error {
	file, err := roster.Read(in.Path, roster.Options{Encoding: in.Encoding, Sheet: in.Sheet, Map: in.Map, Questions: s.Policy.Questions})
	if err != nil {
		return tools.BadArgument("path", "Nothing was imported: %v", err)
	}
	in.file = file
	return nil
}

func runImportProducts(c *tools.Context, in importFile) (tools.ImportReport, error) {
	file := in.file
	im := importer{call: c, problems: file.Problems, report: tools.ImportReport{
		DryRun: in.DryRun, Changes: []string{}, UnusedColumns: tools.FirstLines(file.Unused),
		Unclear: listProblems(file.Unclear, file.MoreUnclear), Skipped: listProblems(file.Skipped, 0),
	}}
	run := func() error { return im.run(file.Rows) }
	var err error
	if in.DryRun {
		err = c.Rehearse(run)
	} else {
		err = run()
	}
	c.Note(im.report.String())
	return im.report, err
}

// An Export is every product, as a file that import_products reads back unchanged.
type Export struct {
	CSV string `json:"csv"`
}

var exportProducts = tools.Define(tools.Tool[struct{}, Export]{
	Name:        "export_products",
	Description: "Every product with its answers, as CSV.",
	Class:       tools.Local,
	Needs:       tools.Reviewer,
	Run:         runExportProducts,
})

func runExportProducts(c *tools.Context, _ struct{}) (Export, error) {
	all, _, err := c.Products("", store.Page{})
	if err != nil {
		return Export{}, err
	}
	var out strings.Builder
	err = roster.Write(&out, c.Policy.Fields(), tools.Convert(all, func(f rules.Facts) roster.Row {
		p := f.Product
		return roster.Row{
			ID: p.ID, Name: p.Name, Version: p.Version, Type: p.Type, Environment: p.Environment, Channel: p.Channel,
			RepositoryURL: p.RepositoryURL, TestURL: p.TestURL, Owners: p.Owners, Answers: f.Version.Answers,
		}
	}))
	return Export{CSV: out.String()}, err
}
