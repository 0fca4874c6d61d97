package syntax

import "slices"

// Symbols holds what a file declares, scope by scope, with as much of each
// declaration's type and value as resolving names needs. It never changes.
type Symbols struct {
	Top *Scope
	// Exports is what a JavaScript or TypeScript module offers to others. Each
	// entry is an [ImportDecl] of the value exported.
	Exports *Scope
	// Package is the name in a Go or Java package clause.
	Package string
	// Decls lists every declaration, local and anonymous ones too, but for
	// those in folded bodies.
	Decls []*Decl
	// Widened lists what running code gives members without writing them as such.
	// X is the target, and Name is the member if it is spelt. Op is [IndexOp] for
	// an assignment that may as well be to an element.
	Widened []*Expr

	File *File

	reader Reader
	index  *indexes
	*tables
}

// tables say what the nodes of a file, or of one folded body, stand for.
type tables struct {
	Scopes   map[Node]*Scope
	Declared map[Node]*Decl // by name node, and by the node of a function, class or object
	Borrowed map[Node]*Expr // names in imports and patterns, which stand for a member of something else
}

// The names in [Symbols.Exports] of a module's unnamed exports.
const (
	DefaultExport = "default"
	// WholeExport is the value that replaces a CommonJS module's exports.
	WholeExport = "module.exports"
)

// Initializer is the name under which a class lists constructors that are called after it.
const Initializer = "<init>"

// DeclKind says what a declaration introduces.
type DeclKind uint8

// The kinds of declaration.
const (
	VarDecl       DeclKind = iota // a variable, constant, parameter or field
	FuncDecl                      // a function, method or constructor
	TypeDecl                      // a class, struct, interface, trait, enum or variant
	AliasDecl                     // another name for Type
	TypeParamDecl                 // its bound is in Type
	ImportDecl                    // another name for its one value
	ModuleDecl                    // a namespace or a Rust module, with no Members if they are in a file
	ObjectDecl                    // an object literal or object type
	ImplDecl                      // a Rust impl block of Receiver
)

// Flags are facts about a declaration.
type Flags uint32

// The flags.
const (
	Private     Flags = 1 << iota // declared private, or not pub in Rust
	Internal                      // visible in its Java package or Rust crate alone
	Static                        // called without a receiver of its own
	Async                         // returns a promise, future or coroutine
	Abstract                      // a signature with no body, an interface or a trait
	Property                      // a function that is read like a field
	Constructor                   // runs when its type is instantiated
	Decorated                     // a decorator, annotation or attribute may rewrite it
	Conditional                   // exists in some builds only
	Lexical                       // a function that takes `this` from around it
	Parameter                     // a variable that callers fill
	Receiver                      // a parameter that stands for the object or class
	Implied                       // a method whose Params leave out the receiver that an unbound call passes
	Required                      // a member that each implementer must give
	Incomplete                    // a class that is only for others to derive from
	Tentative                     // a variable whose scope depends on the flow of control
	Undescribed                   // has a declared type that Type does not hold
	Unexported                    // a TypeScript member that is declared private
)

// Decl is one declaration.
type Decl struct {
	Name  string
	Kind  DeclKind
	Flags Flags
	Node  Node
	// NameNode is where the name is written, if anywhere.
	NameNode Node
	Scope    *Scope
	// From is the byte at which a local name comes into force.
	From int

	// Type is the declared type, or a function's result.
	Type *Expr
	// Values holds what a variable is assigned, or what a function returns. A
	// nil entry is a value that has no description.
	Values []*Expr
	Bases  []*Expr
	// Receiver is the type that a Go method or a Rust impl block belongs to.
	Receiver *Expr
	Members  *Scope
	// Params leaves out a Go receiver, and keeps Python's and Rust's self.
	Params []Param
	// Results is the number of values that a Go function returns.
	Results int
	// Index is a type parameter's position.
	Index int
}

// Param is a parameter as callers see it.
type Param struct {
	Name           string
	Optional       bool
	Rest           bool // takes any number of arguments
	KeywordOnly    bool // with Rest, Python's **kwargs
	PositionalOnly bool
	Self           bool
}

