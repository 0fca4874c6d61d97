package xref

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// inPlace completes a use with what the code around it says.
func (u Use) inPlace() Use {
	s := u.Source
	u.Test, u.Excused = inTest(s, u.Node), lang.IsFixture(s.Path) || s.resolver.Excuses(s, u.Node, u.Name)
	if u.Macro {
		u.Doubt = cmp.Or(u.Doubt, "a macro may rewrite it")
	}
	for child, parent := u.Node, u.Node.Parent(); parent.Ok() && u.Doubt == ""; child, parent = parent, parent.Parent() {
		statement := parent.Is(lang.Block) && !child.Is(lang.Function, lang.Owner, lang.Decorated)
		if parent.IsError() || statement && child.HasError() {
			u.Doubt = s.Path + " has a syntax error there"
		}
	}
	if u.Doubt == "" {
		u.Doubt = s.resolver.Doubt(u.Node)
	}
	return u
}

// Marked reports whether n's line, or the one above, holds any of the marks.
func Marked(n syntax.Node, marks ...string) bool {
	nearby := n.File().Lines(n.Line()-1, n.Line())
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(nearby, mark) })
}

// TestsFor reports whether a condition asks if name exists.
func TestsFor(condition, name string) bool {
	return HasWord(condition, name) && !strings.Contains(condition, name+"(") &&
		(strings.Contains(condition, "hasattr(") || strings.Contains(condition, "typeof ") || strings.Contains(condition, "."+name))
}
