package logbook

import (
	"slices"

	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/reasoning"
	"github.com/tracecheck/tracecheck/verify"
)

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

// MayDismiss reports whether [Book.Annotate] could dismiss any of the
// candidates. It needs none of their evidence.
func (b *Book) MayDismiss(candidates []packets.Candidate, shared Dismissals) bool {
	outcomes, err := b.outcomeRows(`source = ?`, reasoning.ByPerson)
	b.warn(err)
	ruled := map[string]bool{}
	for _, o := range outcomes {
		ruled[o.Fingerprint], ruled[o.NextFingerprint] = true, true
	}
	for _, d := range shared {
		ruled[d.Fingerprint], ruled[d.NextFingerprint] = true, true
	}
	delete(ruled, "")
	return slices.ContainsFunc(candidates, func(c packets.Candidate) bool {
		s := subjectOf(verify.Decision{Candidate: c})
		return ruled[s.Fingerprint] || ruled[s.NextFingerprint]
	})
}
