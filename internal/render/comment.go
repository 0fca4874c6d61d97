package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/verify"
)

// DismissCommand starts a comment that dismisses a finding.
const DismissCommand = "/tracecheck dismiss"

const (
	// maxComment leaves room for a marker in the 65,536 characters that GitHub takes.
	maxComment = 55_000
	// maxSentence and maxFix keep a finding's own comment far below that.
	maxSentence = 2000
	maxFix      = 10_000
	maxItems    = 50
)

// Dismissal is a person's word, on a pull request, that a finding need not be fixed.
type Dismissal struct{ By, Reason string }

// Overview is what a pull request knows that its report does not. The maps are
// by [Identity].
type Overview struct {
	Inline     map[string]bool // the findings that have a comment of their own
	Dismissals map[string]Dismissal
	Ignored    []string // why commands had no effect
	Gone       int      // how many earlier findings are no longer found
}

// Ranked lists the findings, most pressing first.
func Ranked(r *report.Report) []verify.Decision {
	if all := groups(r); len(all) > 0 && all[0].title == "" {
		return all[0].decisions
	}
	return nil
}

// FindingComment is the body of a comment on d. elsewhere says that it is not
// shown on d's own line. A tag makes d's fix a suggestion, with that fence.
func FindingComment(d verify.Decision, elsewhere bool, tag string) string {
	var b strings.Builder
	said := d.Sentence()
	if elsewhere {
		said, _ = placed(d)
	}
	fmt.Fprintf(&b, "**%s** · %s · %s\n\n%s\n", Markdown(grade(d)), Markdown(d.Check), Code(ShortID(d.ID)), sentence(said))
	if elsewhere {
		lines := siteLines(d)
		for i, line := range lines {
			lines[i] = shorten(line)
		}
		fmt.Fprintf(&b, "\nAt %s:\n\n%s", placeOf(d), quotation(strings.Join(lines, "\n")))
	}
	b.WriteString("\n")
	for _, f := range facts(d, false) {
		if f.block == nil {
			b.WriteString(markdownFact(f) + "\n")
		}
	}
	switch fix := d.Fix; {
	case fix == nil || len(fix.Text) > maxFix:
	case tag != "" && suggestible(d) && !quickAction.MatchString(fix.Text):
		b.WriteString("\n" + strings.Replace(Fence(fix.Text), "\n", tag+"\n", 1))
	default:
		fmt.Fprintf(&b, "\nA possible fix, for lines %d-%d:\n\n%s", fix.Range.Start, fix.Range.End, quotation(fix.Text))
	}
	b.WriteString("\n<sub>Wrong, or meant? Reply " + Code(DismissCommand+" REASON") + ".</sub>")
	return inert(b.String())
}

func markdownFact(f fact) string {
	text := "- " + f.label + ":"
	for _, code := range []string{f.place, f.code} {
		if code != "" {
			text += " " + Code(strings.ReplaceAll(code, "\t", " "))
		}
	}
	if f.text != "" {
		text += " " + sentence(f.text)
	}
	return text
}

// GoneBanner is the line above a comment whose finding is gone.
func GoneBanner(head string) string {
	return "**No longer found**, as of " + Code(ShortID(head)) + "."
}

// DismissedBanner is the line above a comment whose finding is dismissed. The
// zero Dismissal is one from the repository.
func DismissedBanner(why Dismissal) string { return inert("**Dismissed** " + dismissalText(why)) }

func dismissalText(why Dismissal) string {
	if why.By == "" {
		return "in the repository."
	}
	return "by " + Code(why.By) + ": " + Prose(shorten(why.Reason))
}

// SummaryComment is the one comment that stands for the whole review.
func SummaryComment(r *report.Report, o Overview) string {
	var b strings.Builder
	verdict, cost, _ := strings.Cut(Summary(r), " · ")
	fmt.Fprintf(&b, "### Tracecheck: %s\n\n%s · commit %s\n", Markdown(verdict), Markdown(cost), Code(ShortID(r.Head)))
	list := func(title string, folded bool, items []string) {
		if len(items) == 0 {
			return
		}
		if more := len(items) - maxItems; more > 0 {
			items = append(items[:maxItems:maxItems], fmt.Sprintf("and %d more, in the JSON report", more))
		}
		text := "- " + strings.Join(items, "\n- ") + "\n"
		if folded {
			fmt.Fprintf(&b, "\n<details><summary>%s</summary>\n\n%s\n</details>\n", title, text)
		} else {
			fmt.Fprintf(&b, "\n**%s**\n\n%s", title, text)
		}
	}
	list("Gaps", false, gapLines(r))
	findings := Ranked(r)
	list("Findings", false, each(findings, listed))
	if slices.ContainsFunc(findings, func(d verify.Decision) bool { return !o.Inline[Identity(d)] }) {
		b.WriteString("\nTo dismiss one that has no comment of its own, write " + Code(DismissCommand+" ID REASON") + ".\n")
	}
	list("Dismissed", false, each(dismissed(r), func(d verify.Decision) string {
		return placeOf(d) + " · " + Code(ShortID(d.ID)) + " · " + dismissalText(o.Dismissals[Identity(d)])
	}))
	if o.Gone > 0 {
		b.WriteString("\nNo longer found: " + Count(o.Gone, "earlier finding") + ".\n")
	}
	list("Ignored", false, each(o.Ignored, sentence))
	if text := MapMarkdown(r.Map); text != "" {
		b.WriteString("\n**Map of the change**\n\n" + text)
	}
	for _, g := range groups(r) {
		if g.title != "" {
			list(g.title, true, each(g.decisions, listed))
		}
	}
	list("Notes", true, each(notes(r.Notes, r.Suppressed), sentence))
	text := inert(b.String())
	if len(text) > maxComment {
		// No code span crosses a line, so a cut between lines undoes no escape.
		text = text[:strings.LastIndexByte(text[:maxComment], '\n')+1] + "\nThis is cut short. The JSON report has everything.\n"
	}
	return text
}

func gapLines(r *report.Report) []string {
	lines := each(r.Limitations, sentence)
	rows, hidden := gapRows(r.Coverage)
	for _, row := range rows {
		lines = append(lines, fmt.Sprintf("%s: %s (%s)", Code(row.Path), Markdown(string(row.State)), Markdown(string(row.Reason))))
	}
	if hidden > 0 {
		lines = append(lines, fmt.Sprintf("and %d more skipped", hidden))
	}
	return lines
}

func listed(d verify.Decision) string {
	return placeOf(d) + " · " + Markdown(grade(d)) + " · " + Code(ShortID(d.ID)) + " · " + sentence(d.Sentence())
}

func placeOf(d verify.Decision) string { return Code(fmt.Sprintf("%s:%d", d.Path, d.Range.Start)) }

// sentence is [Prose] of a bounded length.
func sentence(s string) string { return Prose(clip.Text(s, maxSentence)) }

func each[T any](items []T, show func(T) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = show(item)
	}
	return out
}
