package xref

import (
	"path"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// unseenSupplier says what, out of the resolver's sight, may supply the name
// that b lacks, or returns "".
func (q *Query) unseenSupplier(b *Break, files []collect.File) string {
	changed := func(test func(f collect.File) bool) bool { return slices.ContainsFunc(files, test) }
	switch {
	case b.IsModule():
		if changed(func(f collect.File) bool { return addsDependency(f, b.Word) }) {
			return "a new dependency may provide it"
		}
	case b.Gaps[0].Owner == "":
		if p := q.siblingNaming(b, files); p != "" {
			return p + " is in another language, and may provide it"
		}
	case !b.resolver.Rules().Dynamic && changed(func(f collect.File) bool { return q.attachesIndirectly(f, b) }):
		return "a method of that name is declared for an alias or a type parameter"
	}
	return b.resolver.Supplier(q, b, files)
}

// FilesNaming lists the files of b's language that hold word, nearest first.
func (q *Query) FilesNaming(b *Break, word string) (paths []string) {
	p := &probe{name: word, resolver: b.resolver, from: b.Uses[0].Source.Path, needs: used}
	q.scan([]*probe{p}, false)
	for _, h := range p.hits {
		paths = append(paths, h.path)
	}
	return paths
}

func addsDependency(f collect.File, name string) bool {
	const manifests WordList = "pyproject setup Pipfile package Cargo go pom build"
	listsDependencies := manifests.Has(Stem(f.Path)) || strings.HasPrefix(path.Base(f.Path), "requirements")
	return listsDependencies && strings.Count(strings.ReplaceAll(f.After, "-", "_"), name) > strings.Count(strings.ReplaceAll(f.Before, "-", "_"), name)
}

// Gains reports whether the change gives f more of any of the texts.
func Gains(f collect.File, texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Count(f.After, text) > strings.Count(f.Before, text) })
}

// siblingNaming returns a file that holds b's name and is compiled into the same
// package from another language. It looks in the change, and beside the use.
func (q *Query) siblingNaming(b *Break, files []collect.File) string {
	isSibling := func(p string) bool { return path.Ext(p) != "" && b.resolver.Rules().Siblings.Has(path.Ext(p)[1:]) }
	declares := func(text string) bool {
		for at := range WordOffsets(text, b.Word) {
			if before := strings.Fields(text[max(0, at-20):at]); len(before) > 0 && declaringWords.Has(before[len(before)-1]) {
				return true
			}
		}
		return false
	}
	for _, f := range files {
		if isSibling(f.Path) && declares(f.After) {
			return f.Path
		}
	}
	for _, dir := range []string{Folder(b.Uses[0].Source.Path), Folder(b.Gaps[0].Home)} {
		for _, p := range WithPrefix(q.Tree.Paths(), dir) {
			if Folder(p) != dir || !isSibling(p) {
				continue
			}
			if text, err := q.Text(p); err != nil || declares(text) {
				return p
			}
		}
	}
	return ""
}

// declaringWords come before a name that a sibling language declares.
const declaringWords WordList = "class interface object trait enum record message struct service templ func type"

// attachesIndirectly reports whether f declares a method of b's name, and gives
// methods to an alias or, by a blanket impl, to a type parameter.
func (q *Query) attachesIndirectly(f collect.File, b *Break) bool {
	if q.resolverOf(f.Path) != b.resolver || !HasWord(f.After, b.Word) {
		return false
	}
	s := q.Load(f.Path)
	if s == nil || !slices.ContainsFunc(s.Symbols.Decls, func(d *syntax.Decl) bool { return d.Name == b.Word && Def{d, s}.IsMember() }) {
		return false
	}
	return slices.ContainsFunc(s.Symbols.Decls, func(d *syntax.Decl) bool {
		if d.Receiver == nil {
			return false
		}
		v := q.meaning(s, d.Receiver)
		return v.Kind == Definition && (v.Defs[0].Kind == syntax.AliasDecl || v.Defs[0].Kind == syntax.TypeParamDecl)
	})
}
