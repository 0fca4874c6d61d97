package logbook

import "github.com/tracecheck/tracecheck/reasoning"

// At lists the fingerprints of the findings dismissed on evidence with that digest.
func (ds Dismissals) At(digest string) (fingerprints []string) {
	for _, d := range ds {
		if d.EvidenceDigest == digest {
			fingerprints = append(fingerprints, d.Fingerprint, d.NextFingerprint)
		}
	}
	return fingerprints
}

// DismissedAt is [Dismissals.At] for what people have recorded in the log.
func (b *Book) DismissedAt(digest string) (fingerprints []string) {
	outcomes, err := b.outcomeRows(`digest = ? AND source = ?`, digest, reasoning.ByPerson)
	b.warn(err)
	latest := map[string]bool{}
	for _, o := range outcomes {
		latest[o.Fingerprint], latest[o.NextFingerprint] = o.Result.Dismisses(), o.Result.Dismisses()
	}
	for fingerprint, dismissed := range latest {
		if dismissed {
			fingerprints = append(fingerprints, fingerprint)
		}
	}
	return fingerprints
}
