package syntax

import "strings"

// Op is the form of an [Expr].
type Op uint8

// The forms of expression. Types and values share them.
const (
	NameOp    Op = iota // Name, looked up from Node
	MemberOp            // X.Name
	ModuleOp            // the module that the import path Name gives
	CallOp              // what calling X returns
	NewOp               // a value of type X: a construction, literal or cast
	SelfOp              // this, self or Self
	SuperOp             // the enclosing class's bases
	IndexOp             // an element of X; as a type, X with Args, or a built-in collection of Args
	ResultOp            // the value at Index among those that X yields
	TupleOp             // Args, in order
	UnwrapOp            // X once awaited, or with its option or result taken off
	EitherOp            // one of Args
	InlineOp            // the function, class or object written at Node
	BuiltinOp           // a string, number or other value of the language's own
	NullOp              // null, nil, None or undefined
)

// Space limits which declarations a name can mean, where a language lets a
// type, a method and a field share one.
type Space uint8

// The spaces.
const (
	AnySpace Space = iota
	TypeSpace
	FuncSpace
	FieldSpace
)

// Expr is an expression or a type, cut down to what decides which declaration
// it means. A nil Expr is one about which nothing is known.
type Expr struct {
	Op    Op
	Space Space
	Name  string
	X     *Expr
	Args  []*Expr
	Index int
	Node  Node
}

// LastName is the name that e ends with, type arguments aside.
func (e *Expr) LastName() string {
	for e != nil && e.Op == IndexOp {
		e = e.X
	}
	if e == nil {
		return ""
	}
	return e.Name
}

// Root is the expression that a chain of members starts from.
func (e *Expr) Root() *Expr {
	for e != nil && e.Op == MemberOp {
		e = e.X
	}
	return e
}

// NameExpr is the name that n spells.
func NameExpr(n Node, space Space) *Expr {
	return &Expr{Op: NameOp, Name: n.Text(), Node: n, Space: space}
}

// MemberExpr is the member of x that name spells.
func MemberExpr(x *Expr, name Node, space Space) *Expr {
	return &Expr{Op: MemberOp, X: x, Name: name.Text(), Node: name, Space: space}
}

// ModuleExpr is the module that a path, quoted or not, names.
func ModuleExpr(path Node) *Expr {
	return &Expr{Op: ModuleOp, Name: strings.Trim(path.Text(), "\"'`"), Node: path}
}

// WrapExpr applies op to x. What is built on the unknown stays unknown.
func WrapExpr(op Op, x *Expr) *Expr {
	if x == nil {
		return nil
	}
	return &Expr{Op: op, X: x}
}

// ResultExpr is the value at index among those that x yields.
func ResultExpr(x *Expr, index int) *Expr {
	if x == nil {
		return nil
	}
	return &Expr{Op: ResultOp, X: x, Index: index}
}

// CollectionExpr is a built-in collection of elements.
func CollectionExpr(elements ...*Expr) *Expr { return &Expr{Op: IndexOp, Args: elements} }

// EitherExpr is one of arms.
func EitherExpr(arms ...*Expr) *Expr { return &Expr{Op: EitherOp, Args: arms} }

// ExprsOf describes each operand of a list.
func ExprsOf(r Reader, list Node) []*Expr {
	var out []*Expr
	for _, n := range list.Parts() {
		out = append(out, r.Expr(n))
	}
	return out
}
