package review

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/changemap"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/all"
	"github.com/tracecheck/tracecheck/internal/config"
	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/propose"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/judge"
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

	service    *Service
	request    Request
	began      time.Time
	repo       *collect.Repository
	models     Models
	dismissals logbook.Dismissals
	change     *collect.Change
	finder     *evidence.Finder
	claims     []verify.Claim
	proposal   *propose.Input // made on first use
	// identity names the change apart from the checkout's path and the shard.
	identity string
	// packetCount counts the packets of every shard.
	packetCount int
	// untrackedSource counts the source files left out though nobody chose so.
	untrackedSource int
}

// Close releases the processes that read the change.
func (p *Prepared) Close() error { return p.change.Close() }

// Prepare does all of a review that needs no judge. Settings are checked before
// the change is read.
func (s *Service) Prepare(ctx context.Context, req Request) (*Prepared, error) {
	repo, err := collect.Open(ctx, cmp.Or(req.Repo, "."))
	if err != nil {
		return nil, err
	}
	return s.prepare(ctx, repo, req, (*Prepared).analyse)
}

// analysis is what is done with a change once it is collected.
type analysis func(p *Prepared, ctx context.Context, file config.File, rules []checks.Rule, notes []string) error

func (s *Service) prepare(ctx context.Context, repo *collect.Repository, req Request, analyse analysis) (*Prepared, error) {
	p := &Prepared{service: s, repo: repo, began: time.Now()}
	policy, err := p.repo.Policy(ctx, req.collectOptions(nil))
	if err != nil {
		return nil, err
	}
	file, err := config.Load(policy)
	if err != nil {
		return nil, err
	}
	var notes []string
	if p.request, notes, err = req.configured(file); err != nil {
		return nil, err
	}
	rules, err := checks.LoadRules(policy)
	if err != nil {
		return nil, err
	}
	if p.dismissals, err = logbook.LoadDismissals(policy); err != nil {
		return nil, err
	}
	defaults := judge.Defaults{Model: file.Model, Timeout: millis(file.RequestTimeoutMs), Concurrency: file.RequestConcurrency}
	if p.models, err = s.Models(req.Judging, defaults); err != nil {
		return nil, err
	}

	limit := cmp.Or(millis(p.request.Collection.CollectionTimeoutMs), defaultCollectionTimeout)
	late := fmt.Errorf("collecting the change took longer than its limit of %s; raise --collection-timeout-ms, or name fewer paths", limit)
	timed, cancel := context.WithTimeoutCause(ctx, limit, late)
	defer cancel()
	req.tell(Progress{Message: "collecting the change"})
	if p.change, err = p.repo.Collect(timed, req.collectOptions(file.Exclude)); err != nil {
		return nil, cmp.Or(context.Cause(timed), err)
	}
	if err := cmp.Or(analyse(p, timed, file, rules, notes), timed.Err()); err != nil {
		_ = p.Close() // the first error is the one to report
		return nil, cmp.Or(context.Cause(timed), err)
	}
	return p, nil
}

// analyse raises the candidates, finds their evidence and writes the plan.
func (p *Prepared) analyse(ctx context.Context, file config.File, rules []checks.Rule, notes []string) error {
	raised, err := p.raise(ctx, rules)
	if err == nil {
		p.pack(ctx, raised, file, notes)
	}
	return err
}

// raise runs the checks.
func (p *Prepared) raise(ctx context.Context, rules []checks.Rule) (checks.Result, error) {
	req, parses := p.request, syntax.NewCache()
	p.settleCoverage()
	index := xref.New(p.change.After, parses, req.indexOptions(p.change))
	p.finder = &evidence.Finder{Files: evidence.OfChange(p.change), Index: index, Parses: parses}
	req.tell(Progress{Message: "running the checks"})
	return all.Run(ctx, checks.Input{
		Change: p.change, Cache: parses, After: index, Rules: rules, Tools: req.Tools, Blocking: req.FailOnChecks,
		Only: req.Checks, Skip: req.SkipChecks, DistrustNewSuppressions: req.PolicyFrom != "",
	})
}

// pack finds the candidates' evidence and writes the plan.
func (p *Prepared) pack(ctx context.Context, raised checks.Result, file config.File, notes []string) {
	req := p.request
	req.tell(Progress{Message: "finding callers and tests"})
	definitions := definitionsForJudge
	if p.models.proposer != nil {
		definitions = definitionsForProposer
	} else if p.models.Static {
		definitions = 0
	}
	sites, audiences := p.finder.Sites(ctx, p.change, raised.Candidates, definitions)
	set := packets.Build(p.change, raised.Candidates, packets.Options{Sites: sites, TokenBudget: p.models.tokenBudget()})
	if p.models.Static {
		// Proofs read whole files, however little of one would fit in a request.
		set.Coverage = p.change.Coverage
	}
	p.identity, p.packetCount = p.identify(set), len(set.Packets)
	keepShard(set, req.Shard)
	for _, d := range set.Dossiers {
		p.claims = append(p.claims, p.finder.Claim(d))
	}
	p.writePlan(ctx, set, raised, file, notes)
	p.Plan.Map = changemap.Of(p.change, p.finder.Index, raised, audiences)
}
