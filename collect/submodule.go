package collect

import (
	"context"
	"os"
	"path/filepath"
	"slices"
)

// addEditedSubmodules lists as changed each submodule whose working tree differs
// from its own HEAD. Git can tell too, but would run the submodule's filters.
func (c *collector) addEditedSubmodules(ctx context.Context, selected selection) error {
	if !c.to.onDisk() {
		return nil
	}
	var modules []entry
	for _, e := range c.entries {
		if e.mode == modeSubmodule && selected.has(e.path) && !slices.ContainsFunc(c.deltas, func(d delta) bool { return d.path == e.path }) {
			modules = append(modules, e)
		}
	}
	edited := make([]bool, len(modules))
	err := c.repo.inChunks(ctx, len(modules), 1, func(_ *worker, i, _ int) error {
		edited[i] = hasEdits(ctx, filepath.Join(c.repo.Root, modules[i].path))
		return nil
	})
	for i, e := range modules {
		if edited[i] {
			c.edited = append(c.edited, delta{path: e.path, old: e.version, new: version{mode: modeSubmodule}})
		}
	}
	return err
}

// hasEdits is false for a submodule that is not checked out, and true for one
// that cannot be read.
func hasEdits(ctx context.Context, dir string) bool {
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
		return false
	}
	nested, err := Open(ctx, dir)
	if err != nil || nested.Root != dir {
		return true
	}
	change, err := nested.Collect(ctx, Options{})
	if err != nil {
		return true
	}
	defer change.Close()
	return len(change.Coverage) > 0
}
