package collect

import (
	"context"
	"slices"
)

// watch is what a Change needs to look at its repository again.
type watch struct {
	repo  *Repository
	to    target
	after *tree
	end   context.CancelFunc
	gone  map[string]bool // the removed files that were absent from the disk
}

func (c *collector) watch(change *Change, end context.CancelFunc) *watch {
	w := &watch{repo: c.repo, to: c.to, after: c.after, end: end, gone: map[string]bool{}}
	d := disk{root: c.repo.Root}
	defer d.close()
	for _, file := range slices.Concat(change.Files, change.ProofOnly) {
		if c.to.onDisk() && (file.Kind == Deleted || file.Kind == Renamed) {
			_, err := d.read(file.BasePath(), 0, nil)
			w.gone[file.BasePath()] = err != nil
		}
	}
	return w
}

// Close ends the Git processes that serve the change's trees.
func (c *Change) Close() error {
	if c.watch != nil {
		c.watch.end()
		c.watch.repo.git.release()
	}
	return nil
}

// Stale returns, sorted, those of the reviewed files and of the relied paths
// that differ from when they were first read, after "HEAD" if that has moved.
// A change between two commits is never stale.
func (c *Change) Stale(ctx context.Context, relied []string) ([]string, error) {
	w := c.watch
	if w == nil || w.to.commit != "" {
		return nil, nil
	}
	var stale []string
	if head, err := w.repo.git.resolve(ctx, "HEAD"); err != nil {
		return nil, err
	} else if head != c.Head {
		stale = append(stale, "HEAD")
	}
	paths := slices.Clone(relied)
	for _, file := range slices.Concat(c.Files, c.ProofOnly) {
		paths = append(paths, file.Path, file.BasePath())
	}
	slices.Sort(paths)

	l, _ := w.after.listing()
	var index []entry
	if w.to.staged {
		var err error
		if index, err = w.repo.git.list(ctx, w.to); err != nil {
			return nil, err
		}
	}
	d := disk{root: w.repo.Root}
	defer d.close()
	for _, path := range slices.Compact(paths) {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		i, listed := slices.BinarySearch(l.paths, path)
		var differs bool
		switch {
		case w.to.staged:
			now, _ := findEntry(index, path)
			differs = listed != now.mode.regular() || listed && now.id != l.entries[i].id
		case listed && l.first[i].Load() != 0:
			now, err := d.read(path, maxFile, nil)
			differs = err != nil || l.hash(now) != l.first[i].Load()
		case w.gone[path]:
			_, err := d.read(path, 0, nil)
			differs = err == nil
		}
		if differs {
			stale = append(stale, path)
		}
	}
	return stale, nil
}
