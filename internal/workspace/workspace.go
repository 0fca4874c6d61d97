// Package workspace finds and quotes the places that a user names in a working
// tree, outside any review.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/config"
	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
)

const maxEvidenceFileBytes = 2 << 20

var errOutside = errors.New("the path leads out of the repository")

// Workspace is a working tree, seen from one of its folders. Each file is read
// once, so that all of a verification quotes one version of it. Paths are
// relative to the repository's root unless they are called typed.
type Workspace struct {
	Repo *collect.Repository
	Dir  string // absolute, with symlinks resolved
	tree collect.Tree
	// exclude holds the config's globs, and excluded applies them.
	exclude  []string
	excluded func(path string) bool
	// An untracked file is quoted only if the user named it, or included them all.
	named        map[string]bool
	allUntracked bool
	*evidence.Finder
}

// Open opens the working tree around dir.
func Open(ctx context.Context, dir string, includeUntracked bool) (*Workspace, error) {
	repo, err := collect.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Repo: repo, named: map[string]bool{}, allUntracked: includeUntracked}
	if w.Dir, err = filepath.Abs(dir); err == nil {
		w.Dir, err = filepath.EvalSymlinks(w.Dir)
	}
	if err == nil {
		w.tree, err = repo.WorkingTree(ctx)
	}
	if err == nil {
		err = w.loadExclusions(ctx)
	}
	if err != nil {
		return nil, err
	}
	parses := syntax.NewCache()
	w.Finder = &evidence.Finder{Files: evidence.NewFiles(w.read), Index: xref.New(w.tree, parses, xref.Options{Sendable: w.Sendable}), Parses: parses}
	return w, nil
}

// Untracked reports whether Git does not track a file.
func (w *Workspace) Untracked(path string) bool { return w.tree.Untracked(path) }

// Sendable reports whether a file that was only found may be quoted.
func (w *Workspace) Sendable(path string) bool {
	return !w.excluded(path) && (w.allUntracked || w.named[path] || !w.tree.Untracked(path))
}

func (w *Workspace) loadExclusions(ctx context.Context) error {
	policy, err := w.Repo.Policy(ctx, collect.Options{})
	if err != nil {
		return err
	}
	file, err := config.Load(policy)
	if err != nil {
		return err
	}
	w.exclude = file.Exclude
	w.excluded, err = collect.Excluding(w.exclude)
	return err
}

// Resolve finds the file that a typed path names from w.Dir. It must lie within
// the folder bound. A backslash separates folders unless a name really has one.
func (w *Workspace) Resolve(typed, bound string) (string, error) {
	path, err := w.resolveAsTyped(typed, bound)
	if errors.Is(err, fs.ErrNotExist) && strings.Contains(typed, `\`) {
		path, err = w.resolveAsTyped(strings.ReplaceAll(typed, `\`, "/"), bound)
	}
	return path, err
}

func (w *Workspace) resolveAsTyped(typed, bound string) (string, error) {
	full := filepath.Clean(typed)
	if !filepath.IsAbs(full) {
		if full = filepath.Join(w.Dir, typed); !within(bound, full) {
			return "", errOutside
		}
	}
	parent, err := filepath.EvalSymlinks(filepath.Dir(full))
	if err != nil {
		return "", fileTrouble(err)
	}
	if full = filepath.Join(parent, filepath.Base(full)); !within(bound, full) {
		return "", errOutside
	}
	path := Relative(w.Repo.Root, full)
	if slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool { return strings.EqualFold(name, ".git") }) {
		return "", errors.New("the path leads into Git's own files")
	}
	w.named[path] = true
	_, err = w.File(path)
	return path, err
}

func within(dir, path string) bool { return filepath.IsLocal(Relative(dir, path)) }

// Relative gives path from dir, with forward slashes, or path itself if there
// is no way from one to the other.
func Relative(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}

// read returns a file's text as it is now, or why it cannot be evidence.
func (w *Workspace) read(path string) (string, error) {
	info, err := os.Lstat(filepath.Join(w.Repo.Root, path))
	switch {
	case w.excluded(path) && (err == nil || w.listed(path)):
		return "", fmt.Errorf("%s excludes it, so it is never quoted or sent", config.Name)
	case errors.Is(err, fs.ErrNotExist) && w.listed(path):
		// A sparse checkout leaves files that only the tree can read.
	case err != nil:
		return "", fileTrouble(err)
	case info.Mode()&fs.ModeSymlink != 0:
		return "", errors.New("it is a symbolic link; name the file itself")
	case info.IsDir():
		return "", errors.New("it is a folder; name a file")
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a regular file")
	case info.Size() > maxEvidenceFileBytes:
		return "", fmt.Errorf("the file has %d bytes, over the limit of %d", info.Size(), maxEvidenceFileBytes)
	}
	read := w.tree.Read
	if !w.listed(path) {
		read = w.readUnlisted
	}
	text, err := read(path)
	if strings.Contains(text, "\x00") {
		return "", errors.New("it is a binary file")
	}
	return text, fileTrouble(err)
}

func (w *Workspace) listed(path string) bool {
	_, found := slices.BinarySearch(w.tree.Paths(), path)
	return found
}

// readUnlisted reads a file that is ignored or in a submodule, as a tree would.
// No search finds such a file, but a caller may quote it.
func (w *Workspace) readUnlisted(path string) (string, error) {
	file, err := os.OpenInRoot(w.Repo.Root, path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	decoder := transform.Chain(unicode.BOMOverride(transform.Nop), unicode.UTF8.NewDecoder())
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxEvidenceFileBytes), decoder))
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}

// missingFile is fs.ErrNotExist in words that say what to check.
type missingFile struct{}

func (missingFile) Error() string {
	return "there is no such file; check the spelling, the letter case and the folder that the path starts from"
}

func (missingFile) Unwrap() error { return fs.ErrNotExist }

// fileTrouble drops the absolute path from a file error.
func fileTrouble(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return missingFile{}
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// Unchanged reads a file again, and fails if it differs from what was quoted.
func (w *Workspace) Unchanged(path string) error {
	was, err := w.File(path)
	if err != nil {
		return err
	}
	text, err := w.read(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("the file was deleted during the verification")
	case err != nil || strings.TrimSuffix(text, "\n") != strings.Join(was.Raw, "\n"):
		return errors.New("the file changed during the verification; verify again")
	}
	return nil
}

// Marked adds to an excerpt what has been done to its lines since base.
func (w *Workspace) Marked(ctx context.Context, e packets.Evidence, base string) (packets.Evidence, error) {
	change, err := w.Repo.Collect(ctx, collect.Options{Base: base, Exclude: w.exclude, Paths: []string{filepath.Join(w.Repo.Root, e.Path)}})
	if err != nil {
		return e, err
	}
	defer change.Close()
	for _, f := range change.Files {
		if f.Path == e.Path {
			e = evidence.Mark(e, f, evidence.NewFile(f.BasePath(), f.Before))
		}
	}
	return e, nil
}
