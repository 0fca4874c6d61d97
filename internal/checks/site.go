package checks

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

const (
	noSymbol = "<anonymous-or-module>"
	// leadLines bounds the range of a lead, a standalone one aside.
	leadLines = 14
	// quoteBytes bounds a quote of whole lines, and the text that was removed.
	quoteBytes = 2000
	// statementLines is the longest top-level statement that serves as a scope.
	statementLines = 80
)

// site is a finding on its way to being a candidate.
type site struct {
	packets.Candidate
	check   *Check
	file    *File
	finding Finding
}

// describe fills in every site's candidate.
func (r *run) describe(change *collect.Change) {
	slices.SortStableFunc(r.sites, func(a, b *site) int {
		return cmp.Or(strings.Compare(a.file.Path, b.file.Path), a.finding.Range.Start-b.finding.Range.Start,
			a.finding.Node.StartByte()-b.finding.Node.StartByte())
	})
	type key struct{ path, check, owner, quote, detail string }
	bySymbol, byFunction := map[key]int{}, map[key]int{}
	numbered := map[key]map[syntax.Node]ordinals{}
	counted := map[key][]syntax.Node{}
	for _, s := range r.sites {
		if k := (key{path: s.file.Path, check: s.check.ID}); s.check.Counted != nil {
			counted[k] = append(counted[k], s.finding.Node)
		}
	}
	for _, s := range r.sites {
		s.locate()
		if s.fillText(); change.Sendable(s.Path) {
			s.fillLine()
		}
		quote := collapse(s.Quote)
		inFile, inFunction := key{s.Path, s.Check, s.Symbol, quote, s.Detail}, key{s.Path, s.Check, s.Qualified, quote, s.Detail}
		n := ordinals{bySymbol[inFile], byFunction[inFunction]}
		bySymbol[inFile]++
		byFunction[inFunction]++
		if k := (key{path: s.Path, check: s.Check}); s.check.Counted != nil {
			if numbered[k] == nil {
				numbered[k] = countSites(s.file.New.Tree, s.check.Counted, counted[k])
			}
			n = numbered[k][s.finding.Node]
		}
		parts := []string{s.Path, s.Symbol, s.Check, quote}
		if s.Detail != "" {
			parts = append(parts, s.Detail)
		}
		s.ID = digest.Of([]any{digest.Of(parts), n.inFile})[:24]
		s.Ordinal = n.inFunction
		s.Fingerprint = s.FingerprintAt(s.BasePath())
	}
}

// ordinals counts the earlier sites with the same quote.
type ordinals struct{ inFile, inFunction int }

// countSites numbers the wanted sites among all of a file's, whether the change
// touches those or not, so that an id does not depend on what else changed.
func countSites(tree *syntax.File, isSite func(syntax.Node) bool, wanted []syntax.Node) map[syntax.Node]ordinals {
	skipped := unrelatedFunctions(tree.Outline(), wanted)
	found := map[syntax.Node]ordinals{}
	bySymbol, byFunction := map[[2]string]int{}, map[[2]string]int{}
	tree.Root().Walk(func(n syntax.Node) bool {
		if skipped[n] {
			return false
		}
		if isSite(n) {
			symbol, qualified := symbolOf(tree.Outline().Around(n))
			quote := secrets.Screen(collapse(n.Text())).String()
			inFile, inFunction := [2]string{symbol, quote}, [2]string{qualified, quote}
			found[n] = ordinals{bySymbol[inFile], byFunction[inFunction]}
			bySymbol[inFile]++
			byFunction[inFunction]++
		}
		return true
	})
	return found
}

// unrelatedFunctions returns the functions that hold no other, and share no name
// with any that holds one of the nodes. Their bodies need not be parsed.
func unrelatedFunctions(outline *syntax.Outline, nodes []syntax.Node) map[syntax.Node]bool {
	symbols, fullNames := map[string]bool{}, map[string]bool{}
	for _, n := range nodes {
		symbol, qualified := symbolOf(outline.Around(n))
		symbols[symbol], fullNames[qualified] = true, true
	}
	unrelated := map[syntax.Node]bool{}
	for _, f := range outline.Functions {
		symbol, qualified := symbolOf(&f)
		unrelated[f.Node] = !symbols[symbol] && !fullNames[qualified]
		if f.Parent != nil {
			unrelated[f.Parent.Node] = false
		}
	}
	return unrelated
}

func collapse(text string) string { return strings.Join(strings.Fields(text), " ") }

func symbolOf(f *syntax.Function) (symbol, qualified string) {
	if f == nil {
		return noSymbol, ""
	}
	return cmp.Or(f.Name, noSymbol), f.Qualified
}

