package checks

import (
	"sort"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// File is a file under review. Its Hunks leave out those that change only
// white space.
type File struct {
	collect.File
	Language *lang.Language
	// Old and New are the two versions. A check may rely on New.Tree unless it
	// takes AnyText.
	Old, New *Version

	test     bool
	refusal  error // why New has no tree
	edits    func() []*Edit
	original []collect.Hunk            // with those of white space
	matches  map[string][]syntax.Match // by rule
}

// Version is one side of a changed file.
type Version struct {
	Tree *syntax.File // nil when there is none, or it is unreliable

	lines    []string
	changed  []int32 // how many of the lines up to each one are changed
	redacted func() ([]string, []secrets.Found)
	imports  func() []binding
}

func newFile(source collect.File) *File {
	f := &File{File: source, Language: lang.Of(source.Path), test: lang.IsTest(source.Path), original: source.Hunks}
	f.Old, f.New = newVersion(source.BasePath(), source.Before), newVersion(source.Path, source.After)
	f.edits = sync.OnceValue(f.findEdits)
	return f
}

func newVersion(path, text string) *Version {
	split := func(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }
	v := &Version{lines: split(text)}
	v.changed = make([]int32, len(v.lines)+1)
	v.imports = sync.OnceValue(v.readImports)
	v.redacted = sync.OnceValues(func() ([]string, []secrets.Found) {
		safe, found := secrets.Find(path, text)
		if len(found) == 0 {
			return v.lines, nil
		}
		return split(safe.String()), found
	})
	return v
}

// parse reads both trees and then settles which lines changed.
func (f *File) parse(cache *syntax.Cache) {
	if f.Kind != collect.Deleted {
		if f.Before != "" && lang.Of(f.BasePath()) == f.Language {
			cache.ParseVersions(f.Path, f.After, f.Before)
		}
		f.New.Tree, f.refusal = cache.Try(f.Path, f.After)
		if f.New.Tree != nil && f.New.Tree.Unreliable() {
			f.New.Tree, f.refusal = nil, errUnreliable
		}
	}
	if f.Before != "" && f.New.Tree != nil {
		if tree := cache.Parse(f.BasePath(), f.Before); tree != nil && !tree.Unreliable() {
			f.Old.Tree = tree
		}
	}
	f.mark()
	f.Hunks = f.meaningfulHunks()
	f.mark()
}

// readSymbols does early what the proofs would do on one processor.
func (f *File) readSymbols() {
	for _, v := range []*Version{f.New, f.Old} {
		if v.Tree != nil {
			v.Tree.Outline().Symbols()
		}
	}
}

func (f *File) mark() {
	f.Old.mark(f.Hunks, func(h collect.Hunk) collect.Range { return h.Before })
	f.New.mark(f.Hunks, func(h collect.Hunk) collect.Range { return h.After })
}

func (v *Version) mark(hunks []collect.Hunk, side func(collect.Hunk) collect.Range) {
	clear(v.changed)
	for _, hunk := range hunks {
		for r, line := side(hunk), max(side(hunk).Start, 1); line <= min(r.End, len(v.lines)); line++ {
			v.changed[line] = 1
		}
	}
	for line := 1; line < len(v.changed); line++ {
		v.changed[line] += v.changed[line-1]
	}
}

// Len is the number of lines.
func (v *Version) Len() int { return len(v.lines) }

// Line returns a line's text, or "" past either end.
func (v *Version) Line(line int) string {
	if line < 1 || line > len(v.lines) {
		return ""
	}
	return v.lines[line-1]
}

// Text returns the lines of r that exist, with no final newline.
func (v *Version) Text(r collect.Range) string { return strings.Join(clip(v.lines, r), "\n") }

// Changed reports whether the change added or removed any line of r.
func (v *Version) Changed(r collect.Range) bool { return v.count(r) > 0 }

func (v *Version) count(r collect.Range) int {
	start, end := max(r.Start, 1), min(r.End, len(v.lines))
	if start > end {
		return 0
	}
	return int(v.changed[end] - v.changed[start-1])
}

// Secrets lists the secrets in the whole version.
func (v *Version) Secrets() []secrets.Found {
	_, found := v.redacted()
	return found
}

func (v *Version) blank(line int) bool { return strings.TrimSpace(v.Line(line)) == "" }

func clip(lines []string, r collect.Range) []string {
	end := max(min(r.End, len(lines)), 0)
	return lines[min(max(r.Start, 1)-1, end):end]
}

// Hunk returns the first hunk that removed a line of a baseline node.
func (f *File) Hunk(old syntax.Node) collect.Hunk {
	i := sort.Search(len(f.Hunks), func(i int) bool { return f.Hunks[i].Before.End >= old.Line() })
	for ; i < len(f.Hunks) && f.Hunks[i].Before.Start <= old.EndLine(); i++ {
		if f.Hunks[i].Before.Len() > 0 {
			return f.Hunks[i]
		}
	}
	return collect.Hunk{}
}

// Gap returns the few lines that now stand where a baseline node was removed.
func (f *File) Gap(old syntax.Node) collect.Range {
	const few = 6
	hunk := f.Hunk(old)
	r := f.trim(hunk.After)
	if r.Len() == 0 {
		return f.around(hunk.After)
	}
	if r.Len() <= few {
		return r
	}
	names := lang.Names(f.Old.Line(old.Line()))
	best, most := r.Start, 0
	for line := r.Start; line <= min(r.End, r.Start+200); line++ {
		shared := 0
		for _, name := range names {
			if code.Mentions(f.New.Line(line), name) {
				shared++
			}
		}
		if shared > most {
			best, most = line, shared
		}
	}
	return f.trim(collect.Range{Start: max(r.Start, best-1), End: min(r.End, best+1)})
}

// trim drops the blank lines at both ends of r.
func (f *File) trim(r collect.Range) collect.Range {
	for r.Len() > 0 && f.New.blank(r.Start) {
		r.Start++
	}
	for r.Len() > 0 && f.New.blank(r.End) {
		r.End--
	}
	return r
}

// around returns the lines on both sides of r, reaching over a few blank ones.
func (f *File) around(r collect.Range) collect.Range {
	const reach = 3
	start, end := r.Start-1, r.End+1
	for start > max(1, r.Start-reach) && f.New.blank(start) {
		start--
	}
	for end < min(f.New.Len(), r.End+reach) && f.New.blank(end) {
		end++
	}
	end = max(1, min(end, f.New.Len()))
	return collect.Range{Start: min(max(start, 1), end), End: end}
}

// InTest reports whether a line is part of a test or a fixture.
func (f *File) InTest(line int) bool {
	return f.test || f.New.Tree != nil && f.New.Tree.InTest(line)
}
