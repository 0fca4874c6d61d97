package claims

import (
	"cmp"
	"fmt"

	"github.com/tracecheck/tracecheck/internal/checks"
)

// rdUnnamed is the tool of a diagnostic that has no source.
const rdUnnamed = "rdjson"

type rdSource struct {
	Name string `json:"name"`
}

type rdDiagnostic struct {
	Message  string `json:"message"`
	Location *struct {
		Path  string `json:"path"`
		Range struct {
			Start, End struct {
				Line int `json:"line"`
			}
		} `json:"range"`
	} `json:"location"`
	Source rdSource `json:"source"`
	Code   struct {
		Value string `json:"value"`
	} `json:"code"`
}

func rdTools(source rdSource, diagnostics []rdDiagnostic) ([]checks.Tool, error) {
	var tools []checks.Tool
	if source.Name != "" {
		tools = append(tools, checks.Tool{Name: source.Name})
	}
	for i, d := range diagnostics {
		if d.Message == "" {
			return nil, fmt.Errorf("diagnostics[%d] has no message", i)
		}
		result := checks.ToolResult{Rule: d.Code.Value, Message: d.Message}
		if at := d.Location; at != nil {
			var err error
			if result.Lines, err = lines(at.Range.Start.Line, at.Range.End.Line); err != nil {
				return nil, fmt.Errorf("diagnostics[%d].location.range: %w", i, err)
			}
			result.Path = at.Path
		}
		tools = append(tools, checks.Tool{Name: cmp.Or(d.Source.Name, source.Name, rdUnnamed), Results: []checks.ToolResult{result}})
	}
	return tools, nil
}
