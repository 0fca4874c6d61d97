package checks

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// SyntaxError is the id of the check that finds files which no longer parse.
const SyntaxError = "syntax-error"

// NewGrammarError returns the first line at which a file's grammar fails, if the
// file is new or parsed before, or else 0. That is no proof: a grammar can lag
// behind its language.
func (f *File) NewGrammarError(cache *syntax.Cache) int {
	before, after := f.Old.Tree, f.New.Tree
	if errors.Is(f.refusal, errUnreliable) {
		before, after = cache.Parse(f.BasePath(), f.Before), cache.Parse(f.Path, f.After)
	}
	if after == nil || f.Before != "" && (before == nil || before.HasErrors()) {
		return 0
	}
	if after.HasErrors() {
		return firstError(after.Root()).Line()
	}
	// A file's errors leave out those of its folded bodies.
	for _, e := range f.edits() {
		if e.Function != nil && e.Function.Node.HasError() && (e.Twin == nil || !e.Twin.Node.HasError()) {
			return firstError(e.Function.Node).Line()
		}
	}
	return 0
}

// firstError descends to the innermost node that holds n's first error.
func firstError(n syntax.Node) syntax.Node {
	for child := range n.AllChildren() {
		if child.HasError() {
			return firstError(child)
		}
	}
	return n
}

// withoutBroken returns a view of the change that lacks the files with a proven
// syntax error, so that no name counts as removed from one.
func (r *run) withoutBroken(change *collect.Change) *collect.Change {
	broken := map[string]bool{}
	for _, s := range r.sites {
		if s.check.ID == SyntaxError && !s.finding.Unproven {
			broken[s.file.Path] = true
		}
	}
	rest := *change
	rest.Files = slices.DeleteFunc(slices.Clone(change.Files), func(f collect.File) bool { return broken[f.Path] })
	return &rest
}

// settleSyntax keeps a syntax error from causing other findings, since the tree
// of a broken file says nothing sure. It returns the files whose error is only
// a lead, and notes those whose grammar fails with no finding.
func (r *run) settleSyntax(cache *syntax.Cache) (unparsed map[string]bool) {
	unparsed, broken := map[string]bool{}, map[string]bool{}
	for _, s := range r.sites {
		if s.check.ID == SyntaxError {
			broken[s.file.Path], unparsed[s.file.Path] = true, s.finding.Unproven
		}
	}
	r.sites = slices.DeleteFunc(r.sites, func(s *site) bool {
		f := &s.finding
		touches := func(test func(path string) bool) bool {
			return (f.Node.Ok() || f.Removed.Ok()) && (test(s.file.Path) || slices.ContainsFunc(f.Related, func(p packets.Place) bool { return test(p.Path) }))
		}
		if s.check.Kind == packets.Proven && !f.Unproven && touches(func(path string) bool { return unparsed[path] }) {
			f.Unproven, f.Hypothesis = true, f.Hypothesis+" This is not proven, as a file has a syntax error."
		}
		return !s.check.rule && touches(func(path string) bool { return broken[path] && !unparsed[path] })
	})
	for _, file := range r.files {
		if r.proofOnly[file.Path] || broken[file.Path] || file.New.Tree == nil {
			continue
		}
		if line := file.NewGrammarError(cache); line > 0 {
			r.notes = append(r.notes, fmt.Sprintf("%s has syntax at line %d that Tracecheck cannot read, so the checks can miss defects there.", file.Path, line))
		}
	}
	return unparsed
}
