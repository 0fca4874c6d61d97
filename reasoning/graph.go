package reasoning

import "slices"

// Vertex is one version of a node, with its place in a [Graph]. Callers only
// read it.
type Vertex struct {
	*Node
	// Seq and Time are those of the record that added it.
	Seq, Time int64
	Retracted bool
	// ReplacedBy is the next version with this ID, if there is one.
	ReplacedBy *Vertex
	// Out leads to older vertices and In to newer ones, each in order of arrival.
	Out, In []Link
}

// Active reports whether v has been neither retracted nor replaced.
func (v *Vertex) Active() bool { return !v.Retracted && v.ReplacedBy == nil }

// Link is an edge as seen from one end. Vertex is the other end.
type Link struct {
	Kind   EdgeKind
	Vertex *Vertex
}

// Graph is the state that a session's records add up to. The zero value is
// empty. It is not safe for concurrent use.
type Graph struct {
	vertices []*Vertex
	current  map[string]*Vertex
	notes    []*Note
	origin   Vocabulary
}

// Apply folds records into g, in time that does not grow with g, except for a
// reset. An edge or a retraction whose target is not in g has no effect, nor
// has an invalid record.
func (g *Graph) Apply(records ...Record) {
	for _, r := range records {
		if r.validate() != nil {
			continue
		}
		switch r.Op {
		case OpAdd:
			g.begin(r.Node.Vocabulary)
			g.add(r)
		case OpNote:
			g.begin(r.Note.Vocabulary)
			g.notes = append(g.notes, r.Note)
		case OpRetract:
			if v := g.current[r.Target]; v != nil {
				v.Retracted = true
			}
		case OpReset:
			g.reset(r.Vocabulary)
		}
	}
}

func (g *Graph) begin(v Vocabulary) {
	if g.current == nil {
		g.current, g.origin = map[string]*Vertex{}, v
	}
}

func (g *Graph) add(r Record) {
	v := &Vertex{Node: r.Node, Seq: r.Seq, Time: r.Time}
	for _, e := range v.Edges {
		if to := g.current[e.To]; to != nil && e.Session == "" {
			v.Out = append(v.Out, Link{e.Kind, to})
			to.In = append(to.In, Link{e.Kind, v})
		}
	}
	if old := g.current[v.ID]; old != nil {
		old.ReplacedBy = v
	}
	g.current[v.ID] = v
	g.vertices = append(g.vertices, v)
}

func (g *Graph) reset(vocabulary Vocabulary) {
	if vocabulary == "" {
		*g = Graph{}
		return
	}
	gone := func(v *Vertex) bool { return v.Vocabulary == vocabulary }
	dangling := func(l Link) bool { return gone(l.Vertex) }
	g.notes = slices.DeleteFunc(slices.Clone(g.notes), func(n *Note) bool { return n.Vocabulary == vocabulary })
	g.vertices = slices.DeleteFunc(slices.Clone(g.vertices), gone)
	clear(g.current)
	for _, v := range g.vertices {
		v.Out, v.In = slices.DeleteFunc(v.Out, dangling), slices.DeleteFunc(v.In, dangling)
		v.ReplacedBy = nil
		if old := g.current[v.ID]; old != nil {
			old.ReplacedBy = v
		}
		g.current[v.ID] = v
	}
}

// Origin returns the vocabulary that began the session: [Review] for a trace,
// and "" for an empty graph.
func (g *Graph) Origin() Vocabulary { return g.origin }

// Vertex returns the current version of a node, or nil.
func (g *Graph) Vertex(id string) *Vertex { return g.current[id] }

// Vertices returns every version of every node in order of arrival, which is
// topological: a vertex follows all that it points at. Callers only read it.
func (g *Graph) Vertices() []*Vertex { return slices.Clip(g.vertices) }

// Notes returns the notes in order of arrival. Callers only read it.
func (g *Graph) Notes() []*Note { return slices.Clip(g.notes) }

// Ancestors returns the vertices that v reaches, in topological order. With
// kinds, it follows only those edges.
func (g *Graph) Ancestors(v *Vertex, kinds ...EdgeKind) []*Vertex {
	seen := map[*Vertex]bool{}
	for queue := []*Vertex{v}; len(queue) > 0; queue = queue[1:] {
		for _, l := range queue[0].Out {
			if !seen[l.Vertex] && (len(kinds) == 0 || slices.Contains(kinds, l.Kind)) {
				seen[l.Vertex] = true
				queue = append(queue, l.Vertex)
			}
		}
	}
	found := make([]*Vertex, 0, len(seen))
	for _, v := range g.vertices {
		if seen[v] {
			found = append(found, v)
		}
	}
	return found
}
