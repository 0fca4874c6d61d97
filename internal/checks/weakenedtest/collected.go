package weakenedtest

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// A convention says where a language's usual runners look for tests.
type convention struct {
	extensions string
	// named matches the paths that are run for their names.
	named func() *regexp.Regexp
	// elsewhere lists parts of other paths that some runner may look in.
	elsewhere string
}

// The runners of other languages do not go by file names.
var conventions = []convention{
	{".go", code.Pattern(`^(?:[^_./][^/]*/)*[^_./][^/]*_test\.go$`), ""},
	{".py", code.Pattern(`(?:^|/)test[^/]*$|_test\.py$`), "/__init__.py"},
	{".js .jsx .mjs .cjs .ts .tsx .mts .cts", code.Pattern(`[._-](?:test|spec|cy|e2e)\.\w+$`), "/__tests__/ /test/ /test. /test-"},
	{".rb", code.Pattern(`_(?:test|spec)\.rb$|(?:^|/)test_[^/]*$`), ""},
	{".php", code.Pattern(`(?:Test|Cest)\.php$`), ""},
}

// collected reports whether a runner with its default settings runs the tests at a path, and whether one might.
func collected(name string) (likely, possibly bool) {
	if !lang.Of(name).IsSource() || lang.IsFixture(name) {
		return false, false
	}
	for _, c := range conventions {
		if code.OneOf(path.Ext(name), c.extensions) {
			likely = c.named().MatchString(name)
			return likely, likely || c.elsewhere != "" && code.ContainsAny("/"+name, c.elsewhere)
		}
	}
	return true, true
}

// strands reports whether a move takes tests out of their runner's sight.
func strands(from, to string) bool {
	was, _ := collected(from)
	_, is := collected(to)
	return was && !is
}

// reportStranded makes one finding of the tests that moved to a file which is not run.
func reportStranded(p *checks.Pass, f *suite) {
	stranded := slices.DeleteFunc(slices.Clone(f.after), func(t *test) bool {
		return t.twin == nil || !strands(t.twin.path, t.path) || t.twin.off().Ok() || t.parent != nil
	})
	if len(stranded) == 0 || isAdopted(p, f.File) {
		return
	}
	for _, t := range stranded {
		p.CountTest(checks.WeakenedTest{Path: f.Path, Line: t.node.Line(), Name: t.name, How: checks.TestSkipped})
	}
	p.Report(f.File, checks.Finding{
		Range:  collect.Range{Start: 1, End: 1},
		Detail: "uncollected",
		Hypothesis: fmt.Sprintf("The change moves %s from %s to %s, which the test runner does not collect, so behaviour that is still required may now go untested.",
			list(stranded), stranded[0].twin.path, f.Path),
		Reproduce: "Run the tests, and see whether these are among them.",
	})
}

var (
	// collecting matches the settings that tell a runner where its tests are.
	collecting = code.Pattern(`\b(?:python_files|testMatch|testRegex|specPattern|test_files)\b`)
	importing  = code.Pattern(`\b(?:import|require|require_relative|extends)\b`)
)

// isAdopted reports whether the change has a source file run in some other way:
// by importing it, as with shared tests, or by a runner's setting.
func isAdopted(p *checks.Pass, file *checks.File) bool {
	stem := xref.Stem(file.Path)
	return file.Language.IsSource() && slices.ContainsFunc(p.Files, func(other *checks.File) bool {
		return other != file && !other.Language.Has(lang.Prose) && slices.ContainsFunc(other.Hunks, func(h collect.Hunk) bool {
			added := other.New.Text(h.After)
			return collecting().MatchString(added) || slices.ContainsFunc(strings.Split(added, "\n"), func(line string) bool {
				return importing().MatchString(line) && code.Mentions(line, stem)
			})
		})
	})
}
