package java

import (
	_ "embed" // for the lists of names
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

var rules = xref.Rules{
	Constructor: syntax.Initializer, ImplicitThis: true, Overloads: true,
	Siblings:   "kt scala groovy proto thrift",
	InertBases: "Object Serializable Cloneable Comparable Iterable AutoCloseable Closeable Runnable",
	Peeling:    "get remove poll peek pop take next orElse orElseThrow getFirst getLast first last join computeIfAbsent getOrDefault",
	Keeping:    "iterator stream filter findFirst findAny values subList",
}

// implicit reports whether the type t has a member without declaring it.
func implicit(t *syntax.Decl, name string) bool {
	const ofObjects xref.WordList = "clone equals finalize getClass hashCode notify notifyAll toString wait class length"
	const ofEnums xref.WordList = "values valueOf name ordinal compareTo getDeclaringClass describeConstable"
	return ofObjects.Has(name) || ofEnums.Has(name) && t.Node.Kind() != "class_declaration"
}

//go:embed names/classes.txt
var classList string // written by internal/lang/generate

// javaClasses is the classes of the base module, with their packages. The rest are newer than the list.
var javaClasses = xref.NamesIn(classList, "java.lang.IO java.lang.MatchException java.lang.ScopedValue java.lang.StableValue java.lang.WrongThreadException")

type resolver struct {
	xref.Defaults
	x *xref.Index
	// classes maps a class's simple name to the files that are called after it.
	classes func() map[string][]string
}

func newResolver(x *xref.Index) xref.Resolver {
	j := &resolver{x: x}
	j.classes = sync.OnceValue(func() map[string][]string {
		classes := map[string][]string{}
		for _, p := range x.Files(j) {
			classes[xref.Stem(p)] = append(classes[xref.Stem(p)], p)
		}
		return classes
	})
	return j
}

func (*resolver) Rules() *xref.Rules                 { return &rules }
func (*resolver) Home(s *xref.Source, _ bool) string { return s.Symbols.Package }
func (*resolver) ModuleName(p string) string         { return xref.Stem(p) }

func (*resolver) Reach(d xref.Def) xref.Reach {
	if d.Is(syntax.Private) || d.Kind == syntax.ImportDecl {
		return xref.Reach{Prefix: d.Source.Path}
	}
	return xref.Reach{}
}

func (*resolver) Module(_ *xref.Query, _ *xref.Source, e *syntax.Expr) xref.Value {
	return xref.ModuleAt(e.Name)
}

func (j *resolver) InModule(q *xref.Query, from *xref.Source, m xref.Module, name string, _ syntax.Space) xref.Value {
	files := slices.Clone(j.classes()[name])
	slices.SortStableFunc(files, func(a, b string) int { return xref.SharedFolders(b, from.Path) - xref.SharedFolders(a, from.Path) })
	files = slices.DeleteFunc(files, func(p string) bool {
		if m.Path == "" {
			return xref.Folder(p) != xref.Folder(from.Path)
		}
		if strings.HasSuffix("/"+path.Dir(p), "/"+strings.ReplaceAll(m.Path, ".", "/")) {
			return false
		}
		text, _ := q.Text(p) // an unreadable file is in no package
		return !strings.Contains(text, "package "+m.Path+";")
	})
	if len(files) == 0 {
		if !xref.Capitalised(name) {
			return xref.ModuleAt(m.Path + "." + name)
		}
		if slices.Contains(everyday, m.Path) && isEveryday(name) && !javaClasses.Has(m.Path+"."+name) {
			return xref.Value{Kind: xref.Missing}
		}
		return xref.Value{Kind: xref.Foreign, Name: name, Gaps: []xref.Gap{{Home: m.Path, Name: name}}}
	}
	if q.Skimming != "" && !q.Loaded(files[0]) && q.Mentions(files[0], q.Skimming) {
		return xref.Value{}
	}
	s := q.Load(files[0])
	if s == nil {
		return xref.Value{Lost: true}
	}
	decls := slices.DeleteFunc(slices.Clone(s.Symbols.Top.Lookup(name)), func(d *syntax.Decl) bool { return d.Kind != syntax.TypeDecl })
	if len(decls) == 0 {
		return xref.Value{}
	}
	if len(files) > 1 {
		return q.Declared(s, decls).Doubting("several files declare that class")
	}
	return q.Declared(s, decls)
}

func (j *resolver) Free(q *xref.Query, from *xref.Source, e *syntax.Expr) xref.Value {
	if !xref.Capitalised(e.Name) && e.Space != syntax.FuncSpace && xref.WordList("com org net io java javax").Has(e.Name) {
		return xref.ModuleAt(e.Name)
	}
	if e.Space == syntax.FuncSpace || !xref.Capitalised(e.Name) {
		return xref.Value{Kind: xref.Missing, Gaps: []xref.Gap{{Home: from.Path, Name: e.Name}}}
	}
	v := j.InModule(q, from, xref.Module{Path: from.Symbols.Package}, e.Name, e.Space)
	if javaClasses.Has("java.lang." + e.Name) {
		v.Gaps = nil
	}
	return v
}

func (*resolver) Attached(_ *xref.Query, t xref.Def, name string, _ syntax.Space) xref.Value {
	if len(t.Bases) > 0 && xref.WordList("iterator forEach spliterator close run").Has(name) || t.Node.Kind() == "annotation_type_declaration" && name == "annotationType" {
		return xref.Value{Kind: xref.Missing, Doubt: "a base type outside the repository may provide it"}
	}
	if implicit(t.Decl, name) {
		return xref.Value{Kind: xref.Missing, Doubt: "every such type has a member of that name"}
	}
	return xref.Value{Kind: xref.Missing}
}
