package all

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestKindsStayInLang fails on code elsewhere that reads a node by its grammar's
// names. It may only compare two kinds, or use one as a map's key.
func TestKindsStayInLang(t *testing.T) {
	const root = "../../.."
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(filepath.ToSlash(path), root+"/")
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == "internal/lang" || entry.Name() == "testdata" || entry.Name() == ".git"):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || name == "internal/syntax/node.go" || name == "internal/syntax/role.go":
			return nil
		}
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil || !readsTrees(name, file) {
			return err
		}
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.BinaryExpr:
				return method(n.X) != "Kind" || method(n.Y) != "Kind"
			case *ast.IndexExpr:
				return method(n.Index) != "Kind"
			case *ast.CallExpr:
				if slices.Contains([]string{"Kind", "Field", "Fields", "FieldName", "ChildOfKind"}, method(n)) {
					t.Errorf("%s:%d: %s belongs in internal/lang; ask for a role or a slot", name, files.Position(n.Pos()).Line, method(n))
				}
			}
			return true
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func readsTrees(name string, file *ast.File) bool {
	within := func(path string) bool {
		return slices.ContainsFunc([]string{"syntax", "xref", "checks"}, func(pkg string) bool { return strings.Contains(path, "internal/"+pkg) })
	}
	return name != "internal/syntax/grammar.go" && (within(name) || slices.ContainsFunc(file.Imports, func(i *ast.ImportSpec) bool { return within(i.Path.Value) }))
}

// method is the name of the method that e calls, or "".
func method(e ast.Expr) string {
	call, ok := e.(*ast.CallExpr)
	if !ok {
		return ""
	}
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return ""
	}
	if pkg, ok := selector.X.(*ast.Ident); ok && (pkg.Name == "strings" || pkg.Name == "bytes") {
		return ""
	}
	return selector.Sel.Name
}
