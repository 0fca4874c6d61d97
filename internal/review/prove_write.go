package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/models"
	"github.com/tracecheck/tracecheck/internal/propose"
	"github.com/tracecheck/tracecheck/internal/provider"
	"github.com/tracecheck/tracecheck/internal/reproduce"
	"github.com/tracecheck/tracecheck/internal/secrets"
)

// WriteRequest asks for a test that fails because of a finding.
type WriteRequest struct {
	FindingRef
	Proposer string
	Progress func(Progress)
}

// WrittenTest is a model's test of a finding. Its command is only ever shown.
type WrittenTest struct {
	Finding string `json:"finding"`
	propose.Test
	Saved bool `json:"saved"`
}

// WriteTest has the proposer write a test, and saves it as a new file. It runs
// nothing. A test that cannot be saved is returned beside the reason.
func (s *Service) WriteTest(ctx context.Context, req WriteRequest) (*WrittenTest, error) {
	chat, err := provider.SelectChat(req.Proposer, s.Getenv)
	if err != nil {
		return nil, err
	} else if chat == nil {
		return nil, errors.New("--write needs a chat model; choose one with --proposer (" + strings.Join(provider.Names(), ", ") + ")")
	}
	repo, err := collect.Open(ctx, cmp.Or(req.Repo, "."))
	if err != nil {
		return nil, err
	}
	f, err := lookUp(s, repo, func(book *logbook.Book) (logbook.Finding, error) { return req.find(ctx, book, false) })
	if err != nil {
		return nil, err
	}
	sections, err := reproduce.TestSections(ctx, repo, f)
	if err != nil {
		return nil, err
	}
	chat = models.WatchChat(chat, Request{Progress: req.Progress}.announce)
	test, err := propose.WriteTest(ctx, chat, sections, func(name string) error { return reproduce.CheckTestPath(repo.Root, name) })
	if test == nil {
		return nil, err
	}
	if err == nil {
		err = reproduce.SaveTest(repo.Root, test.Path, test.Content)
	}
	written := &WrittenTest{Finding: f.ID, Test: *test, Saved: err == nil}
	if err != nil {
		err = fmt.Errorf("the test is not saved: %w; save it yourself, or try again", err)
	}
	return secrets.Scrub(written), err
}
