package checks

import (
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/packets"
)

// OfMerge picks, from what was raised on the merge of head with its base's tip,
// the proofs that head does not have among its own, such as a caller that the
// base gained.
func OfMerge(merged, head *collect.Change, raised, own []packets.Candidate) (fresh []packets.Candidate) {
	toHead := headLines(merged, head)
	for _, c := range raised {
		if c.Kind == packets.Proven && onlyInMerge(c, own, toHead) {
			fresh = append(fresh, asMerged(c, head.BaseRef, toHead))
		}
	}
	return fresh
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
		return follow(hunks, at.Line)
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

// asMerged words a proof as one of the merge, with its cause in the head's lines.
func asMerged(c packets.Candidate, baseRef string, toHead headLine) packets.Candidate {
	c.Merged, c.Hypothesis = true, fmt.Sprintf("Once merged with `%s`: %s", baseRef, c.Hypothesis)
	site := packets.Place{Path: c.Path, Line: c.Range.Start}
	switch line, _ := toHead(site); {
	case c.Cause != nil && !c.Cause.Deleted:
		c.Cause.Line, _ = toHead(c.Cause.Place)
	case c.Cause == nil && line != site.Line:
		c.Cause = &packets.Cause{Place: packets.Place{Path: c.Path, Line: line}}
	}
	return c
}
