package coverage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/lang"
)

// WithDepths returns the rows, with how closely each reviewed file was read.
func WithDepths(rows []collect.Coverage, raised checks.Result) []collect.Coverage {
	rows = slices.Clone(rows)
	for i, row := range rows {
		if row.State == collect.Full || row.State == collect.Partial {
			rows[i].Depth = string(cmp.Or(raised.Depths[row.Path], lang.Text))
		}
		if row.State == collect.Full && raised.Unparsed[row.Path] {
			rows[i].State, rows[i].Reason = collect.Partial, collect.ReasonUnreadable
		}
	}
	return rows
}

// OutlineNotes says what the changed languages that have only an outline go without.
func OutlineNotes(skips []checks.Skip) []string {
	var languages []string
	for _, skip := range skips {
		if !skip.Language.Resolved {
			languages = append(languages, skip.Language.String())
		}
	}
	if languages == nil {
		return nil
	}
	return []string{fmt.Sprintf("Read in outline only: %s. There, callers are matched by name, no broken use is proven, and most checks do not run; "+
		"`tracecheck checks ID` gives each one's languages.", strings.Join(languages, ", "))}
}

// Account is what a review leaves out.
type Account struct {
	Limitations, Notes []string
	// Lacking lists the paths that should have been reviewed in full and cannot be.
	Lacking []string
	// UntrackedSource counts the source files left out though nobody chose so.
	UntrackedSource int
}

// Describe puts rows into words. hidden is a change's [collect.Change.Hidden].
// untracked is nil until the user has decided whether untracked files are reviewed.
func Describe(rows []collect.Coverage, hidden []string, untracked *bool) (a Account) {
	var source, other, deleted, exempted []string
	for _, row := range rows {
		switch {
		case row.State == collect.Failed && row.Reason == collect.ReasonExcluded:
			exempted = append(exempted, row.Path)
		case row.State == collect.Partial || row.State == collect.Failed:
			a.Lacking = append(a.Lacking, row.Path)
		case row.Reason == collect.ReasonUntracked && untracked == nil:
			if lang.Of(row.Path).IsSource() {
				source = append(source, row.Path)
			} else {
				other = append(other, row.Path)
			}
		case row.Reason == collect.ReasonDeleted:
			deleted = append(deleted, row.Path)
		}
	}
	if len(a.Lacking) > 0 {
		a.Limitations = append(a.Limitations, "Not all of the change could be read or shown: "+clip.List(a.Lacking)+".")
	}
	if a.UntrackedSource = len(source); len(source) > 0 {
		a.Limitations = append(a.Limitations, "Untracked source is not reviewed: "+clip.List(source)+
			". Add it to Git, or choose with --include-untracked or --no-include-untracked.")
	} else if len(other) > 0 {
		a.Notes = append(a.Notes, "Untracked files are reviewed only with --include-untracked: "+clip.List(other)+".")
	}
	if a.Lacking = append(a.Lacking, exempted...); len(exempted) > 0 {
		a.Limitations = append(a.Limitations, "A change cannot exclude its own files from review: "+clip.List(exempted)+
			". Commit the new exclusion by itself first.")
	}
	hidden = slices.DeleteFunc(slices.Clone(hidden), func(file string) bool { return !lang.Of(file).IsSource() })
	if len(hidden) > 0 && (untracked == nil || *untracked) {
		a.UntrackedSource += len(hidden)
		a.Limitations = append(a.Limitations, "This change ignores or excludes untracked source, which is not reviewed: "+clip.List(hidden)+
			". Commit that rule first, or pass --no-include-untracked.")
	}
	if len(deleted) > 0 {
		a.Notes = append(a.Notes, "Deleted, and not reviewed: "+clip.List(deleted)+". Make sure that nothing still needs what is gone.")
	}
	return a
}
