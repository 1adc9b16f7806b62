package toolstest

import (
	"testing"

	"prodsec/tools/portfoliotest"
)

// Varied returns a fixture with a generated portfolio of so many products. See [portfoliotest].
func Varied(tb testing.TB, products int, seed uint64) (*Fixture, portfoliotest.Portfolio) {
	tb.Helper()
	f := Empty(tb)
	options := portfoliotest.Options{Products: products, Seed: seed, Policy: f.Settings.Policy}
	portfolio, err := portfoliotest.Generate(tb.Context(), f.DB, options)
	if err != nil {
		tb.Fatal(err)
	}
	return f, portfolio
}
