package script

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/tracecheck/tracecheck/internal/xref"
)

const (
	maxConfigDepth = 8
	// maxConfigReads stops configurations that each extend several from multiplying.
	maxConfigReads = 64
)

// tsconfig is what a tsconfig.json or jsconfig.json, with those that it
// extends, says about import paths. Its paths start at the repository's root.
type tsconfig struct {
	baseURL  string
	paths    map[string][]string
	pathsDir string
	rootDirs bool
	suffixes bool
	problems []string
	reads    int
}

// configFor returns the configuration nearest to the file at p, or nil.
func (sc *resolver) configFor(q *xref.Query, p string) *tsconfig {
	for _, dir := range xref.FoldersAbove(p) {
		for _, name := range []string{"tsconfig.json", "jsconfig.json"} {
			if !sc.x.Exists(dir + name) {
				continue
			}
			config := sc.configs.Get(dir+name, func() *tsconfig {
				config := &tsconfig{}
				sc.readConfig(config, dir+name, nil)
				return config
			})
			for _, problem := range config.problems {
				q.Omit("%s", problem)
			}
			return config
		}
	}
	return nil
}

// readConfig lays the file at p over config. chain holds the files that led to it.
func (sc *resolver) readConfig(config *tsconfig, p string, chain []string) {
	fail := func(why string) {
		config.problems = append(config.problems, fmt.Sprintf("%s %s, so imports through its aliases may not resolve", p, why))
	}
	if config.reads++; config.reads > maxConfigReads+1 {
		return
	}
	if slices.Contains(chain, p) || len(chain) > maxConfigDepth || config.reads > maxConfigReads {
		fail("extends itself or too many others")
		return
	}
	text, err := sc.x.Text(p)
	if err != nil {
		fail("cannot be read")
		return
	}
	sc.x.Rely(p)
	var file struct {
		Extends         json.RawMessage
		References      []struct{ Path string }
		CompilerOptions struct {
			BaseURL        *string
			Paths          map[string][]string
			RootDirs       []string
			ModuleSuffixes []string
		}
	}
	data, err := hujson.Standardize([]byte(cmp.Or(strings.TrimSpace(text), "{}") + "\n"))
	if err != nil || json.Unmarshal(data, &file) != nil {
		fail("is not a valid configuration")
		return
	}
	chain = append(slices.Clone(chain), p)
	for _, base := range stringsIn(file.Extends) {
		if target := sc.configPath(p, base); target != "" {
			sc.readConfig(config, target, chain)
		}
	}
	options := file.CompilerOptions
	config.rootDirs = config.rootDirs || options.RootDirs != nil
	config.suffixes = config.suffixes || options.ModuleSuffixes != nil
	if options.BaseURL != nil {
		config.baseURL = path.Join(path.Dir(p), slashed(*options.BaseURL))
	}
	if options.Paths != nil {
		config.paths, config.pathsDir = options.Paths, path.Dir(p)
	}
	// A file that only refers to others beside it leaves its aliases to them.
	for _, reference := range file.References {
		if target := sc.configPath(p, reference.Path); config.paths == nil && xref.Folder(target) == xref.Folder(p) && sc.x.Exists(target) && target != p {
			sc.readConfig(config, target, chain)
		}
	}
}

// configPath finds the configuration that from names, or returns "" if an
// installed package holds it.
func (sc *resolver) configPath(from, name string) string {
	target := path.Join(xref.Folder(from), slashed(name))
	if !strings.HasPrefix(name, ".") {
		pkg, subpath := splitPackage(name)
		m := sc.workspaces()[pkg]
		if m == nil {
			return ""
		}
		target = path.Join(m.dir, subpath)
	}
	for _, try := range []string{target, target + ".json", path.Join(target, "tsconfig.json")} {
		if sc.x.Exists(try) {
			return try
		}
	}
	if xref.ThirdParty(target) {
		return ""
	}
	return target
}

func slashed(p string) string { return strings.ReplaceAll(p, `\`, "/") }

// aliased resolves an import through `paths` and `baseUrl`.
func (sc *resolver) aliased(q *xref.Query, from *xref.Source, name string) xref.Value {
	v := xref.Value{Kind: xref.Foreign}
	config := sc.configFor(q, from.Path)
	if config == nil {
		return v
	}
	pattern, star, matched := bestPattern(config.paths, name)
	for _, target := range config.paths[pattern] {
		if !matched {
			break
		}
		found := sc.file(path.Join(cmp.Or(config.baseURL, config.pathsDir), strings.Replace(slashed(target), "*", star, 1)))
		if found.Kind != xref.Missing {
			return found
		}
		if v.Gaps = append(v.Gaps, found.Gaps...); strings.HasPrefix(name, "@/") || strings.HasPrefix(name, "~") {
			v.Kind = xref.Missing // no package is called so
		}
	}
	if config.baseURL != "" {
		found := sc.file(path.Join(config.baseURL, name))
		if found.Kind == xref.IsModule {
			return found
		}
		v.Gaps = append(v.Gaps, found.Gaps...)
	}
	return v
}

// bestPattern picks the key that name equals, or else matches with the longest
// prefix, and returns what its star stands for.
func bestPattern[V any](patterns map[string]V, name string) (pattern, star string, ok bool) {
	if _, exact := patterns[name]; exact {
		return name, "", true
	}
	longest := -1
	for _, key := range slices.Sorted(maps.Keys(patterns)) {
		prefix, suffix, wild := strings.Cut(key, "*")
		if rest, has := strings.CutPrefix(name, prefix); wild && has && strings.HasSuffix(rest, suffix) && len(prefix) > longest {
			pattern, star, longest = key, strings.TrimSuffix(rest, suffix), len(prefix)
		}
	}
	return pattern, star, longest >= 0
}

// stringsIn lists the strings within a JSON value, object members by key.
func stringsIn(raw json.RawMessage) []string {
	var text string
	var list []json.RawMessage
	var object map[string]json.RawMessage
	if json.Unmarshal(raw, &text) == nil && text != "" {
		return []string{text}
	}
	if json.Unmarshal(raw, &list) != nil && json.Unmarshal(raw, &object) == nil {
		for _, key := range slices.Sorted(maps.Keys(object)) {
			list = append(list, object[key])
		}
	}
	var found []string
	for _, item := range list {
		found = append(found, stringsIn(item)...)
	}
	return found
}

// svelteLib resolves SvelteKit's alias, whose configuration a build writes.
func (sc *resolver) svelteLib(q *xref.Query, from *xref.Source, name string) xref.Value {
	if v := sc.aliased(q, from, name); v.Kind == xref.IsModule {
		return v
	}
	for _, dir := range xref.FoldersAbove(from.Path) {
		if config := xref.WithPrefix(q.Tree.Paths(), dir+"svelte.config."); len(config) > 0 && !q.Mentions(config[0], "files") {
			return sc.file(dir + "src/" + name[1:])
		}
	}
	return xref.Value{}
}
