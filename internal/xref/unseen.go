package xref

import (
	"path"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
)

// unseenSupplier asks whether a dependency, or code in another language, may
// supply what is missing.
func (q *Query) unseenSupplier(c *Claim) string {
	switch {
	case c.OfModule():
		if slices.ContainsFunc(c.Change, func(f collect.File) bool { return addsDependency(f, c.Word) }) {
			return "a new dependency may provide it"
		}
		if c.Value.Kind == Foreign && q.DependsOn(c.Source.Path, c.Word) {
			return "a dependency may provide it"
		}
	case c.Absent():
		if p := q.siblingNaming(c); p != "" && c.New {
			return Works
		} else if p != "" {
			return p + " is in another language, and may provide it"
		}
	}
	return ""
}

func listsDependencies(p string) bool {
	const manifests WordList = "pyproject setup Pipfile package Cargo go pom build environment"
	return manifests.Has(Stem(p)) || strings.Contains(p, "requirements")
}

func addsDependency(f collect.File, name string) bool {
	return listsDependencies(f.Path) && strings.Count(strings.ReplaceAll(f.After, "-", "_"), name) > strings.Count(strings.ReplaceAll(f.Before, "-", "_"), name)
}

// DependsOn reports whether a manifest above p seems to list a package called name.
func (q *Query) DependsOn(p, name string) bool {
	name = strings.ToLower(name)
	return q.Holding("depends on "+name+" in "+Folder(p), func(other string) bool {
		project, _, _ := strings.Cut(Folder(other), "requirements/")
		return listsDependencies(other) && strings.HasPrefix(p, project)
	}, func(text string) bool {
		for line := range strings.Lines(strings.ToLower(strings.ReplaceAll(text, "-", "_"))) {
			if key := LeadingWord(strings.TrimLeft(line, " \t\"")); key != "name" && (HasWord(line, name) || HasWord(line, "py"+name) || HasWord(line, "python_"+name)) {
				return true
			}
		}
		return false
	}) != ""
}

// Gains reports whether the change gives f more of any of the texts.
func Gains(f collect.File, texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Count(f.After, text) > strings.Count(f.Before, text) })
}

// siblingNaming returns a file that declares c's name in another language that
// compiles into the same packages.
func (q *Query) siblingNaming(c *Claim) string {
	siblings := c.Source.resolver.Rules().Siblings
	if siblings == "" {
		return ""
	}
	return q.Holding("declares "+c.Word+" among "+string(siblings), func(p string) bool {
		near := !c.OfMember() && !c.Source.resolver.Rules().ClosedWorld || Folder(p) == Folder(c.Break.Gaps[0].Home) ||
			slices.ContainsFunc(c.Change, func(f collect.File) bool { return f.Path == p })
		return path.Ext(p) != "" && siblings.Has(path.Ext(p)[1:]) && near
	}, func(text string) bool {
		for at := range WordOffsets(text, c.Word) {
			if before := strings.Fields(text[max(0, at-20):at]); len(before) > 0 && declaringWords.Has(before[len(before)-1]) {
				return true
			}
		}
		return false
	})
}

// declaringWords come before a name that a sibling language declares.
const declaringWords WordList = "class interface object trait enum record message struct service templ func type"
