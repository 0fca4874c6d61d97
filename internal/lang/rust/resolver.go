package rust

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
	SealedModules: true, Wildcard: "::*",
	Transparent: "Box Rc Arc Pin Cow Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard LazyLock Lazy",
	InertBases:  "Send Sync Sized Copy Debug Unpin",
	Peeling:     "unwrap expect unwrap_or unwrap_or_else unwrap_or_default borrow borrow_mut into_inner get_or_init",
	Keeping: `as_ref as_mut as_deref as_deref_mut as_slice clone cloned copied take iter iter_mut into_iter get get_mut first last
		pop next find filter rev skip lock read write ok ok_or ok_or_else map_err context with_context values drain`,
}

const (
	// rustCommonMethods come from derives and from the standard library's blanket impls.
	rustCommonMethods xref.WordList = `clone clone_from default fmt eq ne cmp partial_cmp lt le gt ge max min clamp hash from into try_from
		try_into to_string to_owned borrow borrow_mut as_ref as_mut into_iter from_str from_iter extend serialize deserialize
		source description cause type_id`
	// rustPlainTraits have no methods but those above.
	rustPlainTraits xref.WordList = `Debug Display Default Clone Copy Drop From TryFrom FromStr PartialEq Eq PartialOrd Ord Hash Send Sync
		Error AsRef IntoIterator FromIterator Serialize Deserialize`
)

//go:embed names/prelude.txt
var preludeList string // written by internal/lang/generate

// rustPrelude is the names that need no import, in any edition.
var rustPrelude = xref.NamesIn(preludeList, "TryFrom TryInto FromIterator Future IntoFuture std core alloc")

type resolver struct {
	xref.Defaults
	x      *xref.Index
	crates func() []crate
	roots  xref.LazyMap[string]
	// owners holds the crate of each folder, and libraries what a name means in a crate.
	owners    xref.LazyMap[*crate]
	libraries xref.LazyMap[xref.Value]
	// strangers lists, for the folder of a crate, those of the crates that cannot use it.
	strangers xref.LazyMap[*[]string]
	// impls maps, for the folder of a crate, each word of an impl's header to its files.
	impls xref.LazyMap[map[string][]string]
}

func newResolver(x *xref.Index) xref.Resolver {
	return &resolver{x: x, crates: sync.OnceValue(func() []crate { return readCrates(x) })}
}

func (*resolver) Rules() *xref.Rules { return &rules }

func (r *resolver) Home(s *xref.Source, types bool) string {
	if types {
		return xref.Folder(r.root(s.Path)) // an impl may be anywhere in the crate
	}
	return s.Path
}

func (*resolver) ModuleName(p string) string {
	switch name := xref.Stem(p); name {
	case "mod":
		return path.Base(path.Dir(p))
	case "lib", "main":
		return strings.ReplaceAll(path.Base(path.Dir(path.Dir(p))), "-", "_")
	default:
		return name
	}
}

func (r *resolver) Reach(d xref.Def) xref.Reach {
	switch {
	case d.Is(syntax.Private) && d.Kind == syntax.ImportDecl:
		return xref.Reach{Prefix: d.Source.Path}
	case d.Is(syntax.Private) && r.children(d.Source.Path) == xref.Folder(d.Source.Path):
		return xref.Reach{Prefix: xref.Folder(d.Source.Path)}
	case d.Is(syntax.Private):
		return xref.Reach{Prefix: strings.TrimSuffix(d.Source.Path, ".rs")}
	case d.Is(syntax.Internal):
		return xref.Reach{Prefix: xref.Folder(r.root(d.Source.Path))}
	}
	return xref.Reach{Outside: r.Strangers(d.Source.Path)}
}

// root is the root file of the crate that holds p.
func (r *resolver) root(p string) string {
	return r.roots.Get(p, func() string { return r.findRoot(p) })
}

