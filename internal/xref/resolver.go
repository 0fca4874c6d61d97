package xref

import (
	"sort"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// Resolver is all that differs between languages in finding a definition.
type Resolver interface {
	// Module resolves the import path in e.
	Module(q *Query, from *Source, e *syntax.Expr) Value
	// InModule looks name up in m.
	InModule(q *Query, from *Source, m Module, name string, space syntax.Space) Value
	// Free resolves a name that no scope of its file declares.
	Free(q *Query, from *Source, e *syntax.Expr) Value
	// Attached looks for a member of t that is not written within t or a base.
	// With none, the result is missing, and in doubt if one could be out of sight.
	Attached(q *Query, t Def, name string, space syntax.Space) Value
	// Reach says which files can use d.
	Reach(d Def) Reach
	// Strangers lists in order the folders whose code cannot depend on the file at p, if known.
	Strangers(p string) *[]string
	// Home names the place in which s declares its types, or else its other names.
	Home(s *Source, types bool) string
	// ModuleName is the word by which other files import the file at p.
	ModuleName(p string) string
	Rules() *Rules

	// Pick returns those of some overloads that a call may run, going by its
	// arguments. An earlier one overrides a later one of the same parameters.
	Pick(q *Query, from *Source, call *syntax.Call, overloads []Def) []Def

	// The rest keep a proof from being wrong. [Defaults] answers no to each.

	// Excuses reports whether the code means or allows the use at n to fail.
	Excuses(s *Source, n syntax.Node, name string) bool
	// Doubt says why the code around n may make a use there other than it seems.
	Doubt(n syntax.Node) string
	// Opens says what in this language may make a claim wrong. It may answer [Works].
	Opens(q *Query, c *Claim) string
	// Hides reports whether d is private, and from may not use it.
	Hides(d Def, from *Source) bool
	// Generates reports whether a tool may write the name that b lacks.
	Generates(q *Query, b *Break) bool
	// Dispensable reports whether the function d can go without breaking a use.
	Dispensable(d Def) bool
	// Unbuilt reports whether the file at p may be no part of any build.
	Unbuilt(q *Query, p string) bool
}

// Defaults is embedded by a [Resolver] that has no need of some methods.
type Defaults struct{}

// Strangers knows of none.
func (Defaults) Strangers(string) *[]string { return nil }

// Pick implements [Resolver].
func (Defaults) Pick(_ *Query, _ *Source, _ *syntax.Call, overloads []Def) []Def { return overloads }

// Excuses implements [Resolver].
func (Defaults) Excuses(*Source, syntax.Node, string) bool { return false }

// Doubt implements [Resolver].
func (Defaults) Doubt(syntax.Node) string { return "" }

// Opens implements [Resolver].
func (Defaults) Opens(*Query, *Claim) string { return "" }

// Hides implements [Resolver].
func (Defaults) Hides(Def, *Source) bool { return false }

// Generates implements [Resolver].
func (Defaults) Generates(*Query, *Break) bool { return false }

// Dispensable implements [Resolver].
func (Defaults) Dispensable(Def) bool { return false }

// Unbuilt implements [Resolver].
func (Defaults) Unbuilt(*Query, string) bool { return false }

var registered = map[lang.Family]func(*Index) Resolver{}

// RegisterResolver gives a family its resolver. Only an init function may call it.
func RegisterResolver(family lang.Family, create func(*Index) Resolver) { registered[family] = create }

// newResolvers gives every family that has a grammar a resolver. Those with none
// of their own share one with their kin.
func newResolvers(x *Index) map[lang.Family]Resolver {
	resolvers, shared := map[lang.Family]Resolver{}, map[lang.Family]Resolver{}
	for _, l := range lang.All() {
		switch create := registered[l.Family]; {
		case resolvers[l.Family] != nil:
		case create != nil:
			resolvers[l.Family] = create(x)
		default:
			if shared[l.Kin] == nil {
				shared[l.Kin] = &nameMatcher{rules: Rules{ByName: true, ImplicitThis: true, Dynamic: true}}
			}
			resolvers[l.Family] = shared[l.Kin]
		}
	}
	return resolvers
}

// Rules are a language's answers to the questions that resolving asks.
type Rules struct {
	// ByName says that nothing is resolved, so that no use backs a proof.
	ByName bool
	// WholeExports says that one value can replace all that a module exports.
	WholeExports bool
	// Tags says that tags and type arguments hide many calls from a search for parentheses.
	Tags bool
	// Generated names files that a tool may write into any package, and that Git then ignores.
	Generated []string
	// Constructor is the member that runs when a type is called.
	Constructor string
	// Dynamic says that no compiler checks a call against the receiver's declared type.
	Dynamic bool
	// ImplicitThis says that a bare name can mean a member of the enclosing class.
	ImplicitThis bool
	// ClassBodyScope says that it can only directly within the class's body.
	ClassBodyScope bool
	// BoundThis says that `this` depends on the kind of the enclosing function.
	BoundThis bool
	// SealedModules says that a nested module does not see the names around it.
	SealedModules bool
	// Structural says that a type implements an interface by having its methods.
	Structural bool
	// ClosedWorld says that what comes from outside the repository yields nothing from within.
	ClosedWorld bool
	// Overloads says that a call picks among the functions of one name.
	Overloads bool
	// Wildcard is text that every wildcard import or re-export holds.
	Wildcard string
	// ExportList names the list of what a module gives to a wildcard import, where such imports run in order.
	ExportList string
	// Siblings are the extensions of other languages that compile into its packages.
	Siblings WordList
	// Transparent types have the members of their first argument.
	Transparent WordList
	// Opaque types say nothing about their members.
	Opaque WordList
	// Generic packages hand back what they are given, even in a closed world.
	Generic WordList
	// InertBases are from outside the repository and add no member of note.
	InertBases WordList
	// InertHomes, if set, are the only packages that they may be imported from.
	InertHomes WordList
	// Widening holds texts of which a file has one if it lists anything as [syntax.Symbols.Widened].
	Widening []string
	// Rewiring names the members that, once assigned, change what a type inherits or a function takes.
	Rewiring WordList
	// Called on a container, peeling methods yield its content and keeping
	// methods yield a container of the same.
	Peeling, Keeping WordList
}

// Module is a file, a package or a module within a file.
type Module struct {
	Path string
	// Name is a Go package's clause.
	Name   string
	Inline *syntax.Decl
}

// Reach is the files whose paths start with prefix.
type Reach struct {
	Prefix string
	// Flat leaves out those in deeper folders.
	Flat bool
	// Outside, if set, lists the folders to leave out.
	Outside *[]string
}

func (r Reach) holds(p string) bool {
	if r.Outside != nil {
		i := sort.SearchStrings(*r.Outside, p)
		return i == 0 || !strings.HasPrefix(p, (*r.Outside)[i-1])
	}
	return len(p) >= len(r.Prefix) && p[:len(r.Prefix)] == r.Prefix && (!r.Flat || Folder(p) == Folder(r.Prefix))
}

// Gap is a name that a place does not declare. With no name, it is the place
// itself that does not exist.
type Gap struct {
	Home  string
	Owner string // the qualified type or inner module, if any
	Name  string
}

// exportsOwner is the owner in the gap of a name that a module does not export.
const exportsOwner = "export"

// GapAt is the gap that name would leave in a scope of s.
func GapAt(s *Source, scope *syntax.Scope, name string) Gap {
	switch {
	case scope == s.Symbols.Exports:
		return Gap{s.resolver.Home(s, false), exportsOwner, name}
	case scope.Owner != nil:
		return Gap{s.resolver.Home(s, scope.Owner.Kind != syntax.ModuleDecl), scope.Owner.Qualified(), name}
	}
	return Gap{s.resolver.Home(s, false), "", name}
}

// gapOf is the gap that removing d leaves.
func gapOf(d Def) Gap {
	if d.Receiver != nil {
		return Gap{d.Source.resolver.Home(d.Source, true), d.ownerName(), d.Name}
	}
	return GapAt(d.Source, d.Scope, d.Name)
}
