package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/verify"
)

// RecordGaps marks the files whose candidates were not fully judged, and
// returns the first failure among the causes. unfunded is the cause of a gap
// that has no error.
func (r *Report) RecordGaps(gaps []verify.Gap, unfunded string) (failure error) {
	type cause struct{ packet, why string }
	var order []cause
	places, reasons := map[cause][]string{}, map[string]collect.Reason{}
	for _, gap := range gaps {
		c := gap.Candidate
		r.Unreviewed = append(r.Unreviewed, Unreviewed{ID: c.ID, Check: c.Check, Path: c.Path, Range: c.Range, Reason: gap.Reason})
		key := cause{gap.Packet, unfunded}
		if gap.Err != nil {
			key.why, failure = gap.Err.Error(), cmp.Or(failure, gap.Err)
		}
		if places[key] == nil {
			order = append(order, key)
		}
		places[key] = append(places[key], fmt.Sprintf("%s:%d", c.Path, c.Range.Start))
		reasons[c.Path] = cmp.Or(reasons[c.Path], gap.Reason)
	}
	for _, key := range order {
		r.Limitations = append(r.Limitations,
			fmt.Sprintf("Review incomplete for packet %.7s: %s. Not judged: %s.", key.packet, key.why, clip.List(slices.Compact(places[key]))))
	}
	for i, row := range r.Coverage {
		if reason, ok := reasons[row.Path]; ok {
			r.Coverage[i].State, r.Coverage[i].Reason = collect.Failed, reason
		}
	}
	return failure
}
