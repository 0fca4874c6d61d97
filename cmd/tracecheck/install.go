package main

import (
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/install"
	"github.com/tracecheck/tracecheck/internal/render"
)

type installOptions struct {
	client, repo string
	dryRun       bool
	hook         install.Hook
}

func newInstallCommand(a *app) *cobra.Command {
	var o installOptions
	clients := install.Clients()
	cmd := &cobra.Command{
		Use:   "install " + strings.Join(clients, "|"),
		Short: "Give an agent the review tools and the skill, in this project",
		Long: `Install writes the skill and an MCP server entry where the agent looks for them
in this repository. The entry names the judge's variables and holds no key, so
the files can be committed.

The rest of the config file is kept, and so is an entry that already runs
tracecheck. Run it again after an upgrade to renew the skill; a file of it that
you have edited is kept.

With --hook, a review also runs at the end of each of the agent's turns, beside
any hooks of your own. --no-hook takes that hook out, and does nothing else.`,
		Example:   "  tracecheck install claude --hook\n  tracecheck install codex --dry-run",
		ValidArgs: clients,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("name one client: %s", strings.Join(clients, ", "))
			}
			o.client = args[0]
			return runInstall(cmd.Context(), a, o)
		},
	}
	cmd.Flags().StringVar(&o.repo, "repo", ".", "any `DIR` in the repository")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "show what would be written, and write nothing")
	cmd.Flags().BoolFunc("hook", "also review at the end of each turn (claude, codex, cursor, gemini)", func(value string) error {
		on, err := strconv.ParseBool(value)
		if o.hook = install.RemoveHook; on {
			o.hook = install.AddHook
		}
		return err
	})
	addNegation(cmd.Flags(), "hook", "take that hook out again")
	return cmd
}

func runInstall(ctx context.Context, a *app, o installOptions) error {
	repo, err := collect.Open(ctx, o.repo)
	if err != nil {
		return err
	}
	in, err := install.Plan(repo.Root, o.client, o.hook)
	if err != nil {
		return err
	}
	last := in.Next + "\n"
	if o.dryRun {
		if last = "Nothing was written.\n"; in.Entry != "" {
			last = "Nothing was written. A new entry reads:\n\n" + in.Entry
		}
	} else if err := in.Write(); err != nil {
		return err
	}
	if _, err := exec.LookPath("tracecheck"); err != nil && o.hook != install.RemoveHook {
		a.warn("tracecheck is not on PATH, so the agent cannot start it; add its folder to PATH, or put its full path in the entry")
	}
	for _, path := range in.Edited {
		a.warn(path + " has been edited, so it is kept; to renew it, delete it and run this again")
	}
	text := "In " + render.Line(repo.Root) + ":\n"
	for _, f := range in.Files {
		text += fmt.Sprintf("  %-6s  %s\n", f.Action, f.Path)
	}
	return a.print(text + "\n" + last)
}
