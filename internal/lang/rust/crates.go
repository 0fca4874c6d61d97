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
	// manifest is the file's text, which names its dependencies.
	manifest string
}

func readCrates(x *xref.Index) (crates []crate) {
	plain := func(text string) string { return strings.ReplaceAll(text, "-", "_") }
	for _, p := range x.FilesCalled("Cargo.toml") {
		if lang.IsFixture(p) {
			continue
		}
		var manifest struct{ Package, Lib struct{ Name, Path string } }
		text, err := x.Text(p)
		if err != nil || toml.Unmarshal([]byte(text), &manifest) != nil {
			x.Note(p + " is not a valid manifest, so imports of its crate may not resolve")
		}
		c := crate{dir: xref.Folder(p), pkg: plain(manifest.Package.Name), manifest: plain(text)}
		if root := path.Join(c.dir, cmp.Or(manifest.Lib.Path, "src/lib.rs")); x.Exists(root) {
			c.root, c.library = root, cmp.Or(plain(manifest.Lib.Name), c.pkg)
		}
		if c.pkg != "" {
			crates = append(crates, c)
		}
	}
	return crates
}

// library is the root file of the repository's crate of that name, or "".
func (r *resolver) library(name string) string {
	if i := slices.IndexFunc(r.crates(), func(c crate) bool { return c.library == name }); i >= 0 {
		return r.crates()[i].root
	}
	return ""
}

// strangersTo lists, in order, the folders of the crates that do not depend on
// the one that holds p, even through others.
func (r *resolver) strangersTo(p string) *[]string {
	var own crate
	for _, c := range r.crates() {
		if strings.HasPrefix(p, c.dir) && len(c.dir) >= len(own.dir) {
			own = c
		}
	}
	if own.pkg == "" {
		return nil
	}
	return r.strangers.Get(own.dir, func() *[]string {
		users, others := []crate{own}, slices.Clone(r.crates())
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
