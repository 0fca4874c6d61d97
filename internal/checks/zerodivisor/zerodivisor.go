// Package zerodivisor finds a division whose divisor may be zero.
package zerodivisor

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is zero-divisor.
var Check = &checks.Check{
	ID:      "zero-divisor",
	Kind:    packets.Lead,
	Summary: "A division or remainder has a divisor that no visible guard keeps from zero.",
	Doc: `It fires where the division is new, or where the change edits a line of the
function that names the divisor. Outside JavaScript and TypeScript, a function
gets one lead for each divisor.

It stays quiet when the divisor is a constant, is tested earlier in the function,
or cannot be zero by its form, as in n + 1, max(n, 1) and n || 1. In Python it
also passes over pathlib joins and % formatting.`,
	Needs:      []lang.Role{lang.Binary, lang.Number},
	Hint:       true,
	Rank:       0.3,
	Counted:    func(n syntax.Node) bool { _, _, ok := division(n); return ok },
	Standalone: true,
	Run:        run,
}

func run(p *checks.Pass) {
	type use struct {
		edit    *checks.Edit
		divisor string
	}
	seen := map[use]bool{}
	byFile := map[*checks.File]constants{}
	for _, file := range p.Files {
		byFile[file] = sync.OnceValue(func() map[string]code.Assignment { return code.Constants(file.New.Tree) })
	}
	hasPaths := checks.PerFile(func(file *syntax.File) bool { return strings.Contains(file.Text, "pathlib") })
	for e, n := range p.Nodes() {
		dividend, divisor, ok := division(n)
		if !ok || !e.IsNew(n.Line()) && !e.Bears(divisor) || byFile[e.File].nonZero(divisor, 2) || guard(n, divisor).Ok() || caught(n) ||
			e.Language.Family == lang.Python && !arithmetic(n, dividend, divisor, hasPaths(e)) {
			continue
		}
		finding := checks.Finding{
			Node:       n,
			Hypothesis: fmt.Sprintf("%s can be zero when %s runs, and dividing by it then fails or gives a result that was not meant.", code.Show(divisor), e.Name()),
			Reproduce:  fmt.Sprintf("Run %s so that %s is zero.", e.Name(), code.Show(divisor)),
		}
		switch this := (use{e, code.Key(divisor)}); {
		case seen[this] && e.Language.Family != lang.Script:
			continue
		case seen[this]:
			finding.Rank = 0.2 // Tracecheck 0.4.0 gave each of these an id
		default:
			seen[this] = true
			if code.HasWord(divisor.Text(), "len length count total sum n") {
				finding.Rank = 0.5
			}
		}
		if old := e.Was(n); old.Ok() {
			if test := guard(old, divisor); test.Ok() {
				finding.Removed, finding.Rank = code.Outer(test), 0.9
			}
		}
		p.Report(e.File, finding)
	}
}

func division(n syntax.Node) (dividend, divisor syntax.Node, ok bool) {
	if b, ok := code.AsBinary(n); ok {
		return b.Left, b.Right, code.OneOf(b.Operator, "/ % //")
	}
	a, ok := code.AsAssignment(n)
	return a.Target, a.Value, ok && code.OneOf(a.Operator, "/= %= //=")
}

// unconverted looks through casts and signs, which keep zero as it is.
func unconverted(n syntax.Node) syntax.Node {
	n = code.Bare(n)
	switch {
	case n.Is(lang.Cast):
		return unconverted(n.Slot(lang.Value))
	case n.Is(lang.Unary):
		return unconverted(n.Part(0))
	}
	if call, ok := code.AsCall(n); ok && len(call.Args()) == 1 &&
		code.OneOf(call.Name, "float float32 float64 int int32 int64 uint uint32 uint64 Duration Number BigInt Decimal abs") {
		return unconverted(call.Arg(0))
	}
	return n
}

// constants is a file's, read on first use.
type constants func() map[string]code.Assignment

// nonZero follows up to steps definitions.
func (c constants) nonZero(n syntax.Node, steps int) bool {
	n = unconverted(n)
	if code.IsNumber(n) {
		digits, _, _ := strings.Cut(strings.NewReplacer("u", " ", "i", " ", "f32", " ", "f64", " ").Replace(n.Text()), " ")
		return strings.Trim(digits, "0._xXbBoOnlL") != "" && digits != "0f" && digits != "0d"
	}
	if b, ok := code.AsBinary(n); ok {
		switch b.Operator {
		case "+":
			return c.nonZero(b.Left, steps) || c.nonZero(b.Right, steps)
		case "||":
			return c.nonZero(b.Right, steps)
		case "<<", "**":
			return c.nonZero(b.Left, steps)
		}
		return c.nonZero(b.Left, steps) && c.nonZero(b.Right, steps)
	}
	if b, ok := code.AsBranch(n); ok {
		return c.nonZero(b.Then, steps) || c.nonZero(b.Else, steps)
	}
	if call, ok := code.AsCall(n); ok {
		return code.HasWord(call.Name, "max pow exp sizeof align") || call.Name == "size_of" ||
			len(call.Args()) > 0 && !slices.ContainsFunc(call.Args(), func(arg syntax.Node) bool { return !code.IsString(arg) && !c.nonZero(arg, steps) }) && !call.Receiver.Ok()
	}
	name := n.Text()
	if member, ok := code.AsMember(n); ok {
		name = member.Name
		if member.Object.Text() == "time" || code.OneOf(name, "length size") && c.nonZero(member.Object, 0) {
			return true
		}
	}
	if len(name) > 1 && name == strings.ToUpper(name) && name != strings.ToLower(name) && len(lang.Names(name)) == 1 {
		return true
	}
	definition, ok := code.Definition(n)
	if !ok && code.IsName(n) && !code.Parameter(n).Ok() {
		definition, ok = c()[name]
	}
	return ok && steps > 0 && (definition.Operator == "+=" || c.nonZero(definition.Value, steps-1))
}

// guard finds a test of the divisor, or of what it is made from.
func guard(site, divisor syntax.Node) syntax.Node {
	sources := code.Variables(divisor)
	if definition, ok := code.Definition(unconverted(divisor)); ok {
		sources = append(sources, code.Variables(definition.Value)...)
	}
	for _, source := range sources {
		name := strings.TrimSuffix(source.Text(), ".length")
		if test := code.Guard(site, name); test.Ok() && !onlyNull(test, name) {
			return test
		}
	}
	return syntax.Node{}
}

// onlyNull reports whether a condition only compares the name with null.
func onlyNull(condition syntax.Node, name string) bool {
	return !slices.ContainsFunc(code.Clauses(condition), func(clause syntax.Node) bool {
		b, ok := code.AsBinary(clause)
		return code.Mentions(clause.Text(), name) && (!ok || !code.IsNull(b.Right))
	})
}

func caught(n syntax.Node) bool {
	return slices.ContainsFunc(code.Handlers(n), func(h code.Handler) bool { return code.HasWord(h.Types.Text(), "zero arithmetic") })
}
