package syntax

import (
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/tasks"
)

// minFolded is the size from which a file's function bodies are folded.
const minFolded = 4 << 10

// minFoldedBody is the size below which a body costs less to parse than to put off.
const minFoldedBody = 64

// fold is a function body, or a block within one, that is parsed when something first looks inside. The
// file's own tree holds it as an empty block.
type fold struct {
	block Node

	once   sync.Once
	opened atomic.Bool
	// piece holds the body's nodes. Its first stands for block, and is never handed out.
	piece *File

	tablesOnce sync.Once
	tables     *tables
}

// Bodies returns the parts of a text that [Cache.Parse] is likely to fold.
func (c *Cache) Bodies(path, text string) []lang.Extent { return c.entry(lang.Of(path), text).bodies() }

func foldable(language *lang.Language, text string, minBody int) []lang.Extent {
	if language.Folding == nil {
		return nil
	}
	return language.Folding.Bodies(text, minBody)
}

// parseFolded parses f's text with bodies left out. It reports
// false if there are none, or if the parser does not take them for blocks.
func (f *File) parseFolded(bodies []lang.Extent, o parseOptions) bool {
	// The second try leaves in what the first showed to be something else.
	for try := 0; try < 2 && len(bodies) > 0; try++ {
		if f.parseWithout(bodies, o) != nil {
			return false
		}
		f.folds = make(map[int32]*fold, len(bodies))
		confirmed := slices.DeleteFunc(slices.Clone(bodies), func(body lang.Extent) bool {
			block := f.NodeAt(body.Start, body.End)
			if !block.Is(lang.Block) || block.StartByte() != body.Start || block.EndByte() != body.End {
				return true
			}
			f.nodes[block.index].flags |= flagFolded
			f.folds[block.index] = &fold{block: block}
			return false
		})
		if len(confirmed) == len(bodies) {
			return true
		}
		bodies, f.folds = confirmed, nil
	}
	return false
}

// parseWithout parses the text with `{}` for each body, and moves the nodes to
// where they stand in the whole text.
func (f *File) parseWithout(bodies []lang.Extent, o parseOptions) error {
	// A gap is what was cut up to a closing brace, which now stands at an offset.
	type gap struct{ at, bytes, lines int32 }
	gaps := make([]gap, 1, len(bodies)+1)
	var short strings.Builder
	size, done := len(f.Text), 0
	for _, body := range bodies {
		size -= body.End - body.Start - len("{}")
	}
	short.Grow(size)
	for _, body := range bodies {
		short.WriteString(f.Text[done : body.Start+1])
		cut, last := f.Text[body.Start+1:body.End-1], gaps[len(gaps)-1]
		gaps = append(gaps, gap{int32(short.Len()), last.bytes + int32(len(cut)), last.lines + int32(strings.Count(cut, "\n"))})
		done = body.End - 1
	}
	short.WriteString(f.Text[done:])
	if err := f.parseText(short.String(), parseTimeout, o); err != nil {
		return err
	}
	for i := range f.nodes {
		r := &f.nodes[i]
		// Preorder sorts nodes by their start.
		for len(gaps) > 1 && gaps[1].at <= r.start {
			gaps = gaps[1:]
		}
		first, last := gaps[0], gaps[0]
		if len(gaps) > 1 && gaps[1].at < r.end {
			last = gaps[sort.Search(len(gaps), func(i int) bool { return gaps[i].at >= r.end })-1]
		}
		r.start, r.line, r.end, r.endLine = r.start+first.bytes, r.line+first.lines, r.end+last.bytes, r.endLine+last.lines
	}
	return nil
}

// open returns the body's piece. One that does not parse as a block holds a
// single error.
func (d *fold) open() *File { return d.openAfter(nil) }

// openAfter is open, building on the last tree if there is one.
func (d *fold) openAfter(last *lastTree) *File {
	d.once.Do(func() {
		d.opened.Store(true)
		file, block := d.block.file, *d.block.record()
		d.piece = &File{Language: file.Language, Text: file.Text, grammar: file.grammar, lineStarts: file.lineStarts, fold: d}
		began := time.Now()
		parsed := d.parse(parseTimeout-time.Duration(file.unfolding.Load()), last)
		file.unfolding.Add(int64(time.Since(began)))
		if !parsed {
			block.parent, block.after, block.flags = -1, 2, flagNamed
			fault := block
			fault.parent, fault.symbol, fault.field = 0, errorSymbol, 0
			d.piece.nodes, d.piece.hasErrors = []record{block, fault}, true
		}
	})
	return d.piece
}

func (d *fold) parse(limit time.Duration, last *lastTree) bool {
	piece, block, frame := d.piece, d.block.record(), d.piece.Language.Folding
	if limit < time.Millisecond || piece.parseText(frame.Before+d.block.Text()+frame.After, limit, parseOptions{last: last}) != nil {
		return false
	}
	shift := block.start - int32(len(frame.Before))
	first := int32(slices.IndexFunc(piece.nodes, func(r record) bool {
		return r.symbol == block.symbol && r.start+shift == block.start && r.end+shift == block.end
	}))
	if first < 0 {
		return false
	}
	piece.nodes = piece.nodes[first:piece.nodes[first].after]
	for i := range piece.nodes {
		r := &piece.nodes[i]
		r.start, r.end, r.line, r.endLine = r.start+shift, r.end+shift, r.line+block.line-1, r.endLine+block.line-1
		r.parent, r.after = r.parent-first, r.after-first
	}
	piece.nodes[0].parent = -1
	return true
}

// unfold opens side by side the bodies that hold the offsets, which are in order.
func (f *File) unfold(offsets []int) {
	var wanted []*fold
	for _, at := range offsets {
		i := sort.Search(len(f.nodes), func(i int) bool { return int(f.nodes[i].start) > at })
		// Within an empty block, the last node to start is its opening brace.
		if d := f.folds[int32(i-2)]; d != nil && !d.opened.Load() {
			wanted = append(wanted, d)
		}
	}
	wanted = slices.Compact(wanted)
	tasks.Each(len(wanted), func(i int) { wanted[i].open() })
}

// InFold reports whether n lies in a body that is parsed only on demand.
func (n Node) InFold() bool { return n.foldAround() != nil }

func (n Node) folded() bool { return n.record().flags&flagFolded != 0 }

// inside returns the node whose descendants in its file's array are n's.
func (n Node) inside() Node {
	if n.folded() {
		return Node{file: n.file.folds[n.index].open()}
	}
	return n
}

// foldAround returns the folded body that n is or lies in, or nil.
func (n Node) foldAround() *fold {
	switch {
	case n.file == nil:
		return nil
	case n.folded():
		return n.file.folds[n.index]
	}
	return n.file.fold
}
