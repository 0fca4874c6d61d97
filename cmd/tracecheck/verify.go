package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracecheck/tracecheck/internal/hypothesis"
	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/review"
)

// maxVerifyInput has room for twenty full claims and their JSON escapes.
const maxVerifyInput = 8 << 20

type verifyOptions struct {
	request                 review.VerifyRequest
	claim                   hypothesis.ClaimInput
	input, out, format      string
	json, dryRun, untracked bool
}

func newVerifyCommand(a *app) *cobra.Command {
	var o verifyOptions
	cmd := &cobra.Command{
		Use:   "verify {PATH:LINE[-LINE] --claim TEXT | --input FILE}",
		Short: "Put one claim about the code, with its evidence, to the judge",
		Long: `Verify asks the judge whether one suspected defect holds up. Given a location,
it finds the function, its callers and its tests, and goes back for more if the
judge cannot decide. --input takes that as JSON {hypothesis, contract, at}, or
evidence that you chose, or {claims: [...]} for up to 20 claims.

It exits 1 if a claim is supported, 3 if one is undecided or there is no judge,
and 0 if every claim is rejected.`,
		Example: `  tracecheck verify src/rate.py:12 --claim "total can be 0" --contract "An empty sample has rate 0."
  tracecheck verify --input claim.json --repo . --dry-run`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return errors.New("verify takes one location; put the claim in quotes, after --claim")
			}
			o.claim.At = strings.Join(args, "")
			return runVerify(cmd.Context(), a, o)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.claim.Hypothesis, "claim", "", "the suspected defect, as `TEXT`: its trigger and the wrong result")
	flags.StringVar(&o.claim.Contract, "contract", "", "the intended behaviour, as `TEXT`")
	flags.StringVar(&o.request.Base, "base", "", "show the judge what has changed since `REF` (default HEAD)")
	flags.StringVar(&o.input, "input", "", "read claims from a JSON `FILE`, or - for stdin")
	flags.StringVar(&o.request.Repo, "repo", "", "check evidence against the files in this `FOLDER`; replaces the input's repo")
	flags.StringVar(&o.out, "out", "", "also save the result as JSON in `FILE`")
	flags.BoolVar(&o.untracked, "include-untracked", false, "also send evidence found in untracked files")
	flags.BoolVar(&o.dryRun, "dry-run", false, "print what would be sent, and send nothing")
	flags.BoolVar(&o.json, "json", false, "the same as --format json")
	flags.Var(positive{&o.request.MaxRequests, maxCount}, "max-requests", "the most requests for all claims and rounds (default 3 for each claim)")
	addOneOf(cmd, &o.format, "format", "what to print (default text for --claim on a terminal, else json)", "text", "json")
	addJudgingFlags(cmd, &o.request.Judging)
	return cmd
}

func runVerify(ctx context.Context, a *app, o verifyOptions) (err error) {
	if o.request.Input, err = o.read(ctx, a); err != nil {
		return err
	}
	o.request.Input.IncludeUntracked = o.request.Input.IncludeUntracked || o.untracked
	if err := checkOutput("--out", o.out, savedVerification); err != nil {
		return err
	}
	if o.dryRun {
		dry, err := a.service().VerifyDryRun(ctx, o.request)
		if err != nil {
			return err
		}
		return errors.Join(a.printJSON(dry), saveJSON("--out", o.out, dry))
	}
	all, err := a.service().Verify(ctx, o.request)
	if err != nil {
		return err
	}

	var document any = all
	if o.request.Input.Claims == nil {
		document = all.Verifications[0]
	}
	if !o.json && (o.format == "text" || o.format == "" && o.input == "" && a.terminal()) {
		var texts []string
		for _, v := range all.Verifications {
			texts = append(texts, render.VerificationText(v, a.style()))
		}
		err = a.print(strings.Join(texts, "\n"))
	} else {
		err = a.printJSON(document)
	}
	if err := errors.Join(err, saveJSON("--out", o.out, document)); err != nil {
		return err
	}
	return exitWith(map[report.Status]int{report.NeedsAttention: exitFindings, report.Inconclusive: exitInconclusive}[all.Status()])
}

// read takes the input from the flags or from --input.
func (o verifyOptions) read(ctx context.Context, a *app) (in hypothesis.Input, err error) {
	switch {
	case o.input == "" && (o.claim.At == "" || o.claim.Hypothesis == ""):
		return in, errors.New("verify needs PATH:LINE with --claim TEXT, or --input FILE; see tracecheck verify --help")
	case o.input == "":
		return hypothesis.Input{ClaimInput: o.claim}, nil
	case o.claim.At+o.claim.Hypothesis+o.claim.Contract != "":
		return in, errors.New("--input holds the whole claim; give no location, --claim or --contract with it")
	}
	data, err := a.readInput(ctx, "--input", o.input, maxVerifyInput)
	if err != nil {
		return in, err
	}
	name := o.input
	if name == "-" {
		name = "the input"
	}
	err = hypothesis.Schema.Decode(name, data, &in)
	return in, err
}
