// Package config reads .tracecheck.json. The file belongs to the repository
// under review and is not trusted: it may supply context and tighten limits,
// but never raise one, name an endpoint or hold a credential.
package config

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/glob"
	"github.com/tracecheck/tracecheck/internal/schema"
)

// Name is the file's path from the repository's top level.
const Name = ".tracecheck.json"

const maxBytes = 64000

//go:embed schema.json
var source []byte

var fileSchema = schema.New(source)

// File holds the settings. A zero field is unset.
type File struct {
	Task               string     `json:"task,omitempty"`
	RepositoryContext  string     `json:"repositoryContext,omitempty"`
	Model              string     `json:"model,omitempty"`
	Exclude            []string   `json:"exclude,omitempty"`
	Collection         Collection `json:"collection,omitzero"`
	ReviewTimeoutMs    int        `json:"reviewTimeoutMs,omitempty"`
	RequestTimeoutMs   int        `json:"requestTimeoutMs,omitempty"`
	RequestConcurrency int        `json:"requestConcurrency,omitempty"`
	MaxRequests        int        `json:"maxRequests,omitempty"`
}

// Collection bounds the gathering of a change and its evidence.
type Collection struct {
	MaxIndexFiles       int `json:"maxIndexFiles,omitempty"`
	MaxIndexBytes       int `json:"maxIndexBytes,omitempty"`
	IndexTimeoutMs      int `json:"indexTimeoutMs,omitempty"`
	CollectionTimeoutMs int `json:"collectionTimeoutMs,omitempty"`
}

// Load returns the zero File when the repository has none.
func Load(policy collect.Policy) (File, error) {
	data, err := policy.ReadFile(Name, maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return File{}, nil
	}
	if err != nil {
		return File{}, fmt.Errorf("%w; it must be a regular file of at most %d bytes", err, maxBytes)
	}
	return parse(data)
}

// Excluded returns the globs of a revision's file. One that is not valid has none.
func Excluded(policy collect.Policy) []string {
	file, _ := Load(policy)
	return file.Exclude
}

func parse(data []byte) (File, error) {
	data, err := schema.Text(Name, data)
	if err != nil {
		return File{}, err
	}
	if data, err = plainJSON(data); err != nil {
		return File{}, err
	}
	// Credentials come first, since the schema's messages repeat unknown keys.
	if problems := screen(data); len(problems) > 0 {
		return File{}, &schema.Error{What: Name, Problems: problems}
	}
	var file File
	if err := fileSchema.Decode(Name, data, &file); err != nil {
		if invalid, ok := errors.AsType[*schema.Error](err); ok {
			explain(invalid.Problems)
		}
		return File{}, err
	}
	if problems := file.normalise(); len(problems) > 0 {
		return File{}, &schema.Error{What: Name, Problems: problems}
	}
	return file, nil
}

// plainJSON blanks out comments and trailing commas, and moves no line.
func plainJSON(data []byte) ([]byte, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return data, nil // the schema says what to write
	}
	plain, err := hujson.Standardize(append(data, '\n')) // a comment needs its line end
	if err == nil {
		return plain, nil
	}
	// The library's message is left out, since it quotes the file.
	var line int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line)
	return nil, &schema.Error{What: Name, Problems: []schema.Problem{{
		Field:   fmt.Sprintf("line %d", min(line, 1+bytes.Count(bytes.TrimSpace(data), []byte("\n")))),
		Message: `is not JSON; use double quotes, commas between items, and \\ for a backslash`,
	}}}
}

// explain adds the remedy to each attempt to loosen a setting.
func explain(problems []schema.Problem) {
	overrides := map[string]string{
		"base":                           "--base",
		"includeUntracked":               "--include-untracked",
		"maxRequests":                    "--max-requests",
		"reviewTimeoutMs":                "--review-timeout-ms",
		"requestTimeoutMs":               "JEV_TIMEOUT_MS",
		"requestConcurrency":             "JEV_CONCURRENCY",
		"collection.indexTimeoutMs":      "--index-timeout-ms",
		"collection.collectionTimeoutMs": "--collection-timeout-ms",
	}
	for i, p := range problems {
		loosens := strings.HasPrefix(p.Message, "must be <=") || p.Field == "base" || p.Field == "includeUntracked"
		if override := overrides[p.Field]; override != "" && loosens {
			problems[i].Message += "; this file can only tighten a review, so use " + override
		} else if p.Field == "version" && loosens {
			problems[i].Message += "; a later format needs a later Tracecheck"
		}
	}
}

// normalise trims the text and gives globs forward slashes.
func (f *File) normalise() (problems []schema.Problem) {
	trim := func(field string, text *string) {
		if *text == "" {
			return
		}
		if *text = strings.TrimSpace(strings.ReplaceAll(*text, "\r\n", "\n")); *text == "" {
			problems = append(problems, schema.Problem{Field: field, Message: "is blank; fill it in or remove it"})
		}
	}
	trim("task", &f.Task)
	trim("repositoryContext", &f.RepositoryContext)
	trim("model", &f.Model)
	for i := range f.Exclude {
		field := fmt.Sprintf("exclude[%d]", i)
		fail := func(message string) { problems = append(problems, schema.Problem{Field: field, Message: message}) }
		if strings.ContainsAny(f.Exclude[i], "\b\f\n\r\t") {
			fail(`holds a control character, since JSON reads \b, \f, \n, \r and \t as one; separate folders with /`)
		}
		trim(field, &f.Exclude[i])
		pattern := strings.ReplaceAll(f.Exclude[i], `\`, "/")
		switch f.Exclude[i] = pattern; {
		case strings.HasPrefix(pattern, "!"):
			fail("cannot start with !; list only what to exclude")
		case strings.Contains("/"+pattern+"/", "/../") || strings.Index(pattern, ":/") == 1:
			fail("must be relative to the repository's top level")
		default:
			if err := glob.Check(pattern); err != nil {
				fail(err.Error())
			}
		}
	}
	return problems
}
