package verify

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/mechanism"
	"github.com/tracecheck/tracecheck/internal/tasks"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/packets"
)

// Run decides the claims. With a nil judge, proven claims are supported, leads
// are uncertain and screens are left out.
//
// A failed request is no error: its claims are in [Result.Unreviewed]. Nor is a
// budget that is too small. If ctx ended before every claim was judged, the
// error is its cause, beside a Result that holds what was answered by then.
// A panic in the judge, the cache or the gatherer is repeated in the caller.
func Run(ctx context.Context, j judge.Judge, claims []Claim, opts Options) (Result, error) {
	if j == nil {
		return newRun(newAsker(judge.Info{}, opts), claims).result(), nil
	}
	started := time.Now()
	r := newRun(newAsker(j.Info(), opts), claims)
	p := r.plan(claims)
	r.judge = j
	r.execute(ctx, p)
	opts.Budget.Spend(r.spent, r.tokens)

	res := r.result()
	if r.spent > 0 {
		res.Usage.ElapsedMs = time.Since(started).Milliseconds()
	}
	if cause := context.Cause(ctx); cause != nil && slices.ContainsFunc(res.Unreviewed, func(g Gap) bool { return errors.Is(g.Err, cause) }) {
		return res, cause
	}
	return res, nil
}

// run is one call of [Run].
type run struct {
	sender
	claims   []Claim
	outcomes []outcome                      // by claim
	proofs   map[string][]packets.Candidate // by path
	// gathering bounds the searches for evidence that run at once.
	gathering chan struct{}
}

// outcome is what became of one claim. Only its own goroutine writes it.
type outcome struct {
	task     *task         // nil if the claim is never asked
	first    chan answered // the first round
	decision *Decision
	screened bool
	models   []string
	err      error
}

func newRun(a *asker, claims []Claim) *run {
	r := &run{claims: claims, outcomes: make([]outcome, len(claims)), proofs: map[string][]packets.Candidate{}, gathering: make(chan struct{}, 4)}
	r.asker = a
	for _, claim := range claims {
		if c := claim.Candidate; c.Kind == packets.Proven {
			r.proofs[c.Path] = append(r.proofs[c.Path], c)
		}
	}
	return r
}

// execute runs every task to its end. There is no barrier between rounds: a
// claim goes on as soon as its own answer is in.
func (r *run) execute(ctx context.Context, p plan) {
	r.slots = make(chan struct{}, max(r.info.Concurrency, 1))
	r.usage, r.spent = make([]judge.Usage, len(p.tasks)), p.prepaid
	needs := make([]int, len(p.tasks))
	for i, t := range p.tasks {
		needs[i] = t.may
		r.outcomes[t.index] = outcome{task: t, first: make(chan answered, 1)}
	}
	for i, b := range p.batches {
		// A task pays for a batch that it heads: a late one, or half of a split one.
		for n, t := range b {
			if n > 0 || i >= p.prepaid {
				needs[t.account]++
			}
		}
	}
	if r.Budget != nil {
		r.ledger = newLedger(p.spare, needs)
	}

	deliver := func(t *task, a answered) { r.outcomes[t.index].first <- a }
	r.workers, ctx = tasks.WithContext(ctx)
	for _, t := range p.tasks {
		if t.cached != nil {
			deliver(t, answered{asked: t.first, reply: *t.cached, cached: true})
		}
		r.workers.Go(func() error {
			o := &r.outcomes[t.index]
			defer r.ledger.settle(t.account)
			if first := <-o.first; t.first.stage == screening {
				r.screen(ctx, o, first)
			} else {
				r.decide(ctx, o, first)
			}
			return nil
		})
	}
	for i, b := range p.batches {
		r.launch(ctx, b, i < p.prepaid, deliver)
	}
	_ = r.workers.Wait() // each outcome keeps its own error
}

// note records who answered, or why nobody did. It reports whether a holds answers.
func (o *outcome) note(a answered) bool {
	if o.err = a.err; a.err == nil {
		o.models = append(o.models, a.reply.Model)
	}
	return a.err == nil
}

var errTruncated = errors.New("the judge read only part of the evidence")

// whole is note for the questions on a screen, where a truncated reply is of no use.
func (o *outcome) whole(a answered) bool {
	if o.note(a) && a.reply.Truncated {
		o.err = errTruncated
	}
	return o.err == nil
}

