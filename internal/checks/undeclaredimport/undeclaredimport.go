// Package undeclaredimport finds an import of a package that the project does not ask for.
package undeclaredimport

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/manifest"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is undeclared-import.
var Check = &checks.Check{
	ID:      "undeclared-import",
	Kind:    packets.Proven,
	Summary: "Code imports a package that no manifest declares, or whose dependency the change removed.",
	Doc: `It reads the manifests of Go, npm, Python, Cargo, Maven and Gradle in the file's
folder and above. An invented or misspelt package shows up this way.

It is a lead where a declared package could supply the import under another name,
or as a dependency of its own, which in npm only an up-to-date lockfile rules
out. It stays quiet with no manifest, for an optional
import, in examples and documents, and where a lockfile, a build setting or older
code already names the package.`,
	AnyText: true,
	Tests:   true,
	Rank:    0.7,
	Run:     run,
}

// maxOpened is how many files are parsed for one removed dependency.
const maxOpened = 20

// An ecosystem holds what is known of one sort of manifest, and of the imports that it serves.
type ecosystem struct {
	manifest.Ecosystem
	kin lang.Family
	// imports returns the packages from outside the standard library that a node names.
	imports func(syntax.Node) []string
	// supplies reports whether a dependency may give the package.
	supplies func(dependency, pkg string) bool
	// spellings lists what code that imports a dependency may hold.
	spellings func(dependency string) []string
	// weigh decides on a package that no manifest of the project supplies.
	weigh func(c *checker, u use, project []declaration) verdict
}

type verdict int

const (
	quiet verdict = iota
	likely
	certain
)

// use is one import of a package.
type use struct {
	*ecosystem
	file *checks.File
	node syntax.Node
	pkg  string
	verdict
	// removed is where the change took its dependency out, if it did.
	removed string
}

// declaration is a manifest of the revision under review.
type declaration struct {
	manifest.Manifest
	path, text string
}

type checker struct {
	*checks.Pass
	byFolder map[string][]declaration
	stems    map[string]bool
}

func run(p *checks.Pass) {
	c := &checker{Pass: p, byFolder: map[string][]declaration{}}
	uses := c.orphaned()
	for _, file := range p.Files {
		for _, u := range usesIn(file) {
			if file.New.Changed(checks.Span(u.node)) && !importedIn(file.Old.Tree, u) {
				if u.verdict = c.weigh(u); u.verdict != quiet {
					uses = append(uses, u)
				}
			}
		}
	}
	reported := map[string]bool{}
	for _, u := range c.unexplained(uses) {
		if reported[u.pkg] {
			continue
		}
		reported[u.pkg] = true
		finding := checks.Finding{
			Node: u.node, Detail: u.pkg, Unproven: u.verdict != certain,
			Hypothesis: fmt.Sprintf("`%s` is imported, but no manifest declares it", u.pkg),
			Reproduce:  "Install only what the manifest lists, and load this file. Before you add the package, make sure that it is the one that you mean.",
		}
		if u.removed != "" {
			finding.Hypothesis = fmt.Sprintf("`%s` is still imported, but the change removes it from %s", u.pkg, u.removed)
		}
		if finding.Unproven {
			finding.Hypothesis += ", so a fresh install may lack it"
		}
		finding.Hypothesis += "."
		p.Report(u.file, finding)
	}
}

// usesIn lists the imports that a file cannot do without.
func usesIn(file *checks.File) (uses []use) {
	if file == nil || file.New.Tree == nil || lang.IsFixture(file.Path) ||
		code.HasWord(path.Dir(file.Path), "doc docs example examples sample samples template templates snippets notebooks") && file.Language.Kin != lang.Java {
		return nil
	}
	i := slices.IndexFunc(ecosystems, func(e *ecosystem) bool { return e.kin == file.Language.Kin })
	if i < 0 {
		return nil
	}
	file.New.Tree.Root().Skim(func(n syntax.Node) bool {
		for _, pkg := range ecosystems[i].imports(n) {
			if !isOptional(n) {
				uses = append(uses, use{ecosystem: ecosystems[i], file: file, node: n, pkg: pkg})
			}
		}
		return !n.Is(lang.Import)
	})
	return uses
}

