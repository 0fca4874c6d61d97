package hook

import (
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/review"
)

// disclose tells the user of each comment that is not yet known, or that now
// silences something else. It returns the keys of all, which survive moved lines.
func (r *Result) disclose(event Event, silencers []review.Silencer, known []string) (keys []string) {
	const maxReasonBytes = 200
	for _, s := range silencers {
		c := s.Comment
		text := fmt.Sprintf("a new comment at %s silences %s, with the reason %q.", place(c.Path, c.Line), c.Check, clip.Text(render.Line(c.Reason), maxReasonBytes))
		parts := []string{c.Path, c.Check, c.Reason}
		for _, hidden := range s.Silenced {
			text, parts = text+" It hides: "+claim(hidden), append(parts, hidden.Fingerprint)
		}
		key := digest.Of(parts)
		if keys = append(keys, key); slices.Contains(known, key) {
			continue
		}
		if r.ToUser = append(r.ToUser, text); event.LoopCount < maxStops {
			r.ToRelay = append(r.ToRelay, text)
		}
	}
	return keys
}
