package mcpserver

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/compact"
	"github.com/tracecheck/tracecheck/internal/schema"
)

var update = flag.Bool("update", false, "rewrite testdata/tools.json")

const claim = `"hypothesis": "total is 0 when there are no runs", "at": "rate.py:2"`

func TestToolListIsPinnedAndSmall(t *testing.T) {
	all, err := connect(t, Options{}).ListTools(t.Context(), nil)
	check(t, err)
	listed, err := connect(t, Options{Tools: []string{Review}}).ListTools(t.Context(), nil)
	check(t, err)
	t.Logf("%d and %d bytes", len(compact.MustJSON(listed)), len(compact.MustJSON(all)))
	if len(listed.Tools) != 7 || len(compact.MustJSON(listed)) >= 16_000 || len(all.Tools) != 11 || len(compact.MustJSON(all)) >= 30_000 {
		t.Errorf("want 7 tools under 16 KB and 11 under 30 KB, got %d and %d", len(listed.Tools), len(all.Tools))
	}
	got, err := json.MarshalIndent(listed.Tools, "", " ")
	check(t, err)
	if *update {
		write(t, "testdata", "tools.json", string(got)+"\n")
	}
	want, err := os.ReadFile("testdata/tools.json")
	check(t, err)
	if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r", ""), string(got)+"\n"); diff != "" {
		t.Errorf("tools/list changed; if that is meant, run go test ./internal/mcpserver -update\n%s", diff)
	}
}

func TestBadArgumentsNameTheField(t *testing.T) {
	a := connect(t, Options{Repo: changed(t)})
	for _, c := range [][3]string{
		{"preview", `{"base": ""}`, "base:"},
		{"preview", `{"paths": "rate.py"}`, "paths:"},
		{"preview", `{"collection": {"maxFiles": 1}}`, "collection.maxFiles:"},
		{"preview", `{"commit": "HEAD", "base": "main"}`, "leave out base and head"},
		{"preview", `{"checks": ["nonsense"]}`, "nonsense"},
		{"preview", `[]`, "JSON object"},
		{"review", `{"maxRequests": 0}`, "maxRequests:"},
		{"review", `{"snapshot": "abc"}`, "snapshot:"},
		{"review", `{"previousEvaluation": {"metrics": {}}}`, "previousEvaluation.model:"},
		{"review", `{"previousTrace": "tr-0123456789abcdef"}`, "previousTrace:"},
		{"verify", `{}`, "hypothesis:"},
		{"verify", `{"claims": [{"hypothesis": "x"}]}`, "claims[0].at:"},
		{"assess", `{"dif": "x"}`, "dif:"},
		{"assess", `{}`, "task"},
		{"evidence", `{}`, "at:"},
		{"evidence", `{"at": "rate.py:90"}`, "at: rate.py:90"},
		{"trace", `{"trace": "ffff"}`, "trace:"},
		{"trace", `{"offset": -1}`, "offset:"},
		{"resolve", `{"id": "ffff", "outcome": "fixed", "reason": "x"}`, "outcome:"},
		{"resolve", `{"id": "ffff", "outcome": "real", "reason": "x"}`, "id:"},
	} {
		a.refused(c[2], c[0], "%s", c[1])
	}
	if a.judge.Count() > 0 {
		t.Error("a refused call reached the judge")
	}
	a.call("preview", `{"path": "x", "base": null}`).want("notes", `~unknown argument \"path\"`)
}

func TestBoundServerKeepsToItsRepository(t *testing.T) {
	dir, other := changed(t), changed(t)
	a := connect(t, Options{Repo: dir})
	a.call("preview", `{"repo": %q}`, filepath.Join(dir, "app")).want("coverage.0.path", "rate.py")
	a.call("evidence", `{"repo": "app", "at": "report.py:5"}`).want("evidence.0.path", "app/report.py", "repo", dir)
	for _, tool := range []string{"preview", "review", "trace"} {
		a.refused("repo: this server is bound", tool, `{"repo": %q}`, other)
	}
	a.refused("repo: this server is bound", "verify", `{%s, "repo": %q}`, claim, other)
	a.refused("claims[0].repo: this server is bound", "verify", `{"claims": [{%s, "repo": %q}]}`, claim, other)
	const quoted = `{"hypothesis": "h", "contract": "c", "target": {"evidenceId": "e", "start": 2, "end": 2, "quote": %[1]q},
		"evidence": [{"id": "e", "path": "rate.py", "startLine": 2, "role": "implementation", "content": %[1]q}]}`
	a.refused("rate.py", "verify", quoted, "    return made_up")
	a.call("verify", quoted, "    return hits / total").want("provenance", "local_files_checked")

	t.Chdir(t.TempDir())
	unbound := connect(t, Options{})
	unbound.refused("repo: is required", "preview", `{}`)
	unbound.call("verify", quoted, "    return made_up").want("provenance", "caller_supplied")
}

