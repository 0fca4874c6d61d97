// Package propose has a chat model read a diff and say exactly what would fail.
//
// A change is cut into units, one for each screen. Those that the store has no
// answer for go into as few requests as fit, each with the definitions and
// callers that bear on its changed lines. The model has no tools: it may name
// code that it lacks, and is then asked once more. A claim survives only if its
// quote is in the file, and leaves as a [verify.Claim] for a separate request to
// judge, with no trace of how sure the model was.
package propose

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/internal/provider"
	"github.com/tracecheck/tracecheck/internal/tasks"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// Input is a change that has been checked and packed. Its text is redacted.
type Input struct {
	Change *collect.Change
	// Claims are the screens to read, and the leads and proofs among them.
	Claims []verify.Claim
	// Deleted lists the files of Change.Files whose removal is to be read too.
	Deleted []collect.File
	// Task is the change's purpose, as the user gave it. Subjects stand in for it.
	Task     string
	Subjects []string
	// Guidance is the team's notes for reviewers, and Context the user's.
	Guidance, Context string
	Finder            *evidence.Finder
}

// Store keeps values between runs. It must be safe for concurrent use.
type Store interface {
	Load(key string, into any) bool
	Save(key string, value any)
}

// Options configures a [Plan].
type Options struct {
	Store  Store
	Budget *judge.Budget
	// Partial reads the likeliest units when not all fit in the budget. Without
	// it, nothing is then sent.
	Partial bool
	// Dismissed returns the fingerprints dismissed on code with that digest.
	Dismissed func(digest string) []string
	// Progress, if set, is called after each request, never concurrently.
	Progress func(done, total int)
}

// Result is what the model proposed, and what it did not read.
type Result struct {
	// Claims are likeliest first.
	Claims []verify.Claim
	// Dropped counts the claims whose quote is not in the code.
	Dropped int
	// Read counts the screens that were answered for, now or earlier.
	Read       int
	Unreviewed []verify.Gap
	Models     []string
	Usage      judge.Usage
	Failed     int // requests
}

// Run carries out the plan, once. A failed request is no error: its units
// are in [Result.Unreviewed].
func (p *Plan) Run(ctx context.Context, chat provider.Chat) Result {
	s := &sender{chat: chat, opts: p.opts}
	first := p.requests[:p.funded]
	for _, r := range p.requests[p.funded:] {
		r.err = errUnfunded
	}
	s.send(ctx, first)

	var second []*request
	for _, r := range first {
		// One request stays for the judge.
		if again := p.followUp(ctx, r); again != nil && p.opts.Budget.Allows(len(second)+2, tokensOf(append(second, again))) {
			r.again, second = again, append(second, again)
		}
	}
	s.send(ctx, second)
	for _, r := range p.requests {
		p.settle(r)
	}
	return p.result(ctx, slices.Concat(first, second))
}

var errUnfunded = errors.New("the budget is spent")

// sender makes requests side by side.
type sender struct {
	chat provider.Chat
	opts Options

	mu          sync.Mutex
	done, total int
}

func (s *sender) send(ctx context.Context, requests []*request) {
	s.opts.Budget.Spend(len(requests), tokensOf(requests))
	s.total += len(requests)
	var group tasks.Group
	for _, r := range requests {
		group.Go(func() error {
			if r.completion, r.err = s.chat.Complete(ctx, r.prompt); r.err == nil {
				r.reply, r.err = readReply(r.completion.JSON)
			} else if ctx.Err() != nil {
				r.err = context.Cause(ctx)
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.done++; s.opts.Progress != nil && ctx.Err() == nil {
				s.opts.Progress(s.done, s.total)
			}
			return nil
		})
	}
	_ = group.Wait() // each request keeps its own error
}

// settle deals a request's claims out to its units, and stores their answers.
func (p *Plan) settle(r *request) {
	if r.err == nil && r.again != nil {
		r.err = r.again.err
	}
	claims := r.reply.Claims
	if r.again != nil && r.again.err == nil {
		// The second reading replaces the first, for the units that it covers.
		claims = slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return slices.Contains(r.again.units, owner(r.units, c)) })
		claims = append(claims, r.again.reply.Claims...)
	}
	for _, u := range r.units {
		u.answer, u.err = answer{Model: r.completion.Model}, r.err
	}
	for _, c := range claims {
		c.Path = r.pathOf(c.Path)
		if placed, ok := p.place(c, r.units); ok {
			u := owner(r.units, placed)
			u.answer.Claims = append(u.answer.Claims, placed)
		} else {
			r.units[0].answer.Dropped++
		}
	}
	for _, u := range r.units {
		if u.err == nil {
			p.remember(u)
		}
	}
}

func (p *Plan) result(ctx context.Context, sent []*request) (res Result) {
	for _, r := range sent {
		used := r.completion.Usage
		res.Usage.Add(judge.Usage{InputTokens: used.InputTokens, OutputTokens: used.OutputTokens, Cost: used.Cost})
		if r.completion.Model != "" || used.InputTokens > 0 {
			res.Usage.Requests++
		}
		if r.err != nil && (r.again == nil || r.again.err == nil) {
			res.Failed++
		}
	}
	for _, u := range p.units {
		if u.err != nil {
			res.Unreviewed = append(res.Unreviewed, u.gap())
		} else {
			if res.Models = append(res.Models, u.answer.Model); !u.deleted {
				res.Read++
			}
		}
		res.Dropped += u.answer.Dropped
	}
	slices.Sort(res.Models)
	res.Models, res.Claims = slices.Compact(res.Models), p.claims(ctx)
	return res
}

func (u *unit) gap() verify.Gap {
	g := verify.Gap{Candidate: u.screen, Packet: u.packet, Reason: collect.ReasonProviderError, Err: u.err}
	switch {
	case errors.Is(u.err, errUnfunded):
		g.Reason, g.Err = collect.ReasonOverBudget, nil
	case errors.Is(u.err, provider.ErrBlocked):
		g.Reason = collect.ReasonBlocked
	case errors.Is(u.err, provider.ErrTooLong):
		g.Reason = collect.ReasonTooLarge
	}
	return g
}

// Forecast says what [Plan.Run] would spend. The most has every request made twice.
func (p *Plan) Forecast() verify.Forecast {
	f := verify.Forecast{Requests: len(p.requests), Tokens: tokensOf(p.requests), OverBudget: p.funded < len(p.requests)}
	f.MaxRequests, f.MaxTokens, f.Bytes = 2*f.Requests, 2*f.Tokens, provider.BytesPerToken*f.Tokens
	for _, u := range p.units {
		if u.cached && u.screen.Kind == packets.Screen {
			f.Cached++
		}
	}
	return f
}
