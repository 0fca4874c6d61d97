package code

import (
	"slices"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// IsClause reports whether n is one of the [Clauses] of a branch's condition,
// or of an && or || that joins tests.
func IsClause(n syntax.Node) bool {
	if _, negation := AsNot(n); negation || isWrapper(n) {
		return false
	}
	if b, ok := AsBinary(n); ok && b.IsLogical() {
		return false
	}
	condition := Condition(n)
	if b, ok := AsBranch(Outer(condition)); ok && b.Condition == condition {
		return true
	}
	if condition == n {
		return false
	}
	// Outside a branch, a || b may only pick a default.
	b, ok := AsBinary(condition)
	if !ok {
		return len(Clauses(condition)) > 1
	}
	return b.Operator == "&&" || !n.Language().Has(lang.Truthy) ||
		slices.ContainsFunc(Clauses(condition), func(clause syntax.Node) bool { c, _ := AsBinary(clause); return c.IsComparison() })
}

// Condition widens n through the negations, && and || that hold it.
func Condition(n syntax.Node) syntax.Node {
	for {
		up := Outer(n)
		b, _ := AsBinary(up)
		if _, negation := AsNot(up); !negation && !b.IsLogical() {
			return n
		}
		n = up
	}
}

// Subject says what a clause tests, whichever way it is put: a == nil and !a
// both give "a", while a < b and b >= a give the same pair.
func Subject(clause syntax.Node) string {
	b, ok := AsBinary(clause)
	switch {
	case !ok:
		return Key(clause)
	case b.Operator == "in" || b.Operator == "not in":
		return Key(b.Left) + " in " + Key(b.Right)
	case !b.IsComparison():
		return Key(clause)
	case IsNull(b.Right):
		return Key(b.Left)
	case IsNull(b.Left):
		return Key(b.Right)
	}
	return min(Key(b.Left), Key(b.Right)) + " " + max(Key(b.Left), Key(b.Right))
}
