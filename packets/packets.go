// Package packets turns a change into bounded evidence with secrets redacted.
//
// Each candidate gets a [Dossier]: the function that holds it, with its
// original line numbers, its added lines marked and its removed ones in place,
// and the callers and tests found for it. Related files are grouped into
// packets, each small enough for one request to a judge. Changed lines that
// cannot be shown lower their file's coverage; nothing is dropped silently.
package packets

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/tasks"
)

// Site is a function, statement or hunk that holds candidates.
type Site struct {
	Path  string
	Scope collect.Range
	// Function says that Scope is a whole function. Anything else is shown with
	// the lines around it.
	Function bool
	// Support holds callers, tests and dependencies best first.
	Support []Evidence
	// Unseen describes support that is known to be missing.
	Unseen []string
}

// Options configures [Redacted.Build].
type Options struct {
	// Sites describes the candidates' scopes; one that is absent has no support.
	Sites []Site
	// TokenBudget is the most that one request should hold. Zero means 30,000.
	TokenBudget int
}

// Dossier is a candidate and the evidence that it is first judged on.
type Dossier struct {
	Candidate Candidate
	// Evidence starts with the candidate's own code and ends with what matters least.
	Evidence []Evidence
	// Packet is the id of the packet that holds it, or empty outside changed files.
	Packet string
	// Unseen describes code that is known to be left out.
	Unseen []string
}

// Set is a change made ready for review.
type Set struct {
	Packets  []Packet
	Sources  []Source  // of every packet, sorted by path
	Dossiers []Dossier // in the order of the candidates
	// Coverage is the change's, lowered where changed lines were left out.
	Coverage []collect.Coverage
	Notes    []string
}

// Redacted is a change with its secrets redacted. It serves one call of Build.
type Redacted struct {
	change *collect.Change
	files  []*file
}

// Redact screens both versions of each changed file. It needs no candidates, so
// it can run while their evidence is being found.
func Redact(change *collect.Change) Redacted {
	files := make([]*file, len(change.Files))
	tasks.Each(len(files), func(i int) { files[i] = newFile(change.Files[i]) })
	return Redacted{change, files}
}

// Build gathers each candidate's evidence and groups the change into packets.
func (s Redacted) Build(candidates []Candidate, opts Options) *Set {
	b := newBuilder(s.change, cmp.Or(opts.TokenBudget, 30_000))
	for _, f := range s.files {
		b.add(f)
	}
	for _, site := range opts.Sites {
		b.sites[siteKey{site.Path, site.Scope}] = site
	}
	set := &Set{Coverage: slices.Clone(s.change.Coverage)}
	units := make([]*unit, len(candidates))
	for i, c := range candidates {
		units[i] = b.unitFor(c)
	}
	set.Packets = b.pack()
	for i, c := range candidates {
		u := units[i]
		if u.packet != nil {
			u.packet.CandidateIDs = append(u.packet.CandidateIDs, c.ID)
		}
		set.Dossiers = append(set.Dossiers, u.dossier(c))
	}
	set.Sources = b.sources()
	for i, row := range set.Coverage {
		if f := b.files[row.Path]; f != nil && f.partial && row.State == collect.Full {
			set.Coverage[i].State, set.Coverage[i].Reason = collect.Partial, collect.ReasonTooLarge
		}
	}
	for _, source := range set.Sources {
		if b.redacted[source.Path] {
			set.Notes = append(set.Notes, fmt.Sprintf("What looks like a secret was redacted in %s.", source.Path))
		}
	}
	return set
}

// builder holds the state of one [Redacted.Build].
type builder struct {
	change   *collect.Change
	limits   limits
	sites    map[siteKey]Site
	files    map[string]*file
	units    map[siteKey]*unit
	redacted map[string]bool
	support  map[string][]Evidence // what the packets took, by path
}

type siteKey struct {
	path  string
	scope collect.Range
}

// limits are sizes in bytes of source. They leave room in a request for line
// labels, JSON escapes and the questions.
type limits struct {
	code, baseline int // of one site
	changed, total int // of one packet, without and with support
}

func newBuilder(change *collect.Change, tokenBudget int) *builder {
	bytes := 3 * tokenBudget
	return &builder{
		change: change,
		limits: limits{code: bytes * 35 / 100, baseline: bytes * 15 / 100, changed: bytes / 2, total: bytes * 70 / 100},
		sites:  map[siteKey]Site{}, files: map[string]*file{}, units: map[siteKey]*unit{},
		redacted: map[string]bool{}, support: map[string][]Evidence{},
	}
}
