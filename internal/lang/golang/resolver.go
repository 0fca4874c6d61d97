package golang

import (
	"bytes"
	_ "embed" // for the lists of names
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/mod/modfile"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

//go:embed names/predeclared.txt
var predeclaredList string // written by internal/lang/generate

var goPredeclared = xref.NamesIn(predeclaredList, "_")

var rules = xref.Rules{
	Structural: true, ClosedWorld: true, Opaque: "any comparable", Generic: "slices maps cmp sync lo", Peeling: "Load", InertBases: "Mutex RWMutex",
	Siblings: "templ qtpl proto y", Generated: []string{"x.pb.go", "x_gen.go", "zz_generated.go"},
}

type resolver struct {
	xref.Defaults
	x        *xref.Index
	modules  func() []goModule
	packages xref.LazyMap[*goPackage]
}

// goModule is one go.mod.
type goModule struct {
	path, dir string
	requires  []string
	// local maps each module that is replaced by a folder to that folder.
	local map[string]string
}

// goPackage says which files of a folder seem to declare each name, going by
// their lines alone. A method is listed as "Type.name".
type goPackage struct {
	files      []string
	clauses    map[string]string
	declares   nameTable
	incomplete bool
}

func newResolver(x *xref.Index) xref.Resolver {
	return &resolver{x: x, modules: sync.OnceValue(func() (modules []goModule) {
		for _, p := range x.FilesCalled("go.mod") {
			text, _ := x.Text(p) // an unreadable one declares no module
			m := goModule{path: modfile.ModulePath([]byte(text)), dir: xref.Folder(p), local: map[string]string{}}
			if file, err := modfile.Parse(p, []byte(text), nil); err == nil {
				for _, r := range file.Require {
					m.requires = append(m.requires, r.Mod.Path)
				}
				for _, r := range file.Replace {
					if r.New.Version == "" {
						m.local[r.Old.Path] = path.Join(m.dir, r.New.Path)
					}
				}
			}
			if m.path != "" {
				modules = append(modules, m)
			}
		}
		return modules
	})}
}

func (*resolver) Rules() *xref.Rules         { return &rules }
func (*resolver) isTest(p string) bool       { return strings.HasSuffix(p, "_test.go") }
func (*resolver) ModuleName(p string) string { return path.Base(path.Dir(p)) }

func (*resolver) Home(s *xref.Source, _ bool) string { return xref.Folder(s.Path) + s.Symbols.Package }

func (g *resolver) Reach(d xref.Def) xref.Reach {
	first, _ := utf8.DecodeRuneInString(d.Name)
	if !unicode.IsUpper(first) || !d.IsMember() && (d.Source.Symbols.Package == "main" || g.isTest(d.Source.Path)) {
		return xref.Reach{Prefix: xref.Folder(d.Source.Path), Flat: true}
	}
	return xref.Reach{}
}

func (g *resolver) Module(q *xref.Query, from *xref.Source, e *syntax.Expr) xref.Value {
	within := func(module string) bool { return e.Name == module || strings.HasPrefix(e.Name, module+"/") }
	var own, target goModule
	for _, m := range g.modules() {
		if strings.HasPrefix(from.Path, m.dir) && len(m.dir) >= len(own.dir) {
			own = m
		}
	}
	for _, m := range append([]goModule{own}, g.modules()...) {
		if within(m.path) && (len(m.path) > len(target.path) || m.path == target.path && own.local[m.path] == path.Clean(m.dir)) {
			target = m
		}
	}
	if target.path == "" || slices.ContainsFunc(own.requires, func(r string) bool { return within(r) && len(r) > len(target.path) }) {
		return xref.Value{Kind: xref.Foreign, Name: path.Base(e.Name)}
	}
	dir := strings.TrimPrefix(target.dir+strings.TrimPrefix(e.Name[len(target.path):]+"/", "/"), "/")
	v := xref.ModuleAt(dir)
	if len(g.files(dir)) == 0 {
		q.LostImport(from, e.Name)
		v = xref.Value{Kind: xref.Missing, Gaps: []xref.Gap{{Home: dir}}, Lost: true}
	}
	if target.dir != own.dir && own.local[target.path] != path.Clean(target.dir) && !g.inWorkspace(own, target) {
		return v.Doubting("the importing module may use a published version")
	}
	return v
}

// inWorkspace reports whether a go.work file joins two modules.
func (g *resolver) inWorkspace(own, other goModule) bool {
	for _, dir := range xref.FoldersAbove(own.dir) {
		if !g.x.Exists(dir + "go.work") {
			continue
		}
		text, _ := g.x.Text(dir + "go.work") // an unreadable one joins none
		work, err := modfile.ParseWork("go.work", []byte(text), nil)
		uses := func(m goModule) bool {
			return slices.ContainsFunc(work.Use, func(use *modfile.Use) bool { return path.Join(".", dir, use.Path) == path.Clean(m.dir) })
		}
		return err == nil && uses(own) && uses(other)
	}
	return false
}

func (g *resolver) files(dir string) []string {
	var files []string
	for _, p := range xref.WithPrefix(g.x.Files(g), dir) {
		if xref.Folder(p) == dir {
			files = append(files, p)
		}
	}
	return files
}

func (g *resolver) pkg(q *xref.Query, dir string) *goPackage {
	return g.packages.Get(dir, func() *goPackage {
		pkg := &goPackage{files: g.files(dir), clauses: map[string]string{}}
		declared := map[string][]string{}
		var mu sync.Mutex
		unread, err := g.x.Tree.Scan(q.Ctx, pkg.files, func(p string, data []byte) {
			clause, names := skimGo(data)
			mu.Lock()
			defer mu.Unlock()
			pkg.clauses[p], declared[p] = clause, names
		})
		pkg.declares = newNameTable(pkg.files, declared)
		pkg.incomplete = len(unread) > 0 || err != nil
		return pkg
	})
}

// skimGo reads the package clause and the declared names from formatted source.
func skimGo(data []byte) (clause string, names []string) {
	grouped := false
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		if line[0] == '\t' {
			if grouped && len(line) > 1 && lang.IsWordByte(line[1]) {
				names = append(names, leadingNames(string(line[1:]))...)
			}
			continue
		}
		keyword, rest, _ := bytes.Cut(line, []byte(" "))
		switch string(keyword) {
		case "package":
			if clause == "" {
				clause = xref.LeadingWord(string(rest))
			}
		case "func":
			if receiver, method, ok := strings.Cut(string(rest), ") "); ok && rest[0] == '(' {
				receiver, _, _ = strings.Cut(receiver, "[")
				names = append(names, receiver[strings.LastIndexAny(receiver, "( *")+1:]+"."+xref.LeadingWord(method))
			} else {
				names = append(names, xref.LeadingWord(string(rest)))
			}
		case "type", "var", "const":
			grouped = bytes.HasPrefix(rest, []byte("("))
			names = append(names, leadingNames(string(rest))...)
		default:
			grouped = grouped && line[0] != ')'
		}
	}
	return clause, names
}

