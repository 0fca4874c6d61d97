// Package stubbedbody finds working code that gave way to a placeholder.
package stubbedbody

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is stubbed-body.
var Check = &checks.Check{
	ID:      "stubbed-body",
	Kind:    packets.Lead,
	Summary: "Working code was replaced by a stub, or by a comment that says it is unchanged.",
	Doc: `A stub is empty, returns a constant, or fails as not implemented. A stub put in
front of the old body counts too.

It stays quiet for a new function, an abstract or deprecated one, a stub that a
comment explains, a body that moved elsewhere in the change, and a constructor
whose header now sets its fields.`,
	AnyText:   true,
	Tests:     true,
	Tampering: true,
	Rank:      0.8,
	Run:       run,
}

var (
	elision = code.Pattern(`(?i)^\W*(?:\.\.\.|…)\W*(?:\w+ ){0,4}(?:existing|rest|remaining|previous|other|same|unchanged|omitted)\b` +
		`|^\W*(?:the )?(?:rest|remainder) of (?:\w+ ){1,4}(?:unchanged|same|omitted|here|as before)\b` +
		`|^\W*(?:the )?(?:rest|remainder) of (?:the )?(?:code|file|function|method|class|implementation|logic)\W*$` +
		`|^\W*(?:(?:keep )?(?:existing|previous|original|remaining|other) )?(?:code|implementation|logic|methods|functions|body|everything else) ` +
		`(?:(?:is|are|remains?|stays?|goes) )?(?:unchanged|the same|omitted|as before|here)(?: for brevity)?\W*$` +
		`|^\W*(?:unchanged|same as before|omitted for brevity|(?:keep )?existing (?:code|implementation|logic))\W*$`)
	unfinished = code.Pattern(`(?i)\b(?:todo|fixme|stub|stubbed|placeholder|for now|temporar|unimplemented|not ?(?:yet )?implemented|UnsupportedOperation)|NotImplemented`)
	constant   = code.Pattern(`^(?:[\s,;()\[\]{}<>.!-]|\b(?:return|pass|true|false|True|False|nil|null|undefined|None|Ok|Some|void|\d[\d.]*|` +
		`Promise|resolve|new|vec|Vec|String|Default|default|List|Map|Set|of|Optional|empty|Collections|emptyList|emptyMap|dict|list|set)\b|::|""|'')*$`)
)

func run(p *checks.Pass) {
	elided := map[*checks.File][]int{}
	for _, file := range p.Files {
		if !file.Language.Has(lang.Prose) && !lang.IsFixture(file.Path) {
			elided[file] = reportElisions(p, file)
		}
	}
	var added map[string]bool
	for e := range p.Edits() {
		if e.Twin == nil || e.Function.Name == "" || e.InTest(e.Function.Start) || slices.ContainsFunc(elided[e.File], checks.Span(e.Function.Node).Contains) {
			continue
		}
		before, after := statements(e.Twin), statements(e.Function)
		before = slices.DeleteFunc(before, func(n syntax.Node) bool { return doneInHeader(n, e.Function) })
		if len(before) == 0 || isStub(before[0]) || len(after) > 0 && !isStub(after[0]) {
			continue
		}
		whole := e.New.Text(collect.Range{Start: e.Function.DocStart, End: e.Function.End})
		marked := unfinished().MatchString(whole) && !unfinished().MatchString(e.Twin.Node.Text())
		explained := slices.ContainsFunc(strings.Split(e.Text(), "\n"), func(line string) bool {
			return code.IsCommentLine(line) && !strings.Contains(e.OldText(), strings.Trim(line, "/#* \t"))
		})
		if code.HasWord(whole, "abstractmethod abstract deprecated obsolete") || !marked && (explained || len(before) == 1 && checks.Span(before[0]).Len() == 1 && len(after) == 0) {
			continue
		}
		if added == nil {
			added = addedLines(p.Files)
		}
		if len(after) <= 1 && moved(before, added) {
			continue
		}
		finding := checks.Finding{
			Range:      collect.Range{Start: e.Function.Node.Line(), End: e.Function.End},
			Hypothesis: fmt.Sprintf("%s is now empty, so its callers may lose work that they still need.", e.Name()),
			Reproduce:  fmt.Sprintf("Call %s as before, and compare what it does.", e.Name()),
		}
		if len(after) > 0 {
			finding.Node = after[0]
			finding.Hypothesis = fmt.Sprintf("%s now does nothing but %s, so its callers may lose work that they still need.", e.Name(), code.Show(after[0]))
		}
		p.Report(e.File, finding)
	}
}

