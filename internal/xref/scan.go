package xref

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/internal/lang"
)

const (
	// maxHits is how many of the files that name a symbol are remembered.
	maxHits = 400
	// maxNamesakes is how many symbols of one name are weighed against every
	// file that holds the name.
	maxNamesakes = 8
)

// probe is a name to scan for, with signs of the files that are worth parsing.
type probe struct {
	name     string
	resolver Resolver
	// from is the file that defines it.
	from  string
	reach Reach
	// owner and module are words that a file which uses it is likely to hold.
	owner, module string
	// required is a word that any other folder's file must hold to use it.
	required string
	// needs is how the name must occur in a file.
	needs occurrence

	hits []hit
	// total counts the hits, those past maxHits too.
	total int
	// narrowed says that some files were not weighed for it.
	narrowed bool
}

type hit struct {
	path  string
	size  int
	score int
}

func (p *probe) trim() {
	slices.SortFunc(p.hits, func(a, b hit) int {
		return cmp.Or(b.score-a.score, a.size-b.size, strings.Compare(a.path, b.path))
	})
	p.hits = p.hits[:min(len(p.hits), maxHits)]
}

// occurrence is a set of ways in which a name seems to be written.
type occurrence uint8

const (
	used     occurrence = 1 << iota // other than after a keyword that declares it
	called                          // before a parenthesis, or as a tag
	selected                        // after a dot or `::`
	given                           // declared, or assigned to
)

// sighting is how a name occurs in a file.
type sighting struct {
	occurrence
	// qualifiers holds the first few words that stand before it with `.` or `::`.
	qualifiers [][]byte
}

func (s *sighting) add(data []byte, at, end int) {
	const maxQualifiers = 32
	before, after := data[:at], bytes.TrimLeft(data[end:], " ")
	for _, keyword := range []string{"fn ", "def ", "func ", "function "} {
		if bytes.HasSuffix(before, []byte(keyword)) {
			s.occurrence |= given
			return
		}
	}
	s.occurrence |= used
	if len(after) > 0 && (after[0] == '(' || after[0] == '<') || bytes.HasSuffix(before, []byte("<")) {
		s.occurrence |= called
	}
	lead := bytes.TrimRight(before, " \t\r\n")
	if bytes.HasSuffix(lead, []byte(".")) || bytes.HasSuffix(lead, []byte("::")) {
		s.occurrence |= selected
	} else if bytes.IndexByte(before[len(lead):], '\n') >= 0 || len(lead) > 0 && (lang.IsWordByte(lead[len(lead)-1]) || strings.IndexByte("{};)*\"'", lead[len(lead)-1]) >= 0) {
		s.occurrence |= given // perhaps a method, after its modifiers, or a name in quotes
	}
	if len(after) > 1 && (after[0] == '=' && after[1] != '=' || after[0] == ':' || after[0] == ',' || len(after) > 2 && after[2] == '=' && after[0] == after[1] && after[0] != '=') {
		s.occurrence |= given
	}
	if qualified := bytes.TrimRight(before[max(0, at-2):], ".:"); len(qualified) < min(at, 2) && len(s.qualifiers) < maxQualifiers {
		stop := max(0, at-2) + len(qualified)
		start := stop
		for start > 0 && lang.IsWordByte(data[start-1]) {
			start--
		}
		if word := data[start:stop]; !slices.ContainsFunc(s.qualifiers, func(q []byte) bool { return bytes.Equal(q, word) }) {
			s.qualifiers = append(s.qualifiers, word)
		}
	}
}

// score guesses how likely a file is to use the symbol. It is negative if it cannot.
func (p *probe) score(file string, text *haystack, seen *sighting) int {
	near := Folder(file) == Folder(p.from)
	if seen.occurrence&p.needs != p.needs || !near && p.required != "" && !text.holds(p.required) {
		return -1
	}
	score := min(SharedFolders(file, p.from), 3)
	for _, sign := range []struct {
		holds  bool
		weight int
	}{
		{file == p.from, 100},
		{near, 2},
		{seen.occurrence&called != 0, 6},
		{p.owner != "" && text.holds(p.owner), 5},
		{p.module != "" && text.holds(p.module), 3},
		{slices.ContainsFunc(seen.qualifiers, func(q []byte) bool {
			return len(q) > 0 && bytes.EqualFold(q, []byte(cmp.Or(p.owner, p.module)))
		}), 8},
	} {
		if sign.holds {
			score += sign.weight
		}
	}
	return score
}

