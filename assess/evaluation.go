package assess

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/tracecheck/tracecheck/judge"
)

// rubricVersion names the wording of the questions and the gates. Evaluations
// under different rubrics are not compared.
const rubricVersion = "go-1"

// Evaluation is a judgment on each dimension. It has no overall grade, which
// would let good formatting hide a concern about correctness.
type Evaluation struct {
	SchemaVersion int    `json:"schemaVersion"`
	RubricVersion string `json:"rubricVersion"`
	Model         string `json:"model"`
	// Scope identifies what was assessed across edits, and Snapshot its content.
	Scope    string  `json:"scope"`
	Snapshot string  `json:"snapshot"`
	Metrics  Metrics `json:"metrics"`
	// Priorities are the five most important actionable concerns, at most.
	Priorities []Priority `json:"priorities"`

	// [Compare] fills these four.
	Comparison           []Delta  `json:"comparison"`
	Improvements         []string `json:"improvements"`
	Regressions          []string `json:"regressions"`
	UnresolvedWeaknesses []string `json:"unresolvedWeaknesses"` // dimension keys

	Warnings []string    `json:"warnings"`
	Usage    judge.Usage `json:"usage"`
	// Cached reports that the answers came from the cache.
	Cached bool `json:"cached,omitempty"`
	// Trace is the evaluation's id in a log. [Run] leaves it empty.
	Trace string `json:"trace,omitempty"`
}

// Status says how far a dimension could be judged.
type Status string

// The statuses of a dimension.
const (
	Assessed            Status = "assessed"
	NotApplicable       Status = "not_applicable"
	InsufficientContext Status = "insufficient_context"
	Uncertain           Status = "uncertain"
)

// Metric is the judgment on one dimension. Only an applicable one has a score,
// a confidence or a weakness.
type Metric struct {
	Applicable bool   `json:"applicable"`
	Status     Status `json:"status"`
	// ApplicabilityProbability is the smaller of the next two.
	ApplicabilityProbability float64  `json:"applicabilityProbability"`
	RelevanceProbability     *float64 `json:"relevanceProbability,omitempty"`
	EvidenceProbability      *float64 `json:"evidenceProbability,omitempty"`
	// Score runs from 1 to 10, the best.
	Score      *float64  `json:"score,omitempty"`
	Confidence *float64  `json:"confidence,omitempty"`
	Summary    string    `json:"summary"`
	Weakness   *Weakness `json:"weakness,omitempty"`
}

// Weakness is a dimension's main concern.
type Weakness struct {
	Code        string  `json:"code"`
	Description string  `json:"description"`
	Suggestion  string  `json:"suggestion"`
	Confidence  float64 `json:"confidence"`
	Probability float64 `json:"probability"`
	// Actionable reports that the concern passed its gate, whatever the score.
	Actionable bool `json:"actionable"`
}

// Priority is an actionable concern.
type Priority struct {
	Metric     string `json:"metric"`
	Importance int    `json:"importance"`
	Reason     string `json:"reason"`
	Suggestion string `json:"suggestion"`
}

// Metrics holds a metric for each [Dimension], by key.
type Metrics map[string]Metric

// MarshalJSON writes the metrics in the order of [Dimensions].
func (m Metrics) MarshalJSON() ([]byte, error) {
	var members [][]byte
	for _, d := range rubric {
		if metric, ok := m[d.Key]; ok {
			value, err := json.Marshal(metric)
			if err != nil {
				return nil, err
			}
			members = append(members, fmt.Appendf(nil, "%q:%s", d.Key, value))
		}
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}
