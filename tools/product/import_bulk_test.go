package product_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"prodsec/store/storetest"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

// sheetOf has a header, and a row for each number from 0 up to n.
func sheetOf(header string, n int, row func(i int) string) string {
	var csv strings.Builder
	csv.WriteString(header + "\n")
	for i := range n {
		csv.WriteString(row(i) + "\n")
	}
	return csv.String()
}

func TestADryRunAndARefusedImportTakeNoLock(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.DuringWrite(func() {
		report := f.Do(Admin, "import_products", importOf(t, "ID,Name,Version\n,New,1\nPROD-002,,9\n", true))
		Same(t, "dry run", report.(tools.ImportReport).String(), "1 created, 1 updated, 0 unchanged")
		Same(t, "bad rows", len(refuseSheet(t, f, "ID,Name\nASM-001,New\n")), 1)
	})
}

func TestARowWithThousandsOfOwnersIsRefused(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	for owners, cause := range map[int]string{21: "at most 20 owners", 20_000: "far too long for a list of owners"} {
		addresses := make([]string, owners)
		for i := range addresses {
			addresses[i] = fmt.Sprintf("owner%d@example.com", i)
		}
		causes := refuseSheet(t, f, "Name,Owners\nCrowded,"+strings.Join(addresses, ";")+"\n")
		if len(causes) != 1 || !strings.Contains(causes[0], cause) {
			t.Errorf("%d owners: %.300q", owners, causes)
		}
	}
}

func TestARowCanNameTheVersionAndDropARequirement(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	importSheet(t, f, "Name,Has REST API\nAlpha,yes\n")
	checkImport(t, f, "Name,Version,Has REST API\nAlpha,1.0,no\n", "0 created, 1 updated, 0 unchanged")
	Same(t, "version", f.Readiness("Alpha").Version, "1.0")
}

func TestRowsSeeTheNamesOfTheRowsBefore(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	const rows = 250 // several statements' worth
	importSheet(t, f, sheetOf("ID,Name", rows, func(i int) string { return fmt.Sprintf("A%d,Tool %d", i, i) }))
	renamed := sheetOf("ID,Name", rows, func(i int) string { return fmt.Sprintf("A%d,TOOL %d", i, i) })
	checkImport(t, f, renamed+"B1,Tool B\nB1,Tool B\n", "1 created, 250 updated, 0 unchanged")
	Same(t, "a name that a new row has taken", refuseSheet(t, f, "ID,Name\nC1,Twin\nC2,Twin\n"),
		[]string{"row 3: “Twin” is already registered, as C1."})
}

func TestAnImportOfSeveralBatchesStoresEveryRow(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	const rows = 10_001
	sheet := sheetOf("ID,Name", rows, func(i int) string { return fmt.Sprintf("A%d,Tool %[1]d", i) })
	checkImport(t, f, sheet, "10001 created, 0 updated, 0 unchanged")
	checkImport(t, f, sheet, "0 created, 0 updated, 10001 unchanged")

	// Its answers were packed as an empty map, and one can be added.
	checkImport(t, f, "ID,Has REST API\nA10000,yes\n", "0 created, 1 updated, 0 unchanged")
}

func TestImportRoundTrips(t *testing.T) {
	const rows = 10_000
	f := Empty(t)
	proxy := f.BehindProxy()
	sheet := func(name, version, tier, answer string) string {
		return sheetOf("ID,Name,Version,Owner,label:Tier,label:Unit,Has REST API", rows, func(i int) string {
			const format = "P%d,%s %[1]d,%[3]s,owner%[4]d@example.com,%[5]s,U%[4]d,%[6]s"
			return fmt.Sprintf(format, i, name, version, (i+len(name))%50, tier, answer)
		})
	}
	first, second := sheet("Tool", "1.0", "1", "yes"), sheet("Better tool", "2.0", "2", "no")

	proxy.WantAtMost(t, rows/500, "new rows", func() {
		checkImport(t, f, first, "10000 created, 0 updated, 0 unchanged")
	})
	proxy.WantAtMost(t, rows/500, "unchanged rows", func() {
		checkImport(t, f, first, "0 created, 0 updated, 10000 unchanged")
	})
	proxy.WantAtMost(t, rows/500, "rows that change everything", func() {
		checkImport(t, f, second, "0 created, 10000 updated, 0 unchanged")
	})
}

// What an assessed product needs after a write takes many steps, but all products take each step together.
func TestImportRoundTripsForAssessedProducts(t *testing.T) {
	storetest.SkipUnlessPostgres(t)
	const rows = 2000
	f, portfolio := Varied(t, rows, 7)
	proxy := f.BehindProxy()
	sheet := sheetOf("ID,Type,Owner", rows, func(i int) string {
		return portfolio.Products[i].ID + ",Another type,carol@example.com"
	})
	proxy.WantAtMost(t, 70, "an import", func() { importSheet(t, f, sheet) })
}

func TestAnImportSeesAWriteThatComesAfterItsPlan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := Empty(t)
		importSheet(t, f, "ID,Name\nA1,Alpha\n")
		arguments := importOf(t, "Name,Has REST API\nalpha,yes\nBeta,yes\nGamma,no\n", false)

		var (
			calls           sync.WaitGroup
			saved, imported tools.Call
		)
		f.DuringWrite(func() { // they take the lock in this order
			calls.Go(func() { saved, _ = f.Try(Admin, "save_product", `{"name": "Beta"}`) })
			synctest.Wait()
			calls.Go(func() { imported, _ = f.Try(Admin, "import_products", arguments) })
			synctest.Wait()
		})
		calls.Wait()
		if err := saved.Err(); err != nil {
			t.Fatal(err)
		}

		report, err := tools.Value[tools.ImportReport](imported)
		noError(t, err)
		Same(t, "counts", report.String(), "1 created, 2 updated, 0 unchanged")
		Same(t, "kept names", report.Kept, []string{"row 2: alpha is taken as Alpha (A1)."})
		Same(t, "the new product's id", f.Readiness("Gamma").ProductID, "PROD-002")
	})
}
