package verify_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/judgetest"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// function is a changed function called name, starting at that line of path.
func function(path, name string, start int) []packets.Evidence {
	return []packets.Evidence{
		{
			Path: path, StartLine: start, Role: packets.Implementation, Symbol: name,
			Content: "def " + name + "(hits, total):\n    scale = 100\n    return scale * hits / total",
			Changed: []collect.Range{{Start: start + 2, End: start + 2}},
			Removed: []packets.Removal{{Above: start + 2, StartLine: start + 2, Content: "    return scale * hits / max(total, 1)"}},
		},
	}
}

// requests is a budget that only counts requests. Zero is no bound.
func requests(n int) *judge.Budget {
	if n == 0 {
		return nil
	}
	return &judge.Budget{Requests: n, Tokens: 1 << 30}
}

func lead(path, name string, start int) verify.Claim {
	return verify.Claim{Packet: "p", Evidence: function(path, name, start), Candidate: packets.Candidate{
		ID: "lead-" + name, Kind: packets.Lead, Check: "zero-divisor", Path: path, Symbol: name,
		Range: collect.Range{Start: start + 2, End: start + 2}, Scope: collect.Range{Start: start, End: start + 2},
		Quote: "hits / total", Hypothesis: "`total` can be zero when `" + name + "` runs.",
	}}
}

func screen(path, name string, start int) verify.Claim {
	scope := collect.Range{Start: start, End: start + 2}
	return verify.Claim{Packet: "p", Evidence: function(path, name, start), Candidate: packets.Candidate{
		ID: "screen-" + name, Kind: packets.Screen, Check: "screen", Path: path, Symbol: name, Range: scope, Scope: scope,
	}}
}

// spread makes a claim for each of several functions in several files.
func spread(files, functions int, claim func(path, name string, start int) verify.Claim) (claims []verify.Claim) {
	for f := range files {
		for n := range functions {
			claims = append(claims, claim(fmt.Sprintf("f%d.py", f), fmt.Sprintf("rate_%d_%d", f, n), 1+10*n))
		}
	}
	return claims
}

func review(t *testing.T, j judge.Judge, opts verify.Options, claims ...verify.Claim) verify.Result {
	t.Helper()
	opts.Review = true
	res, err := verify.Run(t.Context(), j, claims, opts)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

// summary lists each decision's status, then each gap's reason.
func summary(res verify.Result) string {
	var parts []string
	for _, d := range res.Decisions {
		parts = append(parts, d.Symbol+":"+string(d.Status))
	}
	for _, g := range res.Unreviewed {
		parts = append(parts, g.Candidate.Symbol+":"+string(g.Reason))
	}
	return strings.Join(parts, " ")
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

type memoryCache struct{ replies sync.Map }

func (c *memoryCache) Put(key string, reply judge.Reply) { c.replies.Store(key, reply) }

func (c *memoryCache) Get(key string) (judge.Reply, bool) {
	v, _ := c.replies.Load(key)
	reply, ok := v.(judge.Reply)
	return reply, ok
}

type gatherFunc func(verify.Claim, verify.Missing) []packets.Evidence

func (f gatherFunc) Gather(_ context.Context, c verify.Claim, want verify.Missing) []packets.Evidence {
	return f(c, want)
}

// endless always has one more excerpt of the wanted kind.
var endless = gatherFunc(func(c verify.Claim, want verify.Missing) []packets.Evidence {
	n := len(c.Evidence)
	return []packets.Evidence{{Path: "more.py", StartLine: 10 * n, Role: packets.Caller, Content: fmt.Sprintf("found_%s_%d()", want, n)}}
})

// slowJudge answers in this process after a wait, so that it can run on a fake clock.
type slowJudge struct {
	wait   func(state string) time.Duration
	script func(judgetest.Question) judge.Answer
	limit  int // the most bytes of state that it takes; 0 is no limit
}

func (slowJudge) Info() judge.Info { return judge.Info{Name: "jev", Concurrency: 4} }

func (j slowJudge) Ask(ctx context.Context, r judge.Request) (judge.Reply, error) {
	state, _ := json.Marshal(r.State)
	select {
	case <-time.After(j.wait(string(state))):
	case <-ctx.Done():
		return judge.Reply{}, ctx.Err()
	}
	if j.limit > 0 && len(state) > j.limit {
		return judge.Reply{}, judge.ErrTooLong
	}
	reply := judge.Reply{Model: "scripted", Answers: map[string]judge.Answer{}, Usage: judge.Usage{Requests: 1}}
	for _, question := range r.Questions {
		q := judgetest.Question{Question: question, State: string(state)}
		if reply.Answers[q.ID] = j.script(q); reply.Answers[q.ID].Type == "" {
			reply.Answers[q.ID] = q.Default()
		}
	}
	return reply, nil
}
