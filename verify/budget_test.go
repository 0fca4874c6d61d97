package verify_test

import (
	"context"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tracecheck/tracecheck/internal/judgetest"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/verify"
)

func TestRequestsWidenToFitTheBudget(t *testing.T) {
	claims := slices.Concat(spread(6, 2, lead), spread(6, 2, screen))
	for budget, want := range map[int]int{0: 12, 20: 12, 19: 6, 10: 6, 9: 1, 1: 1} {
		s := judgetest.New(t, nil)
		opts := verify.Options{Review: true, Budget: requests(budget)}
		expect(t, "forecast", verify.Estimate(s.Judge().Info(), claims, opts).Requests, want)
		res := review(t, s.Judge(), opts, claims...)
		expect(t, "requests, decisions and screens", [3]int{s.Count(), len(res.Decisions), res.Screened}, [3]int{want, 12, 12})
	}
}

func TestRequestsStayWithinTheJudgesLimits(t *testing.T) {
	for _, budget := range []int{3000, 30000} {
		sent := verify.Requests(judge.Info{TokenBudget: budget}, spread(40, 1, lead), verify.Options{Review: true, Budget: requests(20)})
		asked := 0
		for _, r := range sent {
			asked += len(r.Questions)
			if tokens, _ := judge.Estimate(r); tokens > budget || len(r.Questions) > 64 {
				t.Errorf("a request has %d tokens of %d, and %d questions", tokens, budget, len(r.Questions))
			}
		}
		expect(t, "questions", asked, 160)
	}
}

// apart puts each claim in its own packet, with the last the likeliest.
func apart(claims []verify.Claim) []verify.Claim {
	for i := range claims {
		claims[i].Packet, claims[i].Candidate.Rank = claims[i].Candidate.Path, float64(i)/100
	}
	return claims
}

func TestOverBudget(t *testing.T) {
	s := judgetest.New(t, nil)
	claims, opts := apart(spread(4, 1, lead)), verify.Options{Review: true, Budget: requests(3)}
	if res := review(t, s.Judge(), opts, claims...); len(res.Unreviewed) != 4 || len(res.Decisions) != 4 || s.Count() != 0 {
		t.Fatalf("got %s after %d requests", summary(res), s.Count())
	}
	opts.Partial = true
	expect(t, "partial", summary(review(t, s.Judge(), opts, claims...)),
		"rate_0_0:uncertain rate_1_0:not_supported rate_2_0:not_supported rate_3_0:not_supported rate_0_0:over-budget")
	expect(t, "requests left", opts.Budget.Requests, 0)
}

func TestTokensAreBudgetedToo(t *testing.T) {
	s, claims := judgetest.New(t, nil), apart(spread(4, 1, lead))
	all := verify.Estimate(s.Judge().Info(), claims, verify.Options{Review: true}).Tokens
	for tokens, want := range map[int]int{all: 4, all - 1: 0} {
		res := review(t, s.Judge(), verify.Options{Budget: &judge.Budget{Requests: 50, Tokens: tokens}}, claims...)
		expect(t, "requests", res.Usage.Requests, want)
	}
}

func TestFollowUpsGoToTheLikeliest(t *testing.T) {
	s := judgetest.New(t, nil).With(append([]string{"screen-rate_2_0_suspect -> delay 30ms"}, suspectDivision...)...)
	res := review(t, s.Judge(), verify.Options{Budget: requests(6)}, apart(spread(3, 1, screen))...)
	expect(t, "result", summary(res), "rate_2_0:supported rate_0_0:over-budget rate_1_0:over-budget")
	expect(t, "requests", s.Count(), 6)
}

func TestTooLongSplitsTheRequest(t *testing.T) {
	for budget, want := range map[int]string{
		2: "rate_0_0:not_supported rate_1_0:not_supported",
		1: "rate_0_0:not_supported rate_1_0:uncertain rate_1_0:over-budget",
	} {
		s := judgetest.New(t, nil).With("* if state contains f0.py and state contains f1.py -> too-long")
		res := review(t, s.Judge(), verify.Options{Budget: requests(budget)}, spread(2, 1, lead)...)
		expect(t, "result", summary(res), want)
		expect(t, "failed", res.Failed, 0)
	}
}

