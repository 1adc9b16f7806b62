package clitest

import (
	"errors"
	"path/filepath"
	"testing"

	"prodsec/store"
	"prodsec/store/storetest"
	"prodsec/tools/portfoliotest"
)

// NewVaried returns a harness with a generated portfolio of so many products. See [portfoliotest].
func NewVaried(tb testing.TB, settings string, products int, seed uint64) (*Harness, portfoliotest.Portfolio) {
	tb.Helper()
	h := NewHarness(tb, settings)
	return h, h.Generate(products, seed)
}

// Generate is [NewVaried] for a harness that has no database yet.
func (h *Harness) Generate(products int, seed uint64) portfoliotest.Portfolio {
	tb := h.TB
	tb.Helper()
	policy, err := h.Config().Policy()
	if err != nil {
		tb.Fatal(err)
	}
	path := h.DBAddress()
	if storetest.OnPostgres() { // to copy a file takes far fewer round trips
		path = filepath.Join(tb.TempDir(), "varied.db")
	}
	db, err := store.Open(tb.Context(), path, h.Now)
	if err != nil {
		tb.Fatal(err)
	}
	options := portfoliotest.Options{Products: products, Seed: seed, Policy: policy, Release: version}
	portfolio, err := portfoliotest.Generate(tb.Context(), db, options)
	if err := errors.Join(err, db.Close()); err != nil {
		tb.Fatal(err)
	}
	if storetest.OnPostgres() {
		h.MustRun("restore", path)
	}
	return portfolio
}
