package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracecheck/tracecheck/internal/provider"
	"github.com/tracecheck/tracecheck/internal/review"
)

// allowFlagsFirst lets a command's flags come before its name. The root only has
// to know which of them take a value, since the command then parses them all.
func allowFlagsFirst(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if root.Flags().Lookup(f.Name) == nil {
				root.Flags().StringP(f.Name, f.Shorthand, "", "")
				inert := root.Flags().Lookup(f.Name)
				inert.NoOptDefVal, inert.Hidden = f.NoOptDefVal, true
			}
		})
	}
}

// explainFlagError says where to look, and which commands take a flag that cmd does not.
func explainFlagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		name := unknown.GetSpecifiedName()
		if takers := commandsWith(cmd.Root(), name); takers != nil {
			err = fmt.Errorf("%s does not take --%s, which is for %s; leave it out", cmd.Name(), name, strings.Join(takers, ", "))
		}
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

func commandsWith(parent *cobra.Command, flag string) (names []string) {
	for _, cmd := range parent.Commands() {
		if cmd.Flags().Lookup(flag) != nil {
			names = append(names, strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()+" "))
		}
		names = append(names, commandsWith(cmd, flag)...)
	}
	return names
}

// acceptSwitchForms gives the commands of Tracecheck 0.4.0 the switches that its
// users type: a --no- form of each, and those that ask for what a command does anyway.
func acceptSwitchForms(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		if !slices.Contains([]string{"preview", "review", "verify", "assess", "compare", "mcp"}, cmd.Name()) {
			continue
		}
		flags := cmd.Flags()
		if cmd.Name() == "compare" {
			flags.Bool("json", true, "")
			flags.Lookup("json").Hidden = true
		}
		if flags.Lookup("quiet") == nil { // it prints no progress
			flags.BoolP("quiet", "q", false, "")
			flags.Lookup("quiet").Hidden = true
		}
		for _, name := range []string{"json", "quiet", "include-untracked", "fail-on-priorities"} {
			if f := flags.Lookup(name); f != nil && f.DefValue != "true" && flags.Lookup("no-"+name) == nil {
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
