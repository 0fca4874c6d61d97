package checks

import (
	"iter"

	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

func (e *Edit) findNewNodes() (written []syntax.Node) {
	line, isNew := 0, false
	for _, n := range e.Nodes {
		if n.Line() != line {
			line, isNew = n.Line(), e.IsNew(n.Line())
		}
		if isNew {
			written = append(written, n)
		}
	}
	return written
}

// NewCalls yields the calls that the change wrote. In a chain that spans lines,
// a call belongs to the line of its arguments.
func (p *Pass) NewCalls() iter.Seq2[*Edit, code.Call] {
	return func(yield func(*Edit, code.Call) bool) {
		for e := range p.Edits() {
			for _, call := range e.newCalls() {
				if !yield(e, call) {
					return
				}
			}
		}
	}
}

func (e *Edit) findNewCalls() (calls []code.Call) {
	for _, n := range e.Nodes {
		if !e.New.Changed(Span(n)) {
			continue
		}
		if call, ok := code.AsCall(n); ok && e.IsNew(max(n.Line(), call.Arguments.Line())) {
			calls = append(calls, call)
		}
	}
	return calls
}

// PerFile returns a function that remembers what read gives for each file.
func PerFile[T any](read func(*syntax.File) T) func(*Edit) T {
	known := map[*File]T{}
	return func(e *Edit) T {
		value, ok := known[e.File]
		if !ok {
			value = read(e.New.Tree)
			known[e.File] = value
		}
		return value
	}
}

// Functions returns a file's named functions. A name that several of them share
// gives none, since a call cannot tell them apart.
func Functions(file *syntax.File) map[string]syntax.Node {
	byName := map[string]syntax.Node{}
	for _, f := range file.Outline().Functions {
		if _, taken := byName[f.Name]; taken || f.Name == "" {
			byName[f.Name] = syntax.Node{}
		} else {
			byName[f.Name] = f.Node
		}
	}
	return byName
}
