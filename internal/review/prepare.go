package review

import (
	"cmp"
	"context"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/all"
	"github.com/tracecheck/tracecheck/internal/coverage"
	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/tasks"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// How many definitions of the names on its changed lines a function comes with.
const definitionsForJudge, definitionsForProposer = 2, 8

// Prepared is a change that has been collected, checked and packed. Nothing
// has been sent. The caller must close it.
type Prepared struct {
	// Plan lacks its estimate until [Prepared.Preview] adds one.
	Plan *report.Plan

	settings
	change *collect.Change
	finder *evidence.Finder
	claims []verify.Claim
	// identity names the change apart from the checkout's path and the shard.
	identity string
	// packetCount counts the packets of every shard.
	packetCount int
	// untrackedSource counts the source files left out though nobody chose so.
	untrackedSource int
	// judgeNote is the one of the plan's notes that matters only with a judge.
	judgeNote string
}

// Close releases the processes that read the change.
func (p *Prepared) Close() error { return p.change.Close() }

// Prepare does all of a review that needs no judge.
func (s *Service) Prepare(ctx context.Context, req Request) (*Prepared, error) {
	repo, err := collect.Open(ctx, cmp.Or(req.Repo, "."))
	if err != nil {
		return nil, err
	}
	st, err := s.settings(ctx, repo, req)
	if err != nil {
		return nil, err
	}
	ctx, cancel := st.timed(ctx)
	defer cancel()
	change, err := st.collect(ctx)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	var p *Prepared
	c, err := st.check(ctx, change)
	if err == nil {
		p = st.plan(ctx, c, st.pack(c))
	}
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		_ = change.Close() // the first error is the one to report
		return nil, err
	}
	return p, nil
}

// collect reads the change, which the caller must close.
func (st settings) collect(ctx context.Context) (*collect.Change, error) {
	st.request.tell(Progress{Message: "collecting the change"})
	change, err := st.repo.Collect(ctx, st.request.collectOptions(st.file.Exclude))
	if err == nil {
		coverage.Settle(change, coverage.Options{PolicyFrom: st.request.PolicyFrom, ReadsDeleted: st.models.Chat != nil})
	}
	return change, err
}

// checked is a change and its candidates, with the evidence for its screens.
type checked struct {
	change   *collect.Change
	finder   *evidence.Finder
	raised   checks.Result
	survey   *evidence.Survey
	redacted packets.Redacted
}

// check runs the checks, and beside them all that need not wait for them.
func (st settings) check(ctx context.Context, change *collect.Change) (checked, error) {
	req := st.request
	c := checked{change: change, finder: req.finder(change, syntax.NewCache())}
	req.tell(Progress{Message: "running the checks"})
	begun, err := all.Begin(ctx, checks.Input{
		Change: change, Cache: c.finder.Parses, After: c.finder.Index, Rules: st.rules, Tools: req.Tools, Blocking: req.FailOnChecks,
		Only: req.Checks, Skip: req.SkipChecks, DistrustNewSuppressions: req.PolicyFrom != "",
	})
	if err != nil {
		return checked{}, err
	}
	req.tell(Progress{Message: "finding callers and tests"})
	definitions := definitionsForJudge
	if st.models.Chat != nil {
		definitions = definitionsForProposer
	} else if st.models.Static {
		definitions = 0
	}
	c.survey = c.finder.Survey(ctx, change, definitions)
	tasks.All(
		func() { c.redacted = packets.Redact(change) },
		func() { c.raised, err = begun.Finish(ctx) },
		func() { c.survey.Add(begun.Screens) },
	)
	return c, err
}

// pack completes the evidence of every shard's candidates.
func (st settings) pack(c checked) *packets.Set {
	c.survey.Add(c.raised.Candidates)
	set := c.redacted.Build(c.raised.Candidates, packets.Options{Sites: c.survey.Sites, TokenBudget: st.models.TokenBudget()})
	if st.models.Static {
		// Proofs read whole files, however little of one would fit in a request.
		set.Coverage = c.change.Coverage
	}
	return set
}
