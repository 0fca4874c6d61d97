package verify

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/packets"
)

// decide takes a claim from its first verdict through the gather loop. Whatever
// stops the loop, the last verdict stands.
func (r *run) decide(ctx context.Context, o *outcome, a answered) {
	var sought Missing
	for o.note(a) {
		o.decision = r.record(o.decision, a, sought)
		d := o.decision
		if d.Status.Decided() || d.Raw.Truncated || len(d.Rounds) > maxGatherRounds || r.Gatherer == nil {
			return
		}
		// Jev's rounds cost next to nothing, but a user waits for a chat model's.
		if (r.together || d.Kind == packets.Proposed) && d.stalled() {
			return
		}
		last := a.asked
		var next *inquiry
		if next, sought = r.gather(ctx, last, d.Wanted()); next == nil {
			o.err = context.Cause(ctx) // a search that was cut short proves nothing
			return
		}
		a = r.followUp(ctx, o.task.account, next)
		if errors.Is(a.err, judge.ErrTooLong) || a.err == nil && len(unseen(a.asked.sent(), last.sent())) == 0 {
			return // the judge has no room for more
		}
	}
}

// record adds a round to a decision, which is nil before the first.
func (r *run) record(d *Decision, a answered, sought Missing) *Decision {
	added := a.asked.sent()
	if d == nil {
		d = &Decision{Candidate: a.asked.Candidate, Basis: Judged, Cached: true}
	} else {
		added = unseen(added, d.Evidence)
	}
	raw := rawOf(a.reply)
	d.Verdict, d.Raw, d.Model, d.Cached = raw.Gate(r.gates), &raw, a.reply.Model, d.Cached && a.cached
	d.Evidence, d.EvidenceDigest = a.asked.sent(), r.evidenceDigest(a.asked.Claim)
	d.Rounds = append(d.Rounds, Round{
		Sought: sought, Added: Places(added), Evidence: added,
		Verdict: d.Verdict, Raw: raw, Model: d.Model, Cached: a.cached,
	})
	return d
}

// stalled reports whether the last round's evidence left the judge where it was,
// wanting the same thing.
func (d *Decision) stalled() bool {
	const least = 0.05
	n := len(d.Rounds)
	if n < 2 {
		return false
	}
	was, is := d.Rounds[n-2], d.Rounds[n-1]
	for label, p := range is.Raw.Assessment.Probabilities {
		if math.Abs(p-was.Raw.Assessment.Probabilities[label]) >= least {
			return false
		}
	}
	return was.MissingEvidence == is.MissingEvidence
}

// Overrule adds the rounds of another judge's decision on the same claim and
// evidence, whose verdict then stands.
func (d *Decision) Overrule(by Decision) {
	for _, round := range by.Rounds {
		round.Added, round.Evidence = []Place{}, nil
		d.Rounds = append(d.Rounds, round)
	}
	d.Verdict, d.Raw, d.Model, d.Cached = by.Verdict, by.Raw, by.Model, d.Cached && by.Cached
}

func rawOf(reply judge.Reply) Raw {
	raw := Raw{Assessment: reply.Answers[askAssessment], Impact: reply.Answers[askImpact], Truncated: reply.Truncated}
	if answer, ok := reply.Answers[askMissing]; ok {
		raw.MissingEvidence = &answer
	}
	if answer, ok := reply.Answers[askIntroduced]; ok {
		raw.Introduced = &answer
	}
	return raw
}

// Wanted lists the kinds of evidence worth looking for, best first: the one
// that the judge named, or every kind if it named none clearly.
func (d Decision) Wanted() []Missing {
	kinds := []Missing{MissingCaller, MissingHandling, MissingContract, MissingTest}
	switch {
	case slices.Contains(kinds, d.MissingEvidence):
		return []Missing{d.MissingEvidence}
	case d.MissingEvidence == MissingNone && d.Status != NeedsContext:
		return nil
	case d.Raw != nil && d.Raw.MissingEvidence != nil:
		p := d.Raw.MissingEvidence.Probabilities
		slices.SortStableFunc(kinds, func(a, b Missing) int { return cmp.Compare(p[string(b)], p[string(a)]) })
	}
	return kinds
}

// gather returns q with the first wanted kind of evidence that is new and fits
// in a request, or nil if there is none.
func (r *run) gather(ctx context.Context, q *inquiry, wanted []Missing) (*inquiry, Missing) {
	r.gathering <- struct{}{}
	defer func() { <-r.gathering }()
	for _, want := range wanted {
		if ctx.Err() != nil {
			break
		}
		claim, tokens := q.Claim, q.tokens()
		claim.Evidence = slices.Clip(claim.Evidence)
		for _, e := range r.Gatherer.Gather(ctx, Claim{Candidate: claim.Candidate, Evidence: claim.sent()}, want) {
			if covered(e, claim.sent()) {
				continue
			}
			e.ID = freeID(claim.Evidence)
			if cost := r.shelf.get(e).tokens; tokens+cost <= r.room {
				claim.Evidence, tokens = append(claim.Evidence, e), tokens+cost
			}
		}
		if len(claim.Evidence) > len(q.Evidence) {
			return r.inquire(claim, verifying), want
		}
	}
	return nil, ""
}

// unseen returns the evidence that shows a line which have does not.
func unseen(evidence, have []packets.Evidence) []packets.Evidence {
	return slices.DeleteFunc(slices.Clone(evidence), func(e packets.Evidence) bool { return covered(e, have) })
}

func covered(e packets.Evidence, have []packets.Evidence) bool {
	lines := e.Range()
	return slices.ContainsFunc(have, func(h packets.Evidence) bool {
		return h.Path == e.Path && h.StartLine <= lines.Start && lines.End <= h.Range().End
	})
}

// freeID names gathered evidence g1, g2 and so on, avoiding the ids in use.
func freeID(have []packets.Evidence) string {
	for n := 1; ; n++ {
		id := "g" + strconv.Itoa(n)
		if !slices.ContainsFunc(have, func(e packets.Evidence) bool { return e.ID == id }) {
			return id
		}
	}
}
