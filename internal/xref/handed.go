package xref

import (
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// inspecting functions look at what they are given, or keep it as it is.
const inspecting WordList = "print len repr str id list expect log append push add assertEqual assertTrue"

// handedOver asks whether any method of the receiver's type hands its own object
// to code that may give it members.
func (q *Query) handedOver(c *Claim) string {
	if checked(c) || !c.Absent() {
		return ""
	}
	types, _ := q.Ancestry(c.Value.On.Defs[0])
	for _, t := range types {
		quoted := sync.OnceValue(func() bool { return quotes(t.Source, c.Word) })
		for _, callee := range takers(t, "self", "cls", "this") {
			v, name := q.taker(t.Source, callee)
			switch {
			case v.Kind == Definition:
				if q.Widens(v) {
					return name + " may give the receiver members"
				}
			case inspecting.Has(name), soundsLikeGuard(name), name == "super":
			// Code out of sight that brings back just the name that was removed has been told that name.
			case c.New || quoted():
				return name + " may give the receiver members"
			}
		}
	}
	return ""
}

// takers lists the callees within d to which one of the names is an argument.
func takers(d Def, names ...string) (callees []syntax.Node) {
	text, start := d.Node.Text(), d.Node.StartByte()
	for _, name := range names {
		for at := range WordOffsets(text, name) {
			if end := at + len(name); !strings.HasPrefix(text[end:], ".") {
				if callee := takerOf(d.Source.File.NodeAt(start+at, start+end)); callee.Ok() {
					callees = append(callees, callee)
				}
			}
		}
	}
	return callees
}

// takerOf returns the callee that is given n, by position or by keyword.
func takerOf(n syntax.Node) syntax.Node {
	list := n.Parent()
	if n.Fills(lang.Value) && list.Parent().Fills(lang.Arguments) {
		list = list.Parent()
	}
	if !list.Fills(lang.Arguments) {
		return syntax.Node{}
	}
	return list.Parent().Slot(lang.Callee)
}

// taker resolves a callee, and returns its last name too.
func (q *Query) taker(s *Source, callee syntax.Node) (v Value, name string) {
	if callee.Is(lang.Member) {
		callee = callee.Slot(lang.Property)
	}
	if ref, ok := s.Symbols.RefAt(callee); ok {
		v = q.Evaluated(s, ref.Expr)
	}
	return v, callee.Text()
}

// Widens reports whether calling v may give members to an argument, itself or
// through the functions that it hands the argument to.
func (q *Query) Widens(v Value) bool {
	const maxFollowed = 32
	queue := slices.Clone(v.Defs)
	for i := 0; i < len(queue) && i < maxFollowed; i++ {
		d := queue[i]
		if slices.ContainsFunc(d.Source.Symbols.Widened, func(e *syntax.Expr) bool { return d.Node.Contains(e.Node) }) {
			return true
		}
		for _, param := range d.Params {
			if param.Self || param.Name == "" {
				continue
			}
			for _, callee := range takers(d, param.Name) {
				if next, _ := q.taker(d.Source, callee); next.Kind == Definition && !slices.ContainsFunc(queue, next.Defs[0].Same) {
					queue = append(queue, next.Defs...)
				}
			}
		}
	}
	return false
}

// quotes reports whether a string in s holds name, as itself or as a flag such as --dry-run.
func quotes(s *Source, name string) bool {
	for _, spelt := range []string{name, strings.ReplaceAll(name, "_", "-")} {
		for _, n := range s.Occurrences(spelt) {
			if (n.Is(lang.Quoted) || n.Parent().Is(lang.Quoted)) && !strings.Contains(n.Text(), "\n") {
				return true
			}
		}
	}
	return false
}
