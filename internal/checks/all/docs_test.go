package all

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/memtree"
	"github.com/tracecheck/tracecheck/packets"
)

var update = flag.Bool("update", false, "rewrite tested.txt and the reference in docs/checks.md")

const (
	page   = "../../../docs/checks.md"
	legend = "\n\"Main\" is Go, Java, Python, Rust and JS. \"JS\" includes TypeScript, Vue and Svelte. " +
		"\"Any\" means that the check looks at every file, though it may find less in some.\n"
)

// languagesOf names a check's languages, in the groups of the legend.
func languagesOf(c checks.Description) string {
	names := c.Languages
	for _, group := range []struct {
		name    string
		members []string
	}{
		{"JS", []string{"javascript", "svelte", "tsx", "typescript", "vue"}},
		{"Main", []string{"JS", "go", "java", "python", "rust"}},
	} {
		rest := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(group.members, name) })
		if len(names)-len(rest) == len(group.members) {
			names = append([]string{group.name}, rest...)
		}
	}
	spelling := map[string]string{"cpp": "C++", "csharp": "C#", "php": "PHP"}
	var shown []string
	for _, name := range names {
		shown = append(shown, cmp.Or(spelling[name], strings.ToUpper(name[:1])+name[1:]))
	}
	return cmp.Or(strings.Join(shown, ", "), "Any")
}

func readPage(t *testing.T, page string) string {
	t.Helper()
	data, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestReferenceIsCurrent(t *testing.T) {
	const heading = "\n## Reference\n"
	got := readPage(t, page)
	manual, _, _ := strings.Cut(got, heading)
	var table strings.Builder
	for _, c := range checks.Describe(Checks()) {
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s |\n", c.ID, c.Grade(), strings.ReplaceAll(c.Summary, "|", `\|`), languagesOf(c))
	}
	want := manual + heading + legend + "\n| Check | Kind | Finds | Languages |\n|---|---|---|---|\n" + table.String()
	if *update {
		if err := os.WriteFile(page, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if got != want {
		t.Error("docs/checks.md is out of date; run go test ./internal/checks/all -update")
	}
}

func TestChecksAreComplete(t *testing.T) {
	seen := map[string]bool{}
	for _, c := range Checks() {
		if seen[c.ID] || c.Kind == "" || c.Summary == "" || c.Doc == "" || c.Kind == packets.Lead && c.Rank <= 0 {
			t.Errorf("%s is listed twice, or lacks a kind, its text or a rank", c.ID)
		}
		seen[c.ID] = true
	}
}

func TestDocumentedRulesWork(t *testing.T) {
	_, example, _ := strings.Cut(readPage(t, "../../../docs/tune.md"), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	rules, err := checks.LoadRules(ruleFiles{"a.yaml": example})
	if err != nil {
		t.Fatal(err)
	}
	result := review(t, nil, memtree.Tree{
		"src/a.py":             "def fetch(url):\n    requests.get(url, timeout=1)\n    return requests.get(url)\n",
		"api/handlers/user.go": "package handlers\n\nfunc Show() {}\n",
	}, checks.Input{Rules: rules, Only: []string{"request-timeout", "handlers-authorise"}})
	expect(t, result, "request-timeout src/a.py:3-3", "handlers-authorise api/handlers/user.go:3-3")
	if got := result.Candidates[0].Hypothesis; got != "`requests.get(url)` has no timeout, so a slow server blocks `fetch` for ever." {
		t.Errorf("hypothesis: %s", got)
	}
}
