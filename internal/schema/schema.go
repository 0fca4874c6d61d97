// Package schema decodes JSON documents that a JSON Schema describes, and
// reports what is wrong with one a field at a time.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Schema is a JSON Schema that is compiled when first used.
type Schema struct {
	source   []byte
	compiled func() *jsonschema.Schema
}

// New wraps an embedded schema. It may refer only to itself.
func New(source []byte) *Schema {
	return &Schema{source: source, compiled: sync.OnceValue(func() *jsonschema.Schema {
		const url = "tracecheck:///schema.json"
		compiler := jsonschema.NewCompiler()
		compiler.LoadURL = func(url string) (io.ReadCloser, error) {
			return nil, fmt.Errorf("schema refers to %s", url)
		}
		if err := compiler.AddResource(url, bytes.NewReader(source)); err != nil {
			panic(err)
		}
		return compiler.MustCompile(url)
	})}
}

// JSON returns the schema's text.
func (s *Schema) JSON() json.RawMessage { return s.source }

// Text returns a document as UTF-8 with no byte order mark. It refuses any
// other encoding that no mark declares, since a guess would garble it.
func Text(what string, data []byte) ([]byte, error) {
	if len(data) > 0 && data[0] >= utf8.RuneSelf { // spares nearly every document a copy
		data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // neither decoder fails
	}
	number := 0
	for line := range bytes.Lines(data) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, &Error{What: what, Problems: []Problem{{
				Field:   fmt.Sprintf("line %d", number),
				Message: "is not UTF-8 (it may be Latin-1, or UTF-16 with no byte order mark); save the file as UTF-8",
			}}}
		}
	}
	return data, nil
}

// Decode validates data, which may start with a byte order mark, and stores it
// in the struct that into points at. The error is an [*Error] that calls the
// document what.
func (s *Schema) Decode(what string, data []byte, into any) error {
	data, err := Text(what, data)
	if err != nil {
		return err
	}
	items, err := Bound(what, data)
	if err != nil {
		return err
	}
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return &Error{What: what, Problems: []Problem{syntaxProblem(data, err)}}
	}
	if items > enoughProblems {
		if found := survey(s.compiled(), value, "", nil); len(found) >= enoughProblems {
			return &Error{What: what, Problems: found, cut: true}
		}
	}
	var invalid *jsonschema.ValidationError
	if err := s.compiled().Validate(value); errors.As(err, &invalid) {
		return &Error{What: what, Problems: problems("", invalid)}
	} else if err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	// Encoding again turns a whole number written as 3.0 into one that fits an int.
	if data, err = json.Marshal(value); err == nil {
		err = json.Unmarshal(data, into)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return &Error{What: what, Problems: []Problem{{mistyped.Field, "is out of range or of the wrong type"}}}
	}
	return err
}

func syntaxProblem(data []byte, err error) Problem {
	if len(bytes.TrimSpace(data)) == 0 {
		return Problem{Message: "is empty; write a JSON object"}
	}
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return Problem{Message: "holds a number that is out of range"}
	}
	line := 1 + bytes.Count(data[:max(0, syntax.Offset-1)], []byte("\n"))
	return Problem{
		Field:   fmt.Sprintf("line %d", line),
		Message: syntax.Error() + ` (plain JSON: double quotes, no comments or trailing commas, and \\ for a backslash)`,
	}
}
