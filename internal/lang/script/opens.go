package script

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

func (sc *resolver) Opens(q *xref.Query, c *xref.Claim) string {
	switch {
	case c.OfPledge():
		if strings.Contains(c.Source.Path, ".d.") {
			return xref.Works
		}
		return ""
	case c.OfModule() && bundled(c.Node):
		return xref.Works
	case c.Bare():
		return q.Ask(c, boundUnseen, madeGlobal, sc.hosted)
	case c.Break == nil && mayBeVoid(q, c):
		return "an argument of a void type may be left out"
	case c.OfMember() && c.New && c.Value.On.Defs[0].Name == "":
		return xref.Works
	case c.OfMember() && xref.ContainsAny(c.Source.File.Text, "new this(", "new this.constructor("):
		return xref.Works // that may make a subclass
	case c.OfMember() && c.Absent() && c.Word == "name" && mayBeFunction(c):
		if c.New {
			return xref.Works
		}
		return "every function has a name"
	case c.OfMember():
		return universal(q, c)
	case c.Absent() && !c.OfModule() && slices.ContainsFunc(q.Rivals(c).Defs, func(d xref.Def) bool { return ambient(d.Node) }):
		return "another file may declare it for the module"
	}
	return rebuilt(q, c)
}

func (*resolver) Hides(d xref.Def, from *xref.Source) bool {
	return d.Is(syntax.Unexported) && !d.Is(syntax.Property) && d.Source.Path != from.Path && !from.File.Language.Has(lang.Untyped) && !lang.IsTest(from.Path)
}

// bundled reports whether a function around n is given a require of its own, as
// in a bundle, whose modules are within it.
func bundled(n syntax.Node) bool {
	return n.Ok() && (xref.HasWord(n.Field("parameters").Text(), "require") || bundled(n.Parent()))
}

// mayBeFunction is false only for an instance of a class.
func mayBeFunction(c *xref.Claim) bool {
	for n := c.Node; n.Ok(); n = n.Parent() {
		if n.ChildOfKind("static").Ok() {
			return true // `this` is the class there
		}
	}
	v := c.Value.On
	return v.Kind != xref.Instance || v.Defs[0].Kind != syntax.TypeDecl || v.Defs[0].Is(syntax.Abstract)
}

// universal asks whether the member is given to every object or function, by
// declaration or by assignment.
func universal(q *xref.Query, c *xref.Claim) string {
	const roots xref.WordList = "Object Function"
	if !c.Absent() {
		return ""
	}
	for _, d := range q.Rivals(c).Defs {
		if owner := d.Owner(); owner != nil && roots.Has(owner.Name) {
			return d.Source.Path + " may give it to every " + owner.Name
		}
	}
	paths, _ := q.Naming(c, c.Word)
	for _, p := range paths {
		text, _ := q.Text(p) // the scan has read it
		for _, root := range strings.Fields(string(roots)) {
			if xref.HasWord(text, root+".prototype."+c.Word) || xref.ContainsAny(text, "defineProperty("+root+".prototype", "assign("+root+".prototype") {
				return p + " may give it to every " + root
			}
		}
	}
	return ""
}

// mayBeVoid reports whether every parameter that a call leaves out could take void.
func mayBeVoid(q *xref.Query, c *xref.Claim) bool {
	return slices.ContainsFunc(c.Value.Defs, func(d xref.Def) bool {
		params := cmp.Or(d.Node.Field("parameters"), d.Node.Field("value").Field("parameters")).Parts()
		params = slices.DeleteFunc(params, func(param syntax.Node) bool { return param.Field("pattern").Kind() == "this" })
		return c.Call.Args < len(params) && !slices.ContainsFunc(params[c.Call.Args:], func(param syntax.Node) bool {
			return param.Kind() == "required_parameter" && !param.Field("value").Ok() && solid(q, d.Source, param.Field("type").Child(0), 0)
		})
	})
}

// solid reports whether the type at n certainly does not hold void.
func solid(q *xref.Query, s *xref.Source, n syntax.Node, depth int) bool {
	const maxAliases = 8
	switch n.Kind() {
	case "predefined_type":
		return n.Text() != "void"
	case "union_type", "parenthesized_type":
		return !slices.ContainsFunc(n.Parts(), func(arm syntax.Node) bool { return !solid(q, s, arm, depth) })
	case "conditional_type", "lookup_type", "type_query", "intersection_type":
		return false
	case "type_identifier", "nested_type_identifier", "generic_type":
		e := reader{}.Expr(cmp.Or(n.Field("name"), n))
		if n.Kind() == "nested_type_identifier" {
			e = reader{}.Expr(n)
		}
		switch v := q.Meaning(s, e); {
		case v.Kind == xref.Foreign:
			return v.On == nil && scriptGlobals.Has(v.Name) && !rules.Opaque.Has(v.Name) && !rules.Transparent.Has(v.Name)
		case v.Kind != xref.Definition:
			return false
		case v.Defs[0].Kind == syntax.AliasDecl:
			return depth < maxAliases && solid(q, v.Defs[0].Source, v.Defs[0].Node.Field("value"), depth+1)
		default:
			return v.Defs[0].Kind == syntax.TypeDecl
		}
	}
	return true
}

