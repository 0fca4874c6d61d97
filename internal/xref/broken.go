package xref

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

const (
	// proofBudget is the bytes, beyond the changed files, that looking for a
	// broken use may parse. Once there is one, brokenBudget more go to finding all.
	proofBudget  = 1 << 20
	brokenBudget = 8 << 20
)

// Break is a name that code uses and that is not there.
type Break struct {
	// Name is the qualified symbol, or the module's path.
	Name string
	// Noun says what it is or was, such as "method" or "module".
	Noun string
	// Home is the file, folder or package that lacks it. A module has none.
	Home string
	// Successor is the new name or file of what seems to have been renamed or moved.
	Successor string
	// WasIn and WasAt are the path and line that it had in the baseline, if any.
	WasIn string
	WasAt int
	// Uses has those without a doubt first.
	Uses []Use

	Gaps     []Gap
	resolver Resolver
	// Word is what every file that uses it holds.
	Word string
}

func (b *Break) IsModule() bool { return b.Gaps[0].Name == "" }

// explains reports whether v is a failure to find b.
func (b *Break) explains(v Value) bool {
	return (v.Kind == Missing || v.Kind == Foreign) && slices.ContainsFunc(v.Gaps, func(g Gap) bool { return slices.Contains(b.Gaps, g) })
}

func (b *Break) add(source *Source, ref syntax.Ref, v Value) {
	use := Use{Ref: ref, Source: source, Doubt: v.Doubt}
	repeated := slices.ContainsFunc(b.Uses, func(u Use) bool { return u.Source == source && u.Line() == use.Line() })
	if repeated || ref.Write || ref.Macro && ref.Call == nil {
		return
	}
	if source.File.Language.Has(lang.Untyped) && ref.Call == nil && !b.IsModule() && ref.Expr.Op == syntax.MemberOp && !ref.Node.Parent().Is(lang.Specifier) {
		use.Doubt = cmp.Or(use.Doubt, "reading a missing property only gives undefined")
	}
	if use = use.inPlace(); !use.Excused {
		b.Uses = append(b.Uses, use)
	}
}

// doubt casts a doubt on every use.
func (b *Break) doubt(why string) {
	for i := range b.Uses {
		b.Uses[i].Doubt = cmp.Or(b.Uses[i].Doubt, why)
	}
}

// importRef describes an import as a use of what it names.
func importRef(d *syntax.Decl) syntax.Ref {
	e := d.Values[0]
	n := e.Node
	if !n.Ok() {
		n = d.Node
	}
	return syntax.Ref{Name: e.Name, Node: n, Expr: e, Import: true}
}

