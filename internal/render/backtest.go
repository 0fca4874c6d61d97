package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/tracecheck/tracecheck/internal/backtest"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/judge"
)

// BacktestEstimate says what a run would spend, and where code would go.
func BacktestEstimate(e backtest.Estimate) string {
	cost := "The price is not known."
	if e.MaxDollars > 0 {
		cost = fmt.Sprintf("That is about %s to %s.", dollars(e.Dollars), dollars(e.MaxDollars))
	}
	text := fmt.Sprintf("Estimate for %s: %d to %d requests, and %d to %d input tokens. %s\n",
		Count(e.Pending, "case"), e.Requests, e.MaxRequests, e.Tokens, e.MaxTokens, cost)
	if e.Kept > 0 {
		text += fmt.Sprintf("An earlier run finished %d more.\n", e.Kept)
	}
	return text + "Redacted code from the history goes to " + Line(strings.Join(e.Destinations, " and ")) + ".\n"
}

// BacktestSample lists the cases that a run would review.
func BacktestSample(s backtest.Sample, style Style) string {
	var b strings.Builder
	for _, c := range bugsFirst(s.Cases) {
		writeCase(&b, c, style.Bold(string(c.Kind)), style)
	}
	for _, note := range s.Notes {
		b.WriteString(Line(note) + "\n")
	}
	return b.String()
}

// Backtest shows each bug's fix beside what its review said, and then the figures.
func Backtest(r *backtest.Report, style Style) string {
	var b strings.Builder
	for _, c := range bugsFirst(r.Cases) {
		switch word := caseOutcome(c); word {
		case "quiet":
		case "found", "named":
			writeCase(&b, c, style.Good(word), style)
		default:
			writeCase(&b, c, style.Unsure(word), style)
		}
	}
	for i, line := range backtestFigures(r) {
		if i == 0 {
			line = style.Bold(line)
		}
		b.WriteString(line + "\n")
	}
	for _, note := range slices.Concat(r.Notes, r.Limitations) {
		b.WriteString(style.Faint("- "+Line(note)) + "\n")
	}
	return b.String()
}

// bugsFirst orders cases for a reader: bugs that were found, other bugs, and the rest.
func bugsFirst(cases []backtest.Case) []backtest.Case {
	order := []string{"named", "found", "missed", "failed", "noisy", "quiet"}
	return slices.SortedStableFunc(slices.Values(cases), func(a, b backtest.Case) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), slices.Index(order, caseOutcome(a))-slices.Index(order, caseOutcome(b)))
	})
}

func caseOutcome(c backtest.Case) string {
	switch {
	case !c.Scored():
		return "failed"
	case c.Named:
		return "named"
	case c.Found:
		return "found"
	case c.Kind == backtest.Bug:
		return "missed"
	case len(c.Review.Reported()) > 0:
		return "noisy"
	}
	return "quiet"
}

func writeCase(b *strings.Builder, c backtest.Case, word string, style Style) {
	fmt.Fprintf(b, "%s  %s\n", word, commitLine(c.Commit))
	if c.Fix != nil {
		fmt.Fprintf(b, "  bug at    %s\n  fixed by  %s\n", defectPlace(c), commitLine(c.Fix.Commit))
		for line := range strings.Lines(c.Fix.Diff) {
			if line[0] == '+' || line[0] == '-' {
				b.WriteString("    " + style.Faint(Block(strings.TrimSuffix(line, "\n"))) + "\n")
			}
		}
	}
	switch {
	case c.Failure != "":
		b.WriteString("  " + Line(c.Failure) + "\n")
	case c.Review == nil:
	case len(c.Review.Reported()) == 0:
		b.WriteString("  we said   nothing\n")
	default:
		for _, f := range c.Review.Reported() {
			fmt.Fprintf(b, "  we said   %s:%d  %s (%s)\n", Line(f.Path), f.Range.Start, Line(f.Hypothesis), findingRemark(c, f))
		}
	}
	b.WriteString("\n")
}

func commitLine(c backtest.Commit) string {
	return Line(fmt.Sprintf("%.8s %s %s", c.ID, c.Date, c.Subject))
}

func defectPlace(c backtest.Case) string {
	var lines []string
	for _, at := range c.Defect {
		lines = append(lines, fmt.Sprint(at.Line))
	}
	return Line(c.Defect[0].Path) + ":" + strings.Join(slices.Compact(lines), ",")
}

