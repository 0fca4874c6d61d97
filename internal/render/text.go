package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// ReportText writes a review the way a compiler would.
func ReportText(r *report.Report, s Style) string {
	var b strings.Builder
	writeList(&b, s.Unsure("incomplete")+"  ", byCause(r.Limitations))
	for _, g := range groups(r) {
		if g.title != "" {
			b.WriteString(s.Bold(g.title) + "\n\n")
		}
		for _, d := range g.decisions {
			writeDecision(&b, d, r.Trace != "", s)
		}
		if g.hidden > 0 {
			fmt.Fprintf(&b, "%s\n\n", s.Faint(fmt.Sprintf("and %d more, in --json", g.hidden)))
		}
	}
	if r.Quality != nil {
		b.WriteString(QualityText(*r.Quality, s) + "\n")
	}
	for _, q := range r.PacketQualities {
		b.WriteString(s.Bold(Line(strings.Join(q.ChangedPaths, ", "))) + "\n" + QualityText(q.Evaluation, s) + "\n")
	}
	writeMap(&b, r.Map, s)
	writeList(&b, s.Faint("dismissed")+"  ", dismissedRows(r))
	writeGaps(&b, r.Coverage, s)
	writeList(&b, s.Faint("note")+"  ", notes(r.Notes, r.Suppressed))
	if r.Trace != "" && slices.ContainsFunc(r.Decisions, func(d verify.Decision) bool { return !d.Hidden() }) {
		writeList(&b, s.Faint("in a browser")+"  ", []string{"tracecheck trace view " + r.Trace})
	}
	paint := s.Good
	switch r.Status {
	case report.NeedsAttention:
		paint = s.Bad
	case report.Inconclusive:
		paint = s.Unsure
	}
	head, rest, _ := strings.Cut(Line(Summary(r)), " · ")
	b.WriteString(paint(head) + " · " + rest + "\n")
	return b.String()
}

// byCause says once what a report says of each packet that a failure touched.
// The coverage rows name the files.
func byCause(limitations []string) []string {
	var lines []string
	said := map[string]bool{}
	for _, line := range limitations {
		if rest, ok := strings.CutPrefix(line, "Review incomplete for packet "); ok {
			_, rest, _ = strings.Cut(rest, ": ")
			rest, _, _ = strings.Cut(rest, " Not judged: ")
			cause, quality := strings.CutPrefix(rest, "quality was not assessed: ")
			switch {
			case !quality:
				line = "Not all of the change was judged: " + cause
			case said["Not all of the change was judged: "+cause]:
				line = "Quality was not assessed, for the same reason."
			default:
				line = "Quality was not assessed: " + cause
			}
		}
		if !said[line] {
			said[line], lines = true, append(lines, line)
		}
	}
	return lines
}

// dismissedRows names what was dismissed, with the id that takes it back.
func dismissedRows(r *report.Report) []string {
	var rows []string
	all := dismissed(r)
	for _, d := range all[:min(len(all), shownLeads)] {
		row := fmt.Sprintf("%s:%d  %s  %s", d.Path, d.Range.Start, d.Check, ShortID(d.ID))
		if d.Kind == packets.Proposed {
			row += "  " + d.Hypothesis // its words may not be those that were dismissed
		}
		rows = append(rows, row)
	}
	if len(all) > len(rows) {
		rows = append(rows, fmt.Sprintf("and %d more, in --json", len(all)-len(rows)))
	}
	return rows
}

func writeList(b *strings.Builder, prefix string, lines []string) {
	for _, line := range lines {
		b.WriteString(prefix + Line(line) + "\n")
	}
	if len(lines) > 0 {
		b.WriteString("\n")
	}
}

func writeGaps(b *strings.Builder, coverage []collect.Coverage, s Style) {
	rows, hidden := gapRows(coverage)
	for _, row := range rows {
		paint := s.Unsure
		if row.State == collect.Skipped {
			paint = s.Faint
		}
		fmt.Fprintf(b, "%s  %s (%s)\n", paint(fmt.Sprintf("%-7s", row.State)), Line(row.Path), Line(string(row.Reason)))
	}
	if hidden > 0 {
		fmt.Fprintf(b, "%s  and %d more, in --json\n", s.Faint("skipped"), hidden)
	}
	if len(rows) > 0 {
		b.WriteString("\n")
	}
}

func writeDecision(b *strings.Builder, d verify.Decision, logged bool, s Style) {
	paint := s.Unsure
	if d.Fails() && d.Counts() {
		paint = s.Bad
	}
	fmt.Fprintf(b, "%s  %s  %s  %s\n", s.Bold(fmt.Sprintf("%s:%d", Line(d.Path), d.Range.Start)),
		paint(Line(grade(d))), Line(d.Check), s.Faint(Line(ShortID(d.ID))))

	lines := siteLines(d)
	width := len(fmt.Sprint(d.Range.Start + len(lines) - 1))
	gutter := func(number string) string { return s.Faint(fmt.Sprintf("  %*s |", width, number)) + " " }
	for i, line := range lines {
		b.WriteString(gutter(fmt.Sprint(d.Range.Start+i)) + codeLine(line) + "\n")
	}
	if d.Range.Len() > len(lines) {
		b.WriteString(gutter("") + s.Faint("…") + "\n")
	}
	claim := Line(d.Sentence() + judgment(d))
	indent, carets := underline(d, lines)
	if indent+carets+len(claim) > 110 && carets > 0 {
		fmt.Fprintf(b, "%s%*s%s\n", gutter(""), indent, "", paint(strings.Repeat("^", carets)))
		carets = 0
	}
	if carets > 0 {
		claim = strings.Repeat(" ", indent) + paint(strings.Repeat("^", carets)) + " " + claim
	}
	b.WriteString(gutter("") + claim + "\n")

	for _, f := range facts(d, logged) {
		value := strings.TrimSpace(Line(f.place) + "  " + codeLine(f.code) + Line(f.text))
		for i, line := range f.block {
			if i > 0 {
				value += "\n" + strings.Repeat(" ", 24)
			}
			indent := strings.TrimSuffix(f.block[0], strings.TrimLeft(f.block[0], " \t"))
			value += Line(strings.ReplaceAll(strings.TrimPrefix(line, indent), "\t", "    "))
		}
		fmt.Fprintf(b, "  %s%s\n", s.Faint(fmt.Sprintf("%-22s", f.label)), value)
	}
	b.WriteString("\n")
}

// codeLine shows source at a known width, so that carets line up beneath it.
func codeLine(line string) string {
	if !strings.HasSuffix(line, "…") {
		line = shorten(line)
	}
	return Line(strings.ReplaceAll(line, "\t", "    "))
}

// underline places carets under a one-line quote.
func underline(d verify.Decision, lines []string) (indent, carets int) {
	quote := strings.TrimSpace(d.Quote)
	if len(lines) != 1 || quote == "" || len(lines[0]) > shownWidth {
		return 0, 0
	}
	at := d.Column - 1
	if at < 0 || at > len(lines[0]) || !strings.HasPrefix(lines[0][at:], quote) {
		if at = strings.Index(lines[0], quote); at < 0 {
			return 0, 0
		}
	}
	return ansi.StringWidth(codeLine(lines[0][:at])), ansi.StringWidth(codeLine(quote))
}
