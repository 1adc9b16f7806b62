package store_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/toolstest"
)

// On PostgreSQL one product's lists are selected in another way than a batch's, and steps share the round trips.
func TestOneLoadsAsItDoesInABatch(t *testing.T) {
	f, _ := toolstest.Varied(t, 200, 5)
	compareAll := func(tx *store.Tx) error {
		for _, rule := range []rules.FindingRule{{Unrated: true}, {From: rules.High, UnratedWithFix: true}} {
			tx.NarrowTo(rule)
			compareLoads(t, tx, store.ProductList(), func(f rules.Facts) (rules.Facts, error) {
				return tx.Product(f.Product.ID)
			})
			compareLoads(t, tx, store.AssessmentList(), func(f rules.Facts) (rules.Facts, error) {
				return tx.Assessment(f.Assessment.ID)
			})
		}
		return nil
	}
	if err := f.DB.Read(t.Context(), compareAll); err != nil {
		t.Fatal(err)
	}
}

// compareLoads loads l at once, and then each of its rows with loadOne.
func compareLoads(t *testing.T, tx *store.Tx, l store.List, loadOne func(rules.Facts) (rules.Facts, error)) {
	t.Helper()
	batch, _, err := tx.LoadPage(l, store.Page{})
	if err != nil {
		t.Fatal(err)
	}
	singles, err := store.Gather(tx, batch, loadOne)
	if err != nil {
		t.Fatal(err)
	}

	findings := 0
	for i, single := range singles {
		findings += sortFindings(single)
		sortFindings(batch[i])
		if !reflect.DeepEqual(single, batch[i]) {
			t.Errorf("alone: %+v %+v\nin a batch: %+v %+v", single, single.Assessment, batch[i], batch[i].Assessment)
		}
	}
	if findings == 0 {
		t.Error("there were no findings to compare")
	}
}

// sortFindings sorts the findings of each scan, which are loaded in no order, and counts them.
func sortFindings(f rules.Facts) int {
	if f.Assessment == nil {
		return 0
	}
	count := 0
	for _, scan := range f.Assessment.Scans {
		slices.SortFunc(scan.Findings, func(a, b rules.Finding) int {
			return strings.Compare(fmt.Sprint(a.Package, a.IDs), fmt.Sprint(b.Package, b.IDs))
		})
		count += len(scan.Findings)
	}
	return count
}

// BenchmarkLoadEach loads every product of a varied portfolio, with its lists.
func BenchmarkLoadEach(b *testing.B) {
	f, _ := toolstest.Varied(b, 10_000, 1)
	loaded := 0
	loadAll := func(tx *store.Tx) error {
		tx.NarrowTo(f.Settings.Policy.Findings)
		return tx.LoadEach(store.ProductList(), func(rules.Facts) { loaded++ })
	}
	b.ReportAllocs()
	for b.Loop() {
		if err := f.DB.Read(b.Context(), loadAll); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(loaded), "µs/product")
}
