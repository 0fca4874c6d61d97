package review

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/config"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/report"
)

// describeCoverage puts into words what the plan leaves out, and returns the
// paths that should have been reviewed in full and cannot be.
func (p *Prepared) describeCoverage(plan *report.Plan) (lacking []string) {
	var source, other, deleted []string
	for _, row := range plan.Coverage {
		switch {
		case row.State == collect.Partial || row.State == collect.Failed:
			lacking = append(lacking, row.Path)
		case row.Reason == collect.ReasonUntracked && p.request.IncludeUntracked == nil:
			if lang.Of(row.Path).IsSource() {
				source = append(source, row.Path)
			} else {
				other = append(other, row.Path)
			}
		case row.Reason == collect.ReasonDeleted:
			deleted = append(deleted, row.Path)
		}
	}
	if len(lacking) > 0 {
		plan.Limitations = append(plan.Limitations, "Not all of the change could be read or shown: "+some(lacking)+".")
	}
	if p.untrackedSource = len(source); len(source) > 0 {
		plan.Limitations = append(plan.Limitations, "Untracked source is not reviewed: "+some(source)+
			". Add it to Git, or choose with --include-untracked or --no-include-untracked.")
	} else if len(other) > 0 {
		plan.Notes = append(plan.Notes, "Untracked files are reviewed only with --include-untracked: "+some(other)+".")
	}
	if len(deleted) > 0 {
		plan.Notes = append(plan.Notes, "Deleted, and not reviewed: "+some(deleted)+". Make sure that nothing still needs what is gone.")
	}
	return lacking
}

// settleCoverage corrects the rows that collection alone cannot get right.
func (p *Prepared) settleCoverage() {
	p.distrustBinaries()
	p.setAsideUnseen()
}

// setAsideUnseen skips the files that were deleted or only renamed, and so leave
// no line to judge. Code counts as reviewed, by the search for what still uses
// it. A test does not, since nothing uses a test. A proposer reads what was deleted.
func (p *Prepared) setAsideUnseen() {
	change, reasons := p.change, map[string]collect.Reason{}
	change.Files = slices.DeleteFunc(change.Files, func(f collect.File) bool {
		switch {
		case lang.Of(f.BasePath()).Parsed() && !lang.IsTest(f.BasePath()):
			return false
		case f.Kind == collect.Deleted && p.models.proposer == nil:
			reasons[f.Path] = collect.ReasonDeleted
		case f.Kind == collect.Renamed && len(f.Hunks) == 0:
			reasons[f.Path] = collect.ReasonRenamed
		default:
			return false
		}
		change.ProofOnly = append(change.ProofOnly, f)
		return true
	})
	slices.SortFunc(change.ProofOnly, func(a, b collect.File) int { return strings.Compare(a.Path, b.Path) })
	for i, row := range change.Coverage {
		if reason, ok := reasons[row.Path]; ok {
			change.Coverage[i].State, change.Coverage[i].Reason = collect.Skipped, reason
		}
	}
}

// distrustBinaries fails the text files that pass for binary. One NUL byte in a
// comment does that, and many compilers accept it.
func (p *Prepared) distrustBinaries() {
	var hidden []string
	for i, row := range p.change.Coverage {
		switch {
		case row.Reason != collect.ReasonBinary || row.Change == collect.Deleted || !p.meantAsText(row):
		case !p.change.Sendable(row.Path):
			p.change.Coverage[i].Reason = collect.ReasonUntracked
		default:
			p.change.Coverage[i].State, p.change.Coverage[i].Reason = collect.Failed, collect.ReasonUnreadable
			hidden = append(hidden, row.Path)
		}
	}
	if len(hidden) > 0 {
		p.change.Notes = append(p.change.Notes, fmt.Sprintf("Named like source but not text: %s. The cause is a NUL byte, UTF-16 with no byte order mark, "+
			"or Git LFS. Save it as UTF-8 with no NUL, or exclude the path in %s.", some(hidden), cmp.Or(p.request.PolicyFrom, config.Name)))
	}
}

// meantAsText tells source and settings from what is really binary.
func (p *Prepared) meantAsText(row collect.Coverage) bool {
	name := strings.ToLower(path.Base(row.Path))
	source, extension := lang.Of(name).IsSource(), path.Ext(name)
	if extension != "" && !lang.Of(name).Known() {
		return false
	}
	if source {
		before, err := p.change.Before.Read(cmp.Or(row.PreviousPath, row.Path))
		if p.request.PolicyFrom != "" || err == nil && before != "" && !strings.Contains(before, "\x00") && !strings.HasPrefix(before, "version https://git-lfs") {
			return true
		}
	}
	text, err := p.change.After.Read(row.Path)
	switch {
	case err != nil || !strings.Contains(text, "\x00"): // very large, or kept by Git LFS
		return false
	case extension == "":
		return strings.HasPrefix(text, "#!") || name == "makefile" || name == "dockerfile"
	case extension == ".ts" || extension == ".mts": // also a video's, which is full of control bytes
		controls := strings.FieldsFunc(text, func(r rune) bool { return r > 0 && r < '\t' || r == utf8.RuneError })
		return len(controls) <= 1+len(text)/50
	}
	return true
}

// searchNotes makes sentences of the limits that the search for uses met.
func searchNotes(limits []string) []string {
	notes := make([]string, len(limits))
	for i, limit := range limits {
		notes[i] = "Callers may be missing: " + limit + "."
	}
	return notes
}

// emptyNote says that nothing was reviewed, and what the user may have meant.
func (p *Prepared) emptyNote(ctx context.Context) string {
	req, rows := p.request, p.change.Coverage
	const nothing = "Nothing was reviewed: "
	switch {
	case slices.ContainsFunc(rows, func(row collect.Coverage) bool { return row.Change != collect.Untracked }):
		return nothing + "every changed path was left out."
	case req.Staged && req.Base == "" && len(req.Paths) == 0:
		return nothing + "no change is staged. Stage one with git add, or leave out --staged."
	}
	what := "there is no change"
	if len(req.Paths) > 0 {
		what += " to " + some(req.Paths)
	} else if len(rows) > 0 {
		what += " to a tracked file"
	}
	note := fmt.Sprintf("%s%s against %s.", nothing, what, p.change.BaseRef)
	switch {
	case req.Head != "" && req.Base == "":
		return note + " Name the branch to compare it with in --base."
	case cmp.Or(req.Base, req.Commit) != "" || req.Staged:
		return note
	case p.change.Head == "" && len(req.Paths) == 0:
		return nothing + "this repository has no commits and no tracked files. Add some with git add."
	}
	if base := p.repo.SuggestBase(ctx); base != "" {
		return note + " To review this branch, run: tracecheck review --base " + shellWord(base)
	}
	return note + " To review the last commit, run: tracecheck review --commit HEAD"
}

// shellWord quotes a ref that a shell would otherwise interpret.
func shellWord(word string) string {
	if !strings.ContainsAny(word, "\"'`$&|;<>(){}!#") {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
