package checks

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/tasks"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
)

// Input is what the checks read.
type Input struct {
	Change *collect.Change
	Cache  *syntax.Cache
	// After indexes Change.After, and is made if nil. It holds the notes on what
	// limited the proofs, and the files that they relied on.
	After *xref.Index
	Rules []Rule
	Tools []Tool
	// Blocking lists the checks whose leads fail a review.
	Blocking []string
	// Only and Skip select checks and rules by id. An empty Only is all of them.
	Only, Skip []string
	// DistrustNewSuppressions lists those that the change added without
	// honouring them.
	DistrustNewSuppressions bool
}

// Result is what the checks found.
type Result struct {
	// Candidates holds proofs, then leads by rank, then screens.
	Candidates []packets.Candidate
	Suppressed []Suppression
	// Silenced holds the candidates that each of those took away.
	Silenced map[Suppression][]packets.Candidate
	Notes    []string
	// Tests lists those that the change deleted, skipped or loosened, by path.
	Tests []WeakenedTest
	// Unparsed holds the paths that seem to have a new syntax error, which no exact parser confirms.
	Unparsed map[string]bool
	// Depths says how closely each changed file was read, by path.
	Depths map[string]lang.Depth
	// Selected lists the checks and rules that were to run.
	Selected []*Check
	// Skipped lists the selected checks that do not read a changed language.
	Skipped []Skip
}

var errUnreliable = errors.New("much of it has syntax errors")

// run is the state that the passes over one change share.
type run struct {
	files   []*File
	opening sync.Mutex // guards byPath while passes run
	byPath  map[string]*File
	edited  func() map[string]bool // the names of changed functions
	// proofOnly holds the paths of the changed files that no judge reviews.
	proofOnly map[string]bool
	findings
}

// findings is what one pass has found, or all of them.
type findings struct {
	sites []*site
	notes []string
	tests []WeakenedTest
}

// Run applies the selected checks and the team's rules to a change. It fails
// only for a bad selection or rule, or when ctx ends.
func Run(ctx context.Context, in Input, builtin []*Check) (Result, error) {
	begun, err := Begin(ctx, in, builtin)
	if err != nil {
		return Result{}, err
	}
	return begun.Finish(ctx)
}

// Begun is a [Run] that has parsed the change and found its screens.
type Begun struct {
	// Screens gives their places by rank, and no ids or text, so that the search
	// for their evidence need not wait for the other checks.
	Screens []packets.Candidate

	*run
	in       Input
	selected []*Check
	blocking []string
	// exists reports whether any check or rule, selected or not, has an id.
	exists func(id string) bool
}

// Begin does the first part of [Run].
func Begin(ctx context.Context, in Input, builtin []*Check) (*Begun, error) {
	builtin = append(slices.Clip(builtin), toolChecks(in.Tools, func(id string) bool {
		_, err := Select(builtin, in.Rules, []string{id}, nil)
		return err == nil
	})...)
	rules := in.Rules
	b := &Begun{run: &run{byPath: map[string]*File{}}, exists: func(id string) bool {
		_, err := Select(builtin, rules, []string{id}, nil)
		return err == nil
	}}
	var err error
	if b.selected, err = Select(builtin, in.Rules, in.Only, in.Skip); err != nil {
		return nil, err
	}
	if b.blocking, err = in.blocking(builtin, b.selected); err != nil {
		return nil, err
	}
	if in.After == nil {
		in.After = xref.New(in.Change.After, in.Cache, xref.Options{})
	}
	b.edited = sync.OnceValue(b.editedNames)
	in.Change = b.withProofOnly(in.Change)
	if in.Rules, err = b.admit(in, b.selected); err != nil {
		return nil, err
	}
	if err := b.load(ctx, in); err != nil {
		return nil, err
	}
	b.apply(ctx, in, slices.DeleteFunc(slices.Clone(b.selected), func(c *Check) bool { return !c.early() }))
	b.in, b.in.Change = in, b.withoutBroken(in.Change)
	screens := slices.DeleteFunc(slices.Clone(b.sites), func(s *site) bool { return s.check.Kind != packets.Screen || !in.Change.Sendable(s.file.Path) })
	for _, s := range screens {
		s.locate()
	}
	slices.SortStableFunc(screens, byRank)
	for _, s := range screens {
		b.Screens = append(b.Screens, s.Candidate)
	}
	return b, nil
}

