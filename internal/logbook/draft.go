package logbook

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"

	"github.com/tracecheck/tracecheck/internal/compact"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/reasoning"
	"github.com/tracecheck/tracecheck/verify"
)

// draft is a trace that has not been stored yet.
type draft struct {
	id       string
	time     int64 // when its decisions were made
	records  []reasoning.Record
	index    []indexed
	counts   map[string]int // nodes so far, by the letter of their ids
	premises map[Excerpt]string
}

// indexed is a row of the decisions table.
type indexed struct {
	id, trace, node, place string
	status                 verify.Status
	code                   string
}

func (b *Book) draft(kind, title string, header any) *draft {
	note := reasoning.Note{Vocabulary: reasoning.Review, Kind: kind, Text: title, Payload: compact.MustJSON(header)}
	return &draft{
		id: reasoning.NewTraceID(), time: b.now().UnixMilli(), records: []reasoning.Record{reasoning.Annotate(note)},
		counts: map[string]int{}, premises: map[Excerpt]string{},
	}
}

// record stores a draft and returns its id, or "" if it was not stored.
func (b *Book) record(t *draft) string {
	if b.keep(func(s *reasoning.SQLite, tx *sql.Tx) error { return b.insert(s, tx, t) }) {
		return t.id
	}
	return ""
}

// insert screens all of a trace, so that no caller has to.
func (b *Book) insert(s *reasoning.SQLite, tx *sql.Tx, t *draft) error {
	if _, err := s.AppendTx(context.Background(), tx, t.id, secrets.Scrub(t.records)...); err != nil {
		return err
	}
	for _, row := range t.index {
		_, err := tx.Exec(`INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?)`,
			row.id, t.id, row.node, t.time, secrets.Screen(row.place).String(), row.status, row.code)
		if err != nil {
			return err
		}
	}
	return b.makeRoom(tx, t.id)
}

// add appends a node, which it names by letter and number, and returns that name.
func (t *draft) add(letter string, n reasoning.Node) string {
	t.counts[letter]++
	n.ID, n.Vocabulary = letter+strconv.Itoa(t.counts[letter]), reasoning.Review
	if n.Author == "" {
		n.Author = reasoning.ByTool
	}
	t.records = append(t.records, reasoning.Add(n))
	return n.ID
}

func edges(kind reasoning.EdgeKind, to ...string) []reasoning.Edge {
	var list []reasoning.Edge
	for _, id := range to {
		if id != "" {
			list = append(list, reasoning.Edge{Kind: kind, To: id})
		}
	}
	return list
}

// evidence adds excerpts and returns their nodes. Those that an action found
// are its observations; the others are premises, which claims share.
func (t *draft) evidence(excerpts []packets.Evidence, action string) []string {
	for _, e := range excerpts {
		for _, r := range e.Removed {
			was := packets.Evidence{Path: e.Path, StartLine: r.StartLine, Content: r.Content, Role: packets.Baseline, Symbol: e.Symbol}
			excerpts = append(slices.Clip(excerpts), was)
		}
	}
	ids := make([]string, len(excerpts))
	for i, place := range verify.Places(excerpts) {
		place.ID = "" // it differs from claim to claim
		e := Excerpt{Place: place, Link: excerpts[i].Link, Line: excerpts[i].Line, Hash: short(excerpts[i].Content)}
		if ids[i] = t.premises[e]; ids[i] != "" && action == "" {
			continue
		}
		ids[i] = t.add("e", reasoning.Node{
			Role: reasoning.Evidence, Kind: KindExcerpt, Text: excerpts[i].Content,
			Edges: edges(reasoning.ToolInvocation, action), Payload: compact.MustJSON(e),
		})
		if action == "" {
			t.premises[e] = ids[i]
		}
	}
	return ids
}

// decision adds a claim, all that was done to decide it, and the decision,
// whose node it returns. parent is what the claim was split from, if anything.
func (t *draft) decision(d Decided, author reasoning.Author, parent string, premises ...string) string {
	first := d.Evidence
	if len(d.Rounds) > 0 {
		first = d.Rounds[0].Evidence
	}
	seen := append(premises, t.evidence(first, "")...)
	claim := t.add("c", reasoning.Node{
		Role: reasoning.Claim, Kind: KindClaim, Author: author, Text: d.Hypothesis, Payload: compact.MustJSON(d.Candidate),
		Edges: append(edges(reasoning.PartOf, parent), edges(reasoning.DerivesFrom, seen...)...),
	})
	tests := func(more ...reasoning.Edge) []reasoning.Edge {
		return append(edges(reasoning.Verifies, claim), more...)
	}
	if d.Provisional != "" {
		t.add("p", reasoning.Node{
			Role: reasoning.Judgment, Kind: KindProvisional, Author: reasoning.ByAgent,
			Text: string(d.Provisional), Stance: stance(d.Provisional), Edges: tests(),
		})
	}
	if s := d.Screening; s != nil {
		t.add("j", reasoning.Node{
			Role: reasoning.Judgment, Kind: KindScreening, Author: reasoning.ByJudge, Text: "suspect: " + s.Mechanism.Choice,
			Confidence: s.Suspect.Noul, Edges: tests(), Payload: compact.MustJSON(s),
		})
	}
	judgment := ""
	if d.Basis == verify.Static {
		judgment = t.add("j", reasoning.Node{
			Role: reasoning.Judgment, Kind: KindProof, Text: "proven from syntax and cross-references",
			Stance: stance(d.Status), Edges: tests(edges(reasoning.DerivesFrom, seen...)...),
		})
	}
	for i, round := range rounds(d.Decision) {
		if i > 0 {
			action := t.add("a", reasoning.Node{
				Role: reasoning.Action, Kind: KindGather, Text: fmt.Sprintf("look for more evidence: %s", round.Sought),
				Edges: edges(reasoning.Sequence, judgment),
			})
			seen = append(seen, t.evidence(round.Evidence, action)...)
		}
		judgment = t.add("j", reasoning.Node{
			Role: reasoning.Judgment, Kind: KindVerdict, Author: reasoning.ByJudge, Text: string(round.Status),
			Confidence: round.Probability, Stance: stance(round.Status), Payload: compact.MustJSON(round),
			Edges: tests(append(edges(reasoning.Revises, judgment), edges(reasoning.DerivesFrom, seen...)...)...),
		})
	}
	node := t.add("d", reasoning.Node{
		Role: reasoning.Conclusion, Kind: KindDecision, Text: string(d.Status), Confidence: d.Probability,
		Edges: tests(edges(reasoning.DerivesFrom, judgment)...), Payload: compact.MustJSON(d),
	})
	row := indexed{id: d.ID, node: node, place: place(d.Path, d.Range.Start, d.Check), status: d.Status}
	if len(d.Evidence) > 0 {
		row.code = short(significant(d.Evidence[0].Content))
	}
	t.index = append(t.index, row)
	return node
}

// rounds gives a decision from a report that lists no rounds the one it had.
func rounds(d verify.Decision) []verify.Round {
	if len(d.Rounds) == 0 && d.Raw != nil {
		return []verify.Round{{Verdict: d.Verdict, Raw: *d.Raw, Model: d.Model, Cached: d.Cached}}
	}
	return d.Rounds
}

func stance(s verify.Status) reasoning.Stance {
	switch s {
	case verify.Supported:
		return reasoning.Supports
	case verify.NotSupported:
		return reasoning.Refutes
	}
	return ""
}

func place(path string, line int, check string) string {
	return fmt.Sprintf("%s:%d  %s", path, line, check)
}
