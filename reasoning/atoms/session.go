package atoms

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/reasoning"
)

// How atoms are stored. An atom is a node whose id has idPrefix, so that it
// can never replace a node of a review. The notes' Text is a decomposition's id.
const (
	idPrefix = "a:"

	kindContraction = "contraction" // a node that verifies a parent and merges its sub-atoms

	noteDecomposed = "decomposed" // its payload names the parent
	noteDivided    = "decomposition_completed"
	noteCompleted  = "session_completed"
	noteReopened   = "session_reopened"
)

// payload is what an atom's node, or a note, holds beyond the common fields.
// The record's version covers it.
type payload struct {
	Depth float64 `json:"depth,omitempty"`
	// Verified is what the atom said of itself.
	Verified bool `json:"isVerified,omitempty"`
	// Indirect counts the last edges, which the atom did not list: to the
	// hypotheses behind a verification, or to the contraction behind a conclusion.
	Indirect      int    `json:"indirect,omitempty"`
	Decomposition string `json:"decomposition,omitempty"`
	Parent        string `json:"parent,omitempty"`
}

func (p payload) encode() json.RawMessage {
	data, _ := json.Marshal(p) // cannot fail: a depth is checked to be finite
	return data
}

// decode gives the zero payload for one that is absent or damaged.
func decode(data json.RawMessage) (p payload) {
	_ = json.Unmarshal(data, &p)
	return p
}

func note(kind, text string, data json.RawMessage) reasoning.Record {
	return reasoning.Annotate(reasoning.Note{Vocabulary: reasoning.Atoms, Kind: kind, Text: text, Payload: data})
}

// A session is a graph and the view of it as atoms. It changes only by records.
type session struct {
	*reasoning.Session
	view
	id      string
	created int64
	// added holds, in a trace that a remote client shares with others, the nodes
	// that it wrote and so may erase. It is nil where the client may erase any.
	added map[*reasoning.Vertex]bool
}

func newSession(store reasoning.Store, key, id string, created int64) *session {
	return &session{Session: reasoning.NewSession(store, key), view: newView(), id: id, created: created}
}

func (s *session) refresh(ctx context.Context) error { return s.follow(s.Refresh(ctx)) }

func (s *session) append(ctx context.Context, records ...reasoning.Record) error {
	err := s.follow(s.Append(ctx, records...))
	for _, r := range records {
		if err == nil && s.added != nil && r.Op == reasoning.OpAdd {
			s.added[s.Vertex(r.Node.ID)] = true
		}
	}
	return err
}

// foreign reports whether v is an atom that the client may not erase.
func (s *session) foreign(v *reasoning.Vertex) bool {
	return s.added != nil && v.Vocabulary == reasoning.Atoms && v.Author != reasoning.ByPerson && !s.added[v]
}

func (s *session) reset(ctx context.Context) error {
	if slices.ContainsFunc(s.Vertices(), s.foreign) {
		return fmt.Errorf("sessionId: trace %s holds atoms that this client did not add, so it cannot reset it; refute them instead", s.id)
	}
	err := s.follow(s.Reset(ctx, reasoning.Atoms))
	if err == nil {
		clear(s.added)
	}
	return err
}

func (s *session) follow(applied []reasoning.Record, err error) error {
	s.fold(&s.Graph, applied)
	return err
}

// checkRoom refuses to grow a session that is at a limit.
func (s *session) checkRoom() error {
	if s.records >= maxRecords || s.bytes >= maxSessionBytes {
		return fmt.Errorf("sessionId: session %q is full (%d records or %d MiB); use new_session or reset_session",
			s.id, maxRecords, maxSessionBytes>>20)
	}
	return nil
}
