package render

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/verify"
)

// ReportMarkdown writes a review for a pull request comment or an agent.
func ReportMarkdown(r *report.Report) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Tracecheck\n\n**%s** · %s\n", r.Status, Markdown(Summary(r)))
	if r.Trace != "" {
		fmt.Fprintf(&b, "\nThe reasoning: %s, or %s in a browser\n", Code("tracecheck trace show "+r.Trace), Code("tracecheck trace view"))
	}
	writeBullets(&b, "Incomplete review", r.Limitations)
	if r.Quality != nil {
		b.WriteString("\n## Quality dimensions\n\n" + QualityMarkdown(*r.Quality))
	}
	if len(r.PacketQualities) > 0 {
		b.WriteString("\n## Packet broad reviews\n")
	}
	for _, q := range r.PacketQualities {
		fmt.Fprintf(&b, "\n### %s\n\n%s", Markdown(strings.Join(q.ChangedPaths, ", ")), QualityMarkdown(q.Evaluation))
	}
	all := groups(r)
	if len(all) > 0 {
		b.WriteString("\n## Source-anchored findings\n")
	}
	for _, g := range all {
		if g.title != "" {
			fmt.Fprintf(&b, "\n**%s**\n", g.title)
		}
		for _, d := range g.decisions {
			writeMarkdownDecision(&b, d, r.Trace != "")
		}
		if g.hidden > 0 {
			fmt.Fprintf(&b, "\nAnd %d more, in `--json`.\n", g.hidden)
		}
	}
	if lines := MapMarkdown(r.Map); lines != "" {
		b.WriteString("\n## Map of the change\n\n" + lines)
	}
	writeBullets(&b, "Notes", notes(r.Notes, r.Suppressed))
	rows, hidden := gapRows(r.Coverage)
	if len(rows) > 0 {
		b.WriteString("\n## Coverage gaps\n\n")
	}
	for _, row := range rows {
		fmt.Fprintf(&b, "- %s: %s (%s)\n", Code(row.Path), row.State, Markdown(string(row.Reason)))
	}
	if hidden > 0 {
		fmt.Fprintf(&b, "- and %d more skipped, in `--json`\n", hidden)
	}
	return b.String()
}

func writeBullets(b *strings.Builder, heading string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(b, "\n## %s\n\n", heading)
	}
	for _, line := range lines {
		b.WriteString("- " + Prose(line) + "\n")
	}
}

func writeMarkdownDecision(b *strings.Builder, d verify.Decision, logged bool) {
	fmt.Fprintf(b, "\n### %s · %s · %s · %s\n\n", Code(fmt.Sprintf("%s:%d", d.Path, d.Range.Start)),
		Markdown(grade(d)), Markdown(d.Check), Code(ShortID(d.ID)))
	lines := siteLines(d)
	for i, line := range lines {
		lines[i] = shorten(line)
	}
	b.WriteString(Prose(d.Sentence()) + Markdown(judgment(d)) + "\n\n" + Fence(strings.Join(lines, "\n")) + "\n")
	for _, f := range facts(d, logged) {
		b.WriteString("- " + f.label + ":")
		for _, code := range []string{f.place, f.code} {
			if code != "" {
				b.WriteString(" " + Code(strings.ReplaceAll(code, "\t", " ")))
			}
		}
		if f.text != "" {
			b.WriteString(" " + Prose(f.text))
		}
		if b.WriteString("\n"); f.block != nil {
			b.WriteString("\n" + Fence(strings.Join(f.block, "\n")) + "\n")
		}
	}
}
