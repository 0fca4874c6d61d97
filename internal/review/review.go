package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/models"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/packets"
)

// Review collects a change and decides its candidates. See [Prepared.Review].
func (s *Service) Review(ctx context.Context, req Request) (*report.Report, error) {
	p, err := s.Prepare(ctx, req)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	return p.Review(ctx)
}

// Review asks the judge, checks that the evidence still stands, and logs the
// result. When every request failed and nothing is proven, it returns the cause
// beside a report of what was not reviewed.
func (p *Prepared) Review(ctx context.Context) (*report.Report, error) {
	req := p.request
	book := p.service.openBook(p.repo, req.Judging)
	defer book.Close()

	limit := cmp.Or(millis(req.ReviewTimeoutMs), max(defaultReviewTimeout, p.models.Deadline))
	late := fmt.Errorf("the review took longer than its limit of %s; raise --review-timeout-ms", limit)
	asking, cancel := context.WithTimeoutCause(ctx, limit, late)
	defer cancel()
	m, budget := p.models.Watched(req.announce), req.budget()
	result, err := p.decide(asking, m, book, budget)
	if err != nil && !errors.Is(err, late) {
		return nil, err
	}

	r := p.newReport(result)
	failure := r.RecordGaps(result.Unreviewed, cmp.Or(result.refused, "the budget ran out; raise --max-requests or --max-tokens"))
	// A judge that answered no claim is not asked about quality either.
	if result.refused == "" && (failure == nil || len(r.Models) > 0) {
		failure = cmp.Or(failure, p.assessQuality(asking, m.Judge, r, p.answers(book, m.Info), budget))
	}
	r.NameModels()
	if err := p.checkFreshness(ctx, r); err != nil {
		return nil, err
	}
	r.Notes = append(r.Notes, p.annotate(book, r.Decisions)...)
	r.Settle()
	r.Usage.ElapsedMs = time.Since(p.began).Milliseconds()
	r = secrets.Scrub(r)
	book.RecordReview(r, p.change.Files...)
	if req.Previous != nil && r.Quality != nil {
		book.RecordQualityComparison(req.Previous, r.Quality)
	}
	if failure != nil && len(r.Models) == 0 && len(r.Findings()) == 0 {
		return r, fmt.Errorf("nothing was judged: %w", failure)
	}
	return r, nil
}

func (p *Prepared) newReport(result decided) *report.Report {
	plan, r := p.Plan, report.New()
	r.Snapshot, r.Change, r.Shard = plan.Snapshot, p.identity, p.request.Shard
	r.Root, r.Base, r.BaseRef, r.Head = plan.Root, plan.Base, plan.BaseRef, plan.Head
	r.Judge, r.Models, r.Usage, r.FailedRequests = plan.Judge, listed(result.Models), result.Usage, result.Failed
	r.PacketCount, r.Decisions, r.Suppressed = len(plan.Packets), listed(result.Decisions), plan.Suppressed
	r.Coverage, r.UntrackedSource = slices.Clone(plan.Coverage), p.untrackedSource
	r.Map = plan.Map
	r.Limitations, r.Notes = slices.Clone(plan.Limitations), slices.Clone(plan.Notes)
	if p.models.Judge == nil {
		// Those callers are a judge's evidence. The proofs note their own limits.
		r.Notes = slices.DeleteFunc(r.Notes, func(note string) bool { return note == p.judgeNote })
	}
	if r.Proposer, r.Screens.Judged = result.proposer, result.Screened; r.Proposer != nil && r.Proposer.Dropped > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("Proposed claims dropped because their quote is not in the code: %d.", r.Proposer.Dropped))
	}
	unjudged := false
	for _, c := range plan.Candidates {
		if unjudged = unjudged || c.Kind != packets.Proven && !c.Blocking; c.Kind == packets.Screen {
			r.Screens.Total++
		}
	}
	if r.Judge.Name == report.NoJudge && unjudged {
		r.Limitations = append(r.Limitations,
			"The changed code was not judged: no judge is set up. "+models.Advice(p.service.Getenv)+". To accept proofs alone, pass --judge static.")
	}
	return r
}

// checkFreshness marks the report stale if a file that any round or proof relied
// on has changed since it was read.
func (p *Prepared) checkFreshness(ctx context.Context, r *report.Report) error {
	relied := p.finder.Index.Relied()
	for _, source := range p.Plan.Sources {
		relied = append(relied, source.Path)
	}
	for _, d := range r.Decisions {
		for _, place := range d.Related {
			relied = append(relied, place.Path)
		}
	}
	slices.Sort(relied)
	changed, err := p.change.Stale(ctx, slices.Compact(relied))
	if r.Stale = len(changed) > 0; r.Stale {
		r.Limitations = slices.Insert(r.Limitations, 0, "Stale report: "+clip.List(changed)+" changed during the review. Run it again.")
	}
	return cmp.Or(ctx.Err(), err)
}
