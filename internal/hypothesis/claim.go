// Package hypothesis checks a claim that a person or an agent wrote: its JSON, and
// its quotes against the files. It also writes up the verdict on one.
package hypothesis

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/internal/workspace"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// Checked is a claim whose references hold and whose text is redacted.
type Checked struct {
	verify.Claim
	Input ClaimInput
	// Contract is the input's, redacted.
	Contract string
	w        *workspace.Workspace // nil if the evidence was not compared with files
	// base is the folder that the claim's paths start from: the root in the short
	// form, and the folder that was named in the long form.
	base           string
	omitted, notes []string
}

// Check turns valid input into a claim, reading from w unless it is nil.
func Check(ctx context.Context, w *workspace.Workspace, in ClaimInput, base string) (*Checked, error) {
	c := &Checked{Input: in, w: w}
	if w != nil {
		if c.base = w.Dir; in.At != "" {
			c.base = w.Repo.Root
		}
	}
	items := make([]quotedItem, len(in.Evidence))
	for i, e := range in.Evidence {
		lastTarget := 0
		if in.Target != nil && in.Target.EvidenceID == e.ID {
			lastTarget = in.Target.End
		}
		item, err := checkItem(w, e, lastTarget)
		if err != nil {
			return nil, evidenceError(e.ID, e.Path, err)
		}
		items[i] = item
		if !slices.Equal(item.Raw, item.Clean) {
			c.notes = append(c.notes, evidence.RedactionNote(c.shown(item.Path)))
		}
		c.Evidence = append(c.Evidence, packets.Evidence{
			ID: c.redact("an evidence id", e.ID), Path: c.shown(item.Path), StartLine: e.StartLine,
			Content: strings.Join(item.Clean, "\n"), Role: e.Role,
		})
		if e.Link == packets.ByName {
			c.Evidence[i].Link = e.Link
		}
		if size := evidenceBytes(c.Evidence); size > maxEvidenceBytes {
			return nil, evidenceError(e.ID, e.Path, fmt.Errorf("it brings the evidence to %d bytes, over the limit of %d; quote less", size, maxEvidenceBytes))
		}
	}

	var home packets.Evidence
	var lines collect.Range
	if in.At != "" {
		found, err := w.EvidenceAt(ctx, in.At)
		if err != nil {
			return nil, err
		}
		at := collect.Range{Start: found.Target.Start, End: found.Target.End}
		if found.Evidence[0], err = w.Marked(ctx, found.Evidence[0], base); err != nil {
			return nil, err
		}
		for i, e := range w.Named(ctx, found.Evidence[0].Path, at, evidence.NamesIn(in.Hypothesis), found.Evidence) {
			if e.ID = fmt.Sprintf("n%d", i+1); w.Sendable(e.Path) {
				found.Evidence = append(found.Evidence, e)
			}
		}
		if err := c.surround(found); err != nil {
			return nil, fmt.Errorf("%s: %w", in.At, err)
		}
		home, lines = c.Evidence[0], at
	} else {
		i := slices.IndexFunc(items, func(item quotedItem) bool { return item.ID == in.Target.EvidenceID })
		if i < 0 {
			return nil, fmt.Errorf("target: no evidence has the id %q", in.Target.EvidenceID)
		}
		if err := items[i].checkTarget(*in.Target); err != nil {
			return nil, fmt.Errorf("target in %w", evidenceError(items[i].ID, in.Evidence[i].Path, err))
		}
		home, lines = c.Evidence[i], collect.Range{Start: in.Target.Start, End: in.Target.End}
	}
	c.state(home, lines)
	return c, nil
}

func evidenceError(id, path string, err error) error {
	return fmt.Errorf("evidence %s (%s): %w", id, path, err)
}

func evidenceBytes(evidence []packets.Evidence) (n int) {
	for _, e := range evidence {
		n += len(e.Content)
	}
	return n
}

func (item quotedItem) checkTarget(t report.Target) (err error) {
	last, want := item.StartLine+len(item.Raw)-1, t.End-t.Start+1
	quote := evidence.TypedLines(t.Quote, want)
	switch {
	case t.End < t.Start:
		return errors.New("end is before start")
	case t.Start < item.StartLine || t.End > last:
		return fmt.Errorf("lines %d-%d are outside the excerpt, which has lines %d-%d; use the file's line numbers", t.Start, t.End, item.StartLine, last)
	case len(quote) != want:
		err = fmt.Errorf("the quote runs from line %d to %d, but end is %d", t.Start, t.Start+len(quote)-1, t.End)
	default:
		if err = item.Compare(quote, t.Start, item.StartLine, "the excerpt"); err != nil {
			err = fmt.Errorf("the quote must be whole lines of the excerpt, but %w", err)
		}
	}
	if err != nil && (evidence.Fenced(item.Raw) || evidence.Fenced(quote)) {
		return fmt.Errorf("%w%s", err, evidence.FenceHint)
	}
	return err
}

