package xref

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// lostName is a declaration whose name a change took out of its file.
type lostName struct {
	Def
	successor string
	// spellings holds its name, and then the one that a kindred language knows it by.
	spellings []string
}

// StaleByName finds the names that a change removed, that nothing declares any
// more, and that code still uses, where either end is only matched by name. Every
// use has a doubt. It reads no other file when the change removed no such name.
func (x *Index) StaleByName(ctx context.Context, files []collect.File) (breaks []Break) {
	lost := x.lostNames(files)
	if lost == nil {
		return nil
	}
	var names []kinName
	for _, l := range lost {
		for _, name := range l.spellings {
			names = append(names, kinNameIn(l.Source.Path, name))
		}
	}
	q := x.newQuery(ctx, 2*proofBudget, pathsOf(files)...)
	found, _ := q.mentionsOf(names, true) // the scan notes what it left out
	var capped []string
	for _, l := range lost {
		var all mentions
		for _, name := range l.spellings {
			files := found[kinNameIn(l.Source.Path, name)]
			all.declaring, all.others = append(all.declaring, files.declaring...), append(all.others, files.others...)
		}
		uses, complete := q.usesLeft(l, all)
		if !complete {
			capped = append(capped, l.Name)
		}
		if len(uses) == 0 {
			continue
		}
		if breaks == nil {
			q.budget += brokenBudget
		}
		b := Break{Name: l.Qualified(), Noun: noun(l.Def), Home: l.Source.Path, Successor: l.successor, Uses: uses, Word: l.Name}
		b.WasIn, b.WasAt = l.Source.Path, l.Node.Line()
		if b.Gaps = []Gap{{Home: b.Home, Name: l.Name}}; l.Is(syntax.Property) || isField(l.Def) {
			b.Noun = "property"
		} else if l.Kind == syntax.VarDecl && Capitalised(l.Name) {
			b.Noun = "constant"
		}
		breaks = append(breaks, b)
	}
	x.noteCapped(capped)
	x.Note(q.omitted...)
	return breaks
}

// usesLeft returns the uses of l, or none if something still declares it. It
// reports whether the budget let it decide.
func (q *Query) usesLeft(l lostName, files mentions) (uses []Use, complete bool) {
	complete = true
	shared := false // another type has a member of the name
	seen := map[string]bool{}
	for i, p := range slices.Concat(nearestFirst(files.declaring, l.Source.Path), nearestFirst(files.others, l.Source.Path)) {
		// Code outside tests sees nothing that a test declares.
		if seen[p] || lang.IsFixture(p) || lang.IsTest(l.Source.Path) && !lang.IsTest(p) && i >= len(files.declaring) {
			continue
		}
		seen[p] = true
		var source *Source
		if q.resolverOf(p) != nil {
			source = q.Load(p)
		}
		switch {
		case source == nil && i < len(files.declaring):
			return nil, shared || q.overBudget[p] == 0
		case source == nil:
			complete = complete && q.overBudget[p] == 0
		case l.leftBehind(source) != nil:
			uses = append(uses, l.leftBehind(source)...)
		case l.declaredIn(source):
			// The namesake in an unchanged test, or another file's own function, stands in for nothing.
			apart := lang.IsTest(p) && !lang.IsTest(l.Source.Path) && !q.paid[p] ||
				isFileOwn(l.Def) && p != l.Source.Path && slices.ContainsFunc(l.rivals(source), isFileOwn)
			switch {
			case apart:
			case l.unrelatedTo(l.rivals(source)):
				shared, uses = true, append(uses, l.usesIn(source)...)
			default:
				return nil, true
			}
		case source.byName() || l.Source.byName():
			uses = append(uses, l.usesIn(source)...)
		}
	}
	if shared {
		complete, uses = true, slices.DeleteFunc(uses, func(u Use) bool {
			is, _ := onOwner(l.Def, u.Source, u.Ref)
			return !is
		})
	}
	slices.SortStableFunc(uses, func(a, b Use) int { return cmp.Or(compareBools(a.Test, b.Test), compareBools(a.Import, b.Import)) })
	return uses, complete
}

// unrelatedTo reports whether l is a renamed member, and its namesakes are of
// types that can neither pass one on to its owner nor extend it.
func (l lostName) unrelatedTo(rivals []Def) bool {
	return l.successor != "" && l.IsMember() && rivals != nil && !slices.ContainsFunc(rivals, func(d Def) bool {
		return !d.IsMember() || d.ownerName() == l.ownerName() || HasWord(l.Source.File.Text, d.ownerName()) || strings.Contains(headOf(d), "(this ")
	})
}

