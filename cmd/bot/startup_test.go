package main

import (
	"go/ast"
	"go/types"
	"testing"

	"prodsec/rules/lazyregexp"
)

// This package imports all the others, so every expression has been declared.
func TestEveryLazyRegexpCompiles(t *testing.T) {
	if err := lazyregexp.CheckAll(); err != nil {
		t.Error(err)
	}
}

func TestNothingIsCompiledAtStartUp(t *testing.T) {
	instead := map[string]string{"regexp.MustCompile": "lazyregexp.New", "template.Must": "sync.OnceValue"}
	for _, f := range readSource(t) {
		if isTestSupport(f.pkg()) {
			continue
		}
		ast.Inspect(f.syntax, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl, *ast.FuncLit:
				return false
			case *ast.CallExpr:
				if called := types.ExprString(node.Fun); instead[called] != "" {
					t.Errorf("%s calls %s when any command starts: use %s", f.path, called, instead[called])
				}
			}
			return true
		})
	}
}
