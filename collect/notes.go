package collect

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

const (
	noteNewClaim = "Reviewed although newly marked as generated or vendored"
	// maxNoted is how many paths one note names.
	maxNoted = 5
)

// collectNotes lists the paths of each kind of remark under one heading.
func (c *collector) collectNotes(items []*item, selected selection) []string {
	var headings []string
	paths := map[string][]string{}
	add := func(heading, file string) {
		if paths[heading] == nil {
			headings = append(headings, heading)
		}
		paths[heading] = append(paths[heading], file)
	}
	listed := make(map[string]bool, len(items))
	for _, it := range items {
		listed[it.path], listed[it.previous] = true, true
		if it.note != "" {
			add(it.note, it.path)
		}
		if c.policy != "" && (isPolicy(it.path) || isPolicy(it.previous)) {
			add(fmt.Sprintf("Changed here but not honoured, since the policy comes from %s", c.options.PolicyFrom), it.path)
		}
	}
	for _, e := range c.entries {
		if dir := nestedPolicy(e.path); dir != "" && slices.ContainsFunc(items, func(it *item) bool { return strings.HasPrefix(it.path, dir) }) {
			add("Not read, since configuration and rules count only at the repository's top level", e.path)
		}
	}
	for _, d := range c.staged {
		if !listed[d.path] && selected.has(d.path) && c.undone(d) {
			add("Staged, but undone in the working tree (review the index with --staged)", d.path)
		}
	}
	notes := slices.Clone(c.notes)
	for _, heading := range headings {
		list := strings.Join(paths[heading][:min(len(paths[heading]), maxNoted)], ", ")
		if more := len(paths[heading]) - maxNoted; more > 0 {
			list += fmt.Sprintf(" and %d more", more)
		}
		notes = append(notes, heading+": "+list+".")
	}
	return notes
}

// undone tells a staged change that the working tree takes back from one that
// merely restores the baseline. It is asked only of paths with no coverage row.
func (c *collector) undone(staged delta) bool {
	i, found := slices.BinarySearchFunc(c.deltas, staged.path, func(d delta, path string) int { return strings.Compare(d.path, path) })
	if !found {
		_, err := diskFiles{c.repo.Root}.file(staged.path, 0)
		return staged.new.mode.regular() && err != nil
	}
	return c.deltas[i].old != staged.new
}

func isPolicy(file string) bool {
	return file == configFile || strings.HasPrefix(file, ".tracecheck/") || path.Base(file) == ".gitattributes"
}

// nestedPolicy returns the folder, below the top level, that a file tries to configure.
func nestedPolicy(file string) string {
	at := strings.Index(file, "/.tracecheck")
	if at < 0 || file[at:] != "/.tracecheck.json" && !strings.HasPrefix(file[at:], "/.tracecheck/rules/") {
		return ""
	}
	return file[:at+1]
}
