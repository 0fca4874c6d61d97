package lattice

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/calibration"
	"github.com/tracecheck/tracecheck/reasoning"
)

// A session is what the records of one session add up to, as thoughts. Only
// fold changes the thoughts, so a live session and a restored one agree.
type session struct {
	options *Options
	view    *view

	history  []*thought // the retained ones that agents added
	given    []*thought // a review's nodes, numbered from 1
	last     *thought
	byID     map[string]*thought
	byNumber map[float64][]*thought
	branches []*branch // oldest first
	declared []string  // branches with no thought yet

	offers     offers
	calibrator calibration.Calibrator
	summaries  []Summary
	arrivals   int
	bytes      int

	// These last only as long as the process.
	quietUntil  [hintKinds]float64
	suspensions suspensions
}

type branch struct {
	id       string
	thoughts []*thought
}

// The kinds of note in this vocabulary.
const (
	branchNote  = "branch"
	summaryNote = "summary"
)

func newSession(o *Options) *session {
	return &session{options: o, view: newView(), byID: map[string]*thought{}, byNumber: map[float64][]*thought{}}
}

// blank returns the session as a reset leaves it: with only a review's nodes.
func (s *session) blank() *session {
	fresh := newSession(s.options)
	for _, t := range s.given {
		fresh.addGiven(t.node)
	}
	return fresh
}

func (s *session) fold(records []reasoning.Record) {
	for _, r := range records {
		switch {
		case r.Op == reasoning.OpAdd && r.Node.Vocabulary == reasoning.Thoughts:
			s.addThought(r.Node)
		case r.Op == reasoning.OpAdd && r.Node.Vocabulary == reasoning.Review:
			s.addGiven(r.Node)
		case r.Op == reasoning.OpRetract && s.byID[r.Target] != nil:
			s.view.remove(s.byID[r.Target])
		case r.Op == reasoning.OpNote && r.Note.Vocabulary == reasoning.Thoughts:
			s.addNote(r.Note)
		case r.Op == reasoning.OpReset && r.Vocabulary == reasoning.Thoughts:
			*s = *s.blank()
		case r.Op == reasoning.OpReset && r.Vocabulary == "":
			*s = *newSession(s.options)
		}
	}
}

func (s *session) addNote(note *reasoning.Note) {
	var summary Summary
	switch {
	case note.Kind == branchNote:
		s.declare(note.Text)
	case note.Kind == summaryNote && json.Unmarshal(note.Payload, &summary) == nil:
		s.summaries = append(s.summaries, summary)
		s.bytes += len(note.Payload)
	}
}

func (s *session) addGiven(node *reasoning.Node) {
	t := &thought{given: true, number: float64(len(s.given) + 1), kind: typeOf(node.Role)}
	if t.kind == hypothesis {
		var finding struct{ ID string }
		_ = json.Unmarshal(node.Payload, &finding) // a claim with none goes by its node's id
		t.hypothesisID = cmp.Or(finding.ID, node.ID)
	}
	if replaced := s.byID[node.ID]; replaced != nil {
		s.view.remove(replaced)
	}
	s.given = append(s.given, t)
	s.enter(t, node)
}

func (s *session) addThought(node *reasoning.Node) {
	var payload struct {
		marks
		offers
	}
	_ = json.Unmarshal(node.Payload, &payload) // a node with a damaged payload still counts
	t := &thought{
		number: payload.Number, kind: typeNamed(node.Kind), quality: payload.Quality,
		hypothesisID: payload.HypothesisID, branchID: payload.BranchID,
		restarts: payload.BranchFrom != 0, isRevision: payload.IsRevision,
		isMerge: len(payload.MergeFrom)+len(payload.MergeBranches) > 0, inHistory: true,
	}
	s.bytes += len(node.Text) + len(node.Payload)
	s.byNumber[t.number] = append(s.byNumber[t.number], t)
	s.enter(t, node)

	if payload.Tools != nil {
		s.offers.Tools = payload.Tools
	}
	if payload.Skills != nil {
		s.offers.Skills = payload.Skills
	}
	if target := t.target; t.result != noResult && target != nil && !target.hasOutcome && !s.options.NoOutcomes {
		target.hasOutcome = true
		if target.confidence != nil {
			s.calibrator.Add(calibration.Sample{Group: typeNames[target.kind], Probability: *target.confidence, True: t.result == confirms})
		}
	}
	s.declare(payload.RegisterBranch)
	if t.restarts && t.branchID != "" {
		s.addToBranch(t)
	}
	if s.history = append(s.history, t); len(s.history) > s.options.MaxHistory {
		oldest := s.history[0]
		s.history, oldest.inHistory = without(s.history, oldest), false
		s.release(oldest)
	}
}

