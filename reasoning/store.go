package reasoning

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/tracecheck/tracecheck/internal/clip"
)

// Store keeps the records of sessions. Its methods are safe for concurrent use.
type Store interface {
	// Append adds all of the records to a session, or none, and returns the
	// session's last sequence number. The first record creates the session.
	Append(ctx context.Context, session string, records ...Record) (last int64, err error)
	// Read returns the records whose sequence number is above after, in order.
	// An unknown session has none.
	Read(ctx context.Context, session string, after int64) ([]Record, error)
	// List describes every session, the latest updated first.
	List(ctx context.Context) ([]SessionInfo, error)
	// Delete removes a session, if it exists.
	Delete(ctx context.Context, session string) error
}

// SessionInfo describes a session. Vocabulary, Kind and Title come from its
// first record, and times are in milliseconds since the Unix epoch.
type SessionInfo struct {
	ID         string     `json:"id"`
	Vocabulary Vocabulary `json:"vocabulary"`
	Kind       string     `json:"kind"`
	Title      string     `json:"title"`
	Created    int64      `json:"created"`
	Updated    int64      `json:"updated"`
	Records    int64      `json:"records"`
}

const maxTitle = 200 // bytes

// Describe returns the description of a session that holds the given records,
// for a [Store] to list. There must be at least one.
func Describe(session string, records []Record) SessionInfo {
	first := records[0]
	info := SessionInfo{
		ID: session, Vocabulary: first.Vocabulary,
		Created: first.Time, Updated: records[len(records)-1].Time, Records: int64(len(records)),
	}
	switch {
	case first.Node != nil:
		info.Vocabulary, info.Kind, info.Title = first.Node.Vocabulary, first.Node.Kind, first.Node.Text
	case first.Note != nil:
		info.Vocabulary, info.Kind, info.Title = first.Note.Vocabulary, first.Note.Kind, first.Note.Text
	}
	info.Title = clip.Text(info.Title, maxTitle)
	return info
}

// Memory is a [Store] that lasts as long as the process. The zero value is
// ready to use.
type Memory struct {
	mu       sync.RWMutex
	sessions map[string][]Record
}

// Append implements [Store].
func (m *Memory) Append(_ context.Context, session string, records ...Record) (int64, error) {
	if err := validate(records); err != nil {
		return 0, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sessions == nil {
		m.sessions = map[string][]Record{}
	}
	for _, r := range records {
		r.Seq = int64(len(m.sessions[session])) + 1
		m.sessions[session] = append(m.sessions[session], r)
	}
	return int64(len(m.sessions[session])), nil
}

// Read implements [Store].
func (m *Memory) Read(_ context.Context, session string, after int64) ([]Record, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	records := m.sessions[session]
	if after >= int64(len(records)) {
		return nil, nil
	}
	return slices.Clone(records[max(after, 0):]), nil
}

// List implements [Store].
func (m *Memory) List(context.Context) ([]SessionInfo, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	var infos []SessionInfo
	for id, records := range m.sessions {
		infos = append(infos, Describe(id, records))
	}
	slices.SortFunc(infos, func(a, b SessionInfo) int {
		return cmp.Or(cmp.Compare(b.Updated, a.Updated), cmp.Compare(a.ID, b.ID))
	})
	return infos, nil
}

// Delete implements [Store].
func (m *Memory) Delete(_ context.Context, session string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.sessions, session)
	return nil
}
