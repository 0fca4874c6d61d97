package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/all"
	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// proveMerge runs the proofs again on the merge with the base's tip, and adds to
// the plan those that only the merge has, such as a caller that the base gained.
// own is what the change has by itself, in every shard.
func (p *Prepared) proveMerge(ctx context.Context, own []packets.Candidate) error {
	req, plan := p.request, p.Plan
	var proofs []string
	for _, c := range all.Checks() {
		names := func(id string) bool { return strings.EqualFold(strings.TrimSpace(id), c.ID) }
		if c.Kind == packets.Proven && !slices.ContainsFunc(req.SkipChecks, names) && (len(req.Checks) == 0 || slices.ContainsFunc(req.Checks, names)) {
			proofs = append(proofs, c.ID)
		}
	}
	if proofs == nil || req.Shard.Index > 1 {
		return nil
	}
	merged, err := p.change.Merged(ctx)
	if merged == nil || err != nil {
		return err
	}
	req.tell(Progress{Message: "checking the merge"})
	finder := &evidence.Finder{Files: evidence.OfChange(merged), Parses: p.finder.Parses}
	finder.Index = xref.New(merged.After, finder.Parses, req.indexOptions(merged))
	raised, err := all.Run(ctx, checks.Input{
		Change: merged, Cache: finder.Parses, After: finder.Index, Only: proofs, DistrustNewSuppressions: req.PolicyFrom != "",
	})
	if err != nil {
		return err
	}
	for _, note := range searchNotes(finder.Index.Notes()) {
		if !slices.Contains(plan.Notes, note) {
			plan.Notes = append(plan.Notes, note)
		}
	}
	var fresh []packets.Candidate
	toHead := headLines(merged, p.change)
	for _, c := range raised.Candidates {
		if c.Kind == packets.Proven && onlyInMerge(c, own, toHead) {
			fresh = append(fresh, p.ofMerge(c, toHead))
		}
	}
	if fresh == nil {
		return nil
	}
	var claims []verify.Claim
	for _, d := range packets.Build(merged, fresh, packets.Options{}).Dossiers {
		claims = append(claims, finder.Claim(d))
	}
	p.claims, plan.Candidates = append(claims, p.claims...), append(fresh, plan.Candidates...)
	return nil
}

// headLine finds a line of the merge in the commit under review, and reports
// whether that has it.
type headLine func(packets.Place) (line int, present bool)

func headLines(merged, head *collect.Change) headLine {
	diffs := map[string][]collect.Hunk{}
	return func(at packets.Place) (int, bool) {
		hunks, known := diffs[at.Path]
		if !known {
			// A file that one side lacks has no lines there.
			from, _ := merged.After.Read(at.Path)
			to, _ := head.After.Read(at.Path)
			hunks = collect.Diff(from, to)
			diffs[at.Path] = hunks
		}
		return collect.Follow(hunks, at.Line)
	}
}

// onlyInMerge reports whether a proof on the merge says more than the change's own.
func onlyInMerge(c packets.Candidate, own []packets.Candidate, toHead headLine) bool {
	if slices.ContainsFunc(own, func(o packets.Candidate) bool { return o.ID == c.ID || o.Fingerprint == c.Fingerprint }) {
		return false // its other uses show once this one is mended
	}
	_, present := toHead(packets.Place{Path: c.Path, Line: c.Range.Start})
	return !present || !slices.ContainsFunc(own, func(o packets.Candidate) bool {
		return o.Kind == packets.Proven && o.Check == c.Check && o.Detail == c.Detail
	})
}

// ofMerge words a proof as one of the merge, with its cause in the head's lines.
func (p *Prepared) ofMerge(c packets.Candidate, toHead headLine) packets.Candidate {
	c.Merged, c.Hypothesis = true, fmt.Sprintf("Once merged with `%s`: %s", p.change.BaseRef, c.Hypothesis)
	site := packets.Place{Path: c.Path, Line: c.Range.Start}
	switch line, _ := toHead(site); {
	case c.Cause != nil && !c.Cause.Deleted:
		c.Cause.Line, _ = toHead(c.Cause.Place)
	case c.Cause == nil && line != site.Line:
		c.Cause = &packets.Cause{Place: packets.Place{Path: c.Path, Line: line}}
	}
	return c
}
