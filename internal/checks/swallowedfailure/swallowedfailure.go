// Package swallowedfailure finds a handler that makes a failure look like success.
package swallowedfailure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is swallowed-failure.
var Check = &checks.Check{
	ID:      "swallowed-failure",
	Kind:    packets.Lead,
	Summary: "A failure is caught and the caller is not told.",
	Doc: `It fires on a catch or except clause whose try statement changed, on a Go branch
that finds an error and returns nil for it, and on a Rust Err arm that does
nothing or gives Ok.

It stays quiet when the handler throws, ends the process, hands the error to
anything but a log, returns a sign of failure, tries another way, or goes on to the
next item. It also passes over exceptions that serve as ordinary control flow, such
as KeyError and NumberFormatException, and over a try block that only cleans up.

It is a lead where the baseline let the same failure out. Elsewhere it is a hint,
unless the handler holds a comment or logs a message of its own.`,
	Needs:      []lang.Role{lang.Block, lang.Call},
	Rank:       0.35,
	Counted:    func(n syntax.Node) bool { _, ok := handler(n); return ok },
	Standalone: true,
	Run:        run,
}

const (
	routine = "KeyError IndexError AttributeError ImportError ModuleNotFoundError StopIteration StopAsyncIteration LookupError " +
		"ValueError TypeError NameError UnicodeError UnicodeDecodeError UnicodeEncodeError FileNotFoundError FileExistsError " +
		"KeyboardInterrupt TimeoutError CancelledError Empty QueueEmpty BlockingIOError ZeroDivisionError NotImplementedError DoesNotExist " +
		"BrokenPipeError json JSONDecodeError " +
		"InterruptedException NumberFormatException ClassNotFoundException NoSuchMethodException NoSuchFieldException asyncio queue"
	cleanup = "close unlink remove rm rmtree cancel kill terminate dispose destroy disconnect shutdown stop cleanup"
)

func run(p *checks.Pass) {
	for e, n := range p.Nodes() {
		h, ok := handler(n)
		if !ok || passesOn(h) || expected(h) {
			continue
		}
		attempt := attempted(n)
		changed := e.New.Changed(checks.Span(n)) || e.Language.Family != lang.Go && e.Language.Family != lang.Rust && widened(e, attempt)
		if old := e.Was(n); !changed && (old.Ok() || len(e.OldNodes) == 0) || old.Ok() && code.Key(attempted(old)) == code.Key(attempt) {
			continue
		}
		fresh := silenced(e, n, attempt)
		if swallowedBefore(e, n, h) || handles(h) || !fresh && (explained(h) || reports(h) && e.Was(n).Ok()) {
			continue
		}
		what, calls := "the guarded code", steps(attempt)
		switch {
		case len(calls) > 0 && !slices.ContainsFunc(calls, func(name string) bool { return !code.HasWord(name, cleanup) }):
			continue
		case len(calls) == 1:
			what = "`" + calls[0] + "`"
		case len(calls) > 1:
			what = "`" + calls[0] + "` or a later step"
		}
		finding := checks.Finding{
			Node:       n,
			Hint:       !fresh,
			Hypothesis: fmt.Sprintf("When %s fails, this handler makes %s look as if it had succeeded, though its callers need to know of the failure.", what, e.Name()),
			Reproduce:  fmt.Sprintf("Make %s fail, and see what the caller of %s gets.", what, e.Name()),
		}
		if reports(h) {
			finding.Rank = 0.22
		}
		p.Report(e.File, finding)
	}
}

// silenced reports whether the baseline ran the same code and let its failure out.
func silenced(e *checks.Edit, n, attempt syntax.Node) bool {
	first := attempt
	if code.IsBlock(attempt) {
		first = attempt.Part(0)
	}
	old := e.Was(first)
	if !first.Ok() || !old.Ok() {
		return false
	}
	if _, clause := code.AsHandler(n); clause {
		return !slices.ContainsFunc(code.Handlers(old), func(was code.Handler) bool { return !passesOn(was) })
	}
	return !slices.ContainsFunc(e.OldNodes, func(was syntax.Node) bool {
		h, ok := handler(was)
		return ok && attempted(was) == old && !passesOn(h)
	})
}

// handles reports whether the handler says that it failed, tries another way, or
// passes over one item of many, and claims no success.
func handles(h code.Handler) bool {
	acts, succeeds := false, false
	h.Body.Walk(func(n syntax.Node) bool {
		call, isCall := code.AsCall(n)
		if isCall && call.IsLog() || n.IsComment() {
			return false
		}
		succeeds = succeeds || code.OneOf(n.Text(), "true True Ok")
		acts = acts || isCall || n.Is(lang.Jump) || n.IsLeaf() && code.HasWord(n.Text(), "false error failed failure invalid")
		return true
	})
	return acts && !succeeds
}

// explained reports whether the handler holds a comment, or logs words of its own:
// its author saw the case.
func explained(h code.Handler) bool {
	return holds(h, func(n syntax.Node) bool {
		call, ok := code.AsCall(n)
		return n.IsComment() || ok && call.IsLog() && code.Has(call.Arguments, code.IsString)
	})
}

