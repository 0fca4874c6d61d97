// Package nulldereference finds a value that may be null and is used as if it were not.
package nulldereference

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is null-dereference.
var Check = &checks.Check{
	ID:      "null-dereference",
	Kind:    packets.Lead,
	Summary: "A value that may be null is dereferenced with no test.",
	Doc: `It needs a sign that the value can be null. The value comes from a search or a
lookup, such as find, match or a map's get; or from a function of the same file
that returns null on some path; or it is a parameter that defaults to null; or
the function itself tests it for null, but only after using it; or an optional
chain gave it or read it earlier; or in Go it came with an error that is tested later or only logged.

It stays quiet when a condition or an assertion before the use names the value or
what was searched, and inside a try block. For Rust, see unchecked-conversion.`,
	Needs: []lang.Role{lang.Call, lang.Member},
	Rank:  0.55,
	Run:   run,
}

func run(p *checks.Pass) {
	nullable := checks.PerFile(returningNull)
	for e := range p.Edits() {
		inconsistent(p, e)
	}
	for e, n := range p.Nodes() {
		if call, ok := code.AsCall(n); ok {
			if mayMiss(call) || call.IsOwn() && nullable(e)(call.Name) {
				result(p, e, call)
			} else if e.Language.Family == lang.Go {
				beforeError(p, e, call)
			}
		} else if b, ok := code.AsBranch(n); ok && !b.Loop {
			testedLate(p, e, n, b)
		} else if n.Is(lang.Declaration) {
			fromOptional(p, e, n)
		} else if name := optional(n); name.Ok() {
			if use := code.NextUse(n.Parent(), name.Text()); exposed(use) && (e.IsNew(n.Line()) || e.IsNew(use.Line())) {
				report(p, e, use, "is null when the caller leaves it out", "without "+code.Show(name))
			}
		}
	}
}

func report(p *checks.Pass, e *checks.Edit, value syntax.Node, why, how string) {
	site := code.Dereference(value)
	p.Report(e.File, checks.Finding{
		Node:       site,
		Hypothesis: fmt.Sprintf("%s %s, and %s then fails in %s.", code.Show(value), why, code.Show(site), e.Name()),
		Reproduce:  fmt.Sprintf("Run %s %s.", e.Name(), how),
	})
}

// exposed reports whether a value is dereferenced with nothing to protect it.
func exposed(value syntax.Node) bool {
	site := code.Dereference(value)
	if !site.Ok() {
		return false
	}
	// A Go method may accept a nil receiver, and a nil map or slice may be read.
	if _, method := code.Method(value); value.Language().Family == lang.Go && (method || site.Is(lang.Index)) {
		return false
	}
	return !code.IsGuarded(value, value) && !code.IsTried(value)
}

func result(p *checks.Pass, e *checks.Edit, call code.Call) {
	use, why := call.Node, "can be null"
	if holder := code.Holder(call.Node); holder.Ok() {
		use, why = code.NextUse(call.Node, holder.Text()), fmt.Sprintf("is null when %s gives nothing", code.Show(call.Node))
	}
	if !use.Ok() || !e.IsNew(use.Line()) && !e.IsNew(call.Node.Line()) || !exposed(use) ||
		call.Receiver.Ok() && !call.IsOwn() && code.IsGuarded(call.Node, call.Receiver) {
		return
	}
	report(p, e, use, why, fmt.Sprintf("so that `%s` finds nothing", call.Name))
}

