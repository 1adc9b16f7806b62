// Package cardtest compares cards and forms with golden files, so that a change of wording shows in a diff.
//
// To write a package's golden files again, run its tests with -update.
package cardtest

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"prodsec/tools/card"
)

var update = flag.Bool("update", false, "write the golden files instead of comparing with them")

// Golden compares cards with testdata/cards/NAME.txt. A tool's cards use toolstest instead, which also checks buttons.
func Golden(tb testing.TB, name string, cards ...card.Card) {
	tb.Helper()
	GoldenText(tb, name, Text(cards...))
}

// GoldenText is [Golden] for text from [Text] or [FormText], in which the test has masked what varies.
func GoldenText(tb testing.TB, name, got string) {
	tb.Helper()
	path := filepath.Join("testdata", "cards", name+".txt")
	if *update {
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			tb.Fatal(err)
		}
		return
	}

	want, err := os.ReadFile(path)
	if err != nil {
		tb.Fatalf("%v (run the test with -update to write it)", err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		tb.Errorf("%s differs (-want +got). If the change is meant, run the test with -update.\n%s", path, diff)
	}
}

// Buttons returns every button of a card.
func Buttons(c card.Card) []card.Action {
	var all []card.Action
	for _, section := range c.Sections {
		for _, line := range section.Lines {
			all = append(all, line.Actions...)
		}
		all = append(all, section.Actions...)
	}
	return append(all, c.Actions...)
}
