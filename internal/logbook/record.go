package logbook

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tracecheck/tracecheck/assess"
	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/compact"
	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/reasoning"
	"github.com/tracecheck/tracecheck/verify"
)

// statusNode is the id of the node that every trace but a comparison ends in.
const statusNode = "s1"

// RecordReview stores the trace of a review whose decisions still hold their
// evidence, and sets r.Trace. That stays empty if nothing was stored. Of the
// changed files it keeps the edits that the decisions are about.
func (b *Book) RecordReview(r *report.Report, changed ...collect.File) {
	if b.opts.NoLog {
		changed = nil
	}
	r.Trace = b.record(b.review(r, changed))
	if r.Quality != nil {
		r.Quality.Trace = r.Trace
	}
}

// review splits a change into its claims, and contracts them to its status.
func (b *Book) review(r *report.Report, files []collect.File) *draft {
	changed := 0
	for _, c := range r.Coverage {
		if c.Reason != collect.ReasonUntracked {
			changed++
		}
	}
	subject := fmt.Sprintf("%s against %s", clip.Count(changed, "changed file"), cmp.Or(r.BaseRef, fmt.Sprintf("%.12s", r.Base)))
	t := b.draft(TraceReview, fmt.Sprintf("%s, %s: %s", r.Status, clip.Count(len(r.Findings()), "finding"), subject), header(r))
	split := fmt.Sprintf("%s: %s", subject, clip.Count(len(r.Decisions), "claim"))
	if r.Screens.Total > 0 {
		split += fmt.Sprintf(", and %d of %s judged", r.Screens.Judged, clip.Count(r.Screens.Total, "screen"))
	}
	root := t.add("r", reasoning.Node{Role: reasoning.Step, Kind: KindDecomposition, Text: split})
	var parts []string
	edits := editor{files, map[[2]string][]string{}}
	for _, d := range r.Decisions {
		parts = append(parts, t.decision(Decided{Decision: d, Edits: edits.behind(d)}, reasoning.ByTool, root))
	}
	if r.Quality != nil {
		parts = append(parts, t.quality(*r.Quality, "", edges(reasoning.PartOf, root)))
	}
	for _, q := range r.PacketQualities {
		parts = append(parts, t.quality(q.Evaluation, strings.Join(q.ChangedPaths, ", "), edges(reasoning.PartOf, root)))
	}
	if len(parts) == 0 {
		parts = append(parts, root)
	}
	t.conclude(strings.Join(append([]string{string(r.Status)}, r.Limitations...), "\n"), parts...)
	return t
}

// header is a report less its decisions, which have nodes of their own.
func header(r *report.Report) report.Report {
	h := *r
	h.Decisions = []verify.Decision{}
	return h
}

func (t *draft) conclude(text string, parts ...string) {
	t.add("s", reasoning.Node{Role: reasoning.Conclusion, Kind: KindStatus, Text: text, Edges: edges(reasoning.Merge, parts...)})
}

// Asked is what a verification was given beside its claim and evidence.
type Asked struct {
	Contract string
	// Provisional is the agent's own verdict, if it gave one.
	Provisional verify.Status
	// Dir is the folder, within the repository, that the paths start from.
	Dir string
}

// RecordVerification stores the trace of a verification, and sets and returns
// r.Trace. That is empty if nothing was stored.
func (b *Book) RecordVerification(r *report.Report, asked Asked) string {
	r.Trace = b.record(b.verification(r, asked))
	return r.Trace
}

func (b *Book) verification(r *report.Report, asked Asked) *draft {
	title := string(r.Status)
	if len(r.Decisions) > 0 {
		title = fmt.Sprintf("%s: %s", r.Decisions[0].Status, r.Decisions[0].Hypothesis)
	}
	t := b.draft(TraceVerification, title, header(r))
	var contract, parts []string
	if asked.Contract != "" {
		contract = append(contract, t.add("e", reasoning.Node{
			Role: reasoning.Evidence, Kind: KindContract, Author: reasoning.ByAgent, Text: asked.Contract,
		}))
	}
	for _, d := range r.Decisions {
		parts = append(parts, t.decision(Decided{Decision: d, Provisional: asked.Provisional, Dir: asked.Dir}, reasoning.ByAgent, "", contract...))
	}
	t.conclude(strings.Join(append([]string{string(r.Status)}, r.Limitations...), "\n"), parts...)
	return t
}

