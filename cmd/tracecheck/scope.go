package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/claims"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/review"
)

// addScopeFlags adds the flags that preview and review have in common.
func addScopeFlags(cmd *cobra.Command, r *review.Request, claimFiles *[]string) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&r.Repo, "repo", ".", "any `DIR` in the repository")
	flags.StringVar(&r.Base, "base", "", "compare with the merge base of `REF` (default HEAD)")
	flags.StringVar(&r.Head, "head", "", "review the commit `REF` instead of the working tree")
	flags.StringVar(&r.Commit, "commit", "", "review the commit `REV` against its first parent")
	flags.BoolVar(&r.Staged, "staged", false, "review what is staged")
	flags.BoolFunc("include-untracked", "review untracked files too, and let them be sent", func(value string) error {
		on, err := strconv.ParseBool(value)
		r.IncludeUntracked = &on
		return err
	})
	addNegation(flags, "include-untracked", "leave untracked files out on purpose")
	flags.StringVar(&r.Task, "task", "", "what the change is meant to do, as `TEXT`")
	flags.StringVar(&r.Context, "context", "", "background on the repository, as `TEXT`")
	flags.StringSliceVar(&r.Checks, "checks", nil, "run only these checks (`ID,...`); see tracecheck checks")
	flags.StringSliceVar(&r.SkipChecks, "skip-checks", nil, "run all but these checks (`ID,...`)")
	flags.StringSliceVar(&r.FailOnChecks, "fail-on-checks", nil, "make the leads of these checks or tools fail the review, unjudged (`ID,...`)")
	flags.StringArrayVar(claimFiles, "claims", nil, "take a tool's results on changed lines as leads, from a SARIF or rdjson `FILE`, or - for stdin")
	flags.BoolVar(&r.NoQuality, "no-quality", false, "do not score the 19 dimensions of quality")
	addJudgingFlags(cmd, &r.Judging)
	flags.Var(positive{&r.MaxRequests, maxCount}, "max-requests", "the most requests to send (default 50)")
	flags.Var(positive{&r.MaxTokens, maxCount}, "max-tokens", "the most input tokens to send (default 1500000, or 30000 a request if that is more)")
	flags.BoolVar(&r.Partial, "partial", false, "over the budget, judge the likeliest candidates and list the rest")
	flags.StringVar(&r.PolicyFrom, "policy-from", "", "take config, rules, attributes and dismissals from the commit `REF`")
	flags.Var(shardFlag{&r.Shard}, "shard", "take one part of a review split N ways; see tracecheck merge")
	c := &r.Collection
	flags.Var(positive{&c.MaxIndexFiles, maxCount}, "index-max-files", "search at most N files for callers")
	flags.Var(positive{&c.MaxIndexBytes, maxCount}, "index-max-bytes", "search at most N bytes for callers")
	flags.Var(positive{&c.IndexTimeoutMs, maxTimeoutMs}, "index-timeout-ms", "stop searching for callers after this long (default 20000)")
	flags.Var(positive{&c.CollectionTimeoutMs, maxTimeoutMs}, "collection-timeout-ms", "fail if collecting takes longer (default 120000)")
}

// readClaims reads the files that --claims names.
func (a *app) readClaims(ctx context.Context, files []string) (tools []checks.Tool, err error) {
	for _, file := range files {
		data, err := a.readInput(ctx, "--claims", file, claims.MaxBytes)
		if err != nil {
			return nil, err
		}
		found, err := claims.Read(file, data)
		if err != nil {
			return nil, err
		}
		tools = append(tools, found...)
	}
	return tools, nil
}

// shardFlag reads "2/4".
type shardFlag struct{ shard *report.Shard }

func (shardFlag) Type() string { return "I/N" }

func (f shardFlag) String() string {
	if f.shard.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", f.shard.Index, f.shard.Count)
}

func (f shardFlag) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	if (positive{&f.shard.Count, report.MaxShards}).Set(count) != nil || (positive{&f.shard.Index, f.shard.Count}).Set(index) != nil {
		return errors.New("want I/N, such as 2/4, with I from 1 to N and N at most 256")
	}
	return nil
}
