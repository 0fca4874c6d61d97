package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/all"
	"github.com/tracecheck/tracecheck/internal/config"
	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/internal/version"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// Turn is what should stop an agent that is about to end its turn.
type Turn struct {
	// Stamp identifies the change and what was asked about it. It is empty if
	// asking again could find more.
	Stamp string
	// Unchanged says that the stamp is the one given, so nothing was looked at.
	Unchanged bool
	// Head is the commit that is checked out.
	Head     string
	Findings []packets.Candidate
	// Gaps say what a model was asked to review and did not.
	Gaps []string
}

// Turn looks for proofs, tampering and blocking leads in a working tree, its
// untracked files included. That sends and logs nothing. Only if req itself names
// a judge or a proposer does a review follow, which leaves untracked files out
// unless req includes them. last is the stamp of the turn before.
func (s *Service) Turn(ctx context.Context, repo *collect.Repository, req Request, last string) (Turn, error) {
	local := req
	local.Judging, local.IncludeUntracked = Judging{Judge: "static", NoLog: true}, new(true)
	var turn Turn
	p, err := s.prepare(ctx, repo, local, func(p *Prepared, ctx context.Context, file config.File, rules []checks.Rule, notes []string) (err error) {
		turn.Stamp, turn.Head = p.stamp(req), p.change.Head
		if turn.Unchanged = turn.Stamp == last; turn.Unchanged {
			return nil
		}
		turn.Findings, err = p.stoppers(ctx, file, rules, notes)
		return err
	})
	if err != nil {
		return Turn{}, err
	}
	_ = p.Close() // it was only read from
	if !turn.Unchanged && len(p.change.Files) > 0 && req.namesModel() {
		s.addJudged(ctx, req, &turn)
	}
	return *secrets.Scrub(&turn), nil
}

func (p *Prepared) stamp(asked Request) string {
	parts := []any{version.String(), asked.Judging, asked.untracked(), asked.FailOnChecks, p.change.Base, p.change.Coverage}
	for _, f := range slices.Concat(p.change.Files, p.change.ProofOnly) {
		parts = append(parts, f.After)
	}
	return digest.Of(parts)
}

// stoppers runs only the checks that can stop a turn.
func (p *Prepared) stoppers(ctx context.Context, file config.File, rules []checks.Rule, notes []string) ([]packets.Candidate, error) {
	tampering := map[string]bool{}
	p.request.Checks = slices.Clone(p.request.FailOnChecks)
	for _, c := range all.Checks() {
		if tampering[c.ID] = c.Tampering; c.Tampering || c.Kind == packets.Proven {
			p.request.Checks = append(p.request.Checks, c.ID)
		}
	}
	for _, rule := range rules {
		if rule.Blocking {
			p.request.Checks = append(p.request.Checks, rule.ID)
		}
	}
	raised, err := p.raise(ctx, rules)
	if err != nil {
		return nil, err
	}
	raised.Candidates = slices.DeleteFunc(raised.Candidates, func(c packets.Candidate) bool {
		return c.Kind != packets.Proven && !c.Blocking && !tampering[c.Check]
	})
	if len(raised.Candidates) == 0 {
		return nil, nil
	}
	book := p.service.openBook(p.repo, p.request.Judging)
	defer book.Close()
	if !book.MayDismiss(raised.Candidates, p.dismissals) {
		return raised.Candidates, nil
	}

	// A dismissal holds only while its evidence stands, so now that is needed.
	p.pack(ctx, raised, file, notes)
	result, err := verify.Run(ctx, nil, p.claims, p.verifyOptions(nil, p.request.budget()))
	p.annotate(book, result.Decisions)
	var standing []packets.Candidate
	for _, d := range result.Decisions {
		if d.Counts() {
			standing = append(standing, d.Candidate)
		}
	}
	return standing, err
}

// namesModel disregards the environment, where a key may just happen to be.
func (j Judging) namesModel() bool {
	return j.Judge != "static" && (j.Judge != "" || j.Proposer != "" && !strings.EqualFold(j.Proposer, "none"))
}

// addJudged adds a review's findings to a turn. If that fails, the proofs stand.
func (s *Service) addJudged(ctx context.Context, req Request, turn *Turn) {
	req.Proposer, req.IncludeUntracked = cmp.Or(req.Proposer, "none"), new(req.untracked())
	req.NoQuality, req.Partial = true, true
	r, err := s.Review(ctx, req)
	if err != nil {
		turn.Stamp, turn.Gaps = "", []string{err.Error()}
		return
	}
	if turn.Gaps = r.Limitations; r.Stale || r.FailedRequests > 0 {
		turn.Stamp = ""
	}
	for _, d := range r.Findings() {
		// The first pass has the proofs, and saw more of the tree.
		known := slices.ContainsFunc(turn.Findings, func(c packets.Candidate) bool { return c.Fingerprint == d.Fingerprint })
		if d.Basis == verify.Judged && !known {
			turn.Findings = append(turn.Findings, d.Candidate)
		}
	}
}
