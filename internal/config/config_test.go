package config

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
)

// repository is a Policy with the given settings file, or with none if nil.
type repository []byte

func (r repository) ReadFile(path string, _ int) ([]byte, error) {
	if r == nil || path != Name {
		return nil, fs.ErrNotExist
	}
	return r, nil
}

func (repository) ReadDir(string) ([]string, error) { return nil, fs.ErrNotExist }

func TestExample(t *testing.T) {
	example, err := os.ReadFile("../../" + Name + ".example")
	if err != nil {
		t.Fatal(err)
	}
	want := File{
		RepositoryContext: "A billing service. Amounts are whole cents, and request bodies are untrusted.",
		Exclude:           []string{"testdata/", "*.snap", "docs/**/*.svg"},
		Collection:        Collection{IndexTimeoutMs: 10000},
		MaxRequests:       30,
	}
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(string(example))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, data := range map[string]string{
		"as shipped":  string(example),
		"BOM, CRLF":   "\ufeff" + strings.ReplaceAll(string(example), "\n", "\r\n"),
		"UTF-16":      string(wide),
		"backslashes": strings.Replace(string(example), "docs/**/*", `docs\\**\\*`, 1),
	} {
		got, err := Load(repository(data))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestEveryKeyAtItsCeiling(t *testing.T) {
	got, err := Load(repository(`{"task": " t ", "model": "m", "base": "HEAD", "includeUntracked": false,
		"collection": {"maxIndexFiles": 1, "maxIndexBytes": 2, "indexTimeoutMs": 20000, "collectionTimeoutMs": 120000},
		"reviewTimeoutMs": 300000, "requestTimeoutMs": 45000, "requestConcurrency": 4, "maxRequests": 50.0}`))
	want := File{Task: "t", Model: "m", Collection: Collection{1, 2, 20000, 120000},
		ReviewTimeoutMs: 300000, RequestTimeoutMs: 45000, RequestConcurrency: 4, MaxRequests: 50}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestAbsent(t *testing.T) {
	if got, err := Load(repository(nil)); err != nil || !cmp.Equal(got, File{}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestRefused(t *testing.T) {
	secret := "ghp_" + "Zq81mXw0Lk3Vb7Ty2Rn5Hd9Gc4Fs6Jp0AeUo"
	for _, tc := range [][2]string{
		{`{"maxRequests": 51}`, "so use --max-requests"},
		{`{"maxRequests": 0}`, "maxRequests: must be >= 1"},
		{`{"maxRequests": "5"}`, "maxRequests: expected integer"},
		{`{"requestConcurrency": 5}`, "JEV_CONCURRENCY"},
		{`{"requestTimeoutMs": 45001}`, "JEV_TIMEOUT_MS"},
		{`{"reviewTimeoutMs": 300001}`, "--review-timeout-ms"},
		{`{"collection": {"indexTimeoutMs": 20001}}`, "collection.indexTimeoutMs: must be <="},
		{`{"collection": {"collectionTimeoutMs": 120001}}`, "--collection-timeout-ms"},
		{`{"base": "main"}`, "so use --base"},
		{`{"includeUntracked": true}`, "so use --include-untracked"},
		{`{"baseUrl": "https://example.com"}`, "baseUrl: is not a known key"},
		{`{"MaxRequests": 5}`, "letter case"},
		{`{"version": 2}`, "later Tracecheck"},
		{`{"task": " "}`, "task: is blank"},
		{`{"task": "a", "task": "b"}`, "task: is set twice"},
		{`{"exclude": ["ok", "a[b"]}`, "exclude[1]: is not a valid glob"},
		{`{"exclude": ["src\tests"]}`, "separate folders with /"},
		{`{"exclude": ["!src"]}`, "cannot start with !"},
		{`{"exclude": ["../x"]}`, "must be relative"},
		{`{"collection": {"x": [{"myAPIKey": 1}]}}`, "collection.x[0].myAPIKey: credentials"},
		{`{"task": "use ` + secret + `"}`, "task: holds what looks like a secret"},
		{`{"` + secret + `": 1}`, "credentials do not belong"},
		{"{\n\"task\": \"a\"\n\"model\": \"b\"}", "line 3"},
		{strings.Repeat("[", 60000), "line 1"},
		{`[]`, "expected object"},
		{``, "is empty"},
	} {
		_, err := Load(repository(tc[0]))
		if err == nil || !strings.Contains(err.Error(), tc[1]) || !strings.HasPrefix(err.Error(), Name) || strings.Contains(err.Error(), secret) {
			t.Errorf("%.60s: got %v, want %q", tc[0], err, tc[1])
		}
	}
}
