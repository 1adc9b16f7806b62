package store_test

import (
	"testing"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/toolstest"
)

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
