package collect

import (
	"context"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Export writes the files of a commit, or of the empty tree, into a folder. They
// are as Git stores them, since a filter is a program. It returns the paths of
// the submodules, which it leaves out. The repository is only read.
func (r *Repository) Export(ctx context.Context, commit string, into *os.Root) (submodules []string, err error) {
	defer r.git.release()
	if commit == r.format.emptyTree() {
		return nil, nil
	}
	if _, err := r.git.settings(ctx); err != nil {
		return nil, err
	}
	if commit, err = r.commit(ctx, commit); err != nil {
		return nil, err
	}
	entries, err := r.git.list(ctx, target{commit: commit})
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool {
		if e.mode == modeSubmodule {
			submodules = append(submodules, e.path)
		}
		return e.mode == modeSubmodule || strings.Contains("/"+strings.ToLower(e.path)+"/", "/.git/")
	})
	for batch := range slices.Chunk(entries, batchSize) {
		ids := make([]string, len(batch))
		for i, e := range batch {
			ids[i] = e.id
		}
		objects, err := r.git.objects(ctx, ids, math.MaxInt32)
		if err != nil {
			return nil, err
		}
		for i, e := range batch {
			if err := write(into, e, objects[i]); err != nil {
				return nil, fmt.Errorf("cannot copy %s from %.12s: %w", e.path, commit, cause(err))
			}
		}
	}
	return submodules, nil
}

func write(into *os.Root, e entry, o object) error {
	if o.kind == "" {
		return errMissingObject
	} else if !o.whole() {
		return errTooLarge
	}
	if err := into.MkdirAll(path.Dir(e.path), 0o777); err != nil {
		return err
	}
	if e.mode == modeSymlink {
		return into.Symlink(filepath.FromSlash(string(o.data)), e.path)
	}
	return into.WriteFile(e.path, o.data, os.FileMode(e.mode&0o777))
}
