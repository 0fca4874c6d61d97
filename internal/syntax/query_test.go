package syntax

import (
	"errors"
	"strings"
	"testing"

	"github.com/tracecheck/tracecheck/internal/lang"
)

func TestSearch(t *testing.T) {
	const text = "f(a)\ng(b)\nprint(c)\nh(h)\n"
	const call = "(call function: (_) @f arguments: (argument_list (_) @a) "
	for _, c := range []struct {
		query string
		spans []Lines
		want  string
	}{
		{call + ")", []Lines{{2, 3}, {3, 3}}, "g print"},
		{call + `(#eq? @f "g"))`, []Lines{{1, 4}}, "g"},
		{call + `(#eq? @f @a))`, []Lines{{1, 4}}, "h"},
		{call + `(#not-match? @f "^.$"))`, []Lines{{1, 4}}, "print"},
		{call + `(#any-of? @a "a" "c"))`, []Lines{{1, 4}}, "f print"},
	} {
		query, err := NewQuery(lang.Of(".py"), c.query)
		if err != nil {
			t.Fatal(err)
		}
		cache := NewCache()
		for range 2 { // the second search finds the file already parsed
			found, err := cache.Search("a.py", text, []*Query{query}, c.spans)
			if err != nil {
				t.Fatal(err)
			}
			var names []string
			for _, match := range found[0] {
				if n := match.Node("f"); n.File() == cache.Parse("a.py", text) && n.Parent().Kind() == "call" {
					names = append(names, n.Text())
				}
			}
			if got := strings.Join(names, " "); got != c.want {
				t.Errorf("%s: got %q, want %q", c.query, got, c.want)
			}
		}
	}
}

func TestBadQueries(t *testing.T) {
	for query, want := range map[string]string{
		"(call\n (nope))":                   "unknown node type",
		"(call\n nope: (_))":                "unknown field",
		"(call\n (_) @a\n":                  "bad syntax at the end",
		"((call) @a\n (#near? @a \"x\"))":   "#near? is not supported",
		"((call) @a\n (#match? @a \"(\"))":  "has a bad pattern",
		"((call) @a\n (#any-of? @a))":       "needs a capture and a value",
		"((call) @a\n (#any-of? @a @a @a))": "needs quoted text",
	} {
		var fault *QueryError
		if _, err := NewQuery(lang.Of(".py"), query); !errors.As(err, &fault) || fault.Line != 2 || !strings.Contains(fault.Message, want) {
			t.Errorf("%q: got %#v, want %q on line 2", query, err, want)
		}
	}
}

func BenchmarkNewQuery(b *testing.B) {
	for _, language := range lang.All() {
		b.Run(language.Name, func(b *testing.B) {
			for b.Loop() {
				if _, err := NewQuery(language, "((identifier) @site (#eq? @site \"eval\"))"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