// early reports whether [Begin] runs c. The other checks pass over a file that does not parse.
func (c *Check) early() bool { return c.ID == SyntaxError || c.Kind == packets.Screen }

// Finish does the rest of [Run]. It may be called once.
func (b *Begun) Finish(ctx context.Context) (Result, error) {
	r, in, selected, blocking := b.run, b.in, b.selected, b.blocking
	if r.apply(ctx, in, slices.DeleteFunc(slices.Clone(selected), (*Check).early)); ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if len(in.Only)+len(in.Skip) > 0 {
		r.notes = append(r.notes, selectionNote(in))
	}
	unparsed := r.settleSyntax(in.Cache)
	r.sites = slices.DeleteFunc(r.sites, func(s *site) bool {
		return (s.check.Kind != packets.Proven || s.finding.Unproven) && (!r.takesLeads(s.check, s.file) || !in.Change.Sendable(s.file.Path))
	})
	r.describe(in.Change)
	named := cleanIDs(in.Only)
	for _, s := range r.sites {
		s.Blocking = s.Kind == packets.Lead && slices.Contains(blocking, s.Check)
		s.Hint = s.Kind == packets.Lead && (s.check.Hint || s.finding.Hint) && !s.Blocking && !slices.Contains(named, s.Check)
	}
	result := Result{Unparsed: unparsed, Depths: r.depths(), Selected: selected, Skipped: r.skipped(selected)}
	sites := merge(r.sites)
	sites, result.Suppressed, result.Silenced = r.suppress(sites, in.DistrustNewSuppressions, b.exists)
	sites = foldSweeps(sites)
	slices.SortStableFunc(sites, byRank)
	for _, s := range sites {
		result.Candidates = append(result.Candidates, s.Candidate)
	}
	result.Notes, result.Tests = r.notes, r.tests
	return result, nil
}

// apply runs checks side by side, and keeps what they find in the checks' order.
func (r *run) apply(ctx context.Context, in Input, list []*Check) {
	passes := make([]*Pass, len(list))
	tasks.Each(len(list), func(i int) {
		check := list[i]
		passes[i] = &Pass{Input: in, Context: ctx, check: check, run: r}
		for _, file := range r.files {
			if check.applies(file) && (check.Kind == packets.Proven || r.takesLeads(check, file)) {
				passes[i].Files = append(passes[i].Files, file)
			}
		}
		if ctx.Err() == nil {
			passes[i].execute()
		}
	})
	for _, p := range passes {
		r.sites, r.notes, r.tests = append(r.sites, p.sites...), append(r.notes, p.notes...), append(r.tests, p.tests...)
	}
}

// execute keeps a fault in one check from costing the user the whole review.
func (p *Pass) execute() {
	defer func() {
		if fault := recover(); fault != nil {
			p.Notef("The check %s stopped on an internal error, so it may have missed something: %v.", p.check.ID, tasks.Caught(fault).Value)
		}
	}()
	p.check.Run(p)
}

func (c *Check) applies(f *File) bool {
	return (c.Tests || !f.test) && (c.AnyText || f.New.Tree != nil && c.Reads(f.Language))
}

func (r *run) editedNames() map[string]bool {
	names := map[string]bool{}
	for _, file := range r.files {
		for _, e := range file.edits() {
			if e.Function != nil && !file.test && !r.proofOnly[file.Path] {
				names[e.Function.Name] = true
			}
		}
	}
	return names
}

func byRank(a, b *site) int {
	return cmp.Or(
		a.Kind.Precedence()-b.Kind.Precedence(),
		cmp.Compare(b.Rank, a.Rank),
		strings.Compare(a.Path, b.Path),
		a.Range.Start-b.Range.Start,
		a.Column-b.Column,
	)
}