func importedIn(tree *syntax.File, u use) (found bool) {
	if tree != nil && strings.Contains(tree.Text, u.pkg) {
		tree.Root().Skim(func(n syntax.Node) bool {
			found = found || slices.Contains(u.imports(n), u.pkg)
			return !found
		})
	}
	return found
}

// isOptional reports whether the code allows for the package's absence.
func isOptional(n syntax.Node) bool {
	for up := n.Parent(); up.Ok(); up = up.Parent() {
		if up.Is(lang.Try, lang.If, lang.Choice, lang.Resource) {
			return true
		}
	}
	return xref.Marked(n, "type: ignore", "@ts-", "no-unresolved", "no-extraneous", "import-error", "#[cfg", "vite-ignore", "webpackIgnore") ||
		code.HasWord(n.Next().Text()[:min(len(n.Next().Text()), 20)], "catch") || n.Parent().Is(lang.Member) && n.Parent().Slot(lang.Property).Text() == "catch"
}

// project returns the manifests above a file, nearest first.
func (c *checker) project(u use) (found []declaration) {
	for _, dir := range xref.FoldersAbove(u.file.Path) {
		list, ok := c.byFolder[dir]
		if !ok {
			for _, p := range xref.WithPrefix(c.Change.After.Paths(), dir) {
				rest := p[len(dir):]
				if rest = strings.TrimPrefix(strings.TrimPrefix(rest, "requirements/"), "gradle/"); !strings.Contains(rest, "/") && manifest.Of(p) != "" {
					list = append(list, c.read(p))
				}
			}
			c.byFolder[dir] = list
		}
		for _, d := range list {
			if d.Ecosystem == u.Ecosystem {
				found = append(found, d)
			}
		}
	}
	return found
}

func (c *checker) read(p string) declaration {
	text, unreadable := c.After.Text(p)
	m, malformed := manifest.Read(p, text)
	if cmp.Or(unreadable, malformed) != nil {
		text = ""
	}
	return declaration{m, p, text}
}

func (c *checker) weigh(u use) verdict {
	project := c.project(u)
	for _, d := range project {
		c.After.Rely(d.path)
		if d.text == "" || d.Name != "" && u.supplies(d.Name, u.pkg) ||
			slices.ContainsFunc(d.Dependencies, func(dependency manifest.Dependency) bool { return u.supplies(dependency.Name, u.pkg) }) {
			return quiet
		}
	}
	if len(project) == 0 {
		return quiet
	}
	return u.weigh(c, u, project)
}

// isLocal reports whether a file or a folder of the repository has the name.
func (c *checker) isLocal(name string) bool {
	if c.stems == nil {
		c.stems = map[string]bool{}
		for _, p := range c.Change.After.Paths() {
			for part := range strings.SplitSeq(p, "/") {
				stem, _, _ := strings.Cut(part, ".")
				c.stems[stem], c.stems[part] = true, true
			}
		}
	}
	return c.stems[name]
}

// orphaned finds the imports of the dependencies that the change removed.
func (c *checker) orphaned() (uses []use) {
	type removal struct {
		*ecosystem
		name, path string
	}
	var removals []removal
	var spellings []string
	for _, file := range c.Files {
		i := slices.IndexFunc(ecosystems, func(e *ecosystem) bool { return e.Ecosystem == manifest.Of(file.Path) })
		if i < 0 || file.Kind == collect.Deleted || lang.IsFixture(file.Path) {
			continue
		}
		before, _ := manifest.Read(file.Path, file.Before) // a malformed one declares nothing
		after := c.read(file.Path)
		for _, d := range before.Dependencies {
			if !slices.ContainsFunc(after.Dependencies, func(kept manifest.Dependency) bool { return kept.Name == d.Name }) && after.text != "" {
				removals, spellings = append(removals, removal{ecosystems[i], d.Name, file.Path}), append(spellings, ecosystems[i].spellings(d.Name)...)
			}
		}
	}
	mentions, _ := c.After.Mentions(c.Context, spellings, func(p string) bool {
		return slices.ContainsFunc(removals, func(r removal) bool { return r.kin == lang.Of(p).Kin })
	}, seemsImport)
	for _, r := range removals {
		var found []xref.Mention
		for _, spelling := range r.spellings(r.name) {
			found = append(found, mentions[spelling]...)
		}
		opened := map[string]bool{}
		for _, m := range found {
			if opened[m.Path] || len(opened) == maxOpened || !strings.HasPrefix(m.Path, strings.TrimSuffix(strings.TrimSuffix(xref.Folder(r.path), "requirements/"), "gradle/")) {
				continue
			}
			opened[m.Path] = true
			for _, u := range usesIn(c.Open(m.Path)) {
				if u.ecosystem == r.ecosystem && r.supplies(r.name, u.pkg) {
					if u.removed, u.verdict = r.path, c.weigh(u); u.verdict != quiet {
						uses = append(uses, u)
					}
				}
			}
		}
	}
	return uses
}

