package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/lang"
)

// withDepths returns the rows, with how closely each reviewed file was read.
func withDepths(rows []collect.Coverage, raised checks.Result) []collect.Coverage {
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

// outlineNotes says what the changed languages that have only an outline go without.
func outlineNotes(skips []checks.Skip) []string {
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
