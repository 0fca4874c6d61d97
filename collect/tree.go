package collect

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tracecheck/tracecheck/internal/tasks"
)

// scanChunk is how many neighbouring paths a scanning goroutine takes at once.
const scanChunk = 64

// tree is the [Tree] of a commit, the index or the working tree.
type tree struct {
	ctx     context.Context // bounds the methods that take none
	repo    *Repository
	onDisk  bool
	listing func() (*listing, error)
	texts   map[string]string // the changed files, so that all stages see one version
}

// listing holds a tree's regular files, sorted.
type listing struct {
	entries []entry
	paths   []string
	links   []string // the symbolic links and submodules, which are not among paths
	seed    maphash.Seed
	first   []atomic.Uint64 // the hash of each working file when first read, or 0
}

func newListing(entries []entry) *listing {
	var links []string
	entries = slices.DeleteFunc(entries, func(e entry) bool {
		if e.mode == modeSymlink || e.mode == modeSubmodule {
			links = append(links, e.path)
		}
		return !e.mode.regular()
	})
	if !slices.IsSortedFunc(entries, byPath) {
		slices.SortFunc(entries, byPath)
	}
	l := &listing{entries: entries, links: links, paths: make([]string, len(entries)), seed: maphash.MakeSeed(), first: make([]atomic.Uint64, len(entries))}
	for i := range entries {
		l.paths[i] = entries[i].path
	}
	return l
}

func byPath(a, b entry) int { return strings.Compare(a.path, b.path) }

func findEntry(entries []entry, path string) (entry, bool) {
	if i, ok := slices.BinarySearchFunc(entries, entry{path: path}, byPath); ok {
		return entries[i], true
	}
	return entry{}, false
}

func (l *listing) hash(c content) uint64 { return maphash.Bytes(l.seed, c.data) ^ uint64(c.size) | 1 }

// remember records what a working file held, unless it was read before.
func (l *listing) remember(i int, c content) { l.first[i].CompareAndSwap(0, l.hash(c)) }

// listFiles lists a target and, for the working tree, what is untracked.
func (r *Repository) listFiles(ctx context.Context, of target) (entries []entry, untracked []string, err error) {
	group, ctx := tasks.WithContext(ctx)
	if of.onDisk() {
		group.Go(func() (err error) { untracked, err = r.git.untracked(ctx); return err })
	}
	group.Go(func() (err error) { entries, err = r.git.list(ctx, of); return err })
	err = group.Wait()
	return entries, untracked, err
}

// listedTree builds a tree from a listing. modes overrides the listed modes
// with those that the working files have.
func (r *Repository) listedTree(ctx context.Context, of target, entries []entry, untracked []string, modes map[string]mode) *tree {
	files := make([]entry, 0, len(entries)+len(untracked))
	untracked = slices.Sorted(slices.Values(untracked))
	addUntracked := func() {
		if path := untracked[0]; !strings.HasSuffix(path, "/") {
			files = append(files, entry{path: path, version: version{mode: modeFile}, untracked: true})
		}
		untracked = untracked[1:]
	}
	for _, e := range entries {
		for len(untracked) > 0 && untracked[0] < e.path {
			addUntracked()
		}
		if actual, ok := modes[e.path]; ok {
			e.mode = actual
		}
		files = append(files, e)
	}
	for len(untracked) > 0 {
		addUntracked()
	}
	l := newListing(files)
	return &tree{ctx: ctx, repo: r, onDisk: of.onDisk(), texts: map[string]string{}, listing: func() (*listing, error) { return l, nil }}
}

// commitTree lists a commit only when asked to.
func (r *Repository) commitTree(ctx context.Context, commit string) *tree {
	return &tree{ctx: ctx, repo: r, texts: map[string]string{}, listing: sync.OnceValues(func() (*listing, error) {
		entries, err := r.git.list(ctx, target{commit: commit})
		return newListing(entries), err
	})}
}

// Paths is empty if the tree cannot be listed; Read and Scan then say why.
func (t *tree) Paths() []string {
	l, _ := t.listing()
	return l.paths
}

