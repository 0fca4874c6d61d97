package changemap

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// How much a task shows, in lines. It is less than a proposer gets, since an
// agent can open the file.
const (
	wholeTask                = 40
	taskAbove, taskBelow     = 10, 8
	callerAbove, callerBelow = 4, 2
)

// maxLeftBehind is how many uses of a function's old name or signature a task quotes.
const maxLeftBehind = 3

// Task is a changed function, or a hunk outside any, for an agent to judge.
type Task struct {
	At     string `json:"at"`
	Symbol string `json:"symbol,omitempty"`
	// Leads has the ids of the proofs and leads that lie in it, or that its change caused.
	Leads []string `json:"leads,omitempty"`
	// Diff is in the form of [packets.Evidence.Listing].
	Diff        string       `json:"diff"`
	Callers     []TaskCaller `json:"callers,omitempty"`
	MoreCallers bool         `json:"moreCallers,omitempty"`
	Tests       []string     `json:"tests,omitempty"`
	// Shown holds the excerpts behind Diff and Callers.
	Shown []packets.Evidence `json:"-"`
}

// TaskCaller is a use of a task's function, with the lines around it.
type TaskCaller struct {
	At     string `json:"at"`
	Symbol string `json:"symbol,omitempty"`
	ByName bool   `json:"byName,omitempty"`
	Code   string `json:"code"`
}

// Worklist is a change's claims, for an agent to read in a model's place.
type Worklist struct {
	Change *collect.Change
	Finder *evidence.Finder
	Claims []verify.Claim
}

// Page returns at most limit tasks from offset on, likeliest first, and how many
// there are in all.
func (w Worklist) Page(offset, limit int) (tasks []Task, total int) {
	type entry struct {
		verify.Claim
		leads []string
		rank  float64
	}
	stated := map[string][]packets.Candidate{}
	var candidates []packets.Candidate
	for _, c := range w.Claims {
		if candidates = append(candidates, c.Candidate); c.Candidate.Kind != packets.Screen && !c.Candidate.Hint {
			stated[c.Candidate.Path] = append(stated[c.Candidate.Path], c.Candidate)
		}
	}
	behind := leftBehind(w.Change, candidates)
	var entries []entry
	for _, c := range w.Claims {
		if c.Candidate.Kind != packets.Screen {
			continue
		}
		e := entry{Claim: c, rank: c.Candidate.Rank}
		for _, lead := range stated[c.Candidate.Path] {
			if c.Candidate.Scope.Overlaps(lead.Range) {
				e.leads, e.rank = append(e.leads, lead.ID), max(e.rank, 1+lead.Rank)
			}
		}
		entries = append(entries, e)
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.rank, a.rank) })
	offset = min(offset, len(entries))
	for _, e := range entries[offset:min(offset+limit, len(entries))] {
		t := w.task(e.Claim, e.leads)
		for _, c := range behind[e.Candidate.ID] {
			w.addLeftBehind(&t, c)
		}
		tasks = append(tasks, t)
	}
	return secrets.Scrub(tasks), len(entries)
}

func (w Worklist) task(c verify.Claim, leads []string) Task {
	at := func(path string, line int) string { return fmt.Sprintf("%s:%d", path, line) }
	site := c.Candidate
	t := Task{At: at(site.Path, site.Range.Start), Symbol: site.Qualified, Leads: leads, MoreCallers: slices.Contains(c.Unseen, evidence.UnseenCallers)}
	code := slices.DeleteFunc(slices.Clone(c.Evidence), func(e packets.Evidence) bool { return e.Role != packets.Implementation })
	t.Shown = w.Finder.Trim(site, code, evidence.Edits(code, taskAbove, taskBelow), wholeTask)
	var parts []string
	for _, e := range t.Shown {
		parts = append(parts, e.Listing())
	}
	t.Diff = strings.Join(parts, "\n...\n")
	for _, e := range c.Evidence {
		switch {
		case e.Tier == packets.Aside || e.Line == 0:
		case e.Role == packets.Test:
			t.Tests = append(t.Tests, at(e.Path, e.Line))
		case e.Role == packets.Caller:
			e = e.Crop(collect.Range{Start: e.Line - callerAbove, End: e.Line + callerBelow})
			t.Callers, t.Shown = append(t.Callers, TaskCaller{at(e.Path, e.Line), e.Symbol, e.Link == packets.ByName, e.Listing()}), append(t.Shown, e)
		}
	}
	return t
}

// addLeftBehind counts the places that still use the task's function as it was among its callers.
func (w Worklist) addLeftBehind(t *Task, c packets.Candidate) {
	if !slices.Contains(t.Leads, c.ID) {
		t.Leads = append(t.Leads, c.ID)
	}
	for i, place := range usesOf(c) {
		at := fmt.Sprintf("%s:%d", place.Path, place.Line)
		switch {
		case slices.Contains(t.Tests, at), slices.ContainsFunc(t.Callers, func(known TaskCaller) bool { return known.At == at }):
		case i >= maxLeftBehind || !w.Change.Sendable(place.Path):
			t.MoreCallers = true
		case lang.IsTest(place.Path):
			t.Tests = append(t.Tests, at)
		default:
			if e, ok := w.Finder.Cut(place.Path, collect.Range{Start: place.Line - callerAbove, End: place.Line + callerBelow}, packets.Caller); ok {
				t.Callers, t.Shown = append(t.Callers, TaskCaller{At: at, ByName: c.Kind != packets.Proven, Code: e.Listing()}), append(t.Shown, e)
			}
		}
	}
}
