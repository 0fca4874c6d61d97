package secrets

import "sync"

const remembered = 1 << 13

// memory keeps the last word and name of each hash. Source repeats them, within
// a file and from one file to the next.
type memory struct {
	harmless [remembered]string
	names    [remembered]struct {
		name  string
		class class
	}
}

// A memory keeps the texts of its words alive, so an idle one is left to the collector.
var memories = sync.Pool{New: func() any { return new(memory) }}

var wordTable = sync.OnceValue(func() *[256]bool {
	var table [256]bool
	for c := range table {
		table[c] = isWord(byte(c))
	}
	return &table
})
