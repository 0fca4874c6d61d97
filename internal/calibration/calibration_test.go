package calibration

import (
	"fmt"
	"math"
	"testing"
)

func wantSix(t *testing.T, name string, got float64, want string) {
	t.Helper()
	if s := fmt.Sprintf("%.6f", got); s != want {
		t.Errorf("%s = %s, want %s", name, s, want)
	}
}

func TestFewOutcomesOnlyBlend(t *testing.T) {
	var c Calibrator
	for _, s := range []Sample{{"h", 0.9, true}, {"h", 0.8, false}, {"h", 0.6, true}, {"h", 0.8, false}} {
		c.Add(s)
	}
	wantSix(t, "calibrated", c.Calibrate("h", 0.9), "0.785714")
	wantSix(t, "Brier", c.Metrics().Brier, "0.362500")
	wantSix(t, "ECE", c.Metrics().ECE, "0.525000")
	if got := c.Calibrate("other", 0.9); got != 0.9 {
		t.Errorf("a group with no outcomes gives %v, want 0.9", got)
	}
	if _, ok := c.Brier("other"); ok {
		t.Error("a group with no outcomes has a Brier score")
	}
}

func TestTenOutcomesFitATemperature(t *testing.T) {
	var c Calibrator
	for i := range 10 {
		c.Add(Sample{"hypothesis", 0.9, i < 6})
		c.Calibrate("hypothesis", 0.5) // an earlier fit must not stick
	}
	wantSix(t, "hypothesis", c.Calibrate("hypothesis", 0.9), "0.633975")
	wantSix(t, "regular", c.Calibrate("regular", 0.9), "0.750000")
	wantSix(t, "Brier", c.Metrics().Brier, "0.330000")
	wantSix(t, "ECE", c.Metrics().ECE, "0.300000")
}

func TestExtremeProbabilitiesStayFinite(t *testing.T) {
	var c Calibrator
	for i := range 12 {
		c.Add(Sample{fmt.Sprint(i), []float64{0, 1, -3, 95, math.NaN(), 1}[i%6], i%2 == 0})
	}
	if m := c.Metrics(); m.Samples != 10 || m.Bins[0].Samples != 4 || m.Bins[9].Samples != 6 {
		t.Errorf("metrics = %+v", m)
	}
	if p := c.Calibrate("new", 1); !(p > 0.5 && p < 1) {
		t.Errorf("calibrated = %v", p)
	}
}
