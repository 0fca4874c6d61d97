package review

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/tasks"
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
	dir, err := workingDir(repo)
	if err != nil {
		return logbook.Outcome{}, err
	}
	var files logbook.Worktree
	look := func() (_ logbook.Worktree, err error) {
		files, err = worktree(ctx, repo, dir, req.Command)
		return files, err
	}
	var before *baseline
	run := func(r *logbook.Run) error {
		start := func(ctx context.Context) *exec.Cmd {
			return exec.CommandContext(ctx, req.Command[0], req.Command[1:]...)
		}
		err := reproduce(ctx, req, start, &r.Attempt)
		if script := absentScript(req.Command, r.Output, files.Paths); script != "" && r.Problem == "" && r.ExitCode != nil && *r.ExitCode != 0 {
			r.Problem = script + " does not exist"
		}
		if err == nil && before != nil && r.Ran() {
			r.Baseline, err = before.try(ctx, req, dir)
		}
		return err
	}
	return lookUp(s, repo, func(book *logbook.Book) (logbook.Outcome, error) {
		f, err := req.find(ctx, book, false)
		if err != nil {
			return logbook.Outcome{}, err
		}
		if req.Baseline {
			if before, err = copyBaseline(ctx, repo, book, f, req.Command, dir); err != nil {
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

// workingDir returns the working directory as the repository sees it, or in
// full outside one.
func workingDir(repo *collect.Repository) (string, error) {
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil || repo == nil {
		return dir, err
	}
	if within, err := filepath.Rel(repo.Root, dir); err == nil {
		return within, nil
	}
	return dir, nil
}

// worktree returns the files that evidence comes from, for a command run in dir.
func worktree(ctx context.Context, repo *collect.Repository, dir string, command []string) (logbook.Worktree, error) {
	files, root := logbook.Worktree{Read: readLocal}, dir
	if repo != nil {
		tree, err := repo.WorkingTree(ctx)
		if err != nil {
			return files, err
		}
		files.Read, files.Paths, root = tree.Read, tree.Paths(), repo.Root
	}
	files.Named = func() map[string]string { return namedFiles(command, root, dir) }
	return files, nil
}

// readLocal reads a source file under the working directory.
func readLocal(path string) (string, error) {
	const limit = 2 << 20
	root, err := os.OpenRoot(".")
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return "", fs.ErrNotExist
	}
	data, err := root.ReadFile(path)
	return string(data), err
}

// reproduce fails only when the user interrupts it, which shows nothing.
func reproduce(ctx context.Context, req ProveRequest, command func(context.Context) *exec.Cmd, r *logbook.Attempt) error {
	limited, cancel := context.WithTimeout(ctx, req.Timeout)
	defer cancel()
	var output tail
	cmd := command(limited)
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.WaitDelay = time.Second // for a child that keeps the output open
	release := tasks.EndWithChildren(cmd)
	defer release()

	start := time.Now()
	err := cmd.Run()
	r.ElapsedMs, r.Output = time.Since(start).Milliseconds(), strings.ToValidUTF8(string(output.kept), "\uFFFD")
	switch state := cmd.ProcessState; {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && !errors.Is(err, exec.ErrWaitDelay) && limited.Err() != nil:
		r.Problem = fmt.Sprintf("it was stopped after %s; raise --timeout if it needs longer", req.Timeout)
	case state == nil && errors.Is(err, exec.ErrNotFound) && strings.ContainsAny(req.Command[0], "= "):
		r.Problem = "there is no shell: set variables before tracecheck, and give a whole command line to sh -c"
	case state == nil:
		r.Problem = err.Error()
	default:
		r.ExitCode = new(state.ExitCode())
		if *r.ExitCode == 126 || *r.ExitCode == 127 {
			r.Problem = fmt.Sprintf("exit code %d is a shell's way to say that it could not start a command", *r.ExitCode)
		}
	}
	return nil
}

// tail keeps the end of a stream: far more than is stored, so that a secret
// which spans lines is whole when it is screened.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	const size = 64 << 10
	if t.kept = append(t.kept, p...); len(t.kept) > 2*size {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-size:]...)
	}
	return len(p), nil
}
