package script

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// manifest is a package.json.
type manifest struct {
	Name, Version                 string
	Source, Main, Module, Types   json.RawMessage
	Exports                       json.RawMessage
	Imports                       map[string]json.RawMessage
	Dependencies, DevDependencies map[string]string

	dir string
}

// manifest returns the package.json in dir, or nil.
func (sc *resolver) manifest(dir string) *manifest {
	p := dir + "package.json"
	if !sc.x.Exists(p) {
		return nil
	}
	return sc.manifests.Get(dir, func() *manifest {
		m := &manifest{dir: dir}
		text, err := sc.x.Text(p)
		if (err != nil || json.Unmarshal([]byte(text), m) != nil) && !lang.IsFixture(p) {
			sc.x.Note(p + " is not a valid manifest, so imports of its package may not resolve")
		}
		return m
	})
}

func (sc *resolver) readWorkspaces() map[string]*manifest {
	packages := map[string]*manifest{}
	for _, p := range sc.x.FilesCalled("package.json") {
		m := sc.manifest(xref.Folder(p))
		if known := packages[m.Name]; m.Name != "" && !lang.IsFixture(p) && (known == nil || len(m.dir) < len(known.dir)) {
			packages[m.Name] = m
		}
	}
	return packages
}

// splitPackage parts an import into a package's name and a subpath such as "." or "./util".
func splitPackage(name string) (pkg, subpath string) {
	parts := strings.Split(name, "/")
	n := 1
	if strings.HasPrefix(name, "@") && len(parts) > 1 {
		n = 2
	}
	return strings.Join(parts[:n], "/"), strings.Join(append([]string{"."}, parts[n:]...), "/")
}

// packaged resolves an import of a workspace package, or a `#` import of the file's own.
func (sc *resolver) packaged(from *xref.Source, name string) xref.Value {
	own := &manifest{}
	for _, dir := range xref.FoldersAbove(from.Path) {
		if m := sc.manifest(dir); m != nil {
			own = m
			break
		}
	}
	if pattern, star, ok := bestPattern(own.Imports, name); ok {
		return sc.chosen(own, stringsIn(own.Imports[pattern]), nil, star)
	}
	pkg, subpath := splitPackage(name)
	m := sc.workspaces()[pkg]
	if m == nil {
		return xref.Value{Kind: xref.Foreign}
	}
	v := sc.entry(m, subpath)
	wanted := strings.TrimLeft(cmp.Or(own.Dependencies[pkg], own.DevDependencies[pkg]), "^~")
	if linked := strings.Contains(wanted, ":") && !strings.HasPrefix(wanted, "npm:"); !linked && wanted != "" && wanted != "*" && wanted != m.Version {
		return v.Doubting("the importing package may use a published version")
	}
	return v
}

// entry finds the source of a package's subpath.
func (sc *resolver) entry(m *manifest, subpath string) xref.Value {
	var targets []string
	var exports map[string]json.RawMessage
	_ = json.Unmarshal(m.Exports, &exports) // any other form has no subpaths
	pattern, star, listed := bestPattern(exports, subpath)
	switch {
	case listed:
		targets = stringsIn(exports[pattern])
	case subpath == ".":
		targets = slices.Concat(stringsIn(m.Source), stringsIn(m.Exports), stringsIn(m.Module), stringsIn(m.Main), stringsIn(m.Types))
	}
	return sc.chosen(m, targets, []string{path.Join("src", subpath), subpath}, star)
}

// chosen is the first source among a package's targets, or else its fallbacks. It
// is in doubt if other conditions lead to another.
func (sc *resolver) chosen(m *manifest, targets, fallbacks []string, star string) xref.Value {
	v := sc.firstSource(m, slices.Concat(targets, fallbacks), star)
	for _, target := range targets {
		other := sc.firstSource(m, []string{target}, star)
		// A wrapper for one kind of module says nothing of the build that serves the other.
		wrapped := other.Kind != xref.IsModule && xref.WordList(".mjs .cjs").Has(path.Ext(v.Module.Path)) && !strings.Contains(target, ".d.")
		if wrapped || other.Kind == xref.IsModule && other.Module != v.Module || len(fallbacks) == 0 && !strings.HasPrefix(target, ".") {
			return v.Doubting("the package's conditions may pick another file")
		}
	}
	return v
}

// firstSource finds the source among a package's targets. Those usually name
// what a build writes, so the same place under src is tried first.
func (sc *resolver) firstSource(m *manifest, targets []string, star string) xref.Value {
	for _, target := range targets {
		target = path.Clean(strings.ReplaceAll(target, "*", star))
		tries := []string{target}
		if first, rest, nested := strings.Cut(target, "/"); nested && xref.WordList("dist build lib out esm cjs").Has(first) {
			rest = strings.TrimSuffix(strings.TrimSuffix(rest, path.Ext(rest)), ".d")
			tries = []string{"src/" + strings.TrimPrefix(rest, "src/"), target, rest}
		}
		for _, try := range tries {
			if v := sc.file(m.dir + try); v.Kind == xref.IsModule {
				return v
			}
		}
	}
	return xref.Value{}
}
