package xref

import (
	"bytes"
	"iter"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// WordOffsets yields where word stands in text and is not part of a longer one.
func WordOffsets[T string | []byte](text T, word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		// The search stops wherever its first byte stands, so it starts at a rare one.
		rare := rarestByte(word)
		var index func(from int) int
		switch text := any(text).(type) {
		case string:
			index = func(from int) int { return strings.Index(text[from:], word[rare:]) }
		case []byte:
			wanted := []byte(word[rare:])
			index = func(from int) int { return bytes.Index(text[from:], wanted) }
		}
		for at := 0; word != "" && at+len(word) <= len(text); at += len(word) {
			i := index(at + rare)
			for i >= 0 && string(text[at+i:at+i+rare]) != word[:rare] {
				at += i + 1
				i = index(at + rare)
			}
			if i < 0 {
				return
			}
			at += i
			end := at + len(word)
			joined := at > 0 && lang.IsWordByte(word[0]) && lang.IsWordByte(text[at-1]) ||
				end < len(text) && lang.IsWordByte(word[len(word)-1]) && lang.IsWordByte(text[end])
			if !joined && !yield(at) {
				return
			}
		}
	}
}

// rarestByte picks the byte of word that source code holds least often. It is
// never one of the last two, which alone would match too much.
func rarestByte(word string) (best int) {
	const commonFirst = " etrasnilo_cdp,(um.f)y:/hgbv"
	rarity := func(i int) uint { return uint(strings.IndexByte(commonFirst, word[i])) }
	for i := 1; i < len(word)-2; i++ {
		if rarity(i) > rarity(best) {
			best = i
		}
	}
	return best
}

// HasWord reports whether word stands in text and is not part of a longer one.
func HasWord[T string | []byte](text T, word string) bool {
	for range WordOffsets(text, word) {
		return true
	}
	return false
}

// haystack is a file's text, which is searched once for each string.
type haystack struct {
	data  []byte
	known map[string]bool
}

func (h *haystack) holds(part string) bool {
	found, ok := h.known[part]
	if !ok {
		if h.known == nil {
			h.known = map[string]bool{}
		}
		found = bytes.Contains(h.data, []byte(part))
		h.known[part] = found
	}
	return found
}

// WordList is a set of names with white space between them.
type WordList string

// Has reports whether word is in the list.
func (l WordList) Has(word string) bool {
	for at := range WordOffsets(string(l), word) {
		if end := at + len(word); (at == 0 || l[at-1] <= ' ') && (end == len(l) || l[end] <= ' ') {
			return true
		}
	}
	return false
}

// LeadingWord returns the name that text starts with, or "".
func LeadingWord(text string) string {
	end := 0
	for end < len(text) && lang.IsWordByte(text[end]) {
		end++
	}
	return text[:end]
}

// EachWord visits the names in data, in order.
func EachWord(data []byte, visit func(word []byte)) {
	for end := 0; end < len(data); end++ {
		start := end
		for end < len(data) && lang.IsWordByte(data[end]) {
			end++
		}
		if end > start {
			visit(data[start:end])
		}
	}
}

// matcher finds any of a set of names in one pass.
type matcher struct {
	names []string
	index map[string]int
	// endings has a bit for the length of each name, by its last two bytes.
	endings [1 << 12]uint32
	// callsOnly looks just before each opening parenthesis, which is several times faster.
	callsOnly bool
}

// fewNames is the most for which one vectorised search each beats a single pass.
const fewNames = 3

func ending(word []byte) (slot int, bit uint32) {
	slot = int(word[len(word)-1] & 63)
	if len(word) > 1 {
		slot |= int(word[len(word)-2]&63) << 6
	}
	return slot, 1 << (len(word) & 31)
}

// add returns the number by which find reports name.
func (m *matcher) add(name string) int {
	if i, ok := m.index[name]; ok {
		return i
	}
	if m.index == nil {
		m.index = map[string]int{}
	}
	m.index[name] = len(m.names)
	m.names = append(m.names, name)
	m.callsOnly = m.callsOnly && len(name) > 1
	slot, bit := ending([]byte(name))
	m.endings[slot] |= bit
	return m.index[name]
}

// find reports each occurrence of a name, with its offset.
func (m *matcher) find(data []byte, report func(name, at int)) {
	check := func(start, end int) {
		if start == end {
			return
		}
		if slot, bit := ending(data[start:end]); m.endings[slot]&bit != 0 {
			if name, ok := m.index[string(data[start:end])]; ok {
				report(name, start)
			}
		}
	}
	switch {
	case len(m.names) <= fewNames:
		for name, word := range m.names {
			for at := range WordOffsets(data, word) {
				report(name, at)
			}
		}
	case m.callsOnly:
		for end := 0; ; end++ {
			i := bytes.IndexByte(data[end:], '(')
			if i < 0 {
				return
			}
			if end += i; end < 2 || m.endings[int(data[end-1]&63)|int(data[end-2]&63)<<6] == 0 {
				continue
			}
			start := end
			for start > 0 && lang.IsWordByte(data[start-1]) {
				start--
			}
			check(start, end)
		}
	default:
		for end := 0; end < len(data); end++ {
			start := end
			for end < len(data) && lang.IsWordByte(data[end]) {
				end++
			}
			check(start, end)
		}
	}
}
