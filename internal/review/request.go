package review

import (
	"cmp"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/tracecheck/tracecheck/assess"
	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/config"
	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

const (
	defaultMaxRequests       = 50
	defaultIndexTimeout      = 20 * time.Second
	defaultCollectionTimeout = 2 * time.Minute
	defaultReviewTimeout     = 5 * time.Minute
	// maxContextBytes bounds the task and the context, which every request repeats.
	maxContextBytes = 16_000
)

// Scope says which change to look at, and how. A zero field is left to the
// repository's configuration, and then to its default.
type Scope struct {
	Repo               string
	Base, Head, Commit string
	Staged             bool
	Paths              []string
	// Exclude holds globs to exclude beside those of the configuration.
	Exclude []string
	// IncludeUntracked is nil until the user has chosen.
	IncludeUntracked   *bool
	Task, Context      string
	Collection         Collection
	PolicyFrom         string
	Checks, SkipChecks []string
	// FailOnChecks lists the checks whose leads fail the review.
	FailOnChecks []string
	// Tools holds what other programs have reported.
	Tools []checks.Tool
	Shard report.Shard
}

// Collection bounds the work of collecting a change and finding its callers.
type Collection struct {
	MaxIndexFiles       int `json:"maxIndexFiles,omitempty"`
	MaxIndexBytes       int `json:"maxIndexBytes,omitempty"`
	IndexTimeoutMs      int `json:"indexTimeoutMs,omitempty"`
	CollectionTimeoutMs int `json:"collectionTimeoutMs,omitempty"`
}

// Request asks for a preview or a review.
type Request struct {
	Scope
	Judging
	// MaxRequests and MaxTokens bound the proposer, the judge and quality together.
	MaxRequests     int
	MaxTokens       int
	ReviewTimeoutMs int
	// Partial judges what fits in the budget instead of sending nothing.
	Partial   bool
	NoQuality bool
	// Previous is an earlier evaluation to compare quality with.
	Previous *assess.Evaluation
	// Progress, if set, hears of each phase and each finished request, from
	// any goroutine.
	Progress func(Progress)
}

// Progress is one step of a review. Total is 0 until requests are planned.
type Progress struct {
	Message     string
	Done, Total int
	// Lasting says that the message should stay in view.
	Lasting bool
}

func (r Request) tell(p Progress) {
	if r.Progress != nil {
		r.Progress(secrets.Scrub(p))
	}
}

func (r Request) announce(message string, lasting bool) {
	r.tell(Progress{Message: message, Lasting: lasting})
}

// configured fills what the user left unset from the repository's file, and
// says in notes where that steers the review.
func (r Request) configured(file config.File) (_ Request, notes []string, err error) {
	for _, field := range []struct {
		name, fromFile string
		value          *string
	}{{"task", file.Task, &r.Task}, {"context", file.RepositoryContext, &r.Context}} {
		fromFile := *field.value == "" && field.fromFile != ""
		text := cmp.Or(*field.value, field.fromFile)
		if len(text) > maxContextBytes {
			return r, nil, fmt.Errorf("the %s has %d bytes, and the limit is %d; shorten it", field.name, len(text), maxContextBytes)
		}
		if !utf8.ValidString(text) {
			return r, nil, fmt.Errorf("the %s is not UTF-8 (it may be Latin-1); set the terminal or the script that gave it to UTF-8", field.name)
		}
		clean := secrets.Screen(text)
		if *field.value = clean.String(); fromFile {
			notes = append(notes, fmt.Sprintf("The %s comes from %s: %s", field.name, config.Name, clean))
		}
		if clean.Redacted() {
			notes = append(notes, fmt.Sprintf("What looks like a secret was redacted in the %s.", field.name))
		}
	}
	r.MaxRequests = cmp.Or(r.MaxRequests, file.MaxRequests, defaultMaxRequests)
	r.ReviewTimeoutMs = cmp.Or(r.ReviewTimeoutMs, file.ReviewTimeoutMs)
	c := &r.Collection
	c.MaxIndexFiles = cmp.Or(c.MaxIndexFiles, file.Collection.MaxIndexFiles)
	c.MaxIndexBytes = cmp.Or(c.MaxIndexBytes, file.Collection.MaxIndexBytes)
	c.IndexTimeoutMs = cmp.Or(c.IndexTimeoutMs, file.Collection.IndexTimeoutMs)
	c.CollectionTimeoutMs = cmp.Or(c.CollectionTimeoutMs, file.Collection.CollectionTimeoutMs)
	return r, notes, nil
}

func (s Scope) untracked() bool { return s.IncludeUntracked != nil && *s.IncludeUntracked }

func (s Scope) collectOptions(exclude []string) collect.Options {
	return collect.Options{
		Base: s.Base, Head: s.Head, Commit: s.Commit, Staged: s.Staged, IncludeUntracked: s.untracked(),
		Paths: s.Paths, Exclude: slices.Concat(exclude, s.Exclude), PolicyFrom: s.PolicyFrom,
		ExcludedBefore: func(baseline collect.Policy) []string { return slices.Concat(config.Excluded(baseline), s.Exclude) },
	}
}

// finder searches and quotes the revision under review.
func (s Scope) finder(change *collect.Change, parses *syntax.Cache) *evidence.Finder {
	index := xref.New(change.After, parses, xref.Options{
		MaxFiles: s.Collection.MaxIndexFiles, MaxBytes: s.Collection.MaxIndexBytes, Sendable: change.Sendable,
		Deadline: cmp.Or(millis(s.Collection.IndexTimeoutMs), defaultIndexTimeout),
	})
	return &evidence.Finder{Files: evidence.OfChange(change), Index: index, Parses: parses}
}

func millis(n int) time.Duration { return time.Duration(n) * time.Millisecond }
