package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/verify"
)

// Summary is a report in one line of raw text: what was found, how much was
// reviewed, by whom and at what cost.
func Summary(r *report.Report) string {
	parts := []string{outcome(r)}
	if len(r.Coverage) > 0 {
		verb := "reviewed"
		if r.Judge.Name == report.NoJudge || r.Judge.Name == report.StaticJudge {
			verb = "checked"
		}
		parts = append(parts, coverageSummary(r.Coverage, verb))
	}
	switch r.Judge.Name {
	case report.NoJudge:
		parts = append(parts, "no judge")
	case report.StaticJudge:
		parts = append(parts, "proofs only")
	default:
		if len(r.Models) > 0 {
			parts = append(parts, strings.Join(r.Models, ", "))
			if r.Proposer != nil && r.Proposer.AlsoJudged {
				parts[len(parts)-1] += ", as proposer and judge"
			}
		}
		parts = append(parts, Count(r.Usage.Requests, "request"))
		if tokens := r.Usage.InputTokens + r.Usage.OutputTokens; r.Proposer != nil && tokens > 0 {
			parts = append(parts, thousands(tokens)+" tokens")
		}
	}
	if r.Usage.Cost > 0 {
		parts = append(parts, dollars(r.Usage.Cost))
	}
	return strings.Join(append(parts, fmt.Sprintf("%.1f s", float64(r.Usage.ElapsedMs)/1000)), " · ")
}

func outcome(r *report.Report) string {
	var parts []string
	add := func(n int, text string) {
		if n > 0 {
			parts = append(parts, text)
		}
	}
	findings, priorities := len(r.Findings()), r.Priorities()
	switch {
	case findings > 0:
		parts = append(parts, Count(findings, "finding"))
	case priorities > 0:
	case r.PacketCount == 0 && r.Status != report.Inconclusive:
		parts = append(parts, "Nothing reviewed")
	case r.Status == report.Inconclusive:
		parts = append(parts, "Inconclusive")
	default:
		parts = append(parts, "No findings")
	}
	add(priorities, Count(priorities, "quality concern"))
	undecided, unjudged, old := len(r.Undecided()), len(leads(r)), len(preexisting(r))
	waived := len(dismissed(r))
	rejected := len(r.Where(func(d verify.Decision) bool { return d.Status == verify.NotSupported }))
	add(undecided, fmt.Sprintf("%d undecided", undecided))
	add(unjudged, Count(unjudged, "unjudged lead"))
	add(rejected, Count(rejected, "claim")+" rejected")
	add(old, fmt.Sprintf("%d pre-existing", old))
	add(waived, fmt.Sprintf("%d dismissed", waived))
	add(len(r.Suppressed), Count(len(r.Suppressed), "suppression"))
	return strings.Join(parts, ", ")
}

// coverageSummary reads "4 of 5 files reviewed (1 with no code checks), 1 lockfile skipped".
func coverageSummary(rows []collect.Coverage, verb string) string {
	var kinds []string
	counts, full, depths := map[string]int{}, 0, map[lang.Depth]int{}
	for _, row := range rows {
		if row.State == collect.Full && lang.Of(row.Path).IsSource() {
			depths[lang.Depth(row.Depth)]++
		}
		kind := string(row.Reason) + " " + string(row.State)
		switch row.State {
		case collect.Full:
			full++
			continue
		case collect.Partial:
			kind = "in part"
		case collect.Failed:
			kind = "failed"
		}
		if row.State == collect.Skipped && row.Reason == collect.ReasonOtherShard {
			kind = "in other shards"
		}
		if counts[kind]++; counts[kind] == 1 {
			kinds = append(kinds, kind)
		}
	}
	text := fmt.Sprintf("%d of %s %s", full, Count(len(rows), "file"), verb)
	var shallow []string
	if n := depths[lang.Outline]; n > 0 {
		shallow = append(shallow, fmt.Sprintf("%d in outline only", n))
	}
	if n := depths[lang.Text]; n > 0 {
		shallow = append(shallow, fmt.Sprintf("%d with no code checks", n))
	}
	if shallow != nil {
		text += " (" + strings.Join(shallow, ", ") + ")"
	}
	for _, kind := range kinds {
		n := counts[kind]
		if noun, _, _ := strings.Cut(kind, " "); n > 1 && slices.Contains([]string{"lockfile", "symlink", "submodule"}, noun) {
			kind = noun + "s" + kind[len(noun):]
		}
		text += fmt.Sprintf(", %d %s", n, kind)
	}
	return text
}

func dollars(amount float64) string {
	if amount > 0 && amount < 0.00005 {
		return "<$0.0001"
	}
	return fmt.Sprintf("$%.4f", amount)
}

// shownRows bounds a list of paths.
const shownRows = 20

// gapRows lists the paths that were not reviewed in full, those that should
// have been first, and counts the skipped ones that it leaves out.
func gapRows(rows []collect.Coverage) (shown []collect.Coverage, hidden int) {
	var skipped []collect.Coverage
	for _, row := range rows {
		if row.State == collect.Skipped {
			skipped = append(skipped, row)
		} else if row.State != collect.Full {
			shown = append(shown, row)
		}
	}
	hidden = max(0, len(skipped)-shownRows)
	return append(shown, skipped[:len(skipped)-hidden]...), hidden
}

// suppressionNote describes a suppression that the change wrote.
func suppressionNote(s report.Suppression) string {
	note := fmt.Sprintf("This change suppresses %s at %s:%d: %s", s.Check, s.Path, s.Line, cmp.Or(s.Reason, "no reason given"))
	if !s.Honoured {
		note += " (not honoured)"
	}
	return note
}

// notes is a document's notes and the suppressions that its change added.
func notes(plain []string, suppressed []report.Suppression) []string {
	var out []string
	for _, s := range suppressed {
		if s.Added {
			out = append(out, suppressionNote(s))
		}
	}
	return append(out, plain...)
}
