package xref

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/packets"
)

// maxTextMatches is how many matches by name are kept for a file without a tree.
const maxTextMatches = 24

// definitionLine matches a line that starts a function, by keyword or by shape.
var definitionLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:def|defp|fun|func|function|fn|sub|proc)\s+(?:\w+[.:])?([\w$]+)` +
		`|^\s*(?:[\w:<>\[\],?*&]+\s+)+[*&]*(?:\w+::)?(\w+)\s*\([^;]*$|^(\w+)\s*\(\)\s*\{`)
})

// definedAt is the name of the function that line seems to start, or "".
func definedAt(line string) string {
	const statements WordList = "if else for foreach while switch catch return new throw await yield using case when elif puts echo print"
	const longLine = 400
	if len(line) > longLine || statements.Has(LeadingWord(strings.TrimSpace(line))) {
		return ""
	}
	if groups := definitionLine().FindStringSubmatch(line); groups != nil && !statements.Has(cmp.Or(groups[1:]...)) {
		return cmp.Or(groups[1:]...)
	}
	return ""
}

// textSearch looks for a name in files that are not parsed.
type textSearch struct {
	name, from string
	// matches is given the rest of the line on each side of the name.
	matches func(before, after string) bool
	places  []packets.Place
}

// searchText gives each search its nearest matches, in one scan.
func (q *Query) searchText(searches []*textSearch, wanted func(path string) bool) {
	const reachOfLine = 400
	if len(searches) == 0 {
		return
	}
	var m matcher
	byName := map[int][]*textSearch{}
	for _, s := range searches {
		byName[m.add(s.name)] = append(byName[m.add(s.name)], s)
	}
	paths := slices.DeleteFunc(slices.Clone(q.Tree.Paths()), func(p string) bool { return !wanted(p) || ThirdParty(p) })
	var mu sync.Mutex
	q.read(paths, func(p string, data []byte) {
		seen := map[*textSearch]int{}
		m.find(data, func(name, at int) {
			for _, s := range byName[name] {
				before, end := data[max(0, at-reachOfLine):at], at+len(s.name)
				after, _, _ := bytes.Cut(data[end:min(len(data), end+reachOfLine)], []byte("\n"))
				if seen[s] == 3 || !s.matches(string(before[bytes.LastIndexByte(before, '\n')+1:]), string(after)) {
					continue
				}
				seen[s]++
				mu.Lock()
				s.places = append(s.places, packets.Place{Path: p, Line: bytes.Count(data[:at], []byte("\n")) + 1})
				slices.SortFunc(s.places, func(a, b packets.Place) int {
					return cmp.Or(SharedFolders(b.Path, s.from)-SharedFolders(a.Path, s.from), strings.Compare(a.Path, b.Path), a.Line-b.Line)
				})
				s.places = s.places[:min(len(s.places), maxTextMatches)]
				mu.Unlock()
			}
		})
	})
}

// textExcerpts shows each match with some lines before and after it.
func (q *Query) textExcerpts(s *textSearch, before, after int, role func(path string) packets.Role) []packets.Evidence {
	var excerpts []packets.Evidence
	for _, at := range s.places {
		text, err := q.Text(at.Path)
		if err != nil || at.Line > lineCount(text) {
			continue
		}
		r := collect.Range{Start: max(1, at.Line-before), End: min(lineCount(text), at.Line+after)}
		e := quote(at.Path, func(r collect.Range) string { return linesOf(text, r) }, r, collect.Range{Start: at.Line, End: at.Line}, maxExcerptBytes)
		e.Role, e.Line, e.Link = role(at.Path), at.Line, packets.ByName
		excerpts = append(excerpts, e)
	}
	return excerpts
}

// textUsage finds by name the uses of the functions that seem to hold some
// places, in files without a tree.
func (q *Query) textUsage(places []*place) []usage {
	const maxFunctionLines = 200
	searches := make([]*textSearch, len(places))
	kin := map[lang.Family]bool{}
	for i, at := range places {
		language := lang.Of(at.path)
		if !language.IsSource() {
			continue
		}
		above := strings.Split(linesOf(at.text, collect.Range{Start: max(1, at.lines.Start-maxFunctionLines), End: at.lines.Start}), "\n")
		for _, line := range slices.Backward(above) {
			if name := definedAt(line); name != "" {
				searches[i] = &textSearch{name: name, from: at.path, matches: func(before, after string) bool {
					return definedAt(before+name+after) != name && !strings.HasPrefix(strings.TrimSpace(before), "//")
				}}
				kin[language.Kin] = true
				break
			}
		}
	}
	q.searchText(slices.DeleteFunc(slices.Clone(searches), func(s *textSearch) bool { return s == nil }), func(p string) bool { return kin[lang.Of(p).Kin] })
	usages := make([]usage, len(places))
	for i, s := range searches {
		if s == nil {
			continue
		}
		for _, e := range q.textExcerpts(s, 12, linesAfterCall, textRole) {
			if e.Role == packets.Test {
				usages[i].tests = append(usages[i].tests, e)
			} else {
				usages[i].guesses = append(usages[i].guesses, e)
			}
		}
	}
	return usages
}

func textRole(p string) packets.Role {
	if lang.IsTest(p) {
		return packets.Test
	}
	return packets.Caller
}
