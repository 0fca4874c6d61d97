package script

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
	Constructor: "constructor", Dynamic: true, BoundThis: true, Structural: true, Wildcard: "export",
	WholeExports: true, Tags: true, Widening: []string{"] =", "Object.", "Reflect.", ".prototype"},
	Rewiring:    "__proto__",
	Transparent: "Readonly Required Partial NonNullable Pick Omit Awaited",
	Opaque:      "ReturnType InstanceType Parameters Extract Exclude Function Object",
	Peeling:     "get pop shift at find deref",
	Keeping:     "filter slice concat values sort reverse",
}

// These lists are written by internal/lang/generate.
var (
	//go:embed names/globals.txt
	globalList string
	//go:embed names/inherited.txt
	inheritedList string
)

var (
	// scriptGlobals is the names that some runtime has. The rest are keywords to the
	// resolver, and what compilers and test tools add.
	scriptGlobals = xref.NamesIn(globalList, `arguments const intrinsic bigint React JSX Deno Bun cy Cypress __DEV__ _
		defineProps defineEmits defineExpose defineOptions defineSlots defineModel withDefaults`)
	// scriptInherited is the members that any object, function or enum may have.
	scriptInherited = xref.NamesIn(inheritedList)
)

// resolver resolves JavaScript, TypeScript and TSX, which import one another.
type resolver struct {
	xref.Defaults
	x         *xref.Index
	configs   xref.LazyMap[*tsconfig]
	manifests xref.LazyMap[*manifest]
	// workspaces maps the name of each package in the repository to its manifest.
	workspaces func() map[string]*manifest
}

func newResolver(x *xref.Index) xref.Resolver {
	s := &resolver{x: x}
	s.workspaces = sync.OnceValue(s.readWorkspaces)
	return s
}

func (*resolver) Rules() *xref.Rules                 { return &rules }
func (*resolver) Home(s *xref.Source, _ bool) string { return s.Path }

func (*resolver) ModuleName(p string) string {
	if name := strings.TrimSuffix(xref.Stem(p), ".d"); name != "index" {
		return name
	}
	return path.Base(path.Dir(p))
}

func (*resolver) Reach(d xref.Def) xref.Reach {
	symbols, own := d.Source.Symbols, xref.Reach{Prefix: d.Source.Path}
	switch {
	case d.Is(syntax.Private):
		return own
	case d.IsMember() || d.Scope == symbols.Exports || d.Owner() != nil:
		return xref.Reach{}
	case d.Kind == syntax.ImportDecl:
		return own
	}
	// A name leaves its file by an export, as a value, or from a script that is no module.
	escapes := slices.ContainsFunc(symbols.Exports.Decls, func(e *syntax.Decl) bool { return len(e.Values) > 0 && e.Values[0].LastName() == d.Name }) ||
		slices.ContainsFunc(symbols.RefsTo(d.Name), func(r syntax.Ref) bool { return r.Call == nil || d.Kind != syntax.FuncDecl })
	if escapes || !d.Local() && !isScriptModule(d.Source) {
		return xref.Reach{}
	}
	return own
}

func isScriptModule(s *xref.Source) bool {
	return len(s.Symbols.Exports.Decls) > 0 || isComponent(s.File.Language) ||
		slices.ContainsFunc(s.Symbols.Decls, func(d *syntax.Decl) bool { return d.Kind == syntax.ImportDecl && d.Scope == s.Symbols.Top })
}

// file finds the source that a path without a known extension means.
func (sc *resolver) file(p string) xref.Value {
	p = path.Clean(p)
	ext := path.Ext(p)
	base := strings.TrimSuffix(p, ext)
	var tries []string
	switch ext {
	case ".js":
		tries = []string{base + ".ts", base + ".tsx", p, base + ".jsx", base + ".d.ts"}
	case ".jsx":
		tries = []string{base + ".tsx", p}
	case ".mjs", ".cjs":
		tries = []string{base + ext[:2] + "ts", p, base + ".d" + ext[:2] + "ts"}
	case ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte":
		tries = []string{p}
	}
	for _, start := range []string{p, path.Join(p, "index")} {
		for _, ext := range []string{".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts"} {
			tries = append(tries, start+ext)
		}
	}
	absent := xref.Value{Kind: xref.Missing}
	for i, try := range tries {
		if sc.x.Exists(try) && (slices.ContainsFunc(tries[i+1:], sc.x.Exists) || sc.hasVariants(try)) {
			return xref.ModuleAt(try).Doubting("the import may mean another file of that name")
		} else if sc.x.Exists(try) {
			return xref.ModuleAt(try)
		}
		absent.Gaps = append(absent.Gaps, xref.Gap{Home: try})
	}
	all := sc.x.Tree.Paths()
	if sc.x.Exists(p) || standsFor(all, p) || ext == ".js" && standsFor(all, base) || standsFor(all, p+"/index") || strings.HasPrefix(p, "..") ||
		strings.ContainsAny(p, "?!#") || xref.ThirdParty(p) {
		return xref.Value{Kind: xref.Foreign} // an image, a style sheet, data, or a file for one platform
	}
	return absent
}

