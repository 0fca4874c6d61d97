package xref

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// Stale finds what a change removed, renamed or moved and the index's revision
// still uses. It reads no other file when the change removed no definition.
func (x *Index) Stale(ctx context.Context, files []collect.File) []Break {
	breaks, probes := x.removals(files)
	if len(breaks) == 0 {
		return nil
	}
	q := x.newQuery(ctx, proofBudget, pathsOf(files)...)
	q.Thorough = true
	if !slices.ContainsFunc(breaks, (*Break).IsModule) {
		for _, b := range breaks {
			q.focusOn(b.Word)
		}
	}
	q.scan(probes, false)
	// Every break's best file comes before any break's second best.
	type task struct{ rank, index int }
	var tasks []task
	var capped []string
	for i, p := range probes {
		for rank := range p.hits {
			tasks = append(tasks, task{rank, i})
		}
		if p.total > len(p.hits) {
			capped = append(capped, p.name)
		}
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return a.rank - b.rank })
	broken := false
	for batch := range slices.Chunk(tasks, 4) {
		var paths []string
		for _, t := range batch {
			paths = append(paths, probes[t.index].hits[t.rank].path)
		}
		q.loadAll(paths)
		for i, t := range batch {
			b := breaks[t.index]
			if source := q.Load(paths[i]); source != nil {
				q.findStale(b, source)
			} else if q.overBudget[paths[i]] > 0 {
				capped = append(capped, b.Word)
			}
			if !broken && len(b.Uses) > 0 {
				broken, q.budget = true, q.budget+brokenBudget
			}
		}
	}
	x.noteCapped(capped)
	settled := q.settle(breaks, files, false)
	x.Note(q.omitted...)
	return settled
}

// findStale adds the uses of b in one file.
func (q *Query) findStale(b *Break, source *Source) {
	names := []string{b.Word}
	for _, d := range source.Symbols.Decls {
		var ref syntax.Ref
		switch {
		case d.Kind == syntax.ModuleDecl && d.Members == nil && b.IsModule() && d.Name == b.Word:
			ref = syntax.Ref{Name: d.Name, Node: d.NameNode, Expr: &syntax.Expr{Op: syntax.ModuleOp, Name: d.Name, Node: d.NameNode}, Import: true}
		case d.Kind != syntax.ImportDecl || d.Values[0] == nil || d.Values[0].Op == syntax.NameOp && d.Node.Is(lang.Export):
			continue
		case b.IsModule() || d.Values[0].Name == b.Gaps[0].Name:
			ref = importRef(d)
		default:
			continue
		}
		if b.IsModule() && !strings.Contains(d.Node.Text(), b.Word) && !strings.Contains(ref.Expr.Root().LastName(), b.Word) {
			continue
		}
		if v := q.meaning(source, ref.Expr); b.breaks(source, v) {
			b.add(source, ref, v)
			if d.Name != "" && !slices.Contains(names, d.Name) {
				names = append(names, d.Name)
			}
		}
	}
	for _, name := range names {
		for _, ref := range source.Symbols.RefsTo(name) {
			if v := q.meaning(source, ref.Expr); b.breaks(source, v) && (!v.Lost || b.IsModule()) {
				b.add(source, ref, v)
			}
		}
	}
}

