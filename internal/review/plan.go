package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/config"
	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/packets"
)

// identify hashes what every shard of a review has in common.
func (p *Prepared) identify(set *packets.Set) string {
	parts := []any{p.change.Base, p.change.Head, p.request.Task, p.request.Context}
	for _, packet := range set.Packets {
		parts = append(parts, packet.ChangedPaths, packet.CandidateIDs)
	}
	for _, source := range set.Sources {
		if source.Role == packets.Changed {
			parts = append(parts, source.Extent.Digest)
		}
	}
	return digest.Of(parts)
}

func (p *Prepared) writePlan(ctx context.Context, set *packets.Set, raised checks.Result, file config.File, notes []string) {
	req, change := p.request, p.change
	plan := &report.Plan{
		SchemaVersion: report.SchemaVersion, Root: change.Root, Base: change.Base, BaseRef: change.BaseRef, Head: change.Head,
		Judge: report.JudgeOf(p.models.Selection), Task: req.Task, RepositoryContext: req.Context,
		Coverage: listed(set.Coverage), Packets: listed(set.Packets), Sources: listed(set.Sources),
		Candidates: []packets.Candidate{}, Limitations: []string{},
	}
	p.Plan, plan.Proposer = plan, p.models.Proposer()
	for _, d := range set.Dossiers {
		plan.Candidates = append(plan.Candidates, d.Candidate)
	}
	for _, s := range raised.Suppressed {
		plan.Suppressed = append(plan.Suppressed, report.Suppression(s))
	}
	plan.Coverage = withDepths(plan.Coverage, raised)
	plan.Discovery.ScannedFiles, plan.Discovery.DeadlineLimited = p.finder.Index.Scanned()
	plan.Notes = listed(slices.Concat(notes, change.Notes, raised.Notes, outlineNotes(raised.Skipped), searchNotes(p.finder.Index.Notes()), set.Notes))
	if len(change.Files) == 0 {
		plan.Notes = append(plan.Notes, p.emptyNote(ctx))
	}
	if err := p.proveMerge(ctx, raised.Candidates); err != nil {
		plan.Notes = append(plan.Notes, fmt.Sprintf("Proofs do not cover the merge with %s (%v). Bring the branch up to date to have them.", plan.BaseRef, err))
	}
	lacking := p.describeCoverage(plan)

	// Untracked files that are left out do not alter the snapshot, so an editor's
	// swap file cannot void a review.
	parts := []any{p.identity, plan.Root, plan.BaseRef, req.Collection, req.Shard, file, plan.Candidates, lacking, p.dismissals}
	for _, source := range plan.Sources {
		parts = append(parts, source.Path, source.Extent)
	}
	plan.Snapshot = digest.Of(parts)
}

// some names the first few of a list.
func some(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// listed makes a nil slice empty, so that JSON has [] for it.
func listed[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
