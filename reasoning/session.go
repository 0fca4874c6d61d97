package reasoning

import (
	"context"
	"fmt"
	"slices"
)

// Session is a [Graph] that follows one session of a [Store], to which other
// processes may also append. It is not safe for concurrent use.
//
// Each method returns the records that it applied to the graph, in order, so
// that a caller can keep a view of its own in step. Where the session was
// deleted they include a reset of every vocabulary.
type Session struct {
	Graph
	store Store
	id    string
	last  int64
}

// NewSession returns a session that has read nothing yet. Call
// [Session.Refresh] to load what the store holds.
func NewSession(store Store, id string) *Session { return &Session{store: store, id: id} }

// ID returns the session's name in its store.
func (s *Session) ID() string { return s.id }

// Seq returns the sequence number of the last record applied, or 0.
func (s *Session) Seq() int64 { return s.last }

// Refresh applies the records that have been stored since the last call.
func (s *Session) Refresh(ctx context.Context) ([]Record, error) {
	records, err := s.read(ctx, s.last)
	if err != nil {
		return nil, err
	}
	return s.follow(records), nil
}

// Append stores all of the records or none. It applies them after any that
// others stored first.
func (s *Session) Append(ctx context.Context, records ...Record) ([]Record, error) {
	if err := validate(records); err != nil {
		return nil, err
	}
	last, err := s.store.Append(ctx, s.id, records...)
	if err != nil {
		return nil, fmt.Errorf("appending to session %q: %w", s.id, err)
	}
	if last == s.last+int64(len(records)) {
		records = slices.Clone(records)
		for i := range records {
			records[i].Seq = s.last + int64(i) + 1
		}
		return s.follow(records), nil
	}
	// The records are stored, so giving up now would report a false failure.
	ctx = context.WithoutCancel(ctx)
	if last > s.last+int64(len(records)) {
		return s.Refresh(ctx)
	}
	all, err := s.read(ctx, 0)
	if err != nil {
		return nil, err
	}
	return s.follow(append([]Record{reset("")}, all...)), nil
}

// Reset clears what one vocabulary has added. It deletes a session that holds
// nothing else, and otherwise appends a reset record, so a trace outlives
// whatever an agent does in it.
func (s *Session) Reset(ctx context.Context, v Vocabulary) ([]Record, error) {
	seen, err := s.Refresh(ctx)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(s.vertices, func(x *Vertex) bool { return x.Vocabulary != v }) ||
		slices.ContainsFunc(s.notes, func(n *Note) bool { return n.Vocabulary != v }) {
		applied, err := s.Append(ctx, reset(v))
		return append(seen, applied...), err
	}
	if err := s.store.Delete(ctx, s.id); err != nil {
		return seen, fmt.Errorf("deleting session %q: %w", s.id, err)
	}
	return append(seen, s.follow([]Record{reset("")})...), nil
}

func (s *Session) read(ctx context.Context, after int64) ([]Record, error) {
	records, err := s.store.Read(ctx, s.id, after)
	if err == nil {
		err = validate(records)
	}
	if err != nil {
		return nil, fmt.Errorf("reading session %q: %w", s.id, err)
	}
	return records, nil
}

func (s *Session) follow(records []Record) []Record {
	s.Apply(records...)
	if len(records) > 0 {
		s.last = records[len(records)-1].Seq
	}
	return records
}
