package eval

import (
	"math"
	"slices"
	"sort"

	"github.com/tracecheck/tracecheck/internal/wilson"
)

// Rate is a share with its 95% Wilson interval. Of nothing, Value is nil and
// the interval is 0 to 1.
type Rate struct {
	Count int      `json:"count"`
	Of    int      `json:"of"`
	Value *float64 `json:"value"`
	Low   float64  `json:"low"`
	High  float64  `json:"high"`
}

// RateOf is count as a share of a number of samples.
func RateOf(count, of int) Rate {
	if of == 0 {
		return Rate{High: 1}
	}
	share := float64(count) / float64(of)
	low, high := wilson.Interval(share, of)
	return Rate{Count: count, Of: of, Value: new(round(share)), Low: round(low), High: round(high)}
}

// auc is the chance that a real defect gets a higher probability than a clean
// case, with ties as half. It needs no gate, and guessing scores 0.5.
func auc(defects, clean []float64) *float64 {
	if len(defects) == 0 || len(clean) == 0 {
		return nil
	}
	clean = slices.Sorted(slices.Values(clean))
	wins := 0.0
	for _, p := range defects {
		below := sort.SearchFloat64s(clean, p)
		notAbove := sort.Search(len(clean), func(i int) bool { return clean[i] > p })
		wins += float64(below+notAbove) / 2
	}
	return new(round(wins / float64(len(defects)) / float64(len(clean))))
}

// SignTest is the two-sided chance that a fair coin splits at least as unevenly
// as a to b: McNemar's exact test.
func SignTest(a, b int) float64 {
	logFactorial := func(n int) float64 {
		v, _ := math.Lgamma(float64(n + 1))
		return v
	}
	n, tail := a+b, 0.0
	for k := range min(a, b) + 1 {
		tail += math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) - float64(n)*math.Ln2)
	}
	return round(min(2*tail, 1))
}

// percentile returns the nearest rank of sorted values.
func percentile(sorted []int64, percent int) int64 {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[(len(sorted)*percent+99)/100-1]
}

func round(x float64) float64 { return math.Round(x*1e4) / 1e4 }