func (r *resolver) findRoot(p string) string {
	if base := path.Base(p); base == "lib.rs" || base == "main.rs" || path.Base(path.Dir(p)) == "bin" {
		return p
	}
	own := r.crateOf(p)
	if slices.Contains(own.targets, p) || p == own.dir+"build.rs" {
		return p
	}
	if own.root != "" && path.Base(own.root) != "lib.rs" && strings.HasPrefix(p, xref.Folder(own.root)) {
		return own.root
	}
	for _, dir := range xref.FoldersAbove(p) {
		for _, name := range []string{"lib.rs", "main.rs"} {
			if r.x.Exists(dir + name) {
				return dir + name
			}
		}
		if r.x.Exists(dir + "Cargo.toml") {
			break
		}
	}
	return p
}

// children is the folder that holds the files of the modules declared in p.
func (r *resolver) children(p string) string {
	if xref.Stem(p) == "mod" || r.root(p) == p && r.parent(xref.Module{Path: p}).Kind != xref.IsModule {
		return xref.Folder(p)
	}
	return strings.TrimSuffix(p, ".rs") + "/"
}

// child finds the file of the module name that m declares.
func (r *resolver) child(m xref.Module, name string) xref.Value {
	dir, name := r.children(m.Path), strings.TrimPrefix(name, "r#")
	if m.Inline != nil {
		dir += strings.ReplaceAll(m.Inline.Qualified(), ".", "/") + "/"
	}
	absent := xref.Value{Kind: xref.Missing}
	for _, p := range []string{dir + name + ".rs", dir + name + "/mod.rs"} {
		if r.x.Exists(p) && p != m.Path {
			return xref.ModuleAt(p)
		}
		absent.Gaps = append(absent.Gaps, xref.Gap{Home: p})
	}
	return absent
}

func (r *resolver) parent(m xref.Module) xref.Value {
	if m.Inline != nil {
		return xref.Value{Kind: xref.IsModule, Module: xref.Module{Path: m.Path, Inline: moduleAround(m.Inline.Scope)}}
	}
	dir := xref.Folder(m.Path)
	if xref.Stem(m.Path) == "mod" && dir != "" {
		dir = xref.ParentFolder(dir)
	} else if xref.Stem(m.Path) == "lib" || xref.Stem(m.Path) == "main" || slices.Contains(r.crateOf(m.Path).targets, m.Path) {
		return xref.Value{}
	}
	if root := r.crateOf(m.Path).root; root != "" && xref.Folder(root) == dir {
		return xref.ModuleAt(root)
	}
	for _, p := range []string{dir + "mod.rs", dir + "lib.rs", dir + "main.rs", strings.TrimSuffix(dir, "/") + ".rs"} {
		if r.x.Exists(p) {
			return xref.ModuleAt(p)
		}
	}
	return xref.Value{}
}

func moduleAround(scope *syntax.Scope) *syntax.Decl {
	for ; scope != nil; scope = scope.Parent {
		if scope.Kind == syntax.MemberScope && scope.Owner.Kind == syntax.ModuleDecl {
			return scope.Owner
		}
	}
	return nil
}

func (r *resolver) Module(q *xref.Query, from *xref.Source, e *syntax.Expr) xref.Value {
	here := xref.Module{Path: from.Path, Inline: moduleAround(from.Symbols.ScopeAt(e.Node))}
	switch declared := from.Symbols.DeclOf(e.Node); {
	case e.Name == "self":
		return xref.Value{Kind: xref.IsModule, Module: here}
	case e.Name == "super":
		return r.placed(q, here)
	case e.Name == "crate":
		root := r.root(from.Path)
		if own := r.crateOf(root); root != from.Path && slices.ContainsFunc(own.targets, func(t string) bool { return t != root && xref.Folder(t) == xref.Folder(root) }) ||
			root == from.Path && root != own.root && xref.Stem(root) != "lib" && xref.Stem(root) != "main" || root != from.Path && r.x.Exists(xref.Folder(root)+"main.rs") && xref.Stem(root) == "lib" {
			return xref.ModuleAt(root).Doubting("the file may belong to another crate")
		}
		return xref.ModuleAt(root)
	case declared != nil && declared.Kind == syntax.ModuleDecl:
		if declared.Is(syntax.Decorated) {
			return xref.Value{Lost: true} // as with #[path]
		}
		v := r.child(here, e.Name)
		if v.Lost = v.Kind == xref.Missing; v.Lost {
			q.LostImport(from, e.Name)
		}
		return v
	}
	if v := r.library(from.Path, e.Name); v.Found() {
		return v
	}
	return xref.Value{Kind: xref.Foreign, Name: e.Name}
}

