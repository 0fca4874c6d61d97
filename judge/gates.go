package judge

// Gates are the thresholds at which answers become decisions. Each is a
// probability unless it says otherwise, and is met by an equal value.
type Gates struct {
	// Verdict is the least for a verdict to stand, else it is uncertain.
	Verdict float64 `json:"verdict"`
	// Impact is the least for an impact to be named, else it is unknown.
	Impact float64 `json:"impact"`
	// MissingEvidence is the least for a kind of missing evidence to be named.
	MissingEvidence float64 `json:"missingEvidence"`
	// Suspect is the least for a screened function to be examined further.
	Suspect float64 `json:"suspect"`
	// Preexisting is the most that "the change introduced it" may have for a
	// defect to count as older than the change.
	Preexisting float64 `json:"preexisting"`

	// A quality dimension does not apply up to Irrelevant, and does from Relevant.
	Irrelevant float64 `json:"irrelevant"`
	Relevant   float64 `json:"relevant"`
	// It lacks context up to Insufficient, and is scored from Sufficient.
	Insufficient float64 `json:"insufficient"`
	Sufficient   float64 `json:"sufficient"`
	// ScoreConfidence is the least confidence for a score to count as assessed.
	ScoreConfidence float64 `json:"scoreConfidence"`
	// Concern is the least for a dimension's concern to be actionable.
	Concern float64 `json:"concern"`
}

// GatesFor returns the gates for a judge. Jev's restate those of Tracecheck
// 0.4.0 as probabilities. A chat model's verdict gate is fitted, as
// docs/accuracy.md describes: raising it lost real defects and removed no noise.
func GatesFor(info Info) Gates {
	gates := Gates{
		Verdict: 0.73, Impact: 0.70, MissingEvidence: 0.80, Suspect: 0.5, Preexisting: 0.3,
		Irrelevant: 0.2, Relevant: 0.8, Insufficient: 0.2, Sufficient: 0.5, ScoreConfidence: 0.4, Concern: 0.80,
	}
	if info.Name == "chat" {
		gates.Verdict, gates.Impact, gates.MissingEvidence, gates.Concern = 0.55, 0.5, 0.5, 0.85
	}
	return gates
}
