package checks

import (
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
)

// ReportUses records one finding for a symbol at the first of its uses, with
// them all as related places. A proof becomes a lead if that use has a doubt.
func (p *Pass) ReportUses(uses []xref.Use, finding Finding) {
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
	if language := use.Source.File.Language; language == syntax.Python || language == syntax.JavaScript {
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
