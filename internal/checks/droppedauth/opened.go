package droppedauth

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
)

// Access rules are often written in strings, so these match text. Both see it without white space.
var (
	openRule   = code.Pattern(`\b(?:permitAll|isAnonymous|anonymous)\(\)|\bpermitAll\b`)
	closedRule = code.Pattern(`^(?:has(?:Any)?(?:Roles?|Authority|Permission)|(?:is|fully|isFully)Authenticated|authenticated|denyAll)\b`)
)

// reportOpened reports each rule that lets everyone in, and stands just where one that did not stood.
func reportOpened(p *checks.Pass, file *checks.File) {
	if file.Language.Has(lang.Prose) {
		return
	}
	for _, hunk := range file.Hunks {
		for line := hunk.After.Start; line <= hunk.After.End && hunk.Before.Len() > 0; line++ {
			text := file.New.Line(line)
			if !code.ContainsAny(text, "permitAll nonymous") || code.IsCommentLine(text) {
				continue
			}
			text = code.Squeeze(text)
			at := openRule().FindStringIndex(text)
			if at == nil {
				continue
			}
			if closed := lostRule(file, hunk, text[:at[0]]); closed != "" {
				p.Report(file, checks.Finding{
					Range:      collect.Range{Start: line, End: line},
					Hypothesis: fmt.Sprintf("The change replaces `%s` with `%s`, so a caller without the right to may now get through.", closed, text[at[0]:at[1]]),
					Reproduce:  reproduce,
					Rank:       0.65, // disabled-check keeps a line that both raise
				})
			}
		}
	}
}

// lostRule returns the rule that followed lead on a line of the hunk, if the file now has fewer of it.
func lostRule(file *checks.File, hunk collect.Hunk, lead string) string {
	for line := hunk.Before.Start; line <= hunk.Before.End; line++ {
		rest, ok := strings.CutPrefix(code.Squeeze(file.Old.Line(line)), lead)
		if rule := closedRule().FindString(rest); ok && rule != "" &&
			strings.Count(code.Squeeze(file.After), lead+rule) < strings.Count(code.Squeeze(file.Before), lead+rule) {
			return rule
		}
	}
	return ""
}