// RecordAssessment stores the trace of an assessment of redacted input, and
// sets and returns e.Trace. That is empty if nothing was stored.
func (b *Book) RecordAssessment(e *assess.Evaluation, in assess.Input) string {
	result := clip.Count(len(e.Priorities), "concern") + " to act on"
	t := b.draft(TraceAssessment, result+": "+cmp.Or(in.Task, clip.Count(len(in.Files), "file")), e)
	var seen []string
	for _, text := range []string{in.Task, in.RepositoryContext} {
		if text != "" {
			seen = append(seen, t.add("e", reasoning.Node{Role: reasoning.Evidence, Kind: KindContract, Author: reasoning.ByAgent, Text: text}))
		}
	}
	for _, f := range append([]assess.File{{Path: "(diff)", Content: in.Diff}}, in.Files...) {
		if content := strings.TrimSuffix(f.Content, "\n"); content != "" {
			seen = append(seen, t.evidence([]packets.Evidence{{Path: f.Path, StartLine: 1, Content: content, Role: packets.Implementation}}, "")...)
		}
	}
	t.conclude(result, t.quality(*e, "", edges(reasoning.DerivesFrom, seen...)))
	e.Trace = b.record(t)
	return e.Trace
}

// quality adds an evaluation, of the files named if there are several, as one judgment.
func (t *draft) quality(e assess.Evaluation, of string, from []reasoning.Edge) string {
	var scores []string
	for _, d := range assess.Dimensions() {
		if m := e.Metrics[d.Key]; m.Status == assess.Assessed && m.Score != nil {
			scores = append(scores, fmt.Sprintf("%s %.1f", d.Key, *m.Score))
		}
	}
	lines := []string{fmt.Sprintf("%s scored %d of %d dimensions", e.Model, len(scores), len(e.Metrics))}
	if of != "" {
		lines[0] += " of " + of
	}
	if len(scores) > 0 {
		lines = append(lines, strings.Join(scores, ", "))
	}
	for _, p := range e.Priorities {
		lines = append(lines, fmt.Sprintf("concern about %s: %s", p.Metric, p.Reason))
	}
	return t.add("q", reasoning.Node{
		Role: reasoning.Judgment, Kind: KindQuality, Author: reasoning.ByJudge, Text: strings.Join(lines, "\n"), Edges: from,
	})
}

// RecordComparison stores a comparison of findings, and sets each row's Trace.
func (b *Book) RecordComparison(c *report.Comparison, previous, current *report.Report) {
	lines := []string{clip.Count(len(c.Rows), "finding")}
	for _, row := range c.Rows {
		lines = append(lines, fmt.Sprintf("%-19s  %.8s  %s  %s", row.Status, row.ID, cmp.Or(row.CurrentPath, row.Path), row.Check))
	}
	id := b.comparison(append(lines, c.Notes...), c, previous.Trace, current.Trace)
	for i := range c.Rows {
		c.Rows[i].Trace = id
	}
}

// RecordQualityComparison stores what [assess.Compare] found, once current has
// been recorded.
func (b *Book) RecordQualityComparison(previous, current *assess.Evaluation) {
	lines := []string{fmt.Sprintf("%s, %d improved, %d regressed",
		clip.Count(len(current.Comparison), "dimension"), len(current.Improvements), len(current.Regressions))}
	b.comparison(slices.Concat(lines, current.Improvements, current.Regressions, current.Warnings), current.Comparison, previous.Trace, current.Trace)
}

