package weakenedtest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// strength is how much an assertion asks.
type strength int

const (
	empty strength = iota // it cannot fail
	vague                 // most values pass
	other
	exact
)

type assertion struct {
	node syntax.Node
	site syntax.Node // what makes the test fail
	key  string
	strength
}

// loosened compares a test's assertions with its twin's.
func loosened(file *checks.File, t *test, obsolete func(syntax.Node) bool) (checks.Finding, bool) {
	before, after := assertions(t.twin), assertions(t)
	lost := slices.DeleteFunc(without(before, after), func(a assertion) bool { return a.strength == empty || obsolete(a.node) })
	gained := without(after, before)
	count := func(list []assertion, least strength) int {
		return len(slices.DeleteFunc(slices.Clone(list), func(a assertion) bool { return a.strength < least }))
	}
	finding := checks.Finding{Reproduce: "Put the assertion back as it was and run the test.", Rank: 0.6}
	sameFile := t.twin.node.File() == file.Old.Tree
	for _, old := range lost {
		for _, now := range gained {
			switch {
			case now.strength == empty && count(gained, vague) < len(lost):
				finding.Hypothesis = fmt.Sprintf("%s can no longer fail as %s could, so the test may pass on broken code.", code.Show(now.node), code.Show(old.node))
				if code.Key(old.node) == code.Key(now.node) {
					finding.Hypothesis = fmt.Sprintf("A failure of %s is now caught, so the test may pass on broken code.", code.Show(now.node))
				}
			case now.strength == vague && old.strength == exact && count(gained, exact) < count(lost, exact) && count(gained, other) < len(lost) && sameSubject(old.node, now.node) && !extends(old.node, now.node),
				widens(old.node, now.node):
				finding.Hypothesis = fmt.Sprintf("%s became %s, which may pass for wrong values that the test should still reject.", code.Show(old.node), code.Show(now.node))
			default:
				continue
			}
			if finding.Node = now.node; sameFile {
				finding.Removed = old.node
			}
			return finding, true
		}
	}
	if i := slices.IndexFunc(lost, func(a assertion) bool { return sameFile && !rewritten(file, a) }); i >= 0 && len(after) < len(before) {
		finding.Removed, finding.Rank = lost[i].site, 0
		finding.Hypothesis = fmt.Sprintf("The test no longer asserts %s, so it may pass on code that breaks what is still required.", code.Show(lost[i].node))
		return finding, true
	}
	return finding, false
}

// inverted reports a test that asks what it did, and now passes only by failing.
func inverted(t *test) (checks.Finding, bool) {
	mark := failureMark(t.node)
	if !mark.Ok() || failureMark(t.twin.node).Ok() || t.off().Ok() {
		return checks.Finding{}, false
	}
	before := assertions(t.twin)
	sameBody := code.Key(t.node.Slot(lang.Body)) == code.Key(t.twin.node.Slot(lang.Body))
	return checks.Finding{
		Node:       mark,
		Hypothesis: fmt.Sprintf("%s makes %s pass when it fails, which may hide a failure in behaviour that is still required.", code.Show(mark), list([]*test{t})),
		Reproduce:  "Take it out and run the test.",
	}, sameBody || len(before) > 0 && len(without(before, assertions(t))) == 0
}

var expectsFailure = code.Pattern(`^\W*(?:should_panic|ExpectedException)\b|^@Test\(.*\bexpected(?:Exceptions)?=`)

// failureMark returns the decorator by which a test must panic or throw.
func failureMark(n syntax.Node) syntax.Node {
	for _, d := range decorators(n) {
		if expectsFailure().MatchString(code.Key(d)) {
			return d
		}
	}
	return syntax.Node{}
}

func without(list, others []assertion) (rest []assertion) {
	counts := map[string]int{}
	for _, a := range others {
		counts[a.key]++
	}
	for _, a := range list {
		if counts[a.key]--; counts[a.key] < 0 {
			rest = append(rest, a)
		}
	}
	return rest
}

func assertions(t *test) (found []assertion) {
	t.node.Walk(func(n syntax.Node) bool {
		if n.IsComment() || slices.Contains(t.inner, n) {
			return false
		}
		a, ok := asAssertion(n)
		if !ok || n == t.node {
			return true
		}
		if a.site, a.key = n, code.Key(a.node); isCaught(n) {
			a.key, a.strength = "caught "+a.key, empty
		}
		found = append(found, a)
		return false
	})
	return found
}