// swallowedBefore reports whether the baseline caught the same failures of the
// same code and told no caller either, as when a change only adds a log line.
func swallowedBefore(e *checks.Edit, n syntax.Node, h code.Handler) bool {
	if _, ok := code.AsHandler(n); !ok {
		return false
	}
	caught := func(h code.Handler) string { types, _, _ := strings.Cut(h.Types.Text(), " as "); return types }
	return slices.ContainsFunc(e.OldNodes, func(old syntax.Node) bool {
		if old.Kind() != n.Kind() {
			return false
		}
		was, _ := code.AsHandler(old)
		return uncommented(old.Parent()) == uncommented(n.Parent()) ||
			caught(was) == caught(h) && !code.Has(was.Body, returnsOrCalls) && !passesOn(was) && code.Key(attempted(old)) == code.Key(attempted(n))
	})
}

// uncommented is the text of n less its comments and white space.
func uncommented(n syntax.Node) string {
	text := n.Text()
	n.Walk(func(part syntax.Node) bool {
		if part.IsComment() {
			text = strings.Replace(text, part.Text(), "", 1)
		}
		return true
	})
	return code.Squeeze(text)
}

// returnsOrCalls reports whether n could be how a handler dealt with a failure.
func returnsOrCalls(n syntax.Node) bool {
	call, isCall := code.AsCall(n)
	return isCall && !call.IsLog() || n.Is(lang.Return, lang.Assignment)
}

// steps names the calls that an attempt makes for their own sake, and not for
// an argument, a condition or a log.
func steps(attempt syntax.Node) (names []string) {
	attempt.Walk(func(n syntax.Node) bool {
		call, ok := code.AsCall(n)
		if ok && call.Name != "" && !call.IsLog() {
			names = append(names, call.Name)
		}
		return !ok && !n.Fills(lang.Condition) && !code.IsFunction(n)
	})
	return names
}

// widened reports whether the try block gained a call, whose failures the old
// handler now takes too.
func widened(e *checks.Edit, attempt syntax.Node) bool {
	return code.Has(attempt, func(n syntax.Node) bool {
		call, ok := code.AsCall(n)
		return ok && e.IsNew(n.Line()) && !call.IsLog() && !code.Mentions(e.OldText(), call.Name)
	})
}

// handler reads a catch clause, or what stands for one in Go and Rust.
func handler(n syntax.Node) (code.Handler, bool) {
	switch {
	case n.Is(lang.Case) && strings.HasPrefix(n.Text(), "Err("):
		pattern, body := n.Slot(lang.Pattern), n.Slot(lang.Value)
		bound, last := pattern.Part(0).Part(1), body
		if parts := body.Parts(); code.IsBlock(body) && len(parts) > 0 {
			last = parts[len(parts)-1]
		}
		result := strings.TrimSuffix(strings.TrimPrefix(code.Key(last), "return"), ";")
		return code.Handler{Variable: bound.Text(), Body: body},
			!pattern.Slot(lang.Condition).Ok() && bound.IsLeaf() && (result == "{}" || result == "()" || strings.HasPrefix(result, "Ok("))
	case n.Is(lang.If) && n.Language().Family == lang.Go:
		test, _ := code.AsBinary(code.Bare(n.Slot(lang.Condition)))
		if test.Operator != "!=" || !code.IsNull(test.Right) || !code.NamesError(test.Left.Text()) {
			return code.Handler{}, false
		}
		h := code.Handler{Variable: test.Left.Text(), Body: n.Slot(lang.Then)}
		parts := h.Body.Parts()
		if len(parts) == 0 {
			return h, true
		}
		values, _ := code.AsReturn(parts[len(parts)-1])
		return h, len(values) > 0 && code.IsNull(values[len(values)-1]) &&
			strings.HasSuffix(strings.TrimSuffix(code.Function(n).Slot(lang.Result).Text(), ")"), "error")
	}
	return code.AsHandler(n)
}

// attempted returns the code whose failure the handler at n takes.
func attempted(n syntax.Node) syntax.Node {
	switch {
	case n.Is(lang.Case):
		return n.Parent().Parent().Slot(lang.Tested)
	case n.Is(lang.If):
		if first := n.Slot(lang.Initializer); first.Ok() {
			return first
		}
		return n.Prev()
	}
	return n.Parent().Slot(lang.Body)
}

func expected(h code.Handler) bool {
	types := lang.Names(h.Types.Text())
	return code.HasWord(h.Variable, "ignore ignored expected") ||
		len(types) > 0 && !slices.ContainsFunc(types, func(name string) bool { return !code.OneOf(name, routine) })
}

// passesOn reports whether the failure visibly leaves the handler.
func passesOn(h code.Handler) bool {
	passes := false
	h.Body.Walk(func(n syntax.Node) bool {
		call, isCall := code.AsCall(n)
		if isCall && call.IsLog() && !code.IsThrow(n) {
			return false
		}
		passes = passes || code.IsThrow(n) || h.Variable != "" && n.Text() == h.Variable && !inCondition(n) ||
			isCall && code.HasWord(call.Name, "reject fail failure err error exception exc abort status interrupt") ||
			n.Text() == "exitCode"
		return !passes
	})
	return passes
}

// inCondition reports whether n is only tested by a branch that does not decide
// the outcome.
func inCondition(n syntax.Node) bool {
	for up := range code.Ancestors(n) {
		if b, ok := code.AsBranch(up); ok && b.Condition.Contains(n) {
			return !code.Exits(b.Then)
		}
	}
	return false
}

// reports says whether the handler logs, or is [explained].
func reports(h code.Handler) bool {
	return holds(h, func(n syntax.Node) bool {
		call, ok := code.AsCall(n)
		return n.IsComment() || ok && call.IsLog()
	})
}

func holds(h code.Handler, test func(syntax.Node) bool) (found bool) {
	h.Body.Parent().Walk(func(n syntax.Node) bool {
		found = found || test(n)
		return !found
	})
	return found
}
