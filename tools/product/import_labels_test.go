package product_test

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"prodsec/tools"
	"prodsec/tools/product"
	. "prodsec/tools/toolstest"
)

// A folder is where a test keeps a spreadsheet, and finds the file of bad rows.
type folder struct {
	t   *testing.T
	dir string
}

func (d folder) write(name, content string) string {
	d.t.Helper()
	path := filepath.Join(d.dir, name)
	noError(d.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (d folder) read(name string) string {
	d.t.Helper()
	content, err := os.ReadFile(filepath.Join(d.dir, name))
	noError(d.t, err)
	return strings.TrimPrefix(string(content), "\ufeff")
}

func (d folder) request(in product.ImportRequest, path string, mapping map[string]string) string {
	d.t.Helper()
	in.Path = path
	in.Map = mapping
	arguments, err := json.Marshal(in)
	noError(d.t, err)
	return string(arguments)
}

func TestImportNamesAndKeepsColumnsAsLabels(t *testing.T) {
	t.Parallel()
	f, d := Empty(t), folder{t, t.TempDir()}
	path := d.write("apps.csv", "Name,BU,Tier,Notes,Wiki,Reviewed,Empty\n"+
		"Alpha,Payments,1,This one is due to be replaced some time next year,https://wiki/a,2026-01-05,\n"+
		"Beta,payments,N/A,,https://wiki/b,2026-02-05,\n"+
		"Gamma,=Retail,"+strings.Repeat("9", 101)+",,,,\n")

	report := f.Do(Admin, "import_products", d.request(product.ImportRequest{}, path, nil)).(tools.ImportReport)
	Same(t, "candidates", report.CouldBeLabels, []string{"--map 'BU=label:BU' (Payments, =Retail)"})

	request := d.request(product.ImportRequest{}, path, map[string]string{"BU": "label:Unit", "tier": "Label: Tier"})
	report = f.Do(Admin, "import_products", request).(tools.ImportReport)
	Same(t, "counts", report.String(), "0 created, 3 updated, 0 unchanged")
	Same(t, "long cells", len(report.TooLong), 1)
	Same(t, "Alpha", labelsOf(f, "Alpha"), map[string]string{"Unit": "Payments", "Tier": "1"})
	Same(t, "Gamma", labelsOf(f, "Gamma"), map[string]string{"Unit": "=Retail"})

	changeLabels(f, "Beta", `"labels": {"Tier": "None"}`)
	report = f.Do(Admin, "import_products", request).(tools.ImportReport)
	Same(t, "counts again", report.String(), "0 created, 0 updated, 3 unchanged")

	exported := export(f)
	checkImport(t, f, exported, "0 created, 0 updated, 3 unchanged")
	restored := Empty(t)
	checkImport(t, restored, exported, "3 created, 0 updated, 0 unchanged")
	Same(t, "Beta", labelsOf(restored, "Beta"), map[string]string{"Unit": "payments", "Tier": "None"})
	Same(t, "export", export(restored), exported)

	for _, mapping := range []map[string]string{
		{"BU": "label:Unit", "Tier": "label:UNIT"},
		{"BU": "label:"},
		{"BU": "label:a;b"},
	} {
		f.Refused(tools.Invalid, Admin, "import_products", d.request(product.ImportRequest{}, path, mapping))
	}
}

func TestBadRowsAreWrittenOutAndCanBeImportedAgain(t *testing.T) {
	t.Parallel()
	f, d := Empty(t), folder{t, t.TempDir()}
	skip := product.ImportRequest{SkipBadRows: true}
	mapping := map[string]string{"BU": "label:Unit"}
	run := func(path string) tools.ImportReport {
		return f.Do(Admin, "import_products", d.request(skip, path, mapping)).(tools.ImportReport)
	}
	d.write("apps-skipped.csv", "mine")
	path := d.write("apps.csv", "Name,Channel,BU,Notes,API\n"+
		"Alpha,#alpha,Payments,,yes\n"+
		"Beta,not a channel!,Retail,=1+1,no\n"+
		"Gamma, Inc,#gamma,Retail,,no\n"+
		"Delta,#delta,Retail,yes\n"+
		"Omega,#omega,Retail,,no\n")

	dryRun := skip
	dryRun.DryRun = true
	report := f.Do(Admin, "import_products", d.request(dryRun, path, mapping)).(tools.ImportReport)
	Same(t, "dry run", []any{report.Bad, report.BadRowsFile}, []any{3, ""})

	report = run(path)
	Same(t, "counts", report.String(), "2 created, 0 updated, 0 unchanged, 3 bad")
	Same(t, "file", filepath.Base(report.BadRowsFile), "apps-skipped-2.csv")
	Same(t, "the file that was there", d.read("apps-skipped.csv"), "mine")

	written := d.read("apps-skipped-2.csv")
	reader := csv.NewReader(strings.NewReader(written))
	reader.FieldsPerRecord = -1
	records, err := reader.ReadAll()
	noError(t, err)
	Same(t, "header", records[0], []string{"Name", "Channel", "BU", "Notes", "API", "Skipped because"})
	Same(t, "cells", records[1][:5], []string{"Beta", "not a channel!", "Retail", "'=1+1", "no"})
	Same(t, "has the cause", strings.Contains(records[1][5], "is not a Slack channel"), true)

	report = run(report.BadRowsFile)
	Same(t, "counts with nothing fixed", report.String(), "0 created, 0 updated, 0 unchanged, 3 bad")
	Same(t, "columns with one cause", strings.Count(d.read("apps-skipped-3.csv"), "Skipped because"), 1)

	fixed := strings.NewReplacer(
		`Beta,not a channel!`, `Beta,#beta`,
		`Gamma,Inc,#gamma,Retail,,`, `Gamma Inc,#gamma,Retail,,no,`,
		"separator,no\n", "separator\n",
		`Retail,yes,,`, `Retail,,yes,`,
	).Replace(written)
	report = run(d.write("fixed.csv", fixed))
	Same(t, "counts once fixed", report.String(), "3 created, 0 updated, 0 unchanged")
	Same(t, "unused columns", report.UnusedColumns, []string{"Notes"})
	Same(t, "file", report.BadRowsFile, "")
	Same(t, "Beta", labelsOf(f, "Beta"), map[string]string{"Unit": "Retail"})
}

func TestNothingIsImportedIfTheBadRowsCannotBeKept(t *testing.T) {
	t.Parallel()
	f, d := Empty(t), folder{t, t.TempDir()}
	const sheet = "Name,Channel\nAlpha,#alpha\nBeta,not a channel!\n"
	path := d.write("apps.csv", sheet)
	overwrite := product.ImportRequest{SkipBadRows: true, BadRowsTo: path}
	f.Refused(tools.Invalid, Admin, "import_products", d.request(overwrite, path, nil))
	Same(t, "the spreadsheet", d.read("apps.csv"), sheet)
	Same(t, "products", f.Do(Admin, "list_products", `{}`).(product.List).Total, 0)
}