// isCaught reports whether a handler that does nothing would take n's failure.
func isCaught(n syntax.Node) bool {
	return slices.ContainsFunc(code.Handlers(n), func(h code.Handler) bool {
		wide := !h.Types.Ok() || code.HasWord(h.Types.Text(), "assertion throwable") || n.Is(lang.Assert) && h.Types.Text() == "Exception"
		return wide && !slices.ContainsFunc(h.Body.Parts(), func(s syntax.Node) bool { return !isIdle(s.Text()) })
	})
}

// isIdle reports whether a line checks nothing.
func isIdle(line string) bool {
	line = strings.TrimSpace(line)
	start, _, _ := strings.Cut(line, "(")
	return strings.Trim(line, "{}();") == "" || line == "pass" || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "/*") ||
		strings.HasPrefix(line, "_ = ") || !strings.Contains(start, "=") && code.HasWord(start, "log logf logger print println printf puts console warn dbg")
}

func asAssertion(n syntax.Node) (assertion, bool) {
	if n.Is(lang.Assert) {
		return assertion{node: n, strength: ofCondition(n.Part(0).Text(), "==")}, true
	}
	call, ok := code.AsCall(n)
	if !ok {
		return assertion{}, false
	}
	if code.OneOf(call.Name, "Error Errorf Fatal Fatalf Fail FailNow") && code.OneOf(call.Receiver.Text(), "t b tb tt") {
		// Go spells an assertion as a test for its opposite.
		if branch, ok := code.AsBranch(code.Statement(n).Parent().Parent()); ok {
			return assertion{node: branch.Condition, strength: ofCondition(branch.Condition.Text(), "!=")}, true
		}
		return assertion{node: n, strength: other}, true
	}
	matcher, arguments := unchain(call)
	if inner := call.Arg(0); code.OneOf(call.Name, "to not_to to_not") {
		// RSpec passes its matcher as an argument.
		matcher += " " + head(inner)
	}
	words := lang.Words(matcher)
	for len(words) > 1 && code.OneOf(words[0], "self this $this static pytest s suite chai xct org junit") {
		words = words[1:]
	}
	has := func(list string) bool { return code.HasWord(matcher, list) }
	if len(words) == 0 || matcher == "require" && n.Language().Family == lang.Script ||
		!code.OneOf(words[0], "assert assertions expect require refute raises verify") && !has("should assert") && !strings.HasPrefix(matcher, "CHECK") &&
			(words[0] != "t" || !has("is equal throws true truthy ok")) {
		return assertion{}, false
	}
	a := assertion{node: n, strength: other}
	arguments = slices.DeleteFunc(arguments, func(n syntax.Node) bool { return n.Text() == "t" })
	whole := call.Arguments.Text()
	plain := !slices.ContainsFunc(words, func(word string) bool {
		return !code.OneOf(word, "t assert assertions require expect that to be is are true truthy ok equal equals eq same strict deep")
	})
	switch negated := has("not ne refute"); {
	case plain && len(arguments) > 0 && !slices.ContainsFunc(arguments, func(n syntax.Node) bool { return !code.IsLiteral(n) }) && !code.HasWord(whole, "false"),
		plain && len(arguments) == 2 && code.Key(arguments[0]) == code.Key(arguments[1]) && !n.Is(lang.Macro):
		a.strength = empty
	case has("raises throws throw thrown"):
		if a.strength = exact; len(call.Args()) == 0 || code.OneOf(strings.TrimSuffix(call.Arg(0).Text(), ".class"), "Exception BaseException Throwable Error") {
			a.strength = vague
		}
	case code.ContainsAny(whole, "expect.any( expect.anything( mock.ANY mock.Anything"),
		!has("same exactly") && has("defined truthy contain contains containing include includes in greater less gt lt ge le instance type match regexp above below present"),
		negated && has("nil null none empty undefined zero equal equals eq be"), matcher == "assert_ne":
		a.strength = vague
	case has("true ok") || len(words) == 1:
		if len(whole) > len("()") {
			a.strength = ofCondition(strings.TrimSuffix(strings.TrimPrefix(whole, "("), ")"), "==")
		}
	case call.Name == "toBe", has("equal equals eq same exactly with length len times once is be snapshot"):
		a.strength = exact
	}
	if call.Name == "toHaveBeenCalled" && !has("not") || call.Name == "assert_called" {
		a.strength = vague
	}
	return a, true
}

