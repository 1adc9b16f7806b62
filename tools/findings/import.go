package findings

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
	"prodsec/tools/sheet"
)

// MaxSheetSize is the size in bytes of the largest spreadsheet of findings.
const MaxSheetSize = 10 << 20

// SheetRequest is the arguments of import_findings.
type SheetRequest struct {
	tools.ProductRef
	Service  string            `json:"service" jsonschema:"The testing that found them, such as Penetration Testing"`
	Version  string            `json:"version,omitempty"`
	FileID   string            `json:"file_id"`
	DryRun   bool              `json:"dry_run,omitempty"`
	Map      map[string]string `json:"map,omitempty" jsonschema:"A field, or - to ignore it, by column header"`
	Encoding string            `json:"encoding,omitempty"`
	Sheet    string            `json:"sheet,omitempty"`

	table sheetRows
}

// IsDryRun implements [tools.DryRunner].
func (r SheetRequest) IsDryRun() bool { return r.DryRun }

// SheetImport is the result of import_findings. Updated counts the fixed findings that the sheet has reopened.
type SheetImport struct {
	tools.ProductVersion
	tools.ImportReport
}

var importFindings = tools.Define(tools.Tool[SheetRequest, SheetImport]{
	Name:        "import_findings",
	Description: "Add a tester's findings from a CSV or XLSX file. The file is not kept, and closes nothing.",
	Class:       tools.Direct,
	Changes:     true,
	Prepare:     readSheet,
	Run:         importSheet,
	Card:        sheetCard,
	Forms:       []tools.Form{{Name: "findings_sheet", Build: sheetForm}},
	// The file's id is a hash of the sheet, with which a secret in it could be guessed.
	NeverLogsArguments: true,
})

func readSheet(s tools.Settings, in *SheetRequest) error {
	content, ok := s.Attached(in.FileID)
	if !ok {
		return nil // a form is screened before its file is fetched, so importSheet refuses this
	}
	if len(content) > MaxSheetSize {
		return tools.BadArgument("file_id", "That file is over the limit of %d MB. Split it.", MaxSheetSize>>20)
	}
	options := sheet.Options{Fields: sheetFields, Map: in.Map, Encoding: in.Encoding, Sheet: in.Sheet}
	table, err := sheet.Parse(string(content), options)
	if err != nil {
		return tools.BadArgument("file_id", "I cannot read that spreadsheet: %s.", maskSecrets(err.Error()))
	}
	in.table, err = readRows(table)
	return err
}

func importSheet(c *tools.Context, in SheetRequest) (SheetImport, error) {
	f, err := c.LoadLive(tools.Contribute, in.ProductID, in.Version)
	if err != nil {
		return SheetImport{}, err
	}
	if len(in.table.findings) == 0 {
		const message = "No such file came with this call. Use prodsec findings import."
		return SheetImport{}, tools.Refuse(tools.NotFound, message).On("file_id")
	}
	service, err := edit.FindService(c, f, in.Service)
	if err != nil {
		return SheetImport{}, err
	}
	changes, err := compareSheet(c, f, service, in.table.findings)
	if err != nil {
		return SheetImport{}, err
	}

	report := in.table.report
	report.DryRun = in.DryRun
	report.Created = len(changes.Added)
	report.Updated = len(changes.Changed)
	report.Unchanged = len(in.table.findings) - report.Created - report.Updated
	report.Changes = tools.FirstLines(tools.Convert(changes.Changed, func(f rules.TestFinding) string {
		return f.ID() + " was fixed, and is open again: " + f.Title
	}))
	if !in.DryRun && report.Created+report.Updated > 0 {
		if err := saveSheet(c, f, service, changes); err != nil {
			return SheetImport{}, err
		}
	}
	return SheetImport{ProductVersion: tools.ProductVersionOf(f), ImportReport: report}, nil
}

// A rowKey is all that a tester wrote. Rows that differ in any of it are different findings.
type rowKey struct {
	title, details, path, rule string
	severity                   rules.Severity
}

func rowKeyOf(f rules.TestFinding) rowKey {
	return rowKey{title: f.Title, details: f.Details, path: f.Path, rule: f.Rule, severity: f.Severity}
}

// compareSheet pairs rows with the findings that testers added before, one to one, so a sheet can be sent again.
func compareSheet(
	c *tools.Context, f rules.Facts, service string, rows []rules.TestFinding,
) (store.TestFindingChanges, error) {
	filter := store.InVersion(f)
	filter.Service = service
	stored, err := c.TestFindings(filter)
	if err != nil {
		return store.TestFindingChanges{}, err
	}
	// An unfixed one is paired first, so that its fixed twin is not reopened in its place.
	unfixed := map[rowKey]int{}
	fixed := map[rowKey][]rules.TestFinding{}
	for _, known := range stored {
		key := rowKeyOf(known)
		switch {
		case known.Tool != "":
		case known.State == rules.FindingFixed:
			fixed[key] = append(fixed[key], known)
		default:
			unfixed[key]++
		}
	}

	changes := store.TestFindingChanges{Act: c.Act("from a spreadsheet")}
	for _, row := range rows {
		key := rowKeyOf(row)
		switch {
		case unfixed[key] > 0:
			unfixed[key]--
		case len(fixed[key]) > 0:
			back := fixed[key][0]
			fixed[key] = fixed[key][1:]
			back.SetState(rules.FindingOpen, c.Now)
			changes.Changed = append(changes.Changed, back)
		default:
			row.Service = service
			changes.Added = append(changes.Added, row)
		}
	}
	return changes, nil
}

func saveSheet(c *tools.Context, f rules.Facts, service string, changes store.TestFindingChanges) error {
	e, err := beginEdit(c, f)
	if err != nil {
		return err
	}
	if err := saveFromTester(e, changes); err != nil {
		return err
	}
	event := sheetImported{Service: service, Added: len(changes.Added), Reopened: len(changes.Changed)}
	if err := e.Record(event, ""); err != nil {
		return err
	}
	if err := e.NotifyOwners(); err != nil {
		return err
	}
	_, err = e.Finish()
	return err
}

type sheetImported struct {
	Service  string `json:"service"`
	Added    int    `json:"added"`
	Reopened int    `json:"reopened"`
}

func (e sheetImported) Describe(tools.Tense) store.Event {
	summary := "added " + card.Count(e.Added, "finding") + " to " + e.Service + " from a spreadsheet"
	if e.Reopened > 0 {
		summary += ", and reopened " + card.Number(e.Reopened)
	}
	return store.Event{Action: "test_findings_imported", Kind: store.EventTestFinding, Summary: summary}
}

func sheetCard(l card.Layout, r SheetImport) card.Card {
	c := tools.ImportCard(l, r.ImportReport)
	c.Mark = card.None // green would be read as a pass
	c.Subtitle = card.Text{card.Plain("Findings of " + r.Title())}
	c.Actions = []card.Action{listButton("Show the findings", filterOf(r.ProductID, r.Version))}
	return c
}

func sheetForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	file := card.Field{
		Name:  "file_id",
		Label: "Spreadsheet",
		Kind:  card.FileField,
		Hint:  "CSV or XLSX, with the columns Title and Severity. Details, Location and Category are read too.",
	}
	return card.Form{
		Title:     "Add findings",
		Submit:    "Add",
		Intro:     tools.FormIntro(f, ""),
		Arguments: card.Args{"product_id": in.About[0]},
		Fields:    []card.Field{foundByField(c), file},
	}, nil
}