// Whatever the budget and the answers, timing changes nothing, the budget holds
// and every lead is accounted for. A deadlock fails the test by itself.
func TestTimingNeverChangesTheResult(t *testing.T) {
	script := func(q judgetest.Question) judge.Answer {
		n := int(crc32.ChecksumIEEE([]byte(q.Instructions + q.State)))
		if q.Type == judge.TypeNoul {
			return q.Yes(float64(n%10) / 10)
		}
		return q.Pick(q.Options[n%len(q.Options)].Label, 0.9)
	}
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		claims := slices.Concat(spread(5, 2, lead), spread(5, 2, screen))
		for i := range claims {
			claims[i].Candidate.Rank, claims[i].Packet = random.Float64(), claims[i].Candidate.Path
		}
		budget, opts := 1+random.IntN(30), verify.Options{Partial: true, Gatherer: endless}
		limit := 900 * random.IntN(2)
		var results [2]verify.Result
		for i := range results {
			synctest.Test(t, func(t *testing.T) {
				wait := func(state string) time.Duration {
					return time.Duration(crc32.Update(uint32(i), crc32.IEEETable, []byte(state)) % 1000)
				}
				opts.Budget = requests(budget)
				results[i] = review(t, slowJudge{wait, script, limit}, opts, claims...)
			})
		}
		res := results[0]
		if diff := cmp.Diff(res.Decisions, results[1].Decisions); diff != "" || summary(res) != summary(results[1]) {
			t.Fatalf("seed %d: %s", seed, diff)
		}
		if res.Usage.Requests > budget {
			t.Fatalf("seed %d: %d requests on a budget of %d", seed, res.Usage.Requests, budget)
		}
		for _, c := range claims[:10] {
			decided := slices.ContainsFunc(res.Decisions, func(d verify.Decision) bool { return d.ID == c.Candidate.ID })
			if !decided && !slices.ContainsFunc(res.Unreviewed, func(g verify.Gap) bool { return g.Candidate.ID == c.Candidate.ID }) {
				t.Fatalf("seed %d: %s is lost", seed, c.Candidate.ID)
			}
		}
	}
}

// slowOn takes 300 ms, or else that long for the file f9.py. It finds f0.py suspect.
func slowOn(long time.Duration) slowJudge {
	return slowJudge{
		wait: func(state string) time.Duration {
			if strings.Contains(state, "f9.py") {
				return long
			}
			return 300 * time.Millisecond
		},
		script: func(q judgetest.Question) judge.Answer {
			if q.ID == "screen-rate_0_0_suspect" {
				return q.Yes(0.9)
			}
			return judge.Answer{}
		},
	}
}

func TestRoundsOverlap(t *testing.T) {
	for _, slowest := range []time.Duration{300 * time.Millisecond, 900 * time.Millisecond} {
		synctest.Test(t, func(t *testing.T) {
			started := time.Now()
			res := review(t, slowOn(slowest), verify.Options{Budget: requests(50), Gatherer: endless}, slices.Concat(spread(10, 1, lead), spread(10, 1, screen))...)
			expect(t, "requests", res.Usage.Requests, 13)
			if took := time.Since(started); took > 1800*time.Millisecond {
				t.Errorf("ten files took %v on the fake clock", took)
			}
		})
	}
}

func TestDeadlineKeepsWhatWasAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		done := 0
		opts := verify.Options{Review: true, Progress: func(n, _ int) { done = n }}
		res, err := verify.Run(ctx, slowOn(time.Hour), spread(10, 1, lead), opts)
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		expect(t, "decisions, gaps and progress", [3]int{len(res.Decisions), len(res.Unreviewed), done}, [3]int{10, 1, 9})
	})
}

func BenchmarkEstimate(b *testing.B) {
	claims := apart(slices.Concat(spread(100, 10, lead), spread(100, 40, screen)))
	opts := verify.Options{Review: true, Budget: requests(50), Cache: &memoryCache{}}
	for b.Loop() {
		verify.Estimate(judge.Info{}, claims, opts)
	}
}
