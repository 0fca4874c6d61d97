// Package backtest scores reviews on a repository's own history.
//
// It picks small fixes, blames the lines that they changed, and has each blamed
// commit reviewed as it stood. A review is given a commit's id and nothing else,
// and its log is blank, so nothing later can reach it. The fix is first sent
// afterwards, to ask whether a finding names what it repaired.
package backtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/config"
	"github.com/tracecheck/tracecheck/internal/models"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/review"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/internal/version"
	"github.com/tracecheck/tracecheck/judge"
)

// Options says what to sample, and who reviews it.
type Options struct {
	Repo string
	// Head names the end of the history. Empty means HEAD.
	Head                 string
	Seed, Bugs, Ordinary int
	// Judging picks the models. Its NoCache reviews every case afresh.
	review.Judging
	// MaxRequests and MaxTokens bound each review.
	MaxRequests, MaxTokens int
	// Gate replaces the judge's own gate on a verdict, unless it is zero.
	Gate     float64
	Progress func(review.Progress)
}

// Plan is a sample, with the results that earlier runs kept. Nothing has been sent.
type Plan struct {
	options Options
	service *review.Service
	models  models.Set
	exclude []string
	store   store
	report  Report
}

// Choose picks the cases.
func Choose(ctx context.Context, service review.Service, o Options) (p *Plan, err error) {
	service.BlankLog = true
	p = &Plan{options: o, service: &service}
	if p.models, err = service.Models(o.Judging, judge.Defaults{}); err != nil {
		return nil, err
	}
	if o.Gate != 0 && p.models.Judge == nil {
		return nil, errors.New("--gate applies to a judge's verdicts, so choose a model or leave it out")
	}
	repo, err := collect.Open(ctx, cmp.Or(o.Repo, "."))
	if err != nil {
		return nil, err
	}
	s := sampler{repo: repo, tell: p.tell}
	if s.history, err = repo.History(ctx, cmp.Or(o.Head, "HEAD"), maxCommits); err != nil {
		return nil, err
	}
	// What the team keeps from models today stays unsent. That adds nothing to a request.
	policy, err := repo.Policy(ctx, collect.Options{})
	if err != nil {
		return nil, err
	}
	today, err := config.Load(policy)
	if err != nil {
		return nil, err
	}
	if s.excluded, err = collect.Excluding(today.Exclude); err != nil {
		return nil, err
	}
	p.exclude = today.Exclude
	p.report = Report{
		SchemaVersion: schemaVersion, Kind: documentKind, Version: version.Number, Head: s.history.Head, Seed: o.Seed,
		Judge: report.JudgeOf(p.models.Selection), Proposer: p.models.Proposer(),
	}
	r := &p.report
	if r.Cases, r.Notes, err = s.sample(ctx, o); err != nil {
		return nil, err
	}
	r.Cases = secrets.Scrub(r.Cases)
	p.store = openStore(repo.CommonDir, service.Warn,
		r.Version, report.CheckVersion, report.PolicyVersion, r.Judge, r.Proposer, o.MaxRequests, o.MaxTokens, p.exclude)
	for i := range r.Cases {
		if !o.NoCache {
			r.Cases[i].Review = p.store.load(r.Cases[i])
		}
	}
	return p, nil
}

func (p *Plan) tell(message string) {
	if p.options.Progress != nil {
		p.options.Progress(review.Progress{Message: message})
	}
}

// Sample returns the cases, without any result.
func (p *Plan) Sample() Sample {
	cases := slices.Clone(p.report.Cases)
	for i := range cases {
		cases[i].Review = nil
	}
	return secrets.Scrub(Sample{Head: p.report.Head, Seed: p.report.Seed, Cases: cases, Notes: append([]string{}, p.report.Notes...)})
}

// request is all that a review learns of a case.
func (p *Plan) request(commit string) review.Request {
	o := p.options
	return review.Request{
		Scope:   review.Scope{Repo: o.Repo, Commit: commit, Exclude: p.exclude},
		Judging: o.Judging, MaxRequests: o.MaxRequests, MaxTokens: o.MaxTokens, NoQuality: true,
	}
}

