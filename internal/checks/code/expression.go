package code

import (
	"cmp"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// Call is a call of a function, method, constructor or Rust macro.
type Call struct {
	Node      syntax.Node
	Receiver  syntax.Node // what stands before the last dot or ::, if anything
	Name      string
	Arguments syntax.Node // the list
}

// AsCall reads n as a call.
func AsCall(n syntax.Node) (Call, bool) {
	if !n.Is(lang.Call) {
		return Call{}, false
	}
	call := Call{Node: n, Arguments: n.Slot(lang.Arguments)}
	if n.Is(lang.MethodCall) {
		call.Receiver, call.Name = n.Slot(lang.Object), n.Slot(lang.Name).Text()
		return call, true
	}
	callee := n.Slot(lang.Callee)
	if callee.Is(lang.Generic, lang.Await) {
		callee = callee.Part(0)
	}
	if member, ok := AsMember(callee); ok {
		call.Receiver, call.Name = member.Object, member.Name
	} else if callee.IsLeaf() {
		call.Name = callee.Text()
	}
	return call, true
}

// Args returns the arguments. A macro's are only its named tokens.
func (c Call) Args() []syntax.Node {
	args := c.Arguments.Parts()
	for i, n := range args {
		args[i] = argument(n)
	}
	return args
}

func argument(n syntax.Node) syntax.Node {
	if n.Is(lang.Argument) {
		return n.Part(-1)
	}
	return n
}

// Arg returns the argument at position i, or none.
func (c Call) Arg(i int) syntax.Node { return argument(c.Arguments.Part(i)) }

// Callee is the receiver and the name joined by a dot, such as "JSON.parse".
func (c Call) Callee() string {
	if !c.Receiver.Ok() {
		return c.Name
	}
	return Key(c.Receiver) + "." + c.Name
}

// IsLog reports whether the call only writes to a log or to the terminal.
func (c Call) IsLog() bool {
	receiver := c.Receiver.Text()
	return len(receiver) < 80 && HasWord(receiver, "log logger logging console slog klog glog warnings tracing") ||
		OneOf(strings.ToLower(c.Name), "print println printf eprintln eprint fprintf fprintln printstacktrace print_exc log logf debug debugf info infof warn warnf warning trace")
}

// Member is a field, attribute or property of an object, or a Rust path.
type Member struct {
	Object   syntax.Node
	Name     string
	Optional bool // written with ?.
}

// AsMember reads n as a member.
func AsMember(n syntax.Node) (Member, bool) {
	if !n.Is(lang.Member) {
		return Member{}, false
	}
	object := n.Slot(lang.Object)
	return Member{object, n.Slot(lang.Property).Text(), n.Slot(lang.Optional).Ok()}, object.Ok()
}

// Index is an element of a list or map.
type Index struct{ Object, Key syntax.Node }

// AsIndex reads n as an element.
func AsIndex(n syntax.Node) (Index, bool) {
	if !n.Is(lang.Index) {
		return Index{}, false
	}
	return Index{n.Slot(lang.Object), n.Slot(lang.Key)}, true
}

// Binary is an operator between two operands, each [Bare]. Python's "and",
// "or", "is" and "is not" read as &&, ||, == and !=.
type Binary struct {
	Left     syntax.Node
	Operator string
	Right    syntax.Node
}

// AsBinary reads n as a binary operation.
func AsBinary(n syntax.Node) (Binary, bool) {
	if !n.Is(lang.Binary) {
		return Binary{}, false
	}
	left, right := n.Part(0), n.Part(1)
	if !right.Ok() || n.Part(2).Ok() {
		return Binary{}, false
	}
	operator := n.Slot(lang.Operator).Text()
	if operator == "" {
		operator = strings.Join(strings.Fields(n.File().Text[left.EndByte():right.StartByte()]), " ")
	}
	switch operator {
	case "and":
		operator = "&&"
	case "or":
		operator = "||"
	case "is":
		operator = "=="
	case "is not":
		operator = "!="
	}
	return Binary{Bare(left), operator, Bare(right)}, true
}

// IsLogical reports whether the operator is && or ||.
func (b Binary) IsLogical() bool { return b.Operator == "&&" || b.Operator == "||" }

// IsComparison reports whether the operator tests equality or order.
func (b Binary) IsComparison() bool { return OneOf(b.Operator, "== != === !== < <= > >=") }

// AsNot returns what n negates, [Bare].
func AsNot(n syntax.Node) (syntax.Node, bool) {
	if n.Is(lang.Not) || n.Is(lang.Unary) && strings.HasPrefix(n.Text(), "!") {
		return Bare(n.Part(0)), true
	}
	return syntax.Node{}, false
}

// AsAwait returns what n awaits, [Bare].
func AsAwait(n syntax.Node) (syntax.Node, bool) {
	if n.Is(lang.Await) {
		return Bare(n.Part(0)), true
	}
	return syntax.Node{}, false
}

// Assignment gives a target a value. Both are [Bare], and either may be a list
// or a pattern.
type Assignment struct {
	Target, Value syntax.Node
	Operator      string // "=" for a declaration too, else such as "+="
	Declares      bool   // never set in Python
}

// AsAssignment reads n as an assignment, or a declaration with a value.
func AsAssignment(n syntax.Node) (Assignment, bool) {
	if !n.Is(lang.Assignment, lang.Declaration) {
		return Assignment{}, false
	}
	a := Assignment{
		Target: Bare(n.Slot(lang.Left, lang.Name, lang.Pattern)), Value: Bare(n.Slot(lang.Right, lang.Value)),
		Operator: cmp.Or(n.Slot(lang.Operator).Text(), "="), Declares: n.Is(lang.Declaration),
	}
	return a, a.Value.Ok()
}

// Variables returns the names and dotted paths, such as "a" and "b.c", whose
// values n reads. The names of called functions are not among them.
func Variables(n syntax.Node) (found []syntax.Node) {
	n.Walk(func(inner syntax.Node) bool {
		if inner != n && inner.Fills(lang.Callee, lang.Name, lang.Property, lang.Pattern, lang.Type) {
			return !inner.IsLeaf()
		}
		if root := Root(inner); IsName(root) && !IsNull(root) {
			found = append(found, inner)
			return false
		}
		return true
	})
	return found
}

// Root returns what a chain of members starts from: the a of a.b.c.
func Root(n syntax.Node) syntax.Node {
	for {
		member, ok := AsMember(n)
		if !ok {
			return n
		}
		n = member.Object
	}
}
