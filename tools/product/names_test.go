package product_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/question"
	. "prodsec/tools/toolstest"
)

func TestLongNamesAreKeptWhole(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	stem := strings.Repeat("Claims intake ", 25)
	wide := strings.Repeat("税", tools.MaxName-1)
	names := []string{stem + "east", stem + "west", wide + "甲", wide + "乙"}
	sheet := "Name,Type\n" + strings.Join(names, ","+stem+"\n") + ",\n"
	checkImport(t, f, sheet, "4 created, 0 updated, 0 unchanged")
	checkImport(t, f, sheet, "0 created, 0 updated, 4 unchanged")
	for _, name := range names {
		Same(t, "found by its name", f.Readiness(name).ProductName, name)
	}
	f.Do(Admin, "save_product", fmt.Sprintf(`{"product_id": %q, "name": %q}`, names[0], stem+"north"))
	checkImport(t, f, export(f), "0 created, 0 updated, 4 unchanged")
}

func TestCellsOverTheLimitsRefuseNothing(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	long := strings.Repeat("x", 3000)
	sheet := "ID,Name,Version,Type,Env,Channel,Repo,Test URL,Owner\n" +
		strings.Repeat(long+"1,", 8) + long + " <a@example.com>\n" + long + "2," + long + "2,,,,,,,\n"
	report := checkImport(t, f, sheet, "2 created, 0 updated, 0 unchanged")
	Same(t, "cells reported", len(report.TooLong), 11)
	Same(t, "a report", report.TooLong[1], "row 2: the name has 3001 characters, so it is cut to 1000")
	checkImport(t, f, sheet, "0 created, 0 updated, 2 unchanged")
}

func TestAnOldSheetUndoesNoRename(t *testing.T) {
	t.Parallel()
	for _, sheet := range []string{"ID,Name,Env\nPROD-001,Order to Cash,AWS\n", "Name,Env\norder-to-cash,AWS\n"} {
		f := Empty(t)
		importSheet(t, f, "Name\nOrder to Cash\n")
		f.Do(Admin, "save_product", `{"product_id": "PROD-001", "name": "Cash, the type", "type": "SaaS"}`)
		importSheet(t, f, "ID,Name\nPROD-001,Cash\n")
		report := importSheet(t, f, sheet)
		Same(t, "the other cells", report.Changes, []string{"Cash: changed the environment"})
		if len(report.Kept) != 1 || !strings.Contains(report.Kept[0], "to Cash, and keeps the newer name") {
			t.Errorf("got %q", report.Kept)
		}
		checkImport(t, f, sheet, "0 created, 0 updated, 1 unchanged")

		f.Do(Admin, "save_product", `{"product_id": "Cash", "name": "Order to Cash"}`)
		checkImport(t, f, "ID,Name\nPROD-001,Cash\n", "0 created, 0 updated, 1 unchanged")
	}
}

func TestAFormerNameCanBeGivenToAnotherProduct(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	importSheet(t, f, "Name\nAtlas\n")
	f.Do(Admin, "save_product", `{"product_id": "Atlas", "name": "Globe"}`)
	checkImport(t, f, "ID,Name\nX-2,Atlas\n", "1 created, 0 updated, 0 unchanged")
	Same(t, "by name", importSheet(t, f, "Name,Env\nAtlas,AWS\n").Changes, []string{"Atlas: changed the environment"})

	f.Do(Admin, "save_product", `{"product_id": "Atlas", "name": "Chart"}`)
	want := []string{"row 2: “Atlas” could be PROD-001 or X-2. Give the row an id."}
	Same(t, "when two have had it", refuseSheet(t, f, "Name\nAtlas\n"), want)
}

func TestSpellingsOfANameAreOneProduct(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	checkImport(t, f, "Name\nTax Engine\ntax_engine\nC SDK\nC# SDK\n", "3 created, 0 updated, 0 unchanged")
	report := importSheet(t, f, "Name,Env\ntax-engine,AWS\n")
	Same(t, "the change", report.Changes, []string{"Tax Engine: changed the environment"})
	Same(t, "the word on it", report.Kept, []string{"row 2: tax-engine is taken as Tax Engine (PROD-001)."})
	Same(t, "a look-up", f.Readiness("taxengine").ProductID, "PROD-001")
	said := f.Do(Member, "list_names", `{"text": "is taxengine ready?"}`).(question.Names)
	Same(t, "in a sentence", said.Products[0].ID, "PROD-001")
	f.Refused(tools.Conflict, Admin, "save_product", `{"name": "tax.engine"}`)
	f.Refused(tools.Conflict, Admin, "save_product", `{"product_id": "C SDK", "name": "TaxEngine"}`)
	refuseSheet(t, f, "ID,Name\nX-9,TaxEngine\n")

	importSheet(t, f, "ID,Name\nPROD-001,TaxEngine\n")
	importSheet(t, f, "ID,Name\nPROD-001,Tax Engine\n")
	Same(t, "a new spelling, and then the old", f.Readiness("PROD-001").ProductName, "TaxEngine")
}

func TestNamesakesThatAreAlreadyStoredStayApart(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	importSheet(t, f, "Name\nTax Engine\n")
	err := f.DB.Write(t.Context(), func(tx *store.Tx) error {
		twin := rules.Product{ID: "PROD-002", Name: "tax-engine"}
		if err := tx.SaveProduct(twin, rules.Version{Answers: rules.Answers{}}, nil); err != nil {
			return err
		}
		return tx.Record(&twin, store.Event{Kind: store.EventDetails, Summary: "registered tax-engine"})
	})
	noError(t, err)

	Same(t, "the first by name", f.Readiness("tax engine").ProductID, "PROD-001")
	Same(t, "the second by name", f.Readiness("Tax-Engine").ProductID, "PROD-002")
	refusal := f.Refused(tools.NotFound, Member, "check_assessment_readiness", `{"product_id": "taxengine"}`)
	Same(t, "choices", len(refusal.Choices), 2)
	checkImport(t, f, export(f), "0 created, 0 updated, 2 unchanged")
	checkImport(t, f, "Name,Env\nTax Engine,AWS\ntax-engine,GCP\n", "0 created, 2 updated, 0 unchanged")
	refuseSheet(t, f, "Name\ntax_engine\n")
}
