package logbook

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"github.com/tracecheck/tracecheck/internal/compact"
	"github.com/tracecheck/tracecheck/internal/schema"
	"github.com/tracecheck/tracecheck/reasoning"
)

// SharedPath is the file, within a repository, that holds a team's dismissals.
const SharedPath = ".tracecheck/dismissed.json"

const maxSharedBytes = 4 << 20

//go:embed dismissed.schema.json
var sharedSchemaSource []byte

var sharedSchema = schema.New(sharedSchemaSource)

// Dismissal takes a finding out of the status while its evidence stays the
// same. ID, Check and Path are for those who read the file.
type Dismissal struct {
	ID              string    `json:"id,omitempty"`
	Check           string    `json:"check,omitempty"`
	Path            string    `json:"path,omitempty"`
	Result          Result    `json:"outcome"`
	Reason          string    `json:"reason,omitempty"`
	Fingerprint     string    `json:"fingerprint"`
	NextFingerprint string    `json:"nextFingerprint,omitempty"`
	EvidenceDigest  string    `json:"evidenceDigest"`
	Time            time.Time `json:"recordedAt,omitzero"`
}

func (o Outcome) dismissal() Dismissal {
	return Dismissal{
		ID: o.ID, Check: o.Check, Path: o.Path, Result: o.Result, Reason: o.Reason, Time: o.Time,
		Fingerprint: o.Fingerprint, NextFingerprint: o.NextFingerprint, EvidenceDigest: o.EvidenceDigest,
	}
}

// Dismissals is the content of [SharedPath].
type Dismissals []Dismissal

type sharedFile struct {
	Version   int        `json:"version"`
	Dismissed Dismissals `json:"dismissed"`
}

// Files reads a repository's policy files. A collect.Policy is one.
type Files interface {
	ReadFile(path string, limit int) ([]byte, error)
}

// LoadDismissals reads [SharedPath]. An absent or blank file has none.
func LoadDismissals(files Files) (Dismissals, error) {
	data, err := files.ReadFile(SharedPath, maxSharedBytes)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var file sharedFile
	err = sharedSchema.Decode(SharedPath, data, &file)
	if bad, ok := errors.AsType[*time.ParseError](err); ok {
		err = fmt.Errorf("%s: recordedAt is %q; write it like 2026-01-31T09:30:00Z, or leave it out", SharedPath, bad.Value)
	}
	return file.Dismissed, err
}

func (ds Dismissals) find(s Subject) *Dismissal {
	for i, d := range ds {
		if s.restsOn(d.EvidenceDigest) && s.is(d.Fingerprint, d.NextFingerprint) {
			return &ds[i]
		}
	}
	return nil
}

// Share writes a person's outcome to [SharedPath] under root, which files
// reads: a dismissal replaces any earlier one of that finding on the same
// evidence, and a confirmation removes them all.
func (b *Book) Share(root string, files Files, o Outcome) error {
	// The log's write lock keeps two processes from losing each other's entry.
	var failure error
	err := b.locked(func() { failure = share(root, files, o) })
	return cmp.Or(failure, err)
}

func share(root string, files Files, o Outcome) error {
	before, err := LoadDismissals(files)
	if err != nil {
		return err
	}
	after := slices.DeleteFunc(slices.Clone(before), func(d Dismissal) bool {
		return o.is(d.Fingerprint, d.NextFingerprint) && (o.restsOn(d.EvidenceDigest) || !o.Result.Dismisses())
	})
	if o.Result.Dismisses() {
		after = append(after, o.dismissal())
	} else if len(after) == len(before) {
		return nil
	}
	// In a fixed order, the additions of two branches seldom conflict.
	slices.SortStableFunc(after, func(a, b Dismissal) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Fingerprint, b.Fingerprint))
	})
	var text bytes.Buffer
	if err := json.Indent(&text, compact.MustJSON(sharedFile{Version: 1, Dismissed: after}), "", "  "); err != nil {
		return err
	}
	text.WriteByte('\n')
	if text.Len() > maxSharedBytes {
		return fmt.Errorf("%s would pass its limit of %d bytes; remove entries that no longer apply", SharedPath, maxSharedBytes)
	}
	if err := replaceWithin(root, SharedPath, text.Bytes()); err != nil {
		return fmt.Errorf("cannot write %s: %w", SharedPath, err)
	}
	return nil
}

// replaceWithin writes a file whole or not at all, and never outside root.
func replaceWithin(root, name string, data []byte) error {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := dir.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	temporary := name + "." + reasoning.NewTraceID()
	defer func() { _ = dir.Remove(temporary) }()
	if err := dir.WriteFile(temporary, data, 0o666); err != nil {
		return err
	}
	return dir.Rename(temporary, name)
}
