// Tracecheck reviews a Git change: it raises candidates, finds the evidence
// that decides them, and puts typed questions to a separate judge.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/secrets"
)

// The exit codes.
const (
	exitFindings     = 1
	exitError        = 2
	exitInconclusive = 3
	exitStale        = 4
	exitInterrupted  = 130
)

// exitCode is an error that sets the exit code and has nothing more to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// exitWith is the error that makes a command exit with code, which may be 0.
func exitWith(code int) error {
	if code == 0 {
		return nil
	}
	return exitCode(code)
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second Ctrl-C ends the process at once.
	context.AfterFunc(ctx, stop)
	// With SIGPIPE caught, a closed pipe is a failed write, and files still get saved.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(run(ctx, &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, getenv: os.Getenv}, os.Args[1:]))
}

// run executes one command line, and is the only place where an error becomes
// an exit code. An error joined to an [exitCode] is printed and takes that code.
func run(ctx context.Context, a *app, args []string) int {
	root := newRootCommand(a)
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		a.warn("interrupted")
		return exitInterrupted
	}
	code, coded := errors.AsType[exitCode](err)
	if !coded {
		code = exitError
	}
	for _, e := range causes(err) {
		if !errors.Is(e, code) {
			a.warn(e.Error())
		}
	}
	return int(code)
}

// causes lists the errors that errors.Join put together, or err alone.
func causes(err error) []error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok || errors.Join(joined.Unwrap()...).Error() != err.Error() {
		return []error{err}
	}
	return joined.Unwrap()
}

func (a *app) warn(message string) {
	fmt.Fprintln(a.stderr, "Tracecheck: "+render.Block(secrets.Screen(message).String()))
}
