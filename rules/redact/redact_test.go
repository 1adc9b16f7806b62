package redact

import (
	"runtime"
	"strings"
	"testing"
)

func mustNew(t *testing.T, text string) Text {
	t.Helper()
	compiled, err := New(text)
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func TestErase(t *testing.T) {
	text := mustNew(t, " Open  <Sesame> & \"co\"\n")
	if text.Clue() != "sesame" {
		t.Fatalf("the clue is %q", text.Clue())
	}
	for value, want := range map[string]string{
		"say OPEN\n<sesame> & \"co\"!":                            "say [redacted]!",
		`{"a":["x open \u003cSesame\u003e \u0026 \"co\""],"n":1}`: `{"a":["x [redacted]"],"n":1}`,
		`{"args":"{\"t\":\"open <sesame> & \\\"co\\\"\"}"}`:       `{"args":"{\"t\":\"[redacted]\"}"}`,
		`{"cut": "open \u003csesame\u003e \u0026 \"co\" and…`:     `{"cut": "[redacted] and…`,
		`{"other": "open sesame", "kept": "\u00e9"}`:              `{"other": "open sesame", "kept": "\u00e9"}`,
	} {
		if got := text.EraseFromArguments(value); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAFileIsSearchedInEachEncoding(t *testing.T) {
	name := mustNew(t, "Jürgen Müßig")
	const windows1252 = "J\xfcrgen M\xfc\xdfig"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(windows1252, ""), "\x00") + "\x00"
	for _, file := range []string{"jürgen müßig", windows1252, `"J\u00fcrgen M\u00FC\u00dfig"`, utf16} {
		if !name.In([]byte(file)) {
			t.Errorf("not found in %q", file)
		}
	}
}

func TestAFileIsSearchedWithoutACopy(t *testing.T) {
	name := mustNew(t, "Jürgen Müßig")
	filler := strings.Repeat("some words ", 100_000)
	for ending, want := range map[string]bool{"nobody": false, "Zo\xeb": false, "J\xfcrgen M\xfc\xdfig": true} {
		file := []byte(filler + ending)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		found := name.In(file)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; found != want || allocated > uint64(len(file)/2) {
			t.Errorf("ending in %q: found is %v, and it took %d bytes", ending, found, allocated)
		}
	}
}

func TestARecordKeepsItsMeaning(t *testing.T) {
	text := mustNew(t, "2027")
	const record = `{"id":"EVD-2027","2027":"2027-01-04T08:00:00Z","reason":"in 2027"}`
	if got := text.EraseFromRecord(record); got != strings.Replace(record, "in 2027", "in "+Mark, 1) {
		t.Error(got)
	}
	for _, short := range []string{"abc", " a b\n", "redact"} {
		if _, err := New(short); err == nil {
			t.Errorf("%q was taken", short)
		}
	}
}
