package review

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/provider"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/judge"
)

// Models is who proposes and who judges.
type Models struct {
	judge.Selection
	proposer provider.Chat // nil if the user chose none
	// fallback is the proposer's model as a judge. It is Judge if there is no other.
	fallback judge.Judge
}

// Models selects the proposer and the judge. A proposer with no other judge
// judges too. It sends nothing.
func (s *Service) Models(j Judging, defaults judge.Defaults) (m Models, err error) {
	if m.Selection, err = judge.Select(j.Judge, s.Getenv, defaults); err != nil {
		return m, err
	}
	if m.Static {
		if j.Judge != "" && j.Proposer != "" && !strings.EqualFold(j.Proposer, "none") {
			return m, errors.New("--judge static sends nothing, so leave out --proposer")
		}
		if j.Judge != "" || j.Proposer == "" {
			return m, nil
		}
	}
	if m.proposer, err = provider.SelectChat(j.Proposer, s.Getenv); err != nil || m.proposer == nil {
		return m, err
	}
	info := m.proposer.Info()
	m.Static, m.fallback, m.Deadline = false, overChat(m.proposer), max(m.Deadline, 4*info.Timeout)
	if m.Judge == nil {
		m.Judge, m.Info, m.Reason = m.fallback, m.fallback.Info(), info.Destination+", since it is the proposer"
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

// oneModel reports whether the model that proposes also judges.
func (m Models) oneModel() bool { return m.proposer != nil && m.Judge == m.fallback }

// tokenBudget is the most that a request to either model should hold.
func (m Models) tokenBudget() int {
	if m.proposer == nil {
		return m.Info.TokenBudget
	}
	return min(m.Info.TokenBudget, m.proposer.Info().TokenBudget)
}

// howToGetOne gives the one command that would review with what is at hand.
func (s *Service) howToGetOne() string {
	if name, because := provider.Suggest(s.Getenv); name != "" {
		return fmt.Sprintf("Since %s, this would work: tracecheck review --proposer %s", because, name)
	}
	return "Choose a model with --proposer (" + strings.Join(provider.Names(), ", ") + "), or set TYPESAFE_API_KEY for Jev"
}
