package scratch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// installed names the folders that package managers fill.
var installed = strings.Fields("node_modules bower_components vendor .bundle Pods .tox .nox .pixi __pypackages__")

// dependencies finds the installed packages and virtual environments that lie
// beside the working tree's own files.
func (c *Copy) dependencies(tracked []string) (found []string) {
	folders := map[string]bool{".": true}
	for _, name := range tracked {
		for dir := path.Dir(name); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		if slices.ContainsFunc(found, func(taken string) bool { return strings.HasPrefix(dir+"/", taken+"/") }) {
			continue
		}
		entries, _ := os.ReadDir(filepath.Join(c.from, dir)) // a folder that was deleted has none
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			if entry.Type().IsRegular() {
				continue
			}
			_, absent := c.root.Lstat(name)
			_, err := os.Stat(filepath.Join(c.from, name, "pyvenv.cfg"))
			switch {
			case absent != nil && (err == nil || slices.Contains(installed, entry.Name())):
				found = append(found, name)
			case absent != nil && path.Base(dir) == "vendor" && !folders[name]: // beside what is committed, as vendor/bundle is
				found = append(found, name)
			}
		}
	}
	return found
}

// borrow copies a folder of the working tree, if it is there.
func (c *Copy) borrow(ctx context.Context, dir string) error {
	if err := c.root.MkdirAll(path.Dir(dir), 0o777); err != nil {
		return err
	}
	return filepath.WalkDir(filepath.Join(c.from, dir), func(full string, entry fs.DirEntry, err error) error {
		if err != nil || ctx.Err() != nil {
			if errors.Is(err, fs.ErrNotExist) {
				err = nil
			}
			return errors.Join(err, ctx.Err())
		}
		name, _ := filepath.Rel(c.from, full) // it is within
		// A cache may hold the changed code, compiled. A submodule's .git leads back.
		skipped := slices.Contains([]string{".git", ".cache", ".vite", "__pycache__"}, entry.Name())
		switch {
		case full == c.temp || skipped && entry.IsDir():
			return fs.SkipDir
		case skipped:
		case entry.IsDir():
			return c.root.MkdirAll(name, 0o777)
		case entry.Type().IsRegular():
			return c.copyFile(name)
		case entry.Type()&fs.ModeSymlink != 0:
			return c.copyLink(name)
		}
		return nil
	})
}

// copyLink turns a link into the working tree, such as a workspace's package, to the copy.
func (c *Copy) copyLink(name string) error {
	full := filepath.Join(c.from, name)
	target, err := os.Readlink(full)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(full), target)
	}
	return c.root.Symlink(c.turned(target), name)
}

func (c *Copy) copyFile(name string) (err error) {
	in, err := os.Open(filepath.Join(c.from, name))
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := c.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	if !holdsPaths(name) || info.Size() > 1<<20 {
		_, err = io.Copy(out, in)
		return err
	}
	data, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	if text := string(data); !strings.Contains(text, "\x00") {
		data = []byte(c.turned(text))
	}
	_, err = out.Write(data)
	return err
}

// holdsPaths reports whether an installer writes absolute paths into such a
// file: a launcher, or the record of an editable install.
func holdsPaths(name string) bool {
	base := filepath.Base(name)
	return slices.Contains([]string{"bin", ".bin", "Scripts"}, filepath.Base(filepath.Dir(name))) ||
		slices.Contains([]string{".pth", ".egg-link"}, filepath.Ext(base)) || strings.Contains(base, "editable")
}
