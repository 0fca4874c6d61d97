package rust

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// crate is one Cargo.toml. Its names have underscores for hyphens, as code spells them.
type crate struct {
	dir, pkg, library string
	// root is the library's root file, if it has one.
	root string
	// targets are the root files that the manifest names, and root.
	targets []string
	// local maps the name of each dependency that it or its workspace declares to its folder, or to "" if it has none.
	local map[string]string
	// manifest is the file's text, which names its dependencies.
	manifest string
}

type target struct{ Name, Path string }

type manifest struct {
	Package, Lib              target
	Bin, Test, Example, Bench []target
	Dependencies              map[string]any
	DevDependencies           map[string]any `toml:"dev-dependencies"`
	Workspace                 struct{ Dependencies map[string]any }
}

func readCrates(x *xref.Index) (crates []crate) {
	plain := func(text string) string { return strings.ReplaceAll(text, "-", "_") }
	for _, p := range x.FilesCalled("Cargo.toml") {
		if lang.IsFixture(p) {
			continue
		}
		var manifest manifest
		text, err := x.Text(p)
		if err != nil || toml.Unmarshal([]byte(text), &manifest) != nil {
			x.Note(p + " is not a valid manifest, so imports of its crate may not resolve")
		}
		c := crate{dir: xref.Folder(p), pkg: plain(manifest.Package.Name), manifest: plain(text), local: map[string]string{}}
		if root := path.Join(c.dir, cmp.Or(manifest.Lib.Path, "src/lib.rs")); x.Exists(root) {
			c.root, c.library = root, cmp.Or(plain(manifest.Lib.Name), c.pkg)
			c.targets = []string{root}
		}
		for _, t := range slices.Concat(manifest.Bin, manifest.Test, manifest.Example, manifest.Bench) {
			if t.Path != "" {
				c.targets = append(c.targets, path.Join(c.dir, t.Path))
			}
		}
		for _, table := range []map[string]any{manifest.Workspace.Dependencies, manifest.DevDependencies, manifest.Dependencies} {
			for name, dependency := range table {
				fields, _ := dependency.(map[string]any) // a bare version has none
				if folder, ok := fields["path"].(string); ok {
					c.local[plain(name)] = path.Join(c.dir, folder)
				} else if fields["workspace"] == nil {
					c.local[plain(name)] = ""
				}
			}
		}
		crates = append(crates, c)
	}
	return crates
}

// crateOf returns the crate whose folder is nearest above p.
func (r *resolver) crateOf(p string) *crate {
	dir := xref.Folder(p)
	return r.owners.Get(dir, func() *crate {
		own := crate{}
		for _, c := range r.crates() {
			if strings.HasPrefix(dir, c.dir) && len(c.dir) >= len(own.dir) {
				own = c
			}
		}
		return &own
	})
}

// library finds the repository's crate that the file at from knows by name.
func (r *resolver) library(from, name string) xref.Value {
	own := r.crateOf(from)
	return r.libraries.Get(own.dir+" "+name, func() xref.Value { return r.findLibrary(own, name) })
}

func (r *resolver) findLibrary(own *crate, name string) xref.Value {
	if own.library == name {
		return xref.ModuleAt(own.root)
	}
	var guess xref.Value
	for _, c := range r.crates() {
		if c.root == "" {
			continue
		}
		for _, dir := range xref.FoldersAbove(own.dir) {
			key := name
			if _, renamed := r.crateOf(dir).local[name]; !renamed && c.library == name {
				key = c.pkg
			}
			if folder, declared := r.crateOf(dir).local[key]; declared && folder == path.Clean(c.dir) {
				return xref.ModuleAt(c.root)
			} else if declared {
				break
			}
		}
		if c.library == name && !guess.Found() {
			guess = xref.ModuleAt(c.root).Doubting("the crate may use a published version")
		}
	}
	return guess
}

// Strangers lists, in order, the folders of the crates that do not depend on
// the one that holds p, even through others.
func (r *resolver) Strangers(p string) *[]string {
	own := r.crateOf(p)
	if own.pkg == "" {
		return nil
	}
	return r.strangers.Get(own.dir, func() *[]string {
		users, others := []crate{*own}, slices.DeleteFunc(slices.Clone(r.crates()), func(c crate) bool { return c.pkg == "" })
		for i := 0; i < len(users); i++ {
			others = slices.DeleteFunc(others, func(c crate) bool {
				uses := xref.HasWord(c.manifest, users[i].pkg)
				if uses {
					users = append(users, c)
				}
				return uses
			})
		}
		var dirs []string
		for _, c := range others {
			if !slices.ContainsFunc(users, func(user crate) bool { return strings.HasPrefix(user.dir, c.dir) }) {
				dirs = append(dirs, c.dir)
			}
		}
		slices.Sort(dirs)
		return &dirs
	})
}
