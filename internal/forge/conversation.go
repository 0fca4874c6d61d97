package forge

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/verify"
)

// posted is one of our comments.
type posted struct {
	comment
	marker
	text string // without the marker and the banner
}

// conversation is what has been said on a request that bears on a review.
type conversation struct {
	summary    *posted
	findings   []posted
	dismissals map[string]render.Dismissal // by fingerprint
	// ignored says why a command had no effect, in sentences for [render.Prose].
	ignored []string
}

// reader decides whom to believe, and asks about each account once.
type reader struct {
	client
	me      string
	writers map[string]bool
}

func (r *reader) mayWrite(ctx context.Context, who account) (may bool, err error) {
	may, known := r.writers[who.login]
	if !known && who.login != "" {
		may, err = r.canWrite(ctx, who)
		r.writers[who.login] = may
	}
	return may, err
}

// ours reports whether a marker from this author counts. Where the forge will
// not name our account, one from a bot or from someone with write access does.
func (r *reader) ours(ctx context.Context, who account) (bool, error) {
	switch {
	case r.me != "":
		return who.is(r.me), nil
	case who.bot:
		return true, nil
	}
	return r.mayWrite(ctx, who)
}

func readConversation(ctx context.Context, c client, review *report.Report) (conversation, error) {
	talk := conversation{dismissals: map[string]render.Dismissal{}}
	all, err := c.comments(ctx)
	if err != nil || len(all) == 0 {
		return talk, err
	}
	r := &reader{client: c, writers: map[string]bool{}}
	if r.me, err = c.self(ctx); err != nil {
		return talk, err
	}
	about := map[string]string{} // the finding of each thread
	for _, one := range all {
		m, text, marked := readMarker(one.body)
		if !marked {
			continue
		}
		switch ours, err := r.ours(ctx, one.author); {
		case err != nil:
			return talk, err
		case !ours:
		case m.key != summaryKey:
			talk.findings, about[one.thread] = append(talk.findings, posted{one, m, text}), m.key
		case talk.summary == nil:
			talk.summary = &posted{one, m, text}
		}
	}
	for _, one := range all {
		words, ok := readCommand(one.body)
		if !ok {
			continue
		}
		may, err := r.mayWrite(ctx, one.author)
		if err != nil {
			return talk, err
		}
		key, reason := about[one.thread], words
		if id, rest, _ := strings.Cut(words, " "); keyOf(review, id) != "" {
			key, reason = keyOf(review, id), rest
		}
		talk.obey(one.author, may, key, reason, key == "" || stands(review, key))
	}
	return talk, nil
}

// obey records a dismissal, or why it is none if that still matters.
func (talk *conversation) obey(who account, may bool, key, reason string, matters bool) {
	fault := ""
	switch first, _, _ := strings.Cut(reason, " "); {
	case key == "" && findingID.MatchString(first):
		return // that finding is gone
	case !may:
		fault = "it takes write access"
	case key == "":
		fault = "it names no finding. Reply to the finding's comment, or write `" + render.DismissCommand + " ID REASON`"
	case reason == "":
		fault = "it gives no reason"
	default:
		talk.dismissals[key] = render.Dismissal{By: who.login, Reason: secrets.Scrub(reason)}
		return
	}
	if matters {
		talk.ignored = append(talk.ignored, fmt.Sprintf("A dismissal by `%s` was ignored: %s.", who.login, fault))
	}
}

// stands reports whether r still holds a finding against the change.
func stands(r *report.Report, key string) bool {
	return slices.ContainsFunc(r.Decisions, func(d verify.Decision) bool {
		return render.Identity(d) == key && d.Status != verify.NotSupported && !d.Preexisting
	})
}

var (
	command   = regexp.MustCompile(`(?is)\A(?:\s*>[^\n]*\n)*\s*/tracecheck[\s\x{a0}]+dismiss(?:[\s\x{a0}:]+(.*))?\z`)
	findingID = regexp.MustCompile("^`?([0-9a-fA-F]{8,})`?:?$")
)

// readCommand returns the words after the command that starts a comment, or that
// follows its quotation of another.
func readCommand(body string) (words string, ok bool) {
	m := command.FindStringSubmatch(normal(body))
	if m == nil {
		return "", false
	}
	return strings.Join(strings.Fields(m[1]), " "), true
}

// keyOf returns the fingerprint of the decision whose id starts with word, or "".
func keyOf(r *report.Report, word string) string {
	if m := findingID.FindStringSubmatch(word); m != nil {
		for _, d := range r.Decisions {
			if strings.HasPrefix(d.ID, strings.ToLower(m[1])) {
				return render.Identity(d)
			}
		}
	}
	return ""
}
