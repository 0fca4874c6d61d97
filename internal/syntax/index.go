package syntax

import (
	"iter"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// indexes keep the cost of a question from growing with the file, since a change
// asks some for each function that it touches. Each is built on first need.
type indexes struct {
	searches  atomic.Int64 // for a name in the text
	wordsOnce sync.Once
	words     map[string][]int32

	spansOnce sync.Once
	spans     []lineSpan

	methodsOnce sync.Once
	methods     map[string][]*Decl

	aliasesOnce sync.Once
	aliases     []*Decl
}

// Offsets returns where name stands in the text as a whole word.
func (s *Symbols) Offsets(name string) (offsets []int) {
	const fewSearches = 32 // cost about as much as the index
	text := s.File.Text
	if s.index.searches.Add(1) > fewSearches && nameLength(name) == len(name) {
		s.index.wordsOnce.Do(func() { s.index.words = indexWords(text) })
		for _, at := range s.index.words[name] {
			offsets = append(offsets, int(at))
		}
		return offsets
	}
	for at := 0; name != ""; at += len(name) {
		i := strings.Index(text[at:], name)
		if i < 0 {
			break
		}
		at += i
		if end := at + len(name); (at == 0 || !isNameByte(text[at-1])) && (end == len(text) || !isNameByte(text[end])) {
			offsets = append(offsets, at)
		}
	}
	return offsets
}

func indexWords(text string) map[string][]int32 {
	words := map[string][]int32{}
	for at := 0; at < len(text); at++ {
		if n := nameLength(text[at:]); n > 0 {
			word := text[at : at+n]
			words[word] = append(words[word], int32(at))
			at += n
		}
	}
	return words
}

// nameLength counts the name bytes that text starts with.
func nameLength(text string) (n int) {
	for n < len(text) && isNameByte(text[n]) {
		n++
	}
	return n
}

func isNameByte(c byte) bool { return c < utf8.RuneSelf && c != '$' && lang.IsWordByte(c) }

// lineSpan is the first and last line of a run of declarations.
type lineSpan struct{ first, last int32 }

// DeclsOn yields, in the order of Decls, those that reach into the lines from start to end.
func (s *Symbols) DeclsOn(start, end int) iter.Seq[*Decl] {
	s.index.spansOnce.Do(func() { s.index.spans = indexSpans(s.Decls) })
	spans := s.index.spans
	return func(yield func(*Decl) bool) {
		var visit func(i int) bool
		visit = func(i int) bool {
			switch span := spans[i]; {
			case span.last == 0 || int(span.last) < start || int(span.first) > end:
				return true
			case i >= len(spans)/2:
				return yield(s.Decls[i-len(spans)/2])
			}
			return visit(2*i) && visit(2*i+1)
		}
		visit(1)
	}
}

// indexSpans returns a binary tree in which entry i covers entries 2i and 2i+1.
// Its second half holds the declarations' own spans, and then empty ones.
func indexSpans(decls []*Decl) []lineSpan {
	leaves := 1
	for leaves < len(decls) {
		leaves *= 2
	}
	spans := make([]lineSpan, 2*leaves)
	for i, d := range decls {
		spans[leaves+i] = lineSpan{d.Node.record().line, d.Node.record().endLine}
	}
	for i := leaves - 1; i > 0; i-- {
		spans[i] = spans[2*i]
		if right := spans[2*i+1]; right.last > 0 {
			spans[i] = lineSpan{min(spans[i].first, right.first), max(spans[i].last, right.last)}
		}
	}
	return spans
}

// Methods returns the declarations of name that have a Receiver.
func (s *Symbols) Methods(name string) []*Decl {
	s.index.methodsOnce.Do(func() {
		s.index.methods = map[string][]*Decl{}
		for _, d := range s.Decls {
			if d.Receiver != nil {
				s.index.methods[d.Name] = append(s.index.methods[d.Name], d)
			}
		}
	})
	return s.index.methods[name]
}

// Aliases returns the imports and exports that name a module, and those and
// the variables and keys that give something a name other than its own.
func (s *Symbols) Aliases() []*Decl {
	s.index.aliasesOnce.Do(func() {
		for _, d := range s.Decls {
			if d.Name == "" || len(d.Values) != 1 || d.Values[0] == nil {
				continue
			}
			if v := d.Values[0]; d.Kind == ImportDecl && (v.Op == ModuleOp || v.Op == InlineOp || v.Name != d.Name) ||
				d.Kind == VarDecl && !d.Local() && (v.Op == NameOp || v.Op == MemberOp) && v.Name != d.Name {
				s.index.aliases = append(s.index.aliases, d)
			}
		}
	})
	return s.index.aliases
}
