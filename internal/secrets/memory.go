package secrets

import "sync"

// memory keeps the verdict on the last word of each hash. Source repeats its
// names, within a file and from one file to the next.
type memory[V any] [1 << 13]remembered[V]

type remembered[V any] struct {
	word    string
	verdict V
}

func (m *memory[V]) slot(hash uint) *remembered[V] { return &m[hash%uint(len(m))] }

// A memory keeps the texts of its words alive, so an idle one is left to the collector.
var (
	knownClasses  = sync.Pool{New: func() any { return new(memory[class]) }}
	harmlessWords = sync.Pool{New: func() any { return new(memory[struct{}]) }}
)

var wordTable, nameTable = tableOf(isWord), tableOf(isName)

func tableOf(class func(byte) bool) func() *[256]bool {
	return sync.OnceValue(func() *[256]bool {
		var table [256]bool
		for c := range table {
			table[c] = class(byte(c))
		}
		return &table
	})
}
