package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// root is the project's root, from this package's folder.
const root = "../.."

// A sourceFile is a Go file that is not a test.
type sourceFile struct {
	path   string // from the project's root, with slashes
	syntax *ast.File
}

// readSource parses every Go file of the project that is not a test.
func readSource(t *testing.T) []sourceFile {
	t.Helper()
	var files []sourceFile
	visit := func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && name != root && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}

		syntax, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		relative := strings.TrimPrefix(filepath.ToSlash(name), root+"/")
		files = append(files, sourceFile{path: relative, syntax: syntax})
		return nil
	}
	if err := filepath.WalkDir(root, visit); err != nil {
		t.Fatal(err)
	}
	if len(files) == 0 {
		t.Fatal("found no Go files")
	}
	return files
}

// pkg returns the file's package, as a folder from the project's root.
func (f sourceFile) pkg() string { return path.Dir(f.path) }

// imports returns the project's packages that the file imports, as folders, and the paths of all others.
func (f sourceFile) imports() (ours, others []string) {
	for _, spec := range f.syntax.Imports {
		imported := strings.Trim(spec.Path.Value, `"`)
		if folder, ok := strings.CutPrefix(imported, "prodsec/"); ok {
			ours = append(ours, folder)
		} else {
			others = append(others, imported)
		}
	}
	return ours, others
}

// subjectFolders returns the folders under tools that cmd/bot/subjects imports.
func subjectFolders(t *testing.T, files []sourceFile) []string {
	t.Helper()
	var folders []string
	for _, f := range files {
		if f.pkg() == "cmd/bot/subjects" {
			ours, _ := f.imports()
			folders = append(folders, ours...)
		}
	}
	folders = slices.DeleteFunc(folders, func(folder string) bool { return path.Dir(folder) != "tools" })
	if len(folders) == 0 {
		t.Fatal("found no subjects")
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// folderOf returns the nearest of the folders that is pkg or holds it, or "" if there is none.
func folderOf(pkg string, folders []string) string {
	for ; pkg != "."; pkg = path.Dir(pkg) {
		if slices.Contains(folders, pkg) {
			return pkg
		}
	}
	return ""
}

// isTestSupport reports whether a package is only for tests, such as bot/slacktest.
func isTestSupport(pkg string) bool { return strings.HasSuffix(pkg, "test") }
