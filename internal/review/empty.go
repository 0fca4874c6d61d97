package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/clip"
)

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
		what += " to " + clip.List(req.Paths)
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
