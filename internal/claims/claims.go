// Package claims reads what a team's own compiler, linter or scanner reported,
// as SARIF 2.1.0 or as reviewdog's rdjson or rdjsonl.
package claims

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/schema"
)

// MaxBytes is the largest file that is read.
const MaxBytes = 64 << 20

// document has the top level of every format.
type document struct {
	Runs        []sarifRun     `json:"runs"`
	Diagnostics []rdDiagnostic `json:"diagnostics"`
	rdDiagnostic
}

// Read returns the tools in the file that --claims names, with their results. It
// fails for the report of a tool that did not finish. An error names the place.
func Read(file string, data []byte) ([]checks.Tool, error) {
	what := "--claims " + file
	data, err := schema.Text(what, data)
	if err != nil {
		return nil, err
	}
	if _, err := schema.Bound(what, data); err != nil {
		return nil, err
	}
	// Only rdjsonl is empty when all is well, and nothing but the name shows that format.
	extension := filepath.Ext(file)
	if len(bytes.TrimSpace(data)) == 0 && !slices.Contains([]string{".rdjsonl", ".jsonl", ".ndjson"}, strings.ToLower(extension)) {
		return nil, fmt.Errorf("%s is empty, so its tool may have failed; run the tool again, or if it writes rdjsonl and found nothing, give a file named TOOL.rdjsonl", what)
	}
	var tools []checks.Tool
	// Several values in a row are rdjsonl.
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		start := len(data) - len(bytes.TrimLeft(data[decoder.InputOffset():], " \t\r\n"))
		var doc document
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF) && tools == nil:
			name := strings.Trim(strings.TrimSuffix(filepath.Base(file), extension), "-")
			return []checks.Tool{{Name: cmp.Or(name, rdUnnamed), NamedByFile: true}}, nil
		case errors.Is(err, io.EOF):
			return tools, nil
		case err != nil:
			return nil, fmt.Errorf("%s: %w", what, undecodable(data, start, err))
		}
		found, err := doc.tools()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", what, at(data, start, err))
		}
		tools = append(tools, found...)
	}
}

const formats = "give SARIF 2.1.0, rdjson or rdjsonl"

func (d document) tools() ([]checks.Tool, error) {
	switch {
	case d.Runs != nil:
		return sarifTools(d.Runs)
	case d.Location != nil || d.Message != "":
		return rdTools(d.Source, []rdDiagnostic{d.rdDiagnostic})
	case d.Diagnostics != nil || d.Source.Name != "":
		return rdTools(d.Source, d.Diagnostics)
	}
	return nil, errors.New(`there is neither "runs" nor "diagnostics"; ` + formats)
}

func at(data []byte, offset int, err error) error {
	return fmt.Errorf("line %d: %w", 1+bytes.Count(data[:min(max(offset, 0), len(data))], []byte("\n")), err)
}

// undecodable says where the value that starts at an offset went wrong.
func undecodable(data []byte, start int, err error) error {
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := mistyped.Field
		if field == "" {
			field = "the top level"
		}
		return at(data, start+int(mistyped.Offset)-1, fmt.Errorf("%s cannot be this %s; %s", field, mistyped.Value, formats))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return at(data, int(syntax.Offset)-1, fmt.Errorf("not JSON: %w; %s", err, formats))
	}
	return at(data, len(data), errors.New("the JSON ends too soon; write the file again"))
}

// lines makes a range of a result's numbers, where 0 is one that was left out.
func lines(start, end int) (collect.Range, error) {
	if start < 0 || end != 0 && end < start {
		return collect.Range{}, fmt.Errorf("lines %d to %d are no range", start, end)
	}
	return collect.Range{Start: start, End: max(start, end)}, nil
}