// unchain returns the names in a chain of calls and members, and all its arguments.
func unchain(call code.Call) (names string, arguments []syntax.Node) {
	n := call.Node
	for n.Ok() {
		if call, ok := code.AsCall(n); ok {
			names, arguments, n = call.Name+" "+names, append(call.Args(), arguments...), call.Receiver
		} else if member, ok := code.AsMember(n); ok {
			names, n = member.Name+" "+names, member.Object
		} else {
			if n.IsLeaf() {
				names = n.Text() + " " + names
			}
			break
		}
	}
	return strings.TrimSpace(names), arguments
}

// ofCondition sorts a condition, in which same is the operator that pins a value down.
func ofCondition(text, same string) strength {
	plain := strings.ToLower(code.Squeeze(text))
	left, right, compares := strings.Cut(strings.ReplaceAll(plain, same+"=", same), same)
	switch {
	case code.OneOf(plain, "true 1") && same == "==", plain == "false" && same == "!=", compares && left == right,
		strings.HasSuffix(plain, "ortrue"), strings.HasSuffix(plain, "||true"), strings.HasPrefix(plain, "true||"), strings.HasPrefix(plain, "false&&"), strings.HasSuffix(plain, "&&false"):
		return empty
	case right == "nil" && same == "!=":
		return other
	case compares, code.HasWord(text, "equal equals diff"):
		return exact
	case code.ContainsAny(plain, "!= == < > isnot isinstance( .is_ok( .is_some( .is_err( contains( includes(") || code.Mentions(text, "in") || !strings.Contains(plain, "("):
		return vague
	}
	return other
}

// sameSubject reports whether two assertions name the same value.
func sameSubject(old, now syntax.Node) bool {
	return slices.ContainsFunc(lang.Names(now.Text()), func(name string) bool {
		return !code.HasWord(name, "t self this assert expect require to not is") && code.Mentions(old.Text(), name)
	})
}

// extends reports whether an assertion still names all that it did.
func extends(old, now syntax.Node) bool {
	return strings.Contains(now.Text(), "expect.") && !slices.ContainsFunc(lang.Names(old.Text()), func(name string) bool { return !code.Mentions(now.Text(), name) })
}

// widens reports whether two approximate comparisons differ only in a looser tolerance.
func widens(old, now syntax.Node) bool {
	if !code.HasWord(now.Text(), "approx almost close delta epsilon near allclose isclose tolerance") {
		return false
	}
	split := func(n syntax.Node) (rest string, last float64) {
		var number syntax.Node
		n.Walk(func(inner syntax.Node) bool {
			if code.IsNumber(inner) {
				number = inner
			}
			return true
		})
		last, _ = strconv.ParseFloat(number.Text(), 64) // any other form counts as zero
		if !number.Ok() {
			return n.Text(), 0
		}
		return code.Squeeze(n.Text()[:number.StartByte()-n.StartByte()]), last
	}
	start, was := split(old)
	same, is := split(now)
	switch {
	case start != same:
		return false
	case code.HasWord(start, "places decimal") || strings.Contains(start, "toBeCloseTo(") && strings.HasSuffix(start, ","):
		return is < was
	}
	return is > was && was > 0 && (strings.HasSuffix(start, "=") || strings.HasSuffix(start, ",") && was < 1)
}

// rewritten reports whether the hunk put new code in the assertion's place, or
// also took away what it examined.
func rewritten(file *checks.File, old assertion) bool {
	hunk := file.Hunk(old.site)
	if hunk == (collect.Hunk{}) {
		return true
	}
	for line := hunk.After.Start; line <= hunk.After.End; line++ {
		if !isIdle(file.New.Line(line)) {
			return true
		}
	}
	return slices.ContainsFunc(code.Variables(old.node), func(v syntax.Node) bool {
		definition, ok := code.Definition(code.Root(v))
		return ok && file.Old.Changed(checks.Span(definition.Target))
	})
}
