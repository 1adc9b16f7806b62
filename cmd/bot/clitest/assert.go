package clitest

import (
	"encoding/json"
	"strings"
	"testing"
)

// Want fails the test unless got equals want.
func Want[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// WantText fails the test unless got has all of the texts.
func WantText(tb testing.TB, what, got string, texts ...string) {
	tb.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			tb.Errorf("%s: %q is missing from:\n%.4000s", what, text, got)
		}
	}
}

// WantNoText fails the test if got has any of the texts.
func WantNoText(tb testing.TB, what, got string, texts ...string) {
	tb.Helper()
	for _, text := range texts {
		if strings.Contains(got, text) {
			tb.Errorf("%s: %q must not be in:\n%.4000s", what, text, got)
		}
	}
}

// HasAll reports whether content has all of the texts.
func HasAll(content string, texts ...string) bool {
	for _, text := range texts {
		if !strings.Contains(content, text) {
			return false
		}
	}
	return true
}

// CountFunc counts the items that match.
func CountFunc[T any](items []T, match func(T) bool) int {
	n := 0
	for _, item := range items {
		if match(item) {
			n++
		}
	}
	return n
}

// Decode decodes JSON, or ends the test.
func Decode[T any](tb testing.TB, text string) T {
	tb.Helper()
	var value T
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		tb.Fatalf("decode %.400q: %v", text, err)
	}
	return value
}
