// Package missingcase finds a switch that an enum has outgrown.
package missingcase

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is missing-case.
var Check = &checks.Check{
	ID:      "missing-case",
	Kind:    packets.Lead,
	Summary: "An enum gained a case that a switch over all its others lacks.",
	Doc: `A Go constant block and a union of strings count as enums. A chain of ifs and a
map that name every old case count as switches.

It stays quiet when the switch has a default that does not fail, and when it
already left a case out.`,
	AnyText: true,
	Rank:    0.7,
	Run:     run,
}

// maxFiles is how many files are parsed for one enum.
const maxFiles = 12

// growth is an enum that gained cases.
type growth struct {
	file  *checks.File
	name  string
	old   []string
	added []member
	// key is the old case to search for.
	key string
}

func run(p *checks.Pass) {
	var grown []growth
	var keys []string
	var wanted []func(path string) bool
	for _, file := range p.Files {
		own := growths(file)
		for _, g := range own {
			grown, keys = append(grown, g), append(keys, g.key)
		}
		if own != nil {
			depends := p.After.Dependents(file.Path)
			wanted = append(wanted, func(path string) bool {
				return lang.Of(path).Kin == file.Language.Kin && depends(path) && !lang.IsTest(path)
			})
		}
	}
	sought := func(path string) bool {
		return slices.ContainsFunc(wanted, func(wants func(string) bool) bool { return wants(path) })
	}
	mentions, _ := p.After.Mentions(p.Context, keys, sought, func(_ string, m xref.Mention) bool {
		return code.ContainsAny(m.Before, "case when == is") || code.ContainsAny(m.After, "=> -> : | ,")
	})
	for _, g := range grown {
		var lacking []packets.Place
		var missing member
		opened := map[string]bool{}
		for _, m := range mentions[g.key] {
			if !opened[m.Path] && len(opened) == maxFiles || !p.Change.Sendable(m.Path) {
				continue
			}
			text, _ := p.After.Text(m.Path) // one that cannot be read holds no case
			if slices.ContainsFunc(g.old, func(name string) bool { return !xref.HasWord(text, name) }) {
				continue
			}
			opened[m.Path] = true
			n := g.switchAt(p.Open(m.Path), m)
			i := slices.IndexFunc(g.added, func(added member) bool { return n.Ok() && !xref.HasWord(scopeOf(n).Text(), added.name) })
			if place := (packets.Place{Path: m.Path, Line: n.Line()}); i >= 0 && !slices.Contains(lacking, place) {
				if lacking = append(lacking, place); len(lacking) == 1 {
					missing = g.added[i]
				}
			}
		}
		if lacking != nil {
			p.Report(g.file, checks.Finding{
				Range:      collect.Range{Start: missing.line, End: missing.line},
				Related:    lacking,
				Hypothesis: fmt.Sprintf("`%s` is a new case, and code in %s that handles only the older ones may be given it.", missing.name, lacking[0].Path),
				Reproduce:  fmt.Sprintf("Pass `%s` to that code.", missing.name),
			})
		}
	}
}

// scopeOf is the function that holds n, which may deal with a case beforehand.
func scopeOf(n syntax.Node) syntax.Node {
	if function := code.Function(n); function.Ok() {
		return function
	}
	return n
}

func growths(file *checks.File) (grown []growth) {
	if file.Old.Tree == nil || file.New.Tree == nil {
		return nil
	}
	var before []enum
	for _, now := range enums(file.New) {
		if !file.New.Changed(collect.Range{Start: now.members[0].line, End: now.members[len(now.members)-1].line}) {
			continue
		}
		if before == nil {
			before = enums(file.Old)
		}
		i := slices.IndexFunc(before, func(old enum) bool { return old.name == now.name && slices.ContainsFunc(now.members, old.has) })
		if i < 0 {
			continue
		}
		g := growth{file: file, name: now.name}
		for _, m := range now.members {
			if !before[i].has(m) {
				g.added = append(g.added, m)
			} else if !code.HasWord(m.name, "unknown unspecified invalid count max") {
				g.old = append(g.old, m.name)
			}
		}
		if len(g.old) > 1 && g.added != nil && len(now.members) > len(before[i].members) {
			g.key = slices.MaxFunc(g.old, func(a, b string) int { return len(a) - len(b) })
			grown = append(grown, g)
		}
	}
	return grown
}

