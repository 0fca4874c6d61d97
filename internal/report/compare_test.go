package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// decided takes a place of the form "path" or "previous>path".
func decided(id, place string, line int, status verify.Status) verify.Decision {
	c := packets.Candidate{ID: id, Check: "zero-divisor", Path: place, Symbol: "rate", Quote: "a /" + strings.Repeat(" ", line) + "b", Range: collect.Range{Start: line, End: line}}
	if from, to, ok := strings.Cut(place, ">"); ok {
		c.PreviousPath, c.Path = from, to
	}
	return verify.Decision{Candidate: c, Verdict: verify.Verdict{Status: status}}
}

func checkpoint(decisions ...verify.Decision) *Report {
	r := New()
	r.Decisions, r.Models, r.Root, r.Base = decisions, []string{"a", "b"}, "/"+r.ID, "1111"
	return r
}

func TestCompareFollowsFindings(t *testing.T) {
	const yes, no = verify.Supported, verify.NotSupported
	previous := checkpoint(
		decided("1", "a", 1, yes), decided("2", "b", 1, yes), decided("3", "c", 1, yes), decided("4", "d", 1, yes),
		decided("5", "e", 1, no), decided("6", "f", 9, yes), decided("7", "f", 2, yes), decided("8", "g>h", 1, yes),
	)
	current := checkpoint(
		decided("1", "a", 5, yes), decided("2", "b", 1, no), decided("3", "c", 1, verify.NeedsContext),
		decided("16", "f>moved", 12, no), decided("17", "f>moved", 3, yes), decided("18", "h>i", 1, yes),
		decided("5", "e", 1, yes), decided("14", "d", 1, no),
	)
	want := []string{
		"1 still_present", "2 no_longer_supported", "3 unresolved", "4 not_reassessed",
		"6 no_longer_supported 16 moved", "7 still_present 17 moved", "8 still_present 18 i", "5 newly_supported",
	}
	for range 2 {
		c, err := Compare(previous, current)
		if err != nil || len(c.Notes) > 0 {
			t.Fatal(err, c.Notes)
		}
		var got []string
		for _, row := range c.Rows {
			got = append(got, strings.TrimSpace(fmt.Sprintln(row.ID, row.Status, row.CurrentID, row.CurrentPath)))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		slices.Reverse(current.Decisions)
		slices.Reverse(current.Models)
	}
}

func TestCompareNotesOrRefusesWhatDiffers(t *testing.T) {
	for want, change := range map[string]func(*Report){
		`refused: policyVersion was "go-2" and is "3"`:  func(r *Report) { r.PolicyVersion = "3" },
		`refused: checkVersion was "go-1" and is "1"`:   func(r *Report) { r.CheckVersion = "1" },
		"refused: models were a, b and are a;":          func(r *Report) { r.Models = []string{"a"} },
		"refused: one is a review and the other a veri": func(r *Report) { r.Base = "supplied" },
		"No model answered in the current run":          func(r *Report) { r.Models = nil },
		"The base moved from 1111 to 2222":              func(r *Report) { r.Base = "2222" },
	} {
		current := checkpoint()
		change(current)
		c, err := Compare(checkpoint(), current)
		got := strings.Join(c.Notes, "\n")
		if err != nil {
			got = strings.Replace(err.Error(), "the reports cannot be compared", "refused", 1)
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
