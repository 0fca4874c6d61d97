// Package collect turns a Git baseline and a working tree, index or commit
// into a [Change]. It is the only package that touches Git, and it never runs
// anything that the repository configures.
package collect

import "context"

// Range is an inclusive span of 1-based lines. An empty range has End equal to
// Start-1 and names the gap just before Start.
type Range struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Len is the number of lines in r.
func (r Range) Len() int { return max(0, r.End-r.Start+1) }

// Contains reports whether line lies in r.
func (r Range) Contains(line int) bool { return r.Start <= line && line <= r.End }

// Overlaps reports whether the ranges share a line. An empty range overlaps
// one that holds the lines on both sides of its gap.
func (r Range) Overlaps(o Range) bool { return r.Start <= o.End && o.Start <= r.End }

// Hunk is one edit: the Before lines became the After lines. One side is empty
// for a pure insertion or removal.
type Hunk struct {
	Before Range `json:"before"`
	After  Range `json:"after"`
}

// Kind says what happened to a path.
type Kind string

// The kinds of change.
const (
	Added     Kind = "added"
	Modified  Kind = "modified"
	Renamed   Kind = "renamed"
	Deleted   Kind = "deleted"
	Untracked Kind = "untracked"
)

// File is a changed text file that can be reviewed. Its text is valid UTF-8
// with no byte order mark and LF line ends.
type File struct {
	Path         string
	PreviousPath string // set for a rename
	Kind         Kind
	Before       string // empty for a new file
	After        string // empty for a deleted file
	Hunks        []Hunk // in file order; none for a pure rename
}

// BasePath is the path that the file has in the baseline.
func (f File) BasePath() string {
	if f.PreviousPath != "" {
		return f.PreviousPath
	}
	return f.Path
}

// Tree is a read-only view of every regular file at one revision. Paths are
// relative to the repository root and use forward slashes. It is safe for
// concurrent use.
type Tree interface {
	// Paths lists the files in sorted order. Callers must not modify the slice.
	Paths() []string
	// Read returns a file's text, normalised like [File]'s. The error wraps
	// fs.ErrNotExist when the tree has no such file.
	Read(path string) (string, error)
	// Scan passes the bytes of each readable path to visit, possibly from several
	// goroutines. They are raw, except that UTF-16 is decoded, and valid only
	// during the call. It returns the paths that it could not read.
	Scan(ctx context.Context, paths []string, visit func(path string, data []byte)) (unread []string, err error)
	// Untracked reports whether Git does not track the file.
	Untracked(path string) bool
}

// Change is everything that differs between a baseline and the revision under
// review.
type Change struct {
	Root    string // the working tree's top level, symlinks resolved
	Base    string // the baseline's commit id, or the empty tree's when there is no earlier commit
	BaseRef string // the baseline as the user named it
	Head    string // the commit under review, or the one checked out; empty before the first commit
	Before  Tree
	After   Tree
	// Files are for review, sorted by path. Each is [Change.Sendable].
	Files []File
	// ProofOnly are the changed text files that only proofs read, sorted by path:
	// lockfiles, data, generated files and those that the change newly excludes.
	ProofOnly []File
	Coverage  []Coverage // one row for every changed or untracked path, sorted
	// Hidden lists the untracked files that only the change's own ignore rules or
	// exclusions leave out, sorted.
	Hidden []string
	Notes  []string

	excluded      exclusions
	sendUntracked bool
	watch         *watch // nil for a Change that was not collected from a repository
}

// Sendable reports whether the text of a path, changed or not, may leave the
// machine. That of an excluded file may not, nor that of an untracked one
// without Options.IncludeUntracked.
func (c *Change) Sendable(path string) bool {
	return !c.excluded.has(path) && (c.sendUntracked || !c.After.Untracked(path))
}
