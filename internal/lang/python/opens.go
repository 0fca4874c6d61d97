package python

import (
	"path"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

func (py *resolver) Opens(q *xref.Query, c *xref.Claim) string {
	if c.OfPledge() {
		return unenforced(q, c)
	}
	if why := unrun(c.Node); why != "" && c.New {
		return xref.Works
	} else if why != "" {
		return why
	}
	switch {
	case path.Ext(c.Source.Path) == ".pyi":
		return "a stub never runs"
	case c.OfModule():
		return q.Ask(c, registered, py.otherModule)
	case c.Bare():
		return q.Ask(c, matched, injected, patched, namedAtTop, py.hosted)
	case c.Break == nil && strings.HasPrefix(c.Word, "__") && c.Word != "__init__":
		return "Python binds special methods in ways of their own"
	case c.Break == nil && c.Word == "__init__" && c.OfMember() && derivesFrom(c.Value.On.Defs[0], "Enum", "Flag"):
		return xref.Works // calling an enum looks a member up
	case c.Break == nil && (c.New && triedOtherwise(c) || selfless(q, c)):
		return xref.Works
	case c.OfMember() && c.Absent() && c.Value.On.Kind == xref.Instance && derivesFrom(c.Value.On.Defs[0], "Protocol"):
		return "an object may have more than its protocol lists"
	case c.OfMember() && c.Absent() && c.Test && onOuterClass(c):
		return "a test runner may give a nested class the members of the one around it"
	case c.OfMember():
		return q.Ask(c, patched, described, py.otherModule)
	}
	return q.Ask(c, patched, namedAtTop, py.otherModule)
}

// derivesFrom reports whether the name of one of t's own bases holds any of the parts.
func derivesFrom(t xref.Def, parts ...string) bool {
	return xref.ContainsAny(t.Node.Field("superclasses").Text(), parts...)
}

// onOuterClass reports whether a class around c's type has the member.
func onOuterClass(c *xref.Claim) bool {
	for outer := c.Value.On.Defs[0].Owner(); outer != nil; outer = outer.Owner() {
		if outer.Members.Lookup(c.Word) != nil {
			return true
		}
	}
	return false
}

// selfless reports whether the method may be written without its receiver, as those
// of a zope interface are. A base out of sight decides that.
func selfless(q *xref.Query, c *xref.Claim) bool {
	d := c.Value.Defs[0]
	if d.Owner() == nil || d.Is(syntax.Static) || len(d.Params) > 0 && xref.WordList("self cls").Has(d.Params[0].Name) {
		return false
	}
	_, all := q.Ancestry(xref.Def{Decl: d.Owner(), Source: d.Source})
	return !all
}

// triedOtherwise reports whether the opposite branch makes the same call with other
// arguments, as code does that serves overrides of two signatures.
func triedOtherwise(c *xref.Claim) bool {
	callee := c.Call.Node.Slot(lang.Callee).Text()
	for child, parent := c.Node, c.Node.Parent(); parent.Ok() && !parent.Is(lang.Function); child, parent = parent, parent.Parent() {
		if parent.Is(lang.If, lang.Choice) {
			return strings.Contains(callee, ".") && strings.Count(parent.Text(), callee+"(") > strings.Count(child.Text(), callee+"(") &&
				!strings.Contains(parent.Slot(lang.Condition).Text(), callee+"(")
		}
	}
	return false
}

// matched asks whether a pattern binds a bare name in a way that scopes do not show.
func matched(_ *xref.Query, c *xref.Claim) string {
	for _, n := range c.Source.Occurrences(c.Word) {
		holder := n.Parent()
		if holder.Kind() == "dotted_name" && len(holder.Parts()) == 1 {
			holder = holder.Parent()
		}
		if strings.Contains(holder.Kind(), "pattern") && holder.Kind() != "class_pattern" && c.Source.Symbols.DeclOf(n) == nil && !holder.Field("alias").Ok() {
			return xref.Works
		}
	}
	return ""
}

// registered asks whether running code provides a module that has no file.
func registered(q *xref.Query, c *xref.Claim) string {
	paths, _ := q.Naming(c, c.Word)
	for _, p := range paths {
		if text, _ := q.Text(p); xref.ContainsAny(text, "sys.modules[", "modules.setdefault(", "modules.update(", "meta_path") { // the scan has read it
			return p + " may register the module as it runs"
		}
	}
	return ""
}

// otherModule asks whether the import may reach another module of the same name.
func (py *resolver) otherModule(q *xref.Query, c *xref.Claim) string {
	home := c.Home()
	if c.OfModule() {
		home = c.Break.Gaps[0].Home
	}
	if home == c.Source.Path {
		return ""
	}
	module := strings.TrimSuffix(strings.TrimSuffix(home, ".py"), "/__init__")
	// Its dotted name starts with the outermost package around it.
	top := module
	for q.Exists(xref.Folder(top)+"__init__.py") && xref.Folder(top) != "" {
		top = path.Dir(top)
	}
	dotted := module[len(xref.Folder(top)):]
	twin := slices.ContainsFunc(q.Files(py), func(p string) bool {
		other := strings.TrimSuffix(strings.TrimSuffix(p, ".py"), "/__init__")
		return other != module && (other == dotted || strings.HasSuffix(other, "/"+dotted)) && !q.Exists(strings.TrimSuffix(other, dotted)+"__init__.py")
	})
	switch {
	case twin && q.Holding("extends Python's path", extendsPath(c), func(text string) bool {
		return xref.ContainsAny(text, "sys.path", "pythonpath", "PYTHONPATH", "package_dir", "package-dir", "find_namespace", "extend_path")
	}) != "":
		return "the import path may reach another module of that name"
	case !c.OfModule() && top == module && path.Base(home) != "__init__.py" && xref.Folder(home) != "" && q.DependsOn(c.Source.Path, dotted):
		return "a dependency has the same name as " + home
	case !installable(q, xref.Folder(top)) && q.DependsOn(c.Source.Path, path.Base(top)):
		return "a dependency has the same name as " + top
	}
	return ""
}

// installable reports whether the packages in dir are a project's own, and not
// scripts or samples that happen to be grouped in folders.
func installable(q *xref.Query, dir string) bool {
	return dir == "" || xref.WordList("src lib").Has(path.Base(dir)) || q.Exists(dir+"pyproject.toml") || q.Exists(dir+"setup.py")
}

// extendsPath picks the files that could add to the path on which c's file is run.
func extendsPath(c *xref.Claim) func(string) bool {
	return func(p string) bool {
		const configs xref.WordList = "pyproject setup pytest tox conftest sitecustomize Makefile Dockerfile __init__"
		return p == c.Source.Path || configs.Has(xref.Stem(p)) || slices.ContainsFunc(c.Change, func(f collect.File) bool { return f.Path == p })
	}
}

// injected asks whether code adds the name to the builtins, or runs the file within a scope of its own.
func injected(q *xref.Query, c *xref.Claim) string {
	if xref.ContainsAny(c.Source.File.Text, "# Databricks notebook", "# MAGIC ", "\n# %run", "# In[", "\n# %%") || strings.HasPrefix(c.Source.File.Text, "# %%") {
		return xref.Works
	}
	for _, module := range []string{"builtins", "__builtins__", "__builtin__"} {
		paths, _ := q.Naming(c, module)
		for _, p := range paths {
			text, _ := q.Text(p) // the scan has read it
			if xref.ContainsAny(text, module+"."+c.Word, `"`+c.Word+`"`, "'"+c.Word+"'") && c.New {
				return xref.Works
			}
			if xref.HasWord(text, c.Word) && p != c.Source.Path || xref.ContainsAny(text, "setattr("+module, module+".__dict__", "vars("+module, module+"[", module+"."+c.Word) {
				return "running code may add it to the builtins"
			}
		}
	}
	return ""
}

// namedAtTop asks whether a call that runs on import is given the name in quotes, as a helper that defines it would be.
func namedAtTop(q *xref.Query, c *xref.Claim) string {
	if !c.Absent() || !q.Exists(c.Home()) || q.Load(c.Home()) == nil {
		return ""
	}
	home := q.Load(c.Home())
	for _, n := range home.Occurrences(c.Word) {
		for up := n; n.Kind() == "string_content" && up.Ok() && !up.Is(lang.Function, lang.Owner); up = up.Parent() {
			if up.Kind() == "call" && up.Parent().Is(lang.ExpressionStatement, lang.Decorator) && up.Field("function").Text() != "print" {
				return "a call in " + home.Path + " may define it"
			}
		}
	}
	return ""
}

// hosted asks whether another program may run the file, and give it names.
func (py *resolver) hosted(q *xref.Query, c *xref.Claim) string {
	if !c.New {
		return ""
	}
	if why := q.Hosted(c); why != "" {
		return why
	}
	p, name := c.Source.Path, py.ModuleName(c.Source.Path)
	if lang.IsTest(p) && strings.Contains(c.Source.File.Text, "def test") || xref.WordList("main app cli __main__ __init__").Has(xref.Stem(p)) {
		return ""
	}
	paths, _ := q.Naming(c, name)
	for _, other := range paths {
		text, _ := q.Text(other) // the scan has read it
		for line := range strings.Lines(text) {
			if other != p && xref.HasWord(line, name) && xref.HasWord(line, "import") {
				return ""
			}
		}
	}
	named := q.Holding("names "+p, func(other string) bool {
		return other != p && (xref.WordList("ini cfg toml json yaml yml smk py").Has(strings.TrimPrefix(path.Ext(other), ".")) || path.Ext(other) == "") && !strings.Contains(other, "lock")
	}, func(text string) bool { return xref.HasWord(text, path.Base(p)) })
	if named == "" && (q.Exists(xref.Folder(p)+"__init__.py") || pythonStandard.Has(c.Word) || c.Misspells()) {
		return ""
	}
	return "nothing imports the file, and the program that runs it may supply the name"
}

// unenforced asks whether a class may lack an abstract method and work: it need
// only have them all if it is instantiated, and its metaclass is ABCMeta.
func unenforced(q *xref.Query, c *xref.Claim) string {
	class := c.Value.On.Defs[0]
	types, _ := q.Ancestry(class)
	for _, t := range types {
		if hasSlot(t, c.Word) {
			return xref.Works
		} else if t.Members.Lookup("__new__") != nil {
			return "calling the class may make an object of another"
		}
	}
	paths, _ := q.Naming(c, class.Name)
	if slices.ContainsFunc(paths, func(p string) bool { return q.Mentions(p, "__abstractmethods__") }) {
		return "running code may change which methods are abstract"
	}
	for _, p := range paths {
		if !q.Mentions(p, class.Name+"(") || q.Load(p) == nil {
			continue
		}
		s := q.Load(p)
		for _, ref := range s.Symbols.RefsTo(class.Name) {
			if ref.Call != nil && q.Means(s, ref.Expr, class) && unrun(ref.Node) == "" && !(&resolver{}).Excuses(s, ref.Node, ref.Name) {
				return ""
			}
		}
	}
	if q.HasHeirs(class) || xref.ContainsAny(class.Name, "Base", "Abstract", "Mixin") || c.Test {
		return xref.Works
	}
	return "nothing in sight instantiates the class"
}
