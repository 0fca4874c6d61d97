// Package xref finds who calls, is called by and tests a symbol, with no build,
// language server or stored index.
//
// A search scans the files that can see a symbol for its name, ranks the hits
// by cheap signs, parses the best within a budget, and resolves each use of
// the name. Resolving is the same in every language: it evaluates the small
// expressions of [syntax.Symbols] to a definition, a module or an instance of
// a type. What differs, such as how an import finds its file, lies behind
// [Resolver], in the language's own folder.
//
// An answer is a definition, something outside the repository, a name that is
// missing from where it should be, or unknown. It carries a doubt whenever
// anything could make it wrong, and only answers without one back a proof.
package xref

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// Options bound each scan for names. A zero field means the default.
type Options struct {
	MaxFiles int
	MaxBytes int
	Deadline time.Duration
	// Sendable says which files may be quoted. Nil allows the tracked ones. The
	// rest are still read.
	Sendable func(path string) bool
}

const (
	defaultMaxFiles = 200_000
	defaultMaxBytes = 2 << 30
	defaultDeadline = 20 * time.Second
	// maxKeptText bounds the text that is remembered of files read but not parsed.
	maxKeptText = 16 << 20
)

// Index answers questions about one revision. It reads nothing until asked,
// and is safe for concurrent use. An answer never depends on earlier ones.
type Index struct {
	Tree      collect.Tree
	cache     *syntax.Cache
	options   Options
	resolvers map[lang.Family]Resolver
	// byFamily lists the source files of each language, in order.
	byFamily  func() map[Resolver][]string
	kept      sync.Map // the bytes of scanned files, by path
	keptBytes atomic.Int64
	// mentioned remembers whether a file holds a word.
	mentioned LazyMap[bool]

	mu       sync.Mutex
	texts    map[string]string
	keptText int
	relied   map[string]bool
	notes    map[string]bool
	scanned  int
	timedOut bool
}

// New returns an index of tree.
func New(tree collect.Tree, cache *syntax.Cache, options Options) *Index {
	options.MaxFiles = cmp.Or(options.MaxFiles, defaultMaxFiles)
	options.MaxBytes = cmp.Or(options.MaxBytes, defaultMaxBytes)
	options.Deadline = cmp.Or(options.Deadline, defaultDeadline)
	x := &Index{
		Tree: tree, cache: cache, options: options,
		texts: map[string]string{}, relied: map[string]bool{}, notes: map[string]bool{},
	}
	x.resolvers = newResolvers(x)
	x.byFamily = sync.OnceValue(func() map[Resolver][]string {
		families := map[Resolver][]string{}
		for _, p := range tree.Paths() {
			if l := x.resolverOf(p); l != nil && !ThirdParty(p) {
				families[l] = append(families[l], p)
			}
		}
		return families
	})
	return x
}

// Relied lists the files that any answer so far was drawn from.
func (x *Index) Relied() []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Sorted(maps.Keys(x.relied))
}

// Notes lists what limited the searches so far.
func (x *Index) Notes() []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Sorted(maps.Keys(x.notes))
}

// Scanned returns the most files that one scan read, and whether any scan ran
// out of time.
func (x *Index) Scanned() (files int, deadlineLimited bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.scanned, x.timedOut
}

// Note records something that limited a search.
func (x *Index) Note(notes ...string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, note := range notes {
		x.notes[note] = true
	}
}

// Rely records that an answer was drawn from the file at p.
func (x *Index) Rely(p string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.relied[p] = true
}

// resolverOf returns nil for a file that is read as text.
func (x *Index) resolverOf(p string) Resolver { return x.resolvers[lang.Of(p).Family] }

// Files lists, in order, the repository's own files that r resolves.
func (x *Index) Files(r Resolver) []string { return x.byFamily()[r] }

