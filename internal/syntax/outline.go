package syntax

import (
	"sort"
	"sync"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// Outline is the structure of a file, in terms that hold for every grammar.
type Outline struct {
	// Functions is in source order, so a function comes before those it holds.
	// A [lang.Closure] counts as part of the function that holds it.
	Functions []Function

	file    *File
	once    sync.Once
	symbols *Symbols
}

// Function is a function, method or constructor that has a body.
type Function struct {
	// Name is the function's own name, else its key, else the variable that it
	// initialises. It is empty when there is none.
	Name string
	// Qualified joins the names of the enclosing types and functions and Name
	// with dots. An anonymous function has the qualified name of what holds it.
	Qualified string
	// Start and End are lines, decorators and attributes included.
	Start, End int
	// DocStart is the first line of the comment above, or Start.
	DocStart int
	Node     Node
	// Parent is the function that holds this one, if any.
	Parent *Function
}

// Enclosing returns the innermost function that holds line, or nil.
func (o *Outline) Enclosing(line int) *Function {
	i := sort.Search(len(o.Functions), func(i int) bool { return o.Functions[i].Start > line })
	if i == 0 {
		return nil
	}
	f := &o.Functions[i-1]
	for f != nil && f.End < line {
		f = f.Parent
	}
	return f
}

// Around returns the innermost function that is or holds n, or nil.
func (o *Outline) Around(n Node) *Function {
	i := sort.Search(len(o.Functions), func(i int) bool { return o.Functions[i].Node.StartByte() > n.StartByte() })
	if i == 0 {
		return nil
	}
	f := &o.Functions[i-1]
	for f != nil && f.Node.EndByte() < n.EndByte() {
		f = f.Parent
	}
	return f
}

func newOutline(file *File) *Outline {
	type frame struct {
		end       int
		qualified string
		function  int // index of the innermost function, or -1
	}
	o := &Outline{file: file}
	stack := []frame{{end: len(file.Text) + 1, function: -1}}
	var parents []int
	file.Root().Skim(func(n Node) bool {
		if !isFunction(n) && !n.Is(lang.Owner) {
			return true
		}
		for len(stack) > 1 && stack[len(stack)-1].end <= n.StartByte() {
			stack = stack[:len(stack)-1]
		}
		top := stack[len(stack)-1]
		if n.Is(lang.Closure) && top.function >= 0 {
			return true
		}
		name := coreName(n.Slot(lang.Title)).Text()
		if holder := coreName(n.Slot(lang.Holder)); holder.Ok() {
			top.qualified = joinNames(top.qualified, holder.Text())
		}
		next := frame{end: n.EndByte(), qualified: joinNames(top.qualified, name), function: top.function}
		if isFunction(n) {
			start, doc := leadingLines(n)
			next.function = len(o.Functions)
			parents = append(parents, top.function)
			o.Functions = append(o.Functions, Function{
				Name: name, Qualified: next.qualified, Start: start, End: n.EndLine(), DocStart: doc, Node: n,
			})
		}
		stack = append(stack, next)
		return true
	})
	for i, parent := range parents {
		if parent >= 0 {
			o.Functions[i].Parent = &o.Functions[parent]
		}
	}
	return o
}

// coreName returns the name at the heart of a title or a type, or none. It may be a keyword, such as init.
func coreName(n Node) Node {
	for n.Slot(lang.Core).Ok() {
		n = n.Slot(lang.Core)
	}
	if n.Named() && !n.Is(lang.Identifier, lang.Primitive) {
		return Node{}
	}
	return n
}

func isFunction(n Node) bool { return n.Is(lang.Function) && n.Slot(lang.Body).Ok() }

func joinNames(outer, name string) string {
	if outer == "" || name == "" {
		return outer + name
	}
	return outer + "." + name
}

// statementOf widens a declaration to the statement that only introduces it,
// such as its export or its variable.
func statementOf(n Node) Node {
	for {
		parent := n.Parent()
		introduces := parent.Is(lang.Introducer) && parent.Line() >= n.Line()-1 && (!n.Next().Ok() || n.Next().IsComment())
		if !introduces && !parent.Is(lang.Decorated) {
			return n
		}
		n = parent
	}
}

// leadingLines returns where a declaration starts with its decorators or
// attributes, and where the comment that touches it starts.
func leadingLines(n Node) (start, doc int) {
	n = statementOf(n)
	start, doc = n.Line(), n.Line()
	if n.Parent().StartByte() == n.StartByte() && n.Parent().Is(lang.Block) && n.Parent().Parent().Ok() {
		n = n.Parent() // a Python block starts after the comment that opens it
	}
	for p := n.Prev(); p.Ok(); p = p.Prev() {
		switch {
		case p.Is(lang.Decorator):
			start = p.Line()
		case p.IsComment():
			if trails := p.Prev().Ok() && p.Prev().EndLine() == p.Line(); trails || p.EndLine() < doc-1 {
				return start, doc
			}
		default:
			return start, doc
		}
		doc = p.Line()
	}
	return start, doc
}