// Estimate is what the rest of a run would spend.
type Estimate struct {
	// Pending counts the cases that need a request, and Kept those that are done.
	Pending, Kept int
	Destinations  []string
	report.Estimate
}

// Estimate previews each case that is left. With no model, none is pending.
func (p *Plan) Estimate(ctx context.Context) (e Estimate, err error) {
	if p.models.Judge == nil {
		return e, nil
	}
	e.Destinations = p.models.Destinations()
	for i, c := range p.report.Cases {
		if c.Review != nil && len(c.unasked()) == 0 {
			e.Kept++
			continue
		}
		if e.Pending++; c.Kind == Bug {
			tokens, _ := judge.Estimate(namingRequest(c.Fix, make([]Finding, maxNamed)))
			e.MaxRequests, e.MaxTokens = e.MaxRequests+1, e.MaxTokens+tokens
			e.MaxDollars += float64(tokens) * p.models.Info.DollarsPerMillion / 1e6
		}
		if c.Review != nil {
			continue
		}
		p.tell(fmt.Sprintf("estimating case %d of %d", i+1, len(p.report.Cases)))
		plan, err := p.service.Preview(ctx, p.request(c.ID))
		if ctx.Err() != nil {
			return e, context.Cause(ctx)
		}
		if err != nil || plan.Estimate.OverBudget {
			continue // its review sends nothing, and says why
		}
		one := plan.Estimate
		e.Requests, e.Tokens, e.Dollars = e.Requests+one.Requests, e.Tokens+one.Tokens, e.Dollars+one.Dollars
		e.MaxRequests, e.MaxTokens, e.MaxDollars = e.MaxRequests+one.MaxRequests, e.MaxTokens+one.MaxTokens, e.MaxDollars+one.MaxDollars
	}
	return secrets.Scrub(e), nil
}

// Run reviews the cases that are left, keeps each result as it comes, and scores
// them all. A case that fails is left out of the figures. A model that refuses
// the key or keeps failing ends the run.
func (p *Plan) Run(ctx context.Context) (*Report, error) {
	const mostInARow = 3
	r, inARow := p.report, 0
	for i := range r.Cases {
		c := &r.Cases[i]
		if c.Review != nil {
			r.Resumed++
		} else {
			p.tell(fmt.Sprintf("reviewing case %d of %d, %.8s", i+1, len(r.Cases), c.ID))
		}
		err := p.finish(ctx, c)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err == nil {
			inARow = 0
			continue
		}
		c.Failure = err.Error()
		if _, ok := errors.AsType[unanswered](err); ok {
			inARow++
		}
		if inARow == mostInARow || errors.Is(err, judge.ErrUnauthorized) || errors.Is(err, judge.ErrNoCredit) {
			return nil, fmt.Errorf("the backtest stopped at case %d of %d, and the same command resumes it: %w", i+1, len(r.Cases), err)
		}
	}
	r.score(p.options.Gate)
	return secrets.Scrub(&r), nil
}

// unanswered is a failure of the model, and not of the commit.
type unanswered struct{ error }

func (u unanswered) Unwrap() error { return u.error }

// finish does what a case still needs.
func (p *Plan) finish(ctx context.Context, c *Case) error {
	if c.Review == nil {
		r, err := p.service.Review(ctx, p.request(c.ID))
		if r == nil {
			return err
		}
		cutShort := func(u report.Unreviewed) bool { return u.Reason == collect.ReasonProviderError }
		if err == nil && slices.ContainsFunc(r.Unreviewed, cutShort) {
			err = errors.New("a request failed, so the review is incomplete")
		}
		if err != nil {
			return unanswered{err}
		}
		c.Review = reviewOf(r, c.Defect)
		p.store.save(*c)
	}
	asked := c.unasked()
	if len(asked) == 0 || p.models.Judge == nil {
		return nil
	}
	began := time.Now()
	used, err := name(ctx, p.models.Judge, c, asked)
	if err != nil {
		return unanswered{err}
	}
	used.ElapsedMs = time.Since(began).Milliseconds()
	c.Review.Usage.Add(used)
	p.store.save(*c)
	return nil
}
