package secrets

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
)

// Scrub returns v with every string that its exported fields lead to screened,
// be it a file's name or inside raw JSON. It is for documents of public types,
// which cannot hold a [Text]. It copies what it changes, and leaves v as it was.
func Scrub[T any](v T) T {
	if clean, changed := (scrubber{}).value(reflect.ValueOf(&v).Elem()); changed {
		return clean.Interface().(T)
	}
	return v
}

// JSON screens each string of a valid JSON document, and changes nothing else.
func JSON(document []byte) Text {
	clean, changed := scrubber{}.json(document)
	return Text{string(clean), changed}
}

// Diff is [Screen] for a unified diff. It reads each file's part as [File] would.
func Diff(diff string) Text {
	var parts []Text
	path, start, offset := "", 0, 0
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, "--- ") && strings.HasPrefix(diff[offset+len(line):], "+++ ") || strings.HasPrefix(line, "+++ ") ||
			strings.HasPrefix(line, "diff --git ") {
			parts, start = append(parts, File(path, diff[start:offset]), Screen(line)), offset+len(line)
			if name, _, _ := strings.Cut(strings.TrimSpace(line[len("+++ "):]), "\t"); line[0] == 'd' {
				path = ""
			} else if name != "/dev/null" {
				path = strings.Trim(name, `"`)
			}
		}
		offset += len(line)
	}
	return concat(append(parts, File(path, diff[start:])))
}

// Arguments screens a command line, where one argument can name the next.
func Arguments(command []string) []string {
	whole := File("command.sh", strings.Join(command, " ")).text
	clean := make([]string, len(command))
	for i, argument := range command {
		if alone := File("command.sh", argument); alone.redacted || strings.Contains(whole, argument) {
			clean[i] = alone.text
		} else {
			clean[i] = Marker
		}
	}
	return clean
}

// scrubber remembers what it has screened, since a document repeats itself.
type scrubber map[string]string

func (s scrubber) text(text string) (string, bool) {
	clean, seen := s[text]
	if !seen {
		clean = Screen(text).text
		s[text] = clean
	}
	return clean, clean != text
}

func (s scrubber) json(document []byte) (clean []byte, changed bool) {
	done := 0
	for i := 0; i < len(document); i++ {
		if document[i] != '"' {
			continue
		}
		start := i
		for i++; i < len(document) && document[i] != '"'; i++ {
			if document[i] == '\\' {
				i++
			}
		}
		var text string
		if i >= len(document) || json.Unmarshal(document[start:i+1], &text) != nil {
			continue
		}
		if text, redacted := s.text(text); redacted {
			var encoded bytes.Buffer
			encoder := json.NewEncoder(&encoded)
			encoder.SetEscapeHTML(false)
			_ = encoder.Encode(text) // a string always encodes
			clean, done = append(append(clean, document[done:start]...), bytes.TrimSpace(encoded.Bytes())...), i+1
		}
	}
	if done == 0 {
		return document, false
	}
	return append(clean, document[done:]...), true
}

func (s scrubber) value(v reflect.Value) (clean reflect.Value, changed bool) {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		text, changed := s.text(v.String())
		return reflect.ValueOf(text).Convert(v.Type()), changed
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		document, changed := s.json(v.Bytes())
		return reflect.ValueOf(json.RawMessage(document)), changed
	case (kind == reflect.Pointer || kind == reflect.Interface) && !v.IsNil():
		if clean, changed = s.value(v.Elem()); changed && kind == reflect.Pointer {
			pointer := reflect.New(v.Type().Elem())
			pointer.Elem().Set(clean)
			return pointer, true
		}
		return clean, changed
	case kind == reflect.Map:
		clean = reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, item := range v.Seq2() {
			for _, part := range []*reflect.Value{&key, &item} {
				if scrubbed, differs := s.value(*part); differs {
					*part, changed = scrubbed, true
				}
			}
			clean.SetMapIndex(key, item)
		}
		return clean, changed
	case kind == reflect.Struct:
		return s.parts(v, v.NumField(), reflect.Value.Field)
	case kind == reflect.Slice || kind == reflect.Array:
		return s.parts(v, v.Len(), reflect.Value.Index)
	}
	return v, false
}

// parts scrubs the n fields or items of v, which it copies at the first change.
func (s scrubber) parts(v reflect.Value, n int, part func(reflect.Value, int) reflect.Value) (clean reflect.Value, changed bool) {
	for i := range n {
		if !part(v, i).CanInterface() {
			continue
		}
		scrubbed, differs := s.value(part(v, i))
		if !differs {
			continue
		}
		if !changed {
			if clean, changed = reflect.New(v.Type()).Elem(), true; v.Kind() == reflect.Slice {
				clean.Set(reflect.AppendSlice(clean, v))
			} else {
				clean.Set(v)
			}
		}
		part(clean, i).Set(scrubbed)
	}
	return clean, changed
}
