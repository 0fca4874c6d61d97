package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracecheck/tracecheck/internal/provider"
	"github.com/tracecheck/tracecheck/internal/review"
)

// Tracecheck 0.4.0 had one flag table for its six commands: a flag could come
// before the command, and one that the command had no use for was ignored.
var (
	sharingCommands = []string{"preview", "review", "verify", "assess", "compare", "mcp"}
	sharedSwitches  = []string{"json", "quiet", "include-untracked", "fail-on-priorities"}
	sharedValues    = []string{
		"repo", "base", "task", "context", "index-max-files", "index-max-bytes", "index-timeout-ms",
		"collection-timeout-ms", "review-timeout-ms", "max-requests", "previous", "current", "input", "out", "sarif",
	}
)

// shareFlags gives the root and the sharing commands the rest of that table,
// hidden, with a --no- form for every switch.
func shareFlags(root *cobra.Command) {
	for _, cmd := range append(root.Commands(), root) {
		if cmd != root && !slices.Contains(sharingCommands, cmd.Name()) {
			continue
		}
		flags, hidden := cmd.Flags(), pflag.NewFlagSet("", pflag.ContinueOnError)
		for _, name := range sharedValues {
			hidden.String(name, "", "")
		}
		for _, name := range sharedSwitches {
			short := ""
			if name == "quiet" {
				short = "q"
			}
			hidden.BoolP(name, short, false, "")
		}
		hidden.VisitAll(func(f *pflag.Flag) { f.Hidden = true })
		flags.AddFlagSet(hidden)
		for _, name := range sharedSwitches {
			if flags.Lookup("no-"+name) == nil {
				addNegation(flags, name, "").Hidden = true
			}
		}
	}
}

// addNegation adds --no-NAME, which sets the switch NAME to false.
func addNegation(flags *pflag.FlagSet, name, usage string) *pflag.Flag {
	flags.BoolFunc("no-"+name, usage, func(value string) error {
		on, err := strconv.ParseBool(value)
		if err != nil {
			return err
		}
		return flags.Set(name, strconv.FormatBool(!on))
	})
	return flags.Lookup("no-" + name)
}

// positive is a flag that takes a whole number from 1 to limit. Unset, it is 0.
type positive struct {
	value *int
	limit int
}

const (
	maxCount     = 1<<53 - 1
	maxTimeoutMs = 3_600_000
)

func (p positive) Type() string { return "N" }

func (p positive) String() string { return strconv.Itoa(*p.value) }

func (p positive) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > p.limit || strconv.Itoa(n) != text {
		return fmt.Errorf("want a whole number from 1 to %d", p.limit)
	}
	*p.value = n
	return nil
}

// oneOf is a flag that takes one of a few words, in any letter case.
type oneOf struct {
	value *string
	words []string
}

func (o oneOf) Type() string { return strings.Join(o.words, "|") }

func (o oneOf) String() string { return *o.value }

func (o oneOf) Set(text string) error {
	if text = strings.ToLower(text); !slices.Contains(o.words, text) {
		return fmt.Errorf("want one of %s", strings.Join(o.words, ", "))
	}
	*o.value = text
	return nil
}

// addOneOf adds a [oneOf] flag whose words the shell can complete.
func addOneOf(cmd *cobra.Command, value *string, name, usage string, words ...string) {
	cmd.Flags().Var(oneOf{value, words}, name, usage)
	// It fails only for a flag that is missing or was added twice.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// addJudgingFlags adds the flags of every command that asks a judge.
func addJudgingFlags(cmd *cobra.Command, j *review.Judging) {
	addOneOf(cmd, &j.Judge, "judge", "who decides; static asks for proofs alone (default auto, or TRACECHECK_JUDGE)",
		"auto", "jev", "chat", "static")
	addProposerFlag(cmd, &j.Proposer)
	cmd.Flags().BoolVar(&j.NoCache, "no-cache", false, "ask the models afresh")
	cmd.Flags().BoolVar(&j.NoLog, "no-log", false, "store nothing in the log")
}

func addProposerFlag(cmd *cobra.Command, value *string) {
	names := append(provider.Names(), "none")
	cmd.Flags().StringVar(value, "proposer", "", "the chat model to send code to, as `NAME[:MODEL]`: "+strings.Join(names, ", ")+" (default TRACECHECK_PROPOSER)")
	_ = cmd.RegisterFlagCompletionFunc("proposer", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)) // as in addOneOf
}
