package eval

import (
	"cmp"
	"slices"

	"github.com/tracecheck/tracecheck/internal/calibration"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/verify"
)

// Report is a judge's figures on a set of cases.
type Report struct {
	SchemaVersion int      `json:"schemaVersion"`
	Judge         Setup    `json:"judge"`
	Models        []string `json:"models"`
	Gate          float64  `json:"gate"`
	Cases         int      `json:"cases"`
	// Figures cover the cases that were answered; Unanswered lists the rest.
	Figures
	ByTag      map[string]Figures `json:"byTag"`
	Callers    *Comparison        `json:"callers,omitempty"`
	Code       *Comparison        `json:"code,omitempty"`
	Unanswered []Unanswered       `json:"unanswered"`
	// Usage and Latency are those of the answers scored, whenever they were given.
	Usage   judge.Usage `json:"usage"`
	Latency Latency     `json:"latencyMs"`
	Results []Result    `json:"results"`
}

// Figures score verdicts against the truth.
type Figures struct {
	Answered int `json:"answered"`
	// Of the real defects, Recall were supported and Missed were refuted.
	Recall Rate `json:"recall"`
	Missed Rate `json:"missed"`
	// Of the clean cases, FalseAlarms were supported and Refuted were refuted.
	FalseAlarms Rate `json:"falseAlarms"`
	Refuted     Rate `json:"refuted"`
	Abstentions Rate `json:"abstentions"`
	// These three score the probability of support, before any gate.
	Brier *float64 `json:"brier,omitempty"`
	ECE   *float64 `json:"ece,omitempty"`
	AUC   *float64 `json:"auc,omitempty"`
}

// Result is the verdict on one case.
type Result struct {
	Label
	Status verify.Status `json:"status"`
	// Support is the probability that the judge gave to "supported".
	Support *float64 `json:"support,omitempty"`
}

// Unanswered is a case that has no answer.
type Unanswered struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// Latency is of one request, in milliseconds.
type Latency struct {
	Median int64 `json:"median"`
	P95    int64 `json:"p95"`
}

// Comparison covers the cases that were answered both ways.
type Comparison struct {
	With    Figures `json:"with"`
	Without Figures `json:"without"`
	Effect
}

// Score gates the answers and scores them. It asks nothing.
func Score(cases []Case, answers *Answers, o Options) Report {
	s := scorer{answers: answers, gates: judge.GatesFor(judge.Info{Name: answers.setup.Name}), used: map[string]bool{}}
	s.gates.Verdict = cmp.Or(o.Gate, s.gates.Verdict)
	s.report = Report{SchemaVersion: 1, Judge: answers.setup, Gate: s.gates.Verdict, Cases: len(cases), ByTag: map[string]Figures{}, Unanswered: []Unanswered{}}
	r := &s.report

	var with, without, seen, blind []Result
	byTag := map[string][]Result{}
	for _, c := range cases {
		result, ok := s.result(c, c.ID)
		if !ok {
			continue
		}
		r.Results = append(r.Results, result)
		for _, tag := range c.Tags {
			byTag[tag] = append(byTag[tag], result)
		}
		if bare, had := c.withoutCallers(); had && o.CompareCallers {
			if other, ok := s.result(bare, c.ID+" without callers"); ok {
				with, without = append(with, result), append(without, other)
			}
		}
		if o.CompareCode {
			if other, ok := s.result(c.withoutCode(), c.ID+" without code"); ok {
				seen, blind = append(seen, result), append(blind, other)
			}
		}
	}
	r.Figures = figures(r.Results)
	for tag, results := range byTag {
		r.ByTag[tag] = figures(results)
	}
	if o.CompareCallers {
		r.Callers = &Comparison{figures(with), figures(without), effect(without, with)}
	}
	if o.CompareCode {
		r.Code = &Comparison{figures(seen), figures(blind), effect(blind, seen)}
	}
	slices.Sort(r.Models)
	slices.Sort(s.latencies)
	r.Models, r.Latency = slices.Compact(r.Models), Latency{percentile(s.latencies, 50), percentile(s.latencies, 95)}
	return *r
}

type scorer struct {
	answers   *Answers
	gates     judge.Gates
	report    Report
	used      map[string]bool // keys whose cost has been counted
	latencies []int64
}

// result gates a case's answer, or lists it as unanswered under name.
func (s *scorer) result(c Case, name string) (Result, bool) {
	key := c.key()
	answer, ok := s.answers.records[key]
	if !ok {
		reason := "no saved answer matches the case and the current questions"
		if err := s.answers.failures[key]; err != nil {
			reason = err.Error()
		}
		s.report.Unanswered = append(s.report.Unanswered, Unanswered{name, reason})
		return Result{}, false
	}
	if !s.used[key] {
		s.used[key] = true
		s.report.Usage.Add(answer.Usage)
		s.report.Models, s.latencies = append(s.report.Models, answer.Model), append(s.latencies, answer.Usage.ElapsedMs)
	}
	result := Result{Label: c.Label, Status: verify.Raw{Assessment: answer.Assessment, Truncated: answer.Truncated}.Gate(s.gates).Status}
	if !answer.Truncated {
		result.Support = new(answer.Assessment.Probabilities[string(verify.Supported)])
	}
	return result, true
}

func figures(results []Result) Figures {
	type tally struct {
		all, supported, refuted int
		support                 []float64
	}
	var defects, clean tally
	var calibrator calibration.Calibrator
	for _, r := range results {
		t := &clean
		if r.Real {
			t = &defects
		}
		t.all++
		switch r.Status {
		case verify.Supported:
			t.supported++
		case verify.NotSupported:
			t.refuted++
		}
		if r.Support != nil {
			t.support = append(t.support, *r.Support)
			calibrator.Add(calibration.Sample{Probability: *r.Support, True: r.Real})
		}
	}
	n := len(results)
	f := Figures{
		Answered: n,
		Recall:   RateOf(defects.supported, defects.all), Missed: RateOf(defects.refuted, defects.all),
		FalseAlarms: RateOf(clean.supported, clean.all), Refuted: RateOf(clean.refuted, clean.all),
		Abstentions: RateOf(n-defects.supported-defects.refuted-clean.supported-clean.refuted, n),
		AUC:         auc(defects.support, clean.support),
	}
	if m := calibrator.Metrics(); m.Samples > 0 {
		f.Brier, f.ECE = new(round(m.Brier)), new(round(m.ECE))
	}
	return f
}
