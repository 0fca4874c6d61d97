package syntax

import (
	"slices"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// Reader knows one grammar.
type Reader interface {
	// Visit records what n declares. Nodes come in source order.
	Visit(b *Builder, n Node)
	// Expr describes an expression or a type, or returns nil.
	Expr(n Node) *Expr
	// Use completes a reference from its Node. It leaves Expr nil for a name
	// that refers to nothing.
	Use(ref *Ref)
}

// Builder holds the state of one walk over a file.
type Builder struct {
	*Symbols
	Scope *Scope
	// Later runs once every declaration is known, for assignments that may come
	// before what they assign to.
	Later []func()
}

var readers = map[lang.Family]Reader{}

// RegisterReader gives a family its reader. Only an init function may call it.
func RegisterReader(family lang.Family, reader Reader) { readers[family] = reader }

func readSymbols(file *File) *Symbols {
	s := &Symbols{
		Top:  &Scope{Kind: FileScope, Node: file.Root()},
		File: file, index: &indexes{}, tables: newTables(),
	}
	if s.reader = readers[file.Language.Family]; s.reader == nil {
		s.reader = TableReader{}
	}
	s.read(file.Root())
	return s
}

func newTables() *tables {
	return &tables{Scopes: map[Node]*Scope{}, Declared: map[Node]*Decl{}, Borrowed: map[Node]*Expr{}}
}

// tablesOf returns the tables that cover n, reading a folded body on first use.
func (s *Symbols) tablesOf(n Node) *tables {
	d := n.foldAround()
	if d == nil || d.block.file != s.File {
		return s.tables
	}
	d.tablesOnce.Do(func() {
		// The block opens a scope of its own, so the function's is never written to.
		body := &Symbols{Top: s.ScopeAt(d.block.Parent()), File: s.File, reader: s.reader, tables: newTables()}
		body.read(d.block)
		d.tables = body.tables
	})
	return d.tables
}

// read records what root declares, starting in the scope Top.
func (s *Symbols) read(root Node) {
	b := &Builder{Symbols: s, Scope: s.Top}
	root.Skim(func(n Node) bool {
		if n.IsLeaf() && n != root {
			return false
		}
		for b.Scope != s.Top && !b.Scope.Node.Contains(n) {
			b.Scope = b.Scope.Parent
		}
		if scope := s.Scopes[n]; scope != nil {
			b.Scope = scope
		}
		s.reader.Visit(b, n)
		return true
	})
	for _, finish := range b.Later {
		finish()
	}
}

// Declare adds a declaration to scope. Without a name, it can be found by no lookup.
func (b *Builder) Declare(scope *Scope, kind DeclKind, name, node Node) *Decl {
	d := b.DeclareAs(scope, kind, name.Text(), node)
	if name.Ok() {
		d.NameNode, b.Declared[name] = name, d
	}
	return d
}

// DeclareAs is declare for a name that the source does not spell.
func (b *Builder) DeclareAs(scope *Scope, kind DeclKind, name string, node Node) *Decl {
	d := &Decl{Name: name, Kind: kind, Node: node, Scope: scope}
	if name != "" {
		scope.Add(d)
	}
	b.Decls = append(b.Decls, d)
	return d
}

// Local declares a variable in the current scope, in force from byte from.
func (b *Builder) Local(name, node Node, from int, declared, value *Expr) *Decl {
	d := b.Declare(b.Scope, VarDecl, name, node)
	d.Type, d.Values = declared, []*Expr{value}
	if d.Local() {
		d.From = from
	}
	return d
}

// Borrow declares name as standing for value, which the name at source spells.
func (b *Builder) Borrow(scope *Scope, name, source, node Node, value *Expr) *Decl {
	d := b.Declare(scope, ImportDecl, name, node)
	d.Values = []*Expr{value}
	if source.Ok() {
		b.Borrowed[source] = value
	}
	return d
}

// Enter opens a scope over n, the node being visited.
func (b *Builder) Enter(kind ScopeKind, n Node, owner *Decl) {
	if b.Scopes[n] == nil {
		b.Scope = &Scope{Kind: kind, Node: n, Parent: b.Scope, Owner: owner}
		b.Scopes[n] = b.Scope
	}
}

// Members gives owner a scope, which opens when the walk comes to body.
func (b *Builder) Members(owner *Decl, body Node) {
	owner.Members = &Scope{Kind: MemberScope, Node: body, Parent: b.Scope, Owner: owner}
	if body.Ok() {
		b.Scopes[body] = owner.Members
	}
}

// Function opens the scope of d, which the visited node n declares.
func (b *Builder) Function(d *Decl, n Node) {
	b.Declared[n] = d
	if !n.Slot(lang.Body).Ok() {
		d.Flags |= Abstract
	}
	b.Enter(FuncScope, n, d)
}

// TypeParam declares the type parameter at a position in its list.
func (b *Builder) TypeParam(name Node, index int, bound *Expr) {
	d := b.Declare(b.Scope, TypeParamDecl, name, name)
	d.Index, d.Type = index, bound
}

// FunctionScope is the scope of the enclosing function, or else of the file.
func (b *Builder) FunctionScope() *Scope {
	s := b.Scope
	for s.Kind != FuncScope && s.Parent != nil {
		s = s.Parent
	}
	return s
}

// Returns notes a value that the enclosing function returns.
func (b *Builder) Returns(value *Expr) {
	if f := b.FunctionScope().Owner; f != nil {
		f.Values = append(f.Values, value)
	}
}

// Assign notes a value for the variable name in scope, declaring it if need be.
func (b *Builder) Assign(scope *Scope, name, node Node, declared, value *Expr) *Decl {
	known := scope.Lookup(name.Text())
	var d *Decl
	if i := slices.IndexFunc(known, func(d *Decl) bool { return d.Kind == VarDecl }); i >= 0 {
		d = known[i]
	} else {
		d = b.Declare(scope, VarDecl, name, node)
	}
	if d.Type == nil {
		d.Type = declared
	}
	d.Values = append(d.Values, value)
	return d
}

// CountArguments describes a call whose arguments are all positional. A decorator
// among them may leave one out.
func CountArguments(call, arguments Node) *Call {
	c := &Call{Node: call, Spread: !arguments.Ok() || arguments.HasError()}
	for _, argument := range arguments.Parts() {
		c.Args++
		c.Spread = c.Spread || argument.Is(lang.Spread, lang.Decorator)
	}
	return c
}
