package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonFile is a config file, which may have comments and trailing commas.
type jsonFile struct {
	text   string
	root   hujson.Value // an object
	indent string
}

// parseJSON also decodes the text into a value.
func parseJSON(text string, into any) (*jsonFile, error) {
	if strings.TrimSpace(text) == "" {
		text = "{}\n"
	}
	root, err := hujson.Parse([]byte(text + "\n")) // which ends a last comment
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, ok := root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it does not hold a JSON object")
	}
	f := &jsonFile{text, root, "  "}
	if len(top.Members) > 0 {
		before := top.Members[0].Name.BeforeExtra
		if i := bytes.LastIndexByte(before, '\n'); i >= 0 && len(bytes.TrimSpace(before[i:])) == 0 {
			f.indent = cmp.Or(string(before[i+1:]), f.indent)
		}
	}
	plain := root.Clone()
	plain.Standardize()
	return f, json.Unmarshal(plain.Pack(), into)
}

// editJSON splices the entry into text. Every byte outside the entry stays.
func editJSON(text, servers string, want entry) (string, error) {
	var document map[string]any
	f, err := parseJSON(text, &document)
	if err != nil {
		return "", err
	}
	old, err := existing(document, servers)
	if err != nil || old.runsTracecheck() {
		return text, err
	}
	text, root, indent := f.text, f.root, f.indent
	all := member(&root, servers)
	switch {
	case all == nil:
		return insert(text, &root, "", indent, servers, map[string]entry{name: want}), nil
	case old == nil:
		return insert(text, all, indent, indent, name, want), nil
	}
	at := member(all, name)
	return text[:at.StartOffset] + indented(want.over(old), indent+indent, indent) + text[at.EndOffset:], nil
}

// member returns the value that clients take for key: the last, if it repeats.
// It is nil if there is no such key, or no object.
func member(object *hujson.Value, key string) (value *hujson.Value) {
	if object == nil || object.Value.Kind() != '{' {
		return nil
	}
	members := object.Value.(*hujson.Object).Members
	for i, m := range members {
		if m.Name.Value.(hujson.Literal).String() == key {
			value = &members[i].Value
		}
	}
	return value
}

// part is a member of an object or an element of an array.
type part struct {
	start int // of its key, if it has one
	*hujson.Value
}

func partsOf(container *hujson.Value) (parts []part) {
	switch v := container.Value.(type) {
	case *hujson.Object:
		for i, m := range v.Members {
			parts = append(parts, part{m.Name.StartOffset, &v.Members[i].Value})
		}
	case *hujson.Array:
		for i, e := range v.Elements {
			parts = append(parts, part{e.StartOffset, &v.Elements[i]})
		}
	}
	return parts
}

// insert adds a last part to an object, or with no key to an array, whose
// closing bracket stands at margin.
func insert(text string, container *hujson.Value, margin, indent, key string, value any) string {
	bracket := container.EndOffset - 1
	before := strings.TrimRight(text[:bracket], " \t\r\n")
	// Only a trailing comma gives the last value something after it.
	if parts := partsOf(container); len(parts) > 0 && parts[len(parts)-1].AfterExtra == nil {
		end := parts[len(parts)-1].EndOffset
		before = before[:end] + "," + before[end:]
	}
	if key != "" {
		key = `"` + key + `": `
	}
	return before + "\n" + margin + indent + key + indented(value, margin+indent, indent) + "\n" + margin + text[bracket:]
}

// remove takes a part out of its container, with one comma. Comments stay.
func remove(text string, container, value *hujson.Value) string {
	parts := partsOf(container)
	i := slices.IndexFunc(parts, func(p part) bool { return p.Value == value })
	before, after := text[:parts[i].start], text[value.EndOffset:]
	// The line break that ends a comment must stay if the next part is on this line.
	if trimmed := strings.TrimRight(before, " \t\n"); strings.HasPrefix(strings.TrimLeft(after, ", \t"), "\n") {
		before = trimmed
	}
	switch {
	case i < len(parts)-1 || value.AfterExtra != nil:
		after = after[:len(value.AfterExtra)] + after[len(value.AfterExtra)+1:]
	case i > 0:
		comma := parts[i-1].EndOffset + len(parts[i-1].AfterExtra)
		before = before[:comma] + before[comma+1:]
	}
	if len(parts) == 1 && strings.TrimSpace(before[container.StartOffset+1:]) == "" {
		after = strings.TrimLeft(after, " \t\n")
	}
	return before + after
}

func indented(value any, margin, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(margin, indent)
	_ = encoder.Encode(value) // it holds only what JSON can
	return strings.TrimSpace(text.String())
}