// reportElisions reports the comments that stand for removed code, and returns their lines.
func reportElisions(p *checks.Pass, file *checks.File) (lines []int) {
	const short = 120
	for _, hunk := range file.Hunks {
		for line := hunk.After.Start; line <= hunk.After.End && hunk.Before.Len() > 0; line++ {
			text := strings.TrimSpace(file.New.Line(line))
			if len(text) > short || !code.IsCommentLine(text) || !elision().MatchString(text) || strings.Contains(file.Before, text) ||
				!slices.ContainsFunc(strings.Split(file.Old.Text(hunk.Before), "\n"), isCode) {
				continue
			}
			lines = append(lines, line)
			p.Report(file, checks.Finding{
				Range:      collect.Range{Start: line, End: line},
				Hypothesis: "This comment stands where the change removed code, so that code may have been lost by mistake.",
				Reproduce:  "Compare the file with its baseline, and put back what the comment stands for.",
			})
			break
		}
	}
	return lines
}

func isCode(line string) bool { return strings.TrimSpace(line) != "" && !code.IsCommentLine(line) }

// statements lists a function's, less its documentation and those that only silence a warning.
func statements(f *syntax.Function) []syntax.Node {
	body := f.Node.Slot(lang.Body)
	if only := body.Part(0); !code.IsBlock(body) && code.IsBlock(only) {
		body = only
	}
	if !code.IsBlock(body) && strings.Trim(body.Text(), "{} \t\n") != "" {
		return []syntax.Node{body}
	}
	parts := body.Parts()
	if len(parts) > 0 && parts[0].Is(lang.ExpressionStatement) && code.IsString(parts[0].Part(0)) {
		parts = parts[1:]
	}
	return slices.DeleteFunc(parts, func(n syntax.Node) bool {
		return !strings.Contains(n.Text(), "(") && (strings.HasPrefix(n.Text(), "_ =") || strings.HasPrefix(n.Text(), "let _ ="))
	})
}

// doneInHeader reports whether a statement sets a field that f's header sets: by
// a parameter that is also a property, or in a list of initialisers.
func doneInHeader(statement syntax.Node, f *syntax.Function) bool {
	assignment, ok := code.AsAssignment(code.Unwrap(statement))
	names := lang.Names(assignment.Target.Text())
	parameters, body := f.Node.Slot(lang.Parameters), f.Node.Slot(lang.Body)
	if !ok || len(names) == 0 || !body.Ok() {
		return false
	}
	field := strings.TrimLeft(names[len(names)-1], "_")
	_, initialisers, _ := strings.Cut(f.Node.Text()[:body.StartByte()-f.Node.StartByte()], ")")
	return code.ContainsAny(code.Squeeze(initialisers), field+"( "+field+"{") || slices.ContainsFunc(parameters.Parts(), func(p syntax.Node) bool {
		declared, _, _ := strings.Cut(p.Text(), ":")
		return slices.ContainsFunc(lang.Names(declared), func(name string) bool { return strings.TrimLeft(name, "$_") == field }) &&
			slices.ContainsFunc(strings.Fields(declared), func(word string) bool { return code.OneOf(word, "private protected public readonly") })
	})
}

// isStub reports whether a statement ends its function with no work done.
func isStub(n syntax.Node) bool {
	const short = 200
	text, inner := n.Text(), code.Unwrap(n)
	if len(text) > short {
		return false
	}
	call, _ := code.AsCall(inner)
	fails := code.IsThrow(inner) || inner.Is(lang.Return) || code.OneOf(call.Name, "todo unimplemented TODO fatalError raise") || strings.HasPrefix(text, "Err(")
	last := !n.Next().Ok() || n.Next().IsComment()
	return fails && unfinished().MatchString(text) || constant().MatchString(text) && (last || inner.Is(lang.Return))
}

func addedLines(files []*checks.File) map[string]bool {
	added := map[string]bool{}
	for _, file := range files {
		for _, hunk := range file.Hunks {
			for line := hunk.After.Start; line <= hunk.After.End; line++ {
				added[code.Squeeze(file.New.Line(line))] = true
			}
		}
	}
	return added
}

// moved reports whether the change wrote most of the statements again.
func moved(statements []syntax.Node, added map[string]bool) bool {
	found := 0
	for _, n := range statements {
		if first, _, _ := strings.Cut(n.Text(), "\n"); added[code.Squeeze(first)] {
			found++
		}
	}
	return 2*found > len(statements)
}
