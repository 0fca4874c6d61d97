package xref

import (
	"strings"
	"sync"
)

// Names is a long set of names, such as a generated list.
type Names func() map[string]bool

// NamesIn returns the set of the words in the lists. It is built on first use.
func NamesIn(lists ...string) Names {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for _, list := range lists {
			for name := range strings.FieldsSeq(list) {
				set[name] = true
			}
		}
		return set
	})
}

// Has reports whether name is in the set.
func (n Names) Has(name string) bool { return n()[name] }
