package logbook

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/reasoning"
	"github.com/tracecheck/tracecheck/verify"
)

// ErrNotFound says that the log has nothing under an id.
var ErrNotFound = errors.New("is not in the log")

// maxChoices is how many matches the error for an ambiguous prefix lists.
const maxChoices = 10

// Subject is what an outcome remembers of the decision that it concerns, so
// that it still counts once the trace is pruned.
type Subject struct {
	ID         string `json:"id"`
	Trace      string `json:"trace"`
	Node       string `json:"node"`
	Check      string `json:"check"`
	Path       string `json:"path"`
	Line       int    `json:"line"`
	Hypothesis string `json:"hypothesis"`

	Fingerprint string `json:"fingerprint,omitempty"`
	// NextFingerprint is the fingerprint once the file's rename is committed.
	NextFingerprint string `json:"nextFingerprint,omitempty"`
	EvidenceDigest  string `json:"evidenceDigest,omitempty"`

	Status verify.Status `json:"status"`
	Basis  verify.Basis  `json:"basis,omitempty"`
	Model  string        `json:"model,omitempty"`
	// Support is the judge's probability that the claim is supported.
	Support     *float64      `json:"probabilityOfSupport,omitempty"`
	Provisional verify.Status `json:"provisional,omitempty"`
}

func subjectOf(d verify.Decision) Subject {
	s := Subject{
		ID: d.ID, Check: d.Check, Path: d.Path, Line: d.Range.Start, Hypothesis: d.Hypothesis,
		Fingerprint: d.Fingerprint, EvidenceDigest: d.EvidenceDigest, Status: d.Status, Basis: d.Basis, Model: d.Model,
	}
	if d.PreviousPath != "" && d.Fingerprint != "" {
		s.NextFingerprint = d.FingerprintAt(d.Path)
	}
	if d.Raw != nil {
		if p, ok := d.Raw.Assessment.Probabilities[string(verify.Supported)]; ok {
			s.Support = &p
		}
	}
	return s
}

// Dismissible reports whether a later review can recognise the finding and its
// evidence. Reports from Tracecheck 0.4.0 say too little.
func (s Subject) Dismissible() bool { return s.Fingerprint != "" && s.EvidenceDigest != "" }

// bindTo narrows an evidence digest to the places that a finding concerns,
// given a digest of those. Binding it again replaces them.
func bindTo(evidenceDigest, places string) string { return unbound(evidenceDigest) + "+" + places }

func unbound(evidenceDigest string) string {
	evidence, _, _ := strings.Cut(evidenceDigest, "+")
	return evidence
}

// restsOn reports whether a dismissal with that digest is of this evidence. The
// first release bound none to places, so its dismissals go by the evidence alone.
func (s Subject) restsOn(evidenceDigest string) bool {
	return evidenceDigest == s.EvidenceDigest || evidenceDigest == unbound(s.EvidenceDigest)
}

// is reports whether the finding has one of the fingerprints.
func (s Subject) is(fingerprints ...string) bool {
	return slices.ContainsFunc(fingerprints, func(f string) bool {
		return f != "" && (f == s.Fingerprint || f == s.NextFingerprint)
	})
}

// Finding is a logged decision that an outcome can be recorded for.
type Finding struct {
	Subject
	// Decision and Evidence are empty once the trace is pruned.
	Decision Decided
	Evidence []packets.Evidence
	watches  []watch
}

// File is the finding's path from the repository's root.
func (f Finding) File() string { return path.Join(f.Decision.Dir, f.Path) }

// Lookup names a decision.
type Lookup struct {
	// ID is a decision's id, or a prefix that no other has.
	ID string
	// Trace picks among the runs that decided it. Empty means the latest.
	Trace string
	// Real says that the finding is being confirmed. If its code has since
	// changed and the claim fell, the confirmation is of the earlier judgment.
	Real bool
}

