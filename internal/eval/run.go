package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/internal/tasks"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/verify"
)

// Options configures [Run] and [Score].
type Options struct {
	// CompareCallers also judges each case that has callers without them.
	CompareCallers bool
	// CompareCode also judges each case without any of its code, as a control.
	CompareCode bool
	// VerdictOnly leaves out the questions on impact and missing evidence, which
	// are not scored. It saves a chat judge over half of its work.
	VerdictOnly bool
	// Gate replaces the judge's own gate on a verdict, unless it is zero.
	Gate float64
	// MaxRequests refuses a run that needs more, unless it is zero.
	MaxRequests int
	// Progress is called after each request, never concurrently.
	Progress func(done, total int)
}

// Run asks the judge about each case that has no answer yet. A failure that is
// the case's own, such as evidence that is too long, is noted in answers; any
// other ends the run, with what was answered kept.
func Run(ctx context.Context, j judge.Judge, cases []Case, answers *Answers, o Options) (err error) {
	info, pending := j.Info(), answers.pending(cases, o)
	if o.MaxRequests > 0 && len(pending) > o.MaxRequests {
		return fmt.Errorf("these cases need %d requests, over the limit of %d; raise --max-requests", len(pending), o.MaxRequests)
	}
	defer func() { err = errors.Join(err, answers.close()) }()
	if err := answers.open(Setup{info.Name, info.Model, info.Method, o.VerdictOnly}); err != nil {
		return err
	}
	if o.VerdictOnly {
		j = verdictOnly{j}
	}

	var progress sync.Mutex
	done := 0
	group, ctx := tasks.WithContext(ctx)
	group.SetLimit(info.Concurrency)
	for _, c := range pending {
		group.Go(func() error {
			if err := ask(ctx, j, c, answers); err != nil || o.Progress == nil {
				return err
			}
			progress.Lock()
			defer progress.Unlock()
			done++
			o.Progress(done, len(pending))
			return nil
		})
	}
	return group.Wait()
}

// pending returns the distinct questions that the cases still need.
func (a *Answers) pending(cases []Case, o Options) []Case {
	var pending []Case
	queued := map[string]bool{}
	need := func(c Case) {
		key := c.key()
		if _, answered := a.records[key]; !answered && !queued[key] {
			queued[key], pending = true, append(pending, c)
		}
	}
	for _, c := range cases {
		need(c)
		if bare, had := c.withoutCallers(); had && o.CompareCallers {
			bare.ID += " without callers"
			need(bare)
		}
		if o.CompareCode {
			blind := c.withoutCode()
			blind.ID += " without code"
			need(blind)
		}
	}
	return pending
}

func ask(ctx context.Context, j judge.Judge, c Case, answers *Answers) error {
	claims, options := c.claim()
	result, err := verify.Run(ctx, j, claims, options)
	if err != nil {
		return err
	}
	if len(result.Unreviewed) > 0 {
		err := result.Unreviewed[0].Err
		if !errors.Is(err, judge.ErrTooLong) && !errors.Is(err, judge.ErrBlocked) && !errors.Is(err, judge.ErrInvalidReply) {
			return err
		}
		answers.fail(c.key(), err)
		return nil
	}
	d := result.Decisions[0]
	return answers.add(record{Case: c.ID, Key: c.key(), Model: d.Model, Assessment: d.Raw.Assessment, Truncated: d.Raw.Truncated, Usage: result.Usage})
}

// verdictOnly passes on the question that is scored. It gives the others even
// odds, which pass no gate and are never saved.
type verdictOnly struct{ judge.Judge }

func (v verdictOnly) Ask(ctx context.Context, r judge.Request) (judge.Reply, error) {
	unscored := func(q judge.Question) bool { return !strings.HasSuffix(q.ID, "assessment") }
	reply, err := v.Judge.Ask(ctx, judge.Request{State: r.State, Questions: slices.DeleteFunc(slices.Clone(r.Questions), unscored)})
	for _, q := range r.Questions {
		if n := len(q.Options); err == nil && unscored(q) {
			reply.Answers[q.ID] = q.Answer(slices.Repeat([]float64{1 / float64(n)}, n)...)
		}
	}
	return reply, err
}
