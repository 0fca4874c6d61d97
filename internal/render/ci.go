package render

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// The formats for CI systems hold only the findings that count. They use nothing
// that a saved report lacks, so merge writes what review would have written.

const (
	toolName = "Tracecheck"
	homePage = "https://github.com/tracecheck/tracecheck"
	// maxLinked is how many other places a finding points at.
	maxLinked = 20
)

// bySeverity picks a format's word for the impact of d. Proofs, whose impact
// nobody judged, are at the top.
func bySeverity(d verify.Decision, high, other, low string) string {
	switch {
	case d.Basis == verify.Static || d.Impact == verify.High:
		return high
	case d.Impact == verify.Low:
		return low
	}
	return other
}

// Identity stays the same when lines move or the change renames the file.
func Identity(d verify.Decision) string { return cmp.Or(d.Fingerprint, d.ID) }

// shownAt is where a format puts d: on the edit that caused it, if it has one,
// since forges show nothing outside the diff. A deleted file has no line to use.
func shownAt(d verify.Decision) link {
	if atCause(d) {
		return link{path: d.Cause.Path, start: d.Cause.Line, end: d.Cause.Line}
	}
	// An empty range is shown on the line after its gap.
	return link{path: d.Path, start: d.Range.Start, end: max(d.Range.Start, d.Range.End)}
}

func atCause(d verify.Decision) bool { return d.Cause != nil && !d.Cause.Deleted }

// claim is d's hypothesis, with its own place if it is shown at another.
func claim(d verify.Decision) string {
	if !atCause(d) {
		return d.Sentence()
	}
	if text, ok := placed(d); ok {
		return text
	}
	return fmt.Sprintf("At `%s:%d`: %s", d.Path, d.Range.Start, d.Sentence())
}

var here = regexp.MustCompile(` (here)[ .,:?]`)

// placed puts the place of a break for the "here" in its sentence, which beside
// the cause would read as that line. It reports whether there was one.
func placed(d verify.Decision) (string, bool) {
	text := d.Sentence()
	at := here.FindStringSubmatchIndex(text)
	if d.Cause == nil || at == nil {
		return text, false
	}
	return fmt.Sprintf("%sat `%s:%d`%s", text[:at[2]], d.Path, d.Range.Start, text[at[3]:]), true
}

// suggestible reports whether d's fix can be applied with a click: all of it is
// visible, and it would not write a redaction over a secret.
func suggestible(d verify.Decision) bool {
	return d.Fix != nil && !atCause(d) && Block(d.Fix.Text) == d.Fix.Text && !strings.Contains(d.Fix.Text, secrets.Marker)
}

// fixLabel introduces d's fix in a format that has no field for one.
func fixLabel(d verify.Decision) string {
	r := d.Fix.Range
	if r.Len() > 1 {
		return fmt.Sprintf("Suggested fix for lines %d-%d:", r.Start, r.End)
	}
	return fmt.Sprintf("Suggested fix for line %d:", r.Start)
}

// howToDismiss is a sentence for [Prose].
func howToDismiss(id string) string {
	return "To dismiss it, run `tracecheck resolve " + id + " --false --share --report FILE` with this run's JSON report, " +
		"and commit `" + logbook.SharedPath + "` to the base branch."
}

// paragraphs is what a comment on d says, each part escaped by show. It leaves
// out probabilities, with which the same comment would differ from push to push.
func paragraphs(d verify.Decision, show func(string) string) []string {
	var out []string
	for _, text := range []string{claim(d), d.Verification, howToDismiss(ShortID(d.ID))} {
		if text != "" {
			out = append(out, show(text))
		}
	}
	return out
}

// markdownComment is the body of a comment on d.
func markdownComment(d verify.Decision) string {
	return inert(strings.Join(paragraphs(d, Prose), "\n\n"))
}

// link is another place that bears on a finding.
type link struct {
	path       string
	start, end int
	label      string
}

// links lists the places that d concerns, then the evidence that its judge read
// outside the function.
func links(d verify.Decision) []link {
	var out []link
	if atCause(d) {
		out = append(out, link{d.Path, d.Range.Start, d.Range.Start, "broken here"})
	}
	add := func(l link) {
		known := slices.ContainsFunc(out, func(o link) bool { return o.path == l.path && l.start <= o.start && o.start <= l.end })
		if !known && l.start > 0 && len(out) < maxLinked && (l.path != d.Path || l.start != d.Range.Start) {
			out = append(out, l)
		}
	}
	for _, p := range d.Related {
		add(link{p.Path, p.Line, p.Line, "also concerned"})
	}
	for _, c := range d.Cites {
		add(link{c.Path, c.Line, c.Line, "evidence"})
	}
	for _, round := range d.Rounds {
		for _, p := range round.Added {
			if p.Role != packets.Implementation && p.Role != packets.Baseline {
				add(link{p.Path, p.StartLine, max(p.StartLine, p.EndLine), string(p.Role)})
			}
		}
	}
	return out
}