// rebuilt asks whether a bundler's configuration treats the module in a way of its own.
func rebuilt(q *xref.Query, c *xref.Claim) string {
	home := c.Home()
	if c.OfModule() {
		home = c.Break.Gaps[0].Home
	}
	if home == c.Source.Path {
		return ""
	}
	marks := strings.Split(xref.Stem(home), ".")
	if len(marks) > 1 && xref.WordList("worker css svg graphql gql wasm").Has(marks[len(marks)-1]) {
		return "a loader may give the module other exports"
	}
	for line := range strings.Lines(c.Source.File.Text) {
		if xref.ContainsAny(line, ".mock(", ".doMock(", "mockModule(", "mock.module(") && strings.Contains(line, marks[0]) && strings.Contains(line, ",") {
			return "the file gives the module a stand-in"
		}
	}
	config := q.Holding("rebuilds "+home, func(p string) bool {
		base := path.Base(p)
		return strings.HasPrefix(home, xref.Folder(p)) && (base == "package.json" || strings.Contains(base, ".config.") || strings.HasPrefix(base, ".babelrc"))
	}, func(text string) bool {
		for line := range strings.Lines(text) {
			// A browser field maps one file to another, and a rule or an alias names what it is for.
			maps := strings.Count(line, `"./`) > 1 && (strings.Contains(line, path.Base(home)+`":`) || c.OfModule() && xref.HasWord(line, marks[0]))
			named := slices.ContainsFunc(marks, func(mark string) bool { return mark != "index" && xref.HasWord(line, mark) })
			if maps || named && xref.ContainsAny(line, "test: /", "alias", "Replacement", "include:", "$'", `$"`, "$/") || c.Name == syntax.DefaultExport && strings.Contains(line, "worker-loader") {
				return true
			}
		}
		return false
	})
	if config != "" {
		return config + " may put something else in the module's place"
	}
	return ""
}

// boundUnseen asks whether the file itself binds a bare name in a way that scopes do not show.
func boundUnseen(_ *xref.Query, c *xref.Claim) string {
	s := c.Source
	for _, d := range s.Symbols.Decls {
		owner := d.Owner()
		if d.Name == c.Word && (owner != nil && (owner.Kind == syntax.ModuleDecl || owner.Node.Kind() == "enum_declaration" && owner.Node.Contains(c.Node)) ||
			d.Scope.Kind == syntax.BlockScope && (d.Node.Kind() == "function_declaration" || ambient(d.Node))) {
			return xref.Works
		}
	}
	for _, n := range s.Occurrences(c.Word) {
		parent := n.Parent()
		binds := n.Is(lang.Identifier) && n.Kind() != "property_identifier" && s.Symbols.DeclOf(n) == nil &&
			(xref.WordList("name alias pattern").Has(n.FieldName()) && !strings.HasPrefix(parent.Kind(), "jsx_") && !xref.WordList("generic_type export_specifier").Has(parent.Kind()) ||
				n.FieldName() == "left" && parent.Kind() != "binary_expression" ||
				xref.WordList("export_statement import_attribute jsx_namespace_name rest_pattern array_pattern object_pattern").Has(parent.Kind()) && n.FieldName() != "value")
		if binds || n.IsComment() && xref.ContainsAny(n.Text(), "global", "@typedef", "@jsx") {
			return xref.Works
		}
	}
	for n := c.Node; n.Ok(); n = n.Parent() {
		// A function that is sent to a page or a worker sees the globals there.
		if callee := n.Field("function").Field("property").Text(); n.Kind() == "with_statement" || xref.ContainsAny(callee, "eval", "execute", "InitScript", "waitForFunction") {
			return xref.Works
		}
	}
	if xref.HasWord(s.File.Text, "eval(") || s.File.HasErrors() || strings.Contains(s.File.Text, "@flow") {
		return xref.Works
	}
	return ""
}

