package render

import (
	"fmt"

	"github.com/tracecheck/tracecheck/internal/report"
)

// RDJSONResult is reviewdog's DiagnosticResult, ready to be encoded as JSON.
type RDJSONResult struct {
	Source struct {
		Name string `json:"name"`
		URL  string `json:"url"`
	} `json:"source"`
	Diagnostics []rdDiagnostic `json:"diagnostics"`
}

type rdDiagnostic struct {
	Message  string     `json:"message"`
	Location rdLocation `json:"location"`
	Severity string     `json:"severity"`
	Code     struct {
		Value string `json:"value"`
	} `json:"code"`
	// Original is the line that reviewdog's local reporter prints.
	Original    string         `json:"original_output"`
	Related     []rdRelated    `json:"related_locations,omitempty"`
	Suggestions []rdSuggestion `json:"suggestions,omitempty"`
}

// rdSuggestion replaces whole lines, since its range has no columns.
type rdSuggestion struct {
	Range rdRange `json:"range"`
	Text  string  `json:"text"`
}

type rdRelated struct {
	Message  string     `json:"message"`
	Location rdLocation `json:"location"`
}

type rdLocation struct {
	Path  string  `json:"path"`
	Range rdRange `json:"range"`
}

type rdRange struct {
	Start rdPosition `json:"start"`
	End   rdPosition `json:"end"`
}

type rdPosition struct {
	Line int `json:"line"`
}

// RDJSON lists the findings for reviewdog, which posts each message as Markdown.
func RDJSON(r *report.Report) RDJSONResult {
	result := RDJSONResult{Diagnostics: []rdDiagnostic{}}
	result.Source.Name, result.Source.URL = toolName, homePage
	for _, d := range r.Findings() {
		at := shownAt(d)
		one := rdDiagnostic{
			Message: markdownComment(d), Location: newRDLocation(at),
			Severity: bySeverity(d, "ERROR", "WARNING", "INFO"),
			Original: GitHubLog(Line(fmt.Sprintf("%s: %s:%d: %s %s: %s", toolName, d.Path, d.Range.Start, d.Check, ShortID(d.ID), d.Sentence()))),
		}
		one.Code.Value = d.Check
		for _, l := range links(d) {
			one.Related = append(one.Related, rdRelated{l.label, newRDLocation(l)})
		}
		if suggestible(d) {
			one.Suggestions = []rdSuggestion{{rdRange{rdPosition{d.Fix.Range.Start}, rdPosition{d.Fix.Range.End}}, d.Fix.Text}}
			// reviewdog drops a suggestion whose lines are not those of its comment.
			one.Location.Range = one.Suggestions[0].Range
		}
		result.Diagnostics = append(result.Diagnostics, one)
	}
	return result
}

func newRDLocation(l link) rdLocation {
	return rdLocation{l.path, rdRange{rdPosition{l.start}, rdPosition{l.end}}}
}
