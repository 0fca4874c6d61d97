package python

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

var rules = xref.Rules{
	Constructor: "__init__", Dynamic: true, ClassBodyScope: true, Wildcard: "import *", ExportList: "__all__",
	Transparent: "Final ClassVar Annotated Type type Required NotRequired",
	Opaque:      "Any object Self Callable",
	InertBases: "object Generic Protocol ABC Exception ValueError RuntimeError Mapping MutableMapping Sequence Iterable Iterator dict list " +
		"str int Enum IntEnum StrEnum Flag IntFlag NamedTuple BaseModel",
	InertHomes: "abc collections enum pydantic typing typing_extensions",
	Widening:   []string{"setattr", "__dict__", "vars(", "_wrapper("},
	Rewiring:   "__bases__ __defaults__ __kwdefaults__ __code__",
	Peeling:    "get pop popleft result",
	Keeping:    "copy values",
}

type resolver struct {
	xref.Defaults
	x *xref.Index
	// packageRoots maps the name of a top-level package to the folders that hold one.
	packageRoots func() map[string][]string
}

func newResolver(x *xref.Index) xref.Resolver {
	return &resolver{x: x, packageRoots: sync.OnceValue(func() map[string][]string {
		roots := map[string][]string{}
		for _, p := range x.FilesCalled("__init__.py") {
			if dir := xref.Folder(p); dir != "" && !x.Exists(xref.ParentFolder(dir)+"__init__.py") {
				roots[path.Base(dir)] = append(roots[path.Base(dir)], xref.ParentFolder(dir))
			}
		}
		return roots
	})}
}

func (*resolver) Rules() *xref.Rules                 { return &rules }
func (*resolver) Home(s *xref.Source, _ bool) string { return s.Path }

func (*resolver) ModuleName(p string) string {
	if xref.Stem(p) == "__init__" {
		return path.Base(path.Dir(p))
	}
	return xref.Stem(p)
}

func (*resolver) Reach(d xref.Def) xref.Reach {
	private := d.IsMember() && strings.HasPrefix(d.Name, "__") && !strings.HasSuffix(d.Name, "__")
	if private || d.Kind == syntax.ImportDecl && xref.Stem(d.Source.Path) != "__init__" {
		return xref.Reach{Prefix: d.Source.Path}
	}
	return xref.Reach{}
}

// at finds the module whose path, less any extension, is p. A package without
// an __init__.py is its folder.
func (py *resolver) at(p string) xref.Value {
	for _, suffix := range []string{"/__init__.py", ".py", "/__init__.pyi", ".pyi"} {
		if file := strings.TrimPrefix(p+suffix, "/"); py.x.Exists(file) {
			return xref.ModuleAt(file)
		}
	}
	if p == "" || len(xref.WithPrefix(py.x.Files(py), p+"/")) > 0 {
		return xref.ModuleAt(strings.TrimPrefix(p+"/", "/"))
	}
	if len(xref.WithPrefix(py.x.Tree.Paths(), p+".")) > 0 {
		return xref.Value{Kind: xref.Foreign} // an extension module, or a template for one
	}
	return xref.Value{Kind: xref.Missing, Gaps: []xref.Gap{{Home: p + ".py"}, {Home: p + "/__init__.py"}}}
}

func isPackage(m xref.Module) bool {
	return xref.Folder(m.Path) == m.Path || xref.Stem(m.Path) == "__init__"
}

func (py *resolver) Module(q *xref.Query, from *xref.Source, e *syntax.Expr) xref.Value {
	dotted := strings.TrimLeft(e.Name, ".")
	parts := strings.FieldsFunc(dotted, func(r rune) bool { return r == '.' })
	var v xref.Value
	if levels, above := len(e.Name)-len(dotted), xref.FoldersAbove(from.Path); levels > len(above) || e.Name == "" {
		return xref.Value{Lost: true}
	} else if levels > 0 {
		v = py.at(strings.TrimSuffix(above[levels-1], "/"))
	} else {
		v, parts = py.topLevel(from, parts[0]), parts[1:]
	}
	for _, part := range parts {
		if v.Kind != xref.IsModule {
			break
		}
		parent := v.Module
		if v = py.at(xref.Folder(parent.Path) + part).Doubting(v.Doubt); !isPackage(parent) {
			return xref.Value{}
		}
		if v.Kind == xref.Missing && dotted == e.Name && xref.Folder(parent.Path) == parent.Path {
			v.Kind = xref.Foreign // another distribution may share a namespace package
		} else if v.Kind == xref.Missing && q.Mentions(parent.Path, "__path__") && xref.Folder(parent.Path) != parent.Path {
			v = v.Doubting("the package extends its path")
		}
	}
	if v.Kind == xref.Missing {
		q.LostImport(from, e.Name)
		v.Lost = true
	}
	return v
}