// namesakes holds the probes for one name. All but the first few see only the
// files beside their own and those that qualify the name as theirs, or else the
// cost would be that of every symbol times every file.
type namesakes struct {
	first  []*probe
	byClue map[string][]*probe
}

func (n *namesakes) add(p *probe) {
	if len(n.first) < maxNamesakes {
		n.first = append(n.first, p)
		return
	}
	if n.byClue == nil {
		n.byClue = map[string][]*probe{}
	}
	p.narrowed = true
	for _, clue := range []string{"/" + Folder(p.from), strings.ToLower(cmp.Or(p.owner, p.module))} {
		n.byClue[clue] = append(n.byClue[clue], p)
	}
}

func (n *namesakes) concerning(file string, seen *sighting) []*probe {
	if n.byClue == nil {
		return n.first
	}
	probes := slices.Concat(n.first, n.byClue["/"+Folder(file)])
	for _, qualifier := range seen.qualifiers {
		for _, p := range n.byClue[strings.ToLower(string(qualifier))] {
			if !slices.Contains(probes, p) {
				probes = append(probes, p)
			}
		}
	}
	return probes
}

// SharedFolders counts the leading directories that two paths have in common.
func SharedFolders(a, b string) (shared int) {
	for i := 0; i < len(a) && i < len(b) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			shared++
		}
	}
	return shared
}

// scan reads every file within the probes' reach once, and gives each probe its
// hits, best first. It reports whether it saw all those files.
func (q *Query) scan(probes []*probe, callsOnly bool) (complete bool) {
	type extent struct {
		resolver Resolver
		reach    Reach
	}
	matchers := map[Resolver]*matcher{}
	byName := map[Resolver]map[int]*namesakes{}
	extents := map[extent]bool{}
	var paths []string
	for _, p := range probes {
		if p.reach.Prefix == p.from {
			p.hits, p.total = []hit{{path: p.from}}, 1
			continue
		}
		if matchers[p.resolver] == nil {
			matchers[p.resolver] = &matcher{callsOnly: callsOnly && !p.resolver.Rules().Tags && !p.resolver.Rules().ByName}
			byName[p.resolver] = map[int]*namesakes{}
		}
		name := matchers[p.resolver].add(p.name)
		if byName[p.resolver][name] == nil {
			byName[p.resolver][name] = &namesakes{}
		}
		byName[p.resolver][name].add(p)
		extents[extent{p.resolver, p.reach}] = true
	}
	for e := range extents {
		if e.reach != (Reach{}) && extents[extent{resolver: e.resolver}] {
			continue
		}
		for _, p := range WithPrefix(q.Files(e.resolver), e.reach.Prefix) {
			if e.reach.holds(p) {
				paths = append(paths, p)
			}
		}
	}
	slices.Sort(paths)
	var mu sync.Mutex
	complete = q.read(slices.Compact(paths), func(file string, data []byte) {
		resolver := q.resolverOf(file)
		m, sightings := matchers[resolver], map[int]*sighting{}
		m.find(data, func(name, at int) {
			if sightings[name] == nil {
				sightings[name] = &sighting{}
			}
			sightings[name].add(data, at, at+len(m.names[name]))
		})
		text := haystack{data: data}
		for name, seen := range sightings {
			for _, p := range byName[resolver][name].concerning(file, seen) {
				if !p.reach.holds(file) {
					continue
				}
				if score := p.score(file, &text, seen); score >= 0 {
					mu.Lock()
					p.total++
					if p.hits = append(p.hits, hit{file, len(data), score}); len(p.hits) == 2*maxHits {
						p.trim()
					}
					mu.Unlock()
				}
			}
		}
	})
	for _, p := range probes {
		if p.trim(); p.narrowed {
			complete = false
			q.Omit("over %d changed definitions are called %s, so only the likeliest files were searched for most of them", maxNamesakes, p.name)
		}
	}
	return complete
}