// surround puts the code at the location before the caller's own evidence, and
// after it as much of the rest that was found as the limits allow.
func (c *Checked) surround(found *report.Evidence) error {
	c.omitted = found.Omitted
	moreCallers := found.MoreCallers
	for i, e := range found.Evidence {
		for slices.ContainsFunc(c.Evidence, func(have packets.Evidence) bool { return have.ID == e.ID }) {
			e.ID = "at-" + e.ID
		}
		e.Path = c.shown(e.Path)
		size := evidenceBytes(c.Evidence) + len(e.Content)
		switch {
		case i == 0 && size > maxEvidenceBytes:
			return fmt.Errorf("its code brings the evidence to %d bytes, over the limit of %d; quote less", size, maxEvidenceBytes)
		case i == 0:
			c.Evidence = slices.Insert(c.Evidence, 0, e)
		case size > maxEvidenceBytes || len(c.Evidence) >= maxEvidenceItems && e.Tier != packets.Named:
			c.omitted = append(c.omitted, fmt.Sprintf("The %s at %s:%d did not fit beside the evidence given.", e.Role, e.Path, e.StartLine))
			moreCallers = moreCallers || e.Role == packets.Caller
		default:
			c.Evidence, moreCallers = append(c.Evidence, e), moreCallers || e.Tier == packets.Aside
		}
	}
	if moreCallers {
		c.Unseen = append(c.Unseen, evidence.UnseenCallers)
	}
	return nil
}

// state completes the claim, which is about those lines of home.
func (c *Checked) state(home packets.Evidence, lines collect.Range) {
	text := strings.Split(home.Content, "\n")
	from := lines.Start - home.StartLine
	hypothesis := c.redact("the hypothesis", c.Input.Hypothesis)
	c.Contract = c.redact("the contract", c.Input.Contract)
	for _, gap := range c.Input.MissingContext {
		c.Unseen = append(c.Unseen, c.redact("missingContext", gap))
	}
	c.Candidate = packets.Candidate{
		ID: digest.Of([]any{hypothesis, c.fromRoot(home.Path), lines.Start})[:16], Kind: packets.Lead, Check: "agent-hypothesis", Symbol: "agent-selected",
		Path: home.Path, Range: lines, Quote: strings.Join(text[from:from+lines.Len()], "\n"),
		Hypothesis: hypothesis, Detail: hypothesis,
		Verification: "Write a test that triggers this, and run it before and after any fix.",
	}
	for i := range from {
		if slices.Equal(text[i:i+lines.Len()], text[from:from+lines.Len()]) {
			c.Candidate.Ordinal++
		}
	}
	c.Candidate.Fingerprint = c.Candidate.FingerprintAt(c.fromRoot(home.Path))
}

// redact removes secrets from one field, and notes that it did.
func (c *Checked) redact(field, text string) string {
	clean := secrets.Screen(text)
	if clean.Redacted() {
		c.notes = append(c.notes, evidence.RedactionNote(field))
	}
	return clean.String()
}

// Dir is the folder that the claim's paths start from, as the repository's root
// sees it. It is empty if no file was read.
func (c *Checked) Dir() string {
	if c.w == nil {
		return ""
	}
	return c.fromRoot(".")
}

// shown turns a path from the repository's root into the claim's own.
func (c *Checked) shown(path string) string {
	if c.w != nil {
		path = workspace.Relative(c.base, filepath.Join(c.w.Repo.Root, path))
	}
	return path
}

// fromRoot undoes shown.
func (c *Checked) fromRoot(path string) string {
	if c.w == nil {
		return path
	}
	return workspace.Relative(c.w.Repo.Root, filepath.Join(c.base, path))
}

// Gather implements [verify.Gatherer], in the claim's own paths.
func (c *Checked) Gather(ctx context.Context, claim verify.Claim, want verify.Missing) []packets.Evidence {
	claim.Candidate.Path, claim.Evidence = c.fromRoot(claim.Candidate.Path), slices.Clone(claim.Evidence)
	for i, e := range claim.Evidence {
		claim.Evidence[i].Path = c.fromRoot(e.Path)
	}
	found := c.w.Gather(ctx, claim, want)
	for i, e := range found {
		found[i].Path = c.shown(e.Path)
	}
	return found
}