// leadingNames returns the names of the list that text starts with.
func leadingNames(text string) (names []string) {
	for more := true; more; {
		name := xref.LeadingWord(text)
		names = append(names, name)
		text, more = strings.CutPrefix(text[len(name):], ", ")
	}
	return names
}

// find returns the declarations of name, or of the method owner.name, in a package.
func (g *resolver) find(q *xref.Query, m xref.Module, tests bool, owner, name string) xref.Value {
	pkg, key := g.pkg(q, m.Path), name
	if owner != "" {
		key = owner + "." + name
	}
	absent := xref.Value{Kind: xref.Missing}
	if pkg.incomplete {
		absent.Doubt, absent.Lost = "some files of the package could not be read", true
	}
	var defs []xref.Def
	search := func(files []string) {
		for _, p := range files {
			if !tests && g.isTest(p) || m.Name != "" && pkg.clauses[p] != m.Name && pkg.clauses[p] != "" {
				continue
			}
			s := q.Load(p)
			if s == nil || s.File.HasErrors() && s.Unparsed(name) {
				absent.Doubt, absent.Lost = p+" was not parsed in full", true
			}
			if s == nil {
				continue
			}
			decls := s.Symbols.Top.Lookup(name)
			if owner != "" {
				decls = s.Symbols.Methods(name)
			}
			for _, d := range decls {
				if d.Kind != syntax.ImportDecl && d.Receiver.LastName() == owner {
					defs = append(defs, xref.Def{Decl: d, Source: s})
				}
			}
		}
	}
	declaring := pkg.declares.filesWith(key)
	if q.Skimming != "" && declaring != nil {
		return xref.Value{}
	}
	search(declaring)
	if defs == nil && q.Thorough {
		search(slices.DeleteFunc(slices.Clone(pkg.files), func(p string) bool { return !q.Mentions(p, name) }))
	}
	if len(defs) > 1 {
		return xref.Defined(defs...).Doubting("build tags choose among its definitions")
	} else if defs != nil {
		return xref.Defined(defs...)
	}
	if owner == "" {
		absent.Gaps = []xref.Gap{{Home: m.Path + g.clause(q, m), Name: name}}
	}
	return absent
}

