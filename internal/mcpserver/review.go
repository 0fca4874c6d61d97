package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tracecheck/tracecheck/assess"
	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/review"
)

type reviewArguments struct {
	scopeArguments
	Snapshot           string
	Offset             int
	ReviewTimeoutMs    int
	PreviousEvaluation json.RawMessage
	PreviousTrace      string
}

func (s *Server) review(ctx context.Context, c *call) (any, error) {
	var args reviewArguments
	if err := c.decode(&args); err != nil {
		return nil, err
	}
	req, err := s.request(ctx, args.scopeArguments)
	if err != nil {
		return nil, err
	}
	req.ReviewTimeoutMs = args.ReviewTimeoutMs
	if args.Offset > 0 {
		return s.laterPage(ctx, c, req, args)
	}
	previous, err := s.previous(ctx, args)
	if err != nil {
		return nil, err
	}
	if _, known := s.snapshots.get(args.Snapshot); args.Snapshot != "" && !known {
		return nil, errors.New("snapshot: is unknown or has expired; call tracecheck_preview again, or leave snapshot out")
	}
	var page *worklist
	shared, cached, err := s.report(ctx, req, args.Snapshot, c.progress(ctx), func(p *review.Prepared) { page = pageOf(p, 0) })
	if err != nil {
		return nil, args.blame(err)
	}
	r := *shared
	if previous != nil {
		r.CompareQuality(*previous)
		if log, err := s.logs.open(ctx, r.Root); err == nil && r.Quality != nil {
			log.RecordQualityComparison(previous, r.Quality)
		}
	}
	r.Limitations, r.Notes = reword(r.Limitations...), append(reword(r.Notes...), c.notes...)
	if page != nil {
		s.rememberPage(c, page)
	}
	return replyWithReport(r, cached, page), nil
}

// previous returns the evaluation to compare with, if there is one.
func (s *Server) previous(ctx context.Context, args reviewArguments) (*assess.Evaluation, error) {
	switch {
	case args.PreviousEvaluation != nil && args.PreviousTrace != "":
		return nil, errors.New("previousTrace: cannot be given with previousEvaluation; keep one")
	case args.PreviousEvaluation != nil:
		return review.DecodeEvaluation("previousEvaluation", args.PreviousEvaluation)
	case args.PreviousTrace == "":
		return nil, nil
	}
	found, err := search(ctx, s.logs, "", func(log shelved) (*assess.Evaluation, error) { return log.Evaluation(args.PreviousTrace) })
	if err != nil {
		return nil, fmt.Errorf("previousTrace: %w", err)
	}
	return found, nil
}

// report collects the change, and returns a kept report on it, that of a review
// under way, or a new one. Others may hold the report, so it must not be changed.
// read sees the change first.
func (s *Server) report(
	ctx context.Context, req review.Request, snapshot string, tell func(review.Progress), read func(*review.Prepared),
) (_ *report.Report, cached bool, _ error) {
	own := newRun(tell)
	req.Progress = own.tell
	prepared, err := s.service.Prepare(ctx, req)
	if err != nil {
		return nil, false, err
	}
	started := false // the run then closes prepared
	defer func() {
		if !started {
			_ = prepared.Close() // it was only read from
		}
	}()
	plan := prepared.Plan
	if snapshot != "" && snapshot != plan.Snapshot {
		return nil, false, errors.New("snapshot: the code or the arguments differ from the preview's; " +
			"call tracecheck_preview again, and repeat its arguments here")
	}
	read(prepared)
	key := digest.Of([]any{plan.Snapshot, plan.Judge, plan.Proposer, req.MaxTokens, plan.Coverage, plan.Limitations, req.PolicyFrom, req.NoQuality, req.MaxRequests, req.Partial})
	if kept, ok := s.reports.get(key); ok && prepared.Upholds(kept) {
		return kept, true, nil
	}
	r, started, err := s.runs.share(ctx, fmt.Sprint(key, req.ReviewTimeoutMs), own, func(ctx context.Context) (*report.Report, error) {
		return guard(s, func() (*report.Report, error) {
			defer prepared.Close()
			r, err := prepared.Review(ctx)
			switch {
			case err != nil:
				return nil, err
			case r.Stale:
				return nil, errors.New(cmp.Or(r.Limitations...))
			case r.FailedRequests == 0 && len(r.Unreviewed) == 0:
				s.reports.put(key, r)
			}
			return r, nil
		})
	})
	return r, !started, err
}

// progress returns a function that sends each step to a client that asked for
// them. The protocol wants a count that always rises, so phases count too.
func (c *call) progress(ctx context.Context) func(review.Progress) {
	token := c.Params.GetProgressToken()
	var mu sync.Mutex
	var done, total int
	return func(p review.Progress) {
		if token == nil {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		if done++; p.Total > 0 {
			total = done + p.Total - p.Done
		} else if total > 0 {
			total = done + 1
		}
		// A client that has gone needs no news.
		_ = c.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
			ProgressToken: token, Message: p.Message, Progress: float64(done), Total: float64(total),
		})
	}
}
