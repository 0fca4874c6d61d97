package xref

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/syntax"
)

// lastBound looks e up among wildcard imports that run in order, so that a later
// one rebinds what an earlier one brought. absent is the answer if none has it.
func (q *Query) lastBound(s *Source, scope *syntax.Scope, e *syntax.Expr, absent Value) Value {
	var unlisted Value
	later := ""
	for _, wildcard := range slices.Backward(scope.Wildcards) {
		module := q.evaluate(s, wildcard)
		v := q.Member(s, module, e.Name, e.Space)
		if !v.Found() && !v.Trusted {
			if absent.absorb(v, "a wildcard import in "+s.Path+" may provide it"); v.Kind != Missing || v.Doubt != "" {
				later = "a later wildcard import in " + s.Path + " may replace it"
			}
			continue
		}
		listed, sure := q.listed(module, s.resolver.Rules().ExportList, e.Name)
		if listed {
			return v.Doubting(later)
		}
		if !sure {
			later = "a later wildcard import in " + s.Path + " may replace it"
		}
		if !unlisted.Found() {
			unlisted = v
		}
	}
	if unlisted.Found() || unlisted.Trusted {
		return unlisted.Doubting("a wildcard import may leave it out")
	}
	return absent
}

// listed reports whether a module's list of exports has name, or it keeps no list.
// sure is false if code adds to the list.
func (q *Query) listed(module Value, list, name string) (listed, sure bool) {
	if module.Kind != IsModule || !q.Exists(module.Module.Path) {
		return true, true
	}
	text, _ := q.Text(module.Module.Path) // an unreadable module has no members
	lists := strings.Count(text, list)
	return lists == 0 || ContainsAny(text, `"`+name+`"`, "'"+name+"'"), lists <= 1
}
