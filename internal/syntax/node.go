package syntax

import (
	"iter"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// Node is a place in a [File]'s tree. Nodes are small values that compare with
// ==. The zero Node is "none", and every method is safe on it.
type Node struct {
	file  *File
	index int32
}

var noRecord = record{parent: -1}

func (n Node) record() *record {
	if n.file == nil {
		return &noRecord
	}
	return &n.file.nodes[n.index]
}

// Ok reports whether n is a node at all.
func (n Node) Ok() bool { return n.file != nil }

// File returns the file that n is part of.
func (n Node) File() *File {
	if d := n.foldAround(); d != nil {
		return d.block.file
	}
	return n.file
}

// Kind is the grammar's name for n, such as "call_expression", or the text of
// a keyword or of punctuation.
func (n Node) Kind() string {
	if n.file == nil {
		return ""
	}
	if symbol := int(n.record().symbol); symbol < len(n.file.grammar.kinds) {
		return n.file.grammar.kinds[symbol]
	}
	return "ERROR"
}

// Named reports whether n is more than a keyword or punctuation.
func (n Node) Named() bool { return n.record().flags&flagNamed != 0 }

// IsError reports whether n is text that did not parse, or a token that the
// parser had to assume.
func (n Node) IsError() bool {
	return n.record().symbol == errorSymbol || n.record().flags&flagMissing != 0
}

// HasError reports whether n or a node within it is an error. For a whole file,
// type or module, folded bodies do not count.
func (n Node) HasError() bool {
	n = n.inside()
	if n.file == nil || !n.file.hasErrors && n.file.folds == nil {
		return false
	}
	isOwner := n.Is(lang.Owner)
	for i := n.index; i < n.record().after; i++ {
		if inner := (Node{n.file, i}); inner.IsError() || inner.folded() && !isOwner && n.index > 0 && inner.HasError() {
			return true
		}
	}
	return false
}

// IsComment reports whether n is a comment, or a line continuation.
func (n Node) IsComment() bool { return n.Is(lang.Comment) }

// IsLeaf reports whether n has no children of any kind.
func (n Node) IsLeaf() bool { return n.record().after <= n.index+1 }

// Text is n's source text.
func (n Node) Text() string {
	if n.file == nil {
		return ""
	}
	return n.file.Text[n.record().start:n.record().end]
}

// StartByte is the offset of n's first byte.
func (n Node) StartByte() int { return int(n.record().start) }

// EndByte is the offset just past n's last byte.
func (n Node) EndByte() int { return int(n.record().end) }

// Line is the line of n's first byte, from 1.
func (n Node) Line() int { return int(n.record().line) }

// EndLine is the line of n's last byte, from 1.
func (n Node) EndLine() int { return int(n.record().endLine) }

// Column is the number of bytes before n in its first line.
func (n Node) Column() int {
	if n.file == nil {
		return 0
	}
	return n.StartByte() - int(n.file.lineStarts[n.Line()-1])
}

// EndColumn is the number of bytes up to n's end in its last line.
func (n Node) EndColumn() int {
	if n.file == nil {
		return 0
	}
	return n.EndByte() - int(n.file.lineStarts[n.EndLine()-1])
}

// Contains reports whether other is n or lies within it.
func (n Node) Contains(other Node) bool {
	if other.file != n.file && other.file != nil && other.file.fold != nil {
		other = other.file.fold.block
	}
	return n.file == other.file && n.index <= other.index && other.index < n.record().after
}

// Parent returns the node that holds n, or none for the root.
func (n Node) Parent() Node {
	switch parent := n.record().parent; {
	case parent < 0:
		return Node{}
	case parent == 0 && n.file.fold != nil:
		return n.file.fold.block
	default:
		return Node{n.file, parent}
	}
}

// FieldName is the name under which n's parent holds it, or "".
func (n Node) FieldName() string {
	if n.file == nil {
		return ""
	}
	return n.file.grammar.fields[n.record().field]
}

// Field returns the first child held under name.
func (n Node) Field(name string) Node {
	for child := range n.AllChildren() {
		if child.FieldName() == name {
			return child
		}
	}
	return Node{}
}

// Fields yields every child held under name.
func (n Node) Fields(name string) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := range n.AllChildren() {
			if child.FieldName() == name && !yield(child) {
				return
			}
		}
	}
}

// AllChildren yields n's children, keywords and punctuation included.
func (n Node) AllChildren() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		n := n.inside()
		for i, end := n.index+1, n.record().after; i < end; i = n.file.nodes[i].after {
			if !yield(Node{n.file, i}) {
				return
			}
		}
	}
}

// Children yields n's named children. Comments are among them.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := range n.AllChildren() {
			if child.Named() && !yield(child) {
				return
			}
		}
	}
}

// Child returns the named child at position i, from 0.
func (n Node) Child(i int) Node {
	for child := range n.Children() {
		if i == 0 {
			return child
		}
		i--
	}
	return Node{}
}

// Next returns the named sibling after n.
func (n Node) Next() Node {
	for i, end := n.record().after, n.Parent().inside().record().after; i < end; i = n.file.nodes[i].after {
		if sibling := (Node{n.file, i}); sibling.Named() {
			return sibling
		}
	}
	return Node{}
}

// Prev returns the named sibling before n.
func (n Node) Prev() Node {
	parent := n.record().parent
	for i := n.index - 1; i > parent; i-- {
		for n.file.nodes[i].parent != parent {
			i = n.file.nodes[i].parent
		}
		if sibling := (Node{n.file, i}); sibling.Named() {
			return sibling
		}
	}
	return Node{}
}

// Walk visits n and the named nodes within it, in source order. It skips what
// lies within a node for which visit returns false.
func (n Node) Walk(visit func(Node) (descend bool)) {
	for i, end := n.index, n.record().after; i < end; {
		if node := (Node{n.file, i}); (node.Named() || i == n.index) && !visit(node) {
			i = node.record().after
		} else if node.folded() {
			for child := range node.Children() {
				child.Walk(visit)
			}
			i = node.record().after
		} else {
			i++
		}
	}
}

// Skim is like [Node.Walk], but passes over the folded bodies within n. These
// declare nothing but variables.
func (n Node) Skim(visit func(Node) (descend bool)) {
	n.Walk(func(inner Node) bool { return (inner == n || !inner.folded()) && visit(inner) })
}

// Tokens yields the leaves within n that are not comments, in source order.
// Some grammars give the text between a string's quotes no leaf.
func (n Node) Tokens() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i, end := n.index, n.record().after; i < end; i++ {
			switch node := (Node{n.file, i}); {
			case node.IsComment():
				i = node.record().after - 1
			case node.folded():
				for token := range node.inside().Tokens() {
					if !yield(token) {
						return
					}
				}
				i = node.record().after - 1
			case node.IsLeaf() && !yield(node):
				return
			}
		}
	}
}
