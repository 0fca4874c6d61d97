package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/question"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/packets"
)

// PlanText shows what a review would look at and spend.
func PlanText(p *report.Plan, s Style) string {
	var b strings.Builder
	against := ShortID(p.Base)
	if !strings.HasPrefix(p.BaseRef, against) {
		against = fmt.Sprintf("%s (%s)", Line(p.BaseRef), against)
	}
	fmt.Fprintf(&b, "%s against %s\n\n", s.Bold(Line(p.Root)), against)
	writeList(&b, s.Unsure("incomplete")+"  ", p.Limitations)

	for i, packet := range p.Packets {
		if i == shownRows {
			fmt.Fprintf(&b, "%s\n\n", s.Faint(fmt.Sprintf("and %s more, in --json", Count(len(p.Packets)-i, "packet"))))
			break
		}
		fmt.Fprintf(&b, "%s  %s\n", s.Bold(fmt.Sprintf("Packet %d", i+1)), s.Faint(Count(len(packet.CandidateIDs), "candidate")))
		for _, source := range packet.Sources {
			row := fmt.Sprintf("  %-10s  %s", source.Role, Line(source.Path))
			if source.Role != packets.Changed {
				row = s.Faint(row)
			}
			b.WriteString(row + "\n")
		}
		b.WriteString("\n")
	}

	counts := map[packets.Kind]int{}
	for _, c := range p.Candidates {
		if c.Hint {
			continue
		}
		if counts[c.Kind]++; c.Kind == packets.Screen || c.Kind == packets.Lead && counts[c.Kind] > shownLeads {
			continue
		}
		sentence := c.Hypothesis
		if c.Kind == packets.Lead {
			sentence = question.Of(sentence)
		}
		fmt.Fprintf(&b, "%s  %s  %s  %s\n  %s\n", s.Bold(fmt.Sprintf("%s:%d", Line(c.Path), c.Range.Start)),
			s.Unsure(string(c.Kind)), Line(c.Check), s.Faint(ShortID(c.ID)), Line(sentence))
	}
	if hidden := counts[packets.Lead] - shownLeads; hidden > 0 {
		b.WriteString(s.Faint(fmt.Sprintf("and %s more, in --json", Count(hidden, "lead"))) + "\n")
	}
	if counts[packets.Lead]+counts[packets.Proven] > 0 {
		b.WriteString("\n")
	}

	writeMap(&b, p.Map, s)
	writeGaps(&b, p.Coverage, s)
	writeList(&b, s.Faint("note")+"  ", notes(p.Notes, p.Suppressed))
	if len(p.Coverage) > 0 {
		fmt.Fprintf(&b, "%s · %d proven, %s, %s\n", coverageSummary(p.Coverage, "to review"),
			counts[packets.Proven], Count(counts[packets.Lead], "lead"), Count(counts[packets.Screen], "screen"))
	}
	b.WriteString(estimateLine(p) + "\n")
	return b.String()
}

func estimateLine(p *report.Plan) string {
	e := p.Estimate
	if e.MaxRequests == 0 {
		return "A review would send no request."
	}
	span := func(least, most string) string { return strings.Join(slices.Compact([]string{least, most}), " to ") }
	requests := Count(e.MaxRequests, "request")
	if e.Requests != e.MaxRequests {
		requests = fmt.Sprintf("%d to %s", e.Requests, requests)
	}
	line := fmt.Sprintf("%s, about %s tokens", requests, span(thousands(e.Tokens), thousands(e.MaxTokens)))
	if e.MaxDollars > 0 {
		line += ", " + span(dollars(e.Dollars), dollars(e.MaxDollars))
	}
	if p.Judge.Name == report.NoJudge {
		return "With Jev, a review would take " + line + ". Nothing was sent."
	}
	if by := p.Proposer; by != nil {
		return "With " + Line(cmp.Or(by.Model, by.Name)) + ", a review would take " + line + ". Nothing was sent."
	}
	return "A review would take " + line + ". Nothing was sent."
}

func thousands(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%dk", (n+500)/1000)
}
