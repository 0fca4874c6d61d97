package backtest

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/schema"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

const (
	schemaVersion = 1
	documentKind  = "backtest"
	// A finding of this many lines would be near anything, so it touches nothing.
	wide = 15
	// leastSupport is the lowest gate. Below it, the judge chose another verdict.
	leastSupport = 0.5
)

// Report is the result of a run.
type Report struct {
	SchemaVersion int              `json:"schemaVersion"`
	Kind          string           `json:"kind"`
	Version       string           `json:"version"`
	Head          string           `json:"head"`
	Seed          int              `json:"seed"`
	Judge         report.Judge     `json:"judge"`
	Proposer      *report.Proposer `json:"proposer,omitempty"`
	Models        []string         `json:"models"`
	// Score is that of the run's gate, and Curve holds those of the others.
	Score
	Curve []Score `json:"curve"`
	// Failed counts the cases that are left out of the figures, and Resumed those
	// that an earlier run reviewed.
	Failed  int `json:"failed"`
	Resumed int `json:"resumed"`
	// Usage is that of the cases in the figures, whenever they were reviewed.
	Usage       judge.Usage `json:"usage"`
	Cases       []Case      `json:"cases"`
	Notes       []string    `json:"notes"`
	Limitations []string    `json:"limitations"`
}

// Sample is the cases that a run would review.
type Sample struct {
	Head  string   `json:"head"`
	Seed  int      `json:"seed"`
	Cases []Case   `json:"cases"`
	Notes []string `json:"notes"`
}

// Kind says why a commit is in the sample.
type Kind string

// The kinds of case.
const (
	Bug      Kind = "bug"
	Ordinary Kind = "ordinary"
)

// Commit describes a commit.
type Commit struct {
	ID      string `json:"commit"`
	Date    string `json:"date"`
	Subject string `json:"subject"`
}

func commitOf(c collect.Commit) Commit {
	return Commit{c.ID, c.Time.Format("2006-01-02"), fmt.Sprintf("%.200s", secrets.Screen(c.Subject).String())}
}

// Fix is the commit that repaired a bug.
type Fix struct {
	Commit
	Path string `json:"path"`
	Diff string `json:"diff"`
}

// Place is a line of the commit under review.
type Place = packets.Place

// Case is a commit to review.
type Case struct {
	Kind Kind `json:"kind"`
	Commit
	// A bug has a fix, and the lines that it later changed or added beside.
	Fix    *Fix    `json:"fix,omitempty"`
	Defect []Place `json:"defect,omitempty"`
	Review *Review `json:"review,omitempty"`
	// Failure says why the case is left out of the figures.
	Failure string `json:"failure,omitempty"`
	// Found and Named are at the run's gate.
	Found bool `json:"found,omitempty"`
	Named bool `json:"named,omitempty"`
}

// key identifies a case across runs.
func (c Case) key() string {
	if c.Fix == nil {
		return c.ID
	}
	return c.ID + " " + c.Fix.ID
}

// Scored reports whether the case is in the figures.
func (c Case) Scored() bool { return c.Review != nil && c.Failure == "" }

// Review is what is kept of a case's review.
type Review struct {
	// Findings holds all that would be a finding at some gate.
	Findings []Finding `json:"findings"`
	// Incomplete says that some of the commit was too large, or over the budget.
	Incomplete bool        `json:"incomplete,omitempty"`
	Models     []string    `json:"models"`
	Usage      judge.Usage `json:"usage"`
}

// Finding is one thing that a review said.
type Finding struct {
	Check      string        `json:"check"`
	Path       string        `json:"path"`
	Range      collect.Range `json:"range"`
	Quote      string        `json:"quote"`
	Hypothesis string        `json:"hypothesis"`
	// Support is the judge's probability. A proof has 1, and an unjudged lead 0.
	Support float64 `json:"support"`
	// Reported says that it is a finding at the judge's own gate, or else at the run's.
	Reported bool `json:"reported"`
	Touches  bool `json:"touches"`
	// Names is the probability that it names what the fix repaired.
	Names *float64 `json:"names,omitempty"`
}

// NamesFix reports whether the judge took it to name what the fix repaired.
func (f Finding) NamesFix() bool { return f.Names != nil && *f.Names >= 0.5 }

// Reported lists the findings at the run's gate.
func (r *Review) Reported() []Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return !f.Reported })
}

func reviewOf(r *report.Report, defect []Place) *Review {
	out := &Review{Findings: []Finding{}, Models: r.Models, Usage: r.Usage}
	out.Incomplete = slices.ContainsFunc(r.Coverage, func(row collect.Coverage) bool { return row.State == collect.Partial || row.State == collect.Failed })
	keyless := r.Judge.Name == report.NoJudge
	for _, d := range r.Where(verify.Decision.Counts) {
		f := Finding{Check: d.Check, Path: d.Path, Range: d.Range, Quote: fmt.Sprintf("%.300s", d.Quote), Hypothesis: d.Sentence()}
		f.Reported = d.Fails() || keyless
		if d.Basis == verify.Static {
			f.Support = 1
		} else if d.Raw != nil && !d.Raw.Truncated {
			f.Support = d.Raw.Assessment.Probabilities[string(verify.Supported)]
		}
		f.Touches = slices.ContainsFunc(defect, func(at Place) bool {
			near := collect.Range{Start: at.Line - reach, End: at.Line + reach}
			return at.Path == d.Path && d.Range.Len() < wide && d.Range.Overlaps(near) ||
				d.Cause != nil && !d.Cause.Deleted && at.Path == d.Cause.Path && near.Contains(d.Cause.Line)
		})
		if f.Reported || f.Support >= leastSupport {
			out.Findings = append(out.Findings, f)
		}
	}
	return out
}

// Load reads a saved run. Its errors call the file name.
func Load(name string, data []byte) (*Report, error) {
	if _, err := schema.Bound(name, data); err != nil {
		return nil, err
	}
	r := new(Report)
	malformed := func(c Case) bool { return (c.Kind == Bug) != (c.Fix != nil && len(c.Defect) > 0) }
	if err := json.Unmarshal(data, r); err != nil || r.Kind != documentKind || slices.ContainsFunc(r.Cases, malformed) {
		return nil, fmt.Errorf("%s is not a saved backtest; save one with tracecheck backtest --out FILE", name)
	}
	if r.SchemaVersion > schemaVersion {
		return nil, fmt.Errorf("%s was written by a newer Tracecheck; upgrade to read it", name)
	}
	return secrets.Scrub(r), nil
}
