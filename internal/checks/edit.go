package checks

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// Edit is a changed function with its baseline twin, or the changed code that
// lies outside every function of a file. A small callback counts as part of the
// function that holds it.
type Edit struct {
	*File
	// Function is nil for the top level. Twin is also nil for a new function.
	Function, Twin *syntax.Function
	// Nodes and OldNodes are the named nodes of each version, in source order,
	// less comments and the functions that are edits of their own.
	Nodes, OldNodes []syntax.Node

	// What the change wrote, filled on demand.
	newNodes func() []syntax.Node
	newCalls func() []code.Call

	oldLines map[string]bool // the removed lines, squeezed
	names    map[string]bool // the names on added and removed lines

	indexing  sync.Mutex
	oldByKind map[string]map[string]syntax.Node // then by key; filled on demand
}

// Name writes the function's name for a hypothesis.
func (e *Edit) Name() string {
	switch {
	case e.Function == nil:
		return "this module"
	case e.Function.Qualified == "":
		return "this function"
	}
	return "`" + e.Function.Qualified + "`"
}

// Text is the function's source, or the whole file's for the top level.
func (e *Edit) Text() string {
	if e.Function == nil {
		return e.After
	}
	return e.Function.Node.Text()
}

// OldText is what [Edit.Text] was in the baseline.
func (e *Edit) OldText() string {
	switch {
	case e.Function == nil:
		return e.Before
	case e.Twin == nil:
		return ""
	}
	return e.Twin.Node.Text()
}

// IsNew reports whether the change wrote a line, and did not merely move or
// indent it within the function.
func (e *Edit) IsNew(line int) bool {
	return e.New.Changed(collect.Range{Start: line, End: line}) && (len(e.oldLines) == 0 || !e.oldLines[code.Squeeze(e.New.Line(line))])
}

// Bears reports whether the change bears on n: n is new, or a line that the
// function gained or lost names one of the variables that n reads.
func (e *Edit) Bears(n syntax.Node) bool {
	for line := n.Line(); line <= n.EndLine(); line++ {
		if e.IsNew(line) {
			return true
		}
	}
	return e.Function != nil && slices.ContainsFunc(code.Variables(n), func(v syntax.Node) bool {
		names := lang.Names(v.Text())
		return len(names) > 0 && e.names[names[len(names)-1]]
	})
}

// Was returns the twin's first node that reads the same as n, or none.
func (e *Edit) Was(n syntax.Node) syntax.Node {
	e.indexing.Lock()
	defer e.indexing.Unlock()
	byKey, ok := e.oldByKind[n.Kind()]
	if !ok {
		byKey = map[string]syntax.Node{}
		for _, old := range slices.Backward(e.OldNodes) {
			if old.Kind() == n.Kind() {
				byKey[code.Key(old)] = old
			}
		}
		e.oldByKind[n.Kind()] = byKey
	}
	return byKey[code.Key(n)]
}

// unit widens a callback to the function that holds it, unless that one is long.
func unit(f *syntax.Function) *syntax.Function {
	const small, long = 5, 120
	for f != nil && f.Name == "" && f.Parent != nil && (f.End-f.Start < small || f.Parent.End-f.Parent.Start < long) {
		f = f.Parent
	}
	return f
}

// unitAt returns the unit that holds a line or is documented by it, or nil.
func (v *Version) unitAt(line int) *syntax.Function {
	if v.Tree == nil {
		return nil
	}
	outline := v.Tree.Outline()
	next := sort.Search(len(outline.Functions), func(i int) bool { return outline.Functions[i].Start > line })
	if next < len(outline.Functions) && outline.Functions[next].DocStart <= line {
		return unit(&outline.Functions[next])
	}
	return unit(outline.Enclosing(line))
}

// nodesOf lists what a unit owns, or with nil what lies outside every unit.
func (v *Version) nodesOf(f *syntax.Function) (nodes []syntax.Node) {
	root := v.Tree.Root()
	if f != nil {
		root = f.Node
	}
	visit := func(n syntax.Node) bool {
		if n.IsComment() || n.IsError() || n != root && code.IsFunction(n) && unit(v.Tree.Outline().Around(n)) != f ||
			n.Is(lang.Decorator) && v.unitAt(n.Line()) != f {
			return false
		}
		nodes = append(nodes, n)
		return true
	}
	first := root
	for first.Prev().Is(lang.Decorator) {
		first = first.Prev()
	}
	for ; first != root; first = first.Next() {
		first.Walk(visit)
	}
	root.Walk(visit)
	return nodes
}

