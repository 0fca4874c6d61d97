package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/assess"
)

const reviewScopePrefix = "review:"

// QualityScope is the scope of a review of one packet. It names the baseline
// and not the checkout, so evaluations compare across machines.
func QualityScope(base string) string { return reviewScopePrefix + base }

// CompareQuality compares a report's quality with an earlier evaluation, or
// notes why it cannot. It replaces the report's Quality and Notes rather than
// write through them, so r may be a shallow copy of a shared report.
func (r *Report) CompareQuality(previous assess.Evaluation) {
	note := func(text string) { r.Notes = append(slices.Clip(r.Notes), text) }
	switch {
	case len(r.PacketQualities) > 0:
		note("Quality was not compared: this review has several packets, whose scores are never merged.")
		return
	case r.Quality == nil:
		note("Quality was not compared: this review assessed none.")
		return
	}
	if base, ok := strings.CutPrefix(previous.Scope, reviewScopePrefix); ok && base != r.Base {
		note(fmt.Sprintf("The earlier review had another base (%.8s), so its scores are of a different change.", base))
		previous.Scope = r.Quality.Scope
	}
	compared := assess.Compare(previous, *r.Quality)
	for _, warning := range compared.Warnings[min(len(r.Quality.Warnings), len(compared.Warnings)):] {
		note(warning)
	}
	r.Quality = &compared
}
