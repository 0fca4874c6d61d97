package logbook

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tracecheck/tracecheck/internal/compact"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/reasoning"
	"github.com/tracecheck/tracecheck/verify"
)

// MaxReason is the most bytes that the reason for an outcome may have.
const MaxReason = 4000

// Result is what became of a finding.
type Result string

// A person or an agent gives one of the first three, and a reproducer the rest.
const (
	Real    Result = "real"
	False   Result = "false"
	WontFix Result = "wont_fix" // real, and here to stay

	Reproduced      Result = "reproduced"
	NotReproduced   Result = "not_reproduced"
	StillFailing    Result = "still_failing"
	FixDemonstrated Result = "fix_demonstrated"
	CouldNotRun     Result = "could_not_run"

	// These two fail now, and were also run on the baseline.
	Regression     Result = "regression" // it passes there
	AlreadyFailing Result = "already_failing"
)

func (r Result) fails() bool {
	return r == Reproduced || r == StillFailing || r == Regression || r == AlreadyFailing
}

// Dismisses reports whether r, from a person, takes a finding out of the status.
func (r Result) Dismisses() bool { return r == False || r == WontFix }

// Stance says whether r shows the claim true or false. A failing command alone
// shows neither, since it may fail for any reason.
func (r Result) Stance() reasoning.Stance {
	switch r {
	case Real, WontFix, FixDemonstrated, Regression:
		return reasoning.Supports
	case False:
		return reasoning.Refutes
	}
	return ""
}

// Outcome is what someone found out about one judgment.
type Outcome struct {
	Result Result           `json:"outcome"`
	Source reasoning.Author `json:"source"`
	Reason string           `json:"reason,omitempty"`
	Time   time.Time        `json:"recordedAt"`
	Subject
	*Run // set when the source is a reproducer
}

// outcomeRow is the data column of the outcomes table.
type outcomeRow struct {
	Outcome
	Watches []watch `json:"watches,omitempty"`
	// State is what the watches saw when a reproducer ran.
	State string `json:"state,omitempty"`
	Bench *bench `json:"bench,omitempty"` // set when it failed
}

// Resolve records a person's or an agent's word on a finding. An agent's is
// kept and shown, and counts for nothing.
func (b *Book) Resolve(f Finding, result Result, source reasoning.Author, reason string) (Outcome, error) {
	return b.resolve(time.Time{}, f, result, source, reason)
}

// ResolveAsOf is [Book.Resolve] for what a person said at an earlier time, or
// now if that is zero. If they have spoken since, it returns that outcome instead.
func (b *Book) ResolveAsOf(said time.Time, f Finding, result Result, reason string) (_ Outcome, recorded bool, _ error) {
	earlier, err := b.outcomeRows(`id = ? AND source = ?`, f.ID, reasoning.ByPerson)
	if err != nil {
		return Outcome{}, false, err
	}
	if n := len(earlier); n > 0 && !said.IsZero() && !said.Truncate(time.Millisecond).After(earlier[n-1].Time) {
		return earlier[n-1].Outcome, false, nil
	}
	o, err := b.resolve(said, f, result, reasoning.ByPerson, reason)
	return o, err == nil, err
}

func (b *Book) resolve(said time.Time, f Finding, result Result, source reasoning.Author, reason string) (Outcome, error) {
	switch {
	case result != Real && !result.Dismisses():
		return Outcome{}, fmt.Errorf("the outcome must be %s, %s or %s, not %q", Real, False, WontFix, result)
	case source != reasoning.ByPerson && source != reasoning.ByAgent:
		return Outcome{}, fmt.Errorf("the source must be a person or an agent, not %q", source)
	case len(reason) > MaxReason:
		return Outcome{}, fmt.Errorf("the reason is over the limit of %d bytes; shorten it", MaxReason)
	}
	return b.addOutcome(outcomeRow{Outcome: Outcome{Result: result, Source: source, Reason: reason, Time: said, Subject: f.Subject}})
}

func (b *Book) addOutcome(row outcomeRow) (Outcome, error) {
	if row = secrets.Scrub(row); row.Time.IsZero() {
		row.Time = b.now()
	}
	row.Time = row.Time.UTC().Truncate(time.Millisecond)
	o := row.Outcome
	return o, b.write(func(s *reasoning.SQLite, tx *sql.Tx) error {
		var seq int64
		err := tx.QueryRow(`INSERT INTO outcomes (id, fingerprint, source, digest, place, data) VALUES (?, ?, ?, ?, ?, ?) RETURNING seq`,
			o.ID, o.Fingerprint, o.Source, o.EvidenceDigest, place(o.Path, o.Line, o.Check), string(compact.MustJSON(row))).Scan(&seq)
		if err != nil {
			return err
		}
		return errors.Join(score(tx, o), appendOutcome(s, tx, o, seq))
	})
}

// score makes o the one outcome that its judgment is scored against, if it counts.
func score(tx *sql.Tx, o Outcome) error {
	if o.Source == reasoning.ByAgent || o.Result.Stance() == "" || (o.Support == nil && o.Basis != verify.Static) {
		return nil
	}
	model := o.Model
	if o.Basis == verify.Static {
		model = string(verify.Static)
	}
	_, err := tx.Exec(`DELETE FROM scores WHERE model = ? AND fingerprint = ? AND digest = ?`, model, o.Fingerprint, unbound(o.EvidenceDigest))
	if err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT OR REPLACE INTO scores VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		model, cmp.Or(o.Fingerprint, o.ID), cmp.Or(o.EvidenceDigest, o.Trace),
		o.Check, o.Status, o.Provisional, o.Support, o.Result.Stance() == reasoning.Supports)
	return err
}

// appendOutcome adds o to its trace, unless that has been pruned.
func appendOutcome(s *reasoning.SQLite, tx *sql.Tx, o Outcome, seq int64) error {
	if live, err := exists(tx, o.Trace); err != nil || !live {
		return err
	}
	claim := "c" + strings.TrimPrefix(o.Node, "d") // a draft adds them in pairs
	_, err := s.AppendTx(context.Background(), tx, o.Trace, reasoning.Add(reasoning.Node{
		ID: "o" + strconv.FormatInt(seq, 10), Role: reasoning.Outcome, Vocabulary: reasoning.Review,
		Kind: string(o.Result), Author: o.Source, Text: cmp.Or(o.Reason, string(o.Result)), Stance: o.Result.Stance(),
		Edges: append(edges(reasoning.Resolves, o.Node), edges(reasoning.Verifies, claim)...), Payload: compact.MustJSON(o),
	}))
	return err
}

// Outcomes returns those of a decision, from every run that made it, oldest first.
func (b *Book) Outcomes(id string) ([]Outcome, error) {
	rows, err := b.outcomeRows(`id = ?`, id)
	outcomes := make([]Outcome, len(rows))
	for i, row := range rows {
		outcomes[i] = row.Outcome
	}
	return outcomes, err
}

func (b *Book) outcomeRows(where string, args ...any) (rows []outcomeRow, err error) {
	scan := func(r *sql.Rows, row *outcomeRow) error {
		var data sql.RawBytes
		if err := r.Scan(&data); err != nil {
			return err
		}
		return json.Unmarshal(data, row)
	}
	err = b.read(func(s *reasoning.SQLite) error {
		rows, err = query(s.DB(), scan, `SELECT data FROM outcomes WHERE `+where+` ORDER BY seq`, args...)
		return err
	})
	return rows, err
}
