// Package scratch makes a temporary copy of a commit in which tests can run.
//
// The copy borrows the working tree's installed dependencies, and nothing else
// that Git ignores, since a build's output is the changed code in another form.
// They are copied, not linked, and whatever in them leads back into the working
// tree is turned to the copy. So a test neither loads changed code from there,
// nor writes there.
package scratch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/tasks"
)

// Copy is a commit's files in a temporary folder. The caller must remove it.
type Copy struct {
	Dir string

	from, temp string
	root       *os.Root
	// original matches the working tree's path, by any of its names, and what ends it.
	original *regexp.Regexp
	release  func()
}

// Make copies a commit of repo. tracked lists the working tree's files that Git
// does not ignore.
func Make(ctx context.Context, repo *collect.Repository, commit string, tracked []string) (_ *Copy, err error) {
	c := &Copy{from: repo.Root}
	temp, err := filepath.EvalSymlinks(os.TempDir())
	if err == nil {
		temp, err = filepath.Abs(temp)
	}
	if err == nil {
		c.temp, err = os.MkdirTemp(temp, "tracecheck-baseline-")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary folder: %w; set TMPDIR to one that you can write to", err)
	}
	c.Dir, c.release = filepath.Join(c.temp, filepath.Base(repo.Root)), tasks.RemoveAfter(c.temp)
	defer func() {
		if err != nil {
			err = errors.Join(err, c.Remove())
		}
	}()
	c.original = regexp.MustCompile(`(^|[\s"'=:;,(!]|file://)(?:` + strings.Join(namesOf(repo.Root), "|") + `)($|[/\\\s"':;,)])`)
	if err := os.MkdirAll(c.Dir, 0o777); err != nil {
		return nil, err
	}
	if c.root, err = os.OpenRoot(c.Dir); err != nil {
		return nil, err
	}
	submodules, err := repo.Export(ctx, commit, c.root)
	if err != nil {
		return nil, err
	}
	for _, dir := range slices.Concat(submodules, c.dependencies(tracked)) {
		if err := c.borrow(ctx, dir); err != nil {
			return nil, fmt.Errorf("cannot copy %s for the baseline: %w", dir, err)
		}
	}
	return c, nil
}

// namesOf gives patterns for root and, if the shell reached it through a link, for that way.
func namesOf(root string) []string {
	names := []string{regexp.QuoteMeta(root)}
	for dir, _ := os.Getwd(); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if resolved, _ := filepath.EvalSymlinks(dir); resolved == root && dir != root {
			names = append(names, regexp.QuoteMeta(dir))
		}
	}
	return names
}

// Remove deletes the copy, with any folder that a test made read-only.
func (c *Copy) Remove() error {
	if c.root != nil {
		_ = c.root.Close() // it was only a handle
	}
	_ = os.RemoveAll(c.temp) // what is left is for the next two
	c.release()
	if err := os.RemoveAll(c.temp); err != nil {
		return fmt.Errorf("the copy of the baseline is left in %s; delete it: %w", c.temp, err)
	}
	return nil
}

// Read returns a file of the copy.
func (c *Copy) Read(name string) (string, error) {
	data, err := c.root.ReadFile(name)
	return string(data), err
}

// Differs reports whether a file of the working tree is not in the copy as it is, line ends aside.
func (c *Copy) Differs(name string) bool {
	now, err := os.ReadFile(filepath.Join(c.from, name))
	was, absent := c.Read(name)
	return err == nil && (absent != nil || strings.ReplaceAll(string(now), "\r\n", "\n") != strings.ReplaceAll(was, "\r\n", "\n"))
}

// Add puts a file of the working tree into the copy.
func (c *Copy) Add(name string) error {
	if err := c.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := c.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return c.copyFile(name)
}

// turned replaces the working tree's path in text with the copy's.
func (c *Copy) turned(text string) string {
	return c.original.ReplaceAllString(text, "${1}"+strings.ReplaceAll(c.Dir, "$", "$$")+"${2}")
}

// turnedIfThere is turned for a path that may be of a tool which the copy lacks.
func (c *Copy) turnedIfThere(name string) string {
	if _, err := os.Lstat(c.turned(name)); err == nil {
		return c.turned(name)
	}
	return name
}

// Command prepares a command to run in the folder dir of the copy, as it would in
// that of the working tree. source is the file whose old version must be loaded.
func (c *Copy) Command(ctx context.Context, command []string, dir, source string) *exec.Cmd {
	args := make([]string, len(command))
	for i, arg := range command {
		args[i] = c.turned(arg)
	}
	if found, err := exec.LookPath(args[0]); err == nil && filepath.Base(args[0]) == args[0] {
		args[0] = c.turnedIfThere(found)
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = filepath.Join(c.Dir, dir)
	_ = c.root.MkdirAll(dir, 0o777) // the command then fails to start
	// An editable install outside the repository still leads to the working tree.
	imports := c.packageRoot(source)
	for _, variable := range cmd.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		parts := strings.Split(value, string(os.PathListSeparator))
		for i, part := range parts {
			parts[i] = c.turnedIfThere(part)
		}
		switch name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR":
		case "PYTHONPATH":
			imports = append(imports, parts...)
		default:
			cmd.Env = append(cmd.Env, name+"="+strings.Join(parts, string(os.PathListSeparator)))
		}
	}
	if len(imports) > 0 {
		cmd.Env = append(cmd.Env, "PYTHONPATH="+strings.Join(imports, string(os.PathListSeparator)))
	}
	cmd.Env = append(cmd.Env, "GIT_CEILING_DIRECTORIES="+c.temp)
	return cmd
}

// packageRoot returns the folder of the copy that a Python file is imported from, if it is one.
func (c *Copy) packageRoot(source string) []string {
	if path.Ext(source) != ".py" {
		return nil
	}
	dir := path.Dir(source)
	for ; dir != "."; dir = path.Dir(dir) {
		if _, err := os.Stat(filepath.Join(c.from, dir, "__init__.py")); err != nil {
			break
		}
	}
	if i := strings.LastIndex("/"+dir+"/", "/src/"); i >= 0 { // a namespace package has no such file
		dir = dir[:i] + "src"
	}
	return []string{filepath.Join(c.Dir, dir)}
}
