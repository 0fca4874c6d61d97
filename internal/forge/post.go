package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/tasks"
	"github.com/tracecheck/tracecheck/internal/version"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

const (
	// maxInline is how many findings get a comment of their own, well under both
	// forges' limits on writes in a minute. The summary lists the rest.
	maxInline = 30
	attempts  = 3
	timeLimit = 10 * time.Minute
)

var (
	// ErrReadOnly is wrapped when the token may not comment.
	ErrReadOnly = errors.New("the token may not comment")
	// ErrMoved is wrapped when the report is not of the request's last commit.
	ErrMoved = errors.New("nothing was posted")
)

func userAgent() string { return "tracecheck/" + version.Number }

// Options are the ways in which [Post] talks to the user.
type Options struct {
	// Tell receives notices, such as a wait for a rate limit.
	Tell func(string)
	// DryRun, if set, is shown each write, and none is made.
	DryRun func(action, body string)
}

// Result counts the findings whose comments were written.
type Result struct{ New, Gone, Dismissed, Back int }

// Post brings the request's comments up to date with r. It marks in r the
// findings that people dismissed there, even if it then fails to write.
func Post(ctx context.Context, t Target, r *report.Report, o Options) (Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, fmt.Errorf("%s took longer than %s", t.Forge, timeLimit))
	defer cancel()
	p := &poster{report: r, decisions: r.Decisions, tell: o.Tell}
	var err error
	if t.Forge == GitLab {
		p.client, err = newGitLab(t, newHTTPClient(o.Tell))
	} else {
		p.client, err = newGitHub(t, newHTTPClient(o.Tell))
	}
	if err != nil {
		return Result{}, err
	}
	if o.DryRun != nil {
		p.client = dryRun{p.client, o.DryRun}
	}
	// A write whose reply was lost may have happened, so start again from the listing.
	for attempt := 1; ; attempt++ {
		err = p.sync(ctx)
		if _, unsure := errors.AsType[lost](err); !unsure || attempt == attempts || tasks.Sleep(ctx, time.Duration(attempt)*time.Second) != nil {
			return p.result, p.explain(t, err)
		}
	}
}

type poster struct {
	client
	report    *report.Report
	decisions []verify.Decision // as saved
	tell      func(string)
	result    Result
	writing   bool
}

// explain words a failure for the user.
func (p *poster) explain(t Target, err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // a refusal names its request already
	}
	switch {
	case err == nil, errors.Is(err, ErrMoved):
		return err
	case refused(err, http.StatusUnauthorized):
		return fmt.Errorf("%s does not accept the token; check that it is whole and has not expired (%w)", t.Forge, err)
	case refused(err, http.StatusForbidden), p.writing && forbidden(err):
		return fmt.Errorf("%w: %s (%w)", ErrReadOnly, t.advice(), err)
	case refused(err, http.StatusNotFound):
		return fmt.Errorf("cannot find %s; check the number, and that the token may read it (%w)", t, err)
	}
	return fmt.Errorf("cannot comment on %s: %w", t, err)
}

func (p *poster) sync(ctx context.Context) error {
	p.writing = false
	talk, err := readConversation(ctx, p.client, p.report)
	if err != nil {
		return err
	}
	p.dismiss(talk.dismissals)
	files, err := p.files(ctx)
	if err != nil {
		return err
	}
	// The head is read last: if it is still ours, so are those files.
	if head, err := p.head(ctx); err != nil {
		return err
	} else if head != p.report.Head {
		return fmt.Errorf("%w: the report is of commit %.12s, and the request is now at %.12s; review that one, with --head", ErrMoved, p.report.Head, head)
	}
	shown := diff{}
	for _, f := range files {
		shown[f.path] = f
	}
	p.writing = true
	return p.write(ctx, talk, shown)
}

func (p *poster) dismiss(dismissals map[string]render.Dismissal) {
	r := p.report
	r.Decisions = slices.Clone(p.decisions)
	for i, d := range r.Decisions {
		if _, ok := dismissals[render.Identity(d)]; ok && d.Status != verify.NotSupported {
			r.Decisions[i].Dismissed = true
		}
	}
	r.Settle()
}

