package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/tracecheck/tracecheck/internal/report"
)

const maxQuoteChars = 12000

// EvidenceAt returns redacted evidence whose first item holds the target.
func (w *Workspace) EvidenceAt(ctx context.Context, text string) (*report.Evidence, error) {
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
func (w *Workspace) locate(ctx context.Context, text string) (at location, err error) {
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

// firstFile takes the first reading that names a file: from w.Dir, or else from
// the repository's root, as a review prints it.
func (w *Workspace) firstFile(readings []location) (at location, err error) {
	for _, reading := range readings {
		if filepath.IsLocal(reading.path) {
			readings = append(readings, location{filepath.Join(w.Repo.Root, reading.path), reading.lines})
		}
	}
	for _, at = range readings {
		if at.path, err = w.Resolve(at.path, w.Repo.Root); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return at, err
}
