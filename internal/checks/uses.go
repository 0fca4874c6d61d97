package checks

import (
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
)

// ReportUses records one finding for a symbol at the first of its uses, with
// them all as related places. Those that a comment silences are reported apart,
// so that they hide no others.
func (p *Pass) ReportUses(uses []xref.Use, describe func([]xref.Use) Finding) {
	silenced, open := p.splitSilenced(uses)
	for _, group := range append(silenced, open) {
		if len(group) > 0 {
			p.reportTogether(group, describe(group))
		}
	}
}

// splitSilenced groups the uses that each honoured comment speaks for. One at a
// file's first use also speaks for the file's other uses, such as the import,
// except those that are newer than it.
func (p *Pass) splitSilenced(uses []xref.Use) (silenced [][]xref.Use, open []xref.Use) {
	type silencer struct {
		*comment
		group int
	}
	comments, first := map[string][]*comment{}, map[string]silencer{}
	for _, use := range uses {
		path := use.Source.Path
		_, seen := comments[path]
		if !seen {
			if comments[path] = nil; containsFold(use.Source.File.Root().Text(), directive) && p.Open(path) != nil {
				comments[path] = p.Open(path).comments(p.DistrustNewSuppressions)
			}
		}
		s := site{Candidate: packets.Candidate{Range: Span(use.Node)}, finding: Finding{Node: use.Node}}
		i := slices.IndexFunc(comments[path], func(c *comment) bool { return c.Honoured && c.Check == p.check.ID && s.answersTo(c) })
		switch above, ok := first[path]; {
		case i >= 0:
			if !seen {
				first[path] = silencer{comments[path][i], len(silenced)}
			}
			silenced = append(silenced, []xref.Use{use})
		case ok && (above.Added || !p.Open(path).New.Changed(s.Range)):
			silenced[above.group] = append(silenced[above.group], use)
		default:
			open = append(open, use)
		}
	}
	return silenced, open
}

// reportTogether makes a proof a lead if the first use has a doubt.
func (p *Pass) reportTogether(uses []xref.Use, finding Finding) {
	for _, use := range uses {
		if place := (packets.Place{Path: use.Source.Path, Line: use.Line()}); !slices.Contains(finding.Related, place) {
			finding.Related = append(finding.Related, place)
		}
	}
	first := uses[0]
	// A lead needs a judge, so it stands where one may look.
	lead := first.Doubt != "" || p.check.Kind != packets.Proven
	if i := slices.IndexFunc(uses, func(use xref.Use) bool { return p.Change.Sendable(use.Source.Path) }); lead && i > 0 {
		first = uses[i]
	}
	finding.Node = first.Node
	if first.Doubt != "" && p.check.Kind == packets.Proven {
		finding.Unproven = true
		finding.Hypothesis += " This is not proven, as " + first.Doubt + "."
	}
	if file := p.Open(first.Source.Path); file != nil {
		if file.New.Changed(Span(first.Node)) {
			finding.Cause = nil
		}
		p.Report(file, finding)
	}
}

// Elsewhere words how many uses there are beyond the first, for a hypothesis.
func Elsewhere(uses []xref.Use) string {
	switch len(uses) {
	case 1:
		return ""
	case 2:
		return " and in 1 other place"
	}
	return fmt.Sprintf(" and in %d other places", len(uses)-1)
}

// Exercise says how to see a broken use of name fail.
func Exercise(use xref.Use, name string) string {
	if use.Source.File.Language.Has(lang.Unbuilt) {
		return fmt.Sprintf("Run the code in %s that uses `%s`.", use.Source.Path, name)
	}
	return fmt.Sprintf("Build %s, and see the error at `%s`.", use.Source.Path, name)
}

// Paths lists the changed files, which are parsed already.
func (p *Pass) Paths() []string {
	paths := make([]string, len(p.Change.Files))
	for i, f := range p.Change.Files {
		paths[i] = f.Path
	}
	return paths
}