// Is reports whether d has any of the flags.
func (d *Decl) Is(flags Flags) bool { return d.Flags&flags != 0 }

// Owner returns the type, object, impl block or module of which d is a member.
func (d *Decl) Owner() *Decl {
	if d.Scope == nil || d.Scope.Kind != MemberScope {
		return nil
	}
	return d.Scope.Owner
}

// Local reports whether d is declared directly within a function or a block.
func (d *Decl) Local() bool {
	return d.Scope != nil && (d.Scope.Kind == FuncScope || d.Scope.Kind == BlockScope)
}

// Qualified joins with dots the names of d and of what holds it.
func (d *Decl) Qualified() string {
	if d.Receiver != nil {
		return joinNames(d.Receiver.LastName(), d.Name)
	}
	for s := d.Scope; s != nil; s = s.Parent {
		if s.Owner != nil {
			return joinNames(s.Owner.Qualified(), d.Name)
		}
	}
	return d.Name
}

// Lines returns where d's comment starts, where d starts with its decorators,
// and where it ends.
func (d *Decl) Lines() (doc, start, end int) {
	start, doc = leadingLines(d.Node)
	return doc, start, d.Node.EndLine()
}

// ScopeKind says what opens a scope.
type ScopeKind uint8

// The kinds of scope.
const (
	FileScope ScopeKind = iota
	FuncScope
	BlockScope
	MemberScope
)

// Scope is a region in which names are declared.
type Scope struct {
	Kind   ScopeKind
	Node   Node
	Parent *Scope
	// Owner is the function or the type whose scope this is.
	Owner *Decl
	Decls []*Decl
	// Wildcards are modules whose names are all brought in.
	Wildcards []*Expr
	// Open says that a macro or running code may add names that Decls lacks.
	Open bool

	byName map[string][]*Decl
}

// Lookup returns the declarations of name in s itself. A nil scope has none.
func (s *Scope) Lookup(name string) []*Decl {
	if s == nil {
		return nil
	}
	if s.byName != nil {
		return slices.Clip(s.byName[name])
	}
	var found []*Decl
	for _, d := range s.Decls {
		if d.Name == name {
			found = append(found, d)
		}
	}
	return found
}

// Add makes d a declaration of s.
func (s *Scope) Add(d *Decl) {
	const fewDecls = 8 // most scopes hold fewer, and need no map
	d.Scope = s
	s.Decls = append(s.Decls, d)
	fresh := s.Decls[len(s.Decls)-1:]
	if len(s.Decls) == fewDecls {
		s.byName, fresh = map[string][]*Decl{}, s.Decls
	}
	if s.byName != nil {
		for _, d := range fresh {
			s.byName[d.Name] = append(s.byName[d.Name], d)
		}
	}
}

// Symbols reads the file's declarations, on first use.
func (o *Outline) Symbols() *Symbols {
	o.once.Do(func() { o.symbols = readSymbols(o.file) })
	return o.symbols
}

// ScopeAt returns the innermost scope that holds n.
func (s *Symbols) ScopeAt(n Node) *Scope {
	for ; n.Ok(); n = n.Parent() {
		if scope := s.tablesOf(n).Scopes[n]; scope != nil {
			return scope
		}
	}
	return s.Top
}

// DeclOf returns what a name, function, class or object node declares, or nil.
func (s *Symbols) DeclOf(n Node) *Decl { return s.tablesOf(n).Declared[n] }

// This returns the class, object or constructor function that JavaScript's
// `this` stands for within s, or nil.
func (s *Scope) This() *Decl {
	for ; s != nil; s = s.Parent {
		switch {
		case s.Kind == MemberScope && s.Owner.Kind == TypeDecl:
			return s.Owner
		case s.Kind != FuncScope || s.Owner.Is(Lexical):
		case s.Owner.Owner() != nil:
			return s.Owner.Owner()
		case s.Owner.Name != "" && 'A' <= s.Owner.Name[0] && s.Owner.Name[0] <= 'Z':
			return s.Owner
		default:
			return nil
		}
	}
	return nil
}
