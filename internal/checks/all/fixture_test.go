package all

import (
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/memtree"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

var wantComment = regexp.MustCompile(`\s*(?://|#) want(?: "(.*)")?$`)

type want struct {
	packets.Place
	pattern *regexp.Regexp
}

// fixtures lists the archives beside a check's source.
func fixtures(check *checks.Check) []string {
	source, _ := runtime.FuncForPC(reflect.ValueOf(check.Run).Pointer()).FileLine(reflect.ValueOf(check.Run).Pointer())
	names, _ := filepath.Glob(filepath.Join("..", filepath.Base(filepath.Dir(source)), "testdata", "*.txtar"))
	return names
}

func readFixture(t *testing.T, name string) (before, after memtree.Tree, wants []want) {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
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
// must lie in the range of a candidate whose kind, a colon, a space and
// hypothesis match the regular expression, which may be left out. Every
// candidate must be wanted. The comments are taken out before the check runs.
func TestFixtures(t *testing.T) {
	for _, check := range Checks() {
		for _, name := range fixtures(check) {
			t.Run(check.ID+"/"+filepath.Base(name), func(t *testing.T) {
				before, after, wants := readFixture(t, name)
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
