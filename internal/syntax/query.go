package syntax

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	sitter "github.com/smacker/go-tree-sitter"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// Query is a compiled tree-sitter query for one language. It is safe for
// concurrent use, and its C memory is freed with it.
type Query struct {
	language   *lang.Language
	source     string
	variants   sync.Map // of *lang.Language to *Query
	compiled   *sitter.Query
	captures   []string      // by capture id
	predicates [][]predicate // by pattern
}

// QueryError is a fault in a query's text.
type QueryError struct {
	Line    int // from 1
	Message string
}

func (e *QueryError) Error() string { return e.Message }

// predicate holds for a match when test accepts every node of one capture.
type predicate struct {
	capture string
	test    func(text string, match Match) bool
	negated bool
}

// Capture is a node that a query named.
type Capture struct {
	Name string
	Node Node
}

// Match is what one pattern captured at one place.
type Match []Capture

// Node returns the first node captured under name.
func (m Match) Node(name string) Node {
	for _, c := range m {
		if c.Name == name {
			return c.Node
		}
	}
	return Node{}
}

// NewQuery compiles a query, which takes up to 30 ms. It knows the predicates
// #eq?, #match? and #any-of?, and their #not- forms. An error is a [QueryError].
func NewQuery(language *lang.Language, source string) (*Query, error) {
	compiled, err := sitter.NewQuery([]byte(source), grammarOf(language).language)
	if err != nil {
		return nil, queryError(source, err)
	}
	q := &Query{language: language, source: source, compiled: compiled}
	for id := range compiled.CaptureCount() {
		q.captures = append(q.captures, compiled.CaptureNameForId(id))
	}
	q.predicates = make([][]predicate, compiled.PatternCount())
	for pattern := range compiled.PatternCount() {
		for _, steps := range compiled.PredicatesForPattern(pattern) {
			name := compiled.StringValueForId(steps[0].ValueId)
			p, err := q.predicate(name, steps[1:len(steps)-1])
			if err != nil {
				at := max(0, strings.Index(source, "#"+name))
				return nil, &QueryError{1 + strings.Count(source[:at], "\n"), fmt.Sprintf("#%s %v", name, err)}
			}
			q.predicates[pattern] = append(q.predicates[pattern], p)
		}
	}
	return q, nil
}

// in returns q as it is for a file's language, which may be a variant of q's own, or nil.
func (q *Query) in(language *lang.Language) *Query {
	if q.language == language {
		return q
	}
	variant, ok := q.variants.Load(language)
	if !ok {
		variant, _ = NewQuery(language, q.source) // one that does not fit matches nothing
		q.variants.Store(language, variant)
	}
	return variant.(*Query)
}

// Captures lists the names that the query captures. Callers must not modify it.
func (q *Query) Captures() []string { return q.captures }

func queryError(source string, err error) *QueryError {
	var fault *sitter.QueryError
	if !errors.As(err, &fault) {
		return &QueryError{1, err.Error()}
	}
	at := min(int(fault.Offset), len(strings.TrimRight(source, " \n")))
	what := "bad syntax"
	switch fault.Type {
	case sitter.QueryErrorNodeType:
		what = "unknown node type"
	case sitter.QueryErrorField:
		what = "unknown field"
	case sitter.QueryErrorCapture:
		what = "unknown capture"
	case sitter.QueryErrorStructure:
		what = "a pattern that can never match"
	}
	where := "at the end"
	if rest, _, _ := strings.Cut(source[at:], "\n"); rest != "" {
		where = fmt.Sprintf("at %.30q", rest)
	}
	return &QueryError{1 + strings.Count(source[:at], "\n"), what + " " + where}
}