func seemsImport(_ string, m xref.Mention) bool {
	return code.HasWord(m.Before, "import from require use crate") || path.Ext(m.Path) == ".go" && strings.HasSuffix(m.Before, `"`) || strings.HasPrefix(m.After, "::")
}

// unexplained leaves out the packages that the rest of the repository accounts for.
// A manifest of Go or Cargo is the only place that can.
func (c *checker) unexplained(uses []use) []use {
	var names []string
	for _, u := range uses {
		if u.Ecosystem != manifest.Go {
			names = append(names, u.names()...)
		}
	}
	mentions, complete := c.After.Mentions(c.Context, names, func(p string) bool {
		return !lang.Of(p).Has(lang.Prose) || manifest.Of(p) != ""
	}, func(name string, m xref.Mention) bool {
		return !code.IsCommentLine(m.Before+name) && !strings.HasSuffix(m.Before, "-") && !strings.HasPrefix(m.After, "-") && (isSettings(m.Path) || seemsImport(name, m))
	})
	var kept []use
	for _, u := range uses {
		if !complete {
			u.verdict = likely
		}
		for _, name := range u.names() {
			for _, m := range mentions[name] {
				u.verdict = min(u.verdict, c.after(u, name, m))
			}
		}
		if u.verdict != quiet {
			kept = append(kept, u)
		}
	}
	slices.SortStableFunc(kept, func(a, b use) int { return int(b.verdict - a.verdict) })
	return kept
}

// names lists the ways in which other files could name the package.
func (u use) names() []string {
	names := []string{u.pkg}
	if scope, _, ok := strings.Cut(u.pkg, "/"); ok && u.Ecosystem == manifest.NPM {
		names = append(names, scope+"/*", `"`+scope+`"`, `'`+scope+`'`)
	} else if u.Ecosystem == manifest.Python {
		names = append(names, strings.ToLower(strings.ReplaceAll(u.pkg, "_", "-")), distributionOf(u.pkg))
	}
	return names
}

// after returns how much of a verdict a mention leaves.
func (c *checker) after(u use, name string, m xref.Mention) verdict {
	i, changed := slices.BinarySearchFunc(c.Change.Files, m.Path, func(f collect.File, p string) int { return strings.Compare(f.Path, p) })
	switch {
	case u.Ecosystem == manifest.Cargo:
		if strings.Contains(m.Before, "extern crate") && m.Path != u.file.Path || strings.Contains(m.Before, "name") && path.Base(m.Path) == "Cargo.toml" {
			return likely
		}
	case isSettings(m.Path) && !seemsImport(name, m) || isSettings(m.Path) && !lang.Of(m.Path).IsSource():
		// After a removal, a stale lockfile or a tool's settings install nothing.
		if u.removed != "" && (manifest.Of(m.Path) == "" || m.Path == u.removed) {
			return likely
		}
		return quiet
	case u.removed == "" && lang.Of(m.Path).Kin == u.kin && (!changed || strings.Contains(c.Change.Files[i].Before, m.Before+name)):
		return quiet // it was being supplied somehow
	}
	return certain
}

// isSettings reports whether a file could install a package, or say what a name stands for.
func isSettings(p string) bool {
	base := strings.ToLower(path.Base(p))
	if code.ContainsAny(base, "compose .env .csv .snap") {
		return manifest.Of(p) != ""
	}
	return !lang.Of(p).IsSource() || code.ContainsAny(base, "config .d.ts rc. webpack rollup setup. noxfile conftest build .sh .html")
}
