package syntax

import (
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// File is a parsed text. It never changes.
type File struct {
	Language *lang.Language
	Text     string

	grammar    *grammar
	nodes      []record
	lineStarts []int32
	hasErrors  bool

	folds     map[int32]*fold // by the index of the block
	unfolding atomic.Int64    // the time spent on parsing folds
	fold      *fold           // set if this is only the piece of a file that a fold holds

	testsOnce sync.Once
	tests     []Lines

	outlineOnce sync.Once
	outline     *Outline
}

// Outline returns the file's structure, which is read on first use.
func (f *File) Outline() *Outline {
	f.outlineOnce.Do(func() { f.outline = newOutline(f) })
	return f.outline
}

// Root returns the node that holds the whole file, or none for a nil file.
func (f *File) Root() Node { return Node{file: f} }

// HasErrors reports whether any part of the file, folded bodies aside, failed to
// parse. An error in a folded body spoils nothing outside it.
func (f *File) HasErrors() bool { return f.hasErrors }

// Unreliable reports whether errors cover over a quarter of the file, so that
// line windows describe it better than its tree does.
func (f *File) Unreliable() bool { return f.hasErrors && damage(f.nodes)*4 > len(f.Text) }

// damage counts the bytes that errors cover, and one for each token that was assumed.
func damage(nodes []record) (covered int) {
	for i := int32(0); int(i) < len(nodes); i++ {
		if r := &nodes[i]; r.symbol == errorSymbol {
			covered, i = covered+int(r.end-r.start), r.after-1
		} else if r.flags&flagMissing != 0 {
			covered++
		}
	}
	return covered
}

// Lines returns the text of lines start to end, counted from 1 and clipped to
// the file, with no final newline.
func (f *File) Lines(start, end int) string {
	start, end = max(start, 1), min(end, len(f.lineStarts))
	if start > end {
		return ""
	}
	to := len(f.Text)
	if end < len(f.lineStarts) {
		to = int(f.lineStarts[end])
	}
	return strings.TrimSuffix(f.Text[f.lineStarts[start-1]:to], "\n")
}

// LineStart is the offset of a line, counted from 1, that the file has.
func (f *File) LineStart(line int) int { return int(f.lineStarts[line-1]) }

// LineAt is the line, counted from 1, that holds an offset.
func (f *File) LineAt(offset int) int {
	return sort.Search(len(f.lineStarts), func(i int) bool { return int(f.lineStarts[i]) > offset })
}

// NodeAt returns the smallest named node that holds the bytes from start up to
// end, or else the root.
func (f *File) NodeAt(start, end int) Node {
	// Preorder sorts nodes by their start, so the answer is the last node to
	// start by then, or one of its ancestors.
	low, high := 0, len(f.nodes)
	for high-low > 1 {
		if middle := (low + high) / 2; int(f.nodes[middle].start) <= start {
			low = middle
		} else {
			high = middle
		}
	}
	n := Node{f, int32(low)}
	for n.index > 0 && (n.EndByte() < end || !n.Named()) {
		n.index = n.record().parent
	}
	switch {
	case n.folded() && (n.StartByte() < start || end < n.EndByte()):
		return n.inside().file.NodeAt(start, end)
	case n.index == 0 && f.fold != nil:
		return f.fold.block
	}
	return n
}

// InTest reports whether a line lies in code that a decorator marks as a test,
// in a language that keeps tests beside their subject.
func (f *File) InTest(line int) bool {
	marks := f.Language.Tests.Marks
	if marks == nil {
		return false
	}
	f.testsOnce.Do(func() {
		f.Root().Skim(func(n Node) bool {
			if last := len(f.tests) - 1; last >= 0 && n.EndLine() <= f.tests[last].End {
				return false
			}
			if n.Is(lang.Decorator) && marks(n.Text()) {
				item := n
				for item.Is(lang.Decorator, lang.Comment) {
					item = item.Next()
				}
				f.tests = append(f.tests, Lines{n.Line(), max(n.EndLine(), item.EndLine())})
			}
			return n == f.Root() || n.Is(lang.Owner) || n.Fills(lang.Body) && n.Parent().Is(lang.Owner)
		})
	})
	i := sort.Search(len(f.tests), func(i int) bool { return f.tests[i].End >= line })
	return i < len(f.tests) && f.tests[i].Start <= line
}
