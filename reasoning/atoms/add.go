package atoms

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/reasoning"
)

// An Atom is one step of reasoning. ID, Content and Type are required.
type Atom struct {
	// ID names the atom in its session. Sending it again replaces the atom.
	ID      string `json:"atomId"`
	Content string `json:"content"`
	// Type is premise, reasoning, hypothesis, verification or conclusion.
	Type         string   `json:"atomType"`
	Dependencies []string `json:"dependencies,omitempty"`
	// Confidence is from 0 to 1, and 0.7 if nil.
	Confidence *float64 `json:"confidence,omitempty"`
	// Verified, on a verification, also verifies its dependencies.
	Verified bool `json:"isVerified,omitempty"`
	// Refutes, on a verification, lists the atoms that it shows to be wrong.
	// Such a verification verifies none of its dependencies.
	Refutes []string `json:"refutes,omitempty"`
	// Depth is one more than the deepest dependency's if nil.
	Depth *float64 `json:"depth,omitempty"`
	// Viz asks for a page of the session.
	Viz bool `json:"viz,omitempty"`
	// Session is a name or a trace id. If empty it is the active session.
	Session string `json:"sessionId,omitempty"`
}

// Fast adds an atom under the shallow depth limit. A hypothesis of confidence
// 0.8 or more draws a conclusion at once. A refused atom stores nothing.
func (e *Engine) Fast(ctx context.Context, owner string, a Atom) (*Reply, error) {
	return e.add(ctx, owner, a, true)
}

// Full adds an atom under the deep limit, as a sub-atom if a decomposition is
// open. A refused atom stores nothing.
func (e *Engine) Full(ctx context.Context, owner string, a Atom) (*Reply, error) {
	return e.add(ctx, owner, a, false)
}

func (e *Engine) add(ctx context.Context, owner string, in Atom, fast bool) (*Reply, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	in.Content = secrets.Screen(in.Content).String()
	c, err := e.enter(ctx, owner)
	if err != nil {
		return nil, err
	}
	defer c.mu.Unlock()

	s, err := c.find(ctx, in.Session)
	if err != nil {
		return nil, err
	}
	isNew := s == nil || in.Session == "" && s.completed && len(in.Dependencies)+len(in.Refutes) == 0
	if isNew {
		if s, err = c.fresh(ctx, in.Session); err != nil {
			return nil, err
		}
	}
	node, err := s.node(in, fast)
	if err == nil && isNew {
		err = c.admit(ctx, s)
	}
	if err == nil {
		err = s.append(ctx, reasoning.Add(node))
	}
	if err != nil {
		return nil, err
	}
	if in.Session == "" {
		c.active = s
	}

	a := s.slots[in.ID].current
	drawn, err := s.settle(ctx, a, fast)
	if err != nil {
		return nil, err
	}
	end := s.termination(c.limit(fast))
	if end.ShouldTerminate && !s.completed {
		err = s.append(ctx, note(noteCompleted, "", nil))
	} else if !end.ShouldTerminate && s.completed && len(in.Refutes) > 0 {
		err = s.append(ctx, note(noteReopened, "", nil))
	}
	if err != nil {
		return nil, err
	}
	reply := s.reply(a, end, fast)
	reply.DrawnConclusions = drawn
	if e.opts.Viz == "always" || e.opts.Viz == "auto" && in.Viz {
		reply.Viz = c.draw(s)
	}
	return reply, nil
}

// check refuses an atom that is wrong whatever its session holds.
func (a Atom) check() error {
	switch {
	case a.ID == "":
		return errors.New("atomId: is required")
	case a.Content == "":
		return errors.New("content: is required")
	case len(a.Content) > maxContent:
		return fmt.Errorf("content: is over the limit of %d bytes; split it into several atoms", maxContent)
	case !slices.Contains(types, a.Type):
		return fmt.Errorf("atomType: must be one of %s", strings.Join(types, ", "))
	case a.Confidence != nil && !(*a.Confidence >= 0 && *a.Confidence <= 1):
		return fmt.Errorf("confidence: must be from 0 to 1, not %v (95%% is 0.95)", *a.Confidence)
	case a.Depth != nil && !(*a.Depth >= 0 && *a.Depth <= math.MaxInt32):
		return fmt.Errorf("depth: must be from 0 to %d, or left out", math.MaxInt32)
	case len(a.Dependencies)+len(a.Refutes) > maxDependencies:
		return fmt.Errorf("dependencies: is over the limit of %d ids", maxDependencies)
	case len(a.Refutes) > 0 && a.Type != verification:
		return errors.New("refutes: only a verification can refute")
	}
	return checkName("atomId", a.ID)
}

