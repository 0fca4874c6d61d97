package viewer

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tracecheck/tracecheck/reasoning"
)

// Draw returns the page of a session, which its owner knows by name. It shows
// the current version of every node, whichever vocabulary wrote it. elsewhere
// holds the outcomes that its decisions got in other runs.
func Draw(s *reasoning.Session, name string, elsewhere ...Outcome) Page {
	page := Page{Title: "Session " + name, SessionID: name, Revision: Revision(s)}
	statuses, outcomes := s.Statuses(), slices.Clone(elsewhere)
	for _, v := range s.Vertices() {
		if v.Role == reasoning.Outcome && v.Vocabulary == reasoning.Review {
			outcomes = append(outcomes, payload[Outcome](v))
		}
	}
	slices.SortStableFunc(outcomes, func(a, b Outcome) int { return a.RecordedAt.Compare(b.RecordedAt) })
	earlier := earlierChoices(&s.Graph, page.Revision)
	for _, v := range s.Vertices() {
		if v.ReplacedBy != nil || v.ID == ApprovalID {
			continue
		}
		n := Node{
			ID: pageID(&s.Graph, v), Type: cmp.Or(v.Kind, string(v.Role)), Text: v.Text,
			Status: string(statuses[v]), Confidence: v.Confidence,
		}
		if v.Vocabulary == reasoning.Review {
			describeReview(&n, v, name, outcomes)
		} else {
			describeAgent(&n, v)
			if vote, ok := earlier[n.ID]; ok && n.Vote != nil && v.Seq < s.Vertex(ApprovalID).Seq {
				n.Vote, n.Outcome = &vote, strings.TrimSpace("A person "+vote.Earlier+" this. "+vote.Reason)
			}
		}
		page.Nodes = append(page.Nodes, n)
		for _, l := range direct(v) {
			page.Links = append(page.Links, Link{pageID(&s.Graph, l.Vertex), n.ID, string(l.Kind)})
		}
	}
	if notes := s.Notes(); s.Origin() == reasoning.Review && len(notes) > 0 {
		page.Title, page.Summary = notes[0].Text, notes[0].Kind+" "+name
		if notes[0].Kind == "review" || notes[0].Kind == "verification" {
			summarise(&page, notes[0])
		}
	}
	return page
}

// earlierChoices returns what the latest approval said of each node. An approval
// lapses when the session changes, but a rejection stands until its node does.
func earlierChoices(g *reasoning.Graph, revision string) map[string]Vote {
	votes, r := map[string]Vote{}, Latest(g)
	if r == nil {
		return votes
	}
	for _, id := range r.ApprovedNodes {
		if r.Revision == revision {
			votes[id] = Vote{Earlier: approved}
		}
	}
	for _, rejection := range r.Rejections {
		votes[rejection.NodeID] = Vote{Earlier: rejected, Reason: rejection.Feedback}
	}
	return votes
}

// pageID is the id that an atom's author knows it by, and any other node's own.
func pageID(g *reasoning.Graph, v *reasoning.Vertex) string {
	if id, ok := strings.CutPrefix(v.ID, "a:"); ok && v.Vocabulary == reasoning.Atoms && (g.Vertex(id) == nil || id == ApprovalID) {
		return id
	}
	return v.ID
}

// direct returns a node's links. A review links each judgment to all that it
// saw, so there those that a neighbour already has are left out.
func direct(v *reasoning.Vertex) []reasoning.Link {
	if v.Vocabulary != reasoning.Review {
		return v.Out
	}
	implied := map[*reasoning.Vertex]bool{}
	for _, l := range v.Out {
		for _, further := range l.Vertex.Out {
			implied[further.Vertex] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(v.Out), func(l reasoning.Link) bool { return implied[l.Vertex] })
}

// describeAgent fills in an atom or a thought.
func describeAgent(n *Node, v *reasoning.Vertex) {
	if v.Vocabulary != reasoning.Atoms {
		n.Vote = &Vote{}
		return
	}
	if v.Kind == "contraction" {
		return
	}
	n.Label, n.Vote = n.ID, &Vote{}
	atom := payload[struct {
		Depth    float64
		Verified bool `json:"isVerified"`
	}](v)
	n.fact("depth", strconv.FormatFloat(atom.Depth, 'f', -1, 64))
	if v.Stance == reasoning.Refutes {
		n.fact("stance", "refutes")
	}
	if n.Status == string(reasoning.Supported) || n.Status == string(reasoning.Open) && atom.Verified {
		n.Status = "verified"
	}
	for _, l := range v.In {
		if l.Kind == reasoning.Verifies && l.Vertex.Kind == "contraction" && l.Vertex.Active() {
			n.Confidence = l.Vertex.Confidence
		}
	}
}

// fact adds a row to the side panel, unless it would be empty.
func (n *Node) fact(name, value string) {
	if value != "" {
		n.Facts = append(n.Facts, Fact{name, value})
	}
}

// payload gives the fields of T that a node's payload has.
func payload[T any](v *reasoning.Vertex) (fields T) {
	_ = json.Unmarshal(v.Payload, &fields) // a node without them is still worth drawing
	return fields
}