// removals lists what a change takes away, each with the probe for its uses.
func (x *Index) removals(files []collect.File) (breaks []*Break, probes []*probe) {
	type version struct{ before, after *Source }
	var versions []version
	for _, f := range files {
		resolver := x.resolverOf(f.BasePath())
		if resolver == nil || resolver.Rules().ByName || f.Before == "" || lang.IsFixture(f.BasePath()) || ThirdParty(f.BasePath()) {
			continue
		}
		gone := !x.Exists(f.BasePath())
		if b := x.removedModule(f, resolver); gone && b != nil && !slices.ContainsFunc(breaks, func(o *Break) bool { return o.Gaps[0] == b.Gaps[0] }) {
			breaks, probes = append(breaks, b), append(probes, &probe{name: b.Word, resolver: resolver, from: f.BasePath(), needs: used})
		}
		// Where a file is a module, its uses fail at the import and not at a name within.
		shared := resolver.Rules().ClosedWorld || resolver.Rules().Overloads
		if !shared && f.Kind == collect.Deleted || !gone && !slices.ContainsFunc(f.Hunks, func(h collect.Hunk) bool { return h.Before.Len() > 0 }) {
			continue
		}
		v := version{before: x.parse(f.BasePath(), f.Before)}
		if v.before != nil && !shared {
			v.before.Path = f.Path
		}
		if f.Kind != collect.Deleted {
			if v.after = x.parse(f.Path, f.After); v.after == nil {
				continue
			}
		}
		if v.before != nil {
			versions = append(versions, v)
		}
	}
	byGap := map[Gap]*Break{}
	for _, v := range versions {
		kept, had := offered(v.after), offered(v.before)
		for _, d := range v.before.Symbols.Decls {
			old := Def{d, v.before}
			g, ok := offer(old)
			const private = syntax.Private | syntax.Unexported
			hidden := ok && kept[g].Decl != nil && kept[g].Is(private) && !d.Is(private) && !had[g].Is(private)
			if !ok || kept[g].Decl != nil && !hidden || !worthSeeking(old) || byGap[g] != nil {
				continue
			}
			if owner, ok := offer(Def{d.Owner(), v.before}); ok && kept[owner].Decl == nil && d.Owner().Kind != syntax.ImplDecl {
				continue // its uses fail at the type
			}
			// A definition and its export are one symbol.
			twin := Gap{g.Home, map[string]string{"": exportsOwner, exportsOwner: ""}[g.Owner], g.Name}
			if b := byGap[twin]; b != nil && (g.Owner == "" || g.Owner == exportsOwner) {
				b.Gaps, probes[slices.Index(breaks, b)].reach = append(b.Gaps, g), Reach{}
				continue
			}
			s := newSubject(old)
			p := s.probe(g.Name)
			if g.Owner == exportsOwner {
				p.reach = Reach{}
			}
			b := &Break{Name: d.Qualified(), Noun: noun(old), Home: v.before.Path, Gaps: []Gap{g}, resolver: v.before.resolver, Word: p.name}
			b.Successor, b.WasIn, b.WasAt = successor(old, v.after, had), v.before.Path, d.Node.Line()
			if b.hidden = hidden; d.Kind == syntax.VarDecl && g.Owner != exportsOwner && old.IsMember() && !d.Is(syntax.Static) {
				p.required = p.owner // fields have everyday names
			}
			if byGap[g] = b; p.name != "" {
				breaks, probes = append(breaks, b), append(probes, p)
			}
		}
	}
	return x.followMoves(files, breaks, probes)
}

// followMoves drops the breaks whose names another changed file of the same
// package now declares, and tells the others where theirs went.
func (x *Index) followMoves(files []collect.File, breaks []*Break, probes []*probe) (left []*Break, leftProbes []*probe) {
	if len(breaks) == 0 {
		return nil, nil
	}
	declared, byName := map[Gap]bool{}, map[string]string{}
	sought := map[string]bool{}
	for _, b := range breaks {
		sought[b.Gaps[0].Name] = true
	}
	for _, f := range files {
		if f.Kind == collect.Deleted || x.resolverOf(f.Path) == nil {
			continue
		}
		after := x.parse(f.Path, f.After)
		if after == nil {
			continue
		}
		for _, d := range after.Symbols.Decls {
			if !sought[d.Name] {
				continue
			}
			g, ok := offer(Def{d, after})
			if !ok {
				continue
			}
			declared[g] = true
			if d.Kind != syntax.ImportDecl && byName[d.Qualified()] == "" && !HasWord(f.Before, d.Name) {
				byName[d.Qualified()] = f.Path
			}
		}
	}
	for i, b := range breaks {
		if declared[b.Gaps[0]] && !b.hidden {
			continue
		}
		if moved := byName[b.Name]; moved != "" && moved != b.Home && !b.hidden {
			b.Successor = moved
		}
		left, leftProbes = append(left, b), append(leftProbes, probes[i])
	}
	return left, leftProbes
}

