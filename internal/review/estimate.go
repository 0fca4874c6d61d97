package review

import (
	"context"
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/assess"
	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/propose"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/verify"
)

// A chat model's reply, thinking included, is taken to be this many tokens.
const leastReply, mostReply = 300, 4000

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
	plan, m, budget := *p.Plan, p.models, p.request.budget()
	e := &plan.Estimate
	if e.Budget, e.TokenBudget = budget.Requests, budget.Tokens; m.Static {
		return secrets.Scrub(&plan)
	}
	var book *logbook.Book
	if m.Judge != nil {
		book = p.service.openBook(p.repo, Judging{NoLog: true, NoCache: p.request.NoCache})
		defer book.Close()
	}
	add := func(f verify.Forecast, input, output float64) {
		budget.Spend(f.Requests, f.Tokens)
		e.Requests, e.MaxRequests, e.Tokens, e.MaxTokens = e.Requests+f.Requests, e.MaxRequests+f.MaxRequests, e.Tokens+f.Tokens, e.MaxTokens+f.MaxTokens
		e.InputBytes, e.Cached = e.InputBytes+f.Bytes, e.Cached+f.Cached
		e.Dollars += (float64(f.Tokens)*input + float64(f.Requests*leastReply)*output) / 1e6
		e.MaxDollars += (float64(f.MaxTokens)*input + float64(f.MaxRequests*mostReply)*output) / 1e6
	}
	first, cache, judgeOutput := p.firstRound(ctx, book), p.answers(book, m.Info), 0.0
	if m.proposer == nil {
		add(first, m.Info.DollarsPerMillion, 0)
	} else {
		price := m.proposer.Info().Price
		if m.oneModel() {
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
		plan.Notes = append(slices.Clip(plan.Notes), "A review would send nothing: "+p.overBudget(first)+".")
	}
	return secrets.Scrub(&plan)
}

// firstRound forecasts the stage that reads the whole change: the proposer's, or
// else the judge's.
func (p *Prepared) firstRound(ctx context.Context, book *logbook.Book) verify.Forecast {
	m, budget := p.models, p.request.budget()
	switch {
	case m.proposer != nil:
		return propose.Estimate(m.proposer.Info(), p.proposeInput(ctx), p.proposeOptions(book, budget))
	case m.Judge == nil && book != nil:
		return verify.Forecast{} // a review, which has nobody to ask
	}
	return verify.Estimate(m.Info, p.claims, p.verifyOptions(p.answers(book, m.Info), budget))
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