// checkName refuses a name that cannot be stored as it is. Redacting it could
// make two names one.
func checkName(field, name string) error {
	if len(name) > maxName {
		return fmt.Errorf("%s: is over the limit of %d bytes", field, maxName)
	}
	if secrets.Screen(name).Redacted() {
		return fmt.Errorf("%s: looks like a secret; choose another", field)
	}
	return nil
}

// lookUp returns the current atom that a field names.
func (s *session) lookUp(field, id string) (*atom, error) {
	if slot := s.slots[id]; slot != nil {
		return slot.current, nil
	}
	if err := checkName(field, id); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%s: session %q has no atom %q; add it first, or pass the sessionId that holds it", field, s.id, id)
}

// node returns the node that stores an atom, or the reason that it is refused.
func (s *session) node(in Atom, fast bool) (reasoning.Node, error) {
	if err := s.checkRoom(); err != nil {
		return reasoning.Node{}, err
	}
	if taken := s.slots[in.ID]; taken != nil && (!taken.current.own() || s.foreign(taken.current.Vertex)) {
		return reasoning.Node{}, fmt.Errorf("atomId: %q is a node of the trace that this client did not add, and cannot be replaced; choose another id", in.ID)
	}
	n := newNode(in.ID, in.Type, in.Content, defaultConfidence)
	if in.Confidence != nil {
		*n.Confidence = *in.Confidence
	}
	if len(in.Refutes) > 0 {
		n.Stance = reasoning.Refutes
	} else if in.Type == verification && in.Verified {
		n.Stance = reasoning.Supports
	}

	p := payload{Verified: in.Verified}
	var listed []*atom
	for i, id := range slices.Concat(in.Refutes, in.Dependencies) {
		field, kind := "dependencies", reasoning.DerivesFrom
		if i < len(in.Refutes) {
			field, kind = "refutes", reasoning.Verifies
		} else if in.Type == verification && len(in.Refutes) == 0 {
			kind = reasoning.Verifies
		}
		older, err := s.lookUp(field, id)
		if err != nil {
			return reasoning.Node{}, err
		}
		if id == in.ID {
			return reasoning.Node{}, fmt.Errorf("%s: atom %q cannot list itself", field, id)
		}
		if !slices.Contains(listed, older) {
			listed = append(listed, older)
			n.Edges = append(n.Edges, reasoning.Edge{Kind: kind, To: older.ID})
			p.Depth = max(p.Depth, older.Depth+1)
		}
	}
	if n.Stance == reasoning.Supports {
		for _, h := range s.reachedThrough(listed) {
			n.Edges = append(n.Edges, reasoning.Edge{Kind: reasoning.Verifies, To: h.ID})
			p.Indirect++
		}
	}
	if in.Depth != nil {
		p.Depth = *in.Depth
	}
	if d := s.enclosing(in.ID); d != nil && !fast {
		p.Decomposition, p.Depth = d.id, s.slots[d.parent].current.Depth+1
	}
	n.Payload = p.encode()
	return n, nil
}

func newNode(id, kind, text string, confidence float64) reasoning.Node {
	i := slices.Index(types, kind)
	return reasoning.Node{
		ID: idPrefix + id, Role: roles[i], Vocabulary: reasoning.Atoms, Kind: types[i],
		Author: reasoning.ByAgent, Text: text, Confidence: &confidence,
	}
}

// reachedThrough returns the hypotheses that the verifications among some
// atoms test. Verifying a verification verifies those too, unless they are refuted.
func (s *session) reachedThrough(listed []*atom) (reached []*atom) {
	seen := map[*atom]bool{}
	for _, a := range listed {
		seen[a] = true
	}
	for _, a := range listed {
		if !a.own() || a.Kind != verification || a.Stance == reasoning.Refutes {
			continue
		}
		for _, h := range s.listedBy(a) {
			if h.Role == reasoning.Claim && !h.refuted && !seen[h] {
				seen[h], reached = true, append(reached, h)
			}
		}
	}
	return reached
}

// listedBy returns the current versions of an atom's dependencies.
func (v *view) listedBy(a *atom) (found []*atom) {
	for _, link := range a.dependencies() {
		if older := v.atoms[link.Vertex]; older != nil && older.slot != nil {
			found = append(found, older.slot.current)
		}
	}
	return found
}
