package hypothesis

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/internal/workspace"
)

// quotedItem is an evidence item that has passed its checks.
type quotedItem struct {
	EvidenceInput
	evidence.File // the item's own lines
}

// checkItem reads or checks an item's lines; w is nil if there are no files to
// compare with. A target that ends at lastTarget may end on a blank last line.
func checkItem(w *workspace.Workspace, in EvidenceInput, lastTarget int) (quotedItem, error) {
	item, end := quotedItem{EvidenceInput: in}, lastTarget
	if in.EndLine != nil {
		end = *in.EndLine
	}
	var typed []string
	if in.Content != "" {
		typed = evidence.TypedLines(in.Content, end-in.StartLine+1)
		if end = in.StartLine + len(typed) - 1; in.EndLine != nil && *in.EndLine != end {
			return item, fmt.Errorf("content ends at line %d, but endLine is %d; give one of them", end, *in.EndLine)
		}
	}
	if w == nil {
		item.File = *evidence.NewFile(in.Path, strings.Join(typed, "\n")+"\n")
		return item, nil
	}

	slashed := strings.ReplaceAll(in.Path, `\`, "/")
	if filepath.IsAbs(in.Path) || strings.HasPrefix(slashed, "/") || slices.Contains(strings.Split(slashed, "/"), "..") {
		return item, errors.New(`the path must be relative to the repository folder, with no ".."`)
	}
	path, err := w.Resolve(in.Path, w.Dir)
	if err != nil {
		return item, err
	}
	f, err := w.File(path)
	if err != nil {
		return item, err
	}
	if err := f.PastEnd(in.StartLine); err != nil {
		return item, fmt.Errorf("%w%s", err, f.Hint(typed))
	}
	if err := f.Compare(typed, in.StartLine, 1, "the file"); err != nil {
		return item, fmt.Errorf("%w%s", err, f.Hint(typed))
	}
	if err := f.PastEnd(end); err != nil {
		return item, err
	}
	item.Path, item.Raw, item.Clean = path, f.Raw[in.StartLine-1:end], f.Clean[in.StartLine-1:end]
	return item, nil
}