// mayMiss reports whether a well-known call gives null when it finds nothing.
func mayMiss(call code.Call) bool {
	switch call.Node.Language().Family {
	case lang.Go:
		return false
	case lang.Python:
		switch call.Name {
		case "match", "search", "fullmatch":
			return code.HasWord(code.LastName(call.Receiver), "re regex pattern compile")
		case "get", "getenv":
			key := code.Content(call.Arg(0))
			return key != "" && !strings.Contains(key, "/") && !call.Arg(1).Ok()
		}
		return code.OneOf(call.Name, "find_one one_or_none scalar_one_or_none query_selector")
	case lang.Java:
		switch call.Name {
		case "get", "remove":
			return code.HasWord(code.LastName(call.Receiver), "map cache")
		case "orElse":
			return code.IsNull(call.Arg(0))
		}
		return call.Receiver.Ok() && !call.Arg(1).Ok() &&
			code.OneOf(call.Name, "getenv getProperty getParameter getHeader readLine listFiles getResource getResourceAsStream getParentFile getCause")
	}
	switch call.Name {
	case "find", "findLast":
		return code.IsFunction(call.Arg(0))
	case "get":
		return code.HasWord(code.LastName(call.Receiver), "map cache headers params")
	case "exec":
		return call.Receiver.Is(lang.Regex) || code.HasWord(code.LastName(call.Receiver), "re regex regexp pattern")
	case "match":
		return call.Arg(0).Is(lang.Regex)
	}
	if _, chained := code.Method(call.Node); code.OneOf(call.Name, "findOne findById findUnique findFirst") {
		return !chained && code.Whole(call.Node) != call.Node // until it is awaited it is a query
	}
	return code.OneOf(call.Name, "querySelector closest getItem getAttribute")
}

// returningNull returns a test of whether the file's function of a name returns
// null, and that alone, on some path. It reads each function once, on demand.
func returningNull(file *syntax.File) func(name string) bool {
	functions, known := checks.Functions(file), map[string]bool{}
	return func(name string) bool {
		function := functions[name]
		if !function.Ok() {
			return known[name]
		}
		delete(functions, name)
		known[name] = (file.Language.Family != lang.Go || strings.HasPrefix(function.Slot(lang.Result).Text(), "*")) && !code.IsAsync(function) &&
			code.ContainsAny(function.Text(), "nil null None undefined") && code.Has(function, func(n syntax.Node) bool {
			values, _ := code.AsReturn(n)
			return len(values) == 1 && code.IsNull(values[0])
		})
		return known[name]
	}
}

// optional returns the name of a parameter that defaults to null.
func optional(n syntax.Node) syntax.Node {
	if n.Is(lang.DefaultParameter) && code.IsNull(n.Slot(lang.Value, lang.Right)) {
		return n.Slot(lang.Name, lang.Left)
	}
	return syntax.Node{}
}

// testedLate looks for a use of a value just before the branch that tests it.
func testedLate(p *checks.Pass, e *checks.Edit, branch syntax.Node, b code.Branch) {
	const nearby = 6
	test, _ := code.AsBinary(code.Clauses(b.Condition)[0])
	if !code.IsNull(test.Right) || !code.IsName(code.Root(test.Left)) || !code.IsBlock(branch.Parent()) || branch.Slot(lang.Initializer).Ok() {
		return
	}
	name, root := test.Left.Text(), code.Root(test.Left).Text()
	for before, i := branch.Prev(), 0; before.Ok() && i < nearby; before, i = before.Prev(), i+1 {
		if checks.Span(before).Len() > nearby {
			return
		}
		var use syntax.Node
		for n := range code.Within(before) {
			if n.Text() != name && n.Text() != root || n.Fills(lang.Property) {
				continue
			}
			if code.IsAssigned(n) || n.Text() != name && isCalledOn(n) {
				return
			}
			if n.Text() == name && !use.Ok() {
				use = n
			}
		}
		if use.Ok() && (e.IsNew(use.Line()) || e.IsNew(branch.Line())) && exposed(use) {
			report(p, e, use, "can be null, as the later test "+code.Show(b.Condition)+" expects", "with a null "+code.Show(use))
			return
		}
	}
}

// isCalledOn reports whether a method runs on n, and so may change its fields.
func isCalledOn(n syntax.Node) bool {
	_, ok := code.Method(n)
	return ok
}
