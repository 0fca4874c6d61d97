// Package droppedauth finds code that no longer checks who may run it.
package droppedauth

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is dropped-auth.
var Check = &checks.Check{
	ID:      "dropped-auth",
	Kind:    packets.Lead,
	Summary: "Code that remains lost a check of who may run it.",
	Doc: `The check may be a decorator, a route's middleware, a call, or a branch that
refuses the caller. They are known by their names, and by the statuses 401 and 403,
and not by a word in a message. A check is also lost when a constant decides its
branch, or when a rule that lets everyone in takes its place.

It stays quiet when the change writes another such check in the same file, or the
same one anywhere, and when the guarded code goes too.`,
	AnyText:   true,
	Tampering: true,
	Rank:      0.8,
	Run:       run,
}

const reproduce = "Make the request as a user who should be refused."

// These match the words of names, with a space on each side of each.
var (
	checking = code.Pattern(` (?:authori[sz]e!?|authenticate|secured|roles allowed|use guards|csrf protect|user passes test|permission classes|is granted|` +
		`(?:login|auth|admin|permissions?|roles?|jwt|token|staff member|superuser) required|(?:auth|jwt|admin|csrf) (?:middleware|guard|only)|` +
		`(?:requires?|ensure|check|verify|assert|enforce|must be|must|has|has any) (?:\w+ )?` +
		`(?:auth|authenticated|authentication|authori[sz]ed|authori[sz]ation|admin|login|logged in|perms?|permissions?|roles?|owner|ownership|access|csrf|jwt|api key)|` +
		`verify (?:token|signature)|depends get current (?:\w+ )*(?:user|superuser|admin)) `)
	asking   = code.Pattern(` (?:is (?:admin|authenticated|authori[sz]ed|staff|superuser|owner|logged in)|can (?:access|edit|delete|view|manage)|owner id|role admin|role role admin) `)
	refusing = code.Pattern(` (?:401|403|forbidden|unauthori[sz]ed|unauthenticated|(?:permission|access) denied|not (?:authori[sz]ed|authenticated)|security exception|permission error) `)
)

func words(text string) string { return " " + strings.Join(lang.Words(text), " ") + " " }

// mayConcern is a quick test for text that the patterns could match.
func mayConcern(text string) bool {
	return code.ContainsAny(strings.ToLower(text), "auth secur role guard csrf passes perm grant login logged admin jwt token staff superuser owner access "+
		"api_key apikey signature current can 401 403 forbidden")
}

func concerns(text string) bool {
	if !mayConcern(text) {
		return false
	}
	text = words(text)
	return checking().MatchString(text) || asking().MatchString(text) || refusing().MatchString(text)
}

func run(p *checks.Pass) {
	for _, file := range p.Files {
		reportOpened(p, file)
	}
	guarded := *p
	guarded.Files = slices.DeleteFunc(slices.Clone(p.Files), func(f *checks.File) bool {
		return f.Old.Tree == nil || !slices.ContainsFunc(changedLines(f, f.Old), concerns) || slices.ContainsFunc(changedLines(f, f.New), func(line string) bool {
			return concerns(line) && !slices.ContainsFunc(changedLines(f, f.Old), func(old string) bool { return isCutFrom(line, old) })
		})
	})
	reported := map[*checks.Edit]bool{}
	for d := range guarded.Dropped(key) {
		if reported[d.Edit] || len(d.Gained) > 0 || !survives(d) || slices.ContainsFunc(p.Files, func(f *checks.File) bool {
			return f != d.File && strings.Contains(code.Squeeze(strings.Join(changedLines(f, f.New), "")), code.Key(d.Node))
		}) {
			continue
		}
		reported[d.Edit] = d.Function != nil
		p.Report(d.File, checks.Finding{
			Removed:    d.Node,
			Hypothesis: fmt.Sprintf("The change takes %s out of %s, so a caller without the right to may now get through.", code.Show(d.Node), d.Name()),
			Reproduce:  reproduce,
		})
	}
}

// isCutFrom reports whether line holds only names that old does, and constants.
func isCutFrom(line, old string) bool {
	return !slices.ContainsFunc(lang.Names(line), func(name string) bool {
		return !code.Mentions(old, name) && !code.OneOf(strings.ToLower(name), "true false and or")
	})
}

// isDecided reports whether a constant settles the condition that holds a clause.
func isDecided(clause syntax.Node) bool {
	return code.IsLiteral(clause) || slices.ContainsFunc(code.Clauses(code.Condition(clause)), func(n syntax.Node) bool {
		joint, _ := code.AsBinary(code.Outer(n))
		return joint.Operator == "&&" && strings.EqualFold(n.Text(), "false") || joint.Operator == "||" && strings.EqualFold(n.Text(), "true")
	})
}

