package review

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

// workspace is a working tree, seen from one of its folders. Each file is read
// once, so that all of a verification quotes one version of it. Paths are
// relative to the repository's root unless they are called typed.
type workspace struct {
	repo *collect.Repository
	dir  string // absolute, with symlinks resolved
	tree collect.Tree
	// exclude holds the config's globs, and excluded applies them.
	exclude  []string
	excluded func(path string) bool
	// An untracked file is quoted only if the user named it, or included them all.
	named        map[string]bool
	allUntracked bool
	*evidence.Finder
}

func openWorkspace(ctx context.Context, dir string, includeUntracked bool) (*workspace, error) {
	repo, err := collect.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	w := &workspace{repo: repo, named: map[string]bool{}, allUntracked: includeUntracked}
	if w.dir, err = filepath.Abs(dir); err == nil {
		w.dir, err = filepath.EvalSymlinks(w.dir)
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
	w.Finder = &evidence.Finder{Files: evidence.NewFiles(w.read), Index: xref.New(w.tree, parses, xref.Options{Sendable: w.sendable}), Parses: parses}
	return w, nil
}

func (w *workspace) sendable(path string) bool {
	return !w.excluded(path) && (w.allUntracked || w.named[path] || !w.tree.Untracked(path))
}

func (w *workspace) loadExclusions(ctx context.Context) error {
	policy, err := w.repo.Policy(ctx, collect.Options{})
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

// resolve finds the file that a typed path names from w.dir. It must lie within
// the folder bound. A backslash separates folders unless a name really has one.
func (w *workspace) resolve(typed, bound string) (string, error) {
	path, err := w.resolveAsTyped(typed, bound)
	if errors.Is(err, fs.ErrNotExist) && strings.Contains(typed, `\`) {
		path, err = w.resolveAsTyped(strings.ReplaceAll(typed, `\`, "/"), bound)
	}
	return path, err
}

func (w *workspace) resolveAsTyped(typed, bound string) (string, error) {
	full := filepath.Clean(typed)
	if !filepath.IsAbs(full) {
		if full = filepath.Join(w.dir, typed); !within(bound, full) {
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
	path := relative(w.repo.Root, full)
	if slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool { return strings.EqualFold(name, ".git") }) {
		return "", errors.New("the path leads into Git's own files")
	}
	w.named[path] = true
	_, err = w.File(path)
	return path, err
}

func within(dir, path string) bool { return filepath.IsLocal(relative(dir, path)) }

// relative gives path from dir, with forward slashes, or path itself if there
// is no way from one to the other.
func relative(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}

// read returns a file's text as it is now, or why it cannot be evidence.
func (w *workspace) read(path string) (string, error) {
	info, err := os.Lstat(filepath.Join(w.repo.Root, path))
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

func (w *workspace) listed(path string) bool {
	_, found := slices.BinarySearch(w.tree.Paths(), path)
	return found
}

// readUnlisted reads a file that is ignored or in a submodule, as a tree would.
// No search finds such a file, but a caller may quote it.
func (w *workspace) readUnlisted(path string) (string, error) {
	file, err := os.OpenInRoot(w.repo.Root, path)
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

// unchanged reads a file again, and fails if it differs from what was quoted.
func (w *workspace) unchanged(path string) error {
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

func redactionNote(where string) string {
	return fmt.Sprintf("What looks like a secret was redacted in %s.", where)
}

// marked adds to an excerpt what has been done to its lines since base.
func (w *workspace) marked(ctx context.Context, e packets.Evidence, base string) (packets.Evidence, error) {
	change, err := w.repo.Collect(ctx, collect.Options{Base: base, Exclude: w.exclude, Paths: []string{filepath.Join(w.repo.Root, e.Path)}})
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
