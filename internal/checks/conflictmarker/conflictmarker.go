// Package conflictmarker proves that a merge was left unresolved.
package conflictmarker

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/packets"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
)

// Check is conflict-marker.
var Check = &checks.Check{
	ID:      "conflict-marker",
	Kind:    packets.Proven,
	Summary: "The change leaves a merge conflict marker in a file.",
	Doc: `There is one finding for each conflict, at its first marker.

It is only a lead where the markers could be meant: inside a string or a comment,
or when a file with no grammar has one marker without the others, or speaks of conflicts. It stays quiet
for labels such as SEARCH and REPLACE, in a patch, in a fenced block of a document, and in the data and strings of tests.`,
	AnyText: true,
	Tests:   true,
	Rank:    0.5,
	Run:     run,
}

func run(p *checks.Pass) {
	for _, file := range p.Files {
		extension := strings.ToLower(path.Ext(file.Path))
		if code.OneOf(extension, ".patch .diff .rej .snap") || !strings.Contains(file.After, "<<<<<<<") && !strings.Contains(file.After, ">>>>>>>") {
			continue
		}
		// A conflict often leaves the tree unreliable, yet its strings still show.
		tree := p.Cache.Parse(file.Path, file.After)
		for _, c := range conflicts(file, extension) {
			at := tree.Root()
			if tree != nil {
				at = tree.NodeAt(c.offset, c.offset+1)
			}
			quoted := at.IsComment() || code.IsString(at) || code.IsString(at.Parent())
			if isTemplate(file.New.Line(c.lines[0]), file.New.Line(c.lines[len(c.lines)-1])) && (quoted || tree == nil) {
				continue
			}
			unsure := quoted || tree == nil && (!c.whole || mayQuote(file, c))
			if !slices.ContainsFunc(c.lines, func(line int) bool { return file.New.Changed(collect.Range{Start: line, End: line}) }) ||
				file.InTest(c.lines[0]) && (quoted || tree == nil) {
				continue
			}
			finding := checks.Finding{
				Range:      collect.Range{Start: c.lines[0], End: c.lines[0]},
				Hypothesis: "A merge conflict marker was left in the file by mistake.",
				Reproduce:  "Open the file at the marker. Keep one side of the conflict, or join the two, and delete the markers.",
				Unproven:   unsure,
			}
			for _, line := range c.lines[1:] {
				finding.Related = append(finding.Related, packets.Place{Path: file.Path, Line: line})
			}
			p.Report(file, finding)
		}
	}
}

// isTemplate reports whether markers are labelled as in a format for edits, such
// as SEARCH and REPLACE, and not as a merge labels its sides.
func isTemplate(opening, closing string) bool {
	const sides = "HEAD LOCAL REMOTE OURS THEIRS MINE BASE"
	isPlaceholder := func(marker string) bool {
		label := strings.TrimSpace(strings.TrimLeft(marker, "<>"))
		return label != "" && strings.Trim(label, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_ ") == "" && !code.OneOf(label, sides)
	}
	return isPlaceholder(opening) && (isPlaceholder(closing) || closing == "=======")
}

// mayQuote reports whether a file with no grammar may show a conflict on purpose:
// as prose about merging, or within a here-document or a long string.
func mayQuote(file *checks.File, c conflict) bool {
	above := file.New.Text(collect.Range{Start: 1, End: c.lines[0] - 1})
	if file.Language.Has(lang.Prose) || !file.Language.Known() {
		near := strings.ToLower(path.Dir(file.Path) + file.New.Text(collect.Range{Start: c.lines[0] - 10, End: c.lines[0] - 1}))
		return strings.Contains(near, "conflict") || strings.Contains(near, "marker") || strings.Contains(near, "prompt")
	}
	for _, opened := range hereDocument.FindAllStringSubmatchIndex(above, -1) {
		if !code.Mentions(above[opened[1]:], above[opened[2]:opened[3]]) {
			return true
		}
	}
	return strings.Count(above, `"""`)%2 == 1 || strings.Count(above, "'''")%2 == 1 || strings.Count(above, "<pre") > strings.Count(above, "</pre")
}

var hereDocument = regexp.MustCompile(`[^<]<<<?[-~]? ?['"]?([A-Z_]{2,})`)

type conflict struct {
	lines  []int // of its markers
	offset int   // of the first
	whole  bool
}

func conflicts(file *checks.File, extension string) (found []conflict) {
	open, fenced, offset := false, false, 0
	for line := 1; line <= file.New.Len(); line++ {
		text := file.New.Line(line)
		marker, _, _ := strings.Cut(text, " ")
		switch {
		case !open && isFence(text, extension):
			fenced = !fenced
		case fenced:
		case marker == "<<<<<<<", marker == ">>>>>>>" && !open:
			found, open = append(found, conflict{lines: []int{line}, offset: offset}), marker == "<<<<<<<"
		case open && (text == "=======" || marker == ">>>>>>>"):
			last := &found[len(found)-1]
			last.lines, open = append(last.lines, line), text == "======="
			last.whole = !open && len(last.lines) > 2
		}
		offset += len(text) + 1
	}
	return found
}

// isFence reports whether a line opens or closes a document's block of quoted text.
func isFence(line, extension string) bool {
	if code.OneOf(extension, ".adoc .asciidoc") {
		return line == "----" || line == "...."
	}
	return code.OneOf(extension, ".md .mdx .markdown") && (strings.HasPrefix(strings.TrimSpace(line), "```") || strings.HasPrefix(line, "~~~"))
}
