package python

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// patching words are in the names of calls that put a stand-in in a name's place.
const patching xref.WordList = "patch monkeypatch setattr stub replace flexmock"

// patched asks whether the file, or a conftest.py above it, names c's subject to such a call.
func patched(q *xref.Query, c *xref.Claim) string {
	paths := []string{c.Source.Path}
	for _, dir := range xref.FoldersAbove(c.Source.Path) {
		if c.Test && q.Exists(dir+"conftest.py") {
			paths = append(paths, dir+"conftest.py")
		}
	}
	// A stand-in for the type or the module replaces its members too.
	words := []string{c.Word, c.Name}
	if c.Expr.Op == syntax.MemberOp {
		words = append(words, c.Expr.X.LastName())
	}
	words = slices.Compact(words)
	for _, p := range paths {
		text, _ := q.Text(p) // an unreadable file patches nothing
		for _, word := range words {
			if word == "" || !xref.ContainsAny(text, word+`"`, word+"'", word+"=", word+" =") {
				continue
			}
			if s := q.Load(p); s != nil && slices.ContainsFunc(s.Occurrences(word), func(n syntax.Node) bool { return patches(n, word) }) {
				return p + " may put a stand-in there"
			}
		}
	}
	return ""
}

// patches reports whether n gives word to a patching call, as a keyword or at the end of a string.
func patches(n syntax.Node, word string) bool {
	list := n.Parent().Parent()
	if list.Kind() == "keyword_argument" {
		list = list.Parent()
	}
	named := n.Kind() == "string_content" && strings.HasSuffix(n.Text(), word) || n.FieldName() == "name"
	return named && list.Fills(lang.Arguments) && slices.ContainsFunc(lang.Words(list.Parent().Slot(lang.Callee).Text()), patching.Has)
}

// described asks whether an attribute of the class adds others as the class is
// made, as the fields of an ORM do.
func described(q *xref.Query, c *xref.Claim) string {
	if !c.Absent() {
		return ""
	}
	types, _ := q.Ancestry(c.Value.On.Defs[0])
	for _, t := range types {
		if t.Members == nil {
			continue
		}
		for _, d := range t.Members.Decls {
			if d.Kind != syntax.VarDecl || d.Node.Parent().Parent() != t.Node.Field("body") {
				continue
			}
			for _, value := range d.Values {
				if hook := q.Member(t.Source, q.Evaluated(t.Source, value), "__set_name__", syntax.AnySpace); hook.Kind == xref.Definition && q.Widens(hook) {
					return d.Name + " may add attributes to its class"
				}
			}
		}
	}
	return ""
}