func (f *File) findEdits() (edits []*Edit) {
	if f.New.Tree == nil {
		return nil
	}
	twins := f.pairFunctions()
	successors := make(map[*syntax.Function]*syntax.Function, len(twins))
	for function, twin := range twins {
		successors[twin] = function
	}
	byFunction := map[*syntax.Function]*Edit{}
	note := func(function *syntax.Function, text string) *Edit {
		e := byFunction[function]
		if e == nil {
			if twin := twins[function]; twin != nil {
				syntax.UnfoldVersions(function.Node, twin.Node)
			}
			e = &Edit{File: f, Function: function, Twin: twins[function], Nodes: f.New.nodesOf(function),
				oldLines: map[string]bool{}, names: map[string]bool{}, oldByKind: map[string]map[string]syntax.Node{}}
			e.newNodes, e.newCalls = sync.OnceValue(e.findNewNodes), sync.OnceValue(e.findNewCalls)
			if e.Twin != nil || function == nil {
				e.OldNodes = f.Old.nodesOf(e.Twin)
			}
			byFunction[function], edits = e, append(edits, e)
		}
		if len(e.OldNodes) > 0 {
			for _, name := range lang.Names(text) {
				e.names[name] = true
			}
		}
		return e
	}
	for _, hunk := range f.Hunks {
		for line := hunk.After.Start; line <= hunk.After.End; line++ {
			for _, function := range f.New.unitsOn(line) {
				note(function, f.New.Line(line))
			}
		}
		for line := hunk.Before.Start; line <= hunk.Before.End && f.Old.Tree != nil; line++ {
			for _, twin := range f.Old.unitsOn(line) {
				if function := successors[twin]; function != nil || twin == nil {
					note(function, f.Old.Line(line)).oldLines[code.Squeeze(f.Old.Line(line))] = true
				}
			}
		}
	}
	slices.SortStableFunc(edits, func(a, b *Edit) int { return cmp.Compare(a.start(), b.start()) })
	return edits
}

func (e *Edit) start() int {
	if e.Function == nil {
		return -1
	}
	return e.Function.Node.StartByte()
}

// unitsOn returns the units with code on a line, where nil is the top level. A
// function shares its first and last lines with whatever holds it.
func (v *Version) unitsOn(line int) []*syntax.Function {
	if v.blank(line) {
		return nil
	}
	f := v.unitAt(line)
	units := []*syntax.Function{f}
	if f == nil {
		return units
	}
	for f != nil && v.Tree.Language.Family == lang.Script && (f.Node.Line() == line || f.End == line) && !code.IsBlock(f.Node.Parent()) &&
		!f.Node.Is(lang.Method) && !f.Node.Parent().Is(lang.Export) {
		f = unit(f.Parent)
		units = append(units, f)
	}
	return units
}

// pairFunctions maps each unit to its twin in the baseline: the only one of its
// name, or else the one with which it shares the most unchanged lines.
func (f *File) pairFunctions() map[*syntax.Function]*syntax.Function {
	if f.Old.Tree == nil {
		return nil
	}
	oldNames, newNames := f.Old.unitsByName(), f.New.unitsByName()
	twins, taken := map[*syntax.Function]*syntax.Function{}, map[*syntax.Function]bool{}
	for name, functions := range newNames {
		if old := oldNames[name]; len(functions) == 1 && len(old) == 1 && functions[0].Name != "" {
			twins[functions[0]], taken[old[0]] = old[0], true
		}
	}
	type pair struct{ function, twin *syntax.Function }
	var pairs []pair
	shared := map[pair]int{}
	old, hunks := 1, f.original
	for line := 1; line <= f.New.Len(); line, old = line+1, old+1 {
		for len(hunks) > 0 && hunks[0].After.Start <= line {
			line, old, hunks = max(line, hunks[0].After.End+1), hunks[0].Before.End+1, hunks[1:]
		}
		p := pair{function: f.New.unitAt(line)}
		if p.function == nil || twins[p.function] != nil {
			continue
		}
		if p.twin = f.Old.unitAt(old); p.twin != nil && len(strings.TrimSpace(f.New.Line(line))) > 3 {
			if shared[p]++; shared[p] == 1 {
				pairs = append(pairs, p)
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return shared[b] - shared[a] })
	for _, p := range pairs {
		alike := p.function.Name == p.twin.Name || 2*shared[p] >= p.twin.End-p.twin.Start
		if alike && twins[p.function] == nil && !taken[p.twin] {
			twins[p.function], taken[p.twin] = p.twin, true
		}
	}
	return twins
}

func (v *Version) unitsByName() map[string][]*syntax.Function {
	byName := map[string][]*syntax.Function{}
	functions := v.Tree.Outline().Functions
	for i := range functions {
		if f := &functions[i]; f.Name != "" {
			byName[f.Qualified] = append(byName[f.Qualified], f)
		}
	}
	return byName
}
