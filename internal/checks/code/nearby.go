package code

import (
	"iter"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// reach bounds the bytes read on each side of a node, so that the cost of a long
// function stays linear.
const reach = 6000

// scope returns the function that holds n, or else the root.
func scope(n syntax.Node) syntax.Node {
	if function := Function(n); function.Ok() {
		return function
	}
	return n.File().Root()
}

// After is the nearby text that follows n in its function.
func After(n syntax.Node) string {
	return n.File().Text[n.EndByte():min(scope(n).EndByte(), n.EndByte()+reach)]
}

// SeesEnd reports whether [After] holds all the rest of n's function, so that
// what it lacks is truly absent.
func SeesEnd(n syntax.Node) bool { return scope(n).EndByte() <= n.EndByte()+reach }

// Before is the nearby text that leads up to n in its function.
func Before(n syntax.Node) string {
	return n.File().Text[max(scope(n).StartByte(), n.StartByte()-reach):n.StartByte()]
}

// ContainsAny reports whether text holds an entry of list, whose entries are
// separated by spaces.
func ContainsAny(text, list string) bool {
	for entry := range strings.SplitSeq(list, " ") {
		if strings.Contains(text, entry) {
			return true
		}
	}
	return false
}

// NextUses yields the nodes [After] n that are the variable name, which may be a
// path such as "a.b". Those in closures are among them.
func NextUses(n syntax.Node, name string) iter.Seq[syntax.Node] {
	return func(yield func(syntax.Node) bool) {
		text := After(n)
		for from := 0; name != ""; {
			at := strings.Index(text[from:], name)
			if at < 0 {
				return
			}
			start := n.EndByte() + from + at
			from += at + len(name)
			use := n.File().NodeAt(start, start+len(name))
			if use.Text() == name && IsName(Root(use)) && !use.Fills(lang.Property) && !yield(use) {
				return
			}
		}
	}
}

// Later yields the nearby statements that follow n's own in its block.
func Later(n syntax.Node) iter.Seq[syntax.Node] {
	return func(yield func(syntax.Node) bool) {
		for next := Statement(n).Next(); next.Ok() && next.StartByte()-n.EndByte() < reach; next = next.Next() {
			if !next.IsComment() && !yield(next) {
				return
			}
		}
	}
}

// Unwrap returns the expression of an expression statement, or else n.
func Unwrap(n syntax.Node) syntax.Node {
	if n.Is(lang.ExpressionStatement) {
		return n.Part(0)
	}
	return n
}

// IsTried reports whether n lies in a try block that has a handler.
func IsTried(n syntax.Node) bool { return len(Handlers(n)) > 0 }

// IsGuarded reports whether one of the [Guards] over n mentions the expression.
func IsGuarded(n, expression syntax.Node) bool { return Guard(n, expression.Text()).Ok() }
