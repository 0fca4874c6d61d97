package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/verify"
)

// Under PolicyFrom the log is as untrusted as the change: in CI it comes from a
// cache that the pull request's own jobs can write.

// answers is the store of a model's answers that this review may believe. It is
// empty if there is no log.
func (p *Prepared) answers(book *logbook.Book, of judge.Info) logbook.Answers {
	if book == nil {
		return nil
	}
	if p.request.PolicyFrom == "" || p.models.Judge == nil {
		return book.Cache(of)
	}
	// The seal is made of the keys at hand, which a change's own jobs do not have.
	var keys []string
	for _, name := range []string{
		"JEV_API_KEY", "TYPESAFE_API_KEY", "OPENROUTER_API_KEY", "TRACECHECK_CHAT_API_KEY",
		"TRACECHECK_PROPOSER_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY",
	} {
		keys = append(keys, strings.TrimSpace(p.service.Getenv(name)))
	}
	return book.SealedCache(of, strings.Join(keys, ""))
}

// dismissedAt lists the fingerprints that this review may believe dismissed on
// code with that digest.
func (p *Prepared) dismissedAt(book *logbook.Book, digest string) []string {
	fingerprints := p.dismissals.At(digest)
	if p.request.PolicyFrom == "" {
		fingerprints = append(fingerprints, book.DismissedAt(digest)...)
	}
	return fingerprints
}

// annotate applies the outcomes that this review may believe, and returns notes
// on those that it may not and those that have lapsed.
func (p *Prepared) annotate(book *logbook.Book, decisions []verify.Decision) (notes []string) {
	notes = p.applyOutcomes(book, decisions)
	p.dismissTwins(book, decisions)
	var back []string
	for _, d := range book.Lapsed(decisions, p.dismissals) {
		back = append(back, fmt.Sprintf("%s:%d", d.Path, d.Range.Start))
	}
	if back != nil {
		notes = append(notes, "Dismissed before, but on other code, callers or tests: "+clip.List(back)+". If your reason still holds, run tracecheck resolve again.")
	}
	return notes
}

func (p *Prepared) applyOutcomes(book *logbook.Book, decisions []verify.Decision) (notes []string) {
	logbook.BindToPlaces(p.change, decisions)
	if p.request.PolicyFrom == "" {
		book.Annotate(decisions, p.dismissals)
		return nil
	}
	logged := slices.Clone(decisions)
	book.Annotate(logged, p.dismissals)
	p.dismissals.Apply(decisions)
	var ignored []string
	for i, d := range decisions {
		if logged[i].Dismissed && !d.Dismissed {
			ignored = append(ignored, fmt.Sprintf("%s:%d", d.Path, d.Range.Start))
		}
	}
	if len(ignored) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Dismissed in the log but not honoured, since the policy comes from %s: %s.", p.request.PolicyFrom, clip.List(ignored))}
}
