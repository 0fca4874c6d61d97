package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/models"
	"github.com/tracecheck/tracecheck/internal/propose"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// decided is what came of a change's claims.
type decided struct {
	verify.Result
	proposer *report.Proposer
	// refused says that the first round did not fit the budget, so nothing was sent.
	refused string
}

// decide has the proposer, if there is one, read the screens, and then has every
// claim judged. The error is that of [verify.Run].
func (p *Prepared) decide(ctx context.Context, m models.Set, book *logbook.Book, budget *judge.Budget) (out decided, err error) {
	req := p.request
	claims, opts := p.claims, p.verifyOptions(p.answers(book, m.Info), budget)
	opts.Progress = req.progress("")
	var reading *propose.Plan
	var first verify.Forecast
	if m.Chat != nil {
		reading = p.proposal(ctx, book, budget)
		first = reading.Forecast()
	} else if m.Judge != nil && !req.Partial {
		first = verify.Estimate(m.Info, claims, opts)
	}
	if first.OverBudget && !req.Partial {
		out.refused, *budget = p.overBudget(first), judge.Budget{}
	}
	var proposed propose.Result
	if reading != nil {
		proposed = reading.Run(ctx, m.Chat)
		claims, opts.Partial = append(p.stated(), proposed.Claims...), true
		slices.SortStableFunc(claims, func(a, b verify.Claim) int { return a.Candidate.Kind.Precedence() - b.Candidate.Kind.Precedence() })
	}
	if m.Judge != nil && len(claims) > 0 && out.refused == "" {
		req.tell(Progress{Message: "waiting for the judge"})
	}
	if out.Result, err = verify.Run(ctx, m.Judge, claims, opts); m.Chat == nil {
		return out, err
	}
	if err == nil && !m.OneModel() {
		opts.Cache, opts.Gatherer, opts.Progress = p.answers(book, m.Fallback.Info()), nil, req.progress("second opinion, ")
		err = secondOpinion(ctx, m.Fallback, &out.Result, opts)
	}
	out.proposer = new(*p.Plan.Proposer)
	out.proposer.Claims, out.proposer.Dropped = len(proposed.Claims), proposed.Dropped
	out.Screened, out.Failed = proposed.Read, out.Failed+proposed.Failed
	out.Unreviewed = append(proposed.Unreviewed, out.Unreviewed...)
	out.Models = append(out.Models, proposed.Models...)
	out.Usage.Add(proposed.Usage)
	propose.Remember(p.answers(book, m.Fallback.Info()), out.Decisions)
	return out, cmp.Or(err, context.Cause(ctx))
}

// secondOpinion asks another judge, once, about what the first left undecided.
// If that fails, the claims stay as they were.
func secondOpinion(ctx context.Context, j judge.Judge, res *verify.Result, opts verify.Options) error {
	var claims []verify.Claim
	for _, d := range res.Decisions {
		if d.Basis == verify.Judged && !d.Status.Decided() {
			claims = append(claims, verify.Claim{Candidate: d.Candidate, Evidence: d.Evidence})
		}
	}
	second, err := verify.Run(ctx, j, claims, opts)
	for _, by := range second.Decisions {
		if i := slices.IndexFunc(res.Decisions, func(d verify.Decision) bool { return d.ID == by.ID }); by.Basis == verify.Judged {
			res.Decisions[i].Overrule(by)
		}
	}
	res.Decisions, res.Models, res.Failed = verify.Distinct(res.Decisions), append(res.Models, second.Models...), res.Failed+second.Failed
	res.Unreviewed = append(res.Unreviewed, second.Unreviewed...)
	res.Usage.Add(second.Usage)
	return err
}

// stated lists what is judged beside a proposer's claims: the proofs and the
// leads. Screens and hints are only for the proposer to read.
func (p *Prepared) stated() []verify.Claim {
	return slices.DeleteFunc(slices.Clone(p.claims), func(c verify.Claim) bool { return c.Candidate.Kind == packets.Screen || c.Candidate.Hint })
}

func (p *Prepared) verifyOptions(cache judge.Cache, budget *judge.Budget) verify.Options {
	return verify.Options{
		Task: p.request.Task, Context: p.request.Context, Review: true,
		Budget: budget, Partial: p.request.Partial, Gatherer: p.finder, Cache: cache,
	}
}

// proposal plans what the proposer is asked. There must be one.
func (p *Prepared) proposal(ctx context.Context, book *logbook.Book, budget *judge.Budget) *propose.Plan {
	req := p.request
	in := propose.Input{
		Change: p.change, Claims: p.claims, Finder: p.finder, Deleted: propose.Deleted(p.change, p.Plan.Coverage),
		Task: req.Task, Context: req.Context, Guidance: propose.Guidance(p.change),
	}
	if in.Task == "" {
		in.Subjects = p.repo.Subjects(ctx, p.change)
	}
	return propose.NewPlan(p.models.Chat.Info(), in, propose.Options{
		Store: p.answers(book, p.models.Fallback.Info()), Budget: budget, Partial: req.Partial, Progress: req.progress("proposing, "),
		Dismissed: func(digest string) []string { return p.dismissedAt(book, digest) },
	})
}

// progress tells of each finished request of a stage.
func (r Request) progress(stage string) func(done, total int) {
	return func(done, total int) {
		r.tell(Progress{Message: fmt.Sprintf("%srequest %d of %d", stage, done, total), Done: done, Total: total})
	}
}
