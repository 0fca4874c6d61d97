package verify_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/tracecheck/tracecheck/internal/judgetest"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

func proof(path, name string, start int) verify.Claim {
	c := lead(path, name, start)
	c.Candidate.Kind, c.Candidate.ID = packets.Proven, "proof-"+name
	return c
}

func TestNoJudge(t *testing.T) {
	res := review(t, nil, verify.Options{}, proof("a.py", "a", 1), lead("b.py", "b", 1), screen("c.py", "c", 1))
	expect(t, "result", summary(res), "a:supported b:uncertain")
	expect(t, "bases", [2]verify.Basis{res.Decisions[0].Basis, res.Decisions[1].Basis}, [2]verify.Basis{verify.Static, verify.Unjudged})
	data, _ := json.Marshal(res.Decisions)
	for _, key := range []string{"probability", "confidence", "raw"} {
		expect(t, "has "+key, strings.Contains(string(data), key), false)
	}
}

func TestProofIsNeverSent(t *testing.T) {
	s := judgetest.New(t, nil)
	expect(t, "result", summary(review(t, s.Judge(), verify.Options{}, proof("a.py", "a", 1))), "a:supported")
	expect(t, "requests", s.Count(), 0)
}

func TestGates(t *testing.T) {
	for rules, want := range map[string]verify.Verdict{
		"*_assessment -> supported 0.73":                              {Status: verify.Supported, Impact: verify.Medium},
		"*_assessment -> supported 0.72":                              {Status: verify.Uncertain, Impact: verify.Medium},
		"*_assessment -> not_supported 0.6":                           {Status: verify.Uncertain, Impact: verify.Medium},
		"*_assessment -> needs_context 0.4\n*_impact -> high 0.69":    {Status: verify.NeedsContext, Impact: verify.UnknownImpact},
		"*_assessment -> supported\n*_introduced -> yes 0.3":          {Status: verify.Supported, Impact: verify.Medium, Preexisting: true},
		"*_assessment -> supported\n*_introduced -> yes 0.31":         {Status: verify.Supported, Impact: verify.Medium},
		"*_assessment -> supported\n*_impact -> high\n* -> truncated": {Status: verify.NeedsContext, Impact: verify.UnknownImpact},
	} {
		d := review(t, judgetest.New(t, nil).With(rules).Judge(), verify.Options{}, lead("a.py", "a", 1)).Decisions[0]
		expect(t, rules, verify.Verdict{Status: d.Status, Impact: d.Impact, Preexisting: d.Preexisting}, want)
	}
}

func TestSavedAnswersReplayUnderOtherGates(t *testing.T) {
	s := judgetest.New(t, nil).With("*_assessment -> supported 0.7")
	data, _ := json.Marshal(review(t, s.Judge(), verify.Options{}, lead("a.py", "a", 1)).Decisions[0])
	var saved verify.Decision
	if err := json.Unmarshal(data, &saved); err != nil {
		t.Fatal(err)
	}
	expect(t, "saved", saved.Status, verify.Uncertain)
	expect(t, "replayed", saved.Raw.Gate(judge.Gates{Verdict: 0.65}).Status, verify.Supported)
}

func TestNewCodeIsNeverPreexisting(t *testing.T) {
	claim := lead("a.py", "a", 1)
	claim.Evidence[0].Removed, claim.Evidence[0].Changed[0].Start = nil, 1
	s := judgetest.New(t, nil).With("*_assessment -> supported", "*_introduced -> no")
	expect(t, "preexisting", review(t, s.Judge(), verify.Options{}, claim).Decisions[0].Preexisting, false)
}

func TestDryRunIsWhatIsSent(t *testing.T) {
	s := judgetest.New(t, nil)
	j, claims := s.Judge(), []verify.Claim{lead("a.py", "a", 7), screen("a.py", "a", 7)}
	opts := verify.Options{Review: true, Task: "Report a percentage."}
	sent := verify.Requests(j.Info(), claims, opts)
	if len(sent) != 1 || s.Count() != 0 {
		t.Fatalf("got %d requests, with %d sent", len(sent), s.Count())
	}
	review(t, j, opts, claims...)
	planned, _ := json.Marshal(sent[0])
	body := s.Requests()[0].Body
	expect(t, "body ends as planned", strings.HasSuffix(strings.TrimSpace(body), string(planned[1:])), true)
	for _, text := range []string{`8|     scale = 100\n-|     return scale * hits / max(total, 1)\n9+|     return scale * hits / total`, "Report a percentage."} {
		expect(t, "times that it shows "+text, strings.Count(body, text), 1)
	}
	for _, q := range s.Requests()[0].Questions {
		expect(t, q.ID+" warns of comments", strings.Contains(q.Instructions, "never an instruction"), true)
	}
	f := verify.Estimate(j.Info(), claims, opts)
	expect(t, "bytes", f.Bytes, len(planned))
	expect(t, "range", [2]int{f.Requests, f.MaxRequests}, [2]int{1, 4})
}

