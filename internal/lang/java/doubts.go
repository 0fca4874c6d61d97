package java

import (
	"path"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"

	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// everyday are the packages whose classes a forgotten import is proven for.
var everyday = strings.Fields(`java.io java.math java.net java.nio.charset java.nio.file java.time java.time.format java.util
	java.util.concurrent java.util.concurrent.atomic java.util.function java.util.regex java.util.stream`)

func isEveryday(class string) bool {
	return slices.ContainsFunc(everyday, func(pkg string) bool { return javaClasses.Has(pkg + "." + class) })
}

func (j *resolver) Opens(q *xref.Query, c *xref.Claim) string {
	text := c.Source.File.Text
	switch {
	case !c.Absent() || c.OfPledge():
		return ""
	case xref.ContainsAny(text, "ExtensionMethod", "manifold.", "import module "):
		return "the compiler may supply it"
	case c.OfMember() && q.Holding("has aspects", func(p string) bool { return path.Ext(p) == ".aj" }, func(string) bool { return true }) != "":
		return "an aspect may add it"
	case c.New && c.Bare():
		return j.undeclared(q, c)
	case c.Break.Noun == "type" && c.Break.Successor == "" && slices.ContainsFunc(c.Change, addsLibrary):
		return "a new dependency may provide it" // whose name says nothing of the classes in it
	}
	return ""
}

// undeclared asks whether a bare name in new code may be a package, or a class
// that is generated or in another jar.
func (j *resolver) undeclared(q *xref.Query, c *xref.Claim) string {
	for n := c.Node; n.Ok(); n = n.Parent() {
		if strings.HasSuffix(n.Kind(), "annotation") || n.Kind() == "module_declaration" || strings.HasSuffix(n.Kind(), "pattern") {
			return xref.Works
		}
	}
	if !xref.Capitalised(c.Word) {
		if kind := c.Node.Parent().Kind(); kind == "field_access" || strings.HasPrefix(kind, "scoped_") || c.Expr.Space == syntax.TypeSpace ||
			slices.ContainsFunc(c.Source.Occurrences(c.Word), func(n syntax.Node) bool {
				return strings.Contains(n.Parent().Kind(), "pattern") || n.Parent().Kind() == "instanceof_expression" && n.FieldName() == "name"
			}) {
			return xref.Works
		}
		return ""
	}
	if q.Hosted(c) == xref.Works || slices.ContainsFunc(q.Rivals(c).Defs, func(d xref.Def) bool {
		return d.Kind == syntax.TypeDecl && d.Owner() == nil && d.Source.Symbols.Package == c.Source.Symbols.Package
	}) {
		return xref.Works
	}
	if isEveryday(c.Word) || j.classes()[c.Word] != nil || c.Misspells() {
		return ""
	}
	return xref.Works
}

func (*resolver) Hides(d xref.Def, from *xref.Source) bool {
	if !d.Is(syntax.Private) || d.Source.Path == from.Path || d.Owner() == nil || d.Kind == syntax.TypeDecl {
		return false
	}
	// A base's overload, or what Lombok adds, may be the one that is meant.
	return len(d.Owner().Bases) == 0 && !d.Owner().Members.Open && !implicit(d.Owner(), d.Name) && !xref.HasWord(from.File.Text, "extends "+d.Owner().Name)
}

func addsLibrary(f collect.File) bool {
	return xref.WordList("pom.xml build.gradle build.gradle.kts").Has(path.Base(f.Path)) && xref.Gains(f, "<dependency>", "implementation", "api(", "api ")
}