func (t *tree) Untracked(path string) bool {
	if !t.onDisk {
		return false
	}
	l, _ := t.listing()
	e, _ := findEntry(l.entries, path)
	return e.untracked
}

// Linked reports whether path is, or lies behind, a symbolic link or a
// submodule. Such a path may exist though Paths leaves it out.
func (t *tree) Linked(path string) bool {
	l, _ := t.listing()
	return slices.ContainsFunc(l.links, func(link string) bool { return strings.HasPrefix(path+"/", link+"/") })
}

func (t *tree) fromDisk(e entry) bool { return t.onDisk && !e.frozen }

func (t *tree) Read(path string) (string, error) {
	if text, ok := t.texts[path]; ok {
		return text, nil
	}
	d := disk{root: t.repo.Root}
	defer d.close()
	c, err := t.content(&d, path)
	if err == nil && !c.whole() {
		err = fmt.Errorf("%w, over %d MiB", errTooLarge, maxFile>>20)
	}
	if err != nil {
		return "", &fs.PathError{Op: "read", Path: path, Err: cause(err)}
	}
	return decode(c.data), nil
}

// content returns up to maxFile raw bytes of a file.
func (t *tree) content(d *disk, path string) (content, error) {
	l, err := t.listing()
	if err != nil {
		return content{}, err
	}
	i, ok := slices.BinarySearch(l.paths, path)
	if !ok {
		return content{}, fs.ErrNotExist
	}
	if !t.fromDisk(l.entries[i]) {
		o, err := readObject(t.ctx, t.repo.git, l.entries[i].id, maxFile)
		return o.content, err
	}
	c, err := d.read(path, maxFile, nil)
	if err == nil {
		l.remember(i, c)
	}
	return c, err
}

func (t *tree) Scan(ctx context.Context, paths []string, visit func(string, []byte)) ([]string, error) {
	l, err := t.listing()
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	var unread []string
	fail := func(path string) {
		mu.Lock()
		defer mu.Unlock()
		unread = append(unread, path)
	}
	err = t.repo.inChunks(ctx, len(paths), scanChunk, func(w *worker, from, to int) error {
		var stored, ids []string
		for _, path := range paths[from:to] {
			i, ok := slices.BinarySearch(l.paths, path)
			if !ok {
				fail(path)
				continue
			}
			if e := l.entries[i]; !t.fromDisk(e) {
				stored, ids = append(stored, path), append(ids, e.id)
				continue
			}
			switch c, err := w.disk.read(path, maxFile, w.buffer); {
			case errors.Is(err, fs.ErrNotExist), errors.Is(err, errSymlink):
				// The working tree has no regular file here, so nothing is missed.
			case err != nil || !c.whole():
				fail(path)
			default:
				w.buffer = c.data
				l.remember(i, c)
				visit(path, searchable(c.data))
			}
		}
		if len(ids) == 0 {
			return nil
		}
		objects, err := t.repo.git.objects(ctx, ids, maxFile)
		for i, o := range objects {
			if o.kind == "" || !o.whole() {
				fail(stored[i])
			} else {
				visit(stored[i], searchable(o.data))
			}
		}
		return err
	})
	slices.Sort(unread)
	return unread, err
}

// worker is what one goroutine reuses from file to file.
type worker struct {
	disk   disk
	buffer []byte
}

var scanBuffers = sync.Pool{New: func() any { return new([]byte) }}

// inChunks shares the indexes below n among the processors.
func (r *Repository) inChunks(ctx context.Context, n, size int, do func(w *worker, from, to int) error) error {
	var next atomic.Int64
	var group tasks.Group
	for range min(runtime.GOMAXPROCS(0), 8, (n+size-1)/size) {
		group.Go(func() error {
			buffer := scanBuffers.Get().(*[]byte)
			w := worker{disk: disk{root: r.Root}, buffer: *buffer}
			defer func() {
				w.disk.close()
				*buffer = w.buffer
				scanBuffers.Put(buffer)
			}()
			for ctx.Err() == nil {
				from := int(next.Add(int64(size))) - size
				if from >= n {
					return nil
				}
				if err := do(&w, from, min(from+size, n)); err != nil {
					return err
				}
			}
			return context.Cause(ctx)
		})
	}
	return group.Wait()
}
