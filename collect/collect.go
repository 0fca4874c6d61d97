package collect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/tasks"
)

// Options choose what to compare. The zero value compares the working tree
// with HEAD.
type Options struct {
	// Base names a commit whose merge base with the head is the baseline. A
	// range, A...B or A..B, stands for Base A and Head B.
	Base string
	// Head names a commit to review in place of the working tree.
	Head string
	// Commit names one commit to compare with its first parent.
	Commit string
	// Staged reviews the index in place of the working tree.
	Staged bool
	// IncludeUntracked reviews the untracked files that Git does not ignore.
	IncludeUntracked bool
	// Paths limits the change to these files and folders. They are literal, and
	// relative to the directory given to [Open].
	Paths []string
	// Exclude holds globs, in the manner of .gitignore, of paths that are
	// neither reviewed nor sent.
	Exclude []string
	// ExcludedBefore reads the baseline's globs. A path that Exclude matches and
	// they do not is kept for proofs. Nil means that Exclude has not changed.
	ExcludedBefore func(baseline Policy) []string
	// PolicyFrom names the commit whose attributes and generated headers count,
	// so that a change cannot exempt itself.
	PolicyFrom string
}

// collector holds the state of one call of Collect.
type collector struct {
	comparison
	repo    *Repository
	options Options

	excluded, excludedBefore exclusions
	reconfigured             bool     // the change edits the file that holds the exclusions
	hidden                   []string // see Change.Hidden

	entries   []entry // of the commit or index under review
	untracked []string
	deltas    []delta
	edited    []delta // the submodules that differ only in their working trees
	staged    []delta // the index against HEAD, in a review of the working tree

	after                 *tree
	now, earlier, trusted *attributes // trusted is nil without PolicyFrom
}

// Collect gathers the change that o describes. The Change outlives ctx, and
// must be closed.
func (r *Repository) Collect(ctx context.Context, o Options) (*Change, error) {
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, end)
	c := &collector{repo: r, options: o}
	change, err := c.collect(ctx, life)
	if !detach() || ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		end()
		r.git.release()
		return nil, err
	}
	change.watch = c.watch(change, end)
	return change, nil
}

