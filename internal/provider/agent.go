package provider

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tracecheck/tracecheck/internal/tasks"
)

// NestedVariable is set for an agent that Tracecheck started, so that
// Tracecheck's own hook does nothing there.
const NestedVariable = "TRACECHECK_NESTED"

// ErrUnconfined means that an agent's CLI cannot be kept from reading files
// and running tools. Nothing more is sent to it.
var ErrUnconfined = errors.New("the agent cannot be confined")

// cli is an agent's command line, used as a model and nothing more.
type cli struct {
	name, program string
	// vendor is whom it sends code to, unless the user has set it otherwise.
	vendor string
	// own holds the prefixes of the variables that it signs in with.
	own []string
	// prepare writes what the run needs, and sets its arguments and variables.
	prepare func(*run, Prompt) error
	// read parses the output. A failure that the agent reports is a *rejection.
	read func(stdout []byte) (reply, error)
}

// clis is in the order that [Suggest] prefers.
var clis = []cli{
	{"claude", "claude", "Anthropic", []string{"ANTHROPIC_", "CLAUDE_"}, prepareClaude, readClaude},
	{"codex", "codex", "OpenAI", []string{"OPENAI_", "CODEX_"}, prepareCodex, readCodex},
	{"gemini-cli", "gemini", "Google", []string{"GEMINI_", "GOOGLE_"}, prepareGemini, readGemini},
}

// agent is a [Chat] that starts a cli for each prompt.
type agent struct {
	cli
	Endpoint
	gate
	path    string
	env     Env
	environ func() []string
}

func (c cli) selectChat(e Endpoint, env Env) (Chat, error) {
	path := env.lookPath(c.program)
	if path == "" {
		return nil, fmt.Errorf("the %s proposer needs the program %s, which is not on PATH; install it and sign in", c.name, c.program)
	}
	// On Windows the program may be a batch file, whose arguments a shell reads.
	if !regexp.MustCompile(`^[\w.:/@\[\]-]*$`).MatchString(e.Model) {
		return nil, fmt.Errorf("%.40q is not a model's name; check --proposer and %s", e.Model, e.Variables.Model)
	}
	// The agent's name stands for whichever model it is set to use.
	e.Model = cmp.Or(e.Model, c.name)
	e.Limits = hostedLimits
	e.Timeout, e.Concurrency = 5*time.Minute, 2
	if err := e.read(env, e.Variables); err != nil {
		return nil, err
	}
	return &agent{cli: c, Endpoint: e, gate: gate{slots: make(chan struct{}, e.Concurrency)}, path: path, env: env, environ: os.Environ}, nil
}

