package all

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/memtree"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

var wantComment = regexp.MustCompile(`\s*(?://|#) want(?: "(.*)")?$`)

type want struct {
	packets.Place
	pattern *regexp.Regexp
}

// fixtures lists the archives beside a check's source, and those that languages
// keep for it as testdata/checks/ID.txtar.
func fixtures(check *checks.Check) []string {
	source, _ := runtime.FuncForPC(reflect.ValueOf(check.Run).Pointer()).FileLine(reflect.ValueOf(check.Run).Pointer())
	names, _ := filepath.Glob(filepath.Join("..", filepath.Base(filepath.Dir(source)), "testdata", "*.txtar"))
	more, _ := filepath.Glob(filepath.Join("..", "..", "lang", "*", "testdata", "checks", check.ID+".txtar"))
	return append(names, more...)
}

// TestMain lets -update switch checks on before any test runs them.
func TestMain(m *testing.M) {
	if flag.Parse(); *update {
		tested = listTested()
		if err := os.WriteFile("tested.txt", []byte(tested), 0o666); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// listTested gives the text of tested.txt.
func listTested() string {
	var out strings.Builder
	for _, check := range declared() {
		if check.AnyText {
			continue
		}
		var families []string
		for _, name := range fixtures(check) {
			_, _, wants := readFixture(name)
			for _, w := range wants {
				families = append(families, string(lang.Of(w.Path).Family))
			}
		}
		slices.Sort(families)
		fmt.Fprintf(&out, "%s: %s\n", check.ID, strings.Join(slices.Compact(families), " "))
	}
	return out.String()
}

func TestChecksRunWhereTheyHaveAFixture(t *testing.T) {
	if listTested() != strings.ReplaceAll(tested, "\r\n", "\n") {
		t.Error("tested.txt is out of date; run go test ./internal/checks/all -update")
	}
	for _, check := range Checks() {
		if !check.AnyText && (check.Families == nil || check.Needs == nil) {
			t.Errorf("%s has no fixture, or does not say which roles it needs", check.ID)
		}
	}
}

func readFixture(name string) (before, after memtree.Tree, wants []want) {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		panic(err)
	}
	return read(archive)
}

// TestFixtures runs each check, alone, over the archives in its testdata folder.
//
// A fixture is a txtar archive in the check's testdata folder, and is one
// change. In a file, a line that starts with "-" is only in the baseline and one
// that starts with "+" is only in the new version. A file with neither mark is
// new, unless its name starts with "=", which makes it unchanged.
//
// A line that ends in a comment such as
//
//	// want "total. can be zero"
//
// must lie in the range of a candidate whose kind or "hint", a colon, a space and
// hypothesis match the regular expression, which may be left out. Every
// candidate must be wanted. The comments are taken out before the check runs.
func TestFixtures(t *testing.T) {
	for _, check := range Checks() {
		for _, name := range fixtures(check) {
			t.Run(check.ID+"/"+strings.TrimLeft(filepath.ToSlash(name), "./"), func(t *testing.T) {
				before, after, wants := readFixture(name)
				compare(t, candidates(t, before, after, check), wants, after)
			})
		}
	}
}

// candidates runs checks over the change between two trees. A note fails the
// test, since it means that a check or a parse did.
func candidates(t *testing.T, before, after memtree.Tree, list ...*checks.Check) []packets.Candidate {
	t.Helper()
	result, err := checks.Run(t.Context(), checks.Input{Change: memtree.Change(before, after), Cache: syntax.NewCache()}, list)
	if err != nil || len(result.Notes) > 0 {
		t.Fatalf("error %v, notes %q", err, result.Notes)
	}
	return result.Candidates
}

func read(archive *txtar.Archive) (before, after memtree.Tree, wants []want) {
	before, after = memtree.Tree{}, memtree.Tree{}
	for _, file := range archive.Files {
		path, existed := strings.CutPrefix(file.Name, "=")
		var old, current []string
		for line := range strings.SplitSeq(strings.TrimSuffix(string(file.Data), "\n"), "\n") {
			if m := wantComment.FindStringSubmatch(line); m != nil {
				wants = append(wants, want{packets.Place{Path: path, Line: len(current) + 1}, regexp.MustCompile(m[1])})
				line = strings.TrimSuffix(line, m[0])
			}
			switch {
			case strings.HasPrefix(line, "-"):
				old, existed = append(old, line[1:]), true
			case strings.HasPrefix(line, "+"):
				current, existed = append(current, line[1:]), true
			default:
				old, current = append(old, line), append(current, line)
			}
		}
		if existed {
			before[path] = strings.Join(old, "\n") + "\n"
		}
		if len(current) > 0 {
			after[path] = strings.Join(current, "\n") + "\n"
		}
	}
	return before, after, wants
}

func compare(t *testing.T, candidates []packets.Candidate, wants []want, after memtree.Tree) {
	t.Helper()
	for _, c := range candidates {
		text := string(c.Kind) + ": " + c.Hypothesis
		if c.Hint {
			text = "hint: " + c.Hypothesis
		}
		i := slices.IndexFunc(wants, func(w want) bool {
			return w.Path == c.Path && c.Range.Contains(w.Line) && w.pattern.MatchString(text)
		})
		if i < 0 {
			t.Errorf("%s:%d-%d: unwanted %s\n\t%s", c.Path, c.Range.Start, c.Range.End, text, c.Quote)
			continue
		}
		wants = slices.Delete(wants, i, i+1)
		if c.Verification == "" {
			t.Errorf("%s:%d: no way to reproduce it", c.Path, c.Range.Start)
		}
	}
	for _, w := range wants {
		t.Errorf("%s:%d: nothing matches %q\n\t%s", w.Path, w.Line, w.pattern, strings.Split(after[w.Path], "\n")[w.Line-1])
	}
}
