// Package changedcontract finds callers that a function's new behaviour leaves behind.
package changedcontract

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

// Check finds a caller that was not updated when its callee began to return
// null, to throw or to be asynchronous.
var Check = &checks.Check{
	ID:      "changed-contract",
	Kind:    packets.Lead,
	Summary: "A function now returns null, throws or is async, and a caller was not updated.",
	Doc: "It fires when a function becomes async and a caller does not await it; when a function first returns null and a caller " +
		"dereferences the result with no test; and when a function throws where it used to return, and a caller has no handler. " +
		"The lead stands at the new behaviour, with the callers in `related`.\n\n" +
		"It stays quiet for callers that the change edited, for tests, and for callers that match by name alone.",
	Needs: []lang.Role{lang.Call, lang.Return},
	Rank:  0.7,
	Run:   run,
}

// shift is one way in which a function's behaviour changed.
type shift struct {
	file *checks.File
	def  xref.Def
	site syntax.Node
	// now and then finish the hypothesis, on the function and on its caller.
	now, then string
	harms     func(call syntax.Node) bool
}

func run(p *checks.Pass) {
	var shifts []shift
	var defs []xref.Def
	for _, f := range p.Files {
		for _, r := range p.After.Revisions(f.File) {
			if len(r.Before) != 1 || len(r.After) != 1 || f.InTest(r.After[0].Node.Line()) {
				continue
			}
			if s, ok := shiftOf(f, r.Before[0], r.After[0]); ok {
				shifts, defs = append(shifts, s), append(defs, s.def)
			}
		}
	}
	if defs == nil {
		return
	}
	harmed := func(i int, call *syntax.Call) bool { return shifts[i].harms(call.Node) }
	for i, uses := range p.After.Calls(p.Context, defs, p.Paths(), harmed) {
		s := shifts[i]
		uses = slices.DeleteFunc(uses, func(u xref.Use) bool { return u.Tie == xref.ByName || u.Test || updated(p, u) })
		if len(uses) == 0 {
			continue
		}
		finding := checks.Finding{Node: s.site}
		for _, u := range uses {
			finding.Related = append(finding.Related, packets.Place{Path: u.Source.Path, Line: u.Line()})
		}
		caller := "the code in " + uses[0].Source.Path
		if f := uses[0].Source.File.Outline().Around(uses[0].Node); f != nil && f.Qualified != "" {
			caller = "`" + f.Qualified + "` in " + uses[0].Source.Path
		}
		finding.Hypothesis = fmt.Sprintf("`%s` now %s, and %s, which was not updated, %s.", s.def.Qualified(), s.now, caller, s.then)
		finding.Reproduce = fmt.Sprintf("Run %s so that `%s` %s.", caller, s.def.Name, s.now)
		p.Report(s.file, finding)
	}
}

// updated reports whether the change touched the lines at and just after a call.
func updated(p *checks.Pass, u xref.Use) bool {
	f := p.Open(u.Source.Path)
	return f == nil || f.New.Changed(collect.Range{Start: u.Line(), End: u.Call.Node.EndLine() + 1})
}

// functionNode is the node with the parameters and body of d.
func functionNode(d xref.Def) syntax.Node {
	if code.IsFunction(d.Node) {
		return d.Node
	}
	return d.Node.Slot(lang.Value, lang.Right)
}

func shiftOf(f *checks.File, before, after xref.Def) (shift, bool) {
	s := shift{file: f, def: after}
	old, current := functionNode(before).Slot(lang.Body), functionNode(after).Slot(lang.Body)
	if !old.Ok() || !current.Ok() || after.Is(syntax.Property) {
		return s, false
	}
	if after.Is(syntax.Async) && !before.Is(syntax.Async) && !after.Is(syntax.Decorated) && !before.Is(syntax.Decorated) && !promised(before, old) {
		s.site, s.now, s.then = after.NameNode, "is async", "does not await it"
		s.harms = func(call syntax.Node) bool { return unawaited(call, f.Language) }
		return s, true
	}
	if f.Language.Family == lang.Rust {
		return s, false // its compiler makes callers face a new Option or Result
	}
	if site := first(current, returnsNull); site.Ok() && !code.Has(old, returnsNull) && code.Has(old, returnsValue) && !mayBeNull(before) {
		s.site, s.now, s.then, s.harms = site, "can return "+nullOf(site).Text(), "uses the result with no test", dereferenced
		return s, true
	}
	escapes := func(n syntax.Node) bool { return code.IsThrow(n) && len(code.Handlers(n)) == 0 }
	if site := first(current, escapes); site.Ok() && !code.Has(old, code.IsThrow) && replacesReturn(f, site) {
		s.site, s.now, s.then = site, "throws where it used to return", "does not handle that"
		s.harms = func(call syntax.Node) bool {
			return len(code.Handlers(call)) == 0 && !strings.Contains(code.Statement(call).Text(), ".catch(")
		}
		return s, true
	}
	return s, false
}

