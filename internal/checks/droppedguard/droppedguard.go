// Package droppedguard finds a condition that a function no longer tests.
package droppedguard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is dropped-guard.
var Check = &checks.Check{
	ID:      "dropped-guard",
	Kind:    packets.Lead,
	Summary: "A null, bounds, state or error test was removed, and the code that it protected remains.",
	Doc: `It fires when a function loses an if that left early, held code back or repaired
the value that it tested; or one clause of a condition, a ?. or a call that validates its input.

It stays quiet when the test was inverted, reworded, or moved to a function that
the change edits; when new code or another test took its place; when the parameter
that it read is declared anew; and when what it tested or protected went with it.

It is a lead for an early exit, a validation, and a test for null or of a length.
Any other is a hint, as is one in whose place the change writes a comment.`,
	Needs: []lang.Role{lang.Binary, lang.Block},
	Rank:  0.7,
	Run:   run,
}

func run(p *checks.Pass) {
	reported := map[syntax.Node]bool{}
	for d := range p.Dropped(key) {
		if stands(d, d.Node) || replaced(d) || redeclared(d) || !stillMatters(d) {
			continue
		}
		finding, ok := describe(d)
		if ok && !reported[finding.Removed] {
			reported[finding.Removed] = true
			p.Report(d.File, finding)
		}
	}
}

// key gives ?. the key of a null test, so that one may replace the other.
func key(n syntax.Node) string {
	if member, _ := code.AsMember(n); member.Optional {
		return code.Key(member.Object)
	}
	if code.IsClause(n) {
		return strings.ReplaceAll(code.Subject(n), "?.", ".")
	}
	if validates(n) {
		return code.Key(n)
	}
	return ""
}

func validates(n syntax.Node) bool {
	call, ok := code.AsCall(n)
	if !ok || !code.IsDiscarded(n) || len(code.Variables(call.Arguments)) == 0 {
		return false
	}
	words := append(lang.Words(call.Name), "")
	return code.OneOf(words[0], "validate check verify ensure") || code.OneOf(call.Receiver.Text(), "Validate Preconditions") || call.Name == "requireNonNull"
}

// stands reports whether a clause is still there, though outside a condition:
// in a variable, say, or alone after return.
func stands(d checks.Drop, clause syntax.Node) bool {
	plain := func(text string) string { return strings.ReplaceAll(code.Squeeze(text), "?.", ".") }
	text := plain(clause.Text())
	member, _ := code.AsMember(clause)
	return !clause.IsLeaf() && !member.Optional && strings.Count(plain(d.Text()), text) >= strings.Count(plain(d.OldText()), text)
}

// replaced reports whether the function may now test the same thing in another way.
func replaced(d checks.Drop) bool {
	if len(d.Gained)+len(d.Elsewhere) >= len(d.Lost) || d.Reworked() && !exposed(d) {
		return true
	}
	tests := slices.Clone(d.Gained)
	for _, n := range d.Nodes {
		if d.Function != nil && !d.Hunk.After.Contains(n.Line()) && d.IsNew(n.Line()) && code.IsClause(n) {
			tests = append(tests, n)
		}
	}
	for _, gained := range tests {
		for _, v := range code.Variables(d.Node) {
			if !code.OneOf(v.Text(), "this self") && code.Mentions(gained.Text(), v.Text()) {
				return true
			}
		}
	}
	added, removed := d.Added(), d.Old.Text(d.Hunk.Before)
	for _, form := range []string{"switch", "match", "case", "??", "||", "or", "try", "assert", "max", "min", "unwrap_or", "unwrap_or_else", "unwrap_or_default",
		"map_or", "and_then", "ok_or", "ok_or_else", "map_err", "is_some_and", "getOrDefault", "orElse", "computeIfAbsent", "setdefault", "filter", "get", "includes", "contains"} {
		if code.Mentions(added, form) && !code.Mentions(removed, form) {
			return true
		}
	}
	return d.Language.Family == lang.Rust && strings.Count(added, "?") > strings.Count(removed, "?")
}

// exposed reports whether the hunk that took an early exit still uses the tested
// value just as the code after that exit did, whatever it has put around it.
func exposed(d checks.Drop) bool {
	branch, _ := code.AsBranch(code.Outer(code.Condition(d.Node)))
	return code.Exits(branch.Then) && slices.ContainsFunc(d.Nodes, func(n syntax.Node) bool {
		if !d.Hunk.After.Contains(n.Line()) || !code.IsName(n) || n.Is(lang.Self) || !code.Mentions(d.Node.Text(), n.Text()) {
			return false
		}
		was := d.Was(code.Outer(n))
		return was.Ok() && was.Line() > branch.Then.EndLine()
	})
}

// redeclared reports whether the test read a parameter whose declaration changed
// with it, as when an optional one becomes required.
func redeclared(d checks.Drop) bool {
	return d.Function != nil && slices.ContainsFunc(code.Variables(d.Node), func(v syntax.Node) bool {
		was := code.Parameter(code.Root(v))
		return was.Ok() && !slices.ContainsFunc(d.Nodes, func(n syntax.Node) bool { return n.Kind() == was.Kind() && code.Key(n) == code.Key(was) })
	})
}

