package schema

import (
	"strings"
	"testing"
)

var list = New([]byte(`{"type":"object","required":["items"],"additionalProperties":false,"properties":{
	"items":{"type":"array","items":{"type":"object","required":["line"],"properties":{"line":{"type":"integer","minimum":1}}}}}}`))

type document struct {
	Items []struct{ Line int }
}

func TestDecodeAcceptsFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := "\xff\xfe" + strings.Join(strings.Split(`{"items":[{"line":3}]}`, ""), "\x00") + "\x00"
	for _, text := range []string{"\ufeff{\"items\":\r\n[{\"line\":3}]}\r\n\r\n", `{"items":[{"line":3.0}]}`, utf16} {
		var got document
		if err := list.Decode("input", []byte(text), &got); err != nil || got.Items[0].Line != 3 {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestDecodeNamesEachField(t *testing.T) {
	for text, want := range map[string]string{
		`{"items":[{"line":0},{}]}`:  "input is not valid\n  items[0].line: must be >= 1 but found 0\n  items[1].line: is required",
		`{"Items":[]}`:               "  Items: is not a known key",
		"{\n\"items\":[],\n}":        "  line 3: invalid character '}'",
		" \n":                        "is empty",
		`{"items":[{"line":1e300}]}`: "is out of range",
		`{"items":[{},{},{},{},{},{},{},{},{},{},{},{}]}`:           "\n  and 2 more",
		`{"items":[{"line":1}` + strings.Repeat(",{}", 5000) + "]}": "is not valid\n  items[1].line: is required\n  items[2]",
		`{"items":[` + strings.Repeat(`{"line":1},`, 5000) + "{}]}": "is not valid\n  items[5000].line: is required",
	} {
		if err := list.Decode("input", []byte(text), &document{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestBoundCountsOnlyItems(t *testing.T) {
	many := func(part string) string { return strings.Repeat(part, maxItems+1) }
	for i, c := range []struct {
		text    string
		refused bool
	}{
		{"[" + many("0,") + "0]", true}, {"{" + many(`"":0,"":0,`) + `"":0}`, true}, {many("{}\n"), true},
		{"[" + many(`"`+strings.Repeat("x", itemBytes)+`",`) + "0]", false},
		{`["` + many(`,[\"`) + `"]`, false}, {"[" + strings.Repeat(`{"a":1,"b":2,"c":{"d":3}},`, maxItems-2) + "0]", false},
	} {
		if _, err := Bound("input", []byte(c.text)); (err != nil) != c.refused {
			t.Errorf("case %d: %v", i, err)
		}
	}
}
