package logbook

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/verify"
)

const (
	maxEdits     = 3   // for one decision
	editContext  = 2   // unchanged lines on each side
	maxEditLines = 12  // removed, and added
	maxEditWidth = 300 // characters of a line
)

// Edit is a part of the reviewed change that a decision is about.
type Edit struct {
	Path         string       `json:"path"`
	PreviousPath string       `json:"previousPath,omitempty"`
	Change       collect.Kind `json:"change"`
	// Lines are as in a unified diff, with secrets redacted.
	Lines []EditLine `json:"lines,omitempty"`
}

// EditLine is one line of an [Edit]. One with no number stands for several.
type EditLine struct {
	Mark   string `json:"mark,omitempty"` // "-" or "+"
	Number int    `json:"number,omitempty"`
	Text   string `json:"text"`
}

// editor finds the edits behind decisions, and screens each text once.
type editor struct {
	files []collect.File
	lines map[[2]string][]string
}

// behind returns the edits at a decision's lines. A proof is often in code that
// nobody touched, so it gets its cause, or else those that took its name away.
func (e *editor) behind(d verify.Decision) (found []Edit) {
	if d.Status == verify.NotSupported {
		return nil
	}
	for _, f := range e.files {
		for _, h := range f.Hunks {
			if c := d.Cause; c != nil && c.Path == f.Path && (c.Deleted || h.After.Overlaps(collect.Range{Start: c.Line - 1, End: c.Line + 1})) {
				before := e.screened(f.BasePath(), f.Before)
				return []Edit{e.edit(f, h, max(h.Before.Start, c.Line-h.After.Start), c.Line).headed(before, reach(before, h), h)}
			}
		}
	}
	name := ""
	if words := identifiers(d.Detail); d.Basis == verify.Static && len(words) > 0 {
		name = words[len(words)-1]
	}
	for _, f := range e.named(d.Hypothesis, name) {
		gone := f.Kind == collect.Deleted || f.Kind == collect.Renamed
		before := e.screened(f.BasePath(), f.Before)
		had := len(found)
		for _, h := range f.Hunks {
			for n := reach(before, h); n <= min(h.Before.End, len(before)) && len(found) < maxEdits; n++ {
				if slices.Contains(identifiers(before[n-1]), name) {
					found = append(found, e.edit(f, h, n, h.After.Start).headed(before, n, h))
					break
				}
			}
		}
		if gone && len(found) == had && len(found) < maxEdits {
			found = append(found, Edit{Path: f.Path, PreviousPath: f.PreviousPath, Change: f.Kind})
		}
	}
	i := slices.IndexFunc(e.files, func(f collect.File) bool { return f.Path == d.Path })
	if i < 0 || len(found) > 0 {
		return found
	}
	near := collect.Range{Start: d.Range.Start - editContext, End: d.Range.End + editContext}
	for _, within := range []collect.Range{near, d.Scope} {
		for _, h := range e.files[i].Hunks {
			if h.After.Overlaps(within) && len(found) < maxEdits {
				found = append(found, e.edit(e.files[i], h, h.Before.Start, d.Range.Start))
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

// headed puts line n of the baseline before an edit that starts too far below it.
func (edit Edit) headed(before []string, n int, h collect.Hunk) Edit {
	if n < h.Before.Start-editContext {
		edit.Lines = slices.Insert(edit.Lines, 0, EditLine{Number: n, Text: fmt.Sprintf("%.*s", maxEditWidth, before[n-1])}, EditLine{Text: "…"})
	}
	return edit
}

// named returns the changed files that a hypothesis about name speaks of: by
// path or, failing that, as a module or by their folder.
func (e *editor) named(hypothesis, name string) []collect.File {
	those := func(keep func(file string) bool) []collect.File {
		return slices.DeleteFunc(slices.Clone(e.files), func(f collect.File) bool { return name == "" || !keep(f.BasePath()) })
	}
	if files := those(func(file string) bool { return strings.Contains(hypothesis, file) }); len(files) > 0 {
		return files
	}
	words := identifiers(hypothesis)
	return those(func(file string) bool {
		return slices.Contains(words, strings.TrimSuffix(path.Base(file), path.Ext(file))) || strings.Contains(hypothesis, " "+path.Dir(file))
	})
}

// reach returns the first line that a hunk bears on: the one that opens a list of
// parameters around it, or else its own.
func reach(before []string, h collect.Hunk) int {
	open := 0
	for n := min(h.Before.Start-1, len(before)); n >= max(1, h.Before.Start-maxEditLines); n-- {
		if open += strings.Count(before[n-1], "(") - strings.Count(before[n-1], ")"); open > 0 {
			return n
		}
	}
	return max(1, h.Before.Start)
}

// edit quotes a hunk. Of a long side it keeps the part at the given line.
func (e *editor) edit(f collect.File, h collect.Hunk, atBefore, atAfter int) Edit {
	edit := Edit{Path: f.Path, PreviousPath: f.PreviousPath, Change: f.Kind}
	quote := func(mark string, lines []string, r collect.Range, at int) {
		r.Start, r.End = max(r.Start, 1), min(r.End, len(lines))
		from := max(r.Start, min(at-editContext, r.End-maxEditLines+1))
		to := min(r.End, from+maxEditLines-1)
		more := func(n int) {
			if n > 0 {
				edit.Lines = append(edit.Lines, EditLine{Mark: mark, Text: "… " + clip.Count(n, "more line")})
			}
		}
		more(from - r.Start)
		for n := from; n <= to; n++ {
			edit.Lines = append(edit.Lines, EditLine{mark, n, fmt.Sprintf("%.*s", maxEditWidth, lines[n-1])})
		}
		more(r.End - to)
	}
	after := e.screened(f.Path, f.After)
	quote("", after, collect.Range{Start: h.After.Start - editContext, End: h.After.Start - 1}, 0)
	quote("-", e.screened(f.BasePath(), f.Before), h.Before, atBefore)
	quote("+", after, h.After, atAfter)
	quote("", after, collect.Range{Start: h.After.End + 1, End: h.After.End + editContext}, 0)
	return edit
}

func (e *editor) screened(name, text string) []string {
	key := [2]string{name, text}
	if _, ok := e.lines[key]; !ok && text != "" {
		e.lines[key] = strings.Split(strings.TrimSuffix(secrets.File(name, text).String(), "\n"), "\n")
	}
	return e.lines[key]
}

func identifiers(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '$' })
}