// stillMatters reports whether a value that the test read is still there.
func stillMatters(d checks.Drop) bool {
	tested := d.Node
	if member, _ := code.AsMember(tested); member.Optional {
		return d.Became(strings.Replace(tested.Text(), "?.", ".", 1)) || d.Became(member.Object.Text()+"."+member.Name)
	}
	return slices.ContainsFunc(code.Variables(tested), func(v syntax.Node) bool {
		root := code.Root(v)
		if definition, ok := code.Definition(root); ok && d.Old.Changed(checks.Span(definition.Target)) {
			if call, _ := code.AsCall(definition.Value); !code.Mentions(d.Text(), cmp.Or(call.Name, root.Text())) || code.HasWord(root.Text(), "err ok") && !code.Mentions(d.Added(), call.Name) {
				return false
			}
		}
		member, _ := code.AsMember(v)
		if call, _ := code.AsCall(v.Parent().Parent()); code.OneOf(v.Text(), "this self") && call.Receiver == v {
			member.Name = call.Name
		}
		return (code.Mentions(d.Text(), root.Text()) || code.HasWord(root.Text(), "err ok")) && (member.Name == "" || code.OneOf(member.Name, "length size") || code.Mentions(d.After, member.Name))
	})
}

func describe(d checks.Drop) (checks.Finding, bool) {
	condition := code.Condition(d.Node)
	statement := code.Outer(condition)
	branch, isBranch := code.AsBranch(statement)
	shown := code.Show(d.Node)
	finding := checks.Finding{
		Removed:   statement,
		Reproduce: fmt.Sprintf("Run %s before and after the change, on input for which %s decided what happens.", d.Name(), shown),
	}
	member, _ := code.AsMember(d.Node)
	switch {
	case member.Optional:
		finding.Removed = d.Node
		finding.Hypothesis = fmt.Sprintf("%s can be null or undefined when %s reads its `%s`, which is no longer done with `?.`.", code.Show(member.Object), d.Name(), member.Name)
		finding.Reproduce = fmt.Sprintf("Run %s so that %s is undefined.", d.Name(), code.Show(member.Object))
	case validates(d.Node):
		finding.Removed = d.Node
		finding.Hypothesis = fmt.Sprintf("Input that the removed %s rejected can still reach %s, which now accepts it.", shown, d.Name())
	case slices.ContainsFunc(code.Clauses(condition), func(other syntax.Node) bool { return !slices.Contains(d.Lost, other) || stands(d, other) }):
		if !d.Keeps(code.Statement(condition)) && !slices.ContainsFunc(code.Clauses(condition), d.Keeps) || implied(d.Node, condition) {
			return finding, false
		}
		finding.Removed, finding.Hint = d.Node, !protects(d.Node)
		finding.Hypothesis = fmt.Sprintf("A condition in %s no longer tests %s, so it now goes the wrong way, or fails, for input that can still occur.", d.Name(), shown)
	case !isBranch || branch.Loop || !surroundingsRemain(d, statement):
		return finding, false
	case code.Exits(branch.Then) && !d.Keeps(branch.Then):
		if moved(d, branch.Then) {
			return finding, false
		}
		finding.Rank = 0.8
		finding.Hypothesis = fmt.Sprintf("%s can still hold when %s runs, which used to stop there and now carries on and goes wrong.", code.Show(condition), d.Name())
		finding.Reproduce = fmt.Sprintf("Run %s so that %s holds.", d.Name(), code.Show(condition))
	case d.Keeps(branch.Then):
		if len(d.Gained) > 0 {
			return finding, false // the code now runs under another condition
		}
		finding.Hint = !protects(d.Node)
		finding.Hypothesis = fmt.Sprintf("Code in %s that ran only when %s held now always runs, and goes wrong when it does not hold.", d.Name(), code.Show(condition))
		finding.Reproduce = fmt.Sprintf("Run %s so that %s does not hold.", d.Name(), code.Show(condition))
	case !repairs(branch):
		return finding, false
	default:
		finding.Rank, finding.Hint = 0.45, true
		finding.Hypothesis = fmt.Sprintf("%s no longer treats the case %s apart, though it can still occur and needs that treatment.", d.Name(), code.Show(condition))
		finding.Reproduce = fmt.Sprintf("Run %s so that %s holds.", d.Name(), code.Show(condition))
	}
	finding.Hint = finding.Hint || d.Explained()
	return finding, true
}

// protects reports whether a clause tests for null or for a length.
func protects(clause syntax.Node) bool {
	b, _ := code.AsBinary(clause)
	return code.IsNull(b.Left) || code.IsNull(b.Right) || code.HasWord(clause.Text(), "len length size empty")
}

// moved reports whether the file does what a guard's body did as often as before.
// A body as short as "return nil, err" could be any guard's.
func moved(d checks.Drop, body syntax.Node) bool {
	const telling = 24
	if code.IsBlock(body) {
		body = body.Part(0)
	}
	text := code.Key(body)
	return len(text) >= telling && strings.Count(code.Squeeze(d.After), text) >= strings.Count(code.Squeeze(d.Before), text)
}

// surroundingsRemain reports whether the block that held a branch outlived it.
func surroundingsRemain(d checks.Drop, branch syntax.Node) bool {
	statement := code.Statement(branch)
	holder := statement.Parent().Parent()
	return statement != branch && statement.Line() != branch.Line() || !holder.Ok() || code.IsFunction(holder) ||
		d.Keeps(holder) || d.Keeps(statement.Next()) || d.Keeps(statement.Prev())
}

// implied reports whether a null test stands beside a comparison that a missing
// value fails harmlessly, as it does in JavaScript.
func implied(clause, condition syntax.Node) bool {
	return clause.Language().Family == lang.Script && slices.ContainsFunc(code.Clauses(condition), func(other syntax.Node) bool {
		b, _ := code.AsBinary(other)
		return other != clause && b.IsComparison() && !code.IsNull(b.Right) && code.Key(b.Left) == code.Subject(clause)
	})
}

// repairs reports whether a branch gives a new value to what it tests.
func repairs(branch code.Branch) bool {
	return code.Has(branch.Then, func(n syntax.Node) bool {
		a, ok := code.AsAssignment(n)
		return ok && code.Mentions(branch.Condition.Text(), a.Target.Text())
	})
}
