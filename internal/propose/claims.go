package propose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/internal/mechanism"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// Check is the check of every proposed claim.
const Check = "proposed"

// How much the judge is shown of a claim's function, in lines.
const (
	judgedFunction         = 60
	claimAbove, claimBelow = 22, 14
	// editReach is how far from a claim an edit in its function is still shown.
	editReach = 60
)

// place checks a claim's quote, and moves the claim to the line that has it. A
// quote of a removed line belongs to the line that now stands in its place.
func (p *Plan) place(c claim, units []*unit) (claim, bool) {
	if file, err := p.Finder.File(c.Path); err == nil {
		if lines, ok := file.Locate(c.Quote, c.Line); ok {
			if !lines.Contains(c.Line) || evidence.Squeeze(file.Clean[c.Line-1]) == "" {
				c.Line = lines.Start
			}
			return c, true
		}
	}
	var places []int
	want := evidence.Squeeze(c.Quote)
	for _, u := range units {
		for _, e := range u.diff {
			for _, r := range e.Removed {
				if e.Path == c.Path && want != "" && strings.Contains(evidence.Squeeze(r.Content), want) {
					places = append(places, min(r.Above, e.Range().End))
				}
			}
		}
	}
	if places = slices.Compact(places); len(places) != 1 {
		return c, false
	}
	c.Line, c.Fix = places[0], ""
	return c, true
}

// claims gives every unit's claims their evidence, and merges those that say the same.
func (p *Plan) claims(ctx context.Context) (claims []verify.Claim) {
	type owned struct {
		claim
		unit *unit
	}
	var all []owned
	for _, u := range p.units {
		for _, c := range u.answer.Claims {
			all = append(all, owned{c, u})
		}
	}
	slices.SortStableFunc(all, func(a, b owned) int { return cmp.Compare(b.Probability, a.Probability) })
	type site struct {
		packets.Place
		mechanism string
	}
	siteOf := func(c claim) site { return site{packets.Place{Path: c.Path, Line: c.Line}, c.Mechanism} }
	groups := map[site][]claim{}
	all = slices.DeleteFunc(all, func(o owned) bool {
		at := siteOf(o.claim)
		if slices.ContainsFunc(groups[at], func(kept claim) bool { return sameDefect(kept, o.claim) }) ||
			slices.ContainsFunc(p.noticed[o.Path], p.candidate(o.Path, o.Line, o.Mechanism).Repeats) {
			return true
		}
		groups[at] = append(groups[at], o.claim)
		return false
	})
	details := map[site][]string{}
	for at, group := range groups {
		// Numbers do not follow probabilities, which differ from run to run.
		slices.SortFunc(group, func(a, b claim) int { return strings.Compare(a.sentence(), b.sentence()) })
		details[at] = p.details(group)
	}
	for _, o := range all {
		at := siteOf(o.claim)
		i := slices.IndexFunc(groups[at], func(c claim) bool { return c.sentence() == o.sentence() })
		c := p.candidate(o.Path, o.Line, details[at][i])
		c.Hypothesis, c.Rank = o.sentence(), o.Probability
		c.Verification = "Write a test with that input, and run it before and after any fix."
		claims = append(claims, p.support(ctx, c, o.claim, o.unit))
	}
	return claims
}

// candidate identifies a claim by its line and mechanism alone, so that the same
// defect in other words is the same finding.
func (p *Plan) candidate(path string, line int, mechanism string) packets.Candidate {
	return candidateAt(p.Finder, path, p.files[path].PreviousPath, line, mechanism)
}

// Among reports whether one of the fingerprints is that of a proposed claim of
// c's kind of mistake, on the line where c starts.
func Among(fingerprints []string, finder *evidence.Finder, c packets.Candidate) bool {
	return len(fingerprints) > 0 && slices.ContainsFunc(mechanism.Of(c), func(label string) bool {
		return slices.Contains(fingerprints, candidateAt(finder, c.Path, c.PreviousPath, c.Range.Start, label).Fingerprint)
	})
}

