package mcpserver

import (
	"slices"

	"github.com/tracecheck/tracecheck/assess"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/verify"
)

const maxProveCommands = 10

type reviewReply struct {
	Cut      cut           `json:"cut,omitzero"`
	Cached   bool          `json:"cached"`
	Prove    []string      `json:"prove,omitempty"` // for the first findings
	Report   report.Report `json:"report"`
	Worklist *worklist     `json:"worklist,omitempty"`
}

// The standings of a decision, most important first.
const (
	finding = iota
	undecided
	setAside // dismissed or preexisting
	rejected
)

func standing(d verify.Decision) int {
	switch {
	case d.Status == verify.NotSupported:
		return rejected
	case !d.Counts():
		return setAside
	case d.Fails():
		return finding
	}
	return undecided
}

// byImportance orders decisions by their standing, and findings by their impact.
func byImportance(a, b verify.Decision) int {
	impacts := []verify.Impact{verify.High, verify.Medium, verify.UnknownImpact, verify.Low}
	if standing(a) != finding || standing(b) != finding {
		return standing(a) - standing(b)
	}
	return slices.Index(impacts, a.Impact) - slices.Index(impacts, b.Impact)
}

// withoutWorkings leaves out how a verdict was reached, which its trace tells.
func withoutWorkings(decisions []verify.Decision) {
	for i := range decisions {
		d := &decisions[i]
		d.Raw, d.Screening, d.Rounds = nil, nil, nil
	}
}

// replyWithReport orders a report and fits it in a reply. It writes through
// nothing that the report shares with others.
func replyWithReport(shared report.Report, cached bool, page *worklist) *reviewReply {
	reply := &reviewReply{Cached: cached, Report: shared, Worklist: page}
	r := &reply.Report
	r.Decisions, r.Coverage, r.PacketQualities = slices.Clone(r.Decisions), gapsFirst(r.Coverage), slices.Clone(r.PacketQualities)
	slices.SortStableFunc(r.Decisions, byImportance)
	slices.SortStableFunc(r.PacketQualities, func(a, b report.PacketQuality) int {
		return len(b.Evaluation.Priorities) - len(a.Evaluation.Priorities)
	})
	before := func(limit int) int {
		return len(r.Where(func(d verify.Decision) bool { return standing(d) < limit }))
	}
	for _, d := range r.Decisions[:min(before(undecided), maxProveCommands)] {
		reply.Prove = append(reply.Prove, proveCommand(d.ID))
	}

	reply.Cut.Rest = "For the whole report, review fewer paths or run: tracecheck review --json"
	if r.Trace != "" {
		reply.Cut.Rest = "tracecheck_trace with trace " + r.Trace + " pages through every decision, and with a decision's id shows all of it. " + reply.Cut.Rest
	}
	t := trim(reply, &reply.Cut)
	shorten(t, "rejected claims", &r.Decisions, before(rejected))
	t.drop("the raw answers and rounds of every decision", func() { withoutWorkings(r.Decisions) })
	t.drop("the metrics of each packet's quality", func() {
		for i := range r.PacketQualities {
			r.PacketQualities[i].Evaluation.Metrics = assess.Metrics{}
		}
	})
	shorten(t, "packet qualities with no priority", &r.PacketQualities, len(r.PacketQualities)-count(r.PacketQualities, hasNoPriority))
	shortenMap(t, &r.Map)
	shorten(t, "coverage rows", &r.Coverage, keptRows)
	shorten(t, "dismissed or preexisting decisions", &r.Decisions, before(setAside))
	shorten(t, "suppressions", &r.Suppressed, keptRows)
	shorten(t, "unreviewed candidates", &r.Unreviewed, keptRows)
	shorten(t, "notes", &r.Notes, keptRows)
	shorten(t, "limitations", &r.Limitations, keptRows)
	shorten(t, "undecided claims", &r.Decisions, before(undecided))
	shorten(t, "packet qualities with priorities", &r.PacketQualities, 1)
	shorten(t, "findings", &r.Decisions, 1)
	return reply
}

// shortenMap keeps the start of each list, where its riskiest entries are.
func shortenMap(t *trimmer, m *report.Map) {
	const kept = 5
	shorten(t, "functions of the map", &m.Functions, kept)
	shorten(t, "dependencies of the map", &m.Dependencies, kept)
	shorten(t, "public names of the map", &m.Names, kept)
	shorten(t, "tests of the map", &m.Tests, kept)
}

func hasNoPriority(q report.PacketQuality) bool { return len(q.Evaluation.Priorities) == 0 }

func count[T any](list []T, matches func(T) bool) (n int) {
	for _, item := range list {
		if matches(item) {
			n++
		}
	}
	return n
}
