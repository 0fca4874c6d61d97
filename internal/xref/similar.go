package xref

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// Lookalike is a name in a file.
type Lookalike struct {
	Path, Name string
	// Declared is false where the file only holds the very name that was sought.
	Declared bool
}

// Lookalikes helps with a name that [Index.Declarations] did not find. It lists
// what seems to be declared under nearly that name, and where the name is used.
func (x *Index) Lookalikes(ctx context.Context, name string) (found []Lookalike) {
	_, name = splitName(name)
	q, sought := x.newQuery(ctx, usesBudget), plainName(name)
	var mu sync.Mutex
	q.read(slices.DeleteFunc(slices.Clone(q.Tree.Paths()), func(p string) bool { return ThirdParty(p) || !lang.Of(p).IsSource() }), func(p string, data []byte) {
		seen := map[string]bool{}
		EachWord(data, func(w []byte) {
			if len(w) < len(sought)-2 || len(w) > len(name)+3 || seen[string(w)] {
				return
			}
			word := string(w)
			if seen[word] = true; !nearly(plainName(word), sought) {
				return
			}
			if declared := declaring(data, word) == 2; declared || word == name {
				mu.Lock()
				defer mu.Unlock()
				found = append(found, Lookalike{p, word, declared})
			}
		})
	})
	slices.SortFunc(found, func(a, b Lookalike) int {
		return cmp.Or(compareBools(lang.IsTest(a.Path), lang.IsTest(b.Path)), strings.Compare(a.Path, b.Path), strings.Compare(a.Name, b.Name))
	})
	return found
}

func plainName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// nearly reports whether two names differ in one short run, as by a slip of the hand.
func nearly(a, b string) bool {
	slip := min(2, len(b)/3)
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) <= slip
}
