// Package models settles who proposes and who judges, and tells the user while
// they are asked.
package models

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/provider"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/judge"
)

// Set is who proposes and who judges.
type Set struct {
	judge.Selection
	Chat provider.Chat // the proposer; nil if the user chose none
	// Fallback is the proposer's model as a judge. It is Judge if there is no other.
	Fallback judge.Judge
}

// Select picks the judge and the proposer by name, or else by the environment. A
// proposer with no other judge judges too. It sends nothing.
func Select(judgeName, proposer string, getenv func(string) string, defaults judge.Defaults) (m Set, err error) {
	if m.Selection, err = judge.Select(judgeName, getenv, defaults); err != nil {
		return m, err
	}
	if m.Static {
		if judgeName != "" && proposer != "" && !strings.EqualFold(proposer, "none") {
			return m, errors.New("--judge static sends nothing, so leave out --proposer")
		}
		if judgeName != "" || proposer == "" {
			return m, nil
		}
	}
	if m.Chat, err = provider.SelectChat(proposer, getenv); err != nil || m.Chat == nil {
		return m, err
	}
	info := m.Chat.Info()
	m.Static, m.Fallback, m.Deadline = false, overChat(m.Chat), max(m.Deadline, 4*info.Timeout)
	if m.Judge == nil {
		m.Judge, m.Info, m.Reason = m.Fallback, m.Fallback.Info(), info.Destination+", since it is the proposer"
	}
	return m, nil
}

func overChat(chat provider.Chat) judge.Judge {
	info := chat.Info()
	return judge.OverChat(
		judge.Info{
			Endpoint: info.Endpoint, Model: cmp.Or(info.Model, info.Name), TokenBudget: info.TokenBudget,
			Concurrency: info.Concurrency, DollarsPerMillion: info.Price.Input,
		},
		func(ctx context.Context, system, user string, schema json.RawMessage) (judge.Completion, error) {
			c, err := chat.Complete(ctx, provider.Prompt{System: system, User: secrets.Screen(user), Name: "answers", Schema: schema})
			used := judge.Usage{InputTokens: c.Usage.InputTokens, OutputTokens: c.Usage.OutputTokens, Cost: c.Usage.Cost}
			return judge.Completion{JSON: c.JSON, Model: c.Model, Usage: used}, err
		})
}

// OneModel reports whether the model that proposes also judges.
func (m Set) OneModel() bool { return m.Chat != nil && m.Judge == m.Fallback }

// TokenBudget is the most that a request to either model should hold.
func (m Set) TokenBudget() int {
	if m.Chat == nil {
		return m.Info.TokenBudget
	}
	return min(m.Info.TokenBudget, m.Chat.Info().TokenBudget)
}

// Advice gives the one command that would review with what is at hand.
func Advice(getenv func(string) string) string {
	if name, because := provider.Suggest(getenv); name != "" {
		return fmt.Sprintf("Since %s, this would work: tracecheck review --no-quality --proposer %s", because, name)
	}
	return "Choose a model with --proposer (" + strings.Join(provider.Names(), ", ") + "), or set TYPESAFE_API_KEY for Jev"
}

// Proposer describes the proposer, and is nil if there is none.
func (m Set) Proposer() *report.Proposer {
	if m.Chat == nil {
		return nil
	}
	info := m.Chat.Info()
	return &report.Proposer{Name: info.Name, Endpoint: info.Endpoint, Model: info.Model, AlsoJudged: m.OneModel()}
}

// Destinations tells people where a review would send code.
func (m Set) Destinations() (places []string) {
	if m.Chat != nil {
		places = append(places, m.Chat.Info().Destination)
	}
	if m.Judge != nil && !m.OneModel() {
		places = append(places, m.Info.Model+" at "+m.Info.Endpoint)
	}
	return places
}
