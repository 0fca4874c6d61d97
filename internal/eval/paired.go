package eval

import (
	_ "embed" // for the schema

	"github.com/tracecheck/tracecheck/internal/schema"
	"github.com/tracecheck/tracecheck/verify"
)

//go:embed paired.schema.json
var pairedSchemaJSON []byte

var pairedSchema = schema.New(pairedSchemaJSON)

// Paired is an agent's verdicts on one claim: alone, with Tracecheck's help,
// and alone with as much extra time as the help took.
type Paired struct {
	Label
	Alone          verify.Status `json:"alone"`
	Assisted       verify.Status `json:"assisted"`
	AloneEqualTime verify.Status `json:"aloneEqualTime"`
}

// ReadPaired reads a record from each line that is not blank.
func ReadPaired(name string, data []byte) ([]Paired, error) {
	return readLines(name, data, pairedSchema, func(*Paired) error { return nil })
}

// PairedReport says what help did. More time improves a review by itself, so
// VersusEqualTime is the fair comparison.
type PairedReport struct {
	SchemaVersion   int     `json:"schemaVersion"`
	Alone           Figures `json:"alone"`
	Assisted        Figures `json:"assisted"`
	AloneEqualTime  Figures `json:"aloneEqualTime"`
	VersusAlone     Effect  `json:"versusAlone"`
	VersusEqualTime Effect  `json:"versusEqualTime"`
}

// Effect lists the cases whose verdict got better and worse, on the scale of
// wrong, undecided, right.
type Effect struct {
	Helped []string `json:"helped"`
	Hurt   []string `json:"hurt"`
	// P is the chance of so uneven a split if there were no effect.
	P float64 `json:"p"`
}

// ScorePaired compares the three conditions.
func ScorePaired(records []Paired) PairedReport {
	var alone, assisted, equalTime []Result
	for _, r := range records {
		alone = append(alone, Result{Label: r.Label, Status: r.Alone})
		assisted = append(assisted, Result{Label: r.Label, Status: r.Assisted})
		equalTime = append(equalTime, Result{Label: r.Label, Status: r.AloneEqualTime})
	}
	return PairedReport{1, figures(alone), figures(assisted), figures(equalTime), effect(alone, assisted), effect(equalTime, assisted)}
}

// effect compares results on the same cases, in the same order.
func effect(without, with []Result) Effect {
	e := Effect{Helped: []string{}, Hurt: []string{}}
	for i, r := range with {
		switch gain := r.merit() - without[i].merit(); {
		case gain > 0:
			e.Helped = append(e.Helped, r.ID)
		case gain < 0:
			e.Hurt = append(e.Hurt, r.ID)
		}
	}
	e.P = SignTest(len(e.Helped), len(e.Hurt))
	return e
}

func (r Result) merit() int {
	switch {
	case !r.Status.Decided():
		return 0
	case r.Real == (r.Status == verify.Supported):
		return 1
	}
	return -1
}