// predicate compiles a predicate once. The binding's own filter would compile
// each regular expression again for every match.
func (q *Query) predicate(name string, arguments []sitter.QueryPredicateStep) (predicate, error) {
	name, negated := strings.CutPrefix(name, "not-")
	if name != "eq?" && name != "match?" && name != "any-of?" {
		return predicate{}, errors.New("is not supported: use #eq?, #match?, #any-of? or a #not- form")
	}
	if len(arguments) < 2 || arguments[0].Type != sitter.QueryPredicateStepTypeCapture {
		return predicate{}, errors.New("needs a capture and a value")
	}
	p := predicate{capture: q.captures[arguments[0].ValueId], negated: negated}
	if name == "eq?" && arguments[1].Type == sitter.QueryPredicateStepTypeCapture {
		other := q.captures[arguments[1].ValueId]
		p.test = func(text string, m Match) bool { return text == m.Node(other).Text() }
		return p, nil
	}
	var values []string
	for _, argument := range arguments[1:] {
		if argument.Type != sitter.QueryPredicateStepTypeString {
			return predicate{}, errors.New("needs quoted text after its capture")
		}
		values = append(values, q.compiled.StringValueForId(argument.ValueId))
	}
	p.test = func(text string, _ Match) bool { return slices.Contains(values, text) }
	if name == "match?" {
		pattern, err := regexp.Compile(values[0])
		if err != nil {
			return predicate{}, fmt.Errorf("has a bad pattern: %w", err)
		}
		p.test = func(text string, _ Match) bool { return pattern.MatchString(text) }
	}
	return p, nil
}

// Lines is an inclusive span of lines, from 1.
type Lines struct{ Start, End int }

// Search returns, for each query, its matches that touch one of the spans. The
// queries must be for the file's language. They need the C tree, so a search
// that comes before the file's first [Cache.Parse] saves parsing it again.
func (c *Cache) Search(path, text string, queries []*Query, spans []Lines) ([][]Match, error) {
	var found [][]Match
	search := func(file *File, root *sitter.Node) {
		found = make([][]Match, len(queries))
		for i, q := range queries {
			if q = q.in(file.Language); q != nil {
				found[i] = q.run(file, root, spans)
			}
		}
	}
	file, err := c.load(lang.Of(path), text, parseOptions{inspect: search})
	if err == nil && found == nil {
		_, err = parse(lang.Of(path), text, parseOptions{inspect: func(_ *File, root *sitter.Node) { search(file, root) }})
	}
	return found, err
}

func (q *Query) run(file *File, root *sitter.Node, spans []Lines) (matches []Match) {
	cursor := sitter.NewQueryCursor()
	defer cursor.Close()
	seen := map[string]bool{} // a match may touch several spans
	for _, span := range spans {
		cursor.SetPointRange(sitter.Point{Row: uint32(max(span.Start-1, 0))}, sitter.Point{Row: uint32(max(span.End, 1))})
		cursor.Exec(q.compiled, root)
		for raw, ok := cursor.NextMatch(); ok; raw, ok = cursor.NextMatch() {
			var match Match
			key := fmt.Append(nil, raw.PatternIndex)
			for _, c := range raw.Captures {
				node := file.copyOf(c.Node)
				match = append(match, Capture{q.captures[c.Index], node})
				key = fmt.Append(key, " ", node.index)
			}
			if len(match) > 0 && !seen[string(key)] && holds(q.predicates[raw.PatternIndex], match) {
				seen[string(key)] = true
				matches = append(matches, match)
			}
		}
	}
	return matches
}

func holds(predicates []predicate, match Match) bool {
	for _, p := range predicates {
		for _, c := range match {
			if c.Name == p.capture && p.test(c.Node.Text(), match) == p.negated {
				return false
			}
		}
	}
	return true
}

// copyOf finds the flat node that was copied from a C one.
func (f *File) copyOf(original *sitter.Node) Node {
	start, end, symbol := int32(original.StartByte()), int32(original.EndByte()), uint16(original.Symbol())
	if d := f.NodeAt(int(start), int(end)).foldAround(); d != nil && f.fold == nil && int(end-start) < len(d.block.Text()) {
		return d.open().copyOf(original)
	}
	first, _ := slices.BinarySearchFunc(f.nodes, start, func(r record, start int32) int { return int(r.start - start) })
	for i := first; i < len(f.nodes) && f.nodes[i].start == start; i++ {
		if f.nodes[i].end == end && f.nodes[i].symbol == symbol {
			return Node{f, int32(i)}
		}
	}
	return f.NodeAt(int(start), int(end))
}
