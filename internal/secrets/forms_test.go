package secrets

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"
)

func rows(t *testing.T, name string) (lines []string) {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line[0] != '#' {
			lines = append(lines, strings.ReplaceAll(strings.TrimSpace(line), `\n`, "\n"))
		}
	}
	return lines
}

// A short random value can read like a name by chance, so a few may be missed.
func TestForms(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	total, missed := 0, 0
	for _, row := range rows(t, "forms.txt") {
		path, form, _ := strings.Cut(row[2:], " ")
		leaks := func(value string) bool {
			text := strings.Replace(form, "@@", value, 1) + "\n"
			got := File(path, text).String()
			if strings.Count(got, "\n") != strings.Count(text, "\n") {
				t.Errorf("lines moved in %q", got)
			}
			return strings.Contains(got, value[:6]) || strings.Contains(got, value[len(value)-6:])
		}
		for _, chosen := range []string{"hunter22", "Autumn2031!", "Tr0ub4dor#3"} {
			if row[0] == '*' && leaks(chosen) {
				t.Errorf("%q leaks from %q", chosen, row)
			}
		}
		own := 0
		for i := range 60 {
			alphabet, size := []string{alnum, alnum, alnum[:6] + alnum[52:], alnum + "+/"}[i%4], []int{14, 20, 32, 40}[i%4]
			value := make([]byte, size)
			for j := range value {
				value[j] = alphabet[r.IntN(len(alphabet))]
			}
			if total++; leaks(string(value)) {
				t.Logf("%s leaks from %q", value, row)
				own++
			}
		}
		if missed += own; own > 2 {
			t.Errorf("%d random values leak from %q", own, row)
		}
	}
	t.Logf("%d of %d random values leak", missed, total)
	if missed*500 > total {
		t.Error("that is too many")
	}
}

func TestOrdinaryCodeStaysReadable(t *testing.T) {
	for _, row := range rows(t, "ordinary.txt") {
		path, text, _ := strings.Cut(row, " ")
		if got := File(path, text); got.Redacted() {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestCredentialFileKeepsItsNames(t *testing.T) {
	got := File(".env", "# For local runs.\n\nexport PORT=80\nHOST = \"db\"\nEMPTY=\nDIR=/srv\n")
	if want := "# For local runs.\n\nexport PORT=[REDACTED]\nHOST = \"[REDACTED]\"\nEMPTY=\nDIR=[REDACTED]\n"; got.String() != want {
		t.Errorf("got %q", got)
	}
}

func TestLinesKnowWhatWasRedacted(t *testing.T) {
	if lines := Screen("a\npassword = 'hunter22'\n").Lines(); len(lines) != 2 || lines[0].Redacted() || !lines[1].Redacted() {
		t.Errorf("got %v", lines)
	}
}

func TestScrubReachesEveryString(t *testing.T) {
	type name string
	type document struct {
		Names []name
		ByKey map[string]any
		Raw   json.RawMessage
		Next  *document
	}
	build := func(text string) *document {
		return &document{
			Names: []name{"auth/a8f5f167f44f4964", name(text)}, ByKey: map[string]any{text: []string{text}},
			Next: &document{Raw: json.RawMessage(`{"a":"\"<` + text + `","n":1.0}`)},
		}
	}
	secret := "ghp_" + draw(alnum, 36)
	original := build("keys/" + secret + ".txt")
	if got, want := Scrub(original), build("keys/"+Marker+".txt"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if !reflect.DeepEqual(original, build("keys/"+secret+".txt")) {
		t.Error("the original changed")
	}
}

func TestDiffReadsEachFileByItsName(t *testing.T) {
	diff := "--- a/.env\n+++ /dev/null\n-MAIL=plum\ndiff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n+MAIL=pear\n"
	if got := Diff(diff).String(); got != strings.Replace(diff, "plum", Marker, 1) {
		t.Errorf("got %q", got)
	}
}
