// Package reproduce runs the command that a user gives to prove a finding, in the
// working tree and on the baseline. It also prepares and saves a model's test.
package reproduce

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

// Command is a reproducer. Args must be what the user typed: never a value from
// a configuration, a report or an MCP client.
type Command struct {
	Args []string
	// Dir is the working directory, as [WorkingDir] gives it.
	Dir string
	// Timeout bounds each run.
	Timeout time.Duration
}

// Run runs c in the working directory, with no shell and no input, and records
// how it ended in r. paths lists the working tree's files.
func (c Command) Run(ctx context.Context, paths []string, r *logbook.Attempt) error {
	start := func(ctx context.Context) *exec.Cmd { return exec.CommandContext(ctx, c.Args[0], c.Args[1:]...) }
	err := c.attempt(ctx, start, r)
	if script := absentScript(c.Args, r.Output, paths); script != "" && r.Problem == "" && r.ExitCode != nil && *r.ExitCode != 0 {
		r.Problem = script + " does not exist"
	}
	return err
}

// WorkingDir returns the working directory as the repository sees it, or in
// full outside one.
func WorkingDir(repo *collect.Repository) (string, error) {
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

// Worktree returns the files that evidence comes from. repo may be nil.
func (c Command) Worktree(ctx context.Context, repo *collect.Repository) (logbook.Worktree, error) {
	files, root := logbook.Worktree{Read: readLocal}, c.Dir
	if repo != nil {
		tree, err := repo.WorkingTree(ctx)
		if err != nil {
			return files, err
		}
		files.Read, files.Paths, root = tree.Read, tree.Paths(), repo.Root
	}
	files.Named = func() map[string]string { return namedFiles(c.Args, root, c.Dir) }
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

// attempt fails only when the user interrupts it, which shows nothing.
func (c Command) attempt(ctx context.Context, command func(context.Context) *exec.Cmd, r *logbook.Attempt) error {
	limited, cancel := context.WithTimeout(ctx, c.Timeout)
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
		r.Problem = fmt.Sprintf("it was stopped after %s; raise --timeout if it needs longer", c.Timeout)
	case state == nil && errors.Is(err, exec.ErrNotFound) && strings.ContainsAny(c.Args[0], "= "):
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
