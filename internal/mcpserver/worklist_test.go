package mcpserver

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// keyless connects an agent that is the only model present.
func keyless(t *testing.T, dir string) *agent {
	a := connect(t, Options{Repo: dir})
	a.server.service.Getenv = func(string) string { return "" }
	return a
}

func TestWithNoModelTheAgentGetsTheWork(t *testing.T) {
	dir := committed(t, "rate.py", guarded, "app/report.py", caller, "hidden.py", caller, ".tracecheck.json", `{"exclude": ["hidden.py"]}`)
	write(t, dir, "rate.py", unguarded)
	write(t, dir, "draft.py", caller)
	a := keyless(t, dir)
	if !strings.Contains(a.InitializeResult().Instructions, "worklist") {
		t.Error("the server's instructions do not tell of the worklist")
	}
	r := a.call("review", `{}`)
	r.want("report.status", "inconclusive", "worklist.total", "1", "worklist.nextOffset", "null",
		"worklist.items.0.at", "rate.py:1", "worklist.items.0.diff", "~-|     if total == 0:", "worklist.items.0.leads.0", r.at("report.decisions.0.id"),
		"worklist.items.0.callers.#", "1", "worklist.items.0.callers.0.at", "app/report.py:5", "worklist.items.0.moreCallers", "true")
	r.want("report.map.functions.0.name", "rate")
	a.call("preview", `{}`).want("map.functions.0.name", "rate")
	a.call("verify", `{%s}`, claim).want("evidence.0.content", "null", "evidence.0.endLine", "2")
	a.call("review", `{"judge": "static"}`).want("worklist", "null")
	connect(t, Options{Repo: dir}, supports).call("review", `{}`).want("worklist", "null")
}

func TestWorklistPagesHoldEachFunctionOnce(t *testing.T) {
	const functions = 60
	source := func(step int) (text string) {
		for i := range functions {
			text += fmt.Sprintf("def f%d(x):\n    return x + %d\n\n\n", i, step)
		}
		return text
	}
	dir := committed(t, "many.py", source(1))
	write(t, dir, "many.py", source(2))
	a := keyless(t, dir)
	page := a.call("review", `{}`)
	snapshot, seen, items := page.at("report.snapshot"), map[string]bool{}, 0
	for {
		n, _ := strconv.Atoi(page.at("worklist.items.#"))
		for i := range n {
			seen[page.at(fmt.Sprintf("worklist.items.%d.symbol", i))] = true
		}
		if items += n; page.at("worklist.nextOffset") == "null" {
			break
		}
		page = a.call("review", `{"offset": %s, "snapshot": %q}`, page.at("worklist.nextOffset"), snapshot).want("report", "null")
	}
	if len(seen) != functions || items != functions {
		t.Errorf("the pages hold %d items and %d functions, want %d", items, len(seen), functions)
	}
	a.refused("past the end", "review", `{"offset": %d}`, functions)
	write(t, dir, "many.py", source(3))
	a.refused("start again", "review", `{"offset": 25, "snapshot": %q}`, snapshot)
}

func TestVerifyRepeatsOnlyWhatTheAgentLacks(t *testing.T) {
	dir := changed(t)
	a := connect(t, Options{Repo: dir}, supports)
	a.call("evidence", `{"places": ["rate", "rate.py:2"]}`).want("places.0.evidence.1.content", "~len(runs)", "places.1.evidence.1.content", "null")
	a.call("verify", `{%s}`, claim).want("evidence.1.content", "null", "evidence.1.endLine", "5", "cut.omitted.0", "~already have")
	if !strings.Contains(fmt.Sprint(a.judge.Requests()), "len(runs)") {
		t.Error("the judge must still get all the evidence")
	}
	write(t, dir, "app/report.py", strings.ReplaceAll(caller, "runs", "builds"))
	a.call("verify", `{%s}`, claim).want("evidence.0.content", "null", "evidence.1.content", "~len(builds)")
}

func TestEvidenceAnswersThePlacesThatItCan(t *testing.T) {
	a := connect(t, Options{Repo: changed(t)}, supports)
	a.call("evidence", `{"places": ["rates", "rate"]}`).want("places.0.evidence.1.content", "~len(runs)", "failed.0", "~rate.py:rate")
	a.refused("nothing is spelt nearly so", "evidence", `{"places": ["quotient"]}`)
}

func TestUsesOfTheOldNameAreCallers(t *testing.T) {
	dir := committed(t, "rate.py", guarded, "app/report.py", caller)
	write(t, dir, "rate.py", strings.Replace(unguarded, "def rate", "def share", 1))
	keyless(t, dir).call("review", `{}`).want("worklist.items.0.callers.0.at", "app/report.py:5", "worklist.items.0.callers.0.code", "~len(runs)",
		"report.map.functions.0.name", "share", "report.map.functions.0.callers.0.path", "app/report.py")
}
