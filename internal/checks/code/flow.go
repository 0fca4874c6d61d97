package code

import (
	"iter"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// lookBack bounds the earlier statements read in each block, so that the cost
// of a long function stays linear.
const lookBack = 100

// Branch is an if, a conditional expression or a loop with a condition.
type Branch struct {
	Condition  syntax.Node // [Bare]
	Then, Else syntax.Node
	Loop       bool
}

// AsBranch reads n as a branch.
func AsBranch(n syntax.Node) (Branch, bool) {
	switch {
	case n.Is(lang.If, lang.Choice):
		return Branch{Condition: Bare(n.Slot(lang.Condition)), Then: n.Slot(lang.Then), Else: n.Slot(lang.Otherwise)}, true
	case n.Is(lang.While):
		condition := Unwrap(n.Slot(lang.Condition))
		return Branch{Condition: Bare(condition), Then: n.Slot(lang.Body), Loop: true}, condition.Ok()
	}
	return Branch{}, false
}

// IsLoop reports whether n is a loop of any sort, a comprehension aside.
func IsLoop(n syntax.Node) bool { return n.Is(lang.Loop) }

// Clauses splits a condition at &&, || and negations.
func Clauses(condition syntax.Node) []syntax.Node {
	condition = Bare(condition)
	if operand, ok := AsNot(condition); ok {
		return Clauses(operand)
	}
	if b, ok := AsBinary(condition); ok && b.IsLogical() {
		return append(Clauses(b.Left), Clauses(b.Right)...)
	}
	return []syntax.Node{condition}
}

// AsReturn returns the values that a return statement gives back.
func AsReturn(n syntax.Node) ([]syntax.Node, bool) {
	if !n.Is(lang.Return) {
		return nil, false
	}
	if list := n.Part(0); list.Is(lang.Values) {
		return list.Parts(), true
	}
	return n.Parts(), true
}

// IsThrow reports whether n throws, raises, panics or ends the process.
func IsThrow(n syntax.Node) bool {
	if n.Is(lang.Throw) || n.Is(lang.Jump) && strings.HasPrefix(n.Text(), "throw") {
		return true
	}
	call, ok := AsCall(n)
	return ok && OneOf(call.Name, "panic unreachable bail exit _exit Exit Fatal Fatalf Fatalln Panic Panicf raise abort fatalError")
}

// Exits reports whether a statement, or a block's last one, leaves the normal
// flow: by return, throw, break or continue.
func Exits(n syntax.Node) bool {
	if n.Is(lang.Block, lang.ExpressionStatement, lang.Else) {
		parts := n.Parts()
		return len(parts) > 0 && Exits(parts[len(parts)-1])
	}
	return n.Is(lang.Return, lang.Jump) || IsThrow(n)
}

// Handler is a catch or except clause.
type Handler struct {
	Types    syntax.Node // what it catches; none for everything
	Variable string
	Body     syntax.Node
}

// AsHandler reads n as a handler. Its try statement is n's parent.
func AsHandler(n syntax.Node) (Handler, bool) {
	if !n.Is(lang.Handler) {
		return Handler{}, false
	}
	return Handler{Types: n.Slot(lang.Caught), Variable: n.Slot(lang.Binding).Text(), Body: n.Slot(lang.Body)}, true
}

// Handlers returns the handlers, in n's own function, of the try blocks that
// hold n.
func Handlers(n syntax.Node) (found []Handler) {
	for up := range Ancestors(n) {
		if !up.Is(lang.Try) || !up.Slot(lang.Body).Contains(n) && !up.Slot(lang.Resources).Contains(n) {
			continue
		}
		for child := range up.Children() {
			if h, ok := AsHandler(child); ok {
				found = append(found, h)
			}
		}
	}
	return found
}

// Earlier yields the statements that come before n in its block and in those
// around it, nearest first. It goes on past closures, up to a named function.
func Earlier(n syntax.Node) iter.Seq[syntax.Node] {
	return func(yield func(syntax.Node) bool) {
		for ; n.Ok() && (!IsFunction(n) || !n.Slot(lang.Name).Ok()); n = n.Parent() {
			if n.Parent().Is(lang.If) {
				if first := n.Parent().Slot(lang.Initializer); first != n && first.Ok() && !yield(first) {
					return
				}
			}
			if !IsBlock(n.Parent()) {
				continue
			}
			for before, i := n.Prev(), 0; before.Ok() && i < lookBack; before, i = before.Prev(), i+1 {
				if !before.IsComment() && !yield(Unwrap(before)) {
					return
				}
			}
		}
	}
}

// Guards yields what has been tested by the time that n runs: the conditions
// and switch subjects around it, the left sides of its && and ||, and the
// conditions and assertions among the [Earlier] statements. It does not say
// which way a test went, so use it to stay quiet and never to prove.
func Guards(n syntax.Node) iter.Seq[syntax.Node] {
	return func(yield func(syntax.Node) bool) {
		for up := n.Parent(); up.Ok(); up = up.Parent() {
			for _, test := range tests(up) {
				if test.Ok() && !test.Contains(n) && !yield(test) {
					return
				}
			}
		}
		for statement := range Earlier(n) {
			for _, test := range tests(statement) {
				if test.Ok() && !yield(test) {
					return
				}
			}
		}
	}
}

// tests returns the expressions on which n itself decides.
func tests(n syntax.Node) []syntax.Node {
	if b, ok := AsBranch(n); ok {
		found := []syntax.Node{b.Condition}
		for _, other := range n.Slots(lang.Otherwise) {
			if other.Is(lang.Else) {
				other = other.Part(0)
			}
			if b, ok := AsBranch(other); ok {
				found = append(found, b.Condition)
			}
		}
		return found
	}
	if b, ok := AsBinary(n); ok && b.IsLogical() {
		return []syntax.Node{b.Left}
	}
	if call, ok := AsCall(n); ok && HasWord(call.Name+" "+shortText(call.Receiver), "assert require check ensure validate verify invariant preconditions") {
		return []syntax.Node{call.Arguments}
	}
	if n.Is(lang.Comprehension) {
		return slices.DeleteFunc(n.Parts(), func(part syntax.Node) bool { return !part.Is(lang.Filter) })
	}
	if tested := n.Slot(lang.Tested); tested.Ok() {
		return []syntax.Node{tested}
	}
	return nil
}

func shortText(n syntax.Node) string {
	if !n.IsLeaf() {
		return ""
	}
	return n.Text()
}

// Guard returns the nearest of the [Guards] over n to mention an expression,
// such as "a.b", or none.
func Guard(n syntax.Node, expression string) syntax.Node {
	for test := range Guards(n) {
		if Mentions(test.Text(), expression) {
			return test
		}
	}
	return syntax.Node{}
}

// Definition returns the nearest of the [Earlier] statements' assignments to
// the variable that n names. It does not look into branches.
func Definition(n syntax.Node) (Assignment, bool) {
	for statement := range Earlier(n) {
		candidates := []syntax.Node{statement}
		if statement.Is(lang.Declarations) {
			candidates = append(candidates, statement.Parts()...)
		}
		for _, candidate := range candidates {
			if a, ok := AsAssignment(candidate); ok && (a.Target.Text() == n.Text() || !Root(a.Target).IsLeaf() && binds(a.Target, n.Text())) {
				return a, true
			}
		}
	}
	return Assignment{}, false
}

func binds(pattern syntax.Node, name string) bool {
	_, element := AsIndex(pattern)
	return !element && Mentions(pattern.Text(), name)
}

// Parameter returns the declaration, type and default included, of the
// parameter that n names in a function around it, or none.
func Parameter(n syntax.Node) syntax.Node {
	for function := Function(n); function.Ok(); function = Function(function) {
		if single := function.Slot(lang.OnlyParameter); single.Text() == n.Text() {
			return single
		}
		for parameter := range function.Slot(lang.Parameters).Children() {
			names := append(parameter.Slots(lang.Pattern), parameter.Slots(lang.Name)...)
			if len(names) == 0 {
				names = []syntax.Node{parameter}
			}
			if slices.ContainsFunc(names, func(name syntax.Node) bool { return Mentions(name.Text(), n.Text()) }) {
				return parameter
			}
		}
	}
	return syntax.Node{}
}

// Constants returns a file's constants by name, from outside its functions.
// Python's assignments and Java's final fields count as constants.
func Constants(file *syntax.File) map[string]Assignment {
	found := map[string]Assignment{}
	file.Root().Walk(func(n syntax.Node) bool {
		a, ok := AsAssignment(n)
		if !ok {
			return !IsFunction(n)
		}
		prefix := file.Text[n.Parent().StartByte():min(n.StartByte(), n.Parent().StartByte()+40)]
		if n.Is(lang.Constant) || HasWord(prefix, "const final") {
			found[a.Target.Text()] = a
		}
		return false
	})
	return found
}
