package checks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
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
	Notes      []string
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
	builtin = append(slices.Clip(builtin), toolChecks(in.Tools, func(id string) bool {
		_, err := Select(builtin, in.Rules, []string{id}, nil)
		return err == nil
	})...)
	selected, err := Select(builtin, in.Rules, in.Only, in.Skip)
	if err != nil {
		return Result{}, err
	}
	blocking, err := in.blocking(builtin, selected)
	if err != nil {
		return Result{}, err
	}
	if in.After == nil {
		in.After = xref.New(in.Change.After, in.Cache, xref.Options{})
	}
	rules := in.Rules // selected or not
	r := &run{byPath: map[string]*File{}}
	r.edited = sync.OnceValue(r.editedNames)
	in.Change = r.withProofOnly(in.Change)
	if in.Rules, err = r.admit(in, selected); err != nil {
		return Result{}, err
	}
	if err := r.load(ctx, in); err != nil {
		return Result{}, err
	}
	defer r.redactAhead(ctx)()
	rest := selected
	if rest[0].ID == SyntaxError {
		r.apply(ctx, in, rest[:1])
		in.Change, rest = r.withoutBroken(in.Change), rest[1:]
	}
	if r.apply(ctx, in, rest); ctx.Err() != nil {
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
	sites, result.Suppressed = r.suppress(sites, in.DistrustNewSuppressions, func(id string) bool {
		_, err := Select(builtin, rules, []string{id}, nil)
		return err == nil
	})
	sites = foldSweeps(sites)
	slices.SortStableFunc(sites, byRank)
	for _, s := range sites {
		result.Candidates = append(result.Candidates, s.Candidate)
	}
	result.Notes, result.Tests = r.notes, r.tests
	return result, nil
}

// blocking returns the ids of the checks and rules whose leads fail a review.
// Naming one that does not run is an error, or the gate would be open in silence.
func (in Input) blocking(builtin, selected []*Check) ([]string, error) {
	ids := cleanIDs(in.Blocking)
	for _, id := range ids {
		if slices.ContainsFunc(selected, func(c *Check) bool { return c.ID == id && c.Kind != packets.Screen }) {
			continue
		}
		if _, err := Select(builtin, in.Rules, []string{id}, nil); err != nil {
			if slices.ContainsFunc(in.Tools, func(t Tool) bool { return t.Name == "" }) {
				continue // a tool with nothing to report may not have given its name
			}
			return nil, fmt.Errorf("--fail-on-checks: %w%s", err, toolNames(builtin))
		}
		return nil, fmt.Errorf("--fail-on-checks names %s, which raises no lead in this run; take it off that list, or let it run", id)
	}
	for _, rule := range in.Rules {
		if rule.Blocking {
			ids = append(ids, rule.ID)
		}
	}
	return ids, nil
}

// withProofOnly returns a view of the change whose Files include those that only
// proofs read.
func (r *run) withProofOnly(change *collect.Change) *collect.Change {
	r.proofOnly = map[string]bool{}
	for _, f := range change.ProofOnly {
		r.proofOnly[f.Path] = true
	}
	all := *change
	all.Files = slices.Concat(change.Files, change.ProofOnly)
	slices.SortFunc(all.Files, func(a, b collect.File) int { return strings.Compare(a.Path, b.Path) })
	return &all
}

// admit returns the selected rules, and notes them. One that the change edits
// is compiled even if no changed file calls for it.
func (r *run) admit(in Input, selected []*Check) (rules []Rule, err error) {
	var ids []string
	for _, rule := range in.Rules {
		if !slices.ContainsFunc(selected, func(c *Check) bool { return c.ID == rule.ID }) {
			continue
		}
		if slices.ContainsFunc(in.Change.Files, func(f collect.File) bool { return f.Path == rule.File }) {
			if err := rule.Validate(); err != nil {
				return nil, err
			}
		}
		rules, ids = append(rules, rule), append(ids, rule.ID)
	}
	if len(rules) > 0 {
		r.notes = append(r.notes, "The repository's own rules apply: "+strings.Join(ids, ", ")+".")
	}
	return rules, nil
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

// load parses the changed files, several at a time.
func (r *run) load(ctx context.Context, in Input) error {
	r.files = make([]*File, len(in.Change.Files))
	var group tasks.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, i := range largestFirst(in.Change.Files) {
		source := in.Change.Files[i]
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			file := newFile(source)
			r.files[i] = file
			if len(source.Hunks) > 0 {
				if err := file.search(in.Cache, in.Rules); err != nil {
					return err
				}
				file.parse(in.Cache)
				file.edits()
				file.readSymbols()
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, file := range r.files {
		if len(file.original) > 0 || file.Kind == collect.Deleted {
			r.byPath[file.Path] = file
		}
		if r.proofOnly[file.Path] {
			continue
		}
		if file.refusal != nil && !errors.Is(file.refusal, syntax.ErrNoGrammar) {
			r.notes = append(r.notes, fmt.Sprintf("%s is reviewed by line windows: %v.", file.Path, file.refusal))
		}
	}
	return nil
}

// largestFirst orders the files' indexes so that no processor is left with a large one at the end.
func largestFirst(files []collect.File) []int {
	order := make([]int, len(files))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(files[b].After) - len(files[a].After) })
	return order
}

// redactAhead screens the files for secrets while the checks run. It returns a
// function that stops it.
func (r *run) redactAhead(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var done tasks.Group
	done.Go(func() error {
		for _, file := range r.files {
			for _, v := range []*Version{file.New, file.Old} {
				if !r.proofOnly[file.Path] && ctx.Err() == nil {
					v.redacted()
				}
			}
		}
		return nil
	})
	return func() { cancel(); _ = done.Wait() } // the task never fails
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

// Select returns the checks and rules that only and skip leave. An id that
// names none of them is an error.
func Select(builtin []*Check, rules []Rule, only, skip []string) ([]*Check, error) {
	known := slices.Clone(builtin)
	has := func(id string) bool { return slices.ContainsFunc(known, func(c *Check) bool { return c.ID == id }) }
	for _, rule := range rules {
		if has(rule.ID) {
			return nil, fmt.Errorf("%s:%d: the id %q belongs to a built-in check; choose another", rule.File, rule.Line, rule.ID)
		}
		known = append(known, rule.Check())
	}
	only, skip = cleanIDs(only), cleanIDs(skip)
	for _, id := range slices.Concat(only, skip) {
		if !has(id) {
			return nil, fmt.Errorf("no check is named %q; `tracecheck checks` lists them", id)
		}
	}
	known = slices.DeleteFunc(known, func(c *Check) bool {
		return len(only) > 0 && !slices.Contains(only, c.ID) || slices.Contains(skip, c.ID)
	})
	if len(known) == 0 {
		return nil, errors.New("every selected check is also skipped, so nothing would be reviewed")
	}
	return known, nil
}

func cleanIDs(ids []string) []string {
	return strings.FieldsFunc(strings.ToLower(strings.Join(ids, ",")), func(r rune) bool { return r == ',' || r == ' ' })
}

func selectionNote(in Input) string {
	if only := cleanIDs(in.Only); len(only) > 0 {
		skip := cleanIDs(in.Skip)
		only = slices.DeleteFunc(only, func(id string) bool { return slices.Contains(skip, id) })
		return "Only these checks ran: " + strings.Join(only, ", ") + "."
	}
	return "These checks were skipped: " + strings.Join(cleanIDs(in.Skip), ", ") + "."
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
