package lattice

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/reasoning"
)

// Imported describes one session that [Import] found.
type Imported struct {
	Session  string `json:"session"`
	Thoughts int    `json:"thoughts"`
	// Skipped says that the store already had a session of this name, which
	// was left as it was.
	Skipped bool `json:"skipped"`
}

// Import copies the sessions of a TraceLattice version 2 store, a snapshot.json
// or a SQLite database, and never writes to it. If any of it is invalid,
// nothing is copied.
func Import(ctx context.Context, path string, into reasoning.Store) ([]Imported, error) {
	source, err := readV2(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("cannot import %s: %w", path, err)
	}
	sessions := source.bySession()
	found, records := []Imported{}, map[string][]reasoning.Record{}
	for _, id := range slices.Sorted(maps.Keys(sessions)) {
		var thoughts int
		if records[id], thoughts, err = sessions[id].convert(id); err != nil {
			return nil, fmt.Errorf("cannot import %s: session %.100q: %w", path, id, err)
		} else if len(records[id]) > 0 {
			found = append(found, Imported{Session: id, Thoughts: thoughts})
		}
	}
	for i, session := range found {
		existing, err := into.Read(ctx, session.Session, 0)
		if found[i].Skipped = len(existing) > 0; err == nil && !found[i].Skipped {
			_, err = into.Append(ctx, session.Session, records[session.Session]...)
		}
		if err != nil {
			return found[:i], fmt.Errorf("storing session %q: %w", session.Session, err)
		}
	}
	return found, nil
}

// oldSession is all that a snapshot holds of one session.
type oldSession struct {
	history   []json.RawMessage
	branches  []group
	edges     []storedEdge
	summaries []Summary
}

func (s *snapshot) bySession() map[string]*oldSession {
	sessions := map[string]*oldSession{}
	of := func(g group) *oldSession {
		sessions[g.Session] = cmp.Or(sessions[g.Session], &oldSession{})
		return sessions[g.Session]
	}
	for _, g := range s.Thoughts {
		of(g).history = append(of(g).history, g.Thoughts...)
	}
	for _, g := range s.Branches {
		of(g).branches = append(of(g).branches, g)
	}
	for _, g := range s.Edges {
		of(g).edges = append(of(g).edges, g.Edges...)
	}
	for _, g := range s.Summaries {
		of(g).summaries = append(of(g).summaries, g.Summaries...)
	}
	return sessions
}

type oldThought struct {
	*input
	retracted bool
}

// thoughts unites the copies of each thought, oldest first.
func (o *oldSession) thoughts(session string) ([]*oldThought, error) {
	stored := slices.Clip(o.history)
	for _, b := range o.branches {
		stored = append(stored, b.Thoughts...)
	}
	var history, outlived []*oldThought
	byID := map[string]*oldThought{}
	for i, data := range stored {
		var flags struct{ Retracted bool }
		in, err := decodeInput(data)
		switch {
		case err != nil:
			return nil, fmt.Errorf("thought %d: %w", i+1, err)
		case in.ID == "" || in.Session != session || json.Unmarshal(data, &flags) != nil:
			return nil, fmt.Errorf("thought %v needs an id, its group's session_id, and true or false for retracted", in.Number)
		case byID[in.ID] != nil && i < len(o.history):
			return nil, fmt.Errorf("two thoughts have the id %q", in.ID)
		case byID[in.ID] != nil:
			byID[in.ID].retracted = byID[in.ID].retracted || flags.Retracted
			continue
		}
		byID[in.ID] = &oldThought{in, flags.Retracted}
		if i < len(o.history) {
			history = append(history, byID[in.ID])
		} else {
			outlived = append(outlived, byID[in.ID])
		}
	}
	// A thought that only a branch holds is older than the whole history.
	slices.SortStableFunc(outlived, func(a, b *oldThought) int { return cmp.Compare(a.Number, b.Number) })
	return append(outlived, history...), nil
}

// convert replays the thoughts, so that numbers resolve against earlier ones only.
func (o *oldSession) convert(id string) (records []reasoning.Record, count int, err error) {
	thoughts, err := o.thoughts(id)
	if err != nil {
		return nil, 0, err
	}
	held, times, err := o.edgesByHolder()
	if err != nil {
		return nil, 0, err
	}
	replay := newSession(&Options{MaxHistory: math.MaxInt, MaxBranches: math.MaxInt, MaxBranchSize: math.MaxInt, NoEdges: true})
	for _, old := range thoughts {
		// A stored edge names its ends by id, so it is trusted over a number.
		edges := slices.DeleteFunc(held[old.ID], func(e reasoning.Edge) bool { return replay.byID[e.To] == nil })
		if len(edges) == 0 {
			edges = replay.edgesFromNumbers(*old.input)
		}
		node, err := old.node(edges)
		if err != nil {
			return nil, 0, err
		}
		added := []reasoning.Record{reasoning.Add(node)}
		added[0].Time = cmp.Or(times[old.ID], added[0].Time)
		if old.retracted {
			added = append(added, reasoning.Retract(node.ID))
		}
		if target, fault := replay.resolve(old.Backtrack); old.Type == typeNames[backtrack] && fault == ambiguous {
			return nil, 0, fmt.Errorf("thought %v backtracks to %v, which is ambiguous", old.Number, old.Backtrack)
		} else if old.Type == typeNames[backtrack] && target != nil {
			added = append(added, reasoning.Retract(target.node.ID))
		}
		replay.fold(added)
		records = append(records, added...)
	}
	for _, b := range o.branches {
		if !replay.hasBranch(b.BranchID) {
			records = append(records, reasoning.Annotate(reasoning.Note{Vocabulary: reasoning.Thoughts, Kind: branchNote, Text: b.BranchID}))
		}
	}
	for _, summary := range o.summaries {
		for i, topic := range summary.Topics {
			summary.Topics[i] = secrets.Screen(topic).String()
		}
		record, err := summary.record()
		if err != nil {
			return nil, 0, err
		}
		records = append(records, record)
	}
	return records, len(thoughts), nil
}

// edgesByHolder turns each edge to run from its newer end, and dates that thought by it.
func (o *oldSession) edgesByHolder() (held map[string][]reasoning.Edge, times map[string]int64, err error) {
	held, times = map[string][]reasoning.Edge{}, map[string]int64{}
	seen := map[storedEdge]bool{}
	for _, e := range o.edges {
		kind, known := edgeNamed(reasoning.EdgeKind(e.Kind))
		if !known {
			return nil, nil, fmt.Errorf("an edge has the unknown kind %.40q", e.Kind)
		}
		newer, older := e.To, e.From
		if kind.pointsBack() {
			newer, older = older, newer
		}
		times[newer] = e.CreatedAt
		if e.CreatedAt = 0; !seen[e] {
			seen[e] = true
			held[newer] = append(held[newer], reasoning.Edge{Kind: reasoning.EdgeKind(e.Kind), To: nodePrefix + older})
		}
	}
	return held, times, nil
}

// edgesFromNumbers serves a thought whose edges were not stored.
func (s *session) edgesFromNumbers(in input) []reasoning.Edge {
	in.Sources, in.MergeFrom = slices.Clone(in.Sources), slices.Clone(in.MergeFrom)
	d := &draft{input: &in, session: s, kind: typeNamed(in.Type)}
	d.resolveNumbers()
	return d.edges()
}
