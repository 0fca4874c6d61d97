package xref

import (
	"cmp"
	"slices"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// Tie is how a use is connected to a definition, strongest first.
type Tie uint8

// The ties.
const (
	Direct   Tie = iota // scope, imports or the receiver's type lead to it
	Dispatch            // they lead to a method that it overrides or implements
	ByName              // they lead nowhere, and the name matches
	unrelated
)

// Use is a reference to a definition.
type Use struct {
	syntax.Ref
	Source *Source
	Tie    Tie
	// Doubt says why the use may not be what it seems. It is empty only when
	// nothing could make it wrong.
	Doubt string
	// Excused says that the code means or allows the use to fail.
	Excused bool
	// Bound says that the call supplies a receiver apart from its arguments.
	Bound bool
	// Test says that the use is in test code.
	Test bool

	// rivals counts the other overloads that may take the call.
	rivals int
}

// Line is the line of the name.
func (u Use) Line() int { return u.Node.Line() }

// quota is how many resolved uses are enough for a subject.
type quota struct{ callers, tests int }

// subject is a definition whose uses are being looked for.
type subject struct {
	Def
	// names holds what it is called, and then what it is exported as.
	names []string
	uses  []Use
	// pending holds the files to look at, best first: other code, then tests.
	pending [2][]hit
	// sought holds the names that each file has been searched for.
	sought map[string][]string
	// unparsed counts the files that name it and cannot be read. tooDear holds, in
	// the manner of pending, those that the budget ruled out.
	unparsed int
	tooDear  [2][]hit
	have     quota
	// only, if set, picks the calls that are worth resolving.
	only func(*syntax.Call) bool
	// perFile, if set, is how many using functions are enough from one file. The
	// search then also gives up after maxMisses. skipped says that it left a mention
	// unresolved for either reason.
	perFile quota
	misses  int
	skipped bool
}

// unread counts the files that name s and were left out.
func (s *subject) unread() int {
	return s.unparsed + len(s.pending[0]) + len(s.pending[1]) + len(s.tooDear[0]) + len(s.tooDear[1])
}

func newSubject(d Def) *subject {
	s := &subject{Def: d, names: []string{d.Name}, sought: map[string][]string{}}
	if d.Is(syntax.Constructor) && d.ownerName() != "" {
		s.names = []string{d.ownerName()}
	}
	return s
}

func (s *subject) probe(name string) *probe {
	resolver := s.Source.resolver
	p := &probe{
		name: name, resolver: resolver, from: s.Source.Path, reach: resolver.Reach(s.Def), needs: used,
		owner: s.ownerName(), module: resolver.ModuleName(s.Source.Path),
	}
	rules := resolver.Rules()
	switch {
	case s.Local() && !rules.BoundThis:
		p.reach = Reach{Prefix: p.from}
	case rules.BoundThis && (name == syntax.DefaultExport || name == syntax.WholeExport) && !s.IsMember():
		p.name, p.owner = longestWord(p.module), "" // importers choose their own name for it
	case rules.SealedModules && s.IsMember() && s.Kind == syntax.FuncDecl && (len(s.Params) == 0 || !s.Params[0].Self) && s.Owner().Bases == nil:
		p.required = p.owner
	}
	switch {
	case s.IsMember() && !rules.ImplicitThis && !rules.BoundThis && !s.Is(syntax.Constructor) && s.Kind == syntax.FuncDecl && name == s.Name:
		p.needs |= selected
	case rules.ClosedWorld && !s.IsMember():
		p.required = p.module // its import path ends so
		if Folder(p.from) == "" {
			p.required = ""
		}
	}
	if p.name == "" {
		p.reach = Reach{Prefix: p.from}
	}
	return p
}

func longestWord(text string) (longest string) {
	EachWord([]byte(text), func(word []byte) {
		if len(word) > len(longest) {
			longest = string(word)
		}
	})
	return longest
}

// search finds the subjects' uses until each has enough or the budget runs out.
// It takes their files in turn, so that a much-used one starves no other.
func (q *Query) search(subjects []*subject, enough quota, callsOnly bool) {
	const maxRenamings = 3
	probed := make([]int, len(subjects))
	for _, s := range subjects {
		q.focusOn(s.names[0])
	}
	// The types met in the subjects' own files must not crowd out other files' callers.
	reserve := q.budget * 2 / 3
	q.budget -= reserve
	for _, s := range subjects {
		q.examine(s, s.Source)
	}
	q.budget += reserve
	for range maxRenamings {
		var probes []*probe
		var owners []*subject
		for i, s := range subjects {
			for ; probed[i] < len(s.names) && (s.have.callers < enough.callers || s.have.tests < enough.tests); probed[i]++ {
				for _, p := range q.probesByName(s, s.probe(s.names[probed[i]])) {
					probes, owners = append(probes, p), append(owners, s)
				}
			}
		}
		if probes == nil {
			break
		}
		q.scan(probes, callsOnly)
		for i, p := range probes {
			s := owners[i]
			q.focusOn(p.name)
			s.unparsed += p.total - len(p.hits)
			for _, h := range p.hits {
				if h.path == s.Source.Path {
					continue
				}
				kind := 0
				if lang.IsTest(h.path) {
					kind = 1
				}
				s.pending[kind] = append(s.pending[kind], h)
			}
		}
		q.pursue(subjects, enough)
	}
	q.order(subjects)
}

// pursue reads the subjects' pending files until each has enough or the budget runs out.
func (q *Query) pursue(subjects []*subject, enough quota) {
	for more := len(subjects) > 0; more && q.Ctx.Err() == nil; {
		more = q.wave(subjects, enough)
	}
}

// order puts each subject's best uses first.
func (q *Query) order(subjects []*subject) {
	for _, s := range subjects {
		q.dropUnlikely(s)
		slices.SortStableFunc(s.uses, func(a, b Use) int { return cmp.Or(int(a.Tie)-int(b.Tie), indirection(a)-indirection(b)) })
	}
}

// indirection orders calls before other mentions, and those before imports.
func indirection(u Use) int {
	switch {
	case u.Call != nil:
		return 0
	case !u.Import:
		return 1
	}
	return 2
}

// wave parses and examines the next files of every subject that needs more. It
// reports whether there were any.
func (q *Query) wave(subjects []*subject, enough quota) bool {
	type task struct {
		subject *subject
		path    string
	}
	const wholeFile = 12 << 10
	var tasks []task
	var paths []string
	planned := map[string]bool{}
	// What is left over pays for the files that imports and types lead to.
	room := q.budget * 2 / 3
	for kind, width := range []int{max(1, 4/len(subjects)), 1} {
		for _, s := range subjects {
			if kind == 0 && s.have.callers >= enough.callers || kind == 1 && s.have.tests >= enough.tests || s.misses >= maxMisses {
				continue
			}
			for taken := 0; taken < width && len(s.pending[kind]) > 0; s.pending[kind] = s.pending[kind][1:] {
				next := s.pending[kind][0]
				if !s.Source.resolver.Rules().Dynamic {
					next.size = min(next.size, max(wholeFile, next.size/3)) // most bodies will be left out
				}
				if !q.Loaded(next.path) && !planned[next.path] {
					// A test may not use up what callers still waiting would need.
					if next.size > room || kind == 1 && len(s.pending[0]) > 0 && s.have.callers < enough.callers && next.size > room/4 {
						if next.size <= room {
							break
						}
						s.tooDear[kind] = append(s.tooDear[kind], s.pending[kind][0])
						continue
					}
					room -= next.size
				}
				planned[next.path], paths, tasks = true, append(paths, next.path), append(tasks, task{s, next.path})
				taken++
			}
		}
	}
	q.loadAll(paths)
	for _, t := range tasks {
		if source := q.sources[t.path]; source != nil {
			q.examine(t.subject, source)
		} else {
			t.subject.unparsed++
		}
	}
	return len(tasks) > 0
}
