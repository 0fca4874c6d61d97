package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// idleModel answers "Done." in each vendor's event stream, and keeps the requests.
type idleModel struct {
	mu     sync.Mutex
	bodies []string
}

func (m *idleModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		// It is no proxy, and Codex takes this status to mean "no WebSocket".
		w.WriteHeader(http.StatusUpgradeRequired)
		return
	}
	body, _ := io.ReadAll(r.Body) // a cut one fails the test
	m.mu.Lock()
	m.bodies = append(m.bodies, string(body))
	m.mu.Unlock()
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind, fields string) { fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, fields) }
	switch filepath.Base(r.URL.Path) {
	case "messages":
		send("message_start", `,"message":{"id":"m","role":"assistant","model":"m","content":[],"usage":{"input_tokens":1}}`)
		send("content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`)
		send("content_block_delta", `,"index":0,"delta":{"type":"text_delta","text":"Done."}`)
		send("content_block_stop", `,"index":0`)
		send("message_delta", `,"delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":1}`)
		send("message_stop", "")
	case "responses":
		send("response.output_item.done", `,"item":{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done."}]}`)
		send("response.completed", `,"response":{"id":"r"}`)
	default:
		fmt.Fprint(w, `data: {"candidates":[{"content":{"role":"model","parts":[{"text":"Done."}]},"finishReason":"STOP"}]}`+"\n\n")
	}
}

// Each real agent gets a scratch home, a dummy key, and a loopback server as
// both its API and its proxy. Its model repairs nothing, so only the hook's
// memory lets the turn end.
func TestRealAgentsAreStoppedOnceByTheHook(t *testing.T) {
	for client, args := range map[string][]string{
		"claude": {"-p", "Finish."},
		"codex":  {"exec", "--dangerously-bypass-hook-trust", "Finish."},
		"gemini": {"-p", "Finish.", "-m", "gemini-3.8-flash"},
	} {
		t.Run(client, func(t *testing.T) {
			if _, err := exec.LookPath(client); err != nil {
				t.Skip(client, "is not installed")
			}
			model := new(idleModel)
			server := httptest.NewServer(model)
			defer server.Close()
			home := t.TempDir()
			p := demoProject{t, filepath.Join(home, "project"), append(isolatedEnv(home),
				"HTTPS_PROXY="+server.URL, "NO_PROXY=127.0.0.1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "GEMINI_CLI_TRUST_WORKSPACE=true",
				"ANTHROPIC_API_KEY=dummy", "CODEX_API_KEY=dummy", "GEMINI_API_KEY=dummy",
				"ANTHROPIC_BASE_URL="+server.URL, "GOOGLE_GEMINI_BASE_URL="+server.URL)}
			write := func(name, text string) {
				p.check(os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o777))
				p.check(os.WriteFile(filepath.Join(home, name), []byte(text), 0o666))
			}
			run := func(name string, args ...string) {
				if out, err := p.command(name, args...).CombinedOutput(); err != nil {
					t.Fatalf("%s: %v\n%s", name, err, out)
				}
			}
			write(".codex/config.toml", fmt.Sprintf("openai_base_url = '%s/v1'\n[projects.%q]\ntrust_level = 'trusted'\n", server.URL, p.dir))
			write(".gemini/settings.json", `{"security":{"auth":{"selectedType":"gemini-api-key"}}}`)
			write("project/rate.py", "def rate(hits, total):\n    return hits / total\n")
			write("project/report.py", "from rate import rate\n\n\ndef summary(runs):\n    return rate(sum(runs), len(runs))\n")
			run("git", "init", "-q")
			run("tracecheck", "install", client, "--hook")
			run("git", "add", "-A")
			run("git", "commit", "-qm", "baseline")
			write("project/rate.py", "def rate(hits, total, scale):\n    return scale * hits / total\n")
			run(client, args...)

			model.mu.Lock()
			defer model.mu.Unlock()
			var stops []int
			for _, body := range model.bodies {
				stops = append(stops, strings.Count(body, "report.py:5 (proven"))
			}
			if len(stops) != 2 || stops[0] != 0 || stops[1] == 0 {
				t.Errorf("want two requests, with the broken caller named in the second; it was named %v times", stops)
			} else if client == "gemini" && !strings.Contains(model.bodies[0], "tracecheck_review") {
				t.Error("the server's tools were not offered, though it shares the hook's file")
			}
		})
	}
}
