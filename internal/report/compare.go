package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/verify"
)

// Fate is what a later report says of a finding. None means that it is fixed.
type Fate string

// The fates.
const (
	StillPresent      Fate = "still_present"
	NoLongerSupported Fate = "no_longer_supported"
	Unresolved        Fate = "unresolved"     // the later decision is undecided
	NotReassessed     Fate = "not_reassessed" // the later report has no such decision
	NewlySupported    Fate = "newly_supported"
)

// History is one finding across two reports.
type History struct {
	ID    string `json:"id"`
	Path  string `json:"path"`
	Check string `json:"check"`
	// CurrentID and CurrentPath are set when the finding has a new id.
	CurrentID   string `json:"currentId,omitempty"`
	CurrentPath string `json:"currentPath,omitempty"`
	Status      Fate   `json:"status"`
	// Dismissed and Preexisting are those of the later decision.
	Dismissed   bool `json:"dismissed,omitempty"`
	Preexisting bool `json:"preexisting,omitempty"`
	// Trace names the comparison in the log.
	Trace string `json:"trace,omitempty"`
}

// Comparison lists the earlier report's findings, and then the new ones.
type Comparison struct {
	Rows []History `json:"rows"`
	// Notes say in what ways the two reports are not alike.
	Notes []string `json:"notes,omitempty"`
}

// Compare follows findings from one report to a later one, wherever each was
// checked out. It refuses reports whose verdicts do not mean the same.
func Compare(previous, current *Report) (Comparison, error) {
	notes, err := compatible(previous, current)
	if err != nil {
		return Comparison{}, fmt.Errorf("the reports cannot be compared: %w", err)
	}
	c := Comparison{Rows: []History{}, Notes: notes}
	later := pair(previous.Decisions, current.Decisions)
	known := make([]bool, len(current.Decisions))
	for i, was := range previous.Decisions {
		if !was.Fails() {
			continue
		}
		row := History{ID: was.ID, Path: was.Path, Check: was.Check, Status: NotReassessed}
		if j, ok := later[i]; ok {
			now := current.Decisions[j]
			known[j], row.Status, row.Dismissed, row.Preexisting = true, fate(now), now.Dismissed, now.Preexisting
			if now.ID != was.ID {
				row.CurrentID, row.CurrentPath = now.ID, now.Path
			}
		}
		c.Rows = append(c.Rows, row)
	}
	for j, now := range current.Decisions {
		if now.Fails() && !known[j] {
			c.Rows = append(c.Rows, History{
				ID: now.ID, Path: now.Path, Check: now.Check, Status: NewlySupported,
				Dismissed: now.Dismissed, Preexisting: now.Preexisting,
			})
		}
	}
	return c, nil
}

func fate(now verify.Decision) Fate {
	switch {
	case now.Fails():
		return StillPresent
	case now.Status == verify.NotSupported:
		return NoLongerSupported
	}
	return Unresolved
}

func compatible(previous, current *Report) (notes []string, err error) {
	const again = "review both revisions with the same"
	models := func(r *Report) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(r.Models))), ", ")
	}
	ours := func(r *Report) bool { return strings.HasPrefix(r.PolicyVersion, "go-") }
	was, now := models(previous), models(current)
	switch {
	case previous.PolicyVersion != current.PolicyVersion && (!ours(previous) || !ours(current)):
		return nil, fmt.Errorf("policyVersion was %q and is %q; %s Tracecheck", previous.PolicyVersion, current.PolicyVersion, again)
	case previous.CheckVersion != current.CheckVersion:
		return nil, fmt.Errorf("checkVersion was %q and is %q; %s Tracecheck", previous.CheckVersion, current.CheckVersion, again)
	case (previous.Base == "supplied") != (current.Base == "supplied"):
		return nil, errors.New("one is a review and the other a verification")
	case was == now:
	case was == "":
		notes = append(notes, "No model answered in the previous run; the current one used "+now+".")
	case now == "":
		notes = append(notes, "No model answered in the current run; the previous one used "+was+".")
	default:
		return nil, fmt.Errorf("models were %s and are %s; %s model", was, now, again)
	}
	if previous.PolicyVersion != current.PolicyVersion && was != "" && now != "" {
		notes = append(notes, fmt.Sprintf("The judge's questions or gates changed, from %s to %s, which can alter a verdict on the same code.",
			previous.PolicyVersion, current.PolicyVersion))
	}
	if previous.Base != current.Base {
		notes = append(notes, fmt.Sprintf(
			"The base moved from %.12s to %.12s. Code that is now part of the base was not reviewed again.", previous.Base, current.Base))
	}
	if previous.Stale || current.Stale {
		notes = append(notes, "A report is stale: its evidence changed while it ran.")
	}
	return notes, nil
}

// pair maps earlier decisions to later ones, one to one: by id, by
// fingerprint, and then by what a rename leaves alone.
func pair(earlier, later []verify.Decision) map[int]int {
	pairs, taken := map[int]int{}, map[int]bool{}
	before, after := inFileOrder(earlier), inFileOrder(later)
	match := func(was, now func(verify.Decision) string, accept func(a, b verify.Decision) bool) {
		waiting := map[string][]int{}
		for _, j := range after {
			if key := now(later[j]); key != "" && !taken[j] {
				waiting[key] = append(waiting[key], j)
			}
		}
		for _, i := range before {
			key := was(earlier[i])
			if _, done := pairs[i]; !done && len(waiting[key]) > 0 && accept(earlier[i], later[waiting[key][0]]) {
				pairs[i], taken[waiting[key][0]] = waiting[key][0], true
				waiting[key] = waiting[key][1:]
			}
		}
	}
	id := func(d verify.Decision) string { return d.ID }
	fingerprint := func(d verify.Decision) string { return d.Fingerprint }
	atBase := func(d verify.Decision) string { return site(d, d.BasePath()) }
	atPath := func(d verify.Decision) string { return site(d, d.Path) }
	always := func(_, _ verify.Decision) bool { return true }
	moved := func(a, b verify.Decision) bool { return a.Path != b.Path }

	match(id, id, always)
	match(fingerprint, fingerprint, always)
	match(atBase, atBase, moved)
	match(atPath, atBase, moved) // the earlier change was committed in between
	return pairs
}

func site(d verify.Decision, path string) string {
	return strings.Join([]string{path, d.Check, d.Symbol, d.Detail, strings.Join(strings.Fields(d.Quote), " ")}, "\x00")
}

// inFileOrder sorts indexes so that identical sites pair up from the top,
// however each report lists them.
func inFileOrder(decisions []verify.Decision) []int {
	order := make([]int, len(decisions))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		a, b := &decisions[i], &decisions[j]
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Range.Start, b.Range.Start),
			cmp.Compare(a.Column, b.Column), cmp.Compare(a.ID, b.ID))
	})
	return order
}

// LoadCheckpoint is [Load] for a file that may also be a saved verification.
func LoadCheckpoint(what string, data []byte) (*Report, error) {
	var verification struct {
		Report json.RawMessage `json:"report"`
	}
	if versionSchema.Decode(what, data, &verification) == nil && verification.Report != nil {
		data = verification.Report
	}
	return Load(what, data)
}