// placed returns the parent that a module's place suggests. It is in doubt if that
// never names the module, or an attribute may put the module elsewhere.
func (r *resolver) placed(q *xref.Query, m xref.Module) xref.Value {
	parent := r.parent(m)
	if m.Inline != nil && m.Inline.Is(syntax.Decorated) {
		return parent.Doubting("an attribute macro may move the module")
	}
	if q.Thorough && parent.Kind == xref.IsModule && parent.Module.Path != m.Path {
		if text, _ := q.Text(parent.Module.Path); !xref.HasWord(text, "mod "+r.ModuleName(m.Path)) || strings.Contains(text, path.Base(m.Path)+`"]`) { // an unreadable one names nothing
			return parent.Doubting("the file's parent module is a guess")
		}
	}
	return parent
}

func (r *resolver) InModule(q *xref.Query, _ *xref.Source, m xref.Module, name string, space syntax.Space) xref.Value {
	if name == "super" {
		return r.parent(m)
	}
	child := r.child(m, name)
	if child.Kind == xref.IsModule && space == syntax.TypeSpace && (!q.Thorough || q.Skimming != "") {
		return child
	}
	s, v := q.Open(m.Path, name)
	if s != nil && m.Inline != nil {
		v = q.InFile(s, m.Inline.Members, name, space)
	} else if s != nil {
		v = q.InFile(s, s.Symbols.Top, name, space)
	}
	if !v.Found() && child.Kind == xref.IsModule && (v.Kind == xref.Unknown || v.Doubt != "") {
		return child // declared within a macro, or in a file that was not parsed
	}
	if v.Kind == xref.Missing && s != nil {
		if slices.ContainsFunc(s.Symbols.Top.Decls, func(d *syntax.Decl) bool { return d.Is(syntax.Decorated) && d.Kind != syntax.ModuleDecl }) {
			return v.Doubting("an attribute macro in " + m.Path + " may declare it")
		}
		if xref.HasWord(s.File.Text, "macro_rules! "+name) || xref.HasWord(s.File.Text, "extern crate "+name) || r.root(m.Path) == m.Path && r.exportsMacro(q, m.Path, name) {
			return xref.Value{}
		}
	}
	return v
}

// exportsMacro reports whether a crate may export the macro name, which would
// put it at the root whatever file defines it.
func (r *resolver) exportsMacro(q *xref.Query, root, name string) bool {
	return r.implFiles(q, root)["!"+name] != nil || q.Mentions(root, "proc_macro")
}

func (r *resolver) Free(q *xref.Query, from *xref.Source, e *syntax.Expr) xref.Value {
	if rustPrelude.Has(e.Name) {
		return xref.Value{Kind: xref.Foreign, Name: e.Name}
	}
	if !xref.Capitalised(e.Name) && (e.Space == syntax.TypeSpace || e.Node.Parent().Kind() == "use_declaration") {
		here := xref.Module{Path: from.Path, Inline: moduleAround(from.Symbols.ScopeAt(e.Node))}
		if child := r.child(here, e.Name); child.Kind == xref.IsModule && from.Symbols.Top.Open {
			return child
		}
		if v := r.library(from.Path, e.Name); v.Found() {
			return v
		}
		for _, dir := range xref.FoldersAbove(from.Path) {
			if text, err := q.Text(dir + "Cargo.toml"); err == nil && xref.HasWord(strings.ReplaceAll(text, "-", "_"), e.Name) {
				return xref.Value{Kind: xref.Foreign, Name: e.Name}
			}
		}
	}
	// The scopes that were searched add their own gaps to this one.
	return xref.Value{Kind: xref.Foreign, Name: e.Name, Gaps: []xref.Gap{{Home: from.Path, Owner: "::", Name: e.Name}}}
}