// removedModule describes the module that goes when a file does, if any.
func (x *Index) removedModule(f collect.File, resolver Resolver) *Break {
	p := f.BasePath()
	b := &Break{Name: p, Noun: "module", WasIn: p, Gaps: []Gap{{Home: p}}, resolver: resolver, Word: longestWord(resolver.ModuleName(p))}
	if f.Kind == collect.Renamed {
		b.Successor = f.Path
	}
	switch rules := resolver.Rules(); {
	case rules.Overloads || b.Word == "":
		return nil
	case rules.ClosedWorld:
		if slices.ContainsFunc(WithPrefix(x.Files(resolver), Folder(p)), func(other string) bool { return Folder(other) == Folder(p) }) {
			return nil
		}
		b.Name, b.Noun, b.Gaps = path.Dir(p), "package", []Gap{{Home: Folder(p)}}
		b.Successor = strings.TrimSuffix(Folder(b.Successor), "/")
	}
	return b
}

// offer is the gap that d fills, if code elsewhere can name it.
func offer(d Def) (Gap, bool) {
	if d.Decl == nil || d.Name == "" || d.Local() || d.Kind == syntax.TypeParamDecl {
		return Gap{}, false
	}
	for owner := d.Owner(); owner != nil; owner = owner.Owner() {
		if whole := d.Source.Symbols.Exports.Lookup(syntax.WholeExport); owner == d.Owner() && whole != nil &&
			whole[0].Values[0] != nil && whole[0].Values[0].Node == owner.Node {
			return GapAt(d.Source, d.Source.Symbols.Exports, d.Name), true
		}
		if owner.Local() || owner.Name == "" && owner.Kind != syntax.ImplDecl {
			return Gap{}, false
		}
	}
	return gapOf(d), true
}

func offered(s *Source) map[Gap]Def {
	if s == nil {
		return nil
	}
	gaps := map[Gap]Def{}
	for _, d := range s.Symbols.Decls {
		if g, ok := offer(Def{d, s}); ok {
			gaps[g] = Def{d, s}
		}
	}
	return gaps
}

// worthSeeking leaves out the keys of objects that are not named as enums are, and what is
// never called by name or is likely to have a stand-in.
func worthSeeking(d Def) bool {
	switch {
	case d.Is(syntax.Constructor), d.Name == "_", d.Name == syntax.WholeExport:
		return false
	case d.Kind == syntax.VarDecl && d.IsMember():
		g, _ := offer(d)
		return g.Owner == exportsOwner || d.Owner().Kind != syntax.ObjectDecl || constantName(d.Name) || Capitalised(d.Owner().Name)
	case d.Kind == syntax.ImportDecl && d.Source.resolver.Rules().Overloads:
		return false // the class may be in the same package, or generated
	case d.Kind == syntax.ImportDecl && d.Source.resolver.Rules().SealedModules:
		return d.Values[0].Op == syntax.MemberOp
	case d.Kind != syntax.FuncDecl:
		return true
	case d.Source.resolver.Dispensable(d):
		return false
	case d.IsMember() && (HasWord(d.Node.Text(), "super()."+d.Name) || HasWord(d.Node.Text(), "super."+d.Name) || HasWord(d.Node.Text(), "@Override")):
		return false
	}
	return !inTest(d.Source, d.NameNode) || !strings.HasPrefix(strings.ToLower(d.Name), "test")
}

func noun(d Def) string {
	switch {
	case d.Scope == d.Source.Symbols.Exports, d.Kind == syntax.ImportDecl && d.IsMember():
		return "export"
	case d.Kind == syntax.ImportDecl:
		return "import"
	case d.Kind == syntax.ModuleDecl:
		return "module"
	case d.Kind == syntax.FuncDecl && d.IsMember():
		return "method"
	case d.Kind == syntax.FuncDecl:
		return "function"
	case d.Kind == syntax.TypeDecl, d.Kind == syntax.AliasDecl:
		return "type"
	case d.IsMember():
		return "member"
	}
	return "variable"
}

// successor is the new declaration that reads just as old does, but for its name.
func successor(old Def, after *Source, had map[Gap]Def) string {
	if after == nil || old.Kind == syntax.ImportDecl {
		return ""
	}
	size := len(old.Node.Text()) - len(old.Name)
	for _, d := range after.Symbols.Decls {
		if d.Kind != old.Kind || d.Name == old.Name || len(d.Node.Text())-len(d.Name) != size {
			continue
		}
		if g, ok := offer(Def{d, after}); ok && had[g].Decl == nil && strings.Replace(d.Node.Text(), d.Name, old.Name, 1) == old.Node.Text() {
			return d.Name
		}
	}
	return ""
}