// clause is the name of the package that importing m gives.
func (g *resolver) clause(q *xref.Query, m xref.Module) string {
	pkg := g.pkg(q, m.Path)
	for _, p := range pkg.files {
		if clause := pkg.clauses[p]; m.Name == "" && !g.isTest(p) && clause != "main" {
			return clause
		}
	}
	return m.Name
}

func (g *resolver) InModule(q *xref.Query, from *xref.Source, m xref.Module, name string, _ syntax.Space) xref.Value {
	m.Name = g.clause(q, m)
	return g.find(q, m, g.isTest(from.Path) && xref.Folder(from.Path) == m.Path, "", name)
}

func (g *resolver) Free(q *xref.Query, from *xref.Source, e *syntax.Expr) xref.Value {
	var unnamed []*syntax.Expr
	for _, d := range from.Symbols.Decls {
		if d.Kind == syntax.ImportDecl && d.Name == "" {
			if path.Base(d.Values[0].Name) == e.Name {
				return g.Module(q, from, d.Values[0])
			}
			unnamed = append(unnamed, d.Values[0])
		} else if d.Kind != syntax.ImportDecl {
			break
		}
	}
	own := xref.Module{Path: xref.Folder(from.Path), Name: from.Symbols.Package}
	if goPredeclared.Has(e.Name) && g.pkg(q, own.Path).declares.filesWith(e.Name) == nil {
		return xref.Value{Kind: xref.Foreign, Name: e.Name}
	}
	v := g.find(q, own, g.isTest(from.Path), "", e.Name)
	if v.Kind != xref.Missing || !isQualifier(e.Node) {
		return v
	}
	// A package need not be called as its folder is.
	for _, imported := range unnamed {
		m := g.Module(q, from, imported)
		if m.Kind == xref.IsModule && g.clause(q, m.Module) == e.Name {
			return m
		}
		if m.Kind != xref.IsModule && strings.Contains(strings.ReplaceAll(imported.Name, "-", ""), e.Name) {
			return xref.Value{Kind: xref.Foreign}
		}
	}
	// Every import is used, so one whose likely name the file never uses has another.
	for _, imported := range unnamed {
		likely := path.Base(majorVersion.ReplaceAllString(imported.Name, ""))
		if standard := !strings.Contains(imported.Name, "."); !standard && !slices.ContainsFunc(from.Symbols.RefsTo(likely), func(ref syntax.Ref) bool {
			return isQualifier(ref.Node) && !xref.Declares(from, ref.Expr)
		}) {
			return v.Doubting("it may be the name of an imported package")
		}
	}
	return v
}

var majorVersion = regexp.MustCompile(`[./]v\d+$`)

func isQualifier(n syntax.Node) bool { return n.FieldName() == "operand" || n.FieldName() == "package" }

func (g *resolver) Attached(q *xref.Query, t xref.Def, name string, space syntax.Space) xref.Value {
	v := xref.Value{Kind: xref.Missing}
	if space == syntax.FieldSpace && t.Members == nil {
		return v.Doubting("it may be the key of a map or the index of an array")
	}
	if !t.Is(syntax.Abstract) && t.Name != "" && !t.Local() {
		v = g.find(q, xref.Module{Path: xref.Folder(t.Source.Path), Name: t.Source.Symbols.Package}, true, t.Name, name)
	}
	if !v.Found() && len(t.Bases) > 0 && strings.Contains(strings.ToLower(name), "lock") {
		return v.Doubting("an embedded mutex may provide it")
	}
	if v.Found() || t.Type == nil {
		return v
	}
	// A defined type has the fields of what it is made of, and not its methods.
	under := q.Underlying(xref.Value{Defs: []xref.Def{t}})
	if under.Kind == xref.Definition || under.Kind == xref.Foreign && (under.Name == "" || goPredeclared.Has(under.Name) && under.Name != "error") {
		return v
	}
	field := q.Member(t.Source, under, name, space)
	if field.Kind == xref.Definition && field.Defs[0].Receiver == nil {
		return field
	}
	if field.Kind != xref.Missing || field.Doubt != "" {
		return v.Doubting("the underlying type may provide it")
	}
	return v
}