// leftBehind returns, if l was renamed, the methods of its subtypes in one file that kept the old name.
func (l lostName) leftBehind(source *Source) (uses []Use) {
	if l.successor == "" || !l.IsMember() || HasWord(source.File.Text, l.successor) {
		return nil
	}
	for _, d := range l.rivals(source) {
		if d.Kind != syntax.FuncDecl || d.Owner() == nil || d.ownerName() == l.ownerName() || !d.NameNode.Ok() ||
			!HasWord(headOf(Def{d.Owner(), source}), l.ownerName()) {
			return nil
		}
		ref := syntax.Ref{Name: d.Name, Node: d.NameNode, Expr: syntax.NameExpr(d.NameNode, syntax.AnySpace)}
		uses = append(uses, Use{Ref: ref, Source: source, Tie: ByName, Doubt: onlyName}.inPlace())
	}
	return uses
}

func isFileOwn(d Def) bool { return !d.IsMember() && HasWord(headOf(d), "static") }

// rivals lists what a file declares under l's name. The prototype of l itself is not among them.
func (l lostName) rivals(source *Source) (rivals []Def) {
	for _, decl := range source.Symbols.Decls {
		if d := (Def{decl, source}); slices.Contains(l.spellings, d.Name) && !d.Local() && d.Kind != syntax.ImportDecl && !d.Is(syntax.Constructor) &&
			(!isPrototype(d) || d.IsMember() && d.ownerName() != l.ownerName()) && (d.Name == l.Name || source.byName()) {
			rivals = append(rivals, d)
		}
	}
	return rivals
}

// declaredIn reports whether a file declares l's name, or seems to where the grammar could not read it.
func (l lostName) declaredIn(source *Source) bool {
	if l.rivals(source) != nil {
		return true
	}
	text := []byte(source.File.Text)
	for at := range WordOffsets(text, l.Name) {
		n := source.File.NodeAt(at, at+len(l.Name))
		unread := !n.Is(lang.Identifier) && !n.IsLeaf() && !n.Is(lang.Quoted, lang.Comment) || n.Is(lang.Tokens)
		if before := source.File.NodeAt(max(0, at-2), max(0, at-1)); before.Is(lang.Identifier) && WordList("class interface object fun").Has(before.Text()) {
			unread = true // the grammar took a keyword for a name
		}
		for up := n; up.Ok() && !unread && !n.Is(lang.Comment) && source.File.HasErrors(); up = up.Parent() {
			unread = up.IsError() || up == n.Parent() && up.HasError()
		}
		if unread && seemsDeclared(text, at, at+len(l.Name)) {
			return true
		}
	}
	return false
}

// usesIn lists the uses of l in one file, at most one on a line.
func (l lostName) usesIn(source *Source) (uses []Use) {
	for _, name := range l.spellings {
		for _, ref := range slices.Concat(source.Symbols.RefsTo(name), refsInTokens(source, name)) {
			if ref.Import && !l.importedAt(ref) {
				return nil // the file means another of that name
			}
			d := Def{&syntax.Decl{}, l.Source}
			*d.Decl = *l.Decl
			d.Name = name
			use := matchName(d, source, ref)
			if use.Tie == unrelated || use.Excused || !ref.Import && !stillMeans(d, source, ref) || name != l.Name && (ref.Call != nil || l.Source.byName()) {
				continue
			}
			if use.Doubt = onlyName; len(uses) == 0 || uses[len(uses)-1].Line() != use.Line() {
				uses = append(uses, use)
			}
		}
	}
	return uses
}

// importedAt reports whether an import takes a name from the package or namespace that l was in.
func (l lostName) importedAt(ref syntax.Ref) bool {
	start := ref.Node.StartByte()
	from := lang.Names(ref.Node.File().Text[start-ref.Node.Column() : start])
	for line := range strings.Lines(l.Source.File.Text) {
		if home := lang.Names(line); len(home) > 1 && len(from) > 1 && WordList("package namespace").Has(LeadingWord(line)) {
			_, rest, ok := strings.Cut(strings.Join(from, " ")+" ", " "+strings.Join(home[1:], " ")+" ")
			return ok && (rest == "" || l.IsMember() && Capitalised(rest) || strings.HasPrefix(rest, Stem(l.Source.Path)))
		}
	}
	return true
}

