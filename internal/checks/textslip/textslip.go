// Package textslip finds a string operation that does more or less than it seems to.
package textslip

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is text-slip.
var Check = &checks.Check{
	ID:      "text-slip",
	Kind:    packets.Lead,
	Summary: "Text is escaped twice, replaced only once, or trimmed by a set of letters.",
	Doc: `It fires when an escaped value goes to a URL builder that escapes it again; when
JavaScript's replace is given one punctuation mark as a string, and so changes
only the first; and when strip or Trim is given a word, which it takes for a set
of characters.

It stays quiet for replaceAll and patterns, for a mark that a test has shown to
start the text, and for sets of white space or punctuation.`,
	Needs: []lang.Role{lang.Call, lang.Quoted},
	Hint:  true,
	Rank:  0.45,
	Run:   run,
}

func run(p *checks.Pass) {
	for e, call := range p.NewCalls() {
		var claim, input string
		if escaped := escapedTwice(call); escaped.Ok() {
			claim, input = fmt.Sprintf("%s is already escaped, and `%s` escapes it again", code.Show(escaped), call.Name), "a space or a percent sign"
		} else if e.Language.Family == lang.Script && replacesFirst(call) {
			claim = fmt.Sprintf("%s can hold %s more than once, and `replace` changes only the first", code.Show(call.Receiver), code.Show(call.Arg(0)))
			input = "two of " + code.Show(call.Arg(0))
		} else if set := trimmedWord(call); set.Ok() {
			claim = fmt.Sprintf("`%s` removes any run of the characters in %s, and not just that text", call.Name, code.Show(set))
			input = "one of those letters next to the part to remove"
		} else {
			continue
		}
		p.Report(e.File, checks.Finding{
			Node:       call.Node,
			Hypothesis: fmt.Sprintf("%s, so %s gives the wrong text.", claim, e.Name()),
			Reproduce:  fmt.Sprintf("Run %s on text that has %s.", e.Name(), input),
		})
	}
}

// escapedTwice returns an escaped argument of a call that does its own escaping.
func escapedTwice(call code.Call) syntax.Node {
	escapers := "QueryEscape PathEscape encodeURIComponent encodeURI quote quote_plus"
	switch {
	case call.Name == "URI" && call.Arg(2).Ok():
		// The parts of a java.net.URL are as they were written; those of a URI are decoded.
		if !strings.Contains(call.Arguments.Text(), ".getProtocol()") {
			return syntax.Node{}
		}
		escapers = "getQuery getPath"
	case code.OneOf(call.Name, "Set Add set append"):
		if !code.HasWord(code.LastName(call.Receiver), "params query values q") || call.Node.Language().Family == lang.Python || !call.Arg(1).Ok() {
			return syntax.Node{}
		}
	case !code.OneOf(call.Name, "UserPassword URLSearchParams urlencode") && !code.OneOf(call.Name, escapers):
		return syntax.Node{}
	}
	for _, arg := range call.Args() {
		if inner, ok := code.AsCall(code.Value(arg)); ok && code.OneOf(inner.Name, escapers) {
			return arg
		}
	}
	return syntax.Node{}
}

// replacesFirst leaves out marks that text commonly holds once, such as a colon.
func replacesFirst(call code.Call) bool {
	if call.Name != "replace" || !code.IsString(call.Arg(1)) || !call.Receiver.Ok() {
		return false
	}
	mark := code.Content(call.Arg(0))
	if mark != " " && !code.OneOf(mark, `\\ \n \r \t \' \" ' " / < > & * ? _ - , +`) {
		return false
	}
	return !code.ContainsAny(code.Guard(call.Node, call.Receiver.Text()).Text(), "startsWith [0] ^")
}

// trimmedWord returns a set of characters to trim that reads as a word.
func trimmedWord(call code.Call) syntax.Node {
	var set syntax.Node
	switch call.Name {
	case "strip", "lstrip", "rstrip":
		set = call.Arg(0)
	case "Trim", "TrimLeft", "TrimRight":
		set = call.Arg(1)
	}
	text := code.Content(set)
	letters := len(text) - len(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return -1
		}
		return r
	}, text))
	if letters < 2 || strings.Contains(text, `\`) || code.ContainsAny(strings.ToLower(text), "abc 012") {
		return syntax.Node{}
	}
	return set
}
