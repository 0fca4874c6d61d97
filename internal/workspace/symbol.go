package workspace

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// cutSymbol reads NAME or PATH:NAME, where NAME may be qualified and end in "()".
func cutSymbol(text string) (path, name string, ok bool) {
	const word = `[\pL_$][\pL\pN_$]*`
	parts := regexp.MustCompile(`^(?:(.*?[^:]):)??(` + word + `(?:(?:\.|::|#)` + word + `)*)(?:\(\))?$`).FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return "", "", false
	}
	return parts[1], parts[2], true
}

// locateSymbol finds the one declaration of a name, in a typed path if there is one.
func (w *Workspace) locateSymbol(ctx context.Context, typed, name string) (location, error) {
	var file location
	var err error
	if typed != "" {
		if file, err = w.firstFile([]location{{path: typed}}); err != nil {
			return file, err
		}
	} else if _, err := w.firstFile([]location{{path: name}}); err == nil {
		return file, errors.New("it is a file; add a line or a name, as in PATH:12 or PATH:NAME")
	}
	found, complete := w.Index.Declarations(ctx, name, file.path)
	found = slices.DeleteFunc(found, func(d xref.Declaration) bool { return w.excluded(d.Path) })
	// A test's double is seldom what was meant.
	if slices.ContainsFunc(found, func(d xref.Declaration) bool { return !d.Test }) {
		found = slices.DeleteFunc(found, func(d xref.Declaration) bool { return d.Test })
	}
	var choices []string
	for _, d := range found {
		choices = append(choices, fmt.Sprintf("%s:%d (%s)", d.Path, d.Line, d.Qualified))
	}
	switch {
	case ctx.Err() != nil:
		return file, context.Cause(ctx)
	case len(found) > 1:
		return file, fmt.Errorf("it is declared in %d places; name one of %s", len(found), clip.List(choices))
	case !complete:
		return file, errors.New("not every file that may declare it could be read; name its file, as in PATH:NAME or PATH:LINE")
	case len(found) == 0:
		return file, fmt.Errorf("no function, type or constant has this name; %s", w.adviceOn(ctx, name))
	case !w.Sendable(found[0].Path):
		return file, fmt.Errorf("it is declared in a file that Git does not track; to have that quoted, name %s", choices[0])
	}
	return location{found[0].Path, collect.Range{Start: found[0].Line, End: found[0].Line}}, nil
}

// adviceOn says what may have been meant by a name that nothing declares.
func (w *Workspace) adviceOn(ctx context.Context, name string) string {
	var declared, using []string
	for _, l := range w.Index.Lookalikes(ctx, name) {
		switch {
		case w.excluded(l.Path) || !w.Sendable(l.Path):
		case l.Declared:
			declared = append(declared, l.Path+":"+l.Name)
		default:
			using = append(using, l.Path)
		}
	}
	switch {
	case declared != nil:
		return "the nearest are " + clip.List(declared)
	case using != nil:
		return "it appears in " + clip.List(using) + ", so it may be a variable, a dependency's, or since renamed; write PATH:LINE"
	}
	return "nothing is spelt nearly so either; search for it, and write PATH:LINE"
}
