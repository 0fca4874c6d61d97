package review

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/hypothesis"
	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/models"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/internal/tasks"
	"github.com/tracecheck/tracecheck/internal/workspace"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/verify"
)

// VerifyRequest asks for a verdict on each claim of an input.
type VerifyRequest struct {
	Judging
	Input hypothesis.Input
	// Repo replaces the input's repo.
	Repo string
	// Dir stands in when no repo is named: for the log, and for the files of a
	// claim that needs them. Empty is the current folder.
	Dir string
	// Base is what the diff beside a claim at a location is taken against. Empty is HEAD.
	Base string
	// MaxRequests is shared evenly among the claims. Zero allows each all its rounds.
	MaxRequests int
}

// Verify checks every claim's references, asks the judge, and checks the files
// again. Bad input in any claim is an error, with nothing sent. A failed request
// leaves its claim unjudged, and is an error only if no claim was judged.
func (s *Service) Verify(ctx context.Context, req VerifyRequest) (report.Verifications, error) {
	v, err := s.prepareVerify(ctx, req)
	if err != nil {
		return report.Verifications{}, err
	}
	book, shared, err := v.openLog(ctx, s)
	if err != nil {
		return report.Verifications{}, err
	}
	defer book.Close()

	results, err := v.ask(ctx, book.Cache(v.selection.Info))
	if err != nil {
		return report.Verifications{}, err
	}
	all := make([]*report.Verification, len(v.claims))
	for i, c := range v.claims {
		all[i] = c.Verification(ctx, v.selection.Selection, results[i])
		if err := c.CheckUnchanged(all[i].Decision()); err != nil {
			return report.Verifications{}, v.about(i, err)
		}
	}
	for i, c := range v.claims {
		book.Annotate(all[i].Report.Decisions, shared)
		all[i].Settle()
		asked := logbook.Asked{Contract: c.Contract, Provisional: c.Input.ProvisionalVerdict, Dir: c.Dir()}
		all[i].Trace = book.RecordVerification(all[i].Report, asked)
	}
	return secrets.Scrub(report.Verifications{Verifications: all}), nil
}

// VerifyDryRun makes the checks of [Service.Verify] and returns what it would
// send first. It sends and stores nothing.
func (s *Service) VerifyDryRun(ctx context.Context, req VerifyRequest) (*report.DryRun, error) {
	req.NoLog = true
	v, err := s.prepareVerify(ctx, req)
	if err != nil {
		return nil, err
	}
	book, _, err := v.openLog(ctx, s)
	if err != nil {
		return nil, err
	}
	defer book.Close()

	info := v.selection.Info
	dry := &report.DryRun{SchemaVersion: report.SchemaVersion, Judge: report.JudgeOf(v.selection.Selection), Notes: []string{"Nothing was sent."}}
	for i, c := range v.claims {
		claims := []verify.Claim{c.Claim}
		requests := verify.Requests(info, claims, v.options(i, nil))
		dry.Requests = append(dry.Requests, report.Body{Model: info.Model, Request: requests[0]})
		dry.Notes = append(dry.Notes, c.NotesOn(verify.Decision{Evidence: c.Evidence})...)
		if verify.Estimate(info, claims, v.options(i, book.Cache(info))).Cached > 0 {
			dry.Notes = append(dry.Notes, fmt.Sprintf("requests[%d] has a logged answer, and would be sent only with --no-cache.", i))
		}
		if c.Input.Gathers() {
			dry.Notes = append(dry.Notes, fmt.Sprintf("If requests[%d] leaves its claim undecided, up to two more would add evidence from the repository.", i))
		}
	}
	return secrets.Scrub(dry), nil
}

// verifying is a request whose claims have all passed their checks.
type verifying struct {
	VerifyRequest
	selection models.Set
	w         *workspace.Workspace // nil if no claim needed files
	claims    []*hypothesis.Checked
}

func (s *Service) prepareVerify(ctx context.Context, req VerifyRequest) (*verifying, error) {
	inputs, repo, err := req.Input.Validate(req.Repo)
	if err != nil {
		return nil, err
	}
	if req.MaxRequests > 0 && req.MaxRequests < len(inputs) {
		return nil, fmt.Errorf("the claims need %d requests, and the budget is %d; raise --max-requests", len(inputs), req.MaxRequests)
	}
	v := &verifying{VerifyRequest: req}
	if v.selection, err = s.Models(req.Judging, judge.Defaults{}); err != nil {
		return nil, err
	}
	if repo != "" || slices.ContainsFunc(inputs, hypothesis.ClaimInput.NeedsFiles) {
		if v.w, err = workspace.Open(ctx, cmp.Or(repo, req.Dir, "."), req.Input.IncludeUntracked); err != nil {
			return nil, err
		}
	}
	for i, in := range inputs {
		w := v.w
		if repo == "" && !in.NeedsFiles() {
			w = nil
		}
		c, err := hypothesis.Check(ctx, w, in, req.Base)
		if err != nil {
			return nil, v.about(i, err)
		}
		v.claims = append(v.claims, c)
	}
	return v, nil
}

// openLog opens the log of the claims' repository, with its shared dismissals.
func (v *verifying) openLog(ctx context.Context, s *Service) (book *logbook.Book, shared logbook.Dismissals, err error) {
	if v.w == nil {
		return s.bookAt(ctx, v.Dir, v.Judging), shared, nil
	}
	policy, err := v.w.Repo.Policy(ctx, collect.Options{})
	if err == nil {
		shared, err = logbook.LoadDismissals(policy)
	}
	if err != nil {
		return nil, shared, err
	}
	return s.openBook(v.w.Repo, v.Judging), shared, nil
}

// about says which of a list of claims an error concerns.
func (v *verifying) about(i int, err error) error {
	if v.Input.Claims == nil {
		return err
	}
	return fmt.Errorf("claims[%d]: %w", i, err)
}

func (v *verifying) options(i int, cache judge.Cache) verify.Options {
	c, n := v.claims[i], len(v.claims)
	opts := verify.Options{Task: c.Contract, Trim: c.Input.At != "", Cache: cache}
	if v.MaxRequests > 0 {
		opts.Budget = &judge.Budget{Requests: (v.MaxRequests + n - 1 - i) / n, Tokens: math.MaxInt}
	}
	if c.Input.Gathers() {
		opts.Gatherer = c
	}
	return opts
}

// ask judges the claims side by side, each in its own requests.
func (v *verifying) ask(ctx context.Context, cache judge.Cache) ([]verify.Result, error) {
	late := fmt.Errorf("the verification took longer than its limit of %s; try again", v.selection.Deadline)
	asking, cancel := context.WithTimeoutCause(ctx, v.selection.Deadline, late)
	defer cancel()
	results := make([]verify.Result, len(v.claims))
	var group tasks.Group
	for i, c := range v.claims {
		// Each claim has a request to spend, and the deadline shows up as a gap.
		group.Go(func() error {
			results[i], _ = verify.Run(asking, v.selection.Judge, []verify.Claim{c.Claim}, v.options(i, cache))
			return nil
		})
	}
	_ = group.Wait() // no task fails
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if !slices.ContainsFunc(results, func(r verify.Result) bool { return len(r.Models) > 0 || len(r.Unreviewed) == 0 }) {
		return nil, results[0].Unreviewed[0].Err
	}
	return results, nil
}
