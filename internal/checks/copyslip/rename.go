package copyslip

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// halfRenamed compares the statement n, with the branch that follows it, to those
// shortly before it, and finds a name that the copy replaced in some places only.
func halfRenamed(n syntax.Node) (syntax.Node, string) {
	const nearby = 4
	if !code.IsBlock(n.Parent()) || len(n.Text()) > longest || code.IsFunction(n) || n.Is(lang.Import) || code.Unwrap(n).Slot(lang.Type).Ok() {
		return syntax.Node{}, ""
	}
	var copied []syntax.Node
	for twin, i := n.Prev(), 0; twin.Ok() && i < nearby; twin, i = twin.Prev(), i+1 {
		if twin.Kind() != n.Kind() || len(twin.Text()) > longest || checks.Span(twin).Len() != checks.Span(n).Len() || !samePunctuation(twin.Text(), n.Text()) {
			continue
		}
		if copied == nil {
			copied = tokens(nil, n)
		}
		original := tokens(nil, twin)
		if !sameShape(original, copied) {
			continue
		}
		if next, follower := n.Next(), twin.Next(); next.Is(lang.If) && follower != n && len(next.Text())+len(follower.Text()) < 2*longest {
			if a, b := tokens(nil, follower), tokens(nil, next); sameShape(a, b) {
				original, copied = append(original, a...), append(copied, b...)
			}
		}
		if kept, meant := leftOver(original, copied); kept.Ok() {
			return kept, fmt.Sprintf("this copy of the code above still uses `%s`, where it otherwise has `%s`", kept.Text(), meant)
		}
		break
	}
	return syntax.Node{}, ""
}

// samePunctuation is a cheap test that two texts may have the same shape.
func samePunctuation(a, b string) bool {
	return strings.Count(a, "(") == strings.Count(b, "(") && strings.Count(a, ".") == strings.Count(b, ".") && strings.Count(a, "=") == strings.Count(b, "=")
}

// tokens appends the leaves of n, with each string as one.
func tokens(found []syntax.Node, n syntax.Node) []syntax.Node {
	for child := range n.AllChildren() {
		switch {
		case child.IsComment():
		case child.IsLeaf() || code.IsString(child):
			found = append(found, child)
		default:
			found = tokens(found, child)
		}
	}
	return found
}

func sameShape(a, b []syntax.Node) bool {
	return slices.EqualFunc(a, b, func(x, y syntax.Node) bool { return x.Kind() == y.Kind() })
}

// leftOver returns the one use of a variable that the copy kept though it replaced
// the others, and what it replaced them with. The copy must replace
// a second name or a second use to show the pattern.
func leftOver(original, copied []syntax.Node) (kept syntax.Node, meant string) {
	replaced, changes := map[string]string{}, 0
	for i, token := range original {
		if from, to := token.Text(), copied[i].Text(); from != to && token.Is(lang.Identifier) {
			if previous, ok := replaced[from]; ok && previous != to {
				return syntax.Node{}, ""
			}
			replaced[from] = to
			changes++
		}
	}
	for i, token := range original {
		to, ok := replaced[token.Text()]
		if !ok || copied[i].Text() != token.Text() || !token.Is(lang.Variable) || token.Fills(lang.Name, lang.Property, lang.Callee) {
			continue
		}
		if kept.Ok() || token.Next().Text() == token.Text() || token.Prev().Text() == token.Text() ||
			slices.ContainsFunc(original, func(n syntax.Node) bool { return n.Text() == to }) || code.IsAssigned(firstNamed(original, token.Text())) && !isTested(token) {
			return syntax.Node{}, ""
		}
		kept, meant = copied[i], to
	}
	if changes < 2 {
		return syntax.Node{}, ""
	}
	return kept, meant
}

func firstNamed(list []syntax.Node, name string) syntax.Node {
	return list[slices.IndexFunc(list, func(n syntax.Node) bool { return n.Text() == name })]
}

// isTested reports whether n lies in a branch, and so follows its assignment.
func isTested(n syntax.Node) bool { return code.Statement(n).Is(lang.If) }