// topLevel finds the first name of an absolute import.
func (py *resolver) topLevel(from *xref.Source, name string) xref.Value {
	outside := xref.Value{Kind: xref.Foreign, Name: name}
	if pythonStandard.Has(name) {
		return outside
	}
	var namespace xref.Value
	var found []xref.Value
	for _, dir := range xref.FoldersAbove(from.Path) {
		if dir != "" && py.x.Exists(dir+"__init__.py") {
			continue
		}
		for _, root := range []string{dir, dir + "src/"} {
			switch v := py.at(root + name); {
			case v.Kind != xref.IsModule:
				outside.Gaps = append(outside.Gaps, v.Gaps...)
			case v.Module.Path == from.Path && !isPackage(v.Module):
			case xref.Folder(v.Module.Path) != v.Module.Path:
				found = append(found, v)
			case namespace.Kind == xref.Unknown:
				namespace = v
			}
		}
	}
	if found != nil {
		beside := py.at(xref.Folder(from.Path) + name)
		if beside.Kind == xref.IsModule && beside.Module.Path != from.Path && !isPackage(beside.Module) && xref.HasWord(from.File.Text, "__main__") {
			found = append(found, beside)
		}
		if slices.ContainsFunc(found, func(v xref.Value) bool { return v.Module != found[0].Module }) {
			return found[0].Doubting("which module of that name it imports depends on how it is run")
		}
		return found[0]
	}
	roots := slices.DeleteFunc(slices.Clone(py.packageRoots()[name]), func(root string) bool { return lang.IsFixture(root) })
	if len(roots) == 0 {
		if namespace.Kind == xref.IsModule {
			return namespace
		}
		return outside
	}
	nearest := slices.MaxFunc(roots, func(a, b string) int { return xref.SharedFolders(a, from.Path) - xref.SharedFolders(b, from.Path) })
	project := strings.TrimSuffix(nearest, "src/")
	installable := slices.ContainsFunc([]string{"pyproject.toml", "setup.py", "setup.cfg"}, func(file string) bool { return py.x.Exists(project + file) })
	if beside := py.at(xref.Folder(from.Path) + name); beside.Kind == xref.IsModule && beside.Module.Path != from.Path {
		return beside.Doubting("the file imports its neighbour only when run as a script")
	}
	if len(roots) > 1 || !installable {
		return py.at(nearest + name).Doubting("which package of that name it imports is a guess")
	}
	return py.at(nearest + name)
}

func (py *resolver) InModule(q *xref.Query, _ *xref.Source, m xref.Module, name string, space syntax.Space) xref.Value {
	var inner xref.Value
	if isPackage(m) {
		inner = py.at(xref.Folder(m.Path) + name)
		if xref.Folder(m.Path) == m.Path {
			if inner.Kind == xref.Missing {
				inner.Kind = xref.Foreign
			}
			return inner
		}
	}
	s, v := q.Open(m.Path, name)
	if key := (xref.Lookup{Path: m.Path, Name: name}); s != nil && !q.Active[key] {
		// A package that imports its own submodule comes back here.
		q.Active[key] = true
		v = q.InFile(s, s.Symbols.Top, name, space)
		delete(q.Active, key)
		if v.Kind == xref.Missing && (s.Symbols.Top.Lookup("__getattr__") != nil || strings.HasPrefix(name, "__")) {
			v = v.Doubting(m.Path + " may provide names as it runs")
		}
	} else if s != nil {
		v = xref.Value{Kind: xref.Missing}
	}
	switch {
	case v.Found() || v.Kind == xref.Foreign:
		return v
	case inner.Kind == xref.IsModule || inner.Kind == xref.Foreign:
		return inner
	case v.Kind == xref.Missing && path.Ext(m.Path) == ".pyi":
		v = v.Doubting("a stub may leave names out")
	}
	if v.Kind == xref.Missing {
		v.Gaps = slices.Concat(v.Gaps, inner.Gaps)
	}
	return v
}

func (*resolver) Free(_ *xref.Query, from *xref.Source, e *syntax.Expr) xref.Value {
	if pythonBuiltins.Has(e.Name) || strings.HasPrefix(e.Name, "__") {
		return xref.Value{Kind: xref.Foreign, Name: e.Name}
	}
	return xref.Value{Kind: xref.Missing, Gaps: []xref.Gap{xref.GapAt(from, from.Symbols.Top, e.Name)}}
}

func hasSlot(t xref.Def, name string) bool {
	return slices.ContainsFunc(t.Members.Lookup("__slots__"), func(d *syntax.Decl) bool { return xref.HasWord(d.Node.Text(), name) })
}

func (*resolver) Attached(_ *xref.Query, t xref.Def, name string, _ syntax.Space) xref.Value {
	v := xref.Value{Kind: xref.Missing}
	switch text := t.Node.Text(); {
	case strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__"):
		v.Doubt = "every object has special methods"
	case strings.HasPrefix(name, "_") && strings.Contains(name[1:], "__"):
		v.Doubt = "it may be the mangled name of a private member"
	case name == "mro", len(t.Bases) > 0 && (pythonInherited.Has(name) || strings.HasPrefix(name, "model_") || len(name) > 2 && name[0] == '_' && name[len(name)-1] == '_'):
		v.Doubt = "a base type outside the repository may provide it"
	case hasSlot(t, name):
		v.Doubt = "it is one of the class's slots"
	case t.Members.Lookup("__getattr__") != nil, t.Members.Lookup("__getattribute__") != nil,
		t.Members.Lookup("__get__") != nil, t.Members.Lookup("__new__") != nil,
		xref.ContainsAny(text, "setattr(", "__setattr__(", ".__dict__", ".__class__ =", "vars()", "locals()", "exec(", "_ignore_", `"allow"`, "'allow'", ".allow"):
		v.Doubt = t.Name + " may provide attributes as it runs"
	}
	return v
}
