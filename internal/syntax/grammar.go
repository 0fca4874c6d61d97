package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	sitter "github.com/smacker/go-tree-sitter"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// grammar holds a language's names and its table by number, so that reading a
// node needs no call into C and no comparing of text.
type grammar struct {
	language *sitter.Language
	kinds    []string // by symbol
	fields   []string // by field id; 0 is no field
	shapes   []shape  // by symbol, and then one for errors
	// unknown lists the kinds and fields that the table names and the grammar lacks.
	unknown []string
}

// shape is what a language's table says of one kind.
type shape struct {
	roles [(lang.RoleCount + 63) / 64]uint64
	slots *slotPaths
}

// slotPaths holds the alternatives for each slot, as [lang.Slots] describes them.
type slotPaths [lang.SlotCount][][]step

type step struct {
	sign     byte // '@', '#', '^', '!', or 0 for a field
	field    uint8
	kind     string
	position int
}

var grammars sync.Map // of *lang.Language to func() *grammar

func grammarOf(l *lang.Language) *grammar {
	load, ok := grammars.Load(l)
	if !ok {
		load, _ = grammars.LoadOrStore(l, sync.OnceValue(func() *grammar { return newGrammar(l) }))
	}
	return load.(func() *grammar)()
}

// UnknownNames lists the kinds and fields that l's table names and its grammar lacks.
func UnknownNames(l *lang.Language) []string { return grammarOf(l).unknown }

func newGrammar(l *lang.Language) *grammar {
	g := &grammar{language: l.Grammar(), fields: []string{""}}
	named := map[string][]int{}
	for symbol := range sitter.Symbol(g.language.SymbolCount()) {
		kind := g.language.SymbolName(symbol)
		if g.kinds = append(g.kinds, kind); g.language.SymbolType(symbol) == sitter.SymbolTypeRegular {
			named[kind] = append(named[kind], int(symbol))
		}
	}
	for id := 1; g.language.FieldName(id) != ""; id++ {
		g.fields = append(g.fields, g.language.FieldName(id))
	}
	common := g.overlay(&slotPaths{}, lang.Conventional)
	g.unknown = nil // a grammar need not follow the conventions
	common = g.overlay(common, l.Slots["*"])
	g.shapes = slices.Repeat([]shape{{slots: common}}, len(g.kinds)+1)
	each := func(kinds string, visit func(*shape)) {
		for kind := range strings.FieldsSeq(kinds) {
			if named[kind] == nil && kind != "*" {
				g.unknown = append(g.unknown, kind)
			}
			for _, symbol := range named[kind] {
				visit(&g.shapes[symbol])
			}
		}
	}
	for role, kinds := range l.Roles {
		each(kinds, func(s *shape) { s.roles[role/64] |= 1 << (role % 64) })
	}
	for kinds, slots := range l.Slots {
		each(kinds, func(s *shape) { s.slots = g.overlay(s.slots, slots) })
	}
	return g
}

// overlay returns a copy of base with the entries of slots in place of its own.
func (g *grammar) overlay(base *slotPaths, slots lang.Slots) *slotPaths {
	result := *base
	for slot, paths := range slots {
		result[slot] = nil
		for path := range strings.FieldsSeq(paths) {
			if steps, err := g.readPath(path); err != nil {
				g.unknown = append(g.unknown, err.Error())
			} else {
				result[slot] = append(result[slot], steps)
			}
		}
	}
	return &result
}

func (g *grammar) readPath(path string) (steps []step, err error) {
	for text := range strings.SplitSeq(path, "/") {
		var s step
		if id := slices.Index(g.fields, text); id > 0 {
			s.field = uint8(id)
		} else if text != "" && strings.Contains("@#^!", text[:1]) {
			kind, position, numbered := strings.Cut(text, "#")
			if s.sign, s.kind = text[0], kind[min(1, len(kind)):]; numbered {
				s.position, err = strconv.Atoi(position)
			}
		}
		if err != nil || s == (step{}) || s.kind != "" && !slices.Contains(g.kinds, s.kind) {
			return nil, fmt.Errorf("%q in %q", text, path)
		}
		steps = append(steps, s)
	}
	return steps, nil
}
