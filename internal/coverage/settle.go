// Package coverage accounts for every changed path: it corrects the rows that
// need knowledge of languages, and says in words what a review leaves out.
package coverage

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/config"
	"github.com/tracecheck/tracecheck/internal/lang"
)

// Options says how a change is going to be read.
type Options struct {
	// PolicyFrom is the trusted commit, if the change itself is not trusted.
	PolicyFrom string
	// ReadsDeleted says that a proposer will read the deleted files.
	ReadsDeleted bool
}

// Settle corrects the rows that collection alone cannot get right, and moves the
// files that leave no line to judge among those for proofs only.
func Settle(change *collect.Change, o Options) {
	o.distrustBinaries(change)
	o.setAsideUnseen(change)
}

// setAsideUnseen skips the files that were deleted or only renamed, and so leave
// no line to judge. Code counts as reviewed, by the search for what still uses
// it. A test does not, since nothing uses a test. A proposer reads what was deleted.
func (o Options) setAsideUnseen(change *collect.Change) {
	reasons := map[string]collect.Reason{}
	change.Files = slices.DeleteFunc(change.Files, func(f collect.File) bool {
		switch {
		case lang.Of(f.BasePath()).Parsed() && !lang.IsTest(f.BasePath()):
			return false
		case f.Kind == collect.Deleted && !o.ReadsDeleted:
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
func (o Options) distrustBinaries(change *collect.Change) {
	var hidden []string
	for i, row := range change.Coverage {
		switch {
		case row.Reason != collect.ReasonBinary || row.Change == collect.Deleted || !o.meantAsText(change, row):
		case !change.Sendable(row.Path):
			change.Coverage[i].Reason = collect.ReasonUntracked
		default:
			change.Coverage[i].State, change.Coverage[i].Reason = collect.Failed, collect.ReasonUnreadable
			hidden = append(hidden, row.Path)
		}
	}
	if len(hidden) > 0 {
		change.Notes = append(change.Notes, fmt.Sprintf("Named like source but not text: %s. The cause is a NUL byte, UTF-16 with no byte order mark, "+
			"or Git LFS. Save it as UTF-8 with no NUL, or exclude the path in %s.", clip.List(hidden), cmp.Or(o.PolicyFrom, config.Name)))
	}
}

// meantAsText tells source and settings from what is really binary.
func (o Options) meantAsText(change *collect.Change, row collect.Coverage) bool {
	name := strings.ToLower(path.Base(row.Path))
	source, extension := lang.Of(name).IsSource(), path.Ext(name)
	if extension != "" && !lang.Of(name).Known() {
		return false
	}
	if source {
		before, err := change.Before.Read(cmp.Or(row.PreviousPath, row.Path))
		if o.PolicyFrom != "" || err == nil && before != "" && !strings.Contains(before, "\x00") && !strings.HasPrefix(before, "version https://git-lfs") {
			return true
		}
	}
	text, err := change.After.Read(row.Path)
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
