package main

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tracecheck/tracecheck/internal/judgetest"
	"github.com/tracecheck/tracecheck/internal/viewer/chromiumtest"
	"github.com/tracecheck/tracecheck/judge"
)

const viewedMarkup = `</script><img src=x onerror="document.title='ran'">`

// A viewedRepo has a change that drops a guard, and a judge that supports every claim.
type viewedRepo struct {
	*testing.T
	dir string
	env []string
}

func newViewedRepo(t *testing.T) viewedRepo {
	scripted := judgetest.New(t, func(q judgetest.Question) judge.Answer {
		if slices.ContainsFunc(q.Options, func(o judge.Option) bool { return o.Label == "not_supported" }) {
			return q.Pick("supported", 0.94)
		}
		return judge.Answer{}
	})
	r := viewedRepo{t, t.TempDir(), append(isolatedEnv(t.TempDir()), "TYPESAFE_BASE_URL="+scripted.URL, "BROWSER=none", "TMPDIR="+t.TempDir())}
	write := func(guard string) {
		source := "export function rate(hits: number, total: number) {\n  // " + viewedMarkup + "\n" + guard + "  return hits / total;\n}\n"
		r.check(os.WriteFile(filepath.Join(r.dir, "rate.ts"), []byte(source), 0o666))
	}
	write("  if (total === 0) return 0;\n")
	for _, args := range [][]string{{"init", "-q"}, {"add", "-A"}, {"commit", "-qm", "baseline"}} {
		r.check(r.command("git", args...).Run())
	}
	write("")
	return r
}

func (r viewedRepo) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r viewedRepo) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.Context(), name, args...)
	cmd.Dir, cmd.Env = r.dir, r.env
	return cmd
}

// review runs a review that must end in status, and returns its trace.
func (r viewedRepo) review(status string) string {
	r.Helper()
	out, err := r.command("tracecheck", "review", "--json", "--no-quality", "--fail-on", "never").Output()
	r.check(err)
	var report struct{ Status, Trace string }
	r.check(json.Unmarshal(out, &report))
	if report.Status != status {
		r.Fatalf("want %s:\n%s", status, out)
	}
	return report.Trace
}

func (r viewedRepo) contains(got string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			r.Errorf("%q is not in:\n%s", part, got)
		}
	}
}

func TestReviewIsDecidedOnItsPage(t *testing.T) {
	tab := chromiumtest.Start(t, t.TempDir())
	r := newViewedRepo(t)
	trace := r.review("needs_attention")
	send := func() {
		tab.Click("#send")
		tab.Await(`document.querySelector("#result").innerText !== ""`)
		r.contains(tab.Text("#result"), "Sent")
	}

	agent, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
		Connect(t.Context(), &mcp.CommandTransport{Command: r.command("tracecheck", "mcp")}, nil)
	r.check(err)
	defer agent.Close()
	call := func(tool, arguments string) string {
		result, err := agent.CallTool(t.Context(), &mcp.CallToolParams{
			Name: tool, Arguments: json.RawMessage(`{"sessionId": "` + trace + `", ` + arguments + `}`),
		})
		r.check(err)
		return result.Content[0].(*mcp.TextContent).Text
	}
	approval := func() string { return call("atomcommands", `"command": "check_approval"`) }

	// An agent adds to the review and draws it. A person rejects the finding.
	var reply struct{ Viz struct{ Filepath string } }
	text := call("AoT-fast", `"atomId": "R1", "atomType": "reasoning", "content": "Who passes 0?", "dependencies": ["c1"], "viz": true`)
	if r.check(json.Unmarshal([]byte(text), &reply)); reply.Viz.Filepath == "" {
		t.Fatal(text)
	}
	r.contains(approval(), `"status":"PENDING"`)
	tab.Open(reply.Viz.Filepath)
	r.contains(tab.Text("#detail"), viewedMarkup, "zero-divisor", "0.94")
	r.contains(tab.Text("#detail .marked"), "return hits / total;")
	r.contains(tab.Text("#detail .removed"), "total === 0")
	if tab.Eval("document.images.length") != "0" {
		t.Error("the code became markup")
	}
	tab.Click("#reject")
	tab.Type("Callers never pass 0.")
	send()
	r.contains(approval(), `"source":"http"`, `"status":"NEEDS_REVISION"`, `{"nodeId":"d1","feedback":"Callers never pass 0."}`)
	r.review("no_findings")

	// The person thinks again, from the command line. The agent sees that too.
	view := r.command("tracecheck", "trace", "view", trace, "--wait")
	pipe, err := view.StdoutPipe()
	r.check(err)
	r.check(view.Start())
	stdout := bufio.NewReader(pipe)
	path, err := stdout.ReadString('\n')
	r.check(err)
	tab.Open(strings.TrimSpace(path))
	r.contains(tab.Text(".row.dismissed"), "rate.ts:3")
	tab.Click(".row.dismissed")
	r.contains(tab.Text("#detail"), "false (person): Callers never pass 0.")
	tab.Click("#approve")
	tab.Click("#approve-rest")
	send()
	summary, err := io.ReadAll(stdout)
	r.check(err)
	r.check(view.Wait())
	r.contains(string(summary), "rate.ts:3  zero-divisor", "recorded as real", "APPROVED: 2 approved, 0 rejected")
	r.contains(approval(), `"status":"APPROVED"`)
	r.review("needs_attention")

	call("AoT-fast", `"atomId": "R2", "atomType": "reasoning", "content": "One more thing.", "dependencies": ["c1"]`)
	r.contains(approval(), `"status":"PENDING","stale":`)

	// An older page cannot take the place of the answer to a newer one.
	draw := func(id string) string {
		r.check(json.Unmarshal([]byte(call("AoT-fast", `"atomId": "`+id+`", "atomType": "premise", "content": "More.", "viz": true`)), &reply))
		return reply.Viz.Filepath
	}
	older, newer := draw("P1"), draw("P2")
	tab.Open(newer)
	tab.Click("#approve-rest")
	send()
	tab.Open(older)
	tab.Click("#approve-rest")
	tab.Click("#send")
	tab.Await(`document.querySelector("#result").innerText.includes("a newer page has been answered")`)
	if got := approval(); strings.Contains(got, "PENDING") || !strings.Contains(got, `"P2"`) {
		t.Errorf("the approval was replaced: %s", got)
	}
}
