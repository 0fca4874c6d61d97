package collect

import (
	"cmp"
	"context"
	"hash/fnv"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	// minSimilarity is the share of the larger file that a rename keeps, as in Git.
	minSimilarity = 0.5
	// A line in more than maxSharers deleted files suggests none of them, and an
	// added file is scored against at most maxSources. Both keep pairing linear.
	maxSharers = 32
	maxSources = 8
	// pieceSize cuts long lines, so that an edit costs only part of one.
	pieceSize = 64
)

// pairRenames joins deleted and added files into renames. A file that moves
// into or out of a skipped path is not paired, so one that leaves is new.
func (c *collector) pairRenames(ctx context.Context, items []*item) ([]*item, error) {
	var deleted, added []*item
	for _, it := range items {
		switch {
		case it.new.mode == 0:
			deleted = append(deleted, it)
		case it.old.mode == 0 && (!it.untracked || c.options.IncludeUntracked):
			added = append(added, it)
		}
	}
	if len(deleted) == 0 || len(added) == 0 {
		return items, nil
	}
	p := pairing{deleted: deleted, added: added, moved: map[*item]bool{}, empty: c.repo.format.id("blob", nil)}
	p.identical(func(it *item) string { return it.new.id })
	p.similar(func(it *item) side { return it.after })
	if c.to.onDisk() {
		// The index still shows a staged rename whose file was then rewritten.
		staged := func(it *item) version { e, _ := findEntry(c.entries, it.path); return e.version }
		p.identical(func(it *item) string { return staged(it).id })
		p.similar(func(it *item) side {
			if staged(it).id == it.new.id {
				return side{}
			}
			return newSide(readBlob(ctx, c.repo.git, staged(it), maxFile))
		})
	}
	return slices.DeleteFunc(items, func(it *item) bool { return p.moved[it] }), ctx.Err()
}

type pairing struct {
	deleted, added []*item
	moved          map[*item]bool // the deleted items that are paired
	empty          string         // the empty file's id
}

func (p *pairing) join(from, to *item) bool {
	if p.moved[from] || to.previous != "" {
		return false
	}
	p.moved[from] = true
	to.previous, to.old, to.before = from.path, from.old, from.before
	return true
}

// identical pairs files with the same content, those that keep their name
// first. Empty files are all alike, so they must keep it.
func (p *pairing) identical(id func(*item) string) {
	type key struct {
		id, name string
		reason   Reason
	}
	for _, name := range [...]func(string) string{path.Base, func(string) string { return "" }} {
		sources := map[key][]*item{}
		for _, it := range p.deleted {
			if k := (key{it.old.id, name(it.path), it.reason}); !p.moved[it] && (k.id != p.empty || k.name != "") {
				sources[k] = append(sources[k], it)
			}
		}
		for _, it := range p.added {
			if k := (key{id(it), name(it.path), it.reason}); len(sources[k]) > 0 && p.join(sources[k][0], it) {
				sources[k] = sources[k][1:]
			}
		}
	}
}

// similar pairs the texts that share enough, the most alike first.
func (p *pairing) similar(content func(*item) side) {
	var sources []*item
	var prints []fingerprint
	sharers, namesakes := map[uint64][]int{}, map[string][]int{}
	for _, it := range p.deleted {
		if !p.moved[it] && it.reason == "" && it.before.comparable() {
			f := newFingerprint(it.before.text)
			for piece := range f.pieces {
				sharers[piece] = append(sharers[piece], len(sources))
			}
			namesakes[path.Base(it.path)] = append(namesakes[path.Base(it.path)], len(sources))
			sources, prints = append(sources, it), append(prints, f)
		}
	}
	type proposal struct {
		from, to *item
		score    float64
	}
	var matches []proposal
	for _, it := range p.added {
		if len(sources) == 0 || it.previous != "" || it.reason != "" {
			continue
		}
		text := content(it)
		if !text.comparable() {
			continue
		}
		f := newFingerprint(text.text)
		named := namesakes[path.Base(it.path)]
		for _, i := range slices.Concat(named[:min(len(named), maxSources)], f.likeliest(sharers)) {
			if score := f.similarity(prints[i]); score >= minSimilarity {
				if path.Base(sources[i].path) == path.Base(it.path) {
					score += 0.1
				}
				matches = append(matches, proposal{sources[i], it, score})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b proposal) int { return cmp.Compare(b.score, a.score) })
	for _, m := range matches {
		p.join(m.from, m.to)
	}
}

// fingerprint counts a text's bytes by the line, or piece of one, that they are in.
type fingerprint struct {
	pieces map[uint64]int
	size   int
}

func newFingerprint(text string) fingerprint {
	f := fingerprint{pieces: map[uint64]int{}, size: len(text)}
	h := fnv.New64a()
	for line := range strings.Lines(text) {
		for piece := range slices.Chunk([]byte(line), pieceSize) {
			h.Reset()
			h.Write(piece)
			f.pieces[h.Sum64()] += len(piece)
		}
	}
	return f
}

// likeliest returns the sources that share the most uncommon text with f.
func (f fingerprint) likeliest(sharers map[uint64][]int) []int {
	shared := map[int]int{}
	for piece, size := range f.pieces {
		if sources := sharers[piece]; len(sources) <= maxSharers {
			for _, i := range sources {
				shared[i] += size
			}
		}
	}
	ranked := slices.SortedFunc(maps.Keys(shared), func(a, b int) int { return cmp.Or(shared[b]-shared[a], a-b) })
	return ranked[:min(len(ranked), maxSources)]
}

func (f fingerprint) similarity(g fingerprint) float64 {
	shared := 0
	for piece, size := range f.pieces {
		shared += min(size, g.pieces[piece])
	}
	return float64(shared) / float64(max(f.size, g.size))
}
