package review

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/config"
	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/models"
	"github.com/tracecheck/tracecheck/judge"
)

// settings is all that steers a review. It is settled before the change is read.
type settings struct {
	service *Service
	repo    *collect.Repository
	began   time.Time
	// request has what the user left unset filled in from file.
	request    Request
	file       config.File
	rules      []checks.Rule
	dismissals logbook.Dismissals
	models     models.Set
	notes      []string
}

func (s *Service) settings(ctx context.Context, repo *collect.Repository, req Request) (settings, error) {
	st := settings{service: s, repo: repo, began: time.Now()}
	policy, err := repo.Policy(ctx, req.collectOptions(nil))
	if err != nil {
		return st, err
	}
	if st.file, err = config.Load(policy); err != nil {
		return st, err
	}
	if st.request, st.notes, err = req.configured(st.file); err != nil {
		return st, err
	}
	if st.rules, err = checks.LoadRules(policy); err != nil {
		return st, err
	}
	if st.dismissals, err = logbook.LoadDismissals(policy); err != nil {
		return st, err
	}
	defaults := judge.Defaults{Model: st.file.Model, Timeout: millis(st.file.RequestTimeoutMs), Concurrency: st.file.RequestConcurrency}
	st.models, err = s.Models(req.Judging, defaults)
	return st, err
}

// timed bounds the stages that need no judge.
func (st settings) timed(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := cmp.Or(millis(st.request.Collection.CollectionTimeoutMs), defaultCollectionTimeout)
	late := fmt.Errorf("collecting the change took longer than its limit of %s; raise --collection-timeout-ms, or name fewer paths", limit)
	return context.WithTimeoutCause(ctx, limit, late)
}