func TestVerifyAssessAndResume(t *testing.T) {
	a := connect(t, Options{Repo: changed(t)}, supports)
	a.call("trace", `{}`).want("traces", "[]")
	a.call("evidence", `{"at": "rate.py:2"}`).want("target.quote", "    return hits / total", "evidence.1.role", "caller")
	v := a.call("verify", `{%s, "provisionalVerdict": "not_supported"}`, claim).want("agreed", "false")
	id := v.at("report.decisions.0.id")
	v.want("prove", "~tracecheck prove "+id+" -- ", "evidence.1.path", "app/report.py")
	a.call("verify", `{"claims": [{%s}, {%[1]s}]}`, claim).want("verifications.#", "2", "verifications.1.cached", "true")
	first := a.call("assess", `{"task": "rates", "diff": "+x"}`)
	a.call("assess", `{"task": "rates", "diff": "+y", "previousEvaluation": %s}`, first.text).want("comparison.0.direction", "unchanged")

	a.call("trace", `{}`).want("traces", "~"+v.at("trace"))
	a.call("trace", `{"trace": %q}`, v.at("trace")).want("nodes.0.kind", "status", "nodes.1.payload.id", id, "nodes", "~len(runs)")
	a.call("trace", `{"trace": %q}`, id[:8]).want("decision", id, "prove", v.at("prove"))
}

func TestTracesOfEveryRepositoryServed(t *testing.T) {
	t.Chdir(t.TempDir())
	a := connect(t, Options{}, supports)
	var reports []answer
	for range 2 {
		reports = append(reports, a.call("review", `{"repo": %q, "noQuality": true}`, changed(t)))
	}
	a.call("trace", `{}`).want("traces.#", "2", "traces.0.repo", reports[1].at("report.root"))
	for _, r := range reports {
		trace := r.at("report.trace")
		a.call("resolve", `{"id": %q, "trace": %q, "outcome": "real", "reason": "a test fails"}`, r.at("report.decisions.0.id"), trace).want("trace", trace)
		for tool, arguments := range map[string]string{
			"sequentialthinking_tools": `{"session_id": %q, "thought": "is it List<Object>?", "thought_number": 1, "total_thoughts": 1}`,
			"AoT-full":                 `{"sessionId": %q, "atomId": "P1", "content": "runs may be empty", "atomType": "premise"}`,
		} {
			if text, failed := a.send(tool, fmt.Sprintf(arguments, trace)); failed {
				t.Errorf("%s: %s", tool, text)
			}
		}
		// Another server finds them in that repository's own log.
		for _, reader := range []*agent{a, connect(t, Options{Repo: r.at("report.root")})} {
			reader.call("trace", `{"trace": %q}`, trace).want("nodes", "~List<Object>", "nodes", "~runs may be empty", "outcomes.0.source", "agent")
		}
	}
}

func TestLongSessionIsPagedFromItsEnd(t *testing.T) {
	a := connect(t, Options{Repo: changed(t)})
	for i := 1; i <= 12; i++ {
		text, failed := a.send("sequentialthinking_tools",
			fmt.Sprintf(`{"session_id": "plan", "thought": %q, "thought_number": %d, "total_thoughts": 12}`, strings.Repeat("word ", 1000), i))
		if failed {
			t.Fatal(text)
		}
	}
	a.call("trace", `{"trace": "plan"}`).want("entries.6.thought_number", "12", "nextOffset", "7")
	a.call("trace", `{"trace": "plan", "offset": 7}`).want("entries.#", "5", "entries.0.thought_number", "1", "cut", "null")
}

func TestScopeErrorsNameTheirArgument(t *testing.T) {
	a := connect(t, Options{Repo: changed(t)})
	for _, field := range []string{"base", "head", "commit", "policyFrom"} {
		a.refused(field+": unknown revision", "preview", `{%q: "absent"}`, field)
	}
	a.refused(`base: unknown revision "rate.py"; to review that path, put it in paths`, "review", `{"base": "rate.py"}`)
	a.refused("paths: ", "review", `{"base": "main", "paths": ["rate.py", "absent"]}`)
	a.refused("skipChecks: no check", "review", `{"checks": ["zero-divisor"], "skipChecks": ["absent"]}`)
}

func TestTraceTitleLeavesOutUntrackedFiles(t *testing.T) {
	dir := changed(t)
	write(t, dir, ".mcp.json", "{}")
	a := connect(t, Options{Repo: dir})
	a.call("review", `{"judge": "static"}`).want("report.coverage.#", "2")
	a.call("trace", `{}`).want("traces.0.title", "~: 1 changed file against")
}

func TestPanicInAWorkerFailsOneCall(t *testing.T) {
	dir := changed(t)
	a := connect(t, Options{Repo: dir})
	a.server.addTool(tool{
		name: "tracecheck_broken", input: schema.New([]byte(traceInput)), output: traceOutput,
		run: func(ctx context.Context, _ *call) (any, error) {
			repo, err := collect.Open(ctx, dir)
			if err != nil {
				return nil, err
			}
			tree, err := repo.WorkingTree(ctx)
			if err != nil {
				return nil, err
			}
			return tree.Scan(ctx, tree.Paths(), func(string, []byte) { panic("hits / total") })
		},
	})
	a.refused("internal error: hits / total", "broken", `{}`)
	a.call("preview", `{}`).want("coverage.#", "1")
	if log := a.stderr.String(); !strings.Contains(log, "inChunks") || strings.Contains(log, "hits") {
		t.Errorf("the log should have the worker's stack and no source: %s", log)
	}
}

func TestPanicFailsOneCall(t *testing.T) {
	a := connect(t, Options{Repo: changed(t)})
	a.server.addTool(tool{
		name: "tracecheck_broken", input: schema.New([]byte(traceInput)), output: traceOutput,
		run: func(context.Context, *call) (any, error) { panic("hits / total") },
	})
	a.refused("internal error", "broken", `{}`)
	a.call("preview", `{}`).want("coverage.#", "1")
	if log := a.stderr.String(); !strings.Contains(log, "panicked") || strings.Contains(log, "hits") {
		t.Errorf("the log should have the stack and no source: %s", log)
	}
}
