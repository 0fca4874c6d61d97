package collect

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// selection is the set of files and folders that a review is limited to. Nil
// selects everything.
type selection map[string]bool

func (s selection) has(file string) bool {
	for ; s != nil && !s[file]; file = path.Dir(file) {
		if file == "." || file == "/" {
			return false
		}
	}
	return true
}

// selectPaths resolves path arguments, which are literal. known lists the
// paths that exist on either side of the change.
func (r *Repository) selectPaths(typed []string, known []string) (selection, error) {
	if len(typed) == 0 {
		return nil, nil
	}
	slices.Sort(known)
	exists := func(name string) bool {
		_, found := slices.BinarySearch(known, name)
		i, _ := slices.BinarySearch(known, name+"/")
		return found || name == "." || i < len(known) && strings.HasPrefix(known[i], name+"/")
	}
	selected := selection{}
	for _, argument := range typed {
		if argument == "" {
			return nil, errors.New("a path argument is empty; use . for the current folder")
		}
		name, inside := r.relative(argument)
		if !inside || !exists(name) {
			name, inside = r.relative(strings.ReplaceAll(argument, `\`, "/"))
		}
		if !inside {
			return nil, fmt.Errorf("path %q is outside the repository %s", argument, r.Root)
		}
		if !exists(name) {
			return nil, r.unknownPath(argument, name, known)
		}
		selected[name] = true
	}
	return selected, nil
}

// relative returns a typed path as seen from the top level.
func (r *Repository) relative(typed string) (name string, inside bool) {
	absolute := filepath.Clean(typed)
	if !filepath.IsAbs(typed) {
		absolute = filepath.Join(r.dir, typed)
	}
	// The way to the top level may lead through a symbolic link, as /tmp does on macOS.
	for dir, rest := absolute, ""; ; dir, rest = filepath.Dir(dir), filepath.Join(filepath.Base(dir), rest) {
		if name, err := filepath.Rel(r.Root, absolute); err == nil && filepath.IsLocal(name) {
			return filepath.ToSlash(name), true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			absolute = filepath.Join(resolved, rest)
		}
	}
}

func (r *Repository) unknownPath(typed, name string, known []string) error {
	for _, file := range known {
		if len(file) >= len(name) && strings.EqualFold(file[:len(name)], name) && (len(file) == len(name) || file[len(name)] == '/') {
			return fmt.Errorf("path %q matches no file; Git spells it %q", typed, file[:len(name)])
		}
	}
	if _, err := os.Lstat(filepath.Join(r.Root, name)); err == nil {
		return fmt.Errorf("path %q matches no file under review; it is ignored by Git, empty, in a submodule or not in this revision", typed)
	}
	return fmt.Errorf("path %q matches no file; paths are literal and relative to %s, and a revision goes after --base or --commit", typed, r.dir)
}

// exclusions are globs in the manner of .gitignore: one with no inner slash
// applies at any depth, and one that matches a folder covers all within it.
type exclusions []string

func parseExclusions(patterns []string) (globs exclusions, err error) {
	for _, pattern := range patterns {
		glob := strings.TrimSuffix(pattern, "/")
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
		if !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("exclude pattern %q is not a valid glob; check its brackets and braces", pattern)
		}
		globs = append(globs, glob)
	}
	return globs, nil
}

// Excluding returns the test that [Options.Exclude] applies to a path.
func Excluding(globs []string) (excluded func(path string) bool, err error) {
	parsed, err := parseExclusions(globs)
	return parsed.has, err
}

// has also takes a glob literally, for folders with names such as [id].
func (e exclusions) has(file string) bool {
	for ; len(e) > 0 && file != "." && file != "/"; file = path.Dir(file) {
		if slices.ContainsFunc(e, func(glob string) bool { return glob == file || doublestar.MatchUnvalidated(glob, file) }) {
			return true
		}
	}
	return false
}
