package logbook

import (
	"context"
	"math"
	"slices"

	"github.com/tracecheck/tracecheck/internal/calibration"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/reasoning"
	"github.com/tracecheck/tracecheck/verify"
)

// Annotate sets Dismissed and CalibratedProbability from what people and
// reproducers have recorded. Where the log and a shared dismissal disagree,
// the later wins.
func (b *Book) Annotate(decisions []verify.Decision, shared Dismissals) {
	calibrators := map[string]*calibration.Calibrator{}
	for i := range decisions {
		d := &decisions[i]
		s := subjectOf(*d)
		// There is nothing to dismiss in a claim that the judge rejected.
		d.Dismissed = d.Status != verify.NotSupported && s.Dismissible() && b.dismissed(*d, shared)
		if s.Support == nil {
			continue
		}
		if calibrators[s.Model] == nil {
			calibrators[s.Model] = b.calibrator(s.Model)
		}
		if c := calibrators[s.Model]; c.Metrics().Samples > 0 {
			d.CalibratedProbability = new(round(c.Calibrate(peers(s.Check, s.Status), *s.Support)))
		}
	}
}

// Apply sets Dismissed from the shared dismissals alone, whatever a log says.
func (ds Dismissals) Apply(decisions []verify.Decision) {
	for i, d := range decisions {
		s := subjectOf(d)
		decisions[i].Dismissed = d.Status != verify.NotSupported && s.Dismissible() && ds.find(s) != nil
	}
}

func (b *Book) dismissed(d verify.Decision, shared Dismissals) bool {
	s := subjectOf(d)
	team := shared.find(s)
	dismissed := team != nil
	// "+" and "," are neighbours, so this is the evidence with any places or none.
	local, err := b.outcomeRows(`digest >= ?1 AND digest < ?1 || ',' AND source = ?2`, unbound(s.EvidenceDigest), reasoning.ByPerson)
	b.warn(err)
	byEvidenceAlone := false
	for _, o := range local {
		switch {
		case !s.is(o.Fingerprint, o.NextFingerprint), team != nil && !o.Time.After(team.Time):
		case o.Status == verify.NotSupported && o.Result.Dismisses():
			// Agreeing that a claim fell says nothing of a later finding.
		case o.EvidenceDigest == s.EvidenceDigest:
			dismissed, byEvidenceAlone = o.Result.Dismisses(), false
		case s.restsOn(o.EvidenceDigest):
			dismissed = o.Result.Dismisses() && (team != nil || !b.spread(o.Subject, d))
			byEvidenceAlone = dismissed && team == nil
		case byEvidenceAlone: // the person has since said which places they meant
			dismissed = false
		}
	}
	return dismissed
}

// spread reports whether d concerns a place that the decision behind an outcome
// did not, as far as its trace is left to tell.
func (b *Book) spread(seen Subject, d verify.Decision) bool {
	t, err := Read(context.Background(), b.Store(), seen.Trace)
	if err != nil || t.Vertex(seen.Node) == nil {
		return false
	}
	left := map[string]int{}
	for _, place := range Payload[Decided](t.Vertex(seen.Node).Node).Related {
		left[place.Path]++
	}
	if d.Path != seen.Path { // it was renamed
		left[d.Path] = left[seen.Path]
	}
	return slices.ContainsFunc(d.Related, func(place packets.Place) bool {
		left[place.Path]--
		return left[place.Path] < 0
	})
}

// peers names the judgments whose record bears on one: those of its check with
// the same verdict. Claims that were rightly refused say nothing against a finding.
func peers(check string, status verify.Status) string {
	if !status.Decided() {
		status = verify.Uncertain
	}
	return check + " " + string(status)
}

// calibrator learns from one model's outcomes: another model errs differently.
func (b *Book) calibrator(model string) *calibration.Calibrator {
	scores, err := b.scores(`model = ?`, model)
	b.warn(err)
	return calibrate(scores)
}

func round(x float64) float64 { return math.Round(x*1e6) / 1e6 }
