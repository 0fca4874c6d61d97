package syntax

import (
	"slices"

	"github.com/tracecheck/tracecheck/internal/lang"
)

var noShape = shape{slots: &slotPaths{}}

func (n Node) shape() *shape {
	if n.file == nil {
		return &noShape
	}
	shapes := n.file.grammar.shapes
	return &shapes[min(int(n.file.nodes[n.index].symbol), len(shapes)-1)]
}

// Language returns that of n's file, or nil for none.
func (n Node) Language() *lang.Language {
	if n.file == nil {
		return nil
	}
	return n.file.Language
}

// Is reports whether n has any of the roles.
func (n Node) Is(roles ...lang.Role) bool {
	has := &n.shape().roles
	for _, role := range roles {
		if has[role/64]&(1<<(role%64)) != 0 {
			return true
		}
	}
	return false
}

// Slot returns what fills the first of the slots that n has, or none.
func (n Node) Slot(slots ...lang.Slot) Node {
	paths := n.shape().slots
	for _, slot := range slots {
		for _, path := range paths[slot] {
			if found := n.follow(path); found.Ok() {
				return found
			}
		}
	}
	return Node{}
}

// Slots returns every named child that fills a slot, as the names in `a, b int` do.
func (n Node) Slots(slot lang.Slot) (found []Node) {
	for child := range n.Children() {
		if child.Fills(slot) {
			found = append(found, child)
		}
	}
	return found
}

// Fills reports whether n is in any of the slots of its parent.
func (n Node) Fills(slots ...lang.Slot) bool {
	parent := n.Parent()
	paths := parent.shape().slots
	for _, slot := range slots {
		for _, path := range paths[slot] {
			if field := path[0].field; field != 0 && len(path) == 1 {
				if field == n.record().field {
					return true
				}
			} else if parent.follow(path) == n {
				return true
			}
		}
	}
	return false
}

func (n Node) follow(path []step) Node {
	for _, s := range path {
		switch s.sign {
		case 0:
			n = n.inField(s.field)
		case '#':
			n = n.Part(s.position)
		case '@':
			n = n.nthOfKind(s.kind, s.position)
		case '^':
			if n = n.Parent(); s.kind != "" && n.Kind() != s.kind {
				return Node{}
			}
		case '!':
			if n.Kind() == s.kind {
				return Node{}
			}
		}
	}
	return n
}

func (n Node) inField(id uint8) Node {
	for child := range n.AllChildren() {
		if child.record().field == id {
			return child
		}
	}
	return Node{}
}

// ChildOfKind returns n's first child of a kind, which may be a keyword.
func (n Node) ChildOfKind(kind string) Node { return n.nthOfKind(kind, 0) }

func (n Node) nthOfKind(kind string, i int) Node {
	if i < 0 {
		return fromEnd(slices.DeleteFunc(slices.Collect(n.AllChildren()), func(child Node) bool { return child.Kind() != kind }), i)
	}
	for child := range n.AllChildren() {
		if child.Kind() != kind {
			continue
		}
		if i--; i < 0 {
			return child
		}
	}
	return Node{}
}

// Parts returns n's named children, less comments.
func (n Node) Parts() (parts []Node) {
	for child := range n.Children() {
		if !child.IsComment() {
			parts = append(parts, child)
		}
	}
	return parts
}

// Part returns the one of [Node.Parts] at position i, or none. The last is at -1.
func (n Node) Part(i int) Node {
	if i < 0 {
		return fromEnd(n.Parts(), i)
	}
	for child := range n.Children() {
		if child.IsComment() {
			continue
		}
		if i--; i < 0 {
			return child
		}
	}
	return Node{}
}

func fromEnd(nodes []Node, i int) Node {
	if i += len(nodes); i >= 0 {
		return nodes[i]
	}
	return Node{}
}
