package clitest

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// ProjectPath makes a path from the project's root absolute. It works in the tests of any package.
func ProjectPath(tb testing.TB, path string) string {
	tb.Helper()
	dir, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return filepath.Join(dir, path)
		}
	}
	tb.Fatal("no folder above the test has a go.mod")
	return ""
}

// ReadFile returns a file's content, or ends the test.
func ReadFile(tb testing.TB, path string) string {
	tb.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(content)
}

// Gunzip unpacks a file into a temporary folder, and returns the new file's path.
func Gunzip(tb testing.TB, packed string) string {
	tb.Helper()
	reader, err := gzip.NewReader(strings.NewReader(ReadFile(tb, packed)))
	if err != nil {
		tb.Fatal(err)
	}
	content, err := io.ReadAll(reader)
	if err != nil {
		tb.Fatal(err)
	}

	path := filepath.Join(tb.TempDir(), strings.TrimSuffix(filepath.Base(packed), ".gz"))
	if err := os.WriteFile(path, content, 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

// PublicData returns the folder of real SBOMs and advisories, and the paths of those SBOMs.
// They are other people's work and not part of the project, so the test is skipped without them.
func PublicData(tb testing.TB) (dir string, sboms []string) {
	tb.Helper()
	dir = ProjectPath(tb, "../shared/data")
	all, err := filepath.Glob(filepath.Join(dir, "sboms/*"))
	if err != nil {
		tb.Fatal(err)
	}
	sboms = slices.DeleteFunc(all, func(path string) bool { return strings.HasSuffix(path, ".expected.json") })
	if len(sboms) == 0 {
		tb.Skip("the real SBOMs are not in", dir)
	}
	return dir, sboms
}
