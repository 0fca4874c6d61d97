package report

import (
	"slices"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/verify"
)

// Status is a report's overall result.
type Status string

// The statuses, in the order in which they take precedence.
const (
	NeedsAttention Status = "needs_attention"
	Inconclusive   Status = "inconclusive"
	NoFindings     Status = "no_findings"
)

// Settle derives Status from the rest of the report.
func (r *Report) Settle() {
	switch {
	case len(r.Findings()) > 0 || r.Priorities() > 0:
		r.Status = NeedsAttention
	case r.Incomplete() || len(r.Undecided()) > 0:
		r.Status = Inconclusive
	default:
		r.Status = NoFindings
	}
}

// Findings lists the supported decisions and the blocking leads that count.
func (r *Report) Findings() []verify.Decision {
	return r.Where(func(d verify.Decision) bool { return d.Counts() && d.Fails() })
}

// Undecided lists the decisions that count and that a judge could not settle.
func (r *Report) Undecided() []verify.Decision {
	return r.Where(func(d verify.Decision) bool { return d.Counts() && !d.Status.Decided() && d.Basis != verify.Unjudged })
}

// Unjudged lists the leads that count and that no judge has seen, hints too.
func (r *Report) Unjudged() []verify.Decision {
	return r.Where(func(d verify.Decision) bool { return d.Counts() && d.Basis == verify.Unjudged && !d.Blocking })
}

// Where lists the decisions that keep accepts.
func (r *Report) Where(keep func(verify.Decision) bool) []verify.Decision {
	var out []verify.Decision
	for _, d := range r.Decisions {
		if keep(d) {
			out = append(out, d)
		}
	}
	return out
}

// Incomplete reports whether something that the user wanted reviewed was not.
func (r *Report) Incomplete() bool {
	unjudged := r.Screens.Judged < r.Screens.Total || len(r.Unjudged()) > 0
	return r.Stale || r.FailedRequests > 0 || r.UntrackedSource > 0 || len(r.MissingShards) > 0 ||
		unjudged && r.Judge.Name != StaticJudge ||
		slices.ContainsFunc(r.Coverage, func(row collect.Coverage) bool {
			return row.State == collect.Partial || row.State == collect.Failed
		})
}

// NothingJudged reports whether every request failed, and nothing is proven.
func (r *Report) NothingJudged() bool {
	return r.FailedRequests > 0 && len(r.Models) == 0 && len(r.Findings()) == 0
}
