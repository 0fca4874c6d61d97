package render

import (
	"bytes"
	_ "embed" // the page
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/backtest"
)

//go:embed backtest_page.html
var backtestPage string

// IsBacktestPage reports whether [BacktestPage] wrote a file.
func IsBacktestPage(data []byte) bool {
	return bytes.Contains(data[:min(len(data), 500)], []byte(`<meta name="generator" content="tracecheck backtest">`))
}

// BacktestPage is a run as one HTML page, which loads nothing and has no script.
func BacktestPage(r *backtest.Report) (string, error) {
	type diffLine struct{ Class, Text string }
	page, err := template.New("").Funcs(template.FuncMap{
		"line": Line, "outcome": caseOutcome, "place": defectPlace, "remark": findingRemark, "rate": rateCell,
		"gate":  func(s backtest.Score) string { return gateName(r, s.Gate) },
		"noise": func(s backtest.Score) string { return fmt.Sprintf("%.2f", noiseOf(s)) },
		"diff": func(diff string) (lines []diffLine) {
			for line := range strings.Lines(diff) {
				class := map[byte]string{'+': "add", '-': "del", '@': "at"}[line[0]]
				lines = append(lines, diffLine{class, Block(strings.TrimSuffix(line, "\n"))})
			}
			return lines
		},
	}).Parse(backtestPage)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	err = page.Execute(&b, struct {
		*backtest.Report
		Figures, Remarks []string
		Sorted           []backtest.Case
		Chart            chart
	}{r, backtestFigures(r), slices.Concat(r.Notes, r.Limitations), bugsFirst(r.Cases), plot(r)})
	return b.String(), err
}

func gateName(r *backtest.Report, gate float64) string {
	switch {
	case r.Judged():
		return fmt.Sprintf("%.2f", gate)
	case gate == 0:
		return "proofs and leads"
	}
	return "proofs alone"
}

func noiseOf(s backtest.Score) float64 { return float64(s.Noise) / float64(max(s.Ordinary, 1)) }

// chart is recall against noise, in the coordinates of the page's drawing.
type chart struct {
	Points, XTicks, YTicks []mark
}

type mark struct {
	X, Y  int
	Label string
	// Low and High are the ends of a point's interval. Chosen marks the run's gate.
	Low, High int
	Chosen    bool
}

func plot(r *backtest.Report) (c chart) {
	const left, width, bottom, height, ticks = 56, 400, 260, 240, 4
	most := 0.2
	for _, s := range r.Curve {
		most = max(most, math.Ceil(noiseOf(s)*5)/5)
	}
	x := func(noise float64) int { return left + int(math.Round(width*noise/most)) }
	y := func(share float64) int { return bottom - int(math.Round(height*share)) }
	for i := range ticks + 1 {
		share := float64(i) / ticks
		c.XTicks = append(c.XTicks, mark{X: x(share * most), Label: fmt.Sprintf("%.2f", share*most)})
		c.YTicks = append(c.YTicks, mark{Y: y(share), Label: fmt.Sprintf("%.0f%%", 100*share)})
	}
	first := "" // gates with the same figures share a point
	for _, s := range r.Curve {
		m := mark{x(noiseOf(s)), y(float64(s.Found) / float64(max(s.Bugs, 1))), gateName(r, s.Gate), y(s.Recall.Low), y(s.Recall.High), s.Gate == r.Gate}
		if n := len(c.Points) - 1; n >= 0 && c.Points[n].X == m.X && c.Points[n].Y == m.Y {
			c.Points[n].Label, c.Points[n].Chosen = first+" – "+m.Label, c.Points[n].Chosen || m.Chosen
			continue
		}
		first, c.Points = m.Label, append(c.Points, m)
	}
	return c
}
