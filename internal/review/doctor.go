package review

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/config"
	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/models"
	"github.com/tracecheck/tracecheck/judge"
)

// Health is how one thing that a review needs stands.
type Health struct {
	Name   string `json:"name"`
	State  string `json:"state"` // ok, absent or broken
	Detail string `json:"detail"`
}

// The states of a [Health].
const (
	Healthy = "ok"
	Absent  = "absent"
	Broken  = "broken"
)

// Doctor looks at Git, the settings of the repository around dir, the
// judge and the proposer. It sends nothing, and no detail holds a key.
func (s *Service) Doctor(ctx context.Context, dir string, choice Judging) []Health {
	rows, file := examineRepository(ctx, dir)
	defaults := judge.Defaults{Model: file.Model}
	m, err := s.Models(choice, defaults)
	_, judgeErr := judge.Select(choice.Judge, s.Getenv, defaults)
	judging := health("judge", judgeErr, m.Reason)
	switch {
	case judgeErr != nil:
		return append(rows, judging)
	case m.Judge == nil:
		judging.State = Absent
	case m.OneModel():
		judging.Detail = "the proposer's model, in a separate request"
	}

	proposing := Health{"proposer", Absent, "none is chosen"}
	switch {
	case err != nil:
		proposing = health("proposer", err, "")
	case m.Chat != nil:
		info := m.Chat.Info()
		proposing = health("proposer", nil, fmt.Sprintf("%s, model %s; code goes to %s", info.Name, info.Model, info.Destination))
	case !m.Static:
		proposing.Detail += ". " + models.Advice(s.Getenv)
	}
	return append(rows, judging, proposing)
}

func examineRepository(ctx context.Context, dir string) (rows []Health, file config.File) {
	repo, err := collect.Open(ctx, dir)
	if errors.Is(err, collect.ErrNotRepository) {
		return []Health{{"git", Absent, err.Error()}}, file
	} else if err != nil {
		return []Health{health("git", err, "")}, file
	}
	policy, err := repo.Policy(ctx, collect.Options{})
	rows = append(rows, health("git", err, fmt.Sprintf("%s, in %s", repo.Backend(), repo.Root)))
	if err != nil {
		return rows, file
	}
	file, err = config.Load(policy)
	row := health("config", err, config.Name+" is valid")
	if _, readErr := policy.ReadFile(config.Name, 0); errors.Is(readErr, fs.ErrNotExist) {
		row = Health{"config", Absent, "there is no " + config.Name + ", so the defaults hold"}
	}
	rules, err := checks.LoadRules(policy)
	rows = append(rows, row, health("rules", err, fmt.Sprintf("%d of the team's own, in .tracecheck/rules", len(rules))))
	if _, err := logbook.LoadDismissals(policy); err != nil {
		rows = append(rows, health("dismissals", err, ""))
	}
	return rows, file
}

func health(name string, err error, detail string) Health {
	if err != nil {
		return Health{name, Broken, err.Error()}
	}
	return Health{name, Healthy, detail}
}
