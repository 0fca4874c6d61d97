package workspace

import (
	"fmt"
	"strings"
	"testing"
)

var locations = map[string]string{
	"a.go:3":            "[{a.go {3 3}}]",
	" a b.go: 3 - 5\n":  "[{a b.go {3 5}}]",
	`C:\src\a.go:3`:     `[{C:\src\a.go {3 3}}]`,
	"odd:name-1.go:3-4": "[{odd:name-1.go {3 4}}]",
	"a.go:3:7":          "[{a.go:3 {7 7}} {a.go {3 3}}]",
	"a.go":              "is not a location",
	":3":                "is not a location",
	"a.go:":             "is not a location",
	"a.go:3-":           "is not a location",
	"a.go:-3":           "is not a location",
	"a.go:+3":           "is not a location",
	"a.go:99999999999":  "is not a location",
	"a.go:0":            "numbered from 1",
	"a.go:5-3":          "ends before it starts",
}

func TestParseLocation(t *testing.T) {
	for text, want := range locations {
		if got := fmt.Sprint(parseLocation(text)); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func FuzzParseLocation(f *testing.F) {
	for text := range locations {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		readings, err := parseLocation(text)
		if (err == nil) == (len(readings) == 0) {
			t.Fatalf("got %v and %v", readings, err)
		}
		for _, at := range readings {
			if at.path == "" || at.lines.Start < 1 || at.lines.Len() < 1 {
				t.Fatalf("got %v", at)
			}
			again, err := parseLocation(fmt.Sprintf("%s:%d-%d", at.path, at.lines.Start, at.lines.End))
			if err != nil || again[0] != at {
				t.Fatalf("%v came back as %v, %v", at, again, err)
			}
		}
	})
}
