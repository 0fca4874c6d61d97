package xref

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/tasks"
)

// maxKeptBytes bounds the files that are remembered from one scan for the next.
const maxKeptBytes = 32 << 20

// read passes files to visit, from several goroutines, within the index's
// limits. It reports whether it passed them all.
func (q *Query) read(paths []string, visit func(path string, data []byte)) (complete bool) {
	if len(paths) == 0 {
		return true
	}
	all := len(paths)
	if all > q.options.MaxFiles {
		paths = paths[:q.options.MaxFiles]
		q.Omit("only %d of %d files were searched for uses: that is the limit on files", len(paths), all)
	}
	ctx, cancel := context.WithTimeout(q.Ctx, q.options.Deadline)
	defer cancel()
	var mu sync.Mutex
	files, size := 0, 0
	unread, err := q.sweep(ctx, paths, func(p string, data []byte) {
		mu.Lock()
		size += len(data)
		within := size <= q.options.MaxBytes && ctx.Err() == nil
		if within {
			files++
		}
		mu.Unlock()
		if within {
			visit(p, bytes.TrimPrefix(data, []byte("\ufeff")))
		} else {
			cancel()
		}
	})
	timedOut := errors.Is(ctx.Err(), context.DeadlineExceeded) && files+len(unread) < len(paths)
	switch {
	case timedOut:
		q.Omit("the search for uses stopped at its time limit of %s", q.options.Deadline)
	case size > q.options.MaxBytes:
		q.Omit("the search for uses stopped at its limit of %d bytes", q.options.MaxBytes)
	case err != nil && ctx.Err() == nil:
		q.Omit("the search for uses failed: %v", err)
	case len(unread) > 0:
		q.Omit("%s could not be searched, such as %s; a sparse or partial clone hides files", clip.Count(len(unread), "file"), slices.Min(unread))
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.scanned, q.timedOut = max(q.scanned, files), q.timedOut || timedOut
	return files == all
}

// sweep is the tree's Scan, but for the files that an earlier one kept. A thorough
// query keeps them, since each doubt about a proof can take another scan, and
// opening a file costs more than searching it.
func (q *Query) sweep(ctx context.Context, paths []string, visit func(path string, data []byte)) (unread []string, err error) {
	var kept, others []string
	for _, p := range paths {
		if _, ok := q.kept.Load(p); ok {
			kept = append(kept, p)
		} else {
			others = append(others, p)
		}
	}
	chunks := slices.Collect(slices.Chunk(kept, 256))
	tasks.Each(len(chunks), func(i int) {
		for _, p := range chunks[i] {
			if data, _ := q.kept.Load(p); ctx.Err() == nil {
				visit(p, data.([]byte))
			}
		}
	})
	return q.Tree.Scan(ctx, others, func(p string, data []byte) {
		if q.Thorough && q.keptBytes.Add(int64(len(data))) <= maxKeptBytes {
			q.kept.Store(p, bytes.Clone(data))
		}
		visit(p, data)
	})
}
