package mcpserver

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tracecheck/tracecheck/internal/judgetest"
	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/review"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/reasoning"
)

func (a *agent) hear(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
	a.progress <- req.Params
}

// eventually waits for something that another goroutine brings about.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// held swaps in a judge that answers nothing until release is called.
func (a *agent) held() (release func()) {
	gate := make(chan struct{})
	a.judge = judgetest.New(a.t, func(judgetest.Question) judge.Answer { <-gate; return judge.Answer{} })
	release = sync.OnceFunc(func() { close(gate) })
	a.t.Cleanup(release)
	return release
}

func (rs *runs) callers() (n int) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for _, r := range rs.byKey {
		r.mu.Lock()
		n += len(r.waiting)
		r.mu.Unlock()
	}
	return n
}

func TestSnapshotTiesAReviewToItsPreview(t *testing.T) {
	dir := changed(t)
	a := connect(t, Options{Repo: dir}, supports)
	a.refused("unknown or has expired", "review", `{"snapshot": %q}`, strings.Repeat("0", 64))
	snapshot := a.call("preview", `{"task": "rates"}`).want(
		"baseRef", "HEAD", "packets.0.changedPaths.0", "rate.py", "files", `~"role":"caller"`, "leads.0.path", "rate.py").at("snapshot")
	a.refused("differ from the preview", "review", `{"snapshot": %q}`, snapshot)
	if a.judge.Count() > 0 {
		t.Error("something was sent before a review was accepted")
	}
	write(t, dir, ".rate.py.swp", "\x00")
	a.call("review", `{"task": "rates", "snapshot": %q}`, snapshot).want("cached", "false", "report.status", "needs_attention", "cut", "null")
	write(t, dir, "app/report.py", caller+"# edited\n")
	a.refused("differ from the preview", "review", `{"task": "rates", "snapshot": %q}`, snapshot)
}

func TestEditDuringAReviewGivesNoReport(t *testing.T) {
	dir := changed(t)
	a := connect(t, Options{Repo: dir})
	release := a.held()
	var wg sync.WaitGroup
	wg.Go(func() { a.refused("rate.py changed during the review", "review", `{}`) })
	eventually(t, "a request", func() bool { return a.judge.Count() > 0 })
	write(t, dir, "rate.py", guarded)
	release()
	wg.Wait()
}

func TestKeptReportSurvivesComparisonButNotDismissal(t *testing.T) {
	dir := changed(t)
	a := connect(t, Options{Repo: dir}, supports)
	first := a.call("review", `{}`)
	id := first.at("report.decisions.0.id")
	a.call("review", `{"previousEvaluation": %s}`, first.at("report.quality")).want("cached", "true", "report.quality.comparison.0.delta", "0")
	a.call("review", `{"previousTrace": %q}`, first.at("report.trace")).want("report.quality.comparison.0.delta", "0")
	a.call("resolve", `{"id": %q, "outcome": "wont_fix", "reason": "callers check"}`, id).want(
		"source", "agent", "dismissed", "false", "confirm", "tracecheck resolve "+id+" --wont-fix --trace "+first.at("report.trace"))
	a.call("review", `{}`).want("cached", "true", "report", first.at("report"))
	a.call("review", `{"judge": "static"}`).want("cached", "false")

	_, err := a.server.service.Resolve(t.Context(), review.ResolveRequest{
		FindingRef: review.FindingRef{Repo: dir, ID: id, Trace: first.at("report.trace")}, Result: logbook.False, Source: reasoning.ByPerson,
	})
	check(t, err)
	a.call("review", `{}`).want("cached", "false", "report.decisions", `~"dismissed":true`, "report.usage.requests", "0")
	// A trusted policy does not honour the log's dismissals.
	a.call("review", `{"policyFrom": "HEAD"}`).want("cached", "false", "report.notes", "~not honoured")
}

func TestKeptReportFollowsEvidenceFromLaterRounds(t *testing.T) {
	const outer = "from report import summary\n\n\ndef page(rows):\n    return summary(rows)\n"
	dir := committed(t, "rate.py", guarded, "report.py", caller, "page.py", outer)
	write(t, dir, "rate.py", unguarded)
	a := connect(t, Options{Repo: dir}, "*_assessment if state lacks def page -> needs_context", "*missing_evidence -> caller", supports)
	const arguments = `{"paths": ["rate.py"], "noQuality": true}`
	a.call("review", arguments).want("report.decisions.0.rounds.1.added.0.path", "page.py")
	a.call("review", arguments).want("cached", "true")
	write(t, dir, "page.py", strings.Replace(outer, "summary(rows)", "summary(rows or [0])", 1))
	a.call("review", arguments).want("cached", "false")
}

func TestIncompleteReportIsNotKept(t *testing.T) {
	a := connect(t, Options{Repo: changed(t)}, "quality_* -> garbage")
	a.call("review", `{}`).want("report.status", "inconclusive")
	a.judge.With()
	a.call("review", `{}`).want("cached", "false", "report.status", "no_findings")
}

func TestIdenticalCallsShareARunThatOutlivesItsFirstCaller(t *testing.T) {
	a := connect(t, Options{Repo: changed(t)})
	release := a.held()
	waiting := func(n int) { eventually(t, "the callers", func() bool { return a.server.runs.callers() == n }) }
	ctx, cancel := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	wg.Go(func() {
		_, _ = a.CallTool(ctx, &mcp.CallToolParams{Name: "tracecheck_review", Arguments: json.RawMessage(`{"noQuality": true}`)}) // it is cancelled
	})
	waiting(1)
	wg.Go(func() { a.call("review", `{"noQuality": true}`).want("cached", "true", "report.status", "no_findings") })
	waiting(2)
	cancel()
	waiting(1)
	release()
	wg.Wait()
	if n := a.judge.Count(); n != 1 {
		t.Errorf("%d requests, want 1", n)
	}
}

func TestRunStopsWithItsLastCaller(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var rs runs
	_, _, err := rs.share(ctx, "key", newRun(nil), func(ctx context.Context) (*report.Report, error) {
		cancel()
		<-ctx.Done()
		return nil, ctx.Err()
	})
	if err == nil || len(rs.byKey) > 0 {
		t.Errorf("error %v, with %d runs left", err, len(rs.byKey))
	}
}

func TestProgressRises(t *testing.T) {
	a := connect(t, Options{Repo: changed(t)})
	params := &mcp.CallToolParams{Name: "tracecheck_review", Arguments: json.RawMessage(`{"noQuality": true}`)}
	params.SetProgressToken("p")
	_, err := a.CallTool(t.Context(), params)
	check(t, err)
	eventually(t, "four phases, the destination and a request", func() bool { return len(a.progress) == 6 })
	for i := 1.0; i <= 6; i++ {
		if p := <-a.progress; p.Progress != i || p.Message == "" || (p.Total == 6) != (i == 6) {
			t.Errorf("step %v is %+v", i, p)
		}
	}
}

func TestRecentKeepsSixteenForFiveMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r recent[int]
		has := func(key string) bool { _, ok := r.get(key); return ok }
		for _, key := range "abcdefghijklmnoppa" + "q" {
			r.put(string(key), 0)
		}
		time.Sleep(recentLife)
		if !has("a") || has("b") || !has("c") {
			t.Errorf("only the oldest should have gone: %v", r.entries)
		}
		if time.Sleep(time.Second); has("q") {
			t.Error("an entry outlived its time")
		}
	})
}
