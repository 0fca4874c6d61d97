package provider

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// run is one start of an agent. Its scratch folder is private, and is removed
// afterwards. Its methods keep the first error in err.
type run struct {
	env             Env
	scratch, stdin  string
	args, variables []string
	// settings is the part of the user's that says how the agent signs in.
	settings string
	err      error
}

// folder makes a folder in the scratch one, and returns its path.
func (r *run) folder(name string) string {
	path := filepath.Join(r.scratch, name)
	r.err = cmp.Or(r.err, os.MkdirAll(path, 0o700))
	return path
}

// file writes a file in the scratch folder, and returns its path.
func (r *run) file(name, content string) string {
	path := filepath.Join(r.folder(filepath.Dir(name)), filepath.Base(name))
	r.err = cmp.Or(r.err, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// link shows the agent one of the user's files, such as its sign-in, without
// reading it. It reports whether the file exists.
func (r *run) link(name, target string) bool {
	if _, err := os.Stat(target); err != nil {
		return false
	}
	path := filepath.Join(r.folder(filepath.Dir(name)), filepath.Base(name))
	if os.Symlink(target, path) != nil { // Windows asks for a privilege
		r.err = cmp.Or(r.err, os.Link(target, path))
	}
	return true
}

// userPath returns the folder that a variable names, or else one in the home.
func (r *run) userPath(variable, inHome string) string {
	path, _ := filepath.Abs(cmp.Or(r.env.Get(variable), filepath.Join(cmp.Or(r.env("USERPROFILE"), r.env("HOME"), r.scratch), inHome)))
	return path
}

// readSettings decodes one of the user's files, if it exists.
func readSettings(path string, decode func([]byte) error) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if data = bytes.TrimPrefix(data, []byte("\ufeff")); len(bytes.TrimSpace(data)) > 0 && decode(data) != nil {
		return fmt.Errorf("%s does not parse", path) // the parser's message could quote a key
	}
	return nil
}