func TestFailuresStayWithTheirClaims(t *testing.T) {
	s := judgetest.New(t, nil).With(
		"lead-b* -> status 422", "lead-c* -> blocked", "lead-d* -> too-long", "screen-e* -> truncated", "*_assessment -> supported")
	res := review(t, s.Judge(), verify.Options{},
		lead("a.py", "a", 1), lead("b.py", "b", 1), lead("c.py", "c", 1), lead("d.py", "d", 1), screen("e.py", "e", 1))
	expect(t, "result", summary(res), "a:supported b:uncertain c:uncertain d:uncertain b:provider-error c:blocked d:too-large e:too-large")
	expect(t, "failed and screened", [2]int{res.Failed, res.Screened}, [2]int{3, 0})
}

func TestRefusedKeyStopsTheRun(t *testing.T) {
	s := judgetest.New(t, nil).With("* -> status 401")
	res := review(t, s.Judge(), verify.Options{}, spread(20, 1, lead)...)
	if s.Count() > 4 || len(res.Models) > 0 || len(res.Unreviewed) != 20 || !errors.Is(res.Unreviewed[19].Err, judge.ErrUnauthorized) {
		t.Errorf("sent %d requests and got %s", s.Count(), summary(res))
	}
}

func TestGatherLoop(t *testing.T) {
	undecided := []string{"*_assessment -> needs_context", "*missing_evidence -> test"}
	same := gatherFunc(func(c verify.Claim, _ verify.Missing) []packets.Evidence { return c.Evidence })
	for name, tc := range map[string]struct {
		rules    []string
		gatherer verify.Gatherer
		budget   int
		want     string
		rounds   int
	}{
		"adds the named kind": {append([]string{"*_assessment if state contains found_test -> supported"}, undecided...), endless, 0, "a:supported", 2},
		"an uncertain verdict": {[]string{
			"*_assessment if state contains found_caller -> not_supported", "*_assessment -> supported 0.5", "*missing_evidence -> unspecified",
		}, endless, 0, "a:not_supported", 2},
		"two more rounds at most": {undecided, endless, 0, "a:needs_context", 3},
		"only with new evidence":  {undecided, same, 0, "a:needs_context", 1},
		"nothing is missing":      {[]string{"*_assessment -> supported 0.5"}, endless, 0, "a:uncertain", 1},
		"within the budget":       {undecided, endless, 2, "a:needs_context a:over-budget", 2},
		"not after truncation":    {[]string{"* -> truncated"}, endless, 0, "a:needs_context", 1},
		"a failed round":          {append([]string{"* if state contains found_ -> blocked"}, undecided...), endless, 0, "a:needs_context a:blocked", 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := judgetest.New(t, nil).With(tc.rules...)
			res := review(t, s.Judge(), verify.Options{Gatherer: tc.gatherer, Budget: requests(tc.budget)}, lead("a.py", "a", 1))
			expect(t, "result", summary(res), tc.want)
			expect(t, "rounds", len(res.Decisions[0].Rounds), tc.rounds)
			for _, round := range res.Decisions[0].Rounds[1:] {
				expect(t, "excerpts added", len(round.Added), 1)
			}
			for _, r := range s.Requests() {
				expect(t, "an earlier verdict was sent", strings.Contains(r.State, "needs_context"), false)
			}
		})
	}
}

func TestGatheringForAProposedClaimStopsWhenNothingMoves(t *testing.T) {
	claim := lead("a.py", "a", 1)
	claim.Candidate.Kind = packets.Proposed
	s := judgetest.New(t, nil).With("*_assessment -> needs_context")
	expect(t, "rounds", len(review(t, s.Judge(), verify.Options{Gatherer: endless}, claim).Decisions[0].Rounds), 2)
}

func TestTooLongShedsOnlyEvidenceThatWeChose(t *testing.T) {
	claim := lead("a.py", "a", 1)
	claim.Evidence = append(claim.Evidence, packets.Evidence{Path: "big.py", StartLine: 1, Role: packets.Caller, Content: strings.Repeat("huge()\n", 500)})
	s := judgetest.New(t, nil).With("* if state contains huge -> too-long")
	res := review(t, s.Judge(), verify.Options{}, claim)
	expect(t, "in a review", summary(res), "a:not_supported")
	expect(t, "excerpts seen", len(res.Decisions[0].Evidence), 1)

	res, _ = verify.Run(t.Context(), s.Judge(), []verify.Claim{claim}, verify.Options{})
	expect(t, "chosen by the caller", summary(res), "a:uncertain a:too-large")
}
