// Package calibration scores stated probabilities against outcomes.
package calibration

import "math"

const (
	priorWeight = 10 // a stated probability counts for as much as this many outcomes
	minToFit    = 10 // outcomes before a temperature is fitted
	binCount    = 10
)

// temperatures is the grid that a fit chooses from. On a tie the earlier wins.
var temperatures = [...]float64{1, 0.5, 0.75, 1.25, 1.5, 2}

// Sample is a stated probability and whether the thing turned out to be so.
type Sample struct {
	// Group names the samples that share a base rate, such as a check or a
	// type of thought.
	Group       string
	Probability float64
	True        bool
}

// Metrics scores stated probabilities, never calibrated ones. With no samples
// it is the zero value.
type Metrics struct {
	Samples int
	// Brier is the mean squared error.
	Brier float64
	// ECE is the expected calibration error: the gap between Predicted and
	// Observed, averaged over Bins by their share of the samples.
	ECE float64
	// Bins holds the samples by tenths of probability.
	Bins [binCount]Bin
}

// Bin is one point of a reliability plot.
type Bin struct {
	Samples int
	// Predicted is the mean probability, and Observed the share that was true.
	Predicted, Observed float64
}

type tally struct{ n, probability, hits, squared float64 }

func (t *tally) add(s Sample) {
	y := s.result()
	t.n++
	t.probability += s.Probability
	t.hits += y
	t.squared += (s.Probability - y) * (s.Probability - y)
}

func (s Sample) result() float64 {
	if s.True {
		return 1
	}
	return 0
}

// repeated is a distinct sample and how often it was added.
type repeated struct {
	Sample
	group *tally
	count float64
}

// Calibrator learns from outcomes how far to trust a stated probability. The
// zero value is ready to use. It is not safe for concurrent use.
type Calibrator struct {
	all         tally
	bins        [binCount]tally
	groups      map[string]*tally
	distinct    []repeated
	index       map[Sample]int // into distinct
	temperature float64        // 0 until fitted to the samples so far
}

// Add records an outcome, in constant time. A probability outside 0 to 1
// counts as the nearer bound, and NaN is ignored.
func (c *Calibrator) Add(s Sample) {
	if math.IsNaN(s.Probability) {
		return
	}
	s.Probability = min(max(s.Probability, 0), 1)
	if c.groups == nil {
		c.groups, c.index = map[string]*tally{}, map[Sample]int{}
	}
	group := c.groups[s.Group]
	if group == nil {
		group = new(tally)
		c.groups[s.Group] = group
	}
	group.add(s)
	c.all.add(s)
	c.bins[min(binCount-1, int(s.Probability*binCount))].add(s)

	i, ok := c.index[s]
	if !ok {
		i = len(c.distinct)
		c.index[s] = i
		c.distinct = append(c.distinct, repeated{Sample: s, group: group})
	}
	c.distinct[i].count++
	c.temperature = 0
}

// Calibrate blends p with the group's rate of true outcomes and, from ten
// outcomes in all, scales its log odds by the fitted temperature. With no
// outcomes it returns p.
func (c *Calibrator) Calibrate(group string, p float64) float64 {
	if t := c.groups[group]; t != nil {
		p = blend(p, t.n, t.hits)
	}
	if c.temperature == 0 {
		c.temperature = c.fit()
	}
	if c.temperature == 1 {
		return p
	}
	return 1 / (1 + math.Exp(-logit(p)/c.temperature))
}

// fit picks the temperature with the least log loss. Each sample is blended
// with the other outcomes of its group, so that none vouches for itself.
func (c *Calibrator) fit() float64 {
	if c.all.n < minToFit {
		return 1
	}
	var loss [len(temperatures)]float64
	for _, s := range c.distinct {
		against := logit(blend(s.Probability, s.group.n-1, s.group.hits-s.result()))
		if s.True {
			against = -against
		}
		for i, t := range temperatures {
			loss[i] += s.count * math.Log1p(math.Exp(against/t))
		}
	}
	best := 0
	for i := range loss {
		if loss[i] < loss[best] {
			best = i
		}
	}
	return temperatures[best]
}

func blend(p, n, hits float64) float64 {
	if n == 0 {
		return p
	}
	w := priorWeight / (priorWeight + n)
	return w*p + (1-w)*(hits/n)
}

func logit(p float64) float64 {
	p = min(max(p, 1e-9), 1-1e-9)
	return math.Log(p / (1 - p))
}

// Metrics scores all the samples, in constant time.
func (c *Calibrator) Metrics() Metrics {
	if c.all.n == 0 {
		return Metrics{}
	}
	m := Metrics{Samples: int(c.all.n), Brier: c.all.squared / c.all.n}
	for i, t := range c.bins {
		if t.n > 0 {
			bin := Bin{Samples: int(t.n), Predicted: t.probability / t.n, Observed: t.hits / t.n}
			m.Bins[i] = bin
			m.ECE += t.n / c.all.n * math.Abs(bin.Predicted-bin.Observed)
		}
	}
	return m
}

// Brier returns one group's mean squared error, and whether it has samples.
func (c *Calibrator) Brier(group string) (float64, bool) {
	t := c.groups[group]
	if t == nil {
		return 0, false
	}
	return t.squared / t.n, true
}