// Text reads the file at p.
func (x *Index) Text(p string) (string, error) {
	x.mu.Lock()
	text, ok := x.texts[p]
	x.mu.Unlock()
	if ok {
		return text, nil
	}
	text, err := x.Tree.Read(p)
	if err != nil {
		return "", err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.keptText < maxKeptText {
		x.texts[p] = text
		x.keptText += len(text)
	}
	return text, nil
}

// Exists reports whether the revision has a file at p.
func (x *Index) Exists(p string) bool {
	_, found := slices.BinarySearch(x.Tree.Paths(), p)
	return found
}

// FilesCalled lists the repository's own files that have a base name.
func (x *Index) FilesCalled(base string) []string {
	var found []string
	for _, p := range x.Tree.Paths() {
		if strings.HasSuffix(p, base) && path.Base(p) == base && !ThirdParty(p) {
			found = append(found, p)
		}
	}
	return found
}

// Source is a parsed file.
type Source struct {
	Path     string
	File     *syntax.File
	Symbols  *syntax.Symbols
	resolver Resolver
}

// parse returns text as the source at p, or nil if it has no usable tree. The
// text need not be of the index's revision.
func (x *Index) parse(p, text string) *Source {
	file := x.cache.Parse(p, text)
	if file == nil || file.Unreliable() {
		return nil
	}
	return &Source{Path: p, File: file, Symbols: file.Outline().Symbols(), resolver: x.resolverOf(p)}
}

// Def is a declaration in a file.
type Def struct {
	*syntax.Decl
	Source *Source
}

// Same compares paths too, since files of equal text share their declarations.
func (d Def) Same(other Def) bool {
	return d.Decl == other.Decl && (d.Decl == nil || d.Source.Path == other.Source.Path)
}

// IsMember reports whether d belongs to a type or an object.
func (d Def) IsMember() bool {
	return d.Receiver != nil || d.Owner() != nil && d.Owner().Kind != syntax.ModuleDecl
}

// ownerName is the name of the type that d is a member of, or "".
func (d Def) ownerName() string {
	switch owner := d.Owner(); {
	case d.Receiver != nil:
		return d.Receiver.LastName()
	case !d.IsMember():
		return ""
	case owner.Receiver != nil:
		return owner.Receiver.LastName()
	default:
		return owner.Name
	}
}

// LazyMap computes each key's value once.
type LazyMap[V any] struct{ entries sync.Map }

// Get returns the value of key, computing it on first use.
func (m *LazyMap[V]) Get(key string, compute func() V) V {
	entry, ok := m.entries.Load(key)
	if !ok {
		entry, _ = m.entries.LoadOrStore(key, sync.OnceValue(compute))
	}
	return entry.(func() V)()
}

// WithPrefix returns the run of sorted paths that start with prefix.
func WithPrefix(paths []string, prefix string) []string {
	paths = paths[sort.SearchStrings(paths, prefix):]
	return paths[:sort.Search(len(paths), func(i int) bool { return !strings.HasPrefix(paths[i], prefix) })]
}

// Folder is the directory of p with its final slash, or "" at the root.
func Folder(p string) string { return p[:strings.LastIndexByte(p, '/')+1] }

// ParentFolder is the folder above dir, which must not be the root.
func ParentFolder(dir string) string { return Folder(strings.TrimSuffix(dir, "/")) }

// FoldersAbove lists the folders that hold p, nearest first and the root last.
func FoldersAbove(p string) []string {
	dirs := []string{Folder(p)}
	for dir := dirs[0]; dir != ""; {
		dir = ParentFolder(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// Stem is p's base name up to its last dot.
func Stem(p string) string { return strings.TrimSuffix(path.Base(p), path.Ext(p)) }

// ThirdParty reports whether p is an installed or built copy of someone's code.
func ThirdParty(p string) bool {
	for dir := range strings.SplitSeq(Folder(p), "/") {
		if dir == "node_modules" || dir == "vendor" || dir == "site-packages" {
			return true
		}
	}
	return strings.HasSuffix(p, ".min.js")
}
