package propose

import (
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/evidence"
)

// maxGuidanceBytes bounds the team's notes, which every request repeats.
const maxGuidanceBytes = 4000

// Guidance returns the start of the team's notes for reviewers, redacted. They
// are the baseline's, so that a change cannot tell its reviewer what to overlook.
func Guidance(change *collect.Change) (notes string) {
	for _, name := range []string{"REVIEW.md", "AGENTS.md", "CLAUDE.md"} {
		text, err := change.Before.Read(name)
		if err != nil || !change.Sendable(name) {
			continue
		}
		for _, line := range evidence.NewFile(name, text).Clean {
			if len(notes)+len(line) >= maxGuidanceBytes {
				break
			}
			if strings.TrimSpace(line) != "" {
				notes += line + "\n"
			}
		}
		if notes != "" {
			break
		}
	}
	return notes
}

// Deleted lists the change's deleted files that rows cover in full.
func Deleted(change *collect.Change, rows []collect.Coverage) (files []collect.File) {
	own := map[string]bool{}
	for _, row := range rows {
		own[row.Path] = row.State == collect.Full
	}
	for _, f := range change.Files {
		if f.Kind == collect.Deleted && own[f.Path] {
			files = append(files, f)
		}
	}
	return files
}
