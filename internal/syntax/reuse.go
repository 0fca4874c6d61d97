package syntax

import (
	"slices"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// ParseVersions puts two versions of a file in the cache. The second reuses
// what they share, and so costs a fraction of the first.
func (c *Cache) ParseVersions(path, first, second string) {
	last := &lastTree{}
	defer last.keep(nil, "")
	for _, text := range []string{first, second} {
		if _, err := c.load(lang.Of(path), text, parseOptions{last: last}); err != nil {
			return
		}
	}
}

// UnfoldVersions parses the folded bodies within two versions of a function.
// Each of the second builds on its like in the first.
func UnfoldVersions(first, second Node) {
	const minReused = 1 << 10 // a smaller body costs less to parse than to compare
	a, b := first.foldsWithin(minReused), second.foldsWithin(minReused)
	for len(a) > 0 && len(b) > 0 {
		// The blocks after an edit pair up from the end.
		i, j := len(a)-1, len(b)-1
		if a[i].block.Text() != b[j].block.Text() {
			i, j = 0, 0
		}
		last := &lastTree{}
		a[i].openAfter(last)
		b[j].openAfter(last)
		last.keep(nil, "")
		a, b = slices.Delete(a, i, i+1), slices.Delete(b, j, j+1)
	}
}

func (n Node) foldsWithin(minSize int) (folds []*fold) {
	for i := n.index; i < n.record().after; i++ {
		if inner := (Node{n.file, i}); inner.folded() && len(inner.Text()) >= minSize {
			folds = append(folds, n.file.folds[i])
		}
	}
	return folds
}

// lastTree holds a C tree that has no errors, for the next parse to build on.
type lastTree struct {
	tree *sitter.Tree
	text string
}

// keep takes over tree, and frees the one before.
func (l *lastTree) keep(tree *sitter.Tree, text string) {
	if l.tree != nil {
		l.tree.Close()
	}
	l.tree, l.text = tree, text
}

// editedTo returns the tree marked with the edits that lead to text, or nil.
func (l *lastTree) editedTo(text string) *sitter.Tree {
	if l == nil || l.tree == nil {
		return nil
	}
	root := l.tree.RootNode()
	// From the last edit to the first, each finds the text before it untouched.
	for _, edit := range slices.Backward(lineEdits(l.text, text)) {
		applyEdit(root, edit)
	}
	return l.tree
}

// lineEdits turns from into to, in linear time. After a difference it resumes at
// the next line that to holds just once, so the edits may be wider than need be.
func lineEdits(from, to string) (edits []sitter.EditInput) {
	a, b := strings.SplitAfter(from, "\n"), strings.SplitAfter(to, "\n")
	only := make(map[string]int, len(b))
	for j, line := range b {
		if _, repeated := only[line]; repeated {
			j = -1
		}
		only[line] = j
	}
	at := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		if a[i] == b[j] {
			at, i, j = at+len(a[i]), i+1, j+1
			continue
		}
		endA, endB := i, len(b)
		for ; endA < len(a); endA++ {
			if found, ok := only[a[endA]]; ok && found >= j {
				endB = found
				break
			}
		}
		for endA > i && endB > j && a[endA-1] == b[endB-1] {
			endA, endB = endA-1, endB-1
		}
		removed, added := strings.Join(a[i:endA], ""), strings.Join(b[j:endB], "")
		edits = append(edits, sitter.EditInput{
			StartIndex: uint32(at), OldEndIndex: uint32(at + len(removed)), NewEndIndex: uint32(at + len(added)),
			StartPoint: pointAfter(i, ""), OldEndPoint: pointAfter(i, removed), NewEndPoint: pointAfter(i, added),
		})
		at, i, j = at+len(removed), endA, endB
	}
	return edits
}

// pointAfter is where text ends if it starts a row.
func pointAfter(row int, text string) sitter.Point {
	return sitter.Point{Row: uint32(row + strings.Count(text, "\n")), Column: uint32(len(text) - 1 - strings.LastIndexByte(text, '\n'))}
}
