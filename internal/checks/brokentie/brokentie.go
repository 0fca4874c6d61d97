// Package brokentie finds a name that ties files together through strings, and
// that a change renamed in only some of them.
package brokentie

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is broken-tie.
var Check = &checks.Check{
	ID:      "broken-tie",
	Kind:    packets.Lead,
	Summary: "An environment variable, route, setting, event or mocked name was renamed, and another place still uses the old one.",
	Doc: `No compiler sees these ties, so they are found in the text of every file.

It stays quiet when the new name was already in use, when the other file knows
both names, and for documents and comments.`,
	AnyText: true,
	Rank:    0.7,
	Run:     run,
}

// maxTies bounds the work. A change with more is a sweep.
const maxTies = 200

// tie is a name that one file stopped using.
type tie struct {
	noun     string
	old, new string // new is empty if nothing took its place
	file     *checks.File
	line     int
	// search is the part of old that every use holds, and uses accepts a mention of it.
	search string
	uses   func(xref.Mention) bool
	// reads, if set, limits the files that can use it.
	reads func(path string) bool
	// keeps, if set, accepts a mention that shows the name to be alive still.
	keeps func(xref.Mention) bool
}

func run(p *checks.Pass) {
	var ties []tie
	for _, file := range p.Files {
		if file.Before != "" && !file.Language.Has(lang.Prose) {
			ties = slices.Concat(ties, renames(file), mocks(file))
		}
	}
	ties = ties[:min(len(ties), maxTies)]
	bySearch := map[string][]tie{}
	var texts []string
	for _, t := range ties {
		bySearch[t.search], texts = append(bySearch[t.search], t), append(texts, t.search, t.new)
	}
	mentions, _ := p.After.Mentions(p.Context, texts, func(path string) bool {
		return isSearched(path) && slices.ContainsFunc(ties, func(t tie) bool { return t.reads == nil || t.reads(path) })
	}, func(text string, m xref.Mention) bool {
		return !code.IsCommentLine(m.Before+text) && (bySearch[text] == nil || slices.ContainsFunc(bySearch[text], func(t tie) bool { return t.uses(m) }))
	})
	reported := map[string]bool{}
	for _, t := range ties {
		if stale := t.staleUses(p, mentions); len(stale) > 0 && !reported[t.old] {
			reported[t.old] = true
			t.report(p, stale)
		}
	}
}

func isSearched(path string) bool {
	l := lang.Of(path)
	return !l.Has(lang.Prose) && !lang.IsFixture(path) && !code.ContainsAny(path, "lock .snap migrations/ CHANGE") &&
		(l.Known() || code.ContainsAny(path, ".env Dockerfile Procfile Jenkinsfile .xml .service"))
}

func (t tie) staleUses(p *checks.Pass, mentions map[string][]xref.Mention) (stale []xref.Mention) {
	aware := map[string]bool{}
	for _, m := range mentions[t.new] {
		if !t.uses(m) {
			continue
		}
		// A name that the baseline had is another thing, to which this place switched.
		i := slices.IndexFunc(p.Change.Files, func(f collect.File) bool { return f.Path == m.Path })
		if i < 0 || xref.HasWord(p.Change.Files[i].Before, t.new) {
			return nil
		}
		aware[m.Path] = true
	}
	for _, m := range mentions[t.search] {
		switch {
		case !t.uses(m) || t.reads != nil && !t.reads(m.Path):
		case t.keeps != nil && t.keeps(m):
			return nil
		case (!aware[m.Path] || m.Path == t.file.Path) && p.Change.Sendable(m.Path):
			stale = append(stale, m)
		}
	}
	return stale
}

func (t tie) report(p *checks.Pass, stale []xref.Mention) {
	const shown = 10
	fate := "is gone from " + t.file.Path
	switch {
	case t.new != "":
		fate = fmt.Sprintf("became `%s` in %s", t.new, t.file.Path)
	case t.old == t.file.PreviousPath:
		fate = "moved to " + t.file.Path
	case t.old == t.file.Path:
		fate = "was deleted"
	}
	finding := checks.Finding{
		Range:      collect.Range{Start: t.line, End: t.line},
		Detail:     t.old,
		Hypothesis: fmt.Sprintf("The %s `%s` %s, but %s still names it, so the two may no longer meet.", t.noun, t.old, fate, stale[0].Path),
		Reproduce:  fmt.Sprintf("Run what uses `%s` in %s.", t.old, stale[0].Path),
	}
	for _, m := range stale[:min(len(stale), shown)] {
		finding.Related = append(finding.Related, packets.Place{Path: m.Path, Line: m.Line})
	}
	p.Report(t.file, finding)
}

// quotedWhole reports whether a mention is all of a string.
func quotedWhole(m xref.Mention) bool {
	return m.Before != "" && m.After != "" && strings.ContainsAny(m.After[:1], "\"'`") && m.Before[len(m.Before)-1] == m.After[0]
}