// switchAt returns the switch, chain or map at a mention, if it handles each old case and no other value.
func (g growth) switchAt(file *checks.File, m xref.Mention) syntax.Node {
	if file == nil || file.New.Tree == nil || file.InTest(m.Line) {
		return syntax.Node{}
	}
	offset := file.New.Tree.LineStart(min(m.Line, file.New.Len())) + len(m.Before)
	for n := range code.Ancestors(file.New.Tree.NodeAt(offset, offset+1)) {
		if slices.ContainsFunc(g.old, func(name string) bool { return !strings.Contains(n.Text(), name) }) && !n.Is(lang.If) {
			continue
		}
		labels, rest := arms(n)
		joined := strings.Join(labels, " ")
		if len(labels) > 1 && !slices.ContainsFunc(g.old, func(name string) bool { return !xref.HasWord(joined, name) }) && !n.Parent().Is(lang.Else, lang.If) {
			// Cases of the same names may be those of another type.
			ours := xref.HasWord(file.After, g.name) || !qualified().MatchString(joined) && n.Is(lang.Switch) || g.file.Language.Family == lang.Go
			if ours && (rest == "" || failing().MatchString(rest)) {
				return n
			}
			break
		}
	}
	return syntax.Node{}
}

var (
	catchAll  = code.Pattern(`^(?:@unknown )?(?:default\b|else\b|(?:case )?[a-z_]\w*\s*(?:=>|:(?:\s|$)))`)
	qualified = code.Pattern(`\w(?:\.|::)\w`)
	labelEnd  = code.Pattern(`=>|->|[^:]:(?:[^:]|$)| then\b|\{\s*\n`)
	failing   = code.Pattern(`\b(?:throw|raise|panic|unreachable|fatalError|abort|assert\w*|never|Errorf|Err\()`)
)

// arms returns the labels of a switch, a chain of ifs or a map, and the text of what runs for any other value.
func arms(n syntax.Node) (labels []string, rest string) {
	switch {
	case n.Is(lang.Map):
		for _, entry := range n.Parts() {
			key, _, _ := strings.Cut(entry.Text(), ":")
			labels = append(labels, key)
		}
	case n.Is(lang.Switch):
		parts := n.Parts()
		if len(parts) > 0 && !slices.ContainsFunc(parts, func(part syntax.Node) bool { return part.Is(lang.Case) }) {
			parts = parts[len(parts)-1].Parts()
		}
		for _, arm := range parts {
			text := arm.Text()
			if catchAll().MatchString(text) && (arm.Language().Family != lang.Go || !arm.Is(lang.Case)) {
				rest = text
			} else if arm.Is(lang.Case) {
				labels = append(labels, text[:append(labelEnd().FindStringIndex(text), len(text), len(text))[1]])
			}
		}
	case n.Is(lang.If):
		return chain(n)
	}
	return labels, rest
}

// chain reads an if with its else-ifs, or with the ifs that follow one that returns.
func chain(n syntax.Node) (labels []string, rest string) {
	for n.Is(lang.If, lang.Choice) {
		labels = append(labels, n.Slot(lang.Condition).Text())
		next := n.Slot(lang.Otherwise)
		if !next.Ok() && (n.Is(lang.Choice) || code.Exits(n.Slot(lang.Then))) {
			next = n.Next()
		}
		if next.Is(lang.Else) && next.Part(0).Is(lang.If) {
			next = next.Part(0)
		}
		n = next
	}
	return labels, n.Text()
}