// enter joins t to the view along its node's edges.
func (s *session) enter(t *thought, node *reasoning.Node) {
	s.arrivals++
	t.node, t.seq, t.confidence, t.result = node, s.arrivals, node.Confidence, resultOf(node.Stance)
	var links []link
	for _, edge := range node.Edges {
		kind, known := edgeNamed(edge.Kind)
		peer := s.byID[edge.To]
		if !known || peer == nil || edge.Session != "" {
			continue
		}
		switch {
		case kind == revisesEdge:
			t.revises = peer
		case kind.pointsBack() && (t.kind == verification || t.kind == critique):
			t.target = peer
		}
		if !s.options.NoEdges {
			links = append(links, link{peer, kind})
		}
	}
	s.byID[t.node.ID], s.last = t, t
	s.view.add(t, links)
}

func (s *session) branch(id string) *branch {
	if at := slices.IndexFunc(s.branches, func(b *branch) bool { return b.id == id }); at >= 0 {
		return s.branches[at]
	}
	return nil
}

func (s *session) hasBranch(id string) bool {
	return s.branch(id) != nil || slices.Contains(s.declared, id)
}

func (s *session) branchIDs() []string {
	ids := make([]string, 0, len(s.branches)+len(s.declared))
	for _, b := range s.branches {
		ids = append(ids, b.id)
	}
	return append(ids, s.declared...)
}

func (s *session) declare(id string) {
	if id != "" && !s.hasBranch(id) {
		s.declared = append(s.declared, id)
		s.declared = s.declared[max(0, len(s.declared)-s.options.MaxBranches):]
	}
}

func (s *session) addToBranch(t *thought) {
	b := s.branch(t.branchID)
	if b == nil {
		b = &branch{id: t.branchID}
		s.branches, s.declared = append(s.branches, b), without(s.declared, b.id)
	}
	b.thoughts, t.inBranch = append(b.thoughts, t), true
	s.trim(b, s.options.MaxBranchSize)
	if oldest := s.branches[0]; len(s.branches) > s.options.MaxBranches {
		s.trim(oldest, 0)
		s.branches = without(s.branches, oldest)
	}
}

func (s *session) trim(b *branch, size int) {
	for len(b.thoughts) > size {
		oldest := b.thoughts[0]
		b.thoughts, oldest.inBranch = without(b.thoughts, oldest), false
		s.release(oldest)
	}
}

// release forgets t once neither the history nor a branch holds it.
func (s *session) release(t *thought) {
	if t.inHistory || t.inBranch {
		return
	}
	s.view.remove(t)
	if s.byID[t.node.ID] == t {
		delete(s.byID, t.node.ID)
	}
	if s.byNumber[t.number] = without(s.byNumber[t.number], t); len(s.byNumber[t.number]) == 0 {
		delete(s.byNumber, t.number)
	}
}

// shortID is how much of a decision's id a report shows.
const shortID = 8

// claim finds the one claim of a review that has this node id or decision id.
func (s *session) claim(id string) (found *thought) {
	for _, t := range s.given {
		if t.active && t.kind == hypothesis && (t.node.ID == id || len(id) >= shortID && strings.HasPrefix(t.hypothesisID, id)) {
			if found != nil {
				return nil
			}
			found = t
		}
	}
	return found
}

// Why a number does not resolve.
const (
	dangling  = "dangling"
	ambiguous = "ambiguous"
)

// resolve finds the one retained thought with a number, or says why it cannot.
// A number that no thought has may be that of a review's node.
func (s *session) resolve(number float64) (t *thought, fault string) {
	switch found, at := s.byNumber[number], int(number); {
	case len(found) == 1:
		return found[0], ""
	case len(found) > 1:
		return nil, ambiguous
	case float64(at) == number && at >= 1 && at <= len(s.given):
		return s.given[at-1], ""
	}
	return nil, dangling
}
