package review

import (
	"context"
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/internal/changemap"
	"github.com/tracecheck/tracecheck/internal/coverage"
	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/packets"
)

// plan cuts what was packed down to the shard, adds the proofs of the merge, and
// describes the result.
func (st settings) plan(ctx context.Context, c checked, set *packets.Set) *Prepared {
	req, change := st.request, c.change
	p := &Prepared{settings: st, change: change, finder: c.finder, packetCount: len(set.Packets)}
	p.identity = p.identify(set)
	req.Shard.Keep(set)
	ofMerge, mergeLimits, mergeErr := st.proveMerge(ctx, c)
	p.claims = append(ofMerge, c.finder.Claims(set)...)

	plan := &report.Plan{
		SchemaVersion: report.SchemaVersion, Root: change.Root, Base: change.Base, BaseRef: change.BaseRef, Head: change.Head,
		Judge: report.JudgeOf(st.models.Selection), Proposer: st.models.Proposer(), Task: req.Task, RepositoryContext: req.Context,
		Coverage: listed(coverage.WithDepths(set.Coverage, c.raised)), Packets: listed(set.Packets), Sources: listed(set.Sources),
		Candidates: []packets.Candidate{},
	}
	for _, claim := range p.claims {
		plan.Candidates = append(plan.Candidates, claim.Candidate)
	}
	for _, s := range c.raised.Suppressed {
		plan.Suppressed = append(plan.Suppressed, report.Suppression(s))
	}
	plan.Discovery.ScannedFiles, plan.Discovery.DeadlineLimited = c.finder.Index.Scanned()

	limits := c.finder.Index.Notes()
	if unread := c.survey.Unread(); unread != "" {
		limits, p.judgeNote = append(limits, unread), searchNote(unread)
	}
	slices.Sort(limits)
	notes := slices.Concat(st.notes, change.Notes, c.raised.Notes, coverage.OutlineNotes(c.raised.Skipped))
	notes = append(withLimits(notes, limits), set.Notes...)
	if len(change.Files) == 0 {
		notes = append(notes, p.emptyNote(ctx))
	}
	if notes = withLimits(notes, mergeLimits); mergeErr != nil {
		notes = append(notes, fmt.Sprintf("Proofs do not cover the merge with %s (%v). Bring the branch up to date to have them.", plan.BaseRef, mergeErr))
	}
	account := coverage.Describe(plan.Coverage, p.change.Hidden, req.IncludeUntracked)
	plan.Limitations, plan.Notes = listed(account.Limitations), listed(append(notes, account.Notes...))
	plan.Map = changemap.Of(change, c.finder.Index, c.raised, c.survey.Audiences())
	plan.Snapshot = p.snapshot(plan, account.Lacking)
	p.Plan, p.untrackedSource = plan, account.UntrackedSource
	return p
}

// searchNote makes a sentence of a limit that the search for uses met.
func searchNote(limit string) string { return "Callers may be missing: " + limit + "." }

// withLimits adds each limit's note, unless it is there.
func withLimits(notes, limits []string) []string {
	for _, limit := range limits {
		if note := searchNote(limit); !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

// snapshot hashes all that a review rests on. Untracked files that are left out
// do not alter it, so an editor's swap file cannot void a review.
func (p *Prepared) snapshot(plan *report.Plan, lacking []string) string {
	parts := []any{p.identity, plan.Root, plan.BaseRef, p.request.Collection, p.request.Shard, p.file, plan.Candidates, lacking, p.dismissals}
	for _, source := range plan.Sources {
		parts = append(parts, source.Path, source.Extent)
	}
	return digest.Of(parts)
}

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

// listed makes a nil slice empty, so that JSON has [] for it.
func listed[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
