package logbook

import (
	"database/sql"
	"maps"
	"slices"

	"github.com/tracecheck/tracecheck/internal/calibration"
	"github.com/tracecheck/tracecheck/internal/wilson"
	"github.com/tracecheck/tracecheck/reasoning"
	"github.com/tracecheck/tracecheck/verify"
)

// Stats scores the log's judgments against their outcomes.
type Stats struct {
	SchemaVersion int `json:"schemaVersion"`
	Score
	// ByModel lists proofs under the name "static".
	ByModel       []Group       `json:"byModel"`
	ByCheck       []Group       `json:"byCheck"`
	Reliability   []Bin         `json:"reliability"`
	Disagreements Disagreements `json:"disagreements"`
	// AgentOutcomes counts the findings that only an agent has resolved. They
	// are in no other figure.
	AgentOutcomes int `json:"agentOutcomes"`
}

// Score describes some judgments. A figure with nothing behind it is null.
type Score struct {
	// Samples counts those in which a judge gave a probability of support.
	Samples int      `json:"samples"`
	Brier   *float64 `json:"brier"`
	ECE     *float64 `json:"ece"`
	// Precision is the share of supported findings, proofs included, that were real.
	Findings  int       `json:"findings"`
	Real      int       `json:"real"`
	Precision *float64  `json:"precision"`
	Interval  *Interval `json:"precisionInterval"`
}

// Interval is a 95% Wilson score interval.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Group is the score of one model or check.
type Group struct {
	Name string `json:"name"`
	Score
}

// Bin holds the samples whose probability lies in one tenth.
type Bin struct {
	From      float64  `json:"from"`
	To        float64  `json:"to"`
	Samples   int      `json:"samples"`
	Predicted float64  `json:"predicted"`
	Observed  float64  `json:"observed"`
	Interval  Interval `json:"interval"`
}

// Disagreements counts the outcomes of claims on which the judge and the
// agent's provisional verdict took opposite sides.
type Disagreements struct {
	Total  int `json:"total"`
	Helped int `json:"helped"` // the judge was right
	Hurt   int `json:"hurt"`   // the agent was
}

// scored is a row of the scores table.
type scored struct {
	model, check        string
	status, provisional verify.Status
	support             *float64
	real                bool
}

func (b *Book) scores(where string, args ...any) (rows []scored, err error) {
	scan := func(r *sql.Rows, s *scored) error {
		return r.Scan(&s.model, &s.check, &s.status, &s.provisional, &s.support, &s.real)
	}
	err = b.read(func(s *reasoning.SQLite) error {
		rows, err = query(s.DB(), scan, `SELECT model, checked, status, provisional, support, real FROM scores WHERE `+where, args...)
		return err
	})
	return rows, err
}

func calibrate(rows []scored) *calibration.Calibrator {
	c := new(calibration.Calibrator)
	for _, row := range rows {
		if row.support != nil {
			c.Add(calibration.Sample{Group: peers(row.check, row.status), Probability: *row.support, True: row.real})
		}
	}
	return c
}

// Stats scores every judgment that a person or a reproducer has settled.
func (b *Book) Stats() (Stats, error) {
	rows, err := b.scores(`true`)
	if err != nil {
		return Stats{}, err
	}
	stats := Stats{
		SchemaVersion: 1, Score: scoreOf(rows), Reliability: []Bin{},
		ByModel: groups(rows, func(s scored) string { return s.model }),
		ByCheck: groups(rows, func(s scored) string { return s.check }),
	}
	for i, bin := range calibrate(rows).Metrics().Bins {
		if bin.Samples > 0 {
			stats.Reliability = append(stats.Reliability, Bin{
				From: float64(i) / 10, To: float64(i+1) / 10, Samples: bin.Samples,
				Predicted: round(bin.Predicted), Observed: round(bin.Observed), Interval: interval(bin.Observed, bin.Samples),
			})
		}
	}
	for _, row := range rows {
		if d := &stats.Disagreements; row.status.Decided() && row.provisional.Decided() && row.status != row.provisional {
			if d.Total++; row.real == (row.status == verify.Supported) {
				d.Helped++
			} else {
				d.Hurt++
			}
		}
	}
	err = b.read(func(s *reasoning.SQLite) error {
		return s.DB().QueryRow(`
			SELECT count(DISTINCT id) FROM outcomes
			WHERE source = ? AND id NOT IN (SELECT id FROM outcomes WHERE source = ?)`,
			reasoning.ByAgent, reasoning.ByPerson).Scan(&stats.AgentOutcomes)
	})
	return stats, err
}

func groups(rows []scored, name func(scored) string) []Group {
	byName := map[string][]scored{}
	for _, row := range rows {
		byName[name(row)] = append(byName[name(row)], row)
	}
	list := []Group{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		list = append(list, Group{name, scoreOf(byName[name])})
	}
	return list
}

func scoreOf(rows []scored) Score {
	var s Score
	if m := calibrate(rows).Metrics(); m.Samples > 0 {
		s.Samples, s.Brier, s.ECE = m.Samples, new(round(m.Brier)), new(round(m.ECE))
	}
	for _, row := range rows {
		if row.status == verify.Supported {
			if s.Findings++; row.real {
				s.Real++
			}
		}
	}
	if s.Findings > 0 {
		share := float64(s.Real) / float64(s.Findings)
		s.Precision, s.Interval = new(round(share)), new(interval(share, s.Findings))
	}
	return s
}

func interval(share float64, samples int) Interval {
	low, high := wilson.Interval(share, samples)
	return Interval{Low: round(low), High: round(high)}
}