// settle drops the breaks that have no use or that something else may mend,
// and orders the uses of the rest.
func (q *Query) settle(breaks []*Break, files []collect.File) []Break {
	breaks = slices.DeleteFunc(breaks, func(b *Break) bool { return len(b.Uses) == 0 || q.mayBeBuilt(b) })
	var probes []*probe
	for _, b := range breaks {
		b.doubt(q.unseenSupplier(b, files))
		if b.resolver.Rules().Dynamic && !b.IsModule() {
			probes = append(probes, &probe{name: b.Word, resolver: b.resolver, from: b.Uses[0].Source.Path, needs: given})
		}
	}
	q.budget = brokenBudget
	complete := q.scan(probes, false)
	var settled []Break
	for _, b := range breaks {
		if b.resolver.Rules().Dynamic && !b.IsModule() {
			if q.weighRivals(b, probes[0]); !complete {
				b.doubt("a file that could not be searched may provide it")
			}
			probes = probes[1:]
		}
		slices.SortStableFunc(b.Uses, func(x, y Use) int {
			order := func(u Use) []bool { return []bool{u.Doubt != "", u.Test, u.Import != b.IsModule()} }
			return cmp.Or(slices.CompareFunc(order(x), order(y), compareBools), strings.Compare(x.Source.Path, y.Source.Path), x.Line()-y.Line())
		})
		// An interface and its class may lose one method, which is one thing to mend.
		repeated := slices.ContainsFunc(settled, func(other Break) bool {
			return other.Word == b.Word && slices.EqualFunc(other.Uses, b.Uses, func(x, y Use) bool { return x.Node == y.Node && x.Source == y.Source })
		})
		if len(b.Uses) > 0 && !repeated {
			settled = append(settled, *b)
		}
	}
	return settled
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// weighRivals looks, in a language where it is possible, for code elsewhere
// that supplies the name: a subclass, an assignment from outside, or a global.
func (q *Query) weighRivals(b *Break, p *probe) {
	member := b.Gaps[0].Owner != "" && b.Gaps[0].Owner != exportsOwner
	heirs := sync.OnceValue(func() []Def { return q.mixers(b) })
	if p.total > len(p.hits) {
		b.doubt("too many files name it to rule out that one provides it")
	}
	for _, h := range p.hits {
		text, err := q.Text(h.path)
		if !member && strings.Contains(text, "assign(global") && b.HasBareUse() {
			b.doubt(h.path + " may make it a global")
		}
		if err == nil && !member && !seemsToInject(text, b.Word) {
			continue
		}
		s := q.Load(h.path)
		if s == nil {
			b.doubt(h.path + " was not parsed, and may provide it")
			continue
		}
		for _, ref := range s.Symbols.RefsTo(b.Word) {
			if !ref.Write || ref.Expr.Op != syntax.MemberOp || lang.IsTest(s.Path) {
				continue
			}
			if v := q.meaning(s, ref.Expr); v.Kind == Unknown && member || b.explains(v) || v.Kind == Foreign && !member {
				b.doubt(s.Path + " assigns to a member of that name")
			}
		}
		for _, d := range s.Symbols.Decls {
			switch rival := (Def{d, s}); {
			case d.Name != b.Word || d.Kind == syntax.ImportDecl && !rival.IsMember():
			case member && rival.IsMember():
				b.Uses = slices.DeleteFunc(b.Uses, func(u Use) bool { return q.mayReach(u, rival, heirs) })
			case !member && s.resolver.Global(rival, b):
				b.doubt(s.Path + " may declare it for other files")
			}
		}
	}
}

// HasBareUse reports whether a global of the same name would mend any use.
func (b *Break) HasBareUse() bool {
	return slices.ContainsFunc(b.Uses, func(u Use) bool {
		return u.Expr.Op == syntax.NameOp && u.Source.Symbols.Top.Lookup(u.Name) == nil
	})
}

// seemsToInject reports whether text may put name into a module or the global scope from outside.
func seemsToInject(text, name string) bool {
	return HasWord(text, "."+name+" =") || HasWord(text, "."+name+"=") || HasWord(text, "declare") ||
		!HasWord(text, "import") && !HasWord(text, "export") && !HasWord(text, "require")
}

// mayReach reports whether the receiver of a use may be an object that has the member rival.
func (q *Query) mayReach(u Use, rival Def, heirs func() []Def) bool {
	on := q.meaning(u.Source, u.Expr).On
	if on == nil || rival.Owner() == nil {
		return false
	}
	owner := Def{rival.Owner(), rival.Source}
	if owner.Is(syntax.Abstract) && owner.Name == on.Defs[0].Name || q.derives(owner, on.Defs[0]) {
		return true
	}
	// A mixin meets the class in a third one.
	return slices.ContainsFunc(heirs(), func(heir Def) bool { return q.derives(heir, on.Defs[0]) && q.derives(heir, owner) })
}

// mixers returns the classes with several bases in the files that name the owner of b.
func (q *Query) mixers(b *Break) (classes []Def) {
	if !b.resolver.Rules().ClassBodyScope {
		return nil
	}
	owner := b.Gaps[0].Owner
	p := &probe{name: owner[strings.LastIndexByte(owner, '.')+1:], resolver: b.resolver, from: b.Gaps[0].Home}
	q.scan([]*probe{p}, false)
	for _, h := range p.hits {
		if s := q.Load(h.path); s != nil {
			for _, d := range s.Symbols.Decls {
				if len(d.Bases) > 1 {
					classes = append(classes, Def{d, s})
				}
			}
		}
	}
	return classes
}

// mayBeBuilt reports whether what is missing could be in a file that the tree
// does not list: one that a build writes, a link, or part of a submodule.
func (q *Query) mayBeBuilt(b *Break) bool {
	links, _ := q.Tree.(interface{ Linked(path string) bool })
	return slices.ContainsFunc(b.Gaps, func(g Gap) bool {
		files := []string{g.Home}
		if generated := b.resolver.Rules().Generated; generated != nil {
			files = nil
			for _, name := range generated {
				files = append(files, Folder(g.Home)+name)
			}
		} else if g.Name != "" {
			return false
		}
		return slices.ContainsFunc(files, func(p string) bool { return q.ignored(p) || links != nil && links.Linked(p) })
	})
}

// ignored reports whether the tree's .gitignore files cover p.
func (q *Query) ignored(p string) bool {
	var patterns []gitignore.Pattern
	for _, dir := range slices.Backward(FoldersAbove(p)) {
		if !q.Exists(dir + ".gitignore") {
			continue
		}
		text, _ := q.Text(dir + ".gitignore") // an unreadable one ignores nothing
		for line := range strings.SplitSeq(text, "\n") {
			if strings.TrimSpace(line) != "" && line[0] != '#' {
				patterns = append(patterns, gitignore.ParsePattern(line, strings.FieldsFunc(dir, func(r rune) bool { return r == '/' })))
			}
		}
	}
	return gitignore.NewMatcher(patterns).Match(strings.Split(p, "/"), false)
}

func (x *Index) noteCapped(names []string) {
	if names != nil {
		x.Note("not every file that names " + someOf(names) + " was parsed, so a broken use may have been missed")
	}
}

func pathsOf(files []collect.File) []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return paths
}