// lookPath skips relative folders, which would be in the reviewed repository.
func (env Env) lookPath(program string) string {
	for _, dir := range filepath.SplitList(env("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return ""
}

// Info implements [Chat].
func (a *agent) Info() Info {
	return Info{
		Name: a.name, Model: a.Model, Endpoint: a.program,
		Destination: fmt.Sprintf("your %s CLI, and on to %s or the service that you have set it to use", a.program, a.vendor),
		TokenBudget: a.TokenBudget, Concurrency: a.Concurrency, Timeout: a.Timeout,
	}
}

// Complete implements [Chat].
func (a *agent) Complete(ctx context.Context, p Prompt) (c Completion, err error) {
	p = p.defused()
	if err := a.Fits(p.Tokens()); err != nil {
		return c, err
	}
	release, err := a.Acquire(ctx)
	if err != nil {
		return c, err
	}
	defer release()
	if err := a.pass(ctx); err != nil {
		return c, err
	}
	defer func(began time.Time) { a.settle(began, err) }(time.Now())

	scratch, err := os.MkdirTemp("", "tracecheck-agent-")
	if err != nil {
		return c, fmt.Errorf("cannot make a folder for %s: %w", a.program, err)
	}
	defer os.RemoveAll(scratch)
	// The first words are ours, so that none is taken for a command.
	r := &run{env: a.env, scratch: scratch, stdin: "Input:\n\n" + p.User.String()}
	if err := a.prepare(r, p); cmp.Or(err, r.err) != nil {
		return c, fmt.Errorf("cannot set up %s: %w", a.program, cmp.Or(err, r.err))
	}
	if a.Model != a.name {
		r.args = append(r.args, "--model", a.Model)
	}
	stdout, stderr, exit := a.start(ctx, r)
	if _, ended := errors.AsType[*exec.ExitError](exit); exit != nil && !ended {
		return c, exit
	}
	answer, err := a.read(stdout)
	if err != nil || exit != nil {
		if answer.input > 0 {
			c.Usage = answer.usage(p, rates{})
		}
		return c, a.explainExit(err, exit, stderr)
	}
	return answer.completion(p, &a.Endpoint, rates{})
}

// start runs the program in an empty folder, and waits for it.
func (a *agent) start(ctx context.Context, r *run) (stdout, stderr []byte, err error) {
	late := fmt.Errorf("%s did not answer within %s; raise %s to wait longer", a.program, a.Timeout, a.Variables.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, a.Timeout, late)
	defer cancel()

	// Agents look for instructions in the folders above, as far as a repository's root.
	r.folder(".git")
	cmd := exec.CommandContext(ctx, a.path, r.args...)
	if cmd.Dir = r.folder("empty"); r.err != nil {
		return nil, nil, fmt.Errorf("cannot set up %s: %w", a.program, r.err)
	}
	cmd.Env = append(a.inherited(r), NestedVariable+"=1", "NO_COLOR=1", "PWD="+cmd.Dir)
	cmd.Env = append(cmd.Env, r.variables...)
	var out, said bounded
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(r.stdin), &out, &said
	cmd.WaitDelay = 2 * time.Second
	defer tasks.EndWithChildren(cmd)()
	err = cmd.Run()
	switch _, ended := errors.AsType[*exec.ExitError](err); {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case out.over:
		err = fail(ErrMalformed, "the proposer's reply is malformed: %s wrote over %d bytes", a.program, MaxReplyBytes)
	case errors.Is(err, exec.ErrWaitDelay):
		err = nil // it ended well, and a child of it holds the pipe
	case err != nil && !ended:
		err = fmt.Errorf("cannot run %s: %w", a.program, err)
	}
	return out.data, said.data, err
}

// explainExit words a run that gave no answer. It quotes no output, which can
// echo the code.
func (a *agent) explainExit(err, exit error, stderr []byte) error {
	said, status := words(bytes.ToLower(stderr)), 0
	reported, isReported := errors.AsType[*rejection](err)
	if isReported {
		said, status = reported.said, reported.status
	}
	switch {
	case errors.Is(err, ErrUnconfined):
		return fail(err, "%s used a tool although every tool was turned off, so it is not used again; choose another proposer", a.program)
	case !isReported && exit != nil && said.has("unknown option", "unknown argument", "unexpected argument", "unknown feature", "unrecognized", "unknown configuration"):
		return fail(ErrUnconfined, "this version of %s lacks an option that keeps it from reading files and running tools, so it was not used; "+
			"update it, or choose another proposer", a.program)
	case status == 401, said.badKey(), said.has("not logged in", "/login", "401 unauthorized", "auth method", "authenticat", "sign in again"):
		return fail(ErrUnauthorized, "%s is not signed in, or its key was refused; run %[1]s by itself and sign in", a.program)
	case status == 402, said.noCredit(), said.has("usage limit", "hit your limit", "daily quota", "quota exceeded"):
		return fail(ErrNoCredit, "the account behind %s is out of credit or at its usage limit; wait, or choose another proposer", a.program)
	case status == 429, said.has("429 too many", "rate limit", "resource_exhausted"):
		return fmt.Errorf("the service behind %s is limiting the rate of requests; try later, or lower %s", a.program, a.Variables.Concurrency)
	case said.has("output token maximum", "max_output_tokens"):
		return fail(ErrCut, "the proposer's reply was cut off before its end; lower %s so that a request asks for less", a.Variables.Budget)
	case status == 413, said.tooLong():
		return fail(ErrTooLong, "the evidence is too long for %s; send less, or set %s to what its model takes", a.program, a.Variables.Budget)
	case status == 404, said.noModel():
		return fmt.Errorf("%s cannot use the model %q; name another with --proposer %s:MODEL", a.program, a.Model, a.name)
	case errors.Is(err, ErrEmpty) && exit == nil:
		return fail(ErrEmpty, "the proposer's reply is empty: %s ended without an answer", a.program)
	case exit == nil && !isReported, said.has("structured_output"):
		return fail(ErrMalformed, "the proposer's reply is malformed: %s did not give the JSON that was asked for", a.program)
	}
	return fmt.Errorf("%s failed (%w); run it by itself to see whether it works", a.program, cmp.Or(exit, errors.New("it reported an error")))
}

// reported is a failure that an agent tells of in its output.
func reported(status int, text string) error {
	return &rejection{errors.New("the agent reported a failure"), status, words(strings.ToLower(text))}
}

// bounded keeps the first [MaxReplyBytes] of a stream.
type bounded struct {
	data []byte
	over bool
}

func (b *bounded) Write(p []byte) (int, error) {
	room := MaxReplyBytes - len(b.data)
	b.data, b.over = append(b.data, p[:min(len(p), room)]...), b.over || len(p) > room
	return len(p), nil
}

// unreadable is the failure of output that is not in the agent's format.
func unreadable(stdout []byte) error {
	if len(bytes.TrimSpace(stdout)) == 0 {
		return ErrEmpty
	}
	return ErrMalformed
}

// busiest returns the model that wrote most, as an agent may call a small one too.
func busiest[U any](models map[string]U, written func(U) int) string {
	if len(models) == 0 {
		return ""
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(models)), func(a, b string) int { return cmp.Compare(written(models[a]), written(models[b])) })
}
