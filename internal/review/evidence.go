package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/packets"
)

const maxPlaces = 10

// EvidenceRequest asks what bears on some places in a working tree.
type EvidenceRequest struct {
	Dir string // a folder in the working tree; empty is the current one
	// Places are each PATH:LINE, PATH:START-END, NAME or PATH:NAME, from Dir.
	Places []string
	// IncludeUntracked quotes untracked files besides those that Places name.
	IncludeUntracked bool
}

// Evidence finds the function at each place, and its callers, tests and
// dependencies. It needs no judge and sends nothing. If some places fail, it
// returns the others beside the error.
func (s *Service) Evidence(ctx context.Context, req EvidenceRequest) ([]*report.Evidence, error) {
	if len(req.Places) > maxPlaces {
		return nil, fmt.Errorf("there are %d places, and the limit is %d; name fewer", len(req.Places), maxPlaces)
	}
	w, err := openWorkspace(ctx, cmp.Or(req.Dir, "."), req.IncludeUntracked)
	if err != nil {
		return nil, err
	}
	var all []*report.Evidence
	var failed []error
	for _, place := range req.Places {
		found, err := w.evidenceAt(ctx, place)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if err != nil {
			failed = append(failed, err)
			continue
		}
		for _, path := range w.Redacted() {
			if slices.ContainsFunc(found.Evidence, func(e packets.Evidence) bool { return e.Path == path }) {
				found.Omitted = append(found.Omitted, redactionNote(path))
			}
		}
		if w.dir != w.repo.Root {
			found.Repo = w.repo.Root
		}
		all = append(all, found)
	}
	return secrets.Scrub(all), errors.Join(failed...)
}

// evidenceAt returns redacted evidence whose first item holds the target.
func (w *workspace) evidenceAt(ctx context.Context, text string) (*report.Evidence, error) {
	at, err := w.locate(ctx, text)
	if err != nil {
		return nil, err
	}
	f, err := w.File(at.path)
	if err == nil {
		err = f.PastEnd(at.lines.End)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", text, err)
	}
	quote := strings.Join(f.Clean[at.lines.Start-1:at.lines.End], "\n")
	if n := utf8.RuneCountInString(quote); n > maxQuoteChars {
		return nil, fmt.Errorf("%s: these lines have %d characters, over the limit of %d; name fewer", text, n, maxQuoteChars)
	}
	if !w.listed(at.path) {
		return nil, fmt.Errorf("%s: Git ignores this file, or it belongs to another repository; quote it as an evidence item, or use --repo", text)
	}
	found, err := w.Index.Evidence(ctx, at.path, at.lines)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", text, err)
	}
	evidence := w.Quote(found.Evidence)
	if len(evidence) == 0 || evidence[0].ID != found.Evidence[0].ID {
		return nil, fmt.Errorf("%s: the file changed while it was read; try again", text)
	}
	if shown := evidence[0].Range(); !shown.Contains(at.lines.Start) || !shown.Contains(at.lines.End) {
		return nil, fmt.Errorf("%s: these lines do not fit in one excerpt; name fewer", text)
	}
	// A quote cannot be empty, so an empty line takes a neighbour with it.
	if quote == "" {
		shown := evidence[0].Range()
		if at.lines.End < shown.End {
			at.lines.End++
		} else {
			at.lines.Start = max(at.lines.Start-1, shown.Start)
		}
		quote = strings.Join(f.Clean[at.lines.Start-1:at.lines.End], "\n")
	}
	return &report.Evidence{
		Target:   report.Target{EvidenceID: evidence[0].ID, Start: at.lines.Start, End: at.lines.End, Quote: quote},
		Evidence: evidence,
		Omitted:  append([]string{}, found.Omitted...),

		MoreCallers: found.MoreCallers,
	}, nil
}

// locate finds the lines that a location or a symbol's name stands for.
func (w *workspace) locate(ctx context.Context, text string) (at location, err error) {
	readings, err := parseLocation(text)
	if err == nil {
		at, err = w.firstFile(readings)
	} else if path, name, ok := cutSymbol(text); ok {
		at, err = w.locateSymbol(ctx, path, name)
	} else {
		return at, err
	}
	if err != nil {
		return at, fmt.Errorf("%s: %w", text, err)
	}
	return at, nil
}

// firstFile takes the first reading that names a file: from w.dir, or else from
// the repository's root, as a review prints it.
func (w *workspace) firstFile(readings []location) (at location, err error) {
	for _, reading := range readings {
		if filepath.IsLocal(reading.path) {
			readings = append(readings, location{filepath.Join(w.repo.Root, reading.path), reading.lines})
		}
	}
	for _, at = range readings {
		if at.path, err = w.resolve(at.path, w.repo.Root); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return at, err
}
