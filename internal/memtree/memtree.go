// Package memtree builds trees and changes in memory, for tests of the stages
// that come after collection.
package memtree

import (
	"context"
	"io/fs"
	"maps"
	"slices"

	"github.com/tracecheck/tracecheck/collect"
)

// Tree is a [collect.Tree] that maps paths to their text.
type Tree map[string]string

// Paths implements [collect.Tree].
func (t Tree) Paths() []string { return slices.Sorted(maps.Keys(t)) }

// Untracked implements [collect.Tree].
func (Tree) Untracked(string) bool { return false }

// Read implements [collect.Tree].
func (t Tree) Read(path string) (string, error) {
	text, ok := t[path]
	if !ok {
		return "", &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	return text, nil
}

// Scan implements [collect.Tree].
func (t Tree) Scan(ctx context.Context, paths []string, visit func(string, []byte)) (unread []string, err error) {
	for _, path := range paths {
		if text, ok := t[path]; ok {
			visit(path, []byte(text))
		} else {
			unread = append(unread, path)
		}
	}
	return unread, ctx.Err()
}

// Change compares two trees path by path, pairing no renames.
func Change(before, after Tree) *collect.Change {
	change := &collect.Change{Before: before, After: after}
	paths := slices.Concat(before.Paths(), after.Paths())
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		old, was := before[path]
		text, is := after[path]
		file := collect.File{Path: path, Kind: collect.Modified, Before: old, After: text, Hunks: collect.Diff(old, text)}
		switch {
		case !was:
			file.Kind = collect.Added
		case !is:
			file.Kind = collect.Deleted
		case old == text:
			continue
		}
		change.Files = append(change.Files, file)
		change.Coverage = append(change.Coverage, collect.Coverage{Path: path, Change: file.Kind, State: collect.Full})
	}
	return change
}
