package checks

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Rule is a team's own lead, read by [LoadRules].
type Rule struct {
	ID         string
	Paths      []string // globs
	Query      string   // empty for every changed function
	Hypothesis string
	Reproduce  string
	// Blocking makes its leads fail a review.
	Blocking bool
	// File and Line say where the rule is written.
	File string
	Line int

	queryLine int
	compiled  map[*lang.Language]func() (*syntax.Query, error)
}

// A rule is as specific as its author made it, so only a query earns a place
// among the better leads.
const queryRuleRank, functionRuleRank = 0.6, 0.25

// Check presents the rule as a check.
func (r Rule) Check() *Check {
	doc := "A rule of this repository, for " + strings.Join(r.Paths, ", ") + ".\nIt is written in " + r.File + "."
	check := &Check{ID: r.ID, Kind: packets.Lead, Summary: r.Hypothesis, Doc: doc, AnyText: true, Tests: true, rule: true}
	check.Rank, check.Run = functionRuleRank, r.reportFunctions
	if r.Query != "" {
		check.Rank, check.Run = queryRuleRank, r.reportMatches
	}
	return check
}

func (r Rule) covers(path string) bool {
	return slices.ContainsFunc(r.Paths, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) })
}

// Validate compiles the query, which loading leaves undone because it is slow.
// It must fit at least one language that the rule's paths can name.
func (r Rule) Validate() error { return r.validate(nil) }

func (r Rule) validate(first *lang.Language) error {
	if r.Query == "" {
		return nil
	}
	var worst *syntax.QueryError
	var worstIn *lang.Language
	for _, language := range append([]*lang.Language{first}, lang.All()...) {
		if r.compiled[language] == nil {
			continue
		}
		query, err := r.compiled[language]()
		if err == nil && len(query.Captures()) == 0 {
			return fmt.Errorf("%s:%d: the query captures nothing; put @site after the node to report", r.File, r.queryLine)
		}
		var fault *syntax.QueryError
		if !errors.As(err, &fault) {
			return err
		}
		// The grammar that got furthest is the likeliest to be the one meant.
		if worst == nil || fault.Line > worst.Line {
			worst, worstIn = fault, language
		}
	}
	return fmt.Errorf("%s:%d: query for %s: %w", r.File, r.queryLine+worst.Line-1, worstIn, worst)
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[A-Za-z_][\w.-]*\}`) })

// fill puts the function's name and the captures' text into a template. Other
// text in braces, such as a route's {id}, stays as written.
func fill(template string, function *syntax.Function, match syntax.Match) string {
	return placeholder().ReplaceAllStringFunc(template, func(found string) string {
		name := strings.Trim(found, "{}")
		if n := match.Node(name); n.Ok() {
			return strings.Trim(code.Show(n), "`")
		}
		if name != "function" {
			return found
		}
		if function == nil {
			return "this code"
		}
		return cmp.Or(function.Qualified, "this function")
	})
}

func (r Rule) finding(function *syntax.Function, match syntax.Match) Finding {
	return Finding{
		Hypothesis: fill(r.Hypothesis, function, match),
		Reproduce:  fill(cmp.Or(r.Reproduce, "Run {function} and compare what it does with the rule "+r.ID+"."), function, match),
	}
}

func (r Rule) reportMatches(p *Pass) {
	for _, file := range p.Files {
		if file.New.Tree == nil {
			continue
		}
		seen := map[syntax.Node]bool{}
		for _, match := range file.matches[r.ID] {
			site := match.Node("site")
			if !site.Ok() {
				site = slices.MaxFunc(match, func(a, b syntax.Capture) int { return len(a.Node.Text()) - len(b.Node.Text()) }).Node
			}
			if !seen[site] && file.touches(Span(site)) {
				seen[site] = true
				finding := r.finding(file.New.Tree.Outline().Around(site), match)
				finding.Node = site
				p.Report(file, finding)
			}
		}
	}
}

// touches reports whether the change added a line of r, or removed one within it.
func (f *File) touches(r collect.Range) bool {
	return f.New.Changed(r) || r.Len() > 1 && slices.ContainsFunc(f.Hunks, func(h collect.Hunk) bool { return h.After.Overlaps(r) })
}

// reportFunctions raises the rule at each changed function or, in a file with
// no tree, at each window.
func (r Rule) reportFunctions(p *Pass) {
	for _, file := range p.Files {
		if file.Kind == collect.Deleted || !r.covers(file.Path) {
			continue
		}
		for _, e := range file.edits() {
			if e.Function != nil {
				finding := r.finding(e.Function, nil)
				line := e.Function.Node.Slot(lang.Name, lang.Parameters, lang.OnlyParameter, lang.Body).Line()
				finding.Range, finding.function = collect.Range{Start: line, End: line}, e.Function
				p.Report(file, finding)
			}
		}
		if file.New.Tree == nil {
			for _, window := range file.windows(nil) {
				finding := r.finding(nil, nil)
				finding.Range = window.Range
				p.Report(file, finding)
			}
		}
	}
}

// search runs the rules' queries. It comes before any other use of the file's
// tree, so that they share one parse.
func (f *File) search(cache *syntax.Cache, rules []Rule) error {
	var ids []string
	var queries []*syntax.Query
	for _, rule := range rules {
		if rule.compiled[f.Language] == nil || f.Kind == collect.Deleted || !rule.covers(f.Path) {
			continue
		}
		if err := rule.validate(f.Language); err != nil {
			return err
		}
		if query, err := rule.compiled[f.Language](); err == nil {
			ids, queries = append(ids, rule.ID), append(queries, query)
		}
	}
	if len(queries) == 0 {
		return nil
	}
	var spans []syntax.Lines
	for _, h := range f.Hunks {
		spans = append(spans, syntax.Lines{Start: min(h.After.Start, h.After.End), End: max(h.After.Start, h.After.End)})
	}
	// A file that does not parse is noted by the parse that follows.
	found, _ := cache.Search(f.Path, f.After, queries, spans)
	f.matches = map[string][]syntax.Match{}
	for i, matches := range found {
		f.matches[ids[i]] = matches
	}
	return nil
}