// madeGlobal asks whether another file or the build makes a bare name global.
func madeGlobal(q *xref.Query, c *xref.Claim) string {
	why := ""
	if importsAutomatically(q, c.Source.Path) && c.New {
		return xref.Works
	} else if importsAutomatically(q, c.Source.Path) {
		return "the project's build adds imports itself"
	}
	for _, d := range q.Rivals(c).Defs {
		if d.Scope == d.Source.Symbols.Top && !isScriptModule(d.Source) || ambient(d.Node) {
			why = d.Source.Path + " may declare it for other files"
		}
	}
	paths, _ := q.Naming(c, c.Word)
	for _, p := range paths {
		text, _ := q.Text(p) // the scan has read it
		for _, object := range []string{"global", "globalThis", "window", "self"} {
			if xref.ContainsAny(text, "assign("+object, "defineProperty("+object, object+"[") && p != c.Source.Path || xref.HasWord(text, object+"."+c.Word) {
				why = p + " may make it a global"
			}
		}
		if xref.ContainsAny(text, "as namespace "+c.Word, "stubGlobal(", "ProvidePlugin", "DefinePlugin", "exposeInMainWorld") {
			why = p + " may make it a global"
		}
	}
	if why != "" && c.New {
		return xref.Works
	}
	return why
}

// hosted asks whether a page, a dependency or a tool may supply a bare name that the change starts to use.
func (sc *resolver) hosted(q *xref.Query, c *xref.Claim) string {
	if !c.New {
		return ""
	}
	if isComponent(c.Source.File.Language) || !isScriptModule(c.Source) || strings.Contains(c.Source.Path, ".d.") || q.Hosted(c) != "" {
		return xref.Works
	}
	if q.Holding("configures "+c.Word, isConfiguration, func(text string) bool { return xref.HasWord(text, c.Word) }) != "" {
		return xref.Works
	}
	ours := slices.ContainsFunc(q.Rivals(c).Defs, func(d xref.Def) bool {
		return d.Scope == d.Source.Symbols.Exports || d.Source.Path == c.Source.Path && !d.IsMember() ||
			d.Kind == syntax.ImportDecl && d.Node.Kind() == "import_specifier" && !c.Test
	})
	if ours || c.Misspells() {
		return ""
	}
	// Globals are mostly called after their library, or are one word or a constant.
	words := lang.Words(c.Word)
	if len(words) == 0 || c.Word[0] < 'a' || c.Word[0] > 'z' || q.DependsOn(c.Source.Path, c.Word) {
		return "a dependency or the page may make it a global"
	}
	loads := slices.ContainsFunc(c.Source.Symbols.Decls, func(d *syntax.Decl) bool {
		return d.Kind == syntax.ImportDecl && d.Name == "" && d.Scope == c.Source.Symbols.Top && !strings.HasSuffix(d.Values[0].Name, "css")
	})
	supplier := q.Holding("supplies globals", isConfiguration, suppliesGlobals)
	if c.Test || loads || supplier != "" || words[0] == "define" || words[0] == "acquire" || strings.Contains(c.Source.File.Text, "<reference ") ||
		len(words) == 1 && (c.Source.File.Language.Has(lang.Untyped) || len(c.Word) < 6) {
		return "a dependency or the page may make it a global"
	}
	return ""
}

// isConfiguration picks the pages and settings that can name a global.
func isConfiguration(p string) bool {
	base := path.Base(p)
	return !xref.ThirdParty(p) && !strings.Contains(base, "lock") && (strings.Contains(base, ".config.") || strings.HasPrefix(base, ".") && strings.Contains(base, "rc") ||
		xref.WordList("package.json biome.json deno.json manifest.json appsscript.json").Has(base) || strings.HasPrefix(base, "tsconfig") || strings.HasPrefix(base, "wrangler") ||
		xref.WordList(".html .htm .ejs .hbs .pug .erb .php .twig .liquid .njk").Has(path.Ext(p)))
}

var globalSupplier = regexp.MustCompile(`<script[^>]* src=["']?(https?:)?//|"typeRoots"|"@types/(?:p5|google|chrome|firefox|gtag|tampermonkey|jquery|office|cordova)`)

// suppliesGlobals reports whether a page loads a script from elsewhere, or settings load types for globals.
func suppliesGlobals(text string) bool {
	_, types, listed := strings.Cut(strings.Join(strings.Fields(text), ""), `"types":[`)
	types, _, _ = strings.Cut(types, "]")
	const known xref.WordList = "node jest mocha vitest globals vite client bun types"
	return globalSupplier.MatchString(text) || listed && slices.ContainsFunc(lang.Names(types), func(name string) bool { return !known.Has(name) })
}