// locate sets where the candidate is, and what sort it is.
func (s *site) locate() {
	file, finding := s.file, s.finding
	s.Candidate = packets.Candidate{
		Kind: s.check.Kind, Check: s.check.ID, Path: file.Path, PreviousPath: file.PreviousPath, Range: finding.Range,
		Related: finding.Related, Cause: finding.Cause, Rank: cmp.Or(finding.Rank, s.check.Rank), Detail: finding.Detail,
	}
	if finding.Unproven {
		s.Kind = packets.Lead
	} else if s.Kind == packets.Proven {
		s.Rank = 1
	}
	if s.Kind != packets.Screen && !s.check.Standalone {
		s.Range.End = min(s.Range.End, s.Range.Start+leadLines-1)
	}
	function := finding.function
	switch {
	case function != nil || s.Kind == packets.Screen || file.New.Tree == nil:
	case finding.Node.Ok():
		function = file.New.Tree.Outline().Around(finding.Node)
	default:
		function = file.functionOf(s.Range, finding.Removed)
	}
	s.Symbol, s.Qualified = symbolOf(function)
	s.Scope = s.Range
	if function = unit(function); function != nil {
		s.Scope = collect.Range{Start: function.DocStart, End: function.End}
	} else if finding.Node.Ok() {
		for n := finding.Node; n.Parent().Ok() && Span(n).Len() <= statementLines; n = n.Parent() {
			s.Scope = Span(n)
		}
	}
	if function != nil && finding.Removed.Ok() && s.Scope.Overlaps(s.Range) {
		s.Range = collect.Range{Start: max(s.Range.Start, s.Scope.Start), End: min(s.Range.End, s.Scope.End)}
	}
	s.Scope = collect.Range{Start: min(s.Scope.Start, s.Range.Start), End: max(s.Scope.End, s.Range.End)}
}

// functionOf picks the function for a range, which may straddle its edge when
// it stands for a removal.
func (f *File) functionOf(r collect.Range, removed syntax.Node) *syntax.Function {
	first, last := f.New.unitAt(r.Start), f.New.unitAt(r.End)
	if first != last && removed.Ok() {
		if twin := f.Old.unitAt(removed.Line()); twin == nil {
			return nil
		} else if first == nil || last != nil && last.Qualified == twin.Qualified {
			return last
		}
	}
	return first
}

var quoted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|'[^']*'`) })

// fillLine keeps the line around a quote, since a saved report has no excerpts.
func (s *site) fillLine() {
	const maxBytes = 300
	if s.Kind == packets.Screen || s.Range.Len() != 1 {
		return
	}
	if line, _, _ := s.file.New.quote(s.Range, syntax.Node{}); line != s.Quote && len(line) <= maxBytes {
		s.LineText = line
	}
}

// fillText sets the candidate's text, with secrets hidden.
func (s *site) fillText() {
	finding, lines := s.finding, s.Range
	if s.Kind == packets.Screen {
		lines = s.file.trim(lines)
		if finding.function != nil {
			lines.Start = finding.function.Node.Slot(lang.Name, lang.Parameters, lang.Body).Line()
		}
		lines.End = lines.Start
	}
	var secret, removedSecret bool
	s.Quote, s.Column, secret = s.file.New.quote(lines, finding.Node)
	if lines.Start != s.Range.Start {
		s.Column = 0
	}
	if finding.Removed.Ok() {
		s.Removed, _, removedSecret = s.file.Old.quote(Span(finding.Removed), finding.Removed)
		s.Removed = shorten(s.Removed)
	} else if finding.removedLines.Len() > 0 {
		s.Removed, _, removedSecret = s.file.Old.quote(finding.removedLines, syntax.Node{})
	}
	hide := func(text string) string {
		if s.Kind == packets.Screen {
			return text
		}
		if secret || removedSecret {
			// Out of its line, a password is just a string.
			text = quoted().ReplaceAllString(text, `"…"`)
		}
		return secrets.Screen(text).String()
	}
	s.Hypothesis, s.Verification = hide(finding.Hypothesis), hide(finding.Reproduce)
}

// quote returns n's text, or else that of the lines, with its column from 1.
// Where the lines hold a secret it quotes them from the redacted file, since
// only the whole file shows that a line is part of a private key.
func (v *Version) quote(lines collect.Range, n syntax.Node) (text string, column int, secret bool) {
	redacted, _ := v.redacted()
	secret = !slices.Equal(clip(redacted, lines), clip(v.lines, lines))
	if n.Ok() && !secret && n.EndLine() <= lines.End {
		return n.Text(), n.Column() + 1, false
	}
	text = strings.Join(clip(redacted, lines), "\n")
	column = len(text) - len(strings.TrimLeft(text, " \t")) + 1
	return shorten(strings.TrimRight(text[column-1:], " \t\n")), column, secret
}

func shorten(text string) string {
	if len(text) <= quoteBytes {
		return text
	}
	return strings.ToValidUTF8(text[:quoteBytes], "")
}
