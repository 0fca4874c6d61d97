package checks

import (
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/packets"
)

// Description is what a user may know of a check.
type Description struct {
	ID      string       `json:"id"`
	Kind    packets.Kind `json:"kind"`
	Summary string       `json:"summary"`
	Doc     string       `json:"doc"`
	// Languages is empty for a check that reads any file.
	Languages []string `json:"languages,omitempty"`
	// Hint marks a check whose unjudged leads are not shown to people.
	Hint bool `json:"hint,omitempty"`
	// Rule marks a repository's own rule.
	Rule bool `json:"rule,omitempty"`
}

// Describe returns the descriptions of checks, in their order.
func Describe(list []*Check) (descriptions []Description) {
	for _, c := range list {
		d := Description{ID: c.ID, Kind: c.Kind, Summary: c.Summary, Doc: c.Doc, Hint: c.Hint, Rule: c.rule}
		for _, l := range lang.All() {
			if !c.AnyText && c.Reads(l) {
				d.Languages = append(d.Languages, l.Name)
			}
		}
		descriptions = append(descriptions, d)
	}
	return descriptions
}

// Grade is the check's kind, or "hint".
func (d Description) Grade() string {
	if d.Hint {
		return "hint"
	}
	return string(d.Kind)
}

// Only is a sentence that names the check's languages, or "" if it has no limit.
func (d Description) Only() string {
	if len(d.Languages) == 0 {
		return ""
	}
	return "Languages: " + strings.Join(d.Languages, ", ") + "."
}