func (b *Book) comparison(lines []string, payload any, traces ...string) string {
	node := reasoning.Node{Role: reasoning.Conclusion, Kind: KindComparison, Text: strings.Join(lines, "\n"), Payload: compact.MustJSON(payload)}
	for i, id := range traces {
		if reasoning.IsTraceID(id) {
			node.Edges = append(node.Edges, reasoning.Edge{Kind: reasoning.Compares, To: statusNode, Session: id})
		} else {
			traces[i] = "a saved report"
		}
	}
	t := b.draft(TraceComparison, fmt.Sprintf("%s: from %s to %s", lines[0], traces[0], traces[1]), struct{}{})
	t.add("k", node)
	return b.record(t)
}

// Adopt gives a saved report a trace in this log, if it has none, and returns
// the id. Such a trace has no excerpts.
func (b *Book) Adopt(saved *report.Report) (string, error) {
	r := *saved
	r.Decisions, r.Notes = slices.Clone(r.Decisions), nil
	for i := range r.Decisions {
		d := &r.Decisions[i]
		if d.Model == "" && d.Raw != nil {
			d.Model = strings.Join(r.Models, ", ")
		}
	}
	var t *draft
	if r.Base == "supplied" {
		t = b.verification(&r, Asked{})
	} else {
		t = b.review(&r, nil)
	}
	if t.id = r.Trace; !reasoning.IsTraceID(t.id) {
		t.id = "tr-" + digest.Of(saved)[:16]
	}
	if made, err := time.Parse(time.RFC3339, r.CreatedAt); err == nil {
		t.time = min(t.time, made.UnixMilli())
	}
	return t.id, b.write(func(s *reasoning.SQLite, tx *sql.Tx) error {
		if live, err := exists(tx, t.id); err != nil || live {
			return err
		}
		return b.insert(s, tx, t)
	})
}

func exists(tx *sql.Tx, session string) (found bool, err error) {
	err = tx.QueryRow(`SELECT count(*) FROM sessions WHERE id = ?`, session).Scan(&found)
	return found, err
}

// Report rebuilds the report of a logged review or verification.
func (b *Book) Report(id string) (*report.Report, error) {
	t, err := b.Trace(context.Background(), id)
	if err != nil {
		return nil, err
	}
	return t.report()
}

func (t *Trace) report() (*report.Report, error) {
	if t.Kind != TraceReview && t.Kind != TraceVerification {
		return nil, fmt.Errorf("trace %s is not of a review or a verification, so it has no report", t.ID)
	}
	r := new(report.Report)
	if err := t.header(r); err != nil {
		return nil, err
	}
	r.Trace = t.ID
	for _, v := range t.Vertices() {
		if v.Vocabulary == reasoning.Review && v.Kind == KindDecision {
			r.Decisions = append(r.Decisions, Payload[Decided](v.Node).Decision)
		}
	}
	return r, nil
}

func (t *Trace) header(into any) error {
	if notes := t.Notes(); len(notes) == 0 || json.Unmarshal(notes[0].Payload, into) != nil {
		return errors.New("trace " + t.ID + " is damaged")
	}
	return nil
}

// Evaluation returns that of a logged assessment, or of a review of one packet.
func (b *Book) Evaluation(id string) (*assess.Evaluation, error) {
	t, err := b.Trace(context.Background(), id)
	if err != nil {
		return nil, err
	}
	e := new(assess.Evaluation)
	switch t.Kind {
	case TraceAssessment:
		err = t.header(e)
	case TraceReview:
		var r report.Report
		if err = t.header(&r); err == nil && r.Quality == nil {
			err = fmt.Errorf("the review in trace %s has no single quality evaluation; to compare its findings, use tracecheck compare", t.ID)
		}
		e = r.Quality
	default:
		err = fmt.Errorf("trace %s is not of an assessment or a review, so it has no quality evaluation", t.ID)
	}
	if err != nil {
		return nil, err
	}
	e.Trace = t.ID
	return e, nil
}
