package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Another module cannot name an internal type, so it could not use such a signature.
func TestNoInternalTypeIsExported(t *testing.T) {
	var files []string
	for _, dir := range []string{"collect", "packets", "verify", "assess", "judge", "reasoning", "reasoning/*"} {
		found, err := filepath.Glob("../../" + dir + "/*.go")
		if err != nil || len(found) == 0 {
			t.Fatalf("%s has no files: %v", dir, err)
		}
		files = append(files, slices.DeleteFunc(found, func(name string) bool { return strings.HasSuffix(name, "_test.go") })...)
	}
	for _, name := range files {
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		internal := map[string]bool{}
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			internal[path.Base(imported)] = strings.Contains(imported, "/internal/")
		}
		ast.FileExports(file)
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				return n.Recv == nil || ast.IsExported(strings.TrimPrefix(types.ExprString(n.Recv.List[0].Type), "*"))
			case *ast.BlockStmt:
				return false
			case *ast.ValueSpec: // a variable may take its value from anywhere
				n.Values = nil
			case *ast.SelectorExpr:
				if internal[types.ExprString(n.X)] {
					t.Errorf("%s exports %s", positions.Position(n.Pos()), types.ExprString(n))
				}
			}
			return true
		})
	}
}