func findingRemark(c backtest.Case, f backtest.Finding) string {
	text := Line(f.Check)
	if f.Support > 0 && f.Support < 1 {
		text += fmt.Sprintf(", %.2f", f.Support)
	}
	switch {
	case f.NamesFix():
		text += "; names what the fix repaired"
	case f.Names != nil:
		text += "; touches the bug, but is about something else"
	case f.Touches:
		text += "; touches the bug"
	case c.Kind == backtest.Bug:
		text += "; elsewhere"
	}
	return text
}

// backtestFigures gives the headline, and then the other figures.
func backtestFigures(r *backtest.Report) []string {
	lines := []string{"No bug was scored."}
	if r.Bugs > 0 {
		lines[0] = fmt.Sprintf("Found %d of %s: %.0f%%, with a 95%% interval of %.0f%% to %.0f%%.",
			r.Found, Count(r.Bugs, "bug"), 100**r.Recall.Value, 100*r.Recall.Low, 100*r.Recall.High)
	}
	if r.Named != nil && r.Found > 0 {
		lines = append(lines, fmt.Sprintf("For %d of those, the judge says that a finding names what the fix repaired.", *r.Named))
	}
	if r.NoisePerCommit != nil {
		lines = append(lines, fmt.Sprintf("Noise: %.2f findings for an ordinary commit (%d in %s).", *r.NoisePerCommit, r.Noise, Count(r.Ordinary, "commit")))
	}
	if r.Failed > 0 {
		lines = append(lines, fmt.Sprintf("Left out, because they failed: %s. The same command tries them again.", Count(r.Failed, "case")))
	}
	last := fmt.Sprintf("%s · %s · seed %d", reviewer(r.Judge, r.Proposer, r.Gate), spent(r.Usage), r.Seed)
	if r.Resumed > 0 {
		last += fmt.Sprintf(" · %d from an earlier run", r.Resumed)
	}
	return append(lines, last)
}

func reviewer(j report.Judge, p *report.Proposer, gate float64) string {
	name := j.Model
	switch {
	case j.Name == report.NoJudge:
		return "proofs and leads, with no model"
	case j.Name == report.StaticJudge:
		return "proofs alone"
	case p != nil && !p.AlsoJudged:
		name = cmp.Or(p.Model, p.Name) + ", judged by " + name
	}
	return fmt.Sprintf("%s at gate %.2f", Line(name), gate)
}

func spent(u judge.Usage) string {
	cost := "no known cost"
	if u.Cost > 0 || u.Requests == 0 {
		cost = dollars(u.Cost)
	}
	took := (time.Duration(u.ElapsedMs) * time.Millisecond).Round(100 * time.Millisecond)
	return fmt.Sprintf("%s · %d tokens · %s · %s", Count(u.Requests, "request"), u.InputTokens+u.OutputTokens, cost, took)
}

// BacktestComparison shows two runs' figures, and each case on which they differ.
func BacktestComparison(c *backtest.Comparison) string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\treviewer\tfound\tnamed\tnoise\tspent")
	for i, run := range c.Runs {
		named := "-"
		if run.Named != nil {
			named = fmt.Sprint(*run.Named)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d in %d\t%s\n", [2]string{"first", "second"}[i],
			reviewer(run.Judge, run.Proposer, run.Gate), rateCell(run.Recall), named, run.Noise, run.Ordinary, spent(run.Usage))
	}
	fmt.Fprintln(table)
	for _, p := range c.Cases {
		var cells [2]string
		for i := range cells {
			switch {
			case p.Kind != backtest.Bug:
				cells[i] = Count(p.Findings[i], "finding")
			case p.Named[i]:
				cells[i] = "named"
			case p.Found[i]:
				cells[i] = "found"
			default:
				cells[i] = "missed"
			}
		}
		if p.Fix != nil {
			fmt.Fprintf(table, "%s -> %s\t%.8s, fixed by %s\n", cells[0], cells[1], Line(p.ID), commitLine(*p.Fix))
		} else if cells[0] != cells[1] {
			fmt.Fprintf(table, "%s -> %s\t%s\n", cells[0], cells[1], commitLine(p.Commit))
		}
	}
	_ = table.Flush() // a Builder cannot fail
	fmt.Fprintf(&b, "\nThe second run found %s that the first missed, and missed %d that it found (sign test, p = %.3f).\n", Count(c.Gained, "bug"), c.Lost, c.P)
	if c.Unmatched > 0 {
		fmt.Fprintf(&b, "Left out, because only one run scored them: %s.\n", Count(c.Unmatched, "case"))
	}
	return b.String()
}
