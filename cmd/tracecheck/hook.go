package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tracecheck/tracecheck/internal/hook"
	"github.com/tracecheck/tracecheck/internal/provider"
	"github.com/tracecheck/tracecheck/internal/review"
	"github.com/tracecheck/tracecheck/internal/tasks"
)

// maxEventBytes allows for the prompt and the answer, which some events repeat.
const maxEventBytes = 32 << 20

func newHookCommand(a *app) *cobra.Command {
	var req review.Request
	cmd := &cobra.Command{
		Use:   "hook " + strings.Join(hook.Clients(), "|"),
		Short: "Review at the end of an agent's turn; see install --hook",
		Long: `Hook reads an agent's end-of-turn event on stdin and checks the working tree,
new files included. It sends the agent back with any proof, syntax error,
tampering or blocking lead, once for each, and tells the user of each new
tracecheck:ignore comment. It always exits 0 and prints that client's JSON.

No model is used, whatever the environment holds, unless this command line has
--proposer or --judge.`,
		Example:   "  tracecheck hook claude\n  tracecheck hook codex --base origin/main --proposer openai",
		ValidArgs: hook.Clients(),
		RunE: func(cmd *cobra.Command, args []string) error {
			client := strings.ToLower(strings.Join(args, " "))
			result, err := runHook(cmd.Context(), a, client, req)
			return a.answerHook(client, result, err)
		},
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return a.answerHook(strings.ToLower(cmd.Flags().Arg(0)), hook.Result{}, fmt.Errorf("%w; see tracecheck hook --help", err))
	})
	flags := cmd.Flags()
	flags.StringVar(&req.Repo, "repo", "", "any `DIR` in the repository (default the event's folder)")
	flags.StringVar(&req.Base, "base", "", "compare with the merge base of `REF`, to cover commits too (default HEAD)")
	flags.StringSliceVar(&req.FailOnChecks, "fail-on-checks", nil, "also hand back the leads of these checks (`ID,...`)")
	addOneOf(cmd, &req.Judge, "judge", "also have this judge review the change", "auto", "jev", "chat", "static")
	flags.StringVar(&req.Proposer, "proposer", "", "also have this chat model review the change, as `NAME[:MODEL]`")
	req.IncludeUntracked = flags.Bool("include-untracked", false, "let untracked files be sent to that model")
	flags.Var(positive{&req.MaxRequests, maxCount}, "max-requests", "the most requests to send in a turn (default 50)")
	return cmd
}

func runHook(ctx context.Context, a *app, client string, req review.Request) (_ hook.Result, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v", tasks.Caught(fault).Value)
		}
	}()
	if !slices.Contains(hook.Clients(), client) {
		return hook.Result{}, fmt.Errorf("name one client: %s", strings.Join(hook.Clients(), ", "))
	}
	var data []byte
	if file, ok := a.stdin.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		if data, err = a.readInput(ctx, "the event", "-", maxEventBytes); err != nil {
			return hook.Result{}, err
		}
	}
	event, err := hook.ParseEvent(data)
	if err != nil || a.nested() {
		return hook.Result{}, err
	}
	a.postponeCollection()
	return hook.Run(ctx, a.service(), event, req), nil
}

// nested reports whether the agent is itself a proposer that Tracecheck started.
func (a *app) nested() bool { return a.getenv(provider.NestedVariable) == "1" }

// answerHook never fails: a client takes exit code 2 as an order to go on, with
// stderr as the prompt.
func (a *app) answerHook(client string, result hook.Result, err error) error {
	if err != nil && !a.nested() {
		result.ToUser = append(result.ToUser, "this turn was not reviewed: "+err.Error())
	}
	for _, message := range result.ToUser {
		a.warn(message)
	}
	_ = a.printJSON(result.For(client)) // a client that has gone needs no answer
	return nil
}
