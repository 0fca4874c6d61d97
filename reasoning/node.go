// Package reasoning keeps claims, their evidence, judgments and real outcomes
// in one append-only graph.
//
// A session is an ordered list of records in a [Store]. Records never change:
// replacing or retracting a node appends one. Folding the records gives a
// [Graph], whose edges all run from a newer node to an older one, so it has no
// cycles and arrival order is a topological order. A node's [Status] is never
// stored; it is derived from the nodes that point at it.
//
// Every node has a [Role] that all readers understand, and keeps the kind and
// payload of the [Vocabulary] that wrote it. So one session can hold a review
// together with the thoughts and atoms that an agent added to it.
package reasoning

import "encoding/json"

// Role says what a node does in an argument, whichever vocabulary wrote it.
type Role string

// The roles of a node.
const (
	Evidence   Role = "evidence"
	Claim      Role = "claim"
	Action     Role = "action"
	Judgment   Role = "judgment"
	Conclusion Role = "conclusion"
	Outcome    Role = "outcome" // what really happened; a judgment is never one
	Step       Role = "step"
)

// Vocabulary names the interface that gives a Kind and a Payload their meaning.
type Vocabulary string

// The built-in vocabularies.
const (
	Review   Vocabulary = "review" // reviews, verifications, assessments, comparisons and their outcomes
	Thoughts Vocabulary = "thought"
	Atoms    Vocabulary = "atom"
)

// Author says who stands behind a node.
type Author string

// The authors of a node.
const (
	ByTool       Author = "tracecheck"
	ByJudge      Author = "judge"
	ByAgent      Author = "agent"
	ByPerson     Author = "person"
	ByReproducer Author = "reproducer"
)

// Stance is what a node says of the targets of its [Verifies] and [Critiques]
// edges. The zero value takes no side.
type Stance string

// The two sides.
const (
	Supports Stance = "supports"
	Refutes  Stance = "refutes"
)

// EdgeKind says how a node relates to an older one.
type EdgeKind string

// The kinds of edge. Each comment reads from the newer node to the older.
const (
	Sequence       EdgeKind = "sequence"        // merely follows
	Branch         EdgeKind = "branch"          // is an alternative that starts at
	Merge          EdgeKind = "merge"           // joins
	Verifies       EdgeKind = "verifies"        // tests
	Critiques      EdgeKind = "critiques"       // questions
	DerivesFrom    EdgeKind = "derives_from"    // rests on
	ToolInvocation EdgeKind = "tool_invocation" // is the result of
	Revises        EdgeKind = "revises"         // supersedes
	PartOf         EdgeKind = "part_of"         // was split from
	Resolves       EdgeKind = "resolves"        // is the outcome of
	Compares       EdgeKind = "compares"        // is a comparison of
)

// Edge points from the node that holds it to an older node.
type Edge struct {
	Kind EdgeKind `json:"kind"`
	// To is a node's ID. It means the version that was current when the edge
	// was appended.
	To string `json:"to"`
	// Session is set when the older node is in another session.
	Session string `json:"session,omitempty"`
}

// Node is one statement. It must not be changed once appended: stores and
// graphs share it.
type Node struct {
	// ID names the node within its session, across vocabularies. Adding an ID
	// again replaces the node.
	ID         string     `json:"id"`
	Role       Role       `json:"role"`
	Vocabulary Vocabulary `json:"vocabulary"`
	// Kind is the node's type in its vocabulary, such as "hypothesis".
	Kind       string   `json:"kind,omitempty"`
	Author     Author   `json:"author,omitempty"`
	Text       string   `json:"text,omitempty"`
	Confidence *float64 `json:"confidence,omitempty"`
	Stance     Stance   `json:"stance,omitempty"`
	Edges      []Edge   `json:"edges,omitempty"`
	// Payload is the JSON of a type that Vocabulary and Kind choose.
	Payload json.RawMessage `json:"payload,omitempty"`
}

// Note is a fact about a session that is no part of the argument, such as its
// title, a setting or a declared branch.
type Note struct {
	Vocabulary Vocabulary      `json:"vocabulary"`
	Kind       string          `json:"kind"`
	Text       string          `json:"text,omitempty"`
	Payload    json.RawMessage `json:"payload,omitempty"`
}
