package code

import (
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// isTransparent reports whether n has the value of its first part.
func isTransparent(n syntax.Node) bool { return n.Is(lang.Transparent) || isWrapper(n) }

// Plain strips what passes a value on: parentheses, await, casts, ! and ?.
func Plain(n syntax.Node) syntax.Node {
	for isTransparent(n) {
		n = n.Part(0)
	}
	return n
}

// Whole widens n through what [Plain] strips.
func Whole(n syntax.Node) syntax.Node {
	for isTransparent(n.Parent()) {
		n = n.Parent()
	}
	return n
}

// Value returns the [Plain] expression that a name was last given, or else n.
func Value(n syntax.Node) syntax.Node {
	if n = Plain(n); n.Is(lang.Variable) {
		if a, ok := Definition(n); ok && a.Operator == "=" && a.Target.IsLeaf() {
			return Plain(a.Value)
		}
	}
	return n
}

// Holder returns the plain name to which n is assigned, or none. Of a Go list it
// returns the first.
func Holder(n syntax.Node) syntax.Node {
	a, ok := AsAssignment(Whole(n).Parent())
	if !ok || a.Operator != "=" || !a.Value.Contains(n) {
		return syntax.Node{}
	}
	if a.Target.Is(lang.Values) {
		a.Target = a.Target.Part(0)
	}
	if !a.Target.Is(lang.Variable) || a.Target.Text() == "_" {
		return syntax.Node{}
	}
	return a.Target
}

// IsAssigned reports whether n is the target, or one of them, of an assignment.
func IsAssigned(n syntax.Node) bool {
	up := n.Parent()
	if up.Is(lang.Targets) {
		up = up.Parent()
	}
	a, ok := AsAssignment(up)
	return ok && a.Target.Contains(n)
}

// Dereference returns the member, element or method call that needs n not to be
// null, or none.
func Dereference(n syntax.Node) syntax.Node {
	n = Whole(n)
	up := n.Parent()
	member, _ := AsMember(up)
	index, _ := AsIndex(up)
	needed := member.Object == n || index.Object == n || up.Is(lang.MethodCall) && up.Slot(lang.Object) == n
	if !needed || up.Slot(lang.Optional).Ok() {
		return syntax.Node{}
	}
	return up
}

// Method returns the call of which n is the receiver.
func Method(n syntax.Node) (Call, bool) {
	n = Whole(n)
	up := n.Parent()
	if _, ok := AsMember(up); ok {
		up = up.Parent()
	}
	if call, ok := AsCall(up); ok && call.Receiver == n {
		return call, true
	}
	return Call{}, false
}

// Taker returns the call of which n is an argument.
func Taker(n syntax.Node) (Call, bool) {
	list := Whole(n).Parent()
	if call, ok := AsCall(list.Parent()); ok && call.Arguments == list {
		return call, true
	}
	return Call{}, false
}

// LastName is the name that a variable, a member or a call ends with, or "".
func LastName(n syntax.Node) string {
	n = Plain(n)
	if call, ok := AsCall(n); ok {
		return call.Name
	}
	if member, ok := AsMember(n); ok {
		return member.Name
	}
	if IsName(n) {
		return n.Text()
	}
	return ""
}

// IsOwn reports whether the call has no receiver other than its caller's own
// object, so that a function of that name in the file is the one called.
func (c Call) IsOwn() bool {
	if !c.Receiver.Ok() || OneOf(c.Receiver.Text(), "this self Self cls") {
		return true
	}
	return c.Receiver.IsLeaf() && c.Receiver.Text() == Receiver(c.Node)
}

// Receiver is the name of the receiver of the Go method that is or holds n.
func Receiver(n syntax.Node) string {
	for n.Ok() && !n.Is(lang.Method) {
		n = n.Parent()
	}
	return n.Slot(lang.Receiver).Part(0).Slot(lang.Name).Text()
}

// IsConstant reports whether n is a plain literal, or is named in capitals.
func IsConstant(n syntax.Node) bool {
	if name := LastName(n); len(name) > 1 {
		return name == strings.ToUpper(name)
	}
	return IsLiteral(n) && len(Variables(n)) == 0
}

// Built reads n as text put together from a template, a sum or a format call. It
// returns the fixed text, with a %s for each value, and those values.
func Built(n syntax.Node) (fixed string, values []syntax.Node) {
	n = Plain(n)
	if b, ok := AsBinary(n); ok && b.Operator == "+" {
		for _, side := range []syntax.Node{b.Left, b.Right} {
			text, inner := Built(side)
			if text == "" && !IsString(side) {
				text, inner = "%s", []syntax.Node{side}
			}
			fixed, values = fixed+text, append(values, inner...)
		}
		return fixed, values
	} else if ok && b.Operator == "%" && IsString(b.Left) {
		if b.Right.Is(lang.Tuple) {
			return b.Left.Text(), b.Right.Parts()
		}
		return b.Left.Text(), []syntax.Node{b.Right}
	}
	if call, ok := AsCall(n); ok && OneOf(call.Name, "Sprintf format formatted") {
		args := call.Args()
		if IsString(call.Receiver) {
			return call.Receiver.Text(), args
		}
		if len(args) > 0 && IsString(args[0]) {
			return args[0].Text(), args[1:]
		}
	}
	if !IsString(n) {
		return "", nil
	}
	text, at := n.File().Text, n.StartByte()
	var out strings.Builder
	n.Walk(func(inner syntax.Node) bool {
		if !inner.Is(lang.Interpolation) {
			return true
		}
		out.WriteString(text[at:inner.StartByte()] + "%s")
		at, values = inner.EndByte(), append(values, inner.Part(0))
		return false
	})
	return out.String() + text[at:n.EndByte()], values
}

// Content is a string literal's text between its quotes, or "" for another node.
func Content(n syntax.Node) string {
	text := n.Text()
	if start := strings.IndexAny(text, "\"'`"); IsString(n) && !n.Is(lang.Regex) && start >= 0 && start < len(text)-1 {
		return text[start+1 : len(text)-1]
	}
	return ""
}

// AsElement is like [AsIndex], and also reads Java's get and charAt.
func AsElement(n syntax.Node) (Index, bool) {
	if n.Is(lang.MethodCall) {
		call, _ := AsCall(n)
		return Index{call.Receiver, call.Arg(0)}, call.Receiver.Ok() && (call.Name == "get" || call.Name == "charAt")
	}
	return AsIndex(n)
}

// IsAsync reports whether n is a function that is declared async.
func IsAsync(n syntax.Node) bool {
	text := n.Text()
	head, _, _ := strings.Cut(text[:min(len(text), 80)], "(")
	return IsFunction(n) && Mentions(head, "async")
}
