package main

import (
	"go/ast"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"prodsec/cmd/bot/clitest"
	"prodsec/cmd/bot/subjects"
	"prodsec/tools"
)

// A declaration is a call of [tools.Define] in the source.
type declaration struct {
	name    string
	pkg     string
	hasCard bool
}

// findDeclarations returns the product's tools, but for the gate's own. It reads the source, because a
// [tools.Definition] does not say which folder it is from.
func findDeclarations(files []sourceFile) []declaration {
	var found []declaration
	for _, f := range files {
		if isTestSupport(f.pkg()) {
			continue
		}
		for node := range ast.Preorder(f.syntax) {
			call, ok := node.(*ast.CallExpr)
			if !ok || types.ExprString(call.Fun) != "tools.Define" {
				continue
			}
			fields := literalFields(call.Args[0])
			found = append(found, declaration{
				name:    strings.Trim(fields["Name"], `"`),
				pkg:     f.pkg(),
				hasCard: fields["Card"] != "",
			})
		}
	}
	return found
}

// literalFields returns the source text of each field of a struct literal, by name.
func literalFields(expr ast.Expr) map[string]string {
	literal, ok := expr.(*ast.CompositeLit)
	if !ok {
		return nil
	}
	fields := map[string]string{}
	for _, element := range literal.Elts {
		if field, ok := element.(*ast.KeyValueExpr); ok {
			fields[types.ExprString(field.Key)] = types.ExprString(field.Value)
		}
	}
	return fields
}

func TestOnlySubjectsDeclareToolsAndEachIsServed(t *testing.T) {
	files := readSource(t)
	folders := subjectFolders(t, files)
	served := subjects.Tools("", nil)
	for _, d := range findDeclarations(files) {
		if !slices.Contains(folders, d.pkg) {
			t.Errorf("%s declares %s, and is not in cmd/bot/subjects", d.pkg, d.name)
		}
		if !slices.ContainsFunc(served, func(tool tools.Definition) bool { return tool.Name == d.name }) {
			t.Errorf("%s declares %s, and its Tools function leaves it out", d.pkg, d.name)
		}
	}
}

func TestToolAndFormNamesAreUnique(t *testing.T) {
	_, gate := clitest.NewHarness(t, "").Gate()
	isTool := map[string]bool{}
	toolOfForm := map[string]string{}
	for _, tool := range gate.Definitions() {
		if isTool[tool.Name] {
			t.Errorf("two tools are named %s", tool.Name)
		}
		isTool[tool.Name] = true

		for _, form := range tool.Forms {
			if other, ok := toolOfForm[form.Name]; ok {
				t.Errorf("%s and %s both have a form named %s", other, tool.Name, form.Name)
			}
			toolOfForm[form.Name] = tool.Name
		}
	}
}

func TestEveryCardAndFormHasAGoldenFile(t *testing.T) {
	declarations := map[string]declaration{}
	for _, d := range findDeclarations(readSource(t)) {
		declarations[d.name] = d
	}

	for _, tool := range subjects.Tools("", nil) {
		d, ok := declarations[tool.Name]
		if !ok {
			t.Errorf("found no call of tools.Define with Name: %q", tool.Name)
			continue
		}
		if d.hasCard && !hasGolden(t, d.pkg, tool.Name) {
			t.Errorf("%s has no golden file for the card of %s: use toolstest's GoldenCall", d.pkg, tool.Name)
		}
		if tool.Class == tools.Write && !hasGolden(t, d.pkg, tool.Name+".proposal") {
			t.Errorf("%s has no golden file for a proposal of %s: use toolstest's GoldenProposal", d.pkg, tool.Name)
		}
		for _, form := range tool.Forms {
			if !hasGolden(t, d.pkg, "form."+form.Name) {
				t.Errorf("%s has no golden file for the form %s: use toolstest's GoldenForm", d.pkg, form.Name)
			}
		}
	}
}

// hasGolden reports whether the subject has NAME.txt or NAME.VARIANT.txt. A proposal does not count as a variant.
func hasGolden(t *testing.T, subject, name string) bool {
	t.Helper()
	return slices.ContainsFunc(glob(t, subject, "testdata/cards", name+".*"), func(file string) bool {
		return !strings.HasPrefix(filepath.Base(file), name+".proposal.")
	})
}

func TestEverySubjectHasATableOfRights(t *testing.T) {
	for _, subject := range subjectFolders(t, readSource(t)) {
		found := glob(t, subject, "rights_test.go")
		if len(found) == 0 || !strings.Contains(clitest.ReadFile(t, found[0]), "CheckRights(") {
			t.Errorf("%s needs a rights_test.go that calls toolstest's CheckRights", subject)
		}
	}
}

// glob matches a pattern from the project's root.
func glob(t *testing.T, pattern ...string) []string {
	t.Helper()
	matches, err := filepath.Glob(filepath.Join(root, path.Join(pattern...)))
	if err != nil {
		t.Fatal(err)
	}
	return matches
}
