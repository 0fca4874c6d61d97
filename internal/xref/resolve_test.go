package xref

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/memtree"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// In a fixture, `def:x` marks a definition. Every line that uses it, imports
// aside, must be marked `direct:x`, `dispatch:x` or `name:x`, and no other.
var marker = regexp.MustCompile(`\b(def|direct|dispatch|name):(\d+)`)

func index(tree collect.Tree) *Index { return New(tree, syntax.NewCache(), Options{}) }

func line(n int) collect.Range { return collect.Range{Start: n, End: n} }

func TestResolution(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	if len(names) == 0 {
		t.Fatal("no fixtures")
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			tree, defs, want := memtree.Tree{}, map[string]Target{}, map[string][]string{}
			for _, file := range archive.Files {
				tree[file.Name] = string(file.Data)
				for i, text := range strings.Split(string(file.Data), "\n") {
					for _, m := range marker.FindAllStringSubmatch(text, -1) {
						if m[1] == "def" {
							defs[m[2]] = Target{Path: file.Name, Range: line(i + 1)}
						} else {
							want[m[2]] = append(want[m[2]], fmt.Sprintf("%s:%d %s", file.Name, i+1, m[1]))
						}
					}
				}
			}
			for id, def := range defs {
				slices.Sort(want[id])
				if diff := cmp.Diff(want[id], usesOf(t, tree, def)); diff != "" {
					t.Errorf("uses of def:%s (-want +got):\n%s", id, diff)
				}
			}
		})
	}
}

func usesOf(t *testing.T, tree memtree.Tree, def Target) (uses []string) {
	q := index(tree).newQuery(t.Context(), usesBudget)
	at, err := q.locate(def.Path, def.Range)
	if err != nil || len(at.defs) == 0 {
		t.Fatalf("%v: no definition, error %v", def, err)
	}
	subjects := at.subjects()[:1]
	q.search(subjects, quota{100, 100}, false)
	for _, use := range subjects[0].uses {
		if !use.Import {
			uses = append(uses, fmt.Sprintf("%s:%d %s", use.Source.Path, use.Line(), []string{"direct", "dispatch", "name"}[use.Tie]))
		}
	}
	slices.Sort(uses)
	return slices.Compact(uses)
}
