package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"

	"github.com/tracecheck/tracecheck/internal/backtest"
	"github.com/tracecheck/tracecheck/internal/render"
)

const maxBacktestCases = 1000

type backtestOptions struct {
	backtest.Options
	out, html              string
	yes, list, json, quiet bool
}

func newBacktestCommand(a *app) *cobra.Command {
	o := backtestOptions{Options: backtest.Options{Bugs: 20}}
	cmd := &cobra.Command{
		Use:   "backtest",
		Short: "Score reviews on this repository's past bugs",
		Long: `Backtest finds small bug fixes in the history, blames the lines that they
changed, and reviews each commit that brought a bug in, as it stood then.
Ordinary commits are mixed in to measure noise. With no model it scores the
proofs and leads.

It asks before it sends anything, and the same command resumes a run that was
cut short. It exits 3 if some cases got no answer.`,
		Example: `  tracecheck backtest
  tracecheck backtest --proposer claude --out claude.json --html claude.html
  tracecheck backtest compare claude.json ollama.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case cmd.Flags().Changed("gate") && !(o.Gate >= 0.5 && o.Gate <= 1):
				return errors.New("--gate must be a probability from 0.5 to 1")
			case o.Ordinary < 0 || o.Ordinary > maxBacktestCases:
				return fmt.Errorf("--ordinary must be from 0 to %d", maxBacktestCases)
			case o.list && (o.out != "" || o.html != ""):
				return errors.New("--list reviews nothing, so leave out --out and --html")
			case o.out != "" && filepath.Clean(o.out) == filepath.Clean(o.html):
				return errors.New("--out and --html name the same file; name two")
			}
			return runBacktest(cmd.Context(), a, o)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Repo, "repo", "", "a `DIR` in the repository (default: the working directory)")
	flags.StringVar(&o.Head, "head", "", "read the history behind this `REF` (default HEAD)")
	flags.Var(positive{&o.Bugs, maxBacktestCases}, "bugs", "how many bugs to try")
	flags.IntVar(&o.Ordinary, "ordinary", 10, "mix in `N` ordinary commits")
	flags.IntVar(&o.Seed, "seed", 1, "the number `N` that picks the sample")
	addOneOf(cmd, &o.Judge, "judge", "who decides; static scores proofs alone (default auto, or TRACECHECK_JUDGE)", "auto", "jev", "chat", "static")
	addProposerFlag(cmd, &o.Proposer)
	flags.Float64Var(&o.Gate, "gate", 0, "the least probability `P` for a finding (default: the judge's own)")
	flags.Var(positive{&o.MaxRequests, maxCount}, "max-requests", "the most requests for one review (default 50)")
	flags.Var(positive{&o.MaxTokens, maxCount}, "max-tokens", "the most input tokens for one review")
	flags.BoolVar(&o.NoCache, "no-cache", false, "review afresh the cases that an earlier run finished")
	flags.BoolVarP(&o.yes, "yes", "y", false, "send without asking")
	flags.BoolVar(&o.list, "list", false, "show the cases, and review none")
	flags.BoolVar(&o.json, "json", false, "print JSON")
	flags.StringVar(&o.out, "out", "", "save the run as JSON in `FILE`, to compare")
	flags.StringVar(&o.html, "html", "", "write one self-contained page to `FILE`")
	flags.BoolVarP(&o.quiet, "quiet", "q", false, "print no progress")
	cmd.AddCommand(newBacktestCompareCommand(a))
	return cmd
}

func runBacktest(ctx context.Context, a *app, o backtestOptions) error {
	if err := errors.Join(checkOutput("--out", o.out, savedBacktest), checkPage(o.html)); err != nil {
		return err
	}
	progress := newProgress(a.stderr, o.quiet)
	defer progress.clear()
	o.Progress = progress.show
	service := a.service()
	service.Warn = func(message string) {
		progress.clear()
		a.warn(message)
	}
	plan, err := backtest.Choose(ctx, *service, o.Options)
	if progress.clear(); err != nil {
		return err
	}
	if o.list && o.json {
		return a.printJSON(plan.Sample())
	} else if o.list {
		return a.print(render.BacktestSample(plan.Sample(), a.style()))
	}
	estimate, err := plan.Estimate(ctx)
	if progress.clear(); err != nil {
		return err
	}
	if estimate.Pending > 0 {
		fmt.Fprint(a.stderr, render.BacktestEstimate(estimate))
		if !o.yes && !a.confirm(ctx, "Go on? [y/N] ") {
			return errors.New("nothing was sent; answer y, or pass --yes, to go on")
		}
	}
	r, err := plan.Run(ctx)
	if progress.clear(); err != nil {
		return err
	}
	if o.json {
		err = a.printJSON(r)
	} else {
		err = a.print(render.Backtest(r, a.style()))
	}
	if err = errors.Join(err, saveJSON("--out", o.out, r), savePage(o.html, r)); err == nil && r.Failed > 0 {
		return exitWith(exitInconclusive)
	}
	return err
}

// confirm asks a question on stderr. Anything but a yes is a no.
func (a *app) confirm(ctx context.Context, question string) bool {
	fmt.Fprint(a.stderr, question)
	answer := make(chan string, 1)
	go func() {
		line, err := bufio.NewReader(a.stdin).ReadString('\n')
		if err != nil {
			fmt.Fprintln(a.stderr)
		}
		answer <- strings.ToLower(strings.Trim(line, "\ufeff \t\r\n"))
	}()
	select {
	case <-ctx.Done():
		return false
	case word := <-answer:
		return word == "y" || word == "yes"
	}
}

// checkPage is [checkOutput] for the page.
func checkPage(path string) error {
	if err := checkWritable("--html", path); err != nil {
		return err
	}
	if data, _ := os.ReadFile(path); len(bytes.TrimSpace(data)) > 0 && !render.IsBacktestPage(data) {
		return fmt.Errorf("--html: %s is not an earlier backtest's page, and would be overwritten; name another file, or delete it first", path)
	}
	return nil
}

func savePage(path string, r *backtest.Report) error {
	if path == "" {
		return nil
	}
	page, err := render.BacktestPage(r)
	if err == nil {
		err = atomic.WriteFile(path, strings.NewReader(page))
	}
	if err != nil {
		return fmt.Errorf("--html: cannot write %s: %w", path, reason(err))
	}
	return nil
}

func newBacktestCompareCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "compare FIRST.json SECOND.json",
		Short:   "Compare two saved backtests, case by case",
		Example: "  tracecheck backtest compare claude.json ollama.json",
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) != 2 {
				return errors.New("backtest compare takes two files that backtest --out saved")
			}
			var runs [2]*backtest.Report
			for i, file := range files {
				data, err := a.readInput(cmd.Context(), "backtest compare", file, maxEvalInput)
				if err != nil {
					return err
				}
				if runs[i], err = backtest.Load(file, data); err != nil {
					return err
				}
			}
			comparison, err := backtest.Compare(runs[0], runs[1])
			if err != nil {
				return err
			}
			if asJSON {
				return a.printJSON(comparison)
			}
			return a.print(render.BacktestComparison(comparison))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
