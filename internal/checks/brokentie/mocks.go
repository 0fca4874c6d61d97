package brokentie

import (
	"path"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/xref"
)

var (
	// These match what stands before a name on its line.
	dottedString = code.Pattern(`["']([\w.]*\w)[.:]$`)
	mockedMember = code.Pattern(`\b(?:patch\.object|setattr|spyOn|stub|spy|method)\(\s*([\w.]+),\s*["']$`)
	mockedModule = code.Pattern(`\b(?:jest|vi|mock)\.(?:mock|doMock|unmock|requireActual|importActual|module)\(\s*["'](\.[^"']*/)$`)
)

// namesCode reports whether a file is of a sort that names code in strings.
func namesCode(name string) bool {
	return lang.IsTest(name) || code.OneOf(path.Base(name), "pyproject.toml setup.py setup.cfg settings.py urls.py")
}

// mocks finds the modules, functions and imports that a Python or JavaScript
// file lost, and that a string could still name.
func mocks(file *checks.File) (ties []tie) {
	base := file.BasePath()
	family := lang.Of(base).Family
	if family != lang.Python && family != lang.Script {
		return nil
	}
	module := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(base, path.Ext(base)), "/__init__"), "/index")
	dotted := "." + strings.ReplaceAll(module, "/", ".")
	if file.Kind == collect.Deleted || !strings.HasPrefix(file.Path, module+".") && !strings.HasPrefix(file.Path, module+"/") {
		return []tie{{noun: "module", old: base, file: file, line: 1, search: path.Base(module), reads: namesCode, uses: func(m xref.Mention) bool {
			if match := mockedModule().FindStringSubmatch(m.Before); match != nil {
				return path.Join(path.Dir(m.Path), match[1]) == path.Dir(module) && !continues(m) && !strings.HasPrefix(m.After, "/")
			}
			match := dottedString().FindStringSubmatch(m.Before)
			return family == lang.Python && match != nil && strings.HasSuffix(dotted, "."+match[1]+"."+path.Base(module)) && code.HasWord(m.Before, "patch setattr")
		}}}
	}
	if file.Old.Tree == nil || file.New.Tree == nil {
		return nil
	}
	symbols := file.Old.Tree.Outline().Symbols()
	for _, d := range symbols.Decls {
		if d.Name == "" || d.Local() || !d.NameNode.Ok() || !file.Old.Changed(checks.Span(d.NameNode)) || xref.HasWord(file.After, d.Name) ||
			strings.Contains(file.After, "import *") || strings.Contains(file.After, "export *") {
			continue
		}
		holder, within := path.Base(module), dotted
		if owner := d.Owner(); owner != nil {
			if len(owner.Bases) > 0 {
				continue // it may be inherited now
			}
			holder, within = owner.Name, dotted+"."+owner.Name
		}
		ties = append(ties, tie{noun: "name", old: d.Name, file: file, line: file.Gap(d.NameNode).Start, search: d.Name, reads: namesCode, uses: func(m xref.Mention) bool {
			if match := mockedMember().FindStringSubmatch(m.Before); match != nil {
				object := strings.TrimSuffix(match[1], ".prototype")
				return quotedWhole(m) && strings.EqualFold(object[strings.LastIndexByte(object, '.')+1:], holder)
			}
			match := dottedString().FindStringSubmatch(m.Before)
			return family == lang.Python && match != nil && strings.HasSuffix(within, "."+match[1]) && !strings.Contains(m.After, "create=True") &&
				(strings.Contains(match[1], ".") || code.HasWord(m.Before, "patch setattr") || strings.HasSuffix(m.Before, ":"))
		}})
	}
	return ties
}