func (c *collector) collect(ctx, life context.Context) (_ *Change, err error) {
	if c.excluded, err = parseExclusions(c.options.Exclude); err != nil {
		return nil, err
	}
	if c.comparison, err = c.repo.compare(ctx, c.options); err != nil {
		return nil, err
	}
	if err := c.list(ctx); err != nil {
		return nil, err
	}
	selected, err := c.repo.selectPaths(c.options.Paths, c.knownPaths())
	if err != nil {
		return nil, err
	}
	if err := c.addEditedSubmodules(ctx, selected); err != nil {
		return nil, err
	}
	c.openRevisions(ctx, life)
	if err := c.findHidden(ctx, selected); err != nil {
		return nil, err
	}

	items := c.items(selected)
	err = c.repo.inChunks(ctx, len(items), 8, func(w *worker, from, to int) error { return c.load(ctx, &w.disk, items[from:to]) })
	if err != nil {
		return nil, err
	}
	items = slices.DeleteFunc(items, func(it *item) bool { return it.unchanged })
	if items, err = c.pairRenames(ctx, items); err != nil {
		return nil, err
	}
	items = slices.DeleteFunc(items, func(it *item) bool {
		return !selected.has(it.path) && (it.previous == "" || !selected.has(it.previous))
	})
	err = c.repo.inChunks(ctx, len(items), 1, func(w *worker, i, _ int) error {
		if c.settle(items[i]); c.provable(items[i]) {
			c.settleForProofs(ctx, &w.disk, items[i])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c.assemble(life, items, selected), nil
}

// list runs every listing at once.
func (c *collector) list(ctx context.Context) error {
	git := c.repo.git
	group, ctx := tasks.WithContext(ctx)
	group.Go(func() (err error) { c.deltas, err = git.diff(ctx, c.base, c.to, c.settings); return err })
	group.Go(func() (err error) { c.entries, c.untracked, err = c.repo.listFiles(ctx, c.to); return err })
	if c.to.onDisk() {
		group.Go(func() (err error) {
			c.staged, err = git.diff(ctx, cmp.Or(c.head, c.base), target{staged: true}, c.settings)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if i := slices.IndexFunc(c.deltas, func(d delta) bool { return d.unmerged }); i >= 0 && c.to.staged {
		return fmt.Errorf("%s has an unresolved conflict; resolve and stage it, or leave out --staged", c.deltas[i].path)
	}
	return nil
}

func (c *collector) knownPaths() (known []string) {
	if len(c.options.Paths) == 0 {
		return nil
	}
	for _, e := range c.entries {
		known = append(known, e.path)
	}
	for _, d := range c.deltas {
		known = append(known, d.path)
	}
	return append(known, c.untracked...)
}

func (c *collector) openRevisions(ctx, life context.Context) {
	modes := make(map[string]mode, len(c.deltas))
	for _, d := range c.deltas {
		modes[d.path] = d.new.mode
	}
	c.after = c.repo.listedTree(life, c.to, c.entries, c.untracked, modes)
	c.now = c.repo.attributes(treeFiles{c.after})
	baseline := c.repo.commitFiles(ctx, c.base)
	c.earlier = c.repo.attributes(baseline)
	if c.excludedBefore = c.excluded; len(c.excluded) > 0 && c.policy == "" && c.options.ExcludedBefore != nil {
		c.excludedBefore, _ = parseExclusions(c.options.ExcludedBefore(policy{baseline})) // a bad glob excludes nothing
	}
	if c.policy != "" {
		c.trusted = c.repo.attributes(c.repo.commitFiles(ctx, c.policy))
	}
}

// items returns one item for each path, sorted. Added and deleted files stay
// even when not selected, since they may be half of a rename.
func (c *collector) items(selected selection) []*item {
	byName := make(map[string]*item, len(c.deltas)+len(c.untracked))
	for _, d := range slices.Concat(c.deltas, c.edited) {
		byName[d.path] = &item{delta: d}
	}
	for _, name := range c.untracked {
		name, nested := strings.CutSuffix(name, "/")
		it := byName[name]
		switch {
		case it == nil:
			it = &item{delta: delta{path: name}}
			byName[name] = it
		case !c.options.IncludeUntracked:
			continue // taken out of the index, and so reviewed as deleted
		}
		if it.untracked, it.new = true, (version{mode: modeFile}); nested {
			it.new.mode = modeSubmodule
		}
	}
	items := make([]*item, 0, len(byName))
	for _, it := range byName {
		if selected.has(it.path) || it.old.mode == 0 || it.new.mode == 0 {
			items = append(items, it)
		}
	}
	slices.SortFunc(items, func(a, b *item) int { return strings.Compare(a.path, b.path) })
	return items
}

func (c *collector) assemble(life context.Context, items []*item, selected selection) *Change {
	before := c.repo.commitTree(life, c.base)
	change := &Change{
		Root: c.repo.Root, Base: c.base, BaseRef: c.baseRef, Head: c.head, Before: before, After: c.after,
		Notes: c.collectNotes(items, selected), Hidden: c.hidden, excluded: c.excluded, sendUntracked: c.options.IncludeUntracked,
	}
	for _, it := range items {
		if it.reason == "" && !change.Sendable(it.path) { // taken out of the index, and left on the disk
			it.reason, it.proofOnly = ReasonDeleted, true
		}
		change.Coverage = append(change.Coverage, it.coverage())
		file := File{Path: it.path, PreviousPath: it.previous, Kind: it.kind(), Before: it.before.text, After: it.after.text, Hunks: it.hunks}
		switch {
		case it.reason == "":
			change.Files = append(change.Files, file)
		case it.proofOnly:
			change.ProofOnly = append(change.ProofOnly, file)
		default:
			continue
		}
		if it.old.mode.regular() && !it.before.binary {
			before.texts[file.BasePath()] = file.Before
		}
		if it.new.mode != 0 {
			c.after.texts[file.Path] = file.After
		}
	}
	return change
}
