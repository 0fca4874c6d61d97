package main

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracecheck/tracecheck/internal/judgetest"
	"github.com/tracecheck/tracecheck/internal/viewer/chromiumtest"
)

// newFindingsRepo has a broken caller, an untracked source file, and four dropped
// guards, whose names tell the judge what to say of them.
func newFindingsRepo(t *testing.T) viewedRepo {
	scripted := judgetest.New(t, nil)
	r := viewedRepo{t, t.TempDir(), append(isolatedEnv(t.TempDir()), "TYPESAFE_BASE_URL="+scripted.URL, "BROWSER=none", "TMPDIR="+t.TempDir())}
	scripted.With(
		"*_assessment if state contains calm_total -> not_supported 0.95", "*_assessment -> supported 0.9",
		"*_impact if state contains worst_total -> high", "*_impact if state contains minor_total -> low", "*_impact -> medium",
	)
	write := func(name, text string) { r.check(os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o666)) }
	divide := func(guard string) {
		for _, name := range []string{"calm", "minor", "usual", "worst"} {
			write(name+".py", strings.ReplaceAll("def share(hits, X_total):\n"+guard+"    return hits / X_total\n", "X", name))
		}
	}
	divide("    if X_total == 0:\n        return 0\n")
	write("lib.py", "def add_up(items):\n    return sum(items)\n")
	write("use.py", "import lib\n\nprint(lib.add_up([1]), '"+strings.Repeat("wide", 60)+"')\n")
	for _, args := range [][]string{{"init", "-q"}, {"add", "-A"}, {"commit", "-qm", "baseline"}} {
		r.check(r.command("git", args...).Run())
	}
	divide("")
	write("lib.py", "def summed(items):\n    return sum(items)\n")
	write("new_file.py", "x = 1\n")
	return r
}

func TestTheViewerOpensOnRankedFindings(t *testing.T) {
	tab := chromiumtest.Start(t, t.TempDir())
	r := newFindingsRepo(t)
	review := func() string {
		out, _ := r.command("tracecheck", "review", "-q", "--no-quality", "--checks", "stale-use,zero-divisor", "--format", "text").Output() // it exits 1
		return string(out)
	}
	r.contains(review(), "4 findings", "tracecheck trace view tr-")
	// view opens the latest trace, and returns its page and a way to read what was recorded.
	view := func() (string, func() string) {
		cmd := r.command("tracecheck", "trace", "view", "--wait")
		pipe, err := cmd.StdoutPipe()
		r.check(err)
		r.check(cmd.Start())
		stdout := bufio.NewReader(pipe)
		path, err := stdout.ReadString('\n')
		r.check(err)
		tab.Open(strings.TrimSpace(path))
		return strings.TrimSpace(path), func() string {
			tab.Click("#send")
			tab.Await(`document.querySelector("#result").innerText.startsWith("Sent")`)
			summary, err := io.ReadAll(stdout)
			r.check(err)
			r.check(cmd.Wait())
			return string(summary)
		}
	}
	want := func(expression, want string) {
		t.Helper()
		if got := tab.Eval(expression); got != want {
			t.Errorf("%s is %q, want %q", expression, got, want)
		}
	}
	const rows = `[...document.querySelectorAll(".row .top")].filter(e => e.checkVisibility()).map(e => e.innerText.trim().replace(/\s+/g, " ")).join()`
	const selected = `document.querySelector("#detail .place").textContent`

	page, send := view()
	want(rows, "proven use.py:3,high worst.py:2,medium usual.py:2,low minor.py:2")
	r.contains(tab.Text("#gaps"), "incomplete", "new_file.py")
	r.contains(tab.Text("#detail .prose"), "add_up")
	r.contains(tab.Text("#detail .edits"), "lib.py", "def add_up(items):", "def summed(items):")
	tab.Press("n", "ArrowDown", "n")
	want(selected, "minor.py:2")

	// Search finds an id, a check and code.
	id := tab.Eval(`document.querySelector("#detail .check").innerText.slice(-8)`)
	for query, found := range map[string]string{id: "low minor.py:2", "STALE-use": "proven use.py:3", "if usual_total ==": "medium usual.py:2"} {
		tab.Eval(`document.querySelector("#search").select()`)
		tab.Press("/")
		tab.Type(query)
		want(rows, found)
	}

	// The graph is one click away, and a defect there has the colour of harm.
	tab.Click("#show-graph")
	want(`document.querySelector(".node[aria-selected]").checkVisibility()`, "true")
	want(`(s => s.getPropertyValue("--status") === s.getPropertyValue("--bad"))(getComputedStyle(document.querySelector(".node[aria-selected]")))`, "true")
	want(`d3.selectAll(".node").data().some(n => n.type === "status" && n.text.includes("new_file.py"))`, "true")

	// A reload keeps choices, and confirming the rest spares them and the refused claim.
	tab.Open(page)
	tab.Press("n", "r")
	tab.Type("It is never 0.")
	tab.Open(page)
	tab.Click("#approve-rest")
	want(rows, "proven use.py:3 Real bug,high worst.py:2 Not a bug,medium usual.py:2 Real bug,low minor.py:2 Real bug")
	if summary := send(); strings.Count(summary, "as real") != 3 || strings.Count(summary, "as false") != 1 || strings.Contains(summary, "calm.py") {
		t.Errorf("recorded:\n%s", summary)
	}
	tab.Open(page)
	r.contains(tab.Text("#result"), "Sent")

	// The next review's page marks the dismissal, and records only what is new.
	r.contains(review(), "3 findings", "1 dismissed")
	tab.Resize(400, 700)
	_, send = view()
	want(rows, "proven use.py:3 Real bug,medium usual.py:2 Real bug,low minor.py:2 Real bug,dismissed worst.py:2 Not a bug")
	want(`document.querySelector("#approve-rest").checkVisibility()`, "false")
	const cutOff = `[...document.querySelectorAll("body :not(svg, svg *, input)")].filter(e => e.checkVisibility() &&
		(e.getBoundingClientRect().right > innerWidth || e.clientWidth && e.scrollWidth > e.clientWidth + 1)).map(e => e.id || e.className || e.tagName).join()`
	want(cutOff, "")
	tab.Press("g")
	want(cutOff, "")
	tab.Press("g", "n", "r")
	if summary := send(); strings.Count(summary, "recorded as") != 1 || !strings.Contains(summary, "usual.py:2") {
		t.Errorf("recorded:\n%s", summary)
	}
	want(`(box => box.top >= 0 && box.bottom <= innerHeight)(document.querySelector("#result").getBoundingClientRect())`, "true")
}
