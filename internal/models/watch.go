package models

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

// Tell hears a line of progress. A lasting one should stay in view.
type Tell func(message string, lasting bool)

// Watched returns the models of one review. Each names where code is going
// before its first request, and tells of a long wait.
func (m Set) Watched(tell Tell) Set {
	one := m.OneModel()
	if m.Chat != nil {
		m.Chat = WatchChat(m.Chat, tell)
		m.Fallback = overChat(m.Chat)
	}
	switch {
	case one:
		m.Judge = m.Fallback
	case m.Judge != nil:
		m.Judge = watchedJudge{m.Judge, &watcher{destination: m.Info.Model + " at " + m.Info.Endpoint, tell: tell}}
	}
	return m
}

// WatchChat is [Set.Watched] for one chat model.
func WatchChat(chat provider.Chat, tell Tell) provider.Chat {
	return watchedChat{chat, &watcher{destination: chat.Info().Destination, tell: tell}}
}

type watcher struct {
	destination string
	tell        Tell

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
		w.tell("sending redacted code to "+w.destination, true)
	}
	if w.waiting++; w.waiting == 1 {
		began := time.Now()
		w.timer = time.AfterFunc(heartbeat, func() {
			w.mu.Lock()
			defer w.mu.Unlock()
			if w.waiting > 0 {
				w.tell(fmt.Sprintf("still waiting for %s, after %.0f s", w.destination, time.Since(began).Seconds()), false)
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
