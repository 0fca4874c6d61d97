package checks

import (
	"iter"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// A hunk past either size is a rewrite, in which a missing piece says little. So
// is a function that gains and loses more than rewriteAdded lines, or that loses
// more than rewriteRemoved nodes of one sort.
const rewriteAdded, rewriteRemoved = 20, 40

// Drop is a node that a function had in the baseline and has no longer.
type Drop struct {
	*Edit
	Node syntax.Node
	Hunk collect.Hunk
	// Lost and Gained are the nodes with a key that the same hunk took from the
	// function, Node among them, and gave to it.
	Lost, Gained []syntax.Node
	// Elsewhere are those that the function's other hunks gave to it.
	Elsewhere []syntax.Node
}

// Dropped yields the nodes that changed functions lost. Nodes are compared by
// key, which returns "" for one of no interest. It passes over rewrites, and
// over what may have moved to a changed function that calls or is called.
func (p *Pass) Dropped(key func(syntax.Node) string) iter.Seq[Drop] {
	return func(yield func(Drop) bool) {
		var drops []Drop
		wanted := map[string]bool{}
		for e := range p.Edits() {
			// Most edits take nothing of interest, and a long function has many nodes.
			if slices.ContainsFunc(e.OldNodes, func(n syntax.Node) bool { return e.Old.Changed(Span(n)) && key(n) != "" }) {
				for _, d := range e.drops(e.compare(key)) {
					drops, wanted[key(d.Node)] = append(drops, d), true
				}
			}
		}
		if drops == nil {
			return
		}
		gainers := map[string][]*Edit{}
		for e := range p.Edits() {
			if len(e.OldNodes) > 0 && slices.ContainsFunc(e.Nodes, func(n syntax.Node) bool { return e.New.Changed(Span(n)) && wanted[key(n)] }) {
				_, gained := e.compare(key)
				for _, n := range gained {
					gainers[key(n)] = append(gainers[key(n)], e)
				}
			}
		}
		for _, d := range drops {
			toCaller := d.Function != nil && slices.ContainsFunc(gainers[key(d.Node)], func(e *Edit) bool {
				return e != d.Edit && code.Mentions(e.Text(), d.Function.Name)
			})
			if !toCaller && !p.run.delegates(d) && !yield(d) {
				return
			}
		}
	}
}

// compare returns the changed nodes whose key became rarer, and commoner.
func (e *Edit) compare(key func(syntax.Node) string) (lost, gained []syntax.Node) {
	type keyed struct {
		node syntax.Node
		key  string
	}
	balance := map[string]int{}
	count := func(v *Version, nodes []syntax.Node, step int) (changed []keyed) {
		var partly []keyed // these come last: a node whose first line changed is likelier the one
		for _, n := range nodes {
			// What lies within untouched code is the same on both sides.
			if !v.Changed(Span(n.Parent())) {
				continue
			}
			k := key(n)
			if k == "" {
				continue
			}
			balance[k] += step
			if v.Changed(collect.Range{Start: n.Line(), End: n.Line()}) {
				changed = append(changed, keyed{n, k})
			} else if v.Changed(Span(n)) {
				partly = append(partly, keyed{n, k})
			}
		}
		return append(changed, partly...)
	}
	before, after := count(e.Old, e.OldNodes, -1), count(e.New, e.Nodes, 1)
	for _, k := range before {
		if balance[k.key] < 0 {
			balance[k.key]++
			lost = append(lost, k.node)
		}
	}
	for _, k := range after {
		if balance[k.key] > 0 {
			balance[k.key]--
			gained = append(gained, k.node)
		}
	}
	return lost, gained
}

func (e *Edit) drops(lost, gained []syntax.Node) (drops []Drop) {
	if len(lost) > rewriteRemoved || e.Function != nil && min(e.New.count(Span(e.Function.Node)), e.Old.count(Span(e.Twin.Node))) > rewriteAdded {
		return nil
	}
	byHunk := map[collect.Hunk][]syntax.Node{}
	for _, n := range lost {
		byHunk[e.Hunk(n)] = append(byHunk[e.Hunk(n)], n)
	}
	for _, n := range lost {
		hunk := e.Hunk(n)
		if hunk.After.Len() > rewriteAdded || hunk.Before.Len() > rewriteRemoved {
			continue
		}
		d := Drop{Edit: e, Node: n, Hunk: hunk, Lost: byHunk[hunk]}
		for _, other := range gained {
			if hunk.After.Overlaps(Span(other)) {
				d.Gained = append(d.Gained, other)
			} else if e.Function != nil {
				d.Elsewhere = append(d.Elsewhere, other)
			}
		}
		drops = append(drops, d)
	}
	return drops
}

// delegates reports whether the hunk or its function starts to use one that the
// change wrote or edited, which may now do the dropped work.
func (r *run) delegates(d Drop) bool {
	starts := func(after, before string) bool {
		return slices.ContainsFunc(lang.Names(after), func(name string) bool {
			return r.edited()[name] && !code.Mentions(before, name) && (d.Function == nil || name != d.Function.Name)
		})
	}
	return starts(d.Added(), d.Old.Text(d.Hunk.Before)) || d.Function != nil && starts(d.Text(), d.Twin.Node.Text())
}

// Added is the text that the hunk put in the node's place.
func (d Drop) Added() string { return d.New.Text(d.Hunk.After) }

// Reworked reports whether the hunk brings in a name that the function did not
// use. Something then took the node's place, and it was not simply lost.
func (d Drop) Reworked() bool {
	used := map[string]bool{}
	for _, n := range d.OldNodes {
		if n.Is(lang.Identifier) {
			used[n.Text()] = true
		}
	}
	return slices.ContainsFunc(d.Nodes, func(n syntax.Node) bool {
		return d.Hunk.After.Contains(n.Line()) && n.Is(lang.Identifier) && !used[n.Text()]
	})
}

// Explained reports whether the hunk writes a comment, which shows that its author
// thought about the change.
func (d Drop) Explained() bool {
	for line := d.Hunk.After.Start; line <= d.Hunk.After.End; line++ {
		if d.New.blank(line) {
			continue
		}
		end := d.New.Tree.LineStart(line) + len(strings.TrimRight(d.New.Line(line), " \t\r"))
		n := d.New.Tree.NodeAt(end-1, end)
		if (n.IsComment() || n.Parent().IsComment()) && !strings.Contains(d.Before, n.Text()) {
			return true
		}
	}
	return false
}

// Became reports whether text now stands just where the node stood, between the
// same neighbours.
func (d Drop) Became(text string) bool {
	const context = 6
	n := d.Node
	before := code.Squeeze(d.Old.Line(n.Line())[:n.Column()])
	last := d.Old.Line(n.EndLine())
	after := code.Squeeze(last[min(n.EndColumn(), len(last)):])
	want := before[max(0, len(before)-context):] + code.Squeeze(text) + after[:min(len(after), context/2)]
	if after == "" {
		want += "\n"
	}
	var added strings.Builder
	for line := range strings.SplitSeq(d.Added(), "\n") {
		added.WriteString(code.Squeeze(line) + "\n")
	}
	return strings.Contains(added.String(), want)
}

// Keeps reports whether the function still holds the first line of a baseline
// node, such as the first statement of a block that lost its guard.
func (e *Edit) Keeps(old syntax.Node) bool {
	if code.IsBlock(old) {
		old = old.Part(0)
	}
	if !old.Ok() {
		return false
	}
	if !e.Old.Changed(collect.Range{Start: old.Line(), End: old.Line()}) {
		return true
	}
	first, _, _ := strings.Cut(old.Text(), "\n")
	hunk := e.Hunk(old).After
	near := e.New.Text(collect.Range{Start: hunk.Start, End: min(hunk.End, hunk.Start+rewriteRemoved)})
	return strings.Contains(code.Squeeze(near), strings.TrimSuffix(code.Squeeze(first), ";"))
}