// hasVariants reports whether a build may pick another file for p, by its platform or its format.
func (sc *resolver) hasVariants(p string) bool {
	const variants xref.WordList = "ios android native web windows macos browser json coffee"
	stem := strings.TrimSuffix(p, path.Ext(p)) + "."
	return slices.ContainsFunc(xref.WithPrefix(sc.x.Tree.Paths(), stem), func(other string) bool { return variants.Has(xref.LeadingWord(other[len(stem):])) })
}

// standsFor reports whether some file that starts with p and a dot may be what a build imports for p.
func standsFor(all []string, p string) bool {
	const companions xref.WordList = "test tests spec e2e cy bench benchmark stories story module mock mocks fixture fixtures test-d"
	return slices.ContainsFunc(xref.WithPrefix(all, p+"."), func(other string) bool {
		kind, _, more := strings.Cut(other[len(p)+1:], ".")
		return !more || !companions.Has(kind)
	})
}

func (sc *resolver) Module(q *xref.Query, from *xref.Source, e *syntax.Expr) xref.Value {
	var v xref.Value
	switch name := e.Name; {
	case name == "":
		return xref.ModuleAt(from.Path)
	case name == "." || name == ".." || strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../"):
		target := path.Join(xref.Folder(from.Path), name)
		if v = sc.file(target); v.Kind != xref.IsModule {
			if m := sc.manifest(strings.TrimPrefix(target+"/", "./")); m != nil {
				v = sc.entry(m, ".")
			}
		}
		if config := sc.configFor(q, from.Path); v.Kind == xref.Missing && config != nil && config.rootDirs {
			v = v.Doubting("rootDirs may supply the file")
		} else if config != nil && config.suffixes {
			v = v.Doubting("moduleSuffixes may pick another file")
		}
	case name == "$lib" || strings.HasPrefix(name, "$lib/"):
		v = sc.svelteLib(q, from, name)
	default:
		if v = sc.aliased(q, from, name); v.Kind != xref.IsModule {
			if inPackage := sc.packaged(from, name); inPackage.Kind != xref.Foreign {
				v = inPackage
			}
		}
		if v.Kind == xref.Foreign && (strings.HasPrefix(name, "@/") || name[0] == '~' || name[0] == '#') && len(v.Gaps) == 0 && path.Ext(name) == "" {
			v = xref.Value{}
		}
	}
	if v.Kind == xref.Missing || v.Kind == xref.Unknown {
		q.LostImport(from, e.Name)
		v.Lost = true
	}
	return v
}

func (sc *resolver) InModule(q *xref.Query, from *xref.Source, m xref.Module, name string, space syntax.Space) xref.Value {
	if q.Skimming != "" && !q.Loaded(m.Path) {
		if text, err := q.Text(m.Path); err != nil || seemsToExport(text, name) {
			return xref.Value{}
		}
	}
	s := q.Load(m.Path)
	if s == nil {
		return xref.Value{Lost: true}
	}
	exports := s.Symbols.Exports
	declared, whole := exports.Lookup(name) != nil, exports.Lookup(syntax.WholeExport) != nil
	common := whole || xref.HasWord(s.File.Text, "exports")
	switch {
	case declared:
	case name == syntax.DefaultExport && isComponent(s.File.Language):
		return xref.Value{Kind: xref.Foreign} // the compiler makes it
	case name == syntax.DefaultExport && common:
		return q.Whole(xref.ModuleAt(m.Path))
	case whole:
		return sc.inWhole(q, from, s, name, space)
	}
	v := q.InScope(s, exports, &syntax.Expr{Name: name, Space: space})
	if v.Kind != xref.Missing || declared {
		return v
	}
	switch {
	case common && !slices.ContainsFunc(exports.Decls, func(d *syntax.Decl) bool { return d.Node.Kind() == "assignment_expression" }),
		strings.Contains(m.Path, ".d."), typedef(s, name), xref.HasWord(s.File.Text, "define("):
		return v.Doubting(m.Path + " may export it in another way")
	case sc.x.Exists(strings.TrimSuffix(m.Path, path.Ext(m.Path)) + ".d.ts"):
		return v.Doubting("a declaration file may provide it")
	}
	return v
}

