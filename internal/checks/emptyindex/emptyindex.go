// Package emptyindex finds an element that is taken from a list that may be too short.
package emptyindex

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is empty-index.
var Check = &checks.Check{
	ID:      "empty-index",
	Kind:    packets.Lead,
	Summary: "An element is taken from a list that may be too short.",
	Doc: `It fires on a fixed position in the result of a split, a filter or a search for
all matches; in a list within a response or a result; and in a slice, list or string parameter of Go, Java or Rust. In
JavaScript the element must also be dereferenced, since only that fails.

It stays quiet for the first part of a split, inside a try block, and when a
condition or an assertion before it names the list or the text that was split.`,
	Needs: []lang.Role{lang.Call, lang.Index},
	Rank:  0.45,
	Run:   run,
}

func run(p *checks.Pass) {
	type list struct {
		edit *checks.Edit
		name string
	}
	seen := map[list]bool{}
	for e, n := range p.NewNodes() {
		index, ok := code.AsElement(n)
		if !ok || seen[list{e, index.Object.Text()}] {
			continue
		}
		need := needed(index)
		if need == 0 || code.IsAssigned(n) || e.Language.Family == lang.Script && !code.Dereference(n).Ok() || !mayBeShort(index.Object, need) ||
			code.IsGuarded(n, index.Object) || code.IsTried(n) {
			continue
		}
		seen[list{e, index.Object.Text()}] = true
		short := "be empty"
		if need > 1 {
			short = fmt.Sprintf("have fewer than %d elements", need)
		}
		p.Report(e.File, checks.Finding{
			Node:       n,
			Hypothesis: fmt.Sprintf("%s can %s when %s takes %s.", code.Show(index.Object), short, e.Name(), code.Show(n)),
			Reproduce:  fmt.Sprintf("Run %s with input that makes %s %s.", e.Name(), code.Show(index.Object), short),
		})
	}
}

// needed is the length that a fixed position needs, or 0 for any other.
func needed(index code.Index) int {
	key := code.Key(index.Key)
	if position, err := strconv.Atoi(key); err == nil {
		return max(position+1, -position)
	}
	if strings.HasSuffix(key, "-1") && code.Mentions(key, index.Object.Text()) {
		return 1
	}
	return 0
}

func mayBeShort(list syntax.Node, need int) bool {
	value := code.Value(list)
	if value.Is(lang.Comprehension) {
		return value.Part(2).Is(lang.Filter)
	}
	call, ok := code.AsCall(value)
	if !ok {
		return isAnswer(value) || value == list && list.Is(lang.Variable) && isSequence(code.Parameter(list))
	}
	switch call.Name {
	case "split", "rsplit", "Split", "SplitN":
		text := call.Receiver
		if list.Language().Family == lang.Go {
			text = call.Arg(0)
		}
		return (need > 1 || !call.Arg(0).Ok()) && text.Ok() && !code.IsGuarded(list, text)
	}
	return code.OneOf(call.Name, "filter findall find_all fetchall glob readlines splitlines Fields FindStringSubmatch FindSubmatch FindAllString querySelectorAll") ||
		value != list && code.HasWord(call.Name, "list search query all") && !strings.HasPrefix(call.Receiver.Text(), "Promise") && call.Name != "list"
}

// isAnswer reports whether n is a list in the answer of a service or a query.
func isAnswer(n syntax.Node) bool {
	member, _ := code.AsMember(n)
	return code.HasWord(code.Root(member.Object).Text(), "response resp res result reply completion") && !member.Optional
}

// isSequence reports whether an exported function's parameter has a type of any
// length. A private function's callers often settle the length.
func isSequence(parameter syntax.Node) bool {
	function, kind := code.Function(parameter), parameter.Slot(lang.Type).Text()
	switch name := function.Slot(lang.Name).Text(); {
	case name == "":
		return false
	case parameter.Language().Family == lang.Go:
		return unicode.IsUpper(rune(name[0])) && (strings.HasPrefix(kind, "[]") || kind == "string")
	case parameter.Language().Family == lang.Java:
		return code.Mentions(function.Part(0).Text(), "public") && (strings.HasSuffix(kind, "[]") || strings.HasPrefix(kind, "List<") || kind == "String")
	case parameter.Language().Family == lang.Rust:
		return strings.HasPrefix(function.Text(), "pub") && code.ContainsAny(kind, "&[ Vec<") && !strings.Contains(kind, ";")
	}
	return false
}
