package checks

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/packets"
)

// Tool is another program, and what it reported.
type Tool struct {
	Name string
	// NamedByFile says that its report names no tool, so Name is the file's.
	NamedByFile bool
	Results     []ToolResult
}

// ToolResult is one of a tool's complaints.
type ToolResult struct {
	Rule, Message string
	// Path is as the tool wrote it. Lines is zero if it gave none.
	Path  string
	Lines collect.Range
}

// toolRank is above that of any pattern: a team chose to run this tool.
const toolRank = 0.85

// toolChecks presents each tool as a check, whose id is its name in lower case.
func toolChecks(tools []Tool, taken func(id string) bool) (checks []*Check) {
	byID := map[string]*Tool{}
	for _, tool := range tools {
		words := strings.FieldsFunc(strings.ToLower(tool.Name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		id := cmp.Or(strings.Join(words[:min(len(words), 6)], "-"), "tool")
		if taken(id) || id == string(packets.Proposed) {
			id += "-tool"
		}
		if byID[id] == nil {
			byID[id] = &Tool{Name: tool.Name}
			checks = append(checks, &Check{ID: id, Kind: packets.Lead, AnyText: true, Tests: true, Rank: toolRank, Run: byID[id].report, rule: true})
		}
		byID[id].Results = append(byID[id].Results, tool.Results...)
	}
	return checks
}

// toolNames ends a message with the ids of the tools among some checks, if any.
func toolNames(checks []*Check, tools []Tool) (text string) {
	for _, c := range checks {
		if c.rule {
			text += ", and --claims gave " + c.ID
		}
	}
	if slices.ContainsFunc(tools, func(t Tool) bool { return t.NamedByFile }) {
		text += "; an empty report takes its id from its file's name, so name that file after its tool"
	}
	return text
}

// report raises the results that lie on changed lines.
func (t *Tool) report(p *Pass) {
	byName := map[string][]*File{}
	for _, f := range p.Files {
		byName[path.Base(f.Path)] = append(byName[path.Base(f.Path)], f)
	}
	seen := map[ToolResult]bool{}
	for _, r := range t.Results {
		written := path.Clean(strings.ReplaceAll(r.Path, `\`, "/"))
		f := p.meant(written, byName[path.Base(written)])
		if f == nil {
			continue
		}
		if r.Path = f.Path; r.Lines.Start == 0 && f.Before == "" {
			r.Lines = collect.Range{Start: 1, End: 1} // about the whole of a new file
		}
		if r.Lines.End = min(r.Lines.End, f.New.Len()); seen[r] || r.Lines.Len() == 0 || f.Kind == collect.Deleted || !f.touches(r.Lines) {
			continue
		}
		seen[r] = true
		by := t.Name
		if r.Rule != "" {
			by += " (" + r.Rule + ")"
		}
		p.Report(f, Finding{
			Range: r.Lines, Detail: shorten(collapse(cmp.Or(r.Rule, r.Message))),
			Hypothesis: shorten(collapse(fmt.Sprintf("%s reports: %s", by, r.Message))), Reproduce: shorten(collapse("Run " + t.Name + " on this file.")),
		})
	}
	p.Notef("Results of %s on changed lines: %d of %d.", shorten(collapse(t.Name)), len(seen), len(t.Results))
}

// meant picks the changed file that a tool's path names. The tool may have run
// in a subfolder, or in a checkout elsewhere, so one path may end the other.
func (p *Pass) meant(written string, namesakes []*File) *File {
	if len(namesakes) == 0 {
		return nil
	}
	elsewhere := path.IsAbs(written) || strings.HasPrefix(written, "../") || strings.Contains(written, ":/")
	for rest, more := written, true; more && (elsewhere || rest == written); _, rest, more = strings.Cut(rest, "/") {
		if _, exists := slices.BinarySearch(p.Change.After.Paths(), rest); exists {
			written = rest
			namesakes = slices.DeleteFunc(slices.Clone(namesakes), func(f *File) bool { return f.Path != rest })
			break
		}
	}
	namesakes = slices.DeleteFunc(slices.Clone(namesakes), func(f *File) bool { return !strings.HasSuffix("/"+f.Path, "/"+written) })
	if len(namesakes) > 1 {
		p.Notef("A result for %s was left out, since that ends the paths of several files; run the tool from the top of the repository.", written)
	}
	if len(namesakes) != 1 {
		return nil
	}
	return namesakes[0]
}