// typedef reports whether a comment in s may declare a type called name.
func typedef(s *xref.Source, name string) bool {
	return xref.ContainsAny(s.File.Text, "@typedef", "@callback") && slices.ContainsFunc(s.Occurrences(name), syntax.Node.IsComment)
}

// inWhole looks name up in the value that has replaced the exports of s.
func (*resolver) inWhole(q *xref.Query, from, s *xref.Source, name string, space syntax.Space) xref.Value {
	key := xref.Lookup{Path: s.Path, Name: name}
	if q.Active[key] {
		return xref.Value{}
	}
	q.Active[key] = true
	defer delete(q.Active, key)
	whole := q.Whole(xref.ModuleAt(s.Path))
	v := xref.Value{}
	if whole.Kind == xref.Definition && whole.Defs[0].Members.Lookup(name) != nil {
		v = q.InType(from, whole, name, space)
	} else {
		v = q.Member(from, q.Content(whole), name, space)
	}
	if v.Kind != xref.Missing {
		return v
	}
	v.Gaps = append(slices.Clone(v.Gaps), xref.GapAt(s, s.Symbols.Exports, name))
	if d := whole.Defs; !typedef(s, name) && len(d) == 1 && d[0].Kind == syntax.ObjectDecl && !d[0].Members.Open && !s.Symbols.Exports.Open && !d[0].Node.HasError() {
		v.Doubt, v.On = whole.Doubt, nil // a plain list of exports
	}
	return v
}

// seemsToExport reports whether some line of text looks like an export of name.
func seemsToExport(text, name string) bool {
	for at := range xref.WordOffsets(text, name) {
		line := text[strings.LastIndexByte(text[:at], '\n')+1 : at]
		if strings.Contains(line, "export") || strings.TrimSpace(strings.TrimSuffix(line, "type ")) == "" && strings.HasPrefix(text[at+len(name):], ",") {
			return true
		}
	}
	return false
}

func (*resolver) Free(_ *xref.Query, from *xref.Source, e *syntax.Expr) xref.Value {
	v := xref.Value{Kind: xref.Foreign, Name: e.Name}
	if scriptGlobals.Has(e.Name) {
		return v
	}
	v.Gaps = []xref.Gap{xref.GapAt(from, from.Symbols.Top, e.Name)}
	if !isScriptModule(from) {
		v.Lost = !xref.Capitalised(e.Name)
		if path.Ext(from.Path) == ".js" {
			v.Doubt = "another script may declare it"
		}
	}
	return v
}

func (*resolver) Attached(q *xref.Query, t xref.Def, name string, _ syntax.Space) xref.Value {
	if members := t.Members.Lookup(name); members != nil {
		return q.Declared(t.Source, members) // a member of an enum is a type too
	}
	const everyObject xref.WordList = `toString toLocaleString valueOf hasOwnProperty isPrototypeOf propertyIsEnumerable __proto__
		constructor length call apply bind`
	v := xref.Value{Kind: xref.Missing}
	switch {
	case slices.ContainsFunc(t.Members.Lookup("constructor"), func(d *syntax.Decl) bool { return d.Values != nil }):
		v.Doubt = "the constructor may return another object"
	case xref.ContainsAny(strings.ReplaceAll(t.Node.Text(), `"`, "'"), "'"+name+"'(", "'"+name+"' =", "'"+name+"']"):
		v.Doubt = t.Name + " may declare it in quotes"
	case scriptInherited.Has(name) && (t.Node.Kind() == "enum_declaration" || everyObject.Has(name)):
		v.Doubt = "every object or function has a member of that name"
	case strings.Contains(t.Node.Text(), "this[") || strings.Contains(t.Source.File.Text, ".prototype[") || strings.Contains(t.Node.Text(), "new Proxy"):
		v.Doubt = t.Name + " may gain members as it runs"
	}
	return v
}
