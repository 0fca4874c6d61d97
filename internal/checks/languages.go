package checks

import (
	"slices"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// Reads reports whether the check runs on the trees of a language.
func (c *Check) Reads(l *lang.Language) bool {
	return slices.Contains(c.Families, l.Family) && !slices.ContainsFunc(c.Needs, func(role lang.Role) bool { return l.Roles[role] == "" })
}

// Skip names the checks that passed over a language's changed files.
type Skip struct {
	Language *lang.Language
	Checks   []string
}

func (r *run) skipped(selected []*Check) (skips []Skip) {
	for _, l := range lang.All() {
		if !slices.ContainsFunc(r.files, func(f *File) bool { return f.Language == l && f.New.Tree != nil }) {
			continue
		}
		skip := Skip{Language: l}
		for _, check := range selected {
			if !check.AnyText && !check.Reads(l) {
				skip.Checks = append(skip.Checks, check.ID)
			}
		}
		if skip.Checks != nil {
			skips = append(skips, skip)
		}
	}
	return skips
}

func (r *run) depths() map[string]lang.Depth {
	depths := make(map[string]lang.Depth, len(r.files))
	for _, f := range r.files {
		if depths[f.Path] = f.Language.Depth(); f.refusal != nil {
			depths[f.Path] = lang.Text
		}
	}
	return depths
}