// refsInTokens finds a name in code that the grammar leaves as text, and places it at the start of that.
func refsInTokens(source *Source, name string) (refs []syntax.Ref) {
	if source.File.Language.Roles[lang.Tokens] == "" || isCommon(name) {
		return nil
	}
	for at := range WordOffsets(source.File.Text, name) {
		if n := source.File.NodeAt(at, at+len(name)); n.Is(lang.Tokens) {
			refs = append(refs, syntax.Ref{Name: name, Node: n, Expr: &syntax.Expr{Name: name, Node: n}})
		}
	}
	return refs
}

// lostNames lists, once each, the names that the changed files no longer declare.
func (x *Index) lostNames(files []collect.File) (lost []lostName) {
	goneTypes, seen := map[string]bool{}, map[kinName]bool{}
	for _, f := range files {
		p := f.BasePath()
		if f.Before == "" || x.resolverOf(p) == nil || lang.IsFixture(p) || ThirdParty(p) || !x.resolverOf(p).Rules().ByName && x.kinOf(p) == nil ||
			f.Kind != collect.Deleted && !slices.ContainsFunc(f.Hunks, func(h collect.Hunk) bool { return h.Before.Len() > 0 }) {
			continue
		}
		before, kept := x.parse(p, f.Before), map[string]bool{}
		var after *Source
		if f.Kind != collect.Deleted {
			if after = x.parse(f.Path, f.After); after == nil {
				continue
			}
			for _, d := range after.Symbols.Decls {
				kept[d.Name] = kept[d.Name] || !d.Local() && !d.Is(syntax.Constructor) && !isPrototype(Def{d, after})
			}
		}
		if before == nil {
			continue
		}
		had := offered(before)
		for _, decl := range before.Symbols.Decls {
			d, key := Def{decl, before}, kinName{lang.Of(p).Kin, decl.Name}
			if kept[d.Name] || seen[key] || !usedByName(d) {
				continue
			}
			seen[key], goneTypes[d.Name] = true, d.Kind == syntax.TypeDecl
			l := lostName{d, successor(d, after, had), spellings(d)}
			// A field's node may be no more than its name, which any new field would match.
			if l.successor != "" && isField(d) && !strings.Contains(f.After, strings.Replace(d.line(), d.Name, l.successor, 1)) {
				l.successor = ""
			}
			lost = append(lost, l)
		}
	}
	// The uses of a type's members fail at the type, unless they extend another.
	return slices.DeleteFunc(lost, func(l lostName) bool {
		return goneTypes[l.ownerName()] && !strings.Contains(headOf(l.Def), "(this ")
	})
}

// spellings adds to a Java getter's name that of the property which it is to Kotlin.
func spellings(d Def) []string {
	rest, ok := strings.CutPrefix(d.Name, "get")
	if !ok || !Capitalised(rest) || d.Kind != syntax.FuncDecl || lang.Of(d.Source.Path).Kin != lang.Java {
		return []string{d.Name}
	}
	return []string{d.Name, strings.ToLower(rest[:1]) + rest[1:]}
}

// usedByName leaves out plain fields, and what is not called by its name or has a stand-in.
func usedByName(d Def) bool {
	if _, ok := offer(d); !ok && (d.Local() || d.Owner() == nil || d.Owner().Kind != syntax.ModuleDecl) {
		return false
	}
	head := headOf(d)
	switch {
	case len(d.Name) < 2, !d.NameNode.Named(), d.Is(syntax.Constructor), isPrototype(d), d.Node.Parent().IsError(), strings.HasPrefix(d.Name, "__"),
		HasWord(head, "override"), HasWord(head, "@Override"), HasWord(head, "operator"):
		return false
	case d.Kind == syntax.FuncDecl:
		return !HasWord(d.Node.Text(), "parent::"+d.Name) && (!d.Source.File.Language.Has(lang.Unbuilt) || !HasWord(d.Node.Text(), "super"))
	case d.Kind == syntax.VarDecl:
		return Capitalised(d.Name) || isField(d) || !d.Source.File.Language.Has(lang.Unbuilt) && !isCommon(d.Name) &&
			(!d.IsMember() || d.Node.Is(lang.Variant) || HasWord(d.line(), "static"))
	}
	return d.Kind == syntax.TypeDecl || d.Kind == syntax.AliasDecl
}

// line is the text of the line that d's name is on.
func (d Def) line() string { return d.Source.File.Lines(d.NameNode.Line(), d.NameNode.Line()) }

// headOf is a declaration's text up to its body.
func headOf(d Def) string {
	if body := d.Node.Slot(lang.Body); body.Ok() {
		return d.Node.Text()[:body.StartByte()-d.Node.StartByte()]
	}
	head, _, _ := strings.Cut(d.Node.Text(), "{")
	return head
}
