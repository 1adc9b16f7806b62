package product_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"prodsec/tools"
	"prodsec/tools/product"
	. "prodsec/tools/toolstest"
)

func importOf(t *testing.T, csv string, dryRun bool) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "products.csv")
	if err := os.WriteFile(path, []byte(csv), 0o600); err != nil {
		t.Fatal(err)
	}
	arguments, _ := json.Marshal(tools.ImportRequest{Path: path, DryRun: dryRun})
	return string(arguments)
}

func counts(report any) string {
	r := report.(tools.ImportReport)
	return fmt.Sprintf("%d created, %d updated, %d unchanged", r.Created, r.Updated, r.Unchanged)
}

func export(f *Fixture) string {
	return f.Do(Admin, "export_products", `{}`).(product.Export).CSV
}

func TestImportIsSafeToRepeat(t *testing.T) {
	f := Empty(t)
	const sheet = "ID,Product name,Has REST API\n,Alpha,yes\nPROD-001,Beta,no\n"
	Same(t, "dry run", counts(f.Do(Admin, "import_products", importOf(t, sheet, true))), "2 created, 0 updated, 0 unchanged")
	Same(t, "first", counts(f.Do(Admin, "import_products", importOf(t, sheet, false))), "2 created, 0 updated, 0 unchanged")
	Same(t, "second", counts(f.Do(Admin, "import_products", importOf(t, sheet, false))), "0 created, 0 updated, 2 unchanged")
	Same(t, "an id that a later row uses is not handed out", f.Readiness("Alpha").ProductID, "PROD-002")
}

func TestUnknownCellsOverwriteNothing(t *testing.T) {
	f := Sample(t)
	before := export(f)
	sheet := "Name,Version,Owner,Has Web Interface,Has REST API,Has AI/ML\ncloudsync pro,,TBD,,N/A,we are looking into it\n"
	report := f.Do(Admin, "import_products", importOf(t, strings.Replace(sheet, "cloudsync pro", "CloudSync Pro", 1), false))
	Same(t, "prose is reported", len(report.(tools.ImportReport).Unclear), 1)
	Same(t, "data", export(f), before)
}

func TestImportIsAllOrNothing(t *testing.T) {
	f := Sample(t)
	f.Do(Alice, "save_product", `{"product_id": "PROD-001", "version": "5.0"}`)
	before := export(f)
	refusal := f.Refused(tools.Invalid, Admin, "import_products", importOf(t, `ID,Name,Version
,Fine,1
X-1,Ledger Core,1
,Fine,2
PROD-001,,4.2
X-2,,1
`, false))
	Same(t, "causes", refusal.Details, []string{
		"row 3: “Ledger Core” is already registered, as PROD-005.",
		"row 4: Fine is also on row 2, with other values. Keep one of the two.",
		"row 5: CloudSync Pro has moved on from version 4.2 to 5.0. Update the cell, or empty it.",
		"row 6: A new product needs a name.",
	})
	Same(t, "data", export(f), before)
}

func TestExportImportsBackUnchanged(t *testing.T) {
	f := Sample(t)
	slackOwner := Member
	slackOwner.SlackID, slackOwner.Name = "U012AB3CD", "Chen, \"Mo\""
	f.Do(slackOwner, "save_product", `{"name": "=HYPERLINK(\"x\")", "version": "-1", "type": "a  b", "environment": "TBD", "channel": "team"}`)
	csv := export(f)
	if !strings.Contains(csv, `"'=HYPERLINK`) {
		t.Errorf("a formula is live in\n%s", csv)
	}
	Same(t, "into the same data", counts(f.Do(Admin, "import_products", importOf(t, csv, false))), "0 created, 0 updated, 11 unchanged")
	fresh := Empty(t)
	fresh.Do(Admin, "import_products", importOf(t, csv, false))
	Same(t, "into none", export(fresh), csv)
}

func TestDoubtfulRowsAreRefused(t *testing.T) {
	f := Sample(t)
	for sheet, want := range map[string]string{
		"ID,Name\nPROD-001,Brand New\n":                                "row 2: PROD-001 is the id of CloudSync Pro, not of Brand New",
		"ID,Name\nPROD-002,Inserted\nPROD-099,IoT Gateway Hub\n":       "row 2: PROD-002 is the id of IoT Gateway Hub",
		"Name,Notes,Firmware,Web\nAlpha,yes,no\nBeta,hi,yes,no\n":      "row 2: the row has fewer cells",
		"Product,Web,API\nAlpha,yes,no\n\nLegacy,API,Web\nBeta,yes,no": "row 4: the row looks like a second header",
	} {
		if got := f.Refused(tools.Invalid, Admin, "import_products", importOf(t, sheet, false)).Details[0]; !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	f.Do(Admin, "import_products", importOf(t, "ID,Name\nPROD-001,CloudSync Enterprise\n", false))
}

func TestRewritingAVersionKeepsItsAssessment(t *testing.T) {
	f := Empty(t)
	f.Do(Admin, "save_product", `{"name": "Alpha", "target_date": "2027-03-01"}`)
	for _, version := range []string{"4.0", "v4.0", "4"} {
		f.Do(Admin, "import_products", importOf(t, "Name,Version\nAlpha,"+version, false))
		r := f.Readiness("Alpha")
		Same(t, "after "+version, r.Version+" "+r.AssessmentID, "4.0 ASM-001")
	}
}
