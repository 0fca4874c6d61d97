package verify_test

import (
	"strings"
	"testing"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/judgetest"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

func TestMovedCodeCostsNothing(t *testing.T) {
	s := judgetest.New(t, nil).With(suspectDivision...)
	opts := verify.Options{Cache: &memoryCache{}, Review: true}
	before := review(t, s.Judge(), opts, screen("a.py", "a", 1)).Decisions[0]
	s.Reset()

	moved := screen("a.py", "a", 40)
	moved.Candidate.Scope.End += 2
	moved.Evidence[0].Content = strings.Replace(moved.Evidence[0].Content, "\n", "\n\n  \n", 1)
	moved.Evidence[0].Changed = []collect.Range{{Start: 41, End: 42}, {Start: 44, End: 44}}
	moved.Evidence[0].Removed[0].Above = 44
	expect(t, "forecast", verify.Estimate(s.Judge().Info(), []verify.Claim{moved}, opts).Requests, 0)
	res := review(t, s.Judge(), opts, moved)
	d := res.Decisions[0]
	expect(t, "requests", s.Count(), 0)
	expect(t, "line", d.Range.Start, 44)
	expect(t, "choice", d.Screening.Line.Choice, "line 44")
	expect(t, "cached", d.Cached, true)
	expect(t, "models", strings.Join(res.Models, ","), judgetest.Model)
	expect(t, "evidence digest", d.EvidenceDigest, before.EvidenceDigest)
}

func TestWhatAsksAfresh(t *testing.T) {
	for name, edit := range map[string]func(*verify.Claim, *verify.Options){
		"code":       func(c *verify.Claim, _ *verify.Options) { c.Evidence[0].Content += " + 1" },
		"baseline":   func(c *verify.Claim, _ *verify.Options) { c.Evidence[0].Removed[0].Content += " + 1" },
		"marks":      func(c *verify.Claim, _ *verify.Options) { c.Evidence[0].Changed[0].Start-- },
		"site":       func(c *verify.Claim, _ *verify.Options) { c.Candidate.Range = collect.Range{Start: 2, End: 2} },
		"hypothesis": func(c *verify.Claim, _ *verify.Options) { c.Candidate.Hypothesis += "!" },
		"unseen":     func(c *verify.Claim, _ *verify.Options) { c.Unseen = []string{"the schema"} },
		"task":       func(_ *verify.Claim, o *verify.Options) { o.Task = "Never fail." },
		"a caller": func(c *verify.Claim, _ *verify.Options) {
			c.Evidence = append(c.Evidence, packets.Evidence{Path: "b.py", StartLine: 1, Role: packets.Caller, Content: "a(1, 0)"})
		},
	} {
		s := judgetest.New(t, nil)
		claim, opts := lead("a.py", "a", 1), verify.Options{Cache: &memoryCache{}}
		review(t, s.Judge(), opts, claim, screen("a.py", "a", 1))
		review(t, s.Judge(), opts, claim)
		expect(t, "requests without a batch-mate", s.Count(), 1)
		edit(&claim, &opts)
		review(t, s.Judge(), opts, claim)
		expect(t, "requests after a change of "+name, s.Count(), 2)
	}
}

func TestOnlyWholeAnswersFromTheSameJudgeAreReused(t *testing.T) {
	opts, claim := verify.Options{Cache: &memoryCache{}}, lead("a.py", "a", 1)
	s := judgetest.New(t, nil)
	for _, rule := range []string{"* -> garbage", "* -> truncated", ""} {
		s.With(rule).Reset()
		review(t, s.Judge(), opts, claim)
		expect(t, "asked under "+rule, s.Count() > 0, true)
	}
	other := judgetest.New(t, nil)
	review(t, other.Judge(), opts, claim)
	expect(t, "requests to another endpoint", other.Count(), 1)
}

func TestGatheredRoundsAreCachedToo(t *testing.T) {
	s := judgetest.New(t, nil).With("*_assessment -> needs_context")
	opts := verify.Options{Cache: &memoryCache{}, Gatherer: endless}
	review(t, s.Judge(), opts, lead("a.py", "a", 1))
	d := review(t, s.Judge(), opts, lead("a.py", "a", 9)).Decisions[0]
	expect(t, "requests and rounds", [2]int{s.Count(), len(d.Rounds)}, [2]int{3, 3})
}
