package viewer

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/reasoning"
)

// An Overview is what the page of a review or a verification says first.
type Overview struct {
	// Findings holds the ids of the decisions' nodes, the most pressing first.
	Findings []string `json:"findings"`
	// Gaps say what was not reviewed.
	Gaps []string `json:"gaps,omitempty"`
	// Concerns are those of the review of quality.
	Concerns []string `json:"concerns,omitempty"`
	Notes    []string `json:"notes,omitempty"`
}

// header holds the fields that a page shows of a stored report.
type header struct {
	Status             string
	PacketCount        int
	Models             []string
	Limitations, Notes []string
	Judge              struct{ Name string }
	Coverage           []struct{ Path, State, Reason string }
	Usage              struct{ Cost float64 }
	Quality            quality
	PacketQualities    []struct{ Evaluation quality }
}

type quality struct {
	Priorities []struct{ Metric, Reason, Suggestion string }
}

// summarise gives a page of decisions its overview, and a title that holds now.
func summarise(page *Page, note *reasoning.Note) {
	var h header
	_ = json.Unmarshal(note.Payload, &h) // the decisions are still worth showing
	o := &Overview{Findings: ranked(page.Nodes), Gaps: h.Limitations, Notes: h.Notes}
	for _, row := range h.Coverage {
		switch {
		case row.State == "partial":
			o.Gaps = append(o.Gaps, row.Path+" was reviewed only in part.")
		case row.State == "failed":
			o.Gaps = append(o.Gaps, fmt.Sprintf("%s was not reviewed (%s).", row.Path, row.Reason))
		case row.State == "skipped" && row.Reason != "other-shard":
			o.Notes = append(o.Notes, fmt.Sprintf("%s was skipped (%s).", row.Path, row.Reason))
		}
	}
	priorities := h.Quality.Priorities
	for _, q := range h.PacketQualities {
		priorities = append(priorities, q.Evaluation.Priorities...)
	}
	for _, p := range priorities {
		o.Concerns = append(o.Concerns, strings.TrimSpace(p.Metric+": "+p.Reason+" "+p.Suggestion))
	}
	page.Overview, page.Title = o, headline(page.Nodes, o, h)

	_, subject, _ := strings.Cut(note.Text, ": ")
	if note.Kind != "review" {
		subject = "a verification"
	}
	parts := []string{subject, map[string]string{"none": "no judge", "static": "proofs only"}[h.Judge.Name], strings.Join(h.Models, ", ")}
	if h.Usage.Cost > 0 {
		parts = append(parts, fmt.Sprintf("$%.4f", max(h.Usage.Cost, 0.0001)))
	}
	page.Summary = strings.Join(slices.DeleteFunc(append(parts, page.SessionID), func(part string) bool { return part == "" }), " · ")
}

func headline(nodes []Node, o *Overview, h header) string {
	count := map[string]int{}
	for _, n := range nodes {
		if n.Finding != nil {
			count[n.Finding.Group]++
		}
	}
	var parts []string
	add := func(n int, one, many string) {
		if n == 1 {
			parts = append(parts, "1 "+one)
		} else if n > 1 {
			parts = append(parts, fmt.Sprint(n, " ", many))
		}
	}
	add(count["finding"], "finding", "findings")
	add(len(o.Concerns), "quality concern", "quality concerns")
	if len(parts) == 0 {
		parts = []string{"No findings"}
		if h.Status == "inconclusive" || count["undecided"] > 0 || len(o.Gaps) > 0 {
			parts = []string{"Inconclusive"}
		} else if h.PacketCount == 0 && len(o.Findings) == 0 {
			parts = []string{"Nothing reviewed"}
		}
	}
	add(count["undecided"], "undecided", "undecided")
	add(count["lead"], "unjudged lead", "unjudged leads")
	add(count["dismissed"], "dismissed", "dismissed")
	return strings.Join(parts, ", ")
}
