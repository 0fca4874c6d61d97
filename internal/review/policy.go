package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/verify"
)

// Under PolicyFrom the log is as untrusted as the change: in CI it comes from a
// cache that the pull request's own jobs can write.

// answers is the cache of the judge's answers that this review may believe.
func (p *Prepared) answers(book *logbook.Book) judge.Cache {
	if p.request.PolicyFrom == "" || p.selection.Judge == nil {
		return book.Cache(p.selection.Info)
	}
	key := func(name string) string { return strings.TrimSpace(p.service.Getenv(name)) }
	secret := cmp.Or(key("JEV_API_KEY"), key("TYPESAFE_API_KEY"), key("OPENROUTER_API_KEY"))
	if p.selection.Info.Name == "chat" {
		secret = key("TRACECHECK_CHAT_API_KEY")
	}
	return book.SealedCache(p.selection.Info, secret)
}

// annotate applies the outcomes that this review may believe, and returns a note
// on those that it may not.
func (p *Prepared) annotate(book *logbook.Book, decisions []verify.Decision) (notes []string) {
	bindToPlaces(p.change, decisions)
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
	return []string{fmt.Sprintf("Dismissed in the log but not honoured, since the policy comes from %s: %s.", p.request.PolicyFrom, some(ignored))}
}
