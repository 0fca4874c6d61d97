package backtest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tracecheck/tracecheck/internal/eval"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/judge"
)

// Score is what the reviews come to at one gate.
type Score struct {
	// Gate is the least support for a finding. With no judge, 0 takes proofs and
	// leads, and 1 proofs alone.
	Gate   float64   `json:"gate"`
	Bugs   int       `json:"bugs"`
	Found  int       `json:"found"`
	Recall eval.Rate `json:"recall"`
	// Named counts the bugs whose finding names what the fix repaired. It needs a judge.
	Named    *int `json:"named,omitempty"`
	Ordinary int  `json:"ordinary"`
	// Noise counts the findings on ordinary commits, and NoisePerCommit is their mean.
	Noise          int      `json:"noise"`
	NoisePerCommit *float64 `json:"noisePerCommit,omitempty"`
}

// Judged reports whether a model took part.
func (r *Report) Judged() bool {
	return r.Judge.Name != report.NoJudge && r.Judge.Name != report.StaticJudge
}

// score fills in the figures, at gate or else at the judge's own.
func (r *Report) score(gate float64) {
	r.Models, r.Notes = []string{}, append([]string{}, r.Notes...)
	incomplete := 0
	for i := range r.Cases {
		c := &r.Cases[i]
		if !c.Scored() {
			r.Failed++
			continue
		}
		for n, f := range c.Review.Findings {
			if gate != 0 {
				c.Review.Findings[n].Reported = f.Support >= gate
			}
		}
		if c.Review.Incomplete {
			incomplete++
		}
		c.Found, c.Named = hits(c.Review.Reported())
		r.Usage.Add(c.Review.Usage)
		r.Models = append(r.Models, c.Review.Models...)
	}
	slices.Sort(r.Models)
	r.Models = slices.Compact(r.Models)

	gates := []float64{1}
	switch {
	case r.Judged():
		gate = cmp.Or(gate, judge.GatesFor(judge.Info{Name: r.Judge.Name}).Verdict)
		gates = []float64{leastSupport, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, gate}
	case r.Judge.Name == report.NoJudge:
		gates = []float64{0, 1}
	default:
		gate = 1
	}
	r.Score = r.scoreAt(gate, r.Cases, func(f Finding) bool { return f.Reported })
	slices.Sort(gates)
	for _, g := range slices.Compact(gates) {
		if g == gate {
			r.Curve = append(r.Curve, r.Score)
		} else {
			r.Curve = append(r.Curve, r.scoreAt(g, r.Cases, func(f Finding) bool { return f.Support >= g }))
		}
	}
	if incomplete > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("Reviews that left some code unread, as too large or over the budget, and still count: %d.", incomplete))
	}
	r.Limitations = []string{
		"Blame is noisy: some fixes repair no bug, and some bugs are older than the commit that is blamed. Read the fixes.",
		"The sample holds only small fixes that someone later made, and an ordinary commit may hold a real bug.",
		"A finding touches a bug when it is within three lines of it. It may be about something else.",
	}
	if r.Judged() {
		r.Limitations = append(r.Limitations, "A model may remember public code, and its fixes.")
	}
}

func hits(findings []Finding) (found, named bool) {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Touches }), slices.ContainsFunc(findings, Finding.NamesFix)
}

func (r *Report) scoreAt(gate float64, cases []Case, counts func(Finding) bool) Score {
	s, names := Score{Gate: gate}, 0
	for _, c := range cases {
		if !c.Scored() {
			continue
		}
		findings := slices.DeleteFunc(slices.Clone(c.Review.Findings), func(f Finding) bool { return !counts(f) })
		if c.Kind != Bug {
			s.Ordinary, s.Noise = s.Ordinary+1, s.Noise+len(findings)
			continue
		}
		found, named := hits(findings)
		if s.Bugs++; found {
			s.Found++
		}
		if named {
			names++
		}
	}
	if s.Recall = eval.RateOf(s.Found, s.Bugs); r.Judged() {
		s.Named = &names
	}
	if s.Ordinary > 0 {
		s.NoisePerCommit = new(math.Round(1e4*float64(s.Noise)/float64(s.Ordinary)) / 1e4)
	}
	return s
}

// Comparison sets two runs side by side, on the cases that both scored.
type Comparison struct {
	Runs [2]Side `json:"runs"`
	// Gained counts the bugs that only the second run found, and Lost those that
	// only the first did. P is the sign test of the two.
	Gained int     `json:"gained"`
	Lost   int     `json:"lost"`
	P      float64 `json:"p"`
	// Unmatched counts the cases that only one run scored.
	Unmatched int    `json:"unmatched"`
	Cases     []Pair `json:"cases"`
}

// Side is one run's figures on the shared cases.
type Side struct {
	Judge    report.Judge     `json:"judge"`
	Proposer *report.Proposer `json:"proposer,omitempty"`
	Score
	Usage judge.Usage `json:"usage"`
}

// Pair is one case in both runs.
type Pair struct {
	Kind Kind `json:"kind"`
	Commit
	Fix      *Commit `json:"fix,omitempty"`
	Found    [2]bool `json:"found"`
	Named    [2]bool `json:"named"`
	Findings [2]int  `json:"findings"`
}

// Compare pairs the cases of two runs.
func Compare(first, second *Report) (*Comparison, error) {
	others := map[string]Case{}
	for _, c := range second.Cases {
		if c.Scored() {
			others[c.key()] = c
		}
	}
	out := &Comparison{Unmatched: len(others)}
	var shared [2][]Case
	for _, a := range first.Cases {
		b, ok := others[a.key()]
		if !a.Scored() {
			continue
		}
		if !ok {
			out.Unmatched++
			continue
		}
		out.Unmatched--
		pair := Pair{Kind: a.Kind, Commit: a.Commit}
		for i, c := range [2]Case{a, b} {
			findings := c.Review.Reported()
			pair.Found[i], pair.Named[i] = hits(findings)
			pair.Findings[i], shared[i] = len(findings), append(shared[i], c)
			out.Runs[i].Usage.Add(c.Review.Usage)
		}
		if a.Fix != nil {
			pair.Fix = &a.Fix.Commit
		}
		switch pair.Found {
		case [2]bool{false, true}:
			out.Gained++
		case [2]bool{true, false}:
			out.Lost++
		}
		out.Cases = append(out.Cases, pair)
	}
	if len(out.Cases) == 0 {
		return nil, errors.New("the runs share no case; run both in one repository, with the same --seed and --head")
	}
	for i, r := range [2]*Report{first, second} {
		side := &out.Runs[i]
		side.Judge, side.Proposer, side.Score = r.Judge, r.Proposer, r.scoreAt(r.Gate, shared[i], func(f Finding) bool { return f.Reported })
	}
	out.P = eval.SignTest(out.Gained, out.Lost)
	return out, nil
}
