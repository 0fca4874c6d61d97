package verify

import (
	"context"
	"errors"
	"sync"

	"github.com/tracecheck/tracecheck/internal/tasks"
	"github.com/tracecheck/tracecheck/judge"
)

// answered is the outcome of asking one inquiry.
type answered struct {
	asked  *inquiry    // as it was sent, which may be with less evidence
	reply  judge.Reply // by the names of the questions
	cached bool
	err    error
}

// sender makes the requests of a run, within its budget.
type sender struct {
	*asker
	judge   judge.Judge
	ledger  *ledger
	slots   chan struct{} // one for each request in flight
	workers *tasks.Group

	mu                  sync.Mutex
	usage               []judge.Usage // by the account that paid, for a repeatable sum
	spent, done, failed int
	tokens              int
}

// fund pays for one more request from an account.
func (s *sender) fund(ctx context.Context, account int) error {
	if err := s.ledger.draw(ctx, account); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spent++
	return nil
}

// enter waits for a turn to send. The send that follows gives it back.
func (s *sender) enter(ctx context.Context) error {
	select {
	case s.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// send makes one request and returns a reply for each inquiry.
func (s *sender) send(ctx context.Context, account int, inquiries []*inquiry) ([]judge.Reply, error) {
	request := s.request(inquiries)
	tokens, _ := judge.Estimate(request)
	var reply judge.Reply
	err := ctx.Err()
	if err == nil {
		reply, err = s.judge.Ask(ctx, request)
	}
	<-s.slots
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	s.mu.Lock()
	s.usage[account].Add(reply.Usage)
	s.tokens += tokens
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	replies, sent := make([]judge.Reply, len(inquiries)), request.Questions
	for i, q := range inquiries {
		var ok bool
		if replies[i], ok = translate(reply, sent[:len(q.questions)], q.questions); !ok {
			return nil, judge.ErrInvalidReply
		}
		sent = sent[len(q.questions):]
	}
	for i, q := range inquiries {
		s.remember(q, replies[i])
	}
	return replies, nil
}

// finish counts a request that will not be tried again.
func (s *sender) finish(ctx context.Context, err error) {
	if err != nil && ctx.Err() != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.done++; err != nil {
		s.failed++
	}
	if s.Progress != nil {
		s.Progress(s.done, s.spent)
	}
}

// sendAlone asks one inquiry, halving its supporting evidence for as long as
// the judge finds it too long. The request is paid for, and has its turn.
func (s *sender) sendAlone(ctx context.Context, account int, q *inquiry) answered {
	for {
		replies, err := s.send(ctx, account, []*inquiry{q})
		if errors.Is(err, judge.ErrTooLong) {
			if smaller := s.shed(q, (q.tokens()-q.asking)/2); smaller != nil {
				if err = s.enter(ctx); err == nil {
					q = smaller
					continue
				}
			}
		}
		s.finish(ctx, err)
		if err != nil {
			return answered{err: err}
		}
		return answered{asked: q, reply: replies[0]}
	}
}

// followUp asks one inquiry after the first round.
func (s *sender) followUp(ctx context.Context, account int, q *inquiry) answered {
	if reply, ok := s.recall(q); ok {
		return answered{asked: q, reply: reply, cached: true}
	}
	if err := s.fund(ctx, account); err != nil {
		return answered{err: err}
	}
	if err := s.enter(ctx); err != nil {
		return answered{err: err}
	}
	return s.sendAlone(ctx, account, q)
}

// launch sends a batch of the first round, and calls deliver once for each of
// its tasks. It returns when the request has its turn, so batches leave in order.
func (s *sender) launch(ctx context.Context, b batch, paid bool, deliver func(*task, answered)) {
	var err error
	if !paid {
		err = s.fund(ctx, b[0].account)
	}
	if err == nil {
		err = s.enter(ctx)
	}
	if err != nil {
		for _, t := range b {
			deliver(t, answered{err: err})
		}
		return
	}
	s.workers.Go(func() error {
		waiting := b
		defer func() { // only a panic leaves any, and they must not wait for ever
			for _, t := range waiting {
				deliver(t, answered{err: context.Canceled})
			}
		}()
		answers := s.sendBatch(ctx, b)
		waiting = nil
		if answers == nil {
			// The refused request was free, so its place goes to the first half.
			s.launch(ctx, b[:len(b)/2], true, deliver)
			s.launch(ctx, b[len(b)/2:], false, deliver)
		}
		for i, a := range answers {
			deliver(b[i], a)
		}
		return nil
	})
}

// sendBatch returns an answer for each task, or nil if b must be split.
func (s *sender) sendBatch(ctx context.Context, b batch) []answered {
	if len(b) == 1 {
		return []answered{s.sendAlone(ctx, b[0].account, b[0].first)}
	}
	replies, err := s.send(ctx, b[0].account, b.inquiries())
	if errors.Is(err, judge.ErrTooLong) {
		return nil
	}
	s.finish(ctx, err)
	answers := make([]answered, len(b))
	for i, t := range b {
		if answers[i].err = err; err == nil {
			answers[i] = answered{asked: t.first, reply: replies[i]}
		}
	}
	return answers
}
