// Package assess judges code on 19 dimensions of quality, and compares two
// such evaluations.
//
// Each dimension gets four questions: is it relevant, is enough shown, how
// good is it, and what is the main concern. A dimension is scored only when
// the first two pass their gates. Earlier results never reach the judge.
package assess

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/judge"
)

// Input is the material to assess. It is sent as it is, so secrets must
// already be redacted.
type Input struct {
	Task              string `json:"task,omitempty"`
	Diff              string `json:"diff,omitempty"`
	Files             []File `json:"files,omitempty"`
	RepositoryContext string `json:"repositoryContext,omitempty"`
	// Scope names the work, so that later evaluations of it can be compared. It
	// is not sent, and defaults to a hash of the task and the paths.
	Scope string `json:"scope,omitempty"`
}

// File is a file, or excerpts of one.
type File struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// Options configures [Run] and [Estimate].
type Options struct {
	Cache judge.Cache // nil: always ask
}

// Run assesses the input. It fails with [judge.ErrTooLong] if that does not fit
// one request: scores of parts cannot be combined.
func Run(ctx context.Context, j judge.Judge, in Input, options Options) (Evaluation, error) {
	if in.blank() {
		return Evaluation{}, errors.New("nothing to assess: give a task, a diff, a repositoryContext or a file that is not blank")
	}
	request, key := in.request(), in.cacheKey(j.Info())
	reply, cached := options.lookUp(key, request)
	if !cached {
		var err error
		if reply, err = j.Ask(ctx, request); err != nil {
			return Evaluation{}, err
		}
		if !answers(reply, request) {
			return Evaluation{}, fmt.Errorf("%w: a quality question has no answer", judge.ErrInvalidReply)
		}
		if options.Cache != nil && !reply.Truncated {
			options.Cache.Put(key, reply)
		}
	}

	e := Evaluation{
		SchemaVersion: 1, RubricVersion: rubricVersion, Model: reply.Model,
		Scope: cmp.Or(in.Scope, in.defaultScope()), Snapshot: digest.Of(request.State),
		Metrics: Metrics{}, Warnings: []string{}, Usage: reply.Usage, Cached: cached,
	}
	gates := judge.GatesFor(j.Info())
	for _, d := range rubric {
		e.Metrics[d.Key] = d.metric(reply, gates)
	}
	e.Priorities = priorities(e.Metrics)
	e.clearComparison()
	if reply.Truncated {
		e.Warnings = append(e.Warnings, "The judge cut the material to fit its context, so nothing was scored. Send less, or give the model a larger context.")
	}
	return e, nil
}

// Estimate returns what [Run] would send: nothing for blank or cached input.
func Estimate(info judge.Info, in Input, options Options) (requests, tokens, size int) {
	request := in.request()
	if in.blank() {
		return 0, 0, 0
	}
	if options.Cache != nil { // the key costs as much as the estimate
		if _, cached := options.lookUp(in.cacheKey(info), request); cached {
			return 0, 0, 0
		}
	}
	// A /v1/systemone server takes 64 questions at most, so it gets two halves.
	perRequest := len(request.Questions) / 2
	if info.Name == "chat" {
		perRequest = len(request.Questions)
	}
	for part := range slices.Chunk(request.Questions, perRequest) {
		t, s := judge.Estimate(judge.Request{State: request.State, Questions: part})
		requests, tokens, size = requests+1, tokens+t, size+s
	}
	return requests, tokens, size
}

func (in Input) request() judge.Request {
	in.Scope = ""
	return judge.Request{State: in, Questions: questions()}
}

func (in Input) blank() bool {
	return strings.TrimSpace(in.Task+in.Diff+in.RepositoryContext) == "" &&
		!slices.ContainsFunc(in.Files, func(f File) bool { return strings.TrimSpace(f.Content) != "" })
}

func (in Input) defaultScope() string {
	paths := []string{}
	for _, f := range in.Files {
		paths = append(paths, f.Path)
	}
	slices.Sort(paths)
	return digest.Of(struct {
		Task  string   `json:"task,omitempty"`
		Paths []string `json:"paths"`
	}{in.Task, paths})
}

// cacheKey covers the judge and all that is sent, less blank lines, line
// endings and a diff's line numbers, so that moved code costs nothing.
func (in Input) cacheKey(info judge.Info) string {
	var diff strings.Builder
	for line := range strings.Lines(in.Diff) {
		if strings.HasPrefix(line, "@@ -") {
			line = "@@\n"
		}
		diff.WriteString(line)
	}
	in.Diff, in.Files = withoutBlankLines(diff.String()), slices.Clone(in.Files)
	for i, f := range in.Files {
		in.Files[i].Content = withoutBlankLines(f.Content)
	}
	return digest.Of([]any{"quality", info.Endpoint, info.Model, info.Method, in.request()})
}

func withoutBlankLines(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			kept.WriteString(strings.TrimRight(line, "\r\n") + "\n")
		}
	}
	return kept.String()
}

func (o Options) lookUp(key string, request judge.Request) (judge.Reply, bool) {
	if o.Cache == nil {
		return judge.Reply{}, false
	}
	reply, ok := o.Cache.Get(key)
	reply.Usage = judge.Usage{}
	return reply, ok && answers(reply, request)
}

// answers reports whether a reply has every number that a metric reads, which
// a damaged cache or somebody else's Judge might not.
func answers(reply judge.Reply, request judge.Request) bool {
	return !slices.ContainsFunc(request.Questions, func(q judge.Question) bool {
		a := reply.Answers[q.ID]
		if q.Type == judge.TypeNoul {
			return a.Noul == nil
		}
		return a.Confidence == nil || q.Type == judge.TypeScore && a.Score == nil
	})
}
