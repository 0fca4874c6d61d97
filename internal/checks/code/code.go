// Package code reads syntax nodes in terms that hold for every grammar: calls,
// members, conditions, assignments, handlers and the guards over a node. Each
// As function reports false for a node of another sort, and for none.
package code

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// Bare strips parentheses, and Go's list around a single expression.
func Bare(n syntax.Node) syntax.Node {
	for isWrapper(n) {
		n = n.Part(0)
	}
	return n
}

// Outer returns the parent of n, passing over what [Bare] strips.
func Outer(n syntax.Node) syntax.Node {
	n = n.Parent()
	for isWrapper(n) {
		n = n.Parent()
	}
	return n
}

func isWrapper(n syntax.Node) bool {
	return n.Is(lang.Parentheses) || n.Is(lang.Values) && !n.Part(1).Ok()
}

// Within yields n and the named nodes in it, leaving out comments and the
// insides of nested functions.
func Within(n syntax.Node) iter.Seq[syntax.Node] {
	return func(yield func(syntax.Node) bool) {
		more := true
		n.Walk(func(inner syntax.Node) bool {
			if !more || inner.IsComment() {
				return false
			}
			more = yield(inner)
			return more && (inner == n || !IsFunction(inner))
		})
	}
}

// Has reports whether test accepts any node [Within] n.
func Has(n syntax.Node, test func(syntax.Node) bool) bool {
	for inner := range Within(n) {
		if test(inner) {
			return true
		}
	}
	return false
}

// Ancestors yields the nodes that hold n, innermost first. The last is the
// nearest function or closure, or else the root.
func Ancestors(n syntax.Node) iter.Seq[syntax.Node] {
	return func(yield func(syntax.Node) bool) {
		for up := n.Parent(); up.Ok() && yield(up) && !IsFunction(up); {
			up = up.Parent()
		}
	}
}

// Function returns the nearest function or closure that holds n, or none.
func Function(n syntax.Node) syntax.Node {
	for up := range Ancestors(n) {
		if IsFunction(up) {
			return up
		}
	}
	return syntax.Node{}
}

// IsFunction reports whether n is a function, method, lambda or closure.
func IsFunction(n syntax.Node) bool { return n.Is(lang.Function, lang.Closure) }

// IsBlock reports whether n's children are statements.
func IsBlock(n syntax.Node) bool { return n.Is(lang.Block) }

// Statement returns the statement that is or holds n.
func Statement(n syntax.Node) syntax.Node {
	for n.Parent().Ok() && !IsBlock(n.Parent()) {
		n = n.Parent()
	}
	return n
}

// IsDiscarded reports whether the value of the expression n is thrown away.
func IsDiscarded(n syntax.Node) bool {
	if a, ok := AsAssignment(Outer(n)); ok {
		return a.Target.Text() == "_"
	}
	return Outer(n).Is(lang.ExpressionStatement)
}

// IsName reports whether n is a plain name, or this or self.
func IsName(n syntax.Node) bool { return n.Is(lang.Variable, lang.Self, lang.Shorthand) }

// IsNull reports whether n is nil, None, null or undefined.
func IsNull(n syntax.Node) bool { return n.Ok() && slices.Contains(n.Language().Nulls, n.Text()) }

// IsString reports whether n is a string, template, character or pattern literal.
func IsString(n syntax.Node) bool { return n.Is(lang.Quoted) }

// IsNumber reports whether n is a numeric literal.
func IsNumber(n syntax.Node) bool { return n.Is(lang.Number) }

// IsLiteral reports whether n is a string, number, boolean or null.
func IsLiteral(n syntax.Node) bool {
	return IsString(n) || IsNumber(n) || IsNull(n) || strings.EqualFold(n.Text(), "true") || strings.EqualFold(n.Text(), "false")
}

// Key is n's text less white space, with one kind of quote, for telling whether
// two nodes say the same.
func Key(n syntax.Node) string { return Squeeze(n.Text()) }

// Squeeze does to any text what [Key] does to a node's.
func Squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return -1
		case r == '\'':
			return '"'
		}
		return r
	}, text)
}

// Mentions reports whether word occurs in text other than as part of a longer
// name. The word may be an expression, such as "a.b".
func Mentions(text, word string) bool {
	for from := 0; word != ""; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		start, end := from+at, from+at+len(word)
		if (start == 0 || !lang.IsWordByte(text[start-1])) && (end == len(text) || !lang.IsWordByte(text[end])) {
			return true
		}
		from = start + 1
	}
	return false
}

// NamesError reports whether text is called as Go's errors are: err, readErr, err2.
func NamesError(text string) bool { return HasWord(strings.TrimRight(text, "0123456789"), "err") }

// HasWord reports whether one of the [lang.Words] of text is in list, whose entries
// are separated by spaces.
func HasWord(text, list string) bool {
	for _, word := range lang.Words(text) {
		if Mentions(list, word) {
			return true
		}
	}
	return false
}

// OneOf reports whether text is an entry of list, whose entries are separated
// by spaces.
func OneOf(text, list string) bool {
	for entry := range strings.SplitSeq(list, " ") {
		if entry == text {
			return true
		}
	}
	return false
}

// Show writes n for a hypothesis: in backquotes, on one line, and short. Comments
// within it are left out. So are long strings, since a cut secret would escape redaction.
func Show(n syntax.Node) string {
	const longString, longText = 20, 90
	var out strings.Builder
	text, at := n.Text(), 0
	n.Walk(func(inner syntax.Node) bool {
		long := IsString(inner) && len(inner.Text()) > longString
		if !long && (inner == n || !inner.IsComment()) {
			return inner.StartByte()-n.StartByte() < 20*longText
		}
		out.WriteString(text[at : inner.StartByte()-n.StartByte()])
		if at = inner.EndByte() - n.StartByte(); long {
			out.WriteString(`"…"`)
		}
		return false
	})
	out.WriteString(text[at:])
	shown := ""
	for field := range strings.FieldsSeq(strings.ReplaceAll(out.String(), "`", "'")) {
		if len(shown)+len(field) > longText {
			shown += " …"
			break
		}
		shown += " " + field
	}
	return "`" + strings.TrimSpace(shown) + "`"
}
