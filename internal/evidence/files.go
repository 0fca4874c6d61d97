// Package evidence cuts excerpts for models and people, and checks quotes
// against files. It is where a file's text is read for showing or sending, so
// it alone decides what is redacted and what may not be quoted at all.
package evidence

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/packets"
)

// ErrWithheld says that a file may be read here, and never quoted.
var ErrWithheld = errors.New("the file is excluded or untracked")

// Files reads each file once and redacts it whole, since an excerpt can start
// inside a key. It is safe for concurrent use.
type Files struct {
	read func(path string) (string, error)

	mu       sync.Mutex
	files    map[string]func() (*File, error)
	redacted []string
}

// NewFiles quotes files as read returns them.
func NewFiles(read func(path string) (string, error)) *Files {
	return &Files{read: read, files: map[string]func() (*File, error){}}
}

// OfChange quotes the revision under review, less the files that may not be sent.
func OfChange(change *collect.Change) *Files {
	return NewFiles(func(path string) (string, error) {
		if !change.Sendable(path) {
			return "", ErrWithheld
		}
		return change.After.Read(path)
	})
}

// File is a file's lines, as they are and as they may be shown.
type File struct {
	Raw, Clean []string
	whole      string
}

// NewFile splits and redacts the text of the file at path.
func NewFile(path, text string) *File {
	split := func(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }
	f := &File{Raw: split(text), whole: text}
	f.Clean = f.Raw
	if clean := secrets.File(path, text); clean.Redacted() {
		f.Clean = split(clean.String())
	}
	return f
}

// File returns the file at path.
func (fs *Files) File(path string) (*File, error) {
	fs.mu.Lock()
	if fs.files[path] == nil {
		fs.files[path] = sync.OnceValues(func() (*File, error) {
			text, err := fs.read(path)
			if err != nil {
				return nil, err
			}
			return NewFile(path, text), nil
		})
	}
	load := fs.files[path]
	fs.mu.Unlock()
	return load()
}

// PastEnd reports a line that the file does not have.
func (f *File) PastEnd(line int) error {
	if line > len(f.Raw) {
		return fmt.Errorf("line %d is past the end of the file, whose last line is %d", line, len(f.Raw))
	}
	return nil
}

// Text returns the redacted lines in r, which the file must have.
func (f *File) Text(r collect.Range) string { return strings.Join(f.Clean[r.Start-1:r.End], "\n") }

// Hides reports whether a secret was taken out of those lines.
func (f *File) Hides(r collect.Range) bool {
	return !slices.Equal(f.Clean[r.Start-1:r.End], f.Raw[r.Start-1:r.End])
}

// Cut returns as many of the lines in r as the file at path has.
func (fs *Files) Cut(path string, r collect.Range, role packets.Role) (packets.Evidence, bool) {
	f, err := fs.File(path)
	if err != nil {
		return packets.Evidence{}, false
	}
	if r = (collect.Range{Start: max(r.Start, 1), End: min(r.End, len(f.Raw))}); r.Len() == 0 {
		return packets.Evidence{}, false
	}
	if f.Hides(r) {
		fs.mu.Lock()
		fs.redacted = append(fs.redacted, path)
		fs.mu.Unlock()
	}
	return packets.Evidence{Path: path, StartLine: r.Start, Content: f.Text(r), Role: role}, true
}

// Quote returns raw excerpts with their content redacted, less any that may not
// be quoted or that their file no longer holds.
func (fs *Files) Quote(raw []packets.Evidence) (quoted []packets.Evidence) {
	for _, e := range raw {
		if cut, ok := fs.Cut(e.Path, e.Range(), e.Role); ok && cut.Range() == e.Range() {
			e.Content = cut.Content
			quoted = append(quoted, e)
		}
	}
	return quoted
}

// Differs reports whether an excerpt is no longer what its file says.
func (fs *Files) Differs(e packets.Evidence) bool {
	cut, ok := fs.Cut(e.Path, e.Range(), e.Role)
	return !ok || cut.Content != e.Content
}

// Redacted lists the files that were quoted with a secret taken out.
func (fs *Files) Redacted() []string {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(fs.redacted)))
}

// RedactionNote tells that a secret was taken out of a file or a field.
func RedactionNote(where string) string {
	return fmt.Sprintf("What looks like a secret was redacted in %s.", where)
}