func candidateAt(finder *evidence.Finder, path, previousPath string, line int, mechanism string) packets.Candidate {
	at := collect.Range{Start: line, End: line}
	c := packets.Candidate{
		Kind: packets.Proposed, Check: Check, Path: path, PreviousPath: previousPath,
		Symbol: "<anonymous-or-module>", Range: at, Scope: at, Detail: mechanism,
	}
	file, err := finder.File(path)
	if err != nil || file.PastEnd(line) != nil {
		return c.Identified()
	}
	text, first := file.Clean[line-1], 1
	c.Quote = clip.Text(strings.TrimSpace(text), maxClauseBytes)
	c.Column = len(text) - len(strings.TrimLeft(text, " \t")) + 1
	if fn := finder.Function(path, line); fn != nil {
		c.Symbol, c.Qualified, first = cmp.Or(fn.Name, c.Symbol), fn.Qualified, fn.Start
		c.Scope = collect.Range{Start: fn.DocStart, End: fn.End}
	}
	for _, earlier := range file.Clean[min(first, line)-1 : line-1] {
		if strings.TrimSpace(earlier) == strings.TrimSpace(text) {
			c.Ordinal++
		}
	}
	return c.Identified()
}

// support gives a claim its evidence: its own code as a diff, the change that
// caused it if that lies elsewhere, and the code that it names.
func (p *Plan) support(ctx context.Context, c packets.Candidate, said claim, u *unit) verify.Claim {
	claim := verify.Claim{Packet: u.packet, Digest: p.Finder.Digest(c.Path, said.Line)}
	want := evidence.Squeeze(said.Quote)
	if file, err := p.Finder.File(c.Path); err != nil {
		claim.Digest, c.Quote = "v1:"+u.key[:32], clip.Text(strings.TrimSpace(said.Quote), maxClauseBytes)
	} else if lines, ok := file.Locate(said.Quote, said.Line); ok {
		c.Fix = p.Finder.Fix(c.Path, lines, said.Quote, said.Fix)
	}
	claim.Evidence = p.home(c, u)
	for _, e := range claim.Evidence {
		for _, r := range e.Removed {
			if strings.Contains(evidence.Squeeze(r.Content), want) && !strings.Contains(evidence.Squeeze(e.Content), want) {
				c.Removed = said.Quote
			}
		}
	}
	if !u.screen.Scope.Overlaps(c.Range) || u.screen.Path != c.Path {
		for _, e := range u.diff {
			if !evidence.Shows(claim.Evidence, e) {
				claim.Evidence = append(claim.Evidence, e)
			}
		}
	}
	// The sentence names its own function as a matter of course.
	names := slices.DeleteFunc(evidence.NamesIn(c.Hypothesis), func(name string) bool { return strings.HasSuffix("."+name, "."+c.Symbol) })
	for _, e := range p.Finder.Named(ctx, c.Path, c.Range, slices.Concat(said.Needs, names), claim.Evidence) {
		if e.Role != packets.Dependency {
			e = e.Crop(collect.Range{Start: e.Line - claimAbove/2, End: e.Line + callerTail})
			claim.Unseen = []string{evidence.UnseenCallers}
		}
		claim.Evidence = append(claim.Evidence, e)
		line := collect.Range{Start: e.Line, End: e.Line}
		c.Cites = append(c.Cites, packets.Citation{
			Place: packets.Place{Path: e.Path, Line: e.Line}, Code: clip.Text(strings.TrimSpace(e.Crop(line).Content), maxClauseBytes),
		})
	}
	for i := range claim.Evidence {
		claim.Evidence[i].ID = fmt.Sprintf("e%d", i+1)
	}
	claim.Candidate = c
	return claim
}

// home cuts the code around a claim, marked with what the change did to it. The
// excerpt that holds the claim comes first.
func (p *Plan) home(c packets.Candidate, u *unit) []packets.Evidence {
	around := collect.Range{Start: c.Range.Start - claimAbove, End: c.Range.End + claimBelow}
	scope := c.Scope
	if scope.Len() == 1 {
		scope = around
	}
	whole, ok := p.Finder.Cut(c.Path, scope, packets.Implementation)
	if !ok {
		return u.diff
	}
	if whole.Symbol = c.Qualified; p.files[c.Path].Hunks != nil {
		f := p.files[c.Path]
		whole = evidence.Mark(whole, f, evidence.NewFile(f.BasePath(), f.Before))
	}
	code, wanted := []packets.Evidence{whole}, []collect.Range{around}
	if c.Scope.Len() == 1 {
		return code
	}
	for _, r := range evidence.Edits(code, 2, 2) {
		wanted = append(wanted, collect.Range{Start: max(r.Start, c.Range.Start-editReach), End: min(r.End, c.Range.End+editReach)})
	}
	code = p.Finder.Trim(c, code, slices.DeleteFunc(wanted, func(r collect.Range) bool { return r.Len() == 0 }), judgedFunction)
	if i := slices.IndexFunc(code, func(e packets.Evidence) bool { return e.Range().Contains(c.Range.Start) }); i > 0 {
		code = slices.Concat(code[i:i+1], code[:i], code[i+1:])
	}
	return code
}
