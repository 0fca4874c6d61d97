package checks

import (
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// meaningfulHunks drops the hunks that change only white space. White space
// counts where it is meaning: in a string, after return, as Python's or YAML's
// nesting, and in formats whose lines are commands.
func (f *File) meaningfulHunks() []collect.Hunk {
	parsed := f.Old.Tree != nil && f.New.Tree != nil
	oldShape, newShape := sync.OnceValue(f.Old.shape), sync.OnceValue(f.New.shape)
	oldDepths, newDepths := sync.OnceValue(f.Old.depths), sync.OnceValue(f.New.depths)
	return slices.DeleteFunc(slices.Clone(f.Hunks), func(h collect.Hunk) bool {
		before, after := f.Old.Text(h.Before), f.New.Text(h.After)
		switch {
		case parsed:
			return withoutSpace(before) == withoutSpace(after) &&
				strings.Join(clip(oldShape(), h.Before), "") == strings.Join(clip(newShape(), h.After), "")
		case !slices.Equal(strings.Fields(before), strings.Fields(after)), !slices.Equal(f.commands(before), f.commands(after)):
			return false
		}
		return !f.Language.Has(lang.Indented) || strings.Join(clip(oldDepths(), h.Before), "") == strings.Join(clip(newDepths(), h.After), "")
	})
}

// commands splits the text of a format in which a line break ends a command or
// a setting, and is nil for any other. A line keeps what white space means in
// it: all of it beside a quote, and the tab that starts a Makefile's recipe.
func (f *File) commands(text string) (commands []string) {
	if !f.Language.Has(lang.LineBased) {
		return nil
	}
	for line := range strings.Lines(text) {
		command := strings.TrimSpace(line)
		if command == "" {
			continue
		}
		if !strings.ContainsAny(command, `"'`) {
			command = strings.Join(strings.Fields(command), " ")
		}
		if f.Language.Has(lang.Tabbed) && line[0] == '\t' {
			command = "\t" + command
		}
		commands = append(commands, command)
	}
	return commands
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// shape gives for each changed line what white space can alter in it: where its names
// end, the text of its strings, and how deep Python's statements lie.
func (v *Version) shape() []string {
	shape := make([][]byte, len(v.lines)+1)
	indented := v.Tree.Language.Has(lang.Indented)
	v.Tree.Root().Walk(func(n syntax.Node) bool {
		at := min(n.Line(), len(shape)) - 1
		switch {
		case n.IsComment(), !v.Changed(collect.Range{Start: n.Line(), End: n.EndLine() + 1}):
			return false
		case code.IsString(n):
			docstring := indented && n.Parent().Is(lang.ExpressionStatement)
			for i, line := range strings.Split(n.Text(), "\n") {
				if !docstring && at+i < len(shape) {
					shape[at+i] = append(append(shape[at+i], line...), 0)
				}
			}
			return false
		case n.Is(lang.Return) && !n.Child(0).Ok():
			shape[at] = append(shape[at], '!')
		case n.IsLeaf() && !n.Is(lang.Markup):
			shape[at] = append(append(shape[at], n.Text()...), 0)
		}
		if v.Tree.Language.Has(lang.LineBased) && code.IsBlock(n.Parent()) {
			shape[at] = append(shape[at], ';')
		}
		if indented && code.IsBlock(n.Parent()) {
			for up := n; up.Ok(); up = up.Parent() {
				shape[at] = append(shape[at], '>')
			}
		}
		return true
	})
	lines := make([]string, len(shape))
	for i, line := range shape {
		lines[i] = string(line)
	}
	return lines
}

// depths gives for each line that is not blank a mark as long as its nesting by
// indentation is deep.
func (v *Version) depths() []string {
	depths := make([]string, len(v.lines))
	var open []int
	for i, line := range v.lines {
		text := strings.TrimLeft(line, " \t")
		if text == "" || text[0] == '#' {
			continue
		}
		indent := len(line) - len(text)
		for len(open) > 0 && open[len(open)-1] >= indent {
			open = open[:len(open)-1]
		}
		open = append(open, indent)
		depths[i] = strings.Repeat(">", len(open)) + ";"
	}
	return depths
}
