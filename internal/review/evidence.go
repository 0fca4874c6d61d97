package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/internal/workspace"
	"github.com/tracecheck/tracecheck/packets"
)

const maxPlaces = 10

// EvidenceRequest asks what bears on some places in a working tree.
type EvidenceRequest struct {
	Dir string // a folder in the working tree; empty is the current one
	// Places are each PATH:LINE, PATH:START-END, NAME or PATH:NAME, from Dir.
	Places []string
	// IncludeUntracked quotes untracked files besides those that Places name.
	IncludeUntracked bool
}

// Evidence finds the function at each place, and its callers, tests and
// dependencies. It needs no judge and sends nothing. If some places fail, it
// returns the others beside the error.
func (s *Service) Evidence(ctx context.Context, req EvidenceRequest) ([]*report.Evidence, error) {
	if len(req.Places) > maxPlaces {
		return nil, fmt.Errorf("there are %d places, and the limit is %d; name fewer", len(req.Places), maxPlaces)
	}
	w, err := workspace.Open(ctx, cmp.Or(req.Dir, "."), req.IncludeUntracked)
	if err != nil {
		return nil, err
	}
	var all []*report.Evidence
	var failed []error
	for _, place := range req.Places {
		found, err := w.EvidenceAt(ctx, place)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if err != nil {
			failed = append(failed, err)
			continue
		}
		for _, path := range w.Redacted() {
			if slices.ContainsFunc(found.Evidence, func(e packets.Evidence) bool { return e.Path == path }) {
				found.Omitted = append(found.Omitted, evidence.RedactionNote(path))
			}
		}
		if w.Dir != w.Repo.Root {
			found.Repo = w.Repo.Root
		}
		all = append(all, found)
	}
	return secrets.Scrub(all), errors.Join(failed...)
}
