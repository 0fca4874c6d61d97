package hypothesis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/verify"
)

const maxSuggestions = 6

// Verification puts a claim's result into its document.
func (c *Checked) Verification(ctx context.Context, selection judge.Selection, res verify.Result) *report.Verification {
	d := res.Decisions[0]
	r := report.New()
	r.Root, r.Base, r.Head, r.PacketCount = cmp.Or(c.base, "/caller-supplied"), "supplied", "supplied", 1
	r.Snapshot = digest.Of([]any{r.Root, d.Hypothesis, c.Contract, d.Range, d.Evidence, c.Unseen})
	r.Judge, r.Models = report.JudgeOf(selection), append(r.Models, res.Models...)
	r.Decisions, r.Usage, r.FailedRequests = res.Decisions, res.Usage, res.Failed
	r.Limitations, r.Notes = append(r.Limitations, c.Unseen...), append(r.Notes, c.NotesOn(d)...)
	if selection.Judge == nil {
		r.Limitations = append(r.Limitations, "The claim was not judged: "+selection.Reason+".")
	}
	for _, gap := range res.Unreviewed {
		cause := cmp.Or(gap.Err, errors.New("there is more evidence to ask with; raise --max-requests"))
		r.Limitations = append(r.Limitations, fmt.Sprintf("Verification incomplete (%s): %v", gap.Reason, cause))
	}
	if d.Raw != nil && d.Raw.Truncated {
		r.Limitations = append(r.Limitations, "The judge read only part of the evidence; send less, or give it a longer context.")
	}

	v := &report.Verification{
		SchemaVersion: report.SchemaVersion, Snapshot: r.Snapshot, Provenance: report.CallerSupplied, Report: r, Omitted: c.omitted,
		ProvisionalVerdict: c.Input.ProvisionalVerdict, ProvisionalConfidence: c.Input.ProvisionalConfidence,
	}
	if c.w != nil {
		v.Provenance, v.SuggestedEvidence = report.LocalFilesChecked, c.suggest(ctx, d)
	}
	if d.Basis == verify.Unjudged || c.Input.NeedsFiles() {
		v.Evidence = d.Evidence
	}
	return v
}

// NotesOn says what a reader could not tell from the decision itself.
func (c *Checked) NotesOn(d verify.Decision) []string {
	notes := slices.Clone(c.notes)
	for _, e := range d.Evidence {
		if c.w == nil {
			break
		}
		path := c.fromRoot(e.Path)
		if slices.Contains(c.w.Redacted(), path) {
			notes = append(notes, evidence.RedactionNote(e.Path))
		}
		chosen := slices.ContainsFunc(c.Input.Evidence, func(in EvidenceInput) bool { return in.ID == e.ID })
		if !chosen && e.Path != c.Candidate.Path && c.w.Untracked(path) {
			notes = append(notes, fmt.Sprintf("The evidence includes %s, which Git does not track.", e.Path))
		}
	}
	if len(d.Rounds) > 0 && len(d.Rounds[0].Added) < len(c.Evidence) {
		notes = append(notes, "Some evidence was left out to fit the judge's context.")
	}
	if d.Cached {
		notes = append(notes, "This is the logged verdict on the same claim and evidence; --no-cache asks afresh.")
	}
	slices.Sort(notes)
	return slices.Compact(notes)
}

// suggest finds, without sending it, the evidence that the decision lacks.
func (c *Checked) suggest(ctx context.Context, d verify.Decision) []verify.Place {
	wanted := d.Wanted()
	if d.Status.Decided() && len(wanted) > 1 || d.Basis == verify.Unjudged && c.Input.At != "" {
		return nil
	}
	claim := verify.Claim{Candidate: d.Candidate, Evidence: slices.Clone(d.Evidence)}
	for _, want := range wanted {
		if len(claim.Evidence)-len(d.Evidence) < maxSuggestions {
			claim.Evidence = append(claim.Evidence, c.Gather(ctx, claim, want)...)
		}
	}
	found := claim.Evidence[len(d.Evidence):]
	return verify.Places(found[:min(len(found), maxSuggestions)])
}

// CheckUnchanged fails if a file that any round quoted has changed since.
func (c *Checked) CheckUnchanged(d verify.Decision) error {
	for _, e := range d.Evidence {
		if c.w == nil {
			continue
		}
		if err := c.w.Unchanged(c.fromRoot(e.Path)); err != nil {
			return evidenceError(e.ID, e.Path, err)
		}
	}
	return nil
}
