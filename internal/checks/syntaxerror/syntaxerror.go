// Package syntaxerror finds a file that no longer parses.
package syntaxerror

import (
	"path"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is syntax-error.
var Check = &checks.Check{
	ID:      checks.SyntaxError,
	Kind:    packets.Proven,
	Summary: "A file that parsed before the change no longer does.",
	Doc: "It is a proof in Go, JavaScript, TypeScript, JSON, TOML and YAML, where an exact parser agrees. " +
		"Past 128 KiB, only Go and JSON get one. " +
		"In other languages, in a new file, and where a dialect may allow the text, it is a lead and the file's coverage is `partial`.\n\n" +
		"It stays quiet in fixtures and templates, and for comments in JSON files that allow them. " +
		"No other check proves anything from a file that does not parse.",
	AnyText: true,
	Tests:   true,
	Rank:    0.9,
	Run:     run,
}

// fault is the first error in a text.
type fault struct {
	line    int
	message string
	// unsure says that a dialect may allow it.
	unsure bool
}

var placeholder = code.Pattern(`(?:^|[^$=({])\{\{[-~]? ?[.#/$\w][^:,{}]*\}\}|\{%|<%|(?m:^\s*#@|^\s*\$\{?\w+\}?\s*$|": *\$\{?\w|@[A-Z_]+@)`)

var frontMatter = code.Pattern(`\A---\n(?s:.*\n)?---\n`)

func run(p *checks.Pass) {
	for _, file := range p.Files {
		amongTests := lang.IsTest(path.Dir(file.Path) + "/-")
		// A conflict has a check of its own. Tests keep broken data on purpose.
		if file.Kind == collect.Deleted || file.Before == file.After || lang.IsFixture(file.Path) || amongTests && !file.Language.IsSource() ||
			strings.Contains(file.After, "\n>>>>>>> ") || strings.Contains(file.After, "\n<<<<<<< ") {
			continue
		}
		f := find(p, file)
		isNew := strings.TrimSpace(file.Before) == "" || path.Ext(file.BasePath()) != path.Ext(file.Path)
		sample := amongTests && !lang.IsTest(path.Base(file.Path)) || code.HasWord(file.Path, "template templates tmpl tpl cookiecutter snippets invalid broken")
		if f == nil || isNew && sample {
			continue
		}
		line := max(1, min(f.line, file.New.Len()))
		if frontMatter().MatchString(file.After) && !code.OneOf(strings.ToLower(path.Ext(file.Path)), ".yml .yaml") {
			continue // a site generator strips it
		}
		if !file.Language.IsSource() && placeholder().MatchString(file.After) || placeholder().MatchString(file.New.Line(line)) {
			continue
		}
		finding := checks.Finding{
			Range:      collect.Range{Start: line, End: line},
			Hypothesis: "The file no longer parses: " + f.message + ".",
			Reproduce:  "Build or load the file, and see the error.",
			Unproven:   f.unsure || isNew || sample,
		}
		if finding.Unproven {
			finding.Hypothesis = "The file has a syntax error here: " + f.message + "."
		}
		p.Report(file, finding)
	}
}

// find returns the error that the change brought, or nil.
func find(p *checks.Pass, file *checks.File) *fault {
	if parse := exactParser(file); parse != nil {
		f := parse(file.Path, file.After)
		if f != nil && strings.TrimSpace(file.Before) != "" && parse(file.Path, file.Before) != nil {
			if path.Ext(file.Path) != ".json" || withComments(file.Path, file.Before) != nil {
				return nil
			}
			f = withComments(file.Path, file.After)
		}
		if f == nil {
			return nil
		}
		// Where the grammar accepts source code, it may be of a dialect, or newer than the parser.
		f.unsure = f.unsure || file.Language.Family == lang.Script && !isRedeclaration(f) && file.NewGrammarError(p.Cache) == 0 && file.Old.Tree != nil && !file.Old.Tree.HasErrors() ||
			mayBeNewer(p, file)
		return f
	}
	if line := file.NewGrammarError(p.Cache); line > 0 {
		// The grammars of the outline languages fail on much valid code.
		if file.Language.Resolved || file.Before != "" && imbalance(file.After) != imbalance(file.Before) {
			return &fault{line, "the grammar cannot read it", true}
		}
		return nil
	}
	if file.Language.Has(lang.Indented) && file.New.Tree != nil && !file.New.Tree.HasErrors() {
		if line := misindented(file.New); line > 0 && (file.Old.Tree == nil || misindented(file.Old) == 0) {
			return &fault{line, "its indentation matches no block", true}
		}
	}
	return nil
}

// imbalance is how many more brackets of each sort a text opens than it closes, and the same for do and end.
func imbalance(text string) (open [4]int) {
	for i, pair := range []string{"()", "[]", "{}"} {
		open[i] = strings.Count(text, pair[:1]) - strings.Count(text, pair[1:])
	}
	usesEnd := strings.Contains(text, "end\n")
	for line := range strings.Lines(text) {
		names := lang.Names(line)
		switch {
		case !usesEnd || len(names) == 0:
		case names[0] == "end":
			open[3]--
		case code.OneOf(names[0], "def class module if unless case while begin") || slices.Contains(names, "do"):
			open[3]++
		}
	}
	return open
}

// misindented returns the first line that is out of step with its block, which
// a grammar lets pass, or else 0.
func misindented(v *checks.Version) (line int) {
	v.Tree.Root().Walk(func(block syntax.Node) bool {
		if line > 0 || !block.Is(lang.Block) {
			return line == 0
		}
		column, parts := -1, block.Parts()
		if !block.Parent().Ok() {
			column = 0
		} else if len(parts) == 0 {
			line = block.Parent().Line()
		}
		for _, n := range parts {
			text := v.Line(n.Line())
			if strings.Trim(text[:min(len(text), n.Column())], " \t") != "" || strings.HasSuffix(v.Line(n.Line()-1), `\`) {
				continue
			}
			if column < 0 {
				column = n.Column()
			} else if n.Column() != column && line == 0 {
				line = n.Line()
			}
		}
		return true
	})
	return line
}
