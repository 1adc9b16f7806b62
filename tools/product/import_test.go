package product_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"prodsec/tools"
	"prodsec/tools/edit"
	"prodsec/tools/product"
	. "prodsec/tools/toolstest"
)

func importOf(t *testing.T, csv string, dryRun bool) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "products.csv")
	noError(t, os.WriteFile(path, []byte(csv), 0o600))
	arguments, err := json.Marshal(tools.ImportRequest{Path: path, DryRun: dryRun})
	noError(t, err)
	return string(arguments)
}

func importSheet(t *testing.T, f *Fixture, sheet string) tools.ImportReport {
	t.Helper()
	return f.Do(Admin, "import_products", importOf(t, sheet, false)).(tools.ImportReport)
}

// checkImport imports the sheet, and compares the report's counts with want.
func checkImport(t *testing.T, f *Fixture, sheet, want string) tools.ImportReport {
	t.Helper()
	report := importSheet(t, f, sheet)
	Same(t, "counts", report.String(), want)
	return report
}

// refuseSheet imports a sheet that must be refused, and returns the causes.
func refuseSheet(t *testing.T, f *Fixture, sheet string) []string {
	t.Helper()
	return f.Refused(tools.Invalid, Admin, "import_products", importOf(t, sheet, false)).Details
}

func export(f *Fixture) string {
	return f.Do(Admin, "export_products", `{}`).(product.Export).CSV
}

func TestImportIsSafeToRepeat(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	const sheet = "ID,Product name,Has REST API\n,Alpha,yes\nPROD-001,Beta,no\n"
	dryRun := f.Do(Admin, "import_products", importOf(t, sheet, true)).(tools.ImportReport)
	Same(t, "dry run", dryRun.String(), "2 created, 0 updated, 0 unchanged")
	checkImport(t, f, sheet, "2 created, 0 updated, 0 unchanged")
	checkImport(t, f, sheet, "0 created, 0 updated, 2 unchanged")
	Same(t, "an id that a later row uses is not handed out", f.Readiness("Alpha").ProductID, "PROD-002")
}

func TestUnknownCellsOverwriteNothing(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	before := export(f)
	const sheet = "Name,Version,Owner,Has Web Interface,Has REST API,Has AI/ML\n" +
		"CloudSync Pro,,TBD,,N/A,we are looking into it\n"
	Same(t, "prose is reported", len(importSheet(t, f, sheet).Unclear), 1)
	Same(t, "data", export(f), before)
}

func TestImportIsAllOrNothing(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Do(Alice, "save_product", `{"product_id": "PROD-001", "version": "5.0"}`)
	before := export(f)
	causes := refuseSheet(t, f, `ID,Name,Version
,Fine,1
X-1,Ledger Core,1
,Fine,2
PROD-001,,4.2
X-2,,1
`)
	Same(t, "causes", causes, []string{
		"row 3: “Ledger Core” is already registered, as PROD-005.",
		"row 4: Fine is also on row 2, with other values. Keep one of the two.",
		"row 5: CloudSync Pro has moved on from version 4.2 to 5.0. Update the cell, or empty it.",
		"row 6: A new product needs a name.",
	})
	Same(t, "data", export(f), before)
}

func TestExportImportsBackUnchanged(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	slackOwner := Member
	slackOwner.SlackID = "U012AB3CD"
	slackOwner.Name = `Chen, "Mo"`
	f.Do(slackOwner, "save_product", `{
		"name": "=HYPERLINK(\"x\")", "version": "-1", "type": "a  b", "environment": "TBD", "channel": "team"}`)
	csv := export(f)
	if !strings.Contains(csv, `"'=HYPERLINK`) {
		t.Errorf("a formula is live in\n%s", csv)
	}
	checkImport(t, f, csv, "0 created, 0 updated, 11 unchanged")
	fresh := Empty(t)
	importSheet(t, fresh, csv)
	Same(t, "into none", export(fresh), csv)
}

func TestDoubtfulRowsAreRefused(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	for _, c := range []struct{ sheet, want string }{
		{"ID,Name\nPROD-001,Brand New\n", "row 2: PROD-001 is the id of CloudSync Pro, not of Brand New"},
		{"ID,Name\nPROD-002,Inserted\nPROD-099,IoT Gateway Hub\n", "row 2: PROD-002 is the id of IoT Gateway Hub"},
		{"Name,Notes,Firmware,Web\nAlpha,yes,no\nBeta,hi,yes,no\n", "row 2: the row has fewer cells"},
		{"Product,Web,API\nAlpha,yes,no\n\nLegacy,API,Web\nBeta,yes,no", "row 4: the row looks like a second header"},
	} {
		if got := refuseSheet(t, f, c.sheet)[0]; !strings.HasPrefix(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	importSheet(t, f, "ID,Name\nPROD-001,CloudSync Enterprise\n")
}

func TestRewritingAVersionKeepsItsAssessment(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	f.Do(Admin, "save_product", `{"name": "Alpha", "target_date": "2027-03-01"}`)
	for _, version := range []string{"4.0", "v4.0", "4"} {
		importSheet(t, f, "Name,Version\nAlpha,"+version)
		r := f.Readiness("Alpha")
		Same(t, "after "+version, r.Version+" "+r.AssessmentID, "4.0 ASM-001")
	}
}

func TestAnAssessedProductIsRenamedOnlyToASimilarName(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	for _, c := range []struct {
		from, to  string
		isSimilar bool
	}{
		{"Gateway.2", "Gateway Next", true},
		{"Ledger++", "Ledger Cloud", true},
		{"Architecture Studio", "Arch Tool", true},
		{"Bob's Shop", "Bob's Store", true},
		{"Atlas.2", "Globe.3", false},
		{"Ann's Tool", "Joe's Garage", false},
	} {
		id := f.Do(Admin, "save_product", `{"name": "`+c.from+`", "target_date": "2027-03-01"}`).(edit.Change).ProductID
		_, refusal := f.Try(Admin, "import_products", importOf(t, "ID,Name\n"+id+","+c.to+"\n", false))
		Same(t, c.from+" is renamed", refusal == nil, c.isSimilar)
		if refusal != nil && !strings.Contains(refusal.Error(), id+" is the id of "+c.from) {
			t.Errorf("%s: got %v", c.from, refusal)
		}
	}
}
