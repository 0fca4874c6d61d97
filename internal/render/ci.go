package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/logbook"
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

// byImpact picks a format's word for the impact of d.
func byImpact(d verify.Decision, high, other, low string) string {
	switch d.Impact {
	case verify.High:
		return high
	case verify.Low:
		return low
	}
	return other
}

// bySeverity is [byImpact] with proofs, whose impact nobody judged, at the top.
func bySeverity(d verify.Decision, high, other, low string) string {
	if d.Basis == verify.Static {
		return high
	}
	return byImpact(d, high, other, low)
}

// lastLine is where d ends. An empty range is shown on the line after its gap.
func lastLine(d verify.Decision) int { return max(d.Range.Start, d.Range.End) }

// identity stays the same when lines move or the change renames the file.
func identity(d verify.Decision) string { return cmp.Or(d.Fingerprint, d.ID) }

// howToDismiss is a sentence for [Prose].
func howToDismiss(id string) string {
	return "To dismiss it, run `tracecheck resolve " + id + " --false --share --report FILE` with this run's JSON report, " +
		"and commit `" + logbook.SharedPath + "` to the base branch."
}

// paragraphs is what a comment on d says, each part escaped by show. It leaves
// out probabilities, with which the same comment would differ from push to push.
func paragraphs(d verify.Decision, show func(string) string) []string {
	var out []string
	for _, text := range []string{d.Hypothesis, d.Verification, howToDismiss(ShortID(d.ID))} {
		if text != "" {
			out = append(out, show(text))
		}
	}
	return out
}

// markdownComment is the body of a comment on d.
func markdownComment(d verify.Decision) string { return strings.Join(paragraphs(d, Prose), "\n\n") }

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
