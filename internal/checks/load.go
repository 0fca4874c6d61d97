package checks

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/tasks"
)

// withProofOnly returns a view of the change whose Files include those that only
// proofs read.
func (r *run) withProofOnly(change *collect.Change) *collect.Change {
	r.proofOnly = map[string]bool{}
	for _, f := range change.ProofOnly {
		r.proofOnly[f.Path] = true
	}
	all := *change
	all.Files = slices.Concat(change.Files, change.ProofOnly)
	slices.SortFunc(all.Files, func(a, b collect.File) int { return strings.Compare(a.Path, b.Path) })
	return &all
}

// load parses the changed files, several at a time.
func (r *run) load(ctx context.Context, in Input) error {
	r.files = make([]*File, len(in.Change.Files))
	var group tasks.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, i := range largestFirst(in.Change.Files) {
		source := in.Change.Files[i]
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			file := newFile(source)
			r.files[i] = file
			if len(source.Hunks) > 0 {
				if err := file.search(in.Cache, in.Rules); err != nil {
					return err
				}
				file.parse(in.Cache)
				file.edits()
				file.readSymbols()
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, file := range r.files {
		if len(file.original) > 0 || file.Kind == collect.Deleted {
			r.byPath[file.Path] = file
		}
		if r.proofOnly[file.Path] {
			continue
		}
		if file.refusal != nil && !errors.Is(file.refusal, syntax.ErrNoGrammar) {
			r.notes = append(r.notes, fmt.Sprintf("%s is reviewed by line windows: %v.", file.Path, file.refusal))
		}
	}
	return nil
}

// largestFirst orders the files' indexes so that no processor is left with a large one at the end.
func largestFirst(files []collect.File) []int {
	order := make([]int, len(files))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(files[b].After) - len(files[a].After) })
	return order
}