// changedLines lists the lines of code that one version does not share with the other.
func changedLines(f *checks.File, v *checks.Version) (lines []string) {
	for _, hunk := range f.Hunks {
		r := hunk.After
		if v == f.Old {
			r = hunk.Before
		}
		for line := r.Start; line <= r.End; line++ {
			if text := v.Line(line); !code.IsCommentLine(text) {
				lines = append(lines, text)
			}
		}
	}
	return lines
}

// key is the text of a node that checks a right, and "" for any other.
func key(n syntax.Node) string {
	const long = 300
	matches := func(text string, patterns ...func() *regexp.Regexp) bool {
		return len(text) < long && mayConcern(text) && slices.ContainsFunc(patterns, func(p func() *regexp.Regexp) bool { return p().MatchString(words(text)) })
	}
	var found bool
	switch call, isCall := code.AsCall(n); {
	case n.Is(lang.Decorator):
		found = matches(withoutProse(n), checking) && !code.HasWord(n.Text(), "route get post put delete patch mapping")
	case code.IsClause(n):
		// The clause of a branch that refuses, or that asks for a right.
		branch, _ := code.AsBranch(branchOf(n))
		// A message counts where the test is about who is calling.
		found = matches(withoutProse(n), checking, asking) && !examinesMessage(n) ||
			(matches(withoutProse(branch.Then), refusing) || code.HasWord(n.Text(), callers) && matches(branch.Then.Text(), refusing)) && !matches(n.Text(), refusing)
		found = found && !isDecided(n)
	case n.Parent().Fills(lang.Arguments) || n.Parent().Is(lang.DefaultParameter):
		name, _, _ := strings.Cut(n.Text(), "(")
		found = (isCall || n.Is(lang.Variable, lang.Member)) && (matches(name, checking) || code.OneOf(name, "auth protect authenticated isAuthenticated isAdmin isLoggedIn") ||
			name == "Depends" && matches(n.Text(), checking))
	case isCall && (code.IsDiscarded(n) || code.IsDiscarded(n.Parent()) || code.IsBlock(n.Parent())):
		found = matches(call.Name, checking) || code.OneOf(call.Name, "before_action") && matches(n.Text(), checking)
	}
	if !found {
		return ""
	}
	return code.Key(n)
}

// callers are words for whoever makes a request.
const callers = "user role roles session token owner author member account caller admin permission permissions scope scopes auth claims principal tenant"

// withoutProse is n's text less the strings of several words, which may mention
// anything. A string that only names a refusal, as "Access denied" does, stays.
func withoutProse(n syntax.Node) string {
	text := n.Text()
	for inner := range code.Within(n) {
		if code.IsString(inner) && strings.Contains(inner.Text(), " ") {
			if said := words(inner.Text()); strings.Trim(refusing().ReplaceAllString(said, ""), " 0134") != "" {
				text = strings.Replace(text, inner.Text(), `""`, 1)
			}
		}
	}
	return text
}

// examinesMessage reports whether a clause looks for some text in an error.
func examinesMessage(n syntax.Node) bool {
	return code.HasWord(n.Text(), "err error message msg stderr") && code.Has(n, code.IsString)
}

func branchOf(clause syntax.Node) syntax.Node {
	for up := range code.Ancestors(clause) {
		if _, ok := code.AsBranch(up); ok {
			return up
		}
	}
	return syntax.Node{}
}

// survives reports whether what the node guarded is still there.
func survives(d checks.Drop) bool {
	n := d.Node
	if call, ok := code.AsCall(n.Parent().Parent()); ok && n.Parent().Fills(lang.Arguments) {
		return call.Name == "use" || call.Name == "Use" || strings.HasPrefix(code.Content(call.Arg(0)), "/") && strings.Contains(d.After, call.Arg(0).Text())
	}
	if holder := code.Function(n); holder.Ok() && (d.Twin == nil || holder != d.Twin.Node) && !d.Keeps(holder) {
		return false
	}
	if code.IsClause(n) {
		branch := branchOf(n)
		then := branch.Slot(lang.Then)
		return d.Keeps(then) && !d.Keeps(branch) || (code.Exits(then) || refusing().MatchString(words(then.Text()))) && branch.Next().Ok() && d.Keeps(branch.Next())
	}
	return n.Is(lang.Decorator) && (d.Function != nil || d.Hunk.Before.Len() <= checks.Span(n).Len()+1) ||
		d.Function != nil && (n.Parent().Is(lang.DefaultParameter) || d.Keeps(code.Statement(n).Next())) || d.Hunk.Before.Len() == 1
}
