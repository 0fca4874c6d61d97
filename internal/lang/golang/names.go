package golang

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// nameTable says which files hold each name. It is much smaller than a map,
// which counts when a change touches every package of a large repository.
type nameTable struct {
	files   []string
	text    string      // the names, end to end
	entries []nameEntry // by name, then by file
}

type nameEntry struct{ start, end, file uint32 }

// newNameTable takes files in order, and the names in each.
func newNameTable(files []string, names map[string][]string) nameTable {
	var text []byte
	var entries []nameEntry
	for i, p := range files {
		for _, name := range names[p] {
			entries = append(entries, nameEntry{uint32(len(text)), uint32(len(text) + len(name)), uint32(i)})
			text = append(text, name...)
		}
	}
	t := nameTable{files: files, text: string(text), entries: slices.Clone(entries)}
	slices.SortFunc(t.entries, func(a, b nameEntry) int {
		return cmp.Or(strings.Compare(t.name(a), t.name(b)), cmp.Compare(a.file, b.file))
	})
	return t
}

func (t *nameTable) name(e nameEntry) string { return t.text[e.start:e.end] }

// filesWith returns, in order, the files that hold name, or nil.
func (t *nameTable) filesWith(name string) (files []string) {
	i := sort.Search(len(t.entries), func(i int) bool { return t.name(t.entries[i]) >= name })
	for ; i < len(t.entries) && t.name(t.entries[i]) == name; i++ {
		files = append(files, t.files[t.entries[i].file])
	}
	return slices.Compact(files)
}
