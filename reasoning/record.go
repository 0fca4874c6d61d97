package reasoning

import (
	"errors"
	"fmt"
	"time"
)

// Version is the format of the records that this package writes.
const Version = 1

// ErrNewer reports a store or record that a later version wrote.
var ErrNewer = errors.New("written by a newer version of Tracecheck; upgrade to use it")

// Op says what a record does to its session.
type Op string

// The operations of a record.
const (
	OpAdd     Op = "add"     // adds Node, replacing any node with its ID
	OpRetract Op = "retract" // withdraws the node that Target names
	OpNote    Op = "note"    // adds Note
	OpReset   Op = "reset"   // clears the nodes and notes of Vocabulary, or of all if that is empty
)

// Record is one entry of a session. Make one with [Add], [Retract] or
// [Annotate].
type Record struct {
	Version int `json:"version"`
	// Seq counts a session's records from 1, with no gaps. The store sets it.
	Seq int64 `json:"seq,omitempty"`
	// Time is in milliseconds since the Unix epoch.
	Time       int64      `json:"time"`
	Op         Op         `json:"op"`
	Node       *Node      `json:"node,omitempty"`
	Note       *Note      `json:"note,omitempty"`
	Target     string     `json:"target,omitempty"`
	Vocabulary Vocabulary `json:"vocabulary,omitempty"`
}

// Add returns a record that adds n, or replaces the node that has its ID.
func Add(n Node) Record { return stamped(Record{Op: OpAdd, Node: &n}) }

// Retract returns a record that withdraws a node. The node and its edges stay
// in the graph.
func Retract(id string) Record { return stamped(Record{Op: OpRetract, Target: id}) }

// Annotate returns a record that adds n.
func Annotate(n Note) Record { return stamped(Record{Op: OpNote, Note: &n}) }

// reset returns a record that clears what one vocabulary has added so far.
// [Session.Reset] deletes the session instead where nothing else is in it.
func reset(v Vocabulary) Record { return stamped(Record{Op: OpReset, Vocabulary: v}) }

func stamped(r Record) Record {
	r.Version, r.Time = Version, time.Now().UnixMilli()
	return r
}

func (r Record) validate() error {
	switch {
	case r.Version > Version:
		return fmt.Errorf("record version %d: %w", r.Version, ErrNewer)
	case r.Version < 1:
		return errors.New("record has no version")
	case r.Op == OpAdd && r.Node != nil && r.Node.ID != "",
		r.Op == OpRetract && r.Target != "",
		r.Op == OpNote && r.Note != nil,
		r.Op == OpReset:
		return nil
	}
	return fmt.Errorf("record with op %q is unknown or incomplete", r.Op)
}

func validate(records []Record) error {
	for _, r := range records {
		if err := r.validate(); err != nil {
			return err
		}
	}
	return nil
}
