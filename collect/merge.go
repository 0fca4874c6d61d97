package collect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// errConflict is wrapped when both sides edit the same or neighbouring lines, or
// one removes a file that the other edits.
var errConflict = errors.New("both sides changed it")

// Merged returns the change as it would land on the tip of its base: Before is
// that tip, and After the merge. It is nil unless a commit is under review and
// its base has moved on. The result lives as long as c, and needs no closing.
func (c *Change) Merged(ctx context.Context) (*Change, error) {
	w := c.watch
	if w == nil || w.to.commit == "" || c.Base == c.Head || c.Base == w.repo.format.emptyTree() {
		return nil, nil
	}
	tip, err := w.repo.commit(ctx, c.BaseRef)
	if err != nil || tip == c.Base {
		return nil, err
	}
	m := merger{movedTo: map[string]string{}, texts: map[string]string{}}
	for i, commit := range []string{c.Base, c.Head, tip} {
		entries, err := w.repo.git.list(ctx, target{commit: commit})
		if err != nil {
			return nil, err
		}
		m.sides[i] = mergeSide{w.repo.commitTree(w.after.ctx, commit), entries}
	}
	for _, row := range c.Coverage {
		if row.PreviousPath != "" {
			m.movedTo[row.PreviousPath] = row.Path
		}
	}
	entries, err := m.entries()
	if err != nil {
		return nil, err
	}
	after := w.repo.listedTree(w.after.ctx, target{commit: tip}, entries, nil, nil)
	after.texts = m.texts
	merged := *c
	merged.Base, merged.Before, merged.After, merged.watch = tip, m.sides[theirs].tree, mergedTree{after}, nil
	if merged.Files, err = merged.replay(c.Files); err != nil {
		return nil, err
	}
	merged.ProofOnly, err = merged.replay(c.ProofOnly)
	return &merged, err
}

// The sides of a merge.
const ancestor, ours, theirs = 0, 1, 2

type mergeSide struct {
	*tree
	entries []entry
}

type merger struct {
	sides   [3]mergeSide
	movedTo map[string]string // our renames
	texts   map[string]string // the files that both sides edited
}

// entries lists the merge. A file that both sides edited has our entry.
func (m *merger) entries() (merged []entry, err error) {
	var paths []string
	for _, s := range m.sides {
		for _, e := range s.entries {
			paths = append(paths, e.path)
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		var at [3]entry
		for i, s := range m.sides {
			at[i], _ = findEntry(s.entries, path)
		}
		chosen := at[ours]
		switch {
		case at[ours].version == at[ancestor].version:
			chosen = at[theirs]
		case at[theirs].version != at[ancestor].version && at[theirs].version != at[ours].version:
			if err := m.join(path); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
		if chosen.mode != 0 {
			merged = append(merged, chosen)
		}
	}
	return merged, nil
}

// join merges a file that both sides changed.
func (m *merger) join(path string) error {
	names := [3]string{path, path, path}
	if to, moved := m.movedTo[path]; moved {
		names[ours] = to
	}
	var texts [3]string
	for i, s := range m.sides {
		var err error
		if texts[i], err = s.Read(names[i]); err != nil {
			return errConflict
		}
	}
	text, ok := mergeLines(texts[ancestor], texts[ours], texts[theirs])
	if m.texts[names[ours]] = text; !ok {
		return errConflict
	}
	return nil
}

// mergeLines applies the edits of both a and b to base. Like Git, it refuses
// edits that touch, unless they are the same.
func mergeLines(base, a, b string) (string, bool) {
	type replacement struct {
		old   Range
		lines []string
	}
	var all []replacement
	for _, text := range []string{a, b} {
		lines := splitLines(text)
		for _, h := range Diff(base, text) {
			all = append(all, replacement{h.Before, lines[h.After.Start-1 : h.After.End]})
		}
	}
	slices.SortStableFunc(all, func(x, y replacement) int { return x.old.Start - y.old.Start })
	all = slices.CompactFunc(all, func(x, y replacement) bool { return x.old == y.old && slices.Equal(x.lines, y.lines) })
	lines, done := splitLines(base), 0
	var out []string
	for i, r := range all {
		if i > 0 && r.old.Start <= done+1 {
			return "", false
		}
		out, done = append(append(out, lines[done:r.old.Start-1]...), r.lines...), r.old.End
	}
	return strings.Join(append(append(out, lines[done:]...), ""), "\n"), true
}

// replay compares files again, between c's trees. It drops those that the base
// already has as they are.
func (c *Change) replay(files []File) (replayed []File, err error) {
	read := func(t Tree, path string) (string, error) {
		if _, listed := slices.BinarySearch(t.Paths(), path); !listed {
			return "", nil
		}
		return t.Read(path)
	}
	for _, f := range files {
		if f.Before, err = read(c.Before, f.BasePath()); err != nil {
			return nil, err
		}
		if f.After, err = read(c.After, f.Path); err != nil {
			return nil, err
		}
		if f.Hunks = Diff(f.Before, f.After); f.Hunks != nil || f.Kind == Renamed {
			replayed = append(replayed, f)
		}
	}
	return replayed, nil
}

// mergedTree has texts that no object holds.
type mergedTree struct{ *tree }

func (t mergedTree) Scan(ctx context.Context, paths []string, visit func(string, []byte)) ([]string, error) {
	return t.tree.Scan(ctx, paths, func(path string, data []byte) {
		if text, ok := t.texts[path]; ok {
			data = []byte(text)
		}
		visit(path, data)
	})
}
