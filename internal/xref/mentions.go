package xref

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
)

// Mention is a place where a file holds some text.
type Mention struct {
	Path         string
	Line, offset int
	// Before and After are the rest of the line, cut if it is long.
	Before, After string
}

// Dependents returns a test of whether a file could use what the file at p offers
// to others. In a workspace, that rules out the packages that do not depend on its own.
func (x *Index) Dependents(p string) func(path string) bool {
	var reach Reach
	if r := x.resolverOf(p); r != nil {
		reach.Outside = r.Strangers(p)
	}
	return reach.holds
}

// Mentions finds texts, other than as part of longer names, in the wanted files
// of the repository's own, in one scan. It gives those mentions that keep accepts,
// in order and a few for each file, and reports whether every file was read.
// keep may be called from several goroutines.
func (x *Index) Mentions(ctx context.Context, texts []string, wanted func(path string) bool, keep func(text string, m Mention) bool) (map[string][]Mention, bool) {
	const reachOfLine, perFile = 300, 8
	var m matcher
	byWord := map[int][]string{}
	for _, text := range slices.Compact(slices.Sorted(slices.Values(texts))) {
		if word := longestWord(text); word != "" {
			byWord[m.add(word)] = append(byWord[m.add(word)], text)
		}
	}
	if len(byWord) == 0 {
		return nil, true
	}
	var mu sync.Mutex
	found := map[string][]Mention{}
	paths := slices.DeleteFunc(slices.Clone(x.Tree.Paths()), func(p string) bool { return ThirdParty(p) || !wanted(p) })
	complete := x.newQuery(ctx, 0).read(paths, func(p string, data []byte) {
		var seen map[string]int
		m.find(data, func(word, at int) {
			for _, text := range byWord[word] {
				start := at - strings.Index(text, m.names[word])
				if start < 0 || seen[text] == perFile || !bytes.HasPrefix(data[start:], []byte(text)) {
					continue
				}
				end := start + len(text)
				before := data[max(0, start-reachOfLine):start]
				after, _, _ := bytes.Cut(data[end:min(len(data), end+reachOfLine)], []byte("\n"))
				mention := Mention{Path: p, offset: start, Before: string(before[bytes.LastIndexByte(before, '\n')+1:]), After: strings.TrimSuffix(string(after), "\r")}
				if !HasWord(data[max(0, start-1):min(len(data), end+1)], text) || !keep(text, mention) {
					continue
				}
				if seen == nil {
					seen = map[string]int{}
				}
				seen[text]++
				mention.Line = 1 + bytes.Count(data[:start], []byte("\n"))
				mu.Lock()
				found[text] = append(found[text], mention)
				mu.Unlock()
			}
		})
	})
	for _, list := range found {
		slices.SortFunc(list, func(a, b Mention) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.offset-b.offset) })
	}
	return found, complete
}
