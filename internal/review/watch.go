package review

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/tracecheck/tracecheck/internal/provider"
	"github.com/tracecheck/tracecheck/judge"
)

// heartbeat is how long a wait may pass with no news.
const heartbeat = 10 * time.Second

// watched returns the models of one review. Each names where code is going
// before its first request, and tells of a long wait.
func (m Models) watched(tell func(Progress)) Models {
	one := m.oneModel()
	if m.proposer != nil {
		w := &watcher{destination: m.proposer.Info().Destination, tell: tell}
		m.proposer = watchedChat{m.proposer, w}
		m.fallback = overChat(m.proposer)
	}
	switch {
	case one:
		m.Judge = m.fallback
	case m.Judge != nil:
		m.Judge = watchedJudge{m.Judge, &watcher{destination: m.Info.Model + " at " + m.Info.Endpoint, tell: tell}}
	}
	return m
}

type watcher struct {
	destination string
	tell        func(Progress)

	mu        sync.Mutex
	announced bool
	waiting   int
	timer     *time.Timer
}

// wait marks the start of a request, and returns what marks its end.
func (w *watcher) wait() (done func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.announced {
		w.announced = true
		w.tell(Progress{Message: "sending redacted code to " + w.destination, Lasting: true})
	}
	if w.waiting++; w.waiting == 1 {
		began := time.Now()
		w.timer = time.AfterFunc(heartbeat, func() {
			w.mu.Lock()
			defer w.mu.Unlock()
			if w.waiting > 0 {
				w.tell(Progress{Message: fmt.Sprintf("still waiting for %s, after %.0f s", w.destination, time.Since(began).Seconds())})
				w.timer.Reset(heartbeat)
			}
		})
	}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.waiting--; w.waiting == 0 {
			w.timer.Stop()
		}
	}
}

type watchedChat struct {
	provider.Chat
	*watcher
}

func (c watchedChat) Complete(ctx context.Context, p provider.Prompt) (provider.Completion, error) {
	defer c.wait()()
	return c.Chat.Complete(ctx, p)
}

type watchedJudge struct {
	judge.Judge
	*watcher
}

func (j watchedJudge) Ask(ctx context.Context, r judge.Request) (judge.Reply, error) {
	defer j.wait()()
	return j.Judge.Ask(ctx, r)
}
