package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/all"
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
	// Silencers lists the comments that the change wrote, since an agent could
	// otherwise end its turn by writing one.
	Silencers []Silencer
	// Gaps say what a model was asked to review and did not.
	Gaps []string
}

// Silencer is a tracecheck:ignore comment that is in force.
type Silencer struct {
	Comment checks.Suppression
	// Silenced is what it took from the checks that can stop a turn.
	Silenced []packets.Candidate
}

// Turn looks for proofs, syntax errors, tampering and blocking leads in a working
// tree, its untracked files included. That sends and logs nothing. Only if req
// itself names a judge or a proposer does a review follow, which leaves untracked
// files out unless req includes them. last is the stamp of the turn before.
func (s *Service) Turn(ctx context.Context, repo *collect.Repository, req Request, last string) (Turn, error) {
	local := req
	local.Judging, local.IncludeUntracked = Judging{Judge: "static", NoLog: true}, new(true)
	st, err := s.settings(ctx, repo, local)
	if err != nil {
		return Turn{}, err
	}
	timed, cancel := st.timed(ctx)
	defer cancel()
	change, err := st.collect(timed)
	if err != nil {
		return Turn{}, cmp.Or(context.Cause(timed), err)
	}
	turn := Turn{Stamp: stamp(req, change), Head: change.Head}
	if turn.Unchanged = turn.Stamp == last; !turn.Unchanged {
		err = st.addStoppers(timed, change, &turn)
	}
	_ = change.Close() // it was only read from
	if err = cmp.Or(context.Cause(timed), err); err != nil {
		return Turn{}, err
	}
	if !turn.Unchanged && len(change.Files) > 0 && req.namesModel() {
		s.addJudged(ctx, req, &turn)
	}
	return *secrets.Scrub(&turn), nil
}

func stamp(asked Request, change *collect.Change) string {
	parts := []any{version.Number, asked.Judging, asked.untracked(), asked.FailOnChecks, change.Base, change.Coverage}
	for _, f := range slices.Concat(change.Files, change.ProofOnly) {
		parts = append(parts, f.After)
	}
	return digest.Of(parts)
}

// addStoppers runs only the checks that can stop a turn.
func (st settings) addStoppers(ctx context.Context, change *collect.Change, turn *Turn) error {
	tampering := map[string]bool{}
	st.request.Checks = slices.Clone(st.request.FailOnChecks)
	for _, c := range all.Checks() {
		if tampering[c.ID] = c.Tampering; c.Tampering || c.Kind == packets.Proven {
			st.request.Checks = append(st.request.Checks, c.ID)
		}
	}
	for _, rule := range st.rules {
		if rule.Blocking {
			st.request.Checks = append(st.request.Checks, rule.ID)
		}
	}
	found, err := st.check(ctx, change)
	if err != nil {
		return err
	}
	for _, s := range found.raised.Suppressed {
		if s.Added && s.Honoured {
			turn.Silencers = append(turn.Silencers, Silencer{s, found.raised.Silenced[s]})
		}
	}
	// A syntax error stops a turn even unproven, since it blinds the other checks.
	found.raised.Candidates = slices.DeleteFunc(found.raised.Candidates, func(c packets.Candidate) bool {
		return c.Kind != packets.Proven && !c.Blocking && !tampering[c.Check] && c.Check != checks.SyntaxError
	})
	turn.Findings, err = st.undismissed(ctx, found)
	return err
}

// undismissed returns the candidates for which no dismissal holds.
func (st settings) undismissed(ctx context.Context, found checked) ([]packets.Candidate, error) {
	if len(found.raised.Candidates) == 0 {
		return nil, nil
	}
	book := st.service.openBook(st.repo, st.request.Judging)
	defer book.Close()
	if !book.MayDismiss(found.raised.Candidates, st.dismissals) {
		return found.raised.Candidates, nil
	}

	// A dismissal holds only while its evidence stands, so now that is needed.
	p := st.plan(ctx, found, st.pack(found))
	result, err := verify.Run(ctx, nil, p.claims, p.verifyOptions(nil, st.request.budget()))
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
