package propose

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/internal/mechanism"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// answer is what the model said of one unit.
type answer struct {
	Model   string  `json:"model"`
	Claims  []claim `json:"claims,omitempty"`
	Dropped int     `json:"dropped,omitempty"`
}

// keyOf covers all that is sent for a unit, but for line numbers, the other
// units, the hints, and the commits' subjects, which every push adds to.
func (p *Plan) keyOf(u *unit) string {
	parts := []string{p.info.Name, p.info.Endpoint, p.info.Model, instructions(), p.Task, p.Guidance, p.Context}
	for _, e := range slices.Concat(u.diff, u.context) {
		shifted := e
		shifted.StartLine, shifted.Changed, shifted.Removed = 0, slices.Clone(e.Changed), slices.Clone(e.Removed)
		for i := range shifted.Changed {
			shifted.Changed[i].Start -= e.StartLine
			shifted.Changed[i].End -= e.StartLine
		}
		for i := range shifted.Removed {
			shifted.Removed[i].Above -= e.StartLine
		}
		parts = append(parts, e.Path, shifted.Listing())
	}
	return digest.Of(parts)
}

// shift moves the claims in a unit's own file by some lines.
func (u *unit) shift(lines int) answer {
	a := u.answer
	a.Claims = slices.Clone(a.Claims)
	for i := range a.Claims {
		if a.Claims[i].Path == u.screen.Path {
			a.Claims[i].Line += lines
		}
	}
	return a
}

// remember counts lines from the unit's start, so that an answer moves with it.
func (p *Plan) remember(u *unit) { p.opts.Store.Save(u.key, u.shift(-u.screen.Scope.Start)) }

// recall gives a unit its stored answer, if each claim in that still has its quote.
func (p *Plan) recall(u *unit) bool {
	if u.key = p.keyOf(u); !p.opts.Store.Load(u.key, &u.answer) {
		u.answer = answer{}
		return false
	}
	u.answer, u.cached = u.shift(u.screen.Scope.Start), true
	for i, c := range u.answer.Claims {
		if u.answer.Claims[i], u.cached = p.place(c, []*unit{u}); !u.cached {
			u.answer = answer{}
			break
		}
	}
	return u.cached
}

// finding is enough of a supported claim to know it again.
type finding struct {
	Fingerprint string `json:"fingerprint"`
	Quote       string `json:"quote"`
	Mechanism   string `json:"mechanism"`
	Sentence    string `json:"sentence"`
}

func findingsKey(path string) string { return digest.Of([]string{"findings", path}) }

// Remember stores the proposed findings among decisions, so that a later request
// can name them.
func Remember(store Store, decisions []verify.Decision) {
	byPath := map[string][]finding{}
	for _, d := range decisions {
		if d.Kind == packets.Proposed && d.Status == verify.Supported {
			byPath[d.Path] = append(byPath[d.Path], finding{d.Fingerprint, d.Quote, d.Detail, d.Hypothesis})
		}
	}
	for path, findings := range byPath {
		store.Save(findingsKey(path), findings)
	}
}

// earlier returns the findings on a unit's lines that were reported or dismissed
// before. A shared dismissal holds only a fingerprint, so each line and
// mechanism is tried against it.
func (p *Plan) earlier(u *unit) (known []packets.Candidate) {
	path, scope := u.screen.Path, u.screen.Scope
	file, err := p.Finder.File(path)
	if err != nil || file.PastEnd(scope.End) != nil {
		return nil
	}
	var findings []finding
	p.opts.Store.Load(findingsKey(path), &findings)
	dismissed := p.opts.Dismissed(p.Finder.Digest(path, scope.End))
	for line := max(scope.Start, 1); line <= scope.End && len(findings)+len(dismissed) > 0; line++ {
		for _, f := range findings {
			if f.Quote != strings.TrimSpace(file.Clean[line-1]) {
				continue
			}
			if c := p.candidate(path, line, f.Mechanism); c.Fingerprint == f.Fingerprint {
				c.Hypothesis = f.Sentence
				known, dismissed = append(known, c), slices.DeleteFunc(dismissed, func(d string) bool { return d == c.Fingerprint })
			}
		}
		for _, label := range mechanism.Labels() {
			if len(dismissed) == 0 {
				break
			}
			if c := p.candidate(path, line, label); slices.Contains(dismissed, c.Fingerprint) {
				c.Hypothesis = "The team has dismissed this."
				known = append(known, c)
			}
		}
	}
	return known
}
