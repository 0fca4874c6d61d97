// Package install gives an agent Tracecheck's skill, MCP server and hook, by
// writing the files that it reads in a project.
package install

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
)

const (
	maxConfigBytes = 4 << 20
	byteOrderMark  = "\ufeff"
)

// Action is what happens to a file.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Keep   Action = "keep"
)

// File is one file of an installation.
type File struct {
	Path   string // from the project's root, with forward slashes
	Action Action
	text   string
}

// Installation is what installing for one client comes to.
type Installation struct {
	Files []File // the client's config files, and then the skill
	// Edited lists the skill's files that hold someone's edits, and so are not renewed.
	Edited []string
	// Entry is the server's entry alone, and any hook's, in their files' formats.
	Entry string
	// Next says what the user has left to do.
	Next string
	root string
}

// Hook says what to do about the hook at the end of an agent's turn.
type Hook int

// The choices. RemoveHook installs nothing.
const (
	LeaveHook Hook = iota
	AddHook
	RemoveHook
)

// Plan works out the installation in the project at root, and writes nothing.
// It follows no link that leads out of the project.
func Plan(root, clientName string, hook Hook) (*Installation, error) {
	known := clients()
	i := slices.IndexFunc(known, func(c client) bool { return strings.EqualFold(c.name, clientName) })
	if i < 0 {
		return nil, fmt.Errorf("unknown client %q; choose one of %s", clientName, strings.Join(Clients(), ", "))
	}
	c := known[i]
	if hook != LeaveHook && c.hook == nil {
		return nil, fmt.Errorf("there is no hook for %s; leave out that flag", c.name)
	}
	project, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	in := &Installation{root: root, Next: c.next}
	if hook == RemoveHook {
		in.Next = "The hook is off. The server and the skill are as they were."
		return in, in.add(project, c.hook.config, c.hook.remove)
	}
	if in.Entry, err = c.edit("", c.servers, c.entry); err != nil {
		return nil, err
	}

	config := c.configs[max(0, slices.IndexFunc(c.configs, func(name string) bool {
		_, err := project.Lstat(name)
		return err == nil
	}))]
	err = in.add(project, config, func(text string) (string, error) { return c.edit(text, c.servers, c.entry) })
	if err != nil {
		return nil, fmt.Errorf("%w; nothing was written. Correct that and run this again, or add the entry yourself:\n%s", err, in.Entry)
	}
	if hook == AddHook {
		add := func(text string) (string, error) { return c.hook.add(text, c.name) }
		alone, _ := add("") // an empty file has no fault
		if err := in.add(project, c.hook.config, add); err != nil {
			return nil, fmt.Errorf("%w; nothing was written. Correct that and run this again, or add the hook yourself:\n%s", err, alone)
		}
		in.Entry, in.Next = in.Entry+"\n"+alone, in.Next+c.hook.next
	}
	return in, in.addSkill(project, c.skills)
}

// add plans one file. edit sees plain line feeds and no byte order mark, and
// the file keeps those that it had. A second edit of a file builds on the first.
func (in *Installation) add(project *os.Root, file string, edit func(string) (string, error)) error {
	f := File{Path: file, Action: Update}
	old, err := read(project, file)
	if errors.Is(err, fs.ErrNotExist) {
		f.Action, err = Create, nil
	}
	earlier := slices.IndexFunc(in.Files, func(f File) bool { return f.Path == file })
	if earlier >= 0 {
		old = in.Files[earlier].text
	}
	plain, marked := strings.CutPrefix(strings.ReplaceAll(old, "\r\n", "\n"), byteOrderMark)
	if err == nil {
		f.text, err = edit(plain)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, cause(err))
	}
	if f.text == plain {
		f.Action = Keep
	}
	if strings.Contains(old, "\r\n") {
		f.text = strings.ReplaceAll(f.text, "\n", "\r\n")
	}
	if marked {
		f.text = byteOrderMark + f.text
	}
	if earlier < 0 {
		in.Files = append(in.Files, f)
	} else if f.Action != Keep {
		in.Files[earlier] = f
	}
	return nil
}

func read(project *os.Root, name string) (string, error) {
	if info, err := project.Stat(name); err != nil || !info.Mode().IsRegular() {
		return "", cmp.Or(err, errors.New("it is not a regular file"))
	}
	file, err := project.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxConfigBytes+1))
	switch {
	case len(data) > maxConfigBytes:
		err = errors.New("it is over the limit of 4 MiB")
	case slices.Contains(data, 0):
		err = errors.New("it is not UTF-8 text; if it is UTF-16, save it as UTF-8")
	}
	return string(data), err
}

// Write makes the planned changes. An existing file is replaced whole or not at all.
func (in *Installation) Write() error {
	project, err := os.OpenRoot(in.root)
	if err != nil {
		return err
	}
	defer project.Close()
	for _, f := range in.Files {
		switch f.Action {
		case Create:
			if err = project.MkdirAll(path.Dir(f.Path), 0o777); err == nil {
				err = project.WriteFile(f.Path, []byte(f.text), 0o666)
			}
		case Update:
			var target string
			if target, err = filepath.EvalSymlinks(filepath.Join(in.root, f.Path)); err == nil {
				err = atomic.WriteFile(target, strings.NewReader(f.text))
			}
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", f.Path, cause(err))
		}
	}
	return nil
}

// cause drops the operation and path from a file error.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