// Find returns the decision that l names.
func (b *Book) Find(ctx context.Context, l Lookup) (Finding, error) {
	id, err := b.expand(l)
	if err != nil {
		return Finding{}, err
	}
	var runs []indexed
	err = b.read(func(s *reasoning.SQLite) (err error) {
		runs, err = query(s.DB(),
			func(r *sql.Rows, row *indexed) error { return r.Scan(&row.trace, &row.node, &row.status, &row.code) },
			`SELECT trace, node, status, code FROM decisions WHERE id = ?1 AND ?2 IN ('', trace) ORDER BY time DESC, rowid DESC`,
			id, l.Trace)
		return err
	})
	if err != nil {
		return Finding{}, err
	}
	if len(runs) == 0 { // pruned, but an outcome remembers it
		outcomes, err := b.Outcomes(id)
		if err != nil || len(outcomes) == 0 {
			return Finding{}, cmp.Or(err, fmt.Errorf("decision %s %w", id, ErrNotFound))
		}
		last := outcomes[len(outcomes)-1]
		return Finding{Subject: last.Subject, watches: []watch{{Path: last.Path}}}, nil
	}
	run := runs[0]
	if l.Real && run.status == verify.NotSupported {
		if i := slices.IndexFunc(runs, func(r indexed) bool { return r.code != run.code }); i > 0 && runs[i].status == verify.Supported {
			run = runs[i]
		}
	}
	trace, err := b.Trace(ctx, run.trace)
	if err != nil {
		return Finding{}, err
	}
	v := trace.Vertex(run.node)
	if v == nil {
		return Finding{}, fmt.Errorf("decision %s %w", id, ErrNotFound)
	}
	d := Payload[Decided](v.Node)
	restsOn := trace.Ancestors(v)
	f := Finding{Subject: subjectOf(d.Decision), Decision: d, watches: watches(d, restsOn)}
	for _, v := range restsOn {
		if e := Payload[Excerpt](v.Node); v.Kind == KindExcerpt {
			f.Evidence = append(f.Evidence, packets.Evidence{Path: e.Path, StartLine: e.StartLine, Content: v.Text, Role: e.Role})
		}
	}
	f.Trace, f.Node, f.Provisional = run.trace, run.node, d.Provisional
	return f, nil
}

// expand returns the one id that starts with l.ID.
func (b *Book) expand(l Lookup) (string, error) {
	var matches []indexed
	err := b.read(func(s *reasoning.SQLite) (err error) {
		matches, err = query(s.DB(), func(r *sql.Rows, row *indexed) error { return r.Scan(&row.id, &row.place) }, `
			SELECT id, place FROM (
				SELECT id, place FROM decisions WHERE id >= ?1 AND id < ?1 || '~' AND ?2 IN ('', trace)
				UNION ALL SELECT id, place FROM outcomes WHERE id >= ?1 AND id < ?1 || '~' AND ?2 = ''
			) GROUP BY id ORDER BY id LIMIT ?3`, normal(l.ID), l.Trace, maxChoices+1)
		return err
	})
	if err != nil {
		return "", err
	}
	return choose(l.ID, matches, ErrNotFound)
}

// Pick returns the id of the one decision in r that starts with prefix.
func Pick(r *report.Report, prefix string) (string, error) {
	var matches []indexed
	for _, d := range r.Decisions {
		if strings.HasPrefix(d.ID, normal(prefix)) {
			matches = append(matches, indexed{id: d.ID, place: place(d.Path, d.Range.Start, d.Check)})
		}
	}
	return choose(prefix, matches, errors.New("is not in the report"))
}

func normal(prefix string) string { return strings.ToLower(strings.TrimSpace(prefix)) }

func choose(prefix string, matches []indexed, absent error) (string, error) {
	if normal(prefix) == "" {
		return "", errors.New("the decision id is empty")
	}
	var choices []string
	for _, m := range matches {
		if m.id == normal(prefix) || len(matches) == 1 {
			return m.id, nil
		}
		choices = append(choices, m.id+"  "+m.place)
	}
	if len(choices) == 0 {
		return "", fmt.Errorf("decision %q %w", prefix, absent)
	}
	return "", ambiguous(prefix, "decision", choices)
}

func ambiguous(prefix, what string, choices []string) error {
	if len(choices) > maxChoices {
		choices = append(choices[:maxChoices], "and more")
	}
	return fmt.Errorf("%q is ambiguous: it starts more than one %s id; type more of it:\n  %s", prefix, what, strings.Join(choices, "\n  "))
}
