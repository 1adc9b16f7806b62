package spell_test

import (
	"strings"
	"testing"

	"prodsec/rules/spell"
)

// The search index stores these results, so they must not change.
func TestWordsAndStems(t *testing.T) {
	for _, tt := range []struct{ text, words, stems string }{
		{"Blocks, blocked: BLOCKING", "blocks blocked blocking", "block block block"},
		{"Dana's policies aren’t ready", "dana policies are not ready", "dana polici are not readi"},
		{"c++_sdk-4.2.cdx.json", "c++ sdk 4.2 cdx json", "c++ sdk 4.2 cdx json"},
		{"Cafe\u0301", "café", "café"},
	} {
		words := spell.Words(tt.text)
		if got := strings.Join(words, " "); got != tt.words {
			t.Errorf("words of %q: got %q, want %q", tt.text, got, tt.words)
		}

		var stems []string
		for _, word := range words {
			stems = append(stems, spell.Stem(word))
		}
		if got := strings.Join(stems, " "); got != tt.stems {
			t.Errorf("stems of %q: got %q, want %q", tt.text, got, tt.stems)
		}
	}
}

func TestIsSlip(t *testing.T) {
	for typed, want := range map[string]bool{
		"gatway":   true,
		"gaetway":  true,
		"gatewya":  true,
		"agteway":  false,
		"gatewa1":  false,
		"getawayz": false,
	} {
		if got := spell.IsTypo(typed, "gateway"); got != want {
			t.Errorf("%s: got %v, want %v", typed, got, want)
		}
	}
}
