package xref

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// Claim is what a proof says of one use: that the name is not there, is hidden,
// or is called in a way that does not fit.
type Claim struct {
	Use
	// Value is what the use resolves to.
	Value Value
	// Word is the name as its definition spells it, or would.
	Word string
	// Break is what is missing or hidden. It is nil for a call that does not fit.
	Break *Break
	// New says that the change wrote the use. Nothing in the baseline then shows
	// that the name was ever the repository's.
	New    bool
	Change []collect.File
}

// Works is the answer that the code is probably right as it stands, so that the
// use is not even a lead.
const Works = "it probably works"

// Absent reports whether the claim is that something is not there.
func (c *Claim) Absent() bool { return c.Break != nil && c.Value.Kind != Definition }

// OfModule reports whether it is a whole module that is not there.
func (c *Claim) OfModule() bool { return c.Absent() && c.Break.IsModule() }

// OfMember reports whether the name is looked up in a type or an object.
func (c *Claim) OfMember() bool { return c.Value.On != nil && len(c.Value.On.Defs) > 0 }

// Bare reports whether the use is a name that no scope around it declares.
func (c *Claim) Bare() bool {
	return c.Absent() && c.Expr.Op == syntax.NameOp && visibleDecls(c.Source, c.Expr) == nil
}

// Home is the file that lacks or declares the name, where one file does.
func (c *Claim) Home() string {
	switch {
	case c.Value.Kind == Definition:
		return c.Value.Defs[0].Source.Path
	case c.OfMember():
		return c.Value.On.Defs[0].Source.Path
	case len(c.Value.Gaps) > 0 && !c.Bare():
		return c.Value.Gaps[0].Home
	}
	return c.Source.Path
}

// certify asks whether the world is closed around a claim: that the name has one
// candidate, that every file and type on the way is known, and that nothing
// dynamic is in reach. Every proof about names passes through here. It returns
// the use with a doubt for any way in which it is not, or excused.
func (q *Query) certify(c Claim) Use {
	why := q.Ask(&c, (*Query).misread, c.Source.resolver.Opens, (*Query).unseenSupplier,
		(*Query).otherCallee, (*Query).otherReceiver, (*Query).rivalSupplier, (*Query).widened, (*Query).rewired)
	c.Excused, c.Doubt = c.Excused || why == Works, cmp.Or(c.Doubt, c.Value.Doubt, why)
	return c.Use
}

// Ask puts questions about a claim, in order. It returns [Works] as soon as one
// does, and otherwise the first doubt.
func (q *Query) Ask(c *Claim, questions ...func(*Query, *Claim) string) (doubt string) {
	for _, question := range questions {
		q.steps = 0
		why := question(q, c)
		if why == Works {
			return Works
		}
		doubt = cmp.Or(doubt, why)
	}
	return doubt
}

// maxCertified is how many uses of one name are weighed. The rest keep a doubt.
const maxCertified = 200

// certifyAll weighs the uses of one name, and returns those that are not excused,
// with the certain ones first. claim may reject a use.
func (q *Query) certifyAll(uses []Use, claim func(Use) (Claim, bool)) (kept []Use) {
	for i, use := range uses {
		if i >= maxCertified {
			use.Doubt = cmp.Or(use.Doubt, "there are too many uses to weigh them all")
		} else if c, ok := claim(use); ok {
			use = q.certify(c)
		} else {
			continue
		}
		if !use.Excused {
			kept = append(kept, use)
		}
	}
	slices.SortStableFunc(kept, func(a, b Use) int { return compareBools(a.Doubt != "", b.Doubt != "") })
	return kept
}

// provingQuery returns a query that spares no file.
func (x *Index) provingQuery(ctx context.Context, files []collect.File) *Query {
	q := x.newQuery(ctx, brokenBudget, pathsOf(files)...)
	q.Thorough = true
	return q
}

// Unbuilt reports whether the file at p may be no part of any build, so that
// nothing about it is proven.
func (x *Index) Unbuilt(ctx context.Context, p string) bool {
	r := x.resolverOf(p)
	return r != nil && r.Unbuilt(x.provingQuery(ctx, nil), p)
}

// misread looks for text that the language reads otherwise than its grammar does.
func (q *Query) misread(c *Claim) string {
	if utf8.RuneCountInString(c.Word) != len(c.Word) {
		return "the name may be spelt with other characters that count as the same"
	}
	if !q.Exists(c.Home()) {
		return ""
	}
	if text, _ := q.Text(c.Home()); strings.Count(text, "\r") > strings.Count(text, "\r\n") { // an unreadable file has its own doubt
		return c.Home() + " has lines that end in a bare carriage return"
	}
	return ""
}

// Naming lists the files of c's language that hold word, nearest first. all says
// that none was left out.
func (q *Query) Naming(c *Claim, word string) (paths []string, all bool) {
	return q.sought(c.Source, word, 0)
}

// sought lists the files of the language of s in which word occurs as needs says.
func (q *Query) sought(s *Source, word string, needs occurrence) (paths []string, all bool) {
	q.seek(&probe{name: word, resolver: s.resolver, from: s.Path, needs: needs})
	found := q.searched[searchKey{s.resolver, word, needs}]
	return found.paths, found.all
}

type searchKey struct {
	resolver Resolver
	word     string
	needs    occurrence
}

type searchResult struct {
	paths []string
	all   bool
}

// seek runs, in one scan, those of the probes that have not run yet.
func (q *Query) seek(probes ...*probe) {
	var fresh []*probe
	for _, p := range probes {
		key := searchKey{p.resolver, p.name, p.needs}
		if _, known := q.searched[key]; !known && p.name != "" {
			q.searched[key], fresh = searchResult{}, append(fresh, p)
		}
	}
	complete := q.scan(fresh, false)
	for _, p := range fresh {
		found := searchResult{all: complete && p.total == len(p.hits)}
		for _, h := range p.hits {
			found.paths = append(found.paths, h.path)
		}
		q.searched[searchKey{p.resolver, p.name, p.needs}] = found
	}
}

// Holding returns the first file of the whole tree that pick accepts and whose
// text passes test, or "". key names the question, so that it is asked once.
func (q *Query) Holding(key string, pick func(path string) bool, test func(text string) bool) string {
	if found, known := q.holders[key]; known {
		return found
	}
	q.holders[key] = ""
	for _, p := range q.Tree.Paths() {
		if !pick(p) || lang.IsFixture(p) {
			continue
		}
		if text, err := q.Text(p); err == nil && test(text) {
			q.holders[key] = p
			break
		}
	}
	return q.holders[key]
}

// visibleDecls returns the declarations that the name e means in its own file.
func visibleDecls(s *Source, e *syntax.Expr) []*syntax.Decl {
	for scope := s.Symbols.ScopeAt(e.Node); scope != nil; scope = scope.Parent {
		if decls := Visible(scope.Lookup(e.Name), e); len(decls) > 0 && (scope.Kind != syntax.MemberScope || scope.Owner.Kind == syntax.ModuleDecl) {
			return decls
		}
	}
	return nil
}

// Occurrences returns the node at each place where word stands in s.
func (s *Source) Occurrences(word string) (nodes []syntax.Node) {
	for at := range WordOffsets(s.File.Text, word) {
		nodes = append(nodes, s.File.NodeAt(at, at+len(word)))
	}
	return nodes
}

// ContainsAny reports whether text holds any of the parts.
func ContainsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// Declares reports whether a scope of s declares the name e.
func Declares(s *Source, e *syntax.Expr) bool { return visibleDecls(s, e) != nil }
