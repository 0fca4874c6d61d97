package syntax

import (
	"sort"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// Ref is one use of a name.
type Ref struct {
	Name string
	// Node is the name itself.
	Node Node
	// Expr is the expression that ends with the name.
	Expr *Expr
	// Call is set when the name is called, constructed or rendered as a tag.
	Call *Call
	// Import marks a use in an import, an export or a destructuring.
	Import bool
	// Write marks the target of an assignment.
	Write bool
	// Macro marks a use among a macro's arguments, which it may rewrite.
	Macro bool
}

// Call describes the arguments at a call site.
type Call struct {
	Node     Node
	Args     int // positional
	Keywords []string
	// Spread says that the arguments cannot be counted.
	Spread bool
	// Takes is the number of results that a Go assignment expects, or 0.
	Takes int
}

// RefsTo returns the uses of name, in source order.
func (s *Symbols) RefsTo(name string) []Ref { return s.RefsAt(name, s.Offsets(name)) }

// RefsAt returns the uses of name at some of its [Symbols.Offsets], which must be
// in order. It parses only the bodies that hold them.
func (s *Symbols) RefsAt(name string, offsets []int) []Ref {
	s.File.unfold(offsets)
	var refs []Ref
	for _, at := range offsets {
		if n := s.File.NodeAt(at, at+len(name)); n.EndByte()-n.StartByte() == len(name) {
			if ref, ok := s.RefAt(n); ok {
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

// RefsIn returns the uses of all names on the lines from start to end.
func (s *Symbols) RefsIn(start, end int) []Ref {
	var refs []Ref
	visit := func(n Node) bool {
		if n.EndLine() < start || n.Line() > end {
			return false
		}
		if ref, ok := s.RefAt(n); ok && n.Named() {
			refs = append(refs, ref)
		}
		return true
	}
	// Preorder sorts nodes by their line. Of those that start earlier, only the
	// last, or the folded body that it opens, can hold a name on these lines.
	nodes := s.File.nodes
	first := Node{s.File, int32(max(0, sort.Search(len(nodes), func(i int) bool { return int(nodes[i].line) >= start })-1))}
	if first.Parent().folded() {
		first = first.Parent()
	}
	for i := first.index; int(i) < len(nodes) && int(nodes[i].line) <= end; i = nodes[i].after {
		Node{s.File, i}.Walk(visit)
	}
	return refs
}

// RefAt describes n if it is a use of a name, and not a declaration, key or label.
func (s *Symbols) RefAt(n Node) (Ref, bool) {
	if !n.IsLeaf() || !n.Is(lang.Identifier) {
		return Ref{}, false
	}
	ref := Ref{Name: n.Text(), Node: n}
	known := s.tablesOf(n)
	if e := known.Borrowed[n]; e != nil {
		ref.Expr, ref.Import = e, true
		return ref, true
	}
	if known.Declared[n] != nil {
		return Ref{}, false
	}
	s.reader.Use(&ref)
	return ref, ref.Expr != nil
}
