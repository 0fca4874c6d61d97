package checks

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/packets"
)

// Select returns the checks and rules that only and skip leave. An id that
// names none of them is an error.
func Select(builtin []*Check, rules []Rule, only, skip []string) ([]*Check, error) {
	known := slices.Clone(builtin)
	has := func(id string) bool { return slices.ContainsFunc(known, func(c *Check) bool { return c.ID == id }) }
	for _, rule := range rules {
		if has(rule.ID) {
			return nil, fmt.Errorf("%s:%d: the id %q belongs to a built-in check; choose another", rule.File, rule.Line, rule.ID)
		}
		known = append(known, rule.Check())
	}
	only, skip = cleanIDs(only), cleanIDs(skip)
	for _, id := range slices.Concat(only, skip) {
		if !has(id) {
			return nil, fmt.Errorf("no check is named %q; `tracecheck checks` lists them", id)
		}
	}
	known = slices.DeleteFunc(known, func(c *Check) bool {
		return len(only) > 0 && !slices.Contains(only, c.ID) || slices.Contains(skip, c.ID)
	})
	if len(known) == 0 {
		return nil, errors.New("every selected check is also skipped, so nothing would be reviewed")
	}
	return known, nil
}

func cleanIDs(ids []string) []string {
	return strings.FieldsFunc(strings.ToLower(strings.Join(ids, ",")), func(r rune) bool { return r == ',' || r == ' ' })
}

func selectionNote(in Input) string {
	if only := cleanIDs(in.Only); len(only) > 0 {
		skip := cleanIDs(in.Skip)
		only = slices.DeleteFunc(only, func(id string) bool { return slices.Contains(skip, id) })
		return "Only these checks ran: " + strings.Join(only, ", ") + "."
	}
	return "These checks were skipped: " + strings.Join(cleanIDs(in.Skip), ", ") + "."
}

// blocking returns the ids of the checks and rules whose leads fail a review.
// Naming one that does not run is an error, or the gate would be open in silence.
func (in Input) blocking(builtin, selected []*Check) ([]string, error) {
	ids := cleanIDs(in.Blocking)
	for _, id := range ids {
		if slices.ContainsFunc(selected, func(c *Check) bool { return c.ID == id && c.Kind != packets.Screen }) {
			continue
		}
		if _, err := Select(builtin, in.Rules, []string{id}, nil); err != nil {
			return nil, fmt.Errorf("--fail-on-checks: %w%s", err, toolNames(builtin, in.Tools))
		}
		return nil, fmt.Errorf("--fail-on-checks names %s, which raises no lead in this run; take it off that list, or let it run", id)
	}
	for _, rule := range in.Rules {
		if rule.Blocking {
			ids = append(ids, rule.ID)
		}
	}
	return ids, nil
}

// admit returns the selected rules, and notes them. One that the change edits
// is compiled even if no changed file calls for it.
func (r *run) admit(in Input, selected []*Check) (rules []Rule, err error) {
	var ids []string
	for _, rule := range in.Rules {
		if !slices.ContainsFunc(selected, func(c *Check) bool { return c.ID == rule.ID }) {
			continue
		}
		if slices.ContainsFunc(in.Change.Files, func(f collect.File) bool { return f.Path == rule.File }) {
			if err := rule.Validate(); err != nil {
				return nil, err
			}
		}
		rules, ids = append(rules, rule), append(ids, rule.ID)
	}
	if len(rules) > 0 {
		r.notes = append(r.notes, "The repository's own rules apply: "+strings.Join(ids, ", ")+".")
	}
	return rules, nil
}