func first(body syntax.Node, test func(syntax.Node) bool) syntax.Node {
	for n := range code.Within(body) {
		if test(n) {
			return n
		}
	}
	return syntax.Node{}
}

// promised reports whether a function that was not async gave a promise anyway.
func promised(d xref.Def, body syntax.Node) bool {
	const promises = "Promise PromiseLike Awaitable Future Coroutine BoxFuture Pin"
	return code.OneOf(d.Type.LastName(), promises) || code.Mentions(body.Text(), "Promise") || strings.Contains(body.Text(), ".then(")
}

// nullOf returns the null that a statement returns, or none. With Go's error
// beside it, a nil is no surprise.
func nullOf(n syntax.Node) syntax.Node {
	values, _ := code.AsReturn(n)
	if len(values) == 0 || slices.ContainsFunc(values, func(v syntax.Node) bool { return !code.IsNull(v) }) {
		return syntax.Node{}
	}
	return values[0]
}

func returnsNull(n syntax.Node) bool { return nullOf(n).Ok() }

func returnsValue(n syntax.Node) bool {
	values, _ := code.AsReturn(n)
	return len(values) > 0
}

// mayBeNull reports whether a declared result already allowed for null, or makes it harmless.
func mayBeNull(d xref.Def) bool {
	result := functionNode(d).Slot(lang.Result).Text()
	return code.HasWord(result, "null undefined none optional") || result == "error" || strings.HasPrefix(strings.TrimPrefix(result, "("), "[]") ||
		strings.HasPrefix(strings.TrimPrefix(result, "("), "map[")
}

// replacesReturn reports whether the hunk that wrote a throw took a return away.
func replacesReturn(f *checks.File, throw syntax.Node) bool {
	return slices.ContainsFunc(f.Hunks, func(h collect.Hunk) bool {
		return h.After.Contains(throw.Line()) && h.Before.Len() > 0 &&
			strings.Count(f.Old.Text(h.Before), "return") > strings.Count(f.New.Text(h.After), "return")
	})
}

// dereferenced reports whether a call's result is used as an object, at once or
// through a variable that nothing tests first.
func dereferenced(call syntax.Node) bool {
	if _, ok := code.AsAwait(code.Outer(call)); ok {
		call = code.Outer(call)
	}
	if opened(call) {
		return true
	}
	assignment, ok := code.AsAssignment(code.Outer(call))
	if !ok {
		return false
	}
	target := assignment.Target
	if target.Is(lang.Values) {
		target = target.Part(0)
	}
	if !code.IsName(target) {
		return target.Is(lang.Destructuring) // taking null apart fails
	}
	for n := range code.Within(code.Statement(call).Parent()) {
		if n.StartByte() >= call.EndByte() && code.IsName(n) && n.Text() == target.Text() {
			return opened(n) && !code.Guard(n, n.Text()).Ok()
		}
	}
	return false
}

// opened reports whether a member or an element is taken from n.
func opened(n syntax.Node) bool {
	outer := code.Outer(n)
	if m, ok := code.AsMember(outer); ok {
		return code.Bare(m.Object) == n && !m.Optional
	}
	if c, ok := code.AsCall(outer); ok {
		return code.Bare(c.Receiver) == n
	}
	i, ok := code.AsIndex(outer)
	return ok && code.Bare(i.Object) == n && !strings.Contains(outer.Text(), "?.[")
}

// unawaited reports whether a call is treated as if it had finished.
func unawaited(call syntax.Node, language *lang.Language) bool {
	outer := code.Outer(call)
	if m, ok := code.AsMember(outer); ok {
		return !code.OneOf(m.Name, "then catch finally await boxed")
	}
	if assignment, ok := code.AsAssignment(outer); ok {
		rest := call.File().Text[call.EndByte():max(call.EndByte(), code.Statement(call).Parent().EndByte())]
		name := assignment.Target.Text()
		return language.Family != lang.Rust && !code.Mentions(rest, "await "+name) && !code.Mentions(rest, name+".then") &&
			!code.HasWord(rest, "promise gather task")
	}
	_, negated := code.AsNot(outer)
	_, combined := code.AsBinary(outer)
	branch, branches := code.AsBranch(outer)
	if !branches {
		branch, branches = code.AsBranch(code.Outer(outer))
	}
	return code.IsDiscarded(call) || negated || combined || branches && branch.Condition == call || opened(call)
}
