package collect

import (
	"context"
	"path"
	"slices"
)

// A change must not exempt itself. What it newly marks as generated is reviewed.
// What it newly excludes or ignores may be private, so that is not sent, but
// neither does it pass for reviewed.

// configFile holds the globs of Options.Exclude.
const configFile = ".tracecheck.json"

// findHidden lists the untracked files that only the change's own ignore rules
// or exclusions leave out, and notes whether the change edits those exclusions.
func (c *collector) findHidden(ctx context.Context, selected selection) error {
	touched := slices.Clone(c.untracked)
	for _, d := range c.deltas {
		touched = append(touched, d.path)
	}
	hidden, err := c.newlyIgnored(ctx, touched)
	// A configuration that Git was already ignoring is personal, and no part of the change.
	c.reconfigured = slices.Contains(touched, configFile) || slices.Contains(hidden, configFile)
	if c.reconfigured && !c.options.IncludeUntracked {
		hidden = append(hidden, slices.DeleteFunc(slices.Clone(c.untracked), func(file string) bool { return !c.excluded.has(file) })...)
	}
	c.hidden = slices.DeleteFunc(hidden, func(file string) bool {
		return !selected.has(file) || c.excludedBefore.has(file) || c.earlier.skipReason(file) != ""
	})
	slices.Sort(c.hidden)
	return err
}

// newlyIgnored walks the working tree under the baseline's ignore files and under
// its own, and returns what only the first walk finds.
func (c *collector) newlyIgnored(ctx context.Context, touched []string) ([]string, error) {
	baseline, earlier := c.repo.commitFiles(ctx, c.base), map[string][]byte{}
	for _, file := range touched {
		if c.to.onDisk() && path.Base(file) == ignoreFile {
			old, _ := baseline.file(file, maxFile) // an absent one ignores nothing
			earlier[file] = old.data
		}
	}
	if len(earlier) == 0 {
		return nil, nil
	}
	var found [2][]string
	for i, instead := range []map[string][]byte{earlier, nil} {
		w := newUntrackedWalk(c.repo.Root, c.entries, func(name string) string { return name })
		w.instead = instead
		local, _ := diskFiles{c.repo.CommonDir}.file("info/exclude", maxFile)
		rules, _ := w.addRules(nil, "", append(local.data, "\nnode_modules/"...))
		// Rules that only Git itself can read leave nothing to compare.
		if w.walk(ctx, "", rules) != nil {
			return nil, context.Cause(ctx)
		}
		found[i] = slices.Sorted(slices.Values(w.found))
	}
	return slices.DeleteFunc(found[0], func(file string) bool {
		_, stillSeen := slices.BinarySearch(found[1], file)
		return stillSeen
	}), nil
}

// exemptsItself reports whether nothing but the change's own exclusion keeps a
// loaded item from review.
func (c *collector) exemptsItself(it *item) bool {
	return it.reason == ReasonExcluded && c.reconfigured && it.new.mode != 0 &&
		c.earlier.skipReason(it.path) == "" && !c.bulkData(it) && !c.generated(it, it.after.text)
}
