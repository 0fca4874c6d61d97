package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/propose"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// maxGuidanceBytes bounds the team's notes, which every request repeats.
const maxGuidanceBytes = 4000

// decided is what came of a change's claims.
type decided struct {
	verify.Result
	proposer *report.Proposer
	// refused says that the first round did not fit the budget, so nothing was sent.
	refused string
}

// decide has the proposer, if there is one, read the screens, and then has every
// claim judged. The error is that of [verify.Run].
func (p *Prepared) decide(ctx context.Context, m Models, book *logbook.Book, budget *judge.Budget) (out decided, err error) {
	req := p.request
	progress := func(stage string) func(done, total int) {
		return func(done, total int) {
			req.tell(Progress{Message: fmt.Sprintf("%srequest %d of %d", stage, done, total), Done: done, Total: total})
		}
	}
	claims, opts := p.claims, p.verifyOptions(p.answers(book, m.Info), budget)
	opts.Progress = progress("")
	if first := p.firstRound(ctx, book); first.OverBudget && !req.Partial {
		out.refused, *budget = p.overBudget(first), judge.Budget{}
	}
	var proposed propose.Result
	if m.proposer != nil {
		reading := p.proposeOptions(book, budget)
		reading.Progress = progress("proposing, ")
		proposed = propose.Run(ctx, m.proposer, p.proposeInput(ctx), reading)
		claims, opts.Partial = append(p.stated(), proposed.Claims...), true
		slices.SortStableFunc(claims, func(a, b verify.Claim) int { return a.Candidate.Kind.Precedence() - b.Candidate.Kind.Precedence() })
	}
	if m.Judge != nil && len(claims) > 0 && out.refused == "" {
		req.tell(Progress{Message: "waiting for the judge"})
	}
	if out.Result, err = verify.Run(ctx, m.Judge, claims, opts); m.proposer == nil {
		return out, err
	}
	if err == nil && !m.oneModel() {
		opts.Cache, opts.Gatherer, opts.Progress = p.answers(book, m.fallback.Info()), nil, progress("second opinion, ")
		err = secondOpinion(ctx, m.fallback, &out.Result, opts)
	}
	out.proposer = new(*p.Plan.Proposer)
	out.proposer.Claims, out.proposer.Dropped = len(proposed.Claims), proposed.Dropped
	out.Screened, out.Failed = proposed.Read, out.Failed+proposed.Failed
	out.Unreviewed = append(proposed.Unreviewed, out.Unreviewed...)
	out.Models = append(out.Models, proposed.Models...)
	out.Usage.Add(proposed.Usage)
	propose.Remember(p.answers(book, m.fallback.Info()), out.Decisions)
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

func (p *Prepared) proposeOptions(book *logbook.Book, budget *judge.Budget) propose.Options {
	return propose.Options{
		Store: p.answers(book, p.models.fallback.Info()), Budget: budget, Partial: p.request.Partial,
		Dismissed: func(digest string) []string { return p.dismissedAt(book, digest) },
	}
}

func (p *Prepared) proposeInput(ctx context.Context) propose.Input {
	if p.proposal != nil {
		return *p.proposal
	}
	in := propose.Input{Change: p.change, Claims: p.claims, Task: p.request.Task, Context: p.request.Context, Finder: p.finder}
	if in.Task == "" {
		in.Subjects = p.repo.Subjects(ctx, p.change)
	}
	// The baseline's, so that a change cannot tell its own reviewer what to overlook.
	for _, name := range []string{"REVIEW.md", "AGENTS.md", "CLAUDE.md"} {
		if text, err := p.change.Before.Read(name); err == nil && in.Guidance == "" && p.change.Sendable(name) {
			for _, line := range evidence.NewFile(name, text).Clean {
				if len(in.Guidance)+len(line) >= maxGuidanceBytes {
					break
				}
				if strings.TrimSpace(line) != "" {
					in.Guidance += line + "\n"
				}
			}
		}
	}
	own := map[string]bool{}
	for _, row := range p.Plan.Coverage {
		own[row.Path] = row.State == collect.Full
	}
	for _, f := range p.change.Files {
		if f.Kind == collect.Deleted && own[f.Path] {
			in.Deleted = append(in.Deleted, f)
		}
	}
	p.proposal = &in
	return in
}