// screen locates and names a suspect screen, then decides it like a lead.
func (r *run) screen(ctx context.Context, o *outcome, first answered) {
	if o.screened = o.whole(first); !o.screened || !r.suspect(first.reply) {
		return
	}
	screening, cached := Screening{Suspect: first.reply.Answers[askSuspect]}, first.cached
	q := r.fit(first.asked.Claim, locating)
	if len(q.spots) > 1 {
		located := r.followUp(ctx, o.task.account, q)
		if !o.whole(located) {
			return
		}
		q, screening.Line, cached = located.asked, located.reply.Answers[askLine], cached && located.cached
	}
	claim := first.asked.Claim
	claim.Candidate = q.located(screening.Line.Choice)
	if slices.ContainsFunc(r.proofs[claim.Candidate.Path], claim.Candidate.Repeats) {
		return
	}
	named := r.followUp(ctx, o.task.account, r.fit(claim, naming))
	if !o.whole(named) {
		return
	}
	screening.Mechanism = named.reply.Answers[askMechanism]
	claim.Candidate = escalate(claim.Candidate, screening.Mechanism.Choice)
	r.decide(ctx, o, r.followUp(ctx, o.task.account, r.fit(claim, verifying)))
	if d := o.decision; d != nil {
		d.Screening, d.Cached = &screening, d.Cached && cached && named.cached
	}
}

// result puts the outcomes together in the order of the claims.
func (r *run) result() Result {
	res := Result{Failed: r.failed}
	for _, u := range r.usage {
		res.Usage.Add(u)
	}
	ids := map[string]bool{}
	for i, claim := range r.claims {
		o := r.outcomes[i]
		res.Models = append(res.Models, o.models...)
		if o.screened {
			res.Screened++
		}
		if o.err != nil {
			res.Unreviewed = append(res.Unreviewed, gap(claim, o.err))
		}
		d := o.decision
		if d == nil {
			d = r.unasked(claim)
		}
		if d == nil {
			continue
		}
		for d.Screening != nil && ids[d.ID] {
			d.Ordinal++
			d.Candidate = d.Identified()
		}
		ids[d.ID] = true
		res.Decisions = append(res.Decisions, *d)
	}
	res.Decisions = Distinct(res.Decisions)
	slices.Sort(res.Models)
	res.Models = slices.Compact(res.Models)
	return res
}

// unasked decides a claim that no judge saw.
func (r *run) unasked(claim Claim) *Decision {
	if claim.Candidate.Kind == packets.Screen {
		return nil
	}
	d := &Decision{Candidate: claim.Candidate, Basis: Unjudged, Evidence: claim.Evidence, EvidenceDigest: r.evidenceDigest(claim)}
	d.Status, d.Impact = Uncertain, UnknownImpact
	if d.Kind == packets.Proven {
		d.Status, d.Basis = Supported, Static
	}
	return d
}

func gap(claim Claim, err error) Gap {
	g := Gap{Candidate: claim.Candidate, Packet: claim.Packet, Reason: collect.ReasonProviderError, Err: err}
	switch {
	case errors.Is(err, errUnfunded):
		g.Reason, g.Err = collect.ReasonOverBudget, nil
	case errors.Is(err, judge.ErrBlocked):
		g.Reason = collect.ReasonBlocked
	case errors.Is(err, judge.ErrTooLong), errors.Is(err, errTruncated):
		g.Reason = collect.ReasonTooLarge
	}
	return g
}

// Distinct leaves out each decision that only repeats a finding, and keeps the
// order of the rest.
func Distinct(decisions []Decision) []Decision {
	order := make([]int, len(decisions))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return decisions[i].Kind.Precedence() - decisions[j].Kind.Precedence() })
	findings, repeats := map[string][]packets.Candidate{}, map[int]bool{}
	for _, i := range order {
		d := &decisions[i]
		repeats[i] = d.Status != NotSupported &&
			slices.ContainsFunc(findings[d.Path], func(found packets.Candidate) bool { return mechanism.Repeats(d.Candidate, found) })
		if !repeats[i] && d.Status == Supported && d.Counts() {
			findings[d.Path] = append(findings[d.Path], d.Candidate)
		}
	}
	var kept []Decision
	for i, d := range decisions {
		if !repeats[i] {
			kept = append(kept, d)
		}
	}
	return kept
}
