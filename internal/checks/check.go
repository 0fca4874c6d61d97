// Package checks turns a change into candidates: proofs, leads and screens.
//
// A [Check] is one declared value in a folder of its own, with its doc text and
// its fixtures; package all lists them. A check reads the change through a
// [Pass] and reports findings. [Run] does the rest: it gives each finding its
// id and scope, hides secrets, merges the leads on one site, applies
// suppressions and ranks what is left.
//
// Checks walk the parsed trees with the vocabulary of package code, which costs
// far less than compiling a query. Only a team's own rules use queries.
package checks

import (
	"context"
	"fmt"
	"iter"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is one kind of candidate, and how to find it.
type Check struct {
	ID   string
	Kind packets.Kind
	// Summary is one sentence that says what the check finds.
	Summary string
	// Doc says, in Markdown, when it fires and when it stays quiet.
	Doc string
	// Needs lists the roles that a language's table must have for the check to run.
	Needs []lang.Role
	// Families are those in which a fixture shows it to fire, and the only ones
	// that it runs on. Package all fills it in.
	Families []lang.Family
	// AnyText gives it every file instead, with a tree or without.
	AnyText bool
	// Tests lets it report in tests and fixtures too.
	Tests bool
	// Tampering marks a check for ways to make work look done, such as a skipped test.
	Tampering bool
	// Rank orders leads from 0 to 1, likeliest first. A finding may override it.
	Rank float64
	// Hint keeps its leads from people until a judge supports them. It is for a
	// check of which under about half the leads are worth a look: see docs/accuracy.md.
	Hint bool
	// Standalone keeps each of its leads whole: none is merged into another, folded
	// or cut short. Changing it on a released check brings dismissed leads back.
	Standalone bool
	// Counted, if set, tells the nodes that count towards a lead's ordinal, whether
	// or not they raise one. Ids and stored dismissals rest on it; nothing else does.
	Counted func(syntax.Node) bool
	Run     func(*Pass)

	rule bool // a team's rule or tool only adds leads, so it never merges
}

// Finding is what a check reports.
type Finding struct {
	// Node is the site. Without one, Range gives its lines.
	Node  syntax.Node
	Range collect.Range
	// Hypothesis is one falsifiable claim, with real names and no line numbers.
	Hypothesis string
	// Reproduce says how to see the defect happen.
	Reproduce string
	// Removed is the baseline's node whose removal raised the finding. With no
	// other site, the finding stands where that node was.
	Removed syntax.Node
	Related []packets.Place
	// Cause is the edit behind a broken use; see [Pass.CauseAt].
	Cause *packets.Cause
	Rank  float64
	// Unproven makes a proof's finding a lead.
	Unproven bool
	// Hint is [Check.Hint] for one finding, of a weaker form than the check's others.
	Hint bool
	// Detail tells apart a check's findings on one site, in their ids.
	Detail string

	function     *syntax.Function // when the finding is about all of one
	removedLines collect.Range
}

// Pass is one run of one check over a change. Passes run side by side.
type Pass struct {
	Input
	Context context.Context
	// Files holds the changed files that the check applies to. Those of an
	// AnyText check may have no trees, and may be deleted.
	Files []*File

	check *Check
	run   *run
	findings
}

// Report records a finding in a file.
func (p *Pass) Report(file *File, finding Finding) {
	switch {
	case finding.Node.Ok():
		finding.Range = Span(finding.Node)
	case finding.Range == (collect.Range{}):
		finding.Range = file.Gap(finding.Removed)
	}
	if p.check.Tests || !file.InTest(finding.Range.Start) {
		p.sites = append(p.sites, &site{check: p.check, file: file, finding: finding})
	}
}

// Notef tells the user of something that limited the check.
func (p *Pass) Notef(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// Open returns any file of the revision under review, changed or not, so that a
// finding can be reported in it. It returns nil for one that cannot be read.
func (p *Pass) Open(path string) *File {
	p.run.opening.Lock()
	defer p.run.opening.Unlock()
	if file, ok := p.run.byPath[path]; ok {
		return file
	}
	var file *File
	if text, err := p.Change.After.Read(path); err == nil {
		file = newFile(collect.File{Path: path, Before: text, After: text})
		file.parse(p.Cache)
	}
	p.run.byPath[path] = file
	return file
}

// Edits yields each changed function of each file, and its changed top level.
func (p *Pass) Edits() iter.Seq[*Edit] {
	return func(yield func(*Edit) bool) {
		for _, file := range p.Files {
			for _, edit := range file.edits() {
				if p.Context.Err() != nil || !yield(edit) {
					return
				}
			}
		}
	}
}

// Nodes yields every named node of every edit, whether it is new or not.
func (p *Pass) Nodes() iter.Seq2[*Edit, syntax.Node] {
	return func(yield func(*Edit, syntax.Node) bool) {
		for edit := range p.Edits() {
			for _, n := range edit.Nodes {
				if !yield(edit, n) {
					return
				}
			}
		}
	}
}

// NewNodes yields the named nodes that start on a line which the change wrote,
// and did not merely move or indent.
func (p *Pass) NewNodes() iter.Seq2[*Edit, syntax.Node] {
	return func(yield func(*Edit, syntax.Node) bool) {
		for edit := range p.Edits() {
			for _, n := range edit.newNodes() {
				if !yield(edit, n) {
					return
				}
			}
		}
	}
}

// Span is the lines of a node.
func Span(n syntax.Node) collect.Range { return collect.Range{Start: n.Line(), End: n.EndLine()} }
