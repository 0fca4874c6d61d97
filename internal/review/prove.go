package review

import (
	"context"
	"path/filepath"
	"time"

	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/reproduce"
)

// ProveRequest asks for a reproducer to be run. Command must be what the user
// typed: never a value from a configuration, a report or an MCP client.
type ProveRequest struct {
	FindingRef
	Command []string
	// Timeout bounds each run.
	Timeout time.Duration
	// Baseline also runs it in a copy of the code before the change.
	Baseline bool
}

// Prove runs a reproducer in the working directory, with no shell and no
// input, and records what it shows about a finding.
func (s *Service) Prove(ctx context.Context, req ProveRequest) (logbook.Outcome, error) {
	repo, err := locate(ctx, req.Repo)
	if err != nil {
		return logbook.Outcome{}, err
	}
	dir, err := reproduce.WorkingDir(repo)
	if err != nil {
		return logbook.Outcome{}, err
	}
	command := reproduce.Command{Args: req.Command, Dir: dir, Timeout: req.Timeout}
	var files logbook.Worktree
	look := func() (_ logbook.Worktree, err error) {
		files, err = command.Worktree(ctx, repo)
		return files, err
	}
	var before *reproduce.Baseline
	run := func(r *logbook.Run) error {
		err := command.Run(ctx, files.Paths, &r.Attempt)
		if err == nil && before != nil && r.Ran() {
			r.Baseline, err = before.Try(ctx, command)
		}
		return err
	}
	return lookUp(s, repo, func(book *logbook.Book) (logbook.Outcome, error) {
		f, err := req.find(ctx, book, false)
		if err != nil {
			return logbook.Outcome{}, err
		}
		if req.Baseline {
			if before, err = reproduce.CopyBaseline(ctx, repo, book, f, command); err != nil {
				return logbook.Outcome{}, err
			}
			defer func() {
				if err := before.Remove(); err != nil {
					s.Warn(err.Error())
				}
			}()
		}
		return book.Prove(f, logbook.Run{Command: req.Command, Dir: filepath.ToSlash(dir)}, look, run)
	})
}