func (p *poster) write(ctx context.Context, talk conversation, files diff) error {
	overview := render.Overview{Dismissals: talk.dismissals, Ignored: talk.ignored, Inline: map[string]bool{}}
	standing := 0
	for _, old := range talk.findings {
		now, err := p.update(ctx, old, talk.dismissals[old.key], files)
		if err != nil {
			return err
		}
		if overview.Inline[old.key] = true; now == gone {
			overview.Gone++
		} else if now == open {
			standing++
		}
	}
	var drafts []draft
	for _, d := range render.Ranked(p.report) {
		key := render.Identity(d)
		if at, ok := files.place(d); ok && !overview.Inline[key] && standing+len(drafts) < maxInline {
			drafts, overview.Inline[key] = append(drafts, p.draft(d, at)), true
		}
	}
	if drafts != nil {
		refused, err := p.review(ctx, p.report.Head, drafts)
		if err != nil {
			return err
		}
		p.result.New += len(drafts) - len(refused)
		for _, d := range refused {
			delete(overview.Inline, d.key)
			p.tell(fmt.Sprintf("a comment on %s was refused, so only the summary has that finding", render.Line(d.at.String())))
		}
	}
	for _, text := range talk.ignored {
		p.tell(render.Line(text))
	}
	switch body := (marker{key: summaryKey}).body("", render.SummaryComment(p.report, overview)); {
	case talk.summary == nil:
		return p.say(ctx, body)
	case normal(talk.summary.comment.body) != body:
		return p.edit(ctx, talk.summary.comment, body)
	}
	return nil
}

func (p *poster) draft(d verify.Decision, at placement) draft {
	m := marker{key: render.Identity(d), kind: d.Kind, paths: []string{d.Path}}
	if d.Cause != nil && d.Cause.Path != d.Path {
		m.paths = append(m.paths, d.Cause.Path)
	}
	tag := ""
	if at.onFix {
		tag = p.suggestionTag(at.anchor)
	}
	return draft{m.key, at.anchor, m.body("", render.FindingComment(d, at.elsewhere, tag))}
}

// update marks an earlier comment with what became of its finding.
func (p *poster) update(ctx context.Context, old posted, why render.Dismissal, files diff) (state, error) {
	m := old.marker
	if m.state = p.fate(m, why, files); m.state == old.state {
		return m.state, nil
	}
	// A thread that a person resolved stays so. The banner is enough where the
	// token may not resolve, as with GitHub's unless it may also push.
	if closing := m.state != open; closing != m.resolved {
		changed, _ := p.resolve(ctx, old.comment, closing)
		m.resolved = closing && changed
	}
	banner, count := "", &p.result.Back
	switch m.state {
	case gone:
		banner, count = render.GoneBanner(p.report.Head), &p.result.Gone
	case dismissed:
		banner, count = render.DismissedBanner(why), &p.result.Dismissed
	}
	err := p.edit(ctx, old.comment, m.body(banner, old.text))
	if err == nil {
		*count++
	}
	return m.state, err
}

// fate is the state that the report gives a posted finding. A review that did not
// look again leaves it as it was.
func (p *poster) fate(m marker, why render.Dismissal, files diff) state {
	r := p.report
	if i := slices.IndexFunc(r.Decisions, func(d verify.Decision) bool { return render.Identity(d) == m.key }); i >= 0 {
		switch d := r.Decisions[i]; {
		case d.Dismissed:
			return dismissed
		case d.Status == verify.NotSupported || d.Preexisting:
			return gone
		case d.Status == verify.Supported:
			return open
		}
		return m.state
	}
	judged := r.Judge.Name != report.NoJudge && r.Judge.Name != report.StaticJudge
	unseen := m.kind != packets.Proven && !judged || m.kind == packets.Proposed && r.Proposer == nil ||
		slices.ContainsFunc(m.paths, func(path string) bool { return !reviewedAgain(r, path, files) })
	switch {
	case !unseen:
		return gone
	case why.By != "" && m.state != gone:
		return dismissed
	}
	return m.state
}

// reviewedAgain reports whether r covers all that the request now changes in path.
func reviewedAgain(r *report.Report, path string, files diff) bool {
	for _, row := range r.Coverage {
		if row.Path == path || row.PreviousPath == path {
			return row.State == collect.Full || row.Change == collect.Deleted && row.State == collect.Skipped
		}
	}
	_, changed := files[path]
	return !changed
}
