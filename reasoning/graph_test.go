package reasoning

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func node(v Vocabulary, id string, edges ...Edge) Record {
	return Add(Node{ID: id, Role: Claim, Vocabulary: v, Edges: edges})
}

func says(role Role, by Author, stance Stance) Record {
	return Add(Node{
		ID: fmt.Sprint(role, by, stance), Role: role, Author: by, Stance: stance,
		Edges: []Edge{{Kind: Verifies, To: "c"}},
	})
}

func ids(vertices []*Vertex) []string {
	var names []string
	for _, v := range vertices {
		names = append(names, v.ID)
	}
	return names
}

func TestStatusOfAClaim(t *testing.T) {
	yes, no := says(Judgment, ByJudge, Supports), says(Judgment, ByJudge, Refutes)
	revision := Add(Node{ID: "r", Author: ByAgent, Edges: []Edge{{Kind: Revises, To: "c"}}})
	for _, tc := range []struct {
		name       string
		vocabulary Vocabulary
		then       []Record
		want       Status
	}{
		{"alone", Review, nil, Open},
		{"no side taken", Review, []Record{says(Judgment, ByJudge, "")}, Open},
		{"judged", Review, []Record{yes}, Supported},
		{"a later round wins", Review, []Record{yes, no}, Refuted},
		{"judgment retracted", Review, []Record{yes, Retract(yes.Node.ID)}, Open},
		{"agent disagrees", Review, []Record{says(Judgment, ByAgent, Refutes), yes}, Contested},
		{"agent cannot decide a review", Review, []Record{says(Judgment, ByAgent, Supports)}, Open},
		{"agent decides its own", Thoughts, []Record{says(Outcome, ByAgent, Refutes)}, Refuted},
		{"agent's outcome", Review, []Record{yes, says(Outcome, ByAgent, Refutes)}, Supported},
		{"person's outcome", Review, []Record{says(Outcome, ByPerson, Refutes), yes}, Refuted},
		{"retracted", Thoughts, []Record{yes, Retract("c")}, Retracted},
		{"revised", Thoughts, []Record{revision}, Stale},
		{"agent cannot revise a review", Review, []Record{yes, revision}, Supported},
		{"premise retracted", Thoughts, []Record{yes, Retract("e")}, Stale},
		{"premise replaced", Atoms, []Record{node(Atoms, "e")}, Stale},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var g Graph
			g.Apply(node(tc.vocabulary, "e"), node(tc.vocabulary, "c", Edge{Kind: DerivesFrom, To: "e"}))
			g.Apply(tc.then...)
			if got := g.Statuses()[g.Vertex("c")]; got != tc.want {
				t.Errorf("status = %s, want %s", got, tc.want)
			}
		})
	}
}

func TestAncestorsAreTopological(t *testing.T) {
	var g Graph
	g.Apply(node(Atoms, "a"), node(Atoms, "b", Edge{Kind: Sequence, To: "a"}), node(Atoms, "x"),
		node(Atoms, "c", Edge{Kind: DerivesFrom, To: "b"}, Edge{Kind: Compares, To: "x", Session: "other"}))
	got := [][]string{
		ids(g.Ancestors(g.Vertex("c"))), ids(g.Ancestors(g.Vertex("c"), DerivesFrom)),
	}
	if diff := cmp.Diff([][]string{{"a", "b"}, {"b"}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestEveryLinkLeadsToAnOlderVertex(t *testing.T) {
	name := rapid.SampledFrom([]string{"a", "b", "c", "d"})
	vocabulary := rapid.SampledFrom([]Vocabulary{Review, Thoughts, Atoms})
	rapid.Check(t, func(t *rapid.T) {
		var g Graph
		for range 30 {
			switch rapid.IntRange(0, 9).Draw(t, "op") {
			case 0:
				g.Apply(reset(vocabulary.Draw(t, "reset")))
			case 1:
				g.Apply(Retract(name.Draw(t, "target")))
			default:
				g.Apply(node(vocabulary.Draw(t, "vocabulary"), name.Draw(t, "id"), Edge{Kind: DerivesFrom, To: name.Draw(t, "to")}))
			}
		}
		seen := map[*Vertex]bool{}
		for _, v := range g.Vertices() {
			for _, l := range v.Out {
				if !seen[l.Vertex] {
					t.Fatalf("%s points at %s, which is not an older vertex", v.ID, l.Vertex.ID)
				}
			}
			if (v.ReplacedBy == nil) != (g.Vertex(v.ID) == v) {
				t.Fatalf("%s is both current and replaced, or neither", v.ID)
			}
			seen[v] = true
		}
	})
}

func TestTraceIDs(t *testing.T) {
	if id := NewTraceID(); !IsTraceID(id) || id == NewTraceID() {
		t.Errorf("NewTraceID() = %q", id)
	}
	for _, id := range []string{"", "tr-", "tr-0123456x89abcdef", "0123456789abcdef"} {
		if IsTraceID(id) {
			t.Errorf("%q counts as a trace id", id)
		}
	}
}
