package rust

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

func (r *resolver) Opens(q *xref.Query, c *xref.Claim) string {
	if why := r.undeclared(q, c.Source.Path); why != "" {
		return why
	}
	why := ""
	switch {
	case strings.HasPrefix(c.Name, "r#") && !c.OfModule() || xref.HasWord(c.Source.File.Text, "r#"+c.Word) || q.Exists(c.Home()) && q.Mentions(c.Home(), "r#"+c.Word):
		why = "the name may be spelt with or without r#"
	case c.OfPledge():
	case c.OfMember() && c.Absent():
		why = r.extended(q, c)
	case c.Bare() && c.New:
		why = cmp.Or(r.expanded(q, c), boundUnseen(q, c))
	case c.Expr.Root() != nil && c.Expr.Root().Op == syntax.NameOp:
		why = r.expanded(q, c)
	}
	if why != "" && c.New {
		return xref.Works
	}
	return why
}

func (r *resolver) Hides(d xref.Def, from *xref.Source) bool {
	if !d.Is(syntax.Private) || d.Is(syntax.Decorated|syntax.Conditional) || d.Source.Path == from.Path || d.Kind == syntax.TypeParamDecl ||
		strings.HasPrefix(from.Path, r.children(d.Source.Path)) || xref.ContainsAny(d.Source.File.Text, "#[path", "include!", "::*") {
		return false
	}
	// A private member leaves the way open to one of a trait or of a Deref target.
	return !d.IsMember() && d.Name != "" && len(d.Scope.Lookup(d.Name)) == 1
}

func (r *resolver) Unbuilt(q *xref.Query, p string) bool { return r.undeclared(q, p) != "" }

// undeclared says why the file at p may be no part of a crate, or of the one that its place suggests.
func (r *resolver) undeclared(q *xref.Query, p string) string {
	const maxNesting = 32
	for range maxNesting {
		parent := r.parent(xref.Module{Path: p})
		if r.root(p) == p || parent.Kind != xref.IsModule {
			return ""
		}
		declares := func(file string) bool {
			s := q.Load(file)
			isModule := func(d *syntax.Decl) bool { return d.Kind == syntax.ModuleDecl }
			return s == nil || slices.ContainsFunc(s.Symbols.Top.Lookup(r.ModuleName(p)), isModule) || slices.ContainsFunc(s.Occurrences(r.ModuleName(p)), func(n syntax.Node) bool {
				return n.Parent().Kind() == "mod_item" || n.Parent().Kind() == "token_tree"
			})
		}
		beside := slices.DeleteFunc(append([]string{xref.Folder(parent.Module.Path) + "main.rs"}, r.crateOf(p).targets...), func(file string) bool { return !q.Exists(file) })
		if !declares(parent.Module.Path) && !slices.ContainsFunc(beside, declares) {
			if q.Holding("includes "+p, func(other string) bool { return path.Ext(other) == ".rs" }, func(text string) bool { return strings.Contains(text, path.Base(p)+`"`) }) != "" {
				return "another file includes " + p + " in a place of its own"
			}
			return xref.Works // nothing compiles it
		}
		p = parent.Module.Path
	}
	return ""
}

// expanded asks whether a macro or an attribute around the use may declare a name.
func (r *resolver) expanded(q *xref.Query, c *xref.Claim) string {
	const plain xref.WordList = "print println eprint eprintln write writeln panic assert assert_eq assert_ne debug_assert dbg todo unreachable info warn error debug trace bail ensure"
	word := c.Expr.Root().Name
	for n := c.Node; n.Ok(); n = n.Parent() {
		if d := c.Source.Symbols.DeclOf(n); d != nil && d.Is(syntax.Decorated) && c.New {
			return "an attribute may rewrite the function"
		}
		if n.Kind() == "foreign_mod_item" && n.Prev().Kind() == "attribute_item" {
			return "an attribute may rewrite the block"
		}
		if n.Kind() != "block" {
			continue
		}
		for _, statement := range n.Parts() {
			if statement.Kind() == "expression_statement" {
				statement = statement.Child(0)
			}
			name := cmp.Or(statement.Field("macro").Field("name"), statement.Field("macro")).Text()
			if statement.Kind() == "macro_invocation" && !plain.Has(name) && !statement.Contains(c.Node) &&
				(xref.HasWord(statement.Text(), word) || name == "include" || r.implFiles(q, c.Source.Path)["!"+name] != nil) {
				return "the macro " + name + " may declare it"
			}
		}
	}
	return ""
}

// boundUnseen asks whether a bare name in new code may be a crate, something that
// a derive writes, or bound in a way that scopes do not show.
func boundUnseen(q *xref.Query, c *xref.Claim) string {
	s := c.Source
	if c.Import || c.Expr.Space == syntax.TypeSpace && !xref.Capitalised(c.Word) || s.File.HasErrors() || q.Hosted(c) != "" ||
		slices.ContainsFunc(s.Symbols.Decls, func(d *syntax.Decl) bool { return d.Is(syntax.Decorated) && d.Kind != syntax.FuncDecl }) {
		return "a crate or a derive may supply it"
	}
	if after := s.File.Text[c.Node.EndByte():]; c.Expr.Space == syntax.TypeSpace && strings.HasPrefix(after, ":") && !strings.HasPrefix(after, "::") {
		return "it names an associated type, as in Iterator<Item: Copy>"
	}
	if c.Node.Parent().Kind() == "type_arguments" && (xref.HasWord(s.File.Text, "const "+c.Word) || strings.ToUpper(c.Word) == c.Word && len(c.Word) > 1) {
		return "it may be a constant, which reads as a type there"
	}
	for _, n := range s.Occurrences(c.Word) {
		parent := n.Parent().Kind()
		if s.Symbols.DeclOf(n) == nil && (strings.Contains(parent, "pattern") || strings.Contains(parent, "parameter") && n.FieldName() != "type" ||
			n.FieldName() == "pattern" || parent == "type_binding" || parent == "attribute" || strings.HasPrefix(parent, "macro_") || parent == "extern_crate_declaration") {
			return "a pattern may bind it"
		}
	}
	return ""
}

// extended asks whether a trait from outside the repository, or a macro, may give the type the member.
func (r *resolver) extended(q *xref.Query, c *xref.Claim) string {
	if c.Expr.Space == syntax.FieldSpace {
		return ""
	}
	owner := c.Value.On.Defs[0].Name
	paths, _ := q.Naming(c, owner)
	for _, p := range paths {
		if s := q.Load(p); s == nil || slices.ContainsFunc(s.Occurrences(owner), func(n syntax.Node) bool {
			for n.Ok() && n.Kind() != "block" && n.Kind() != "macro_invocation" && n.Kind() != "macro_definition" {
				n = n.Parent()
			}
			return strings.HasPrefix(n.Kind(), "macro_") && n.Parent().Kind() != "block" && s.File.Outline().Around(n) == nil
		}) {
			return "a macro in " + p + " may add it"
		}
	}
	if !c.New && !slices.ContainsFunc(c.Change, func(f collect.File) bool { return f.Path == c.Source.Path && xref.Gains(f, "use ") }) {
		return ""
	}
	if strings.Contains(c.Source.File.Text, "::*") {
		return "a trait from a wildcard import may provide it"
	}
	for _, d := range c.Source.Symbols.Decls {
		if d.Kind == syntax.ImportDecl && !xref.ContainsAny(d.Node.Text(), "use std::", "use core::") && !q.Meaning(c.Source, d.Values[0]).Found() {
			return "a trait from another crate may provide it"
		}
	}
	return ""
}
