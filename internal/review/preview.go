package review

import (
	"context"
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/assess"
	"github.com/tracecheck/tracecheck/internal/changemap"
	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/internal/tasks"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/verify"
)

// Preview says what a review would look at and spend. It sends and stores nothing.
func (s *Service) Preview(ctx context.Context, req Request) (*report.Plan, error) {
	p, err := s.Prepare(ctx, req)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	return p.Preview(ctx), nil
}

// Preview completes the plan with an estimate.
func (p *Prepared) Preview(ctx context.Context) *report.Plan {
	var plan report.Plan
	var estimate report.Estimate
	var note string
	tasks.All(
		func() { plan = secrets.Scrub(*p.Plan) },
		func() { estimate, note = p.estimate(ctx) },
	)
	if plan.Estimate = estimate; note != "" {
		plan.Notes = append(slices.Clip(plan.Notes), note)
	}
	return &plan
}

// estimate says what a review would spend, with a note if it would be refused.
func (p *Prepared) estimate(ctx context.Context) (e report.Estimate, note string) {
	m, budget := p.models, p.request.budget()
	if e.Budget, e.TokenBudget = budget.Requests, budget.Tokens; m.Static {
		return e, ""
	}
	var book *logbook.Book
	if m.Judge != nil {
		book = p.service.openBook(p.repo, Judging{NoLog: true, NoCache: p.request.NoCache})
		defer book.Close()
	}
	add := func(f verify.Forecast, input, output float64) {
		budget.Spend(f.Requests, f.Tokens)
		e.Add(f, input, output)
	}
	var first verify.Forecast // of the stage that reads the whole change
	cache, judgeOutput := p.answers(book, m.Info), 0.0
	if m.Chat == nil {
		first = verify.Estimate(m.Info, p.claims, p.verifyOptions(cache, budget))
		add(first, m.Info.DollarsPerMillion, 0)
	} else {
		first = p.proposal(ctx, book, budget).Forecast()
		price := m.Chat.Info().Price
		if m.OneModel() {
			judgeOutput = price.Output
		}
		add(first, price.Input, price.Output)
		// What will be proposed is unknown. At most, all that was read is judged twice.
		judging := verify.Estimate(m.Info, p.stated(), p.verifyOptions(cache, budget))
		judging.MaxRequests, judging.MaxTokens = judging.MaxRequests+2*first.Requests, judging.MaxTokens+2*first.Tokens
		add(judging, m.Info.DollarsPerMillion, judgeOutput)
	}
	for _, packet := range p.assessable() {
		if budget.Requests == 0 {
			break
		}
		requests, tokens, size := assess.Estimate(m.Info, p.qualityInput(packet), assess.Options{Cache: cache})
		if budget.Allows(requests, tokens) {
			add(verify.Forecast{Requests: requests, MaxRequests: requests, Tokens: tokens, MaxTokens: tokens, Bytes: size}, m.Info.DollarsPerMillion, judgeOutput)
		}
	}
	e.MaxRequests, e.MaxTokens = max(min(e.MaxRequests, e.Budget), e.Requests), max(min(e.MaxTokens, e.TokenBudget), e.Tokens)
	if e.OverBudget = first.OverBudget; e.OverBudget && !p.request.Partial {
		note = "A review would send nothing: " + p.overBudget(first) + "."
	}
	return e, note
}

func (p *Prepared) overBudget(f verify.Forecast) string {
	const otherwise = ", name fewer paths, or add --partial to judge the likeliest candidates"
	budget := p.request.budget()
	if f.Requests > budget.Requests {
		return fmt.Sprintf("this change needs %d requests and the budget is %d; raise --max-requests%s", f.Requests, budget.Requests, otherwise)
	}
	return fmt.Sprintf("this change needs about %d tokens and the budget is %d; raise --max-tokens%s", f.Tokens, budget.Tokens, otherwise)
}

// budget is all that a review may send.
func (r Request) budget() *judge.Budget {
	const tokensPerRequest, most = 30_000, 1 << 32
	tokens := r.MaxTokens
	if tokens == 0 {
		tokens = tokensPerRequest * min(max(r.MaxRequests, defaultMaxRequests), most)
	}
	return &judge.Budget{Requests: r.MaxRequests, Tokens: tokens}
}

// Worklist returns what a model would have been asked to read.
func (p *Prepared) Worklist() changemap.Worklist {
	return changemap.Worklist{Change: p.change, Finder: p.finder, Claims: p.claims}
}
