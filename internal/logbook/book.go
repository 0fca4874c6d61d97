// Package logbook is a repository's memory: the trace of every verification,
// review, assessment and comparison, the judge's cached answers, and what
// became of each finding.
//
// Traces are sessions of a [reasoning.SQLite] store. Answers, outcomes and an
// index of decisions are tables beside them, so that a run costs the same in a
// large log as in a small one, and so that outcomes outlive pruned traces.
//
// A review must not fail for want of a log. The methods that a run calls
// (Cache, Annotate and the Record ones) therefore return no error: they warn
// once and carry on. Those whose whole job is the log return errors.
package logbook

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tracecheck/tracecheck/reasoning"
)

// Options configures [Open].
type Options struct {
	// NoLog stores nothing and creates no file. What is there is still read.
	NoLog bool
	// NoCache reads no cached answer. Fresh ones are still stored.
	NoCache bool
	Warn    func(string)
	// Getenv locates the user's state directory. Nil means [os.Getenv].
	Getenv func(string) string
}

// Book is an open log. It is safe for concurrent use.
type Book struct {
	path     string
	opts     Options
	maxBytes int64
	now      func() time.Time

	mu    sync.Mutex
	store *reasoning.SQLite
	err   error // why the log cannot be opened

	warned atomic.Bool
	stuck  atomic.Bool // a run's write failed, so its later ones are not tried
}

// errEmpty says that there is no log yet, which reads like an empty one.
var errEmpty = errors.New("nothing has been logged yet")

// Open returns the log under a repository's common Git directory or, if that
// is empty, the user's state directory. The file is opened on first use, and
// created on the first write.
func Open(commonDir string, opts Options) *Book {
	b := &Book{opts: opts, maxBytes: MaxBytes, now: time.Now}
	if commonDir == "" {
		commonDir, b.err = stateDir(opts.Getenv)
	}
	b.path = filepath.Join(commonDir, "tracecheck", "log.db")
	return b
}

func stateDir(getenv func(string) string) (string, error) {
	if getenv == nil {
		getenv = os.Getenv
	}
	home := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	switch {
	case filepath.IsAbs(getenv("XDG_STATE_HOME")):
		return getenv("XDG_STATE_HOME"), nil
	case runtime.GOOS == "windows" && getenv("LOCALAPPDATA") != "":
		return getenv("LOCALAPPDATA"), nil
	case home == "":
		return "", errors.New("the log has nowhere to go: set HOME or XDG_STATE_HOME")
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support"), nil
	}
	return filepath.Join(home, ".local", "state"), nil
}

// Path returns the log's file, which may not exist yet.
func (b *Book) Path() string { return b.path }

// Close releases the file. Every record is already stored.
func (b *Book) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.store != nil {
		_ = b.store.Close()
		b.store = nil
	}
}

// open fails with errEmpty if there is no file and create is false.
func (b *Book) open(create bool) (*reasoning.SQLite, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.store != nil || b.err != nil {
		return b.store, b.err
	}
	if _, err := os.Stat(b.path); errors.Is(err, fs.ErrNotExist) && !create {
		return nil, errEmpty
	}
	store, err := reasoning.OpenSQLite(b.path)
	if err != nil {
		err = errors.Unwrap(err) // the message has the path
	} else if err = createTables(store.DB()); err != nil {
		_ = store.Close()
	}
	if err != nil {
		if err = b.unusable(err); !isFault(err) { // a fault may pass
			b.err = err
		}
		return nil, err
	}
	b.store = store
	return store, nil
}

// read runs f, unless there is no log yet. It needs no right to write, and no
// room on the disk.
func (b *Book) read(f func(*reasoning.SQLite) error) error {
	store, err := b.open(false)
	if isFault(err) {
		if store, err = reasoning.ReadSQLite(b.path); err != nil {
			return fmt.Errorf("the log cannot be read: %w", err)
		}
		defer store.Close()
	}
	if errors.Is(err, errEmpty) {
		return nil
	} else if err != nil {
		return err
	}
	if err := f(store); err != nil {
		return b.unusable(err)
	}
	return nil
}

// write runs f in a transaction. The store has one connection, so f must reach
// the database through tx alone.
func (b *Book) write(f func(*reasoning.SQLite, *sql.Tx) error) error {
	store, err := b.open(true)
	if err != nil {
		return err
	}
	if err := transact(store.DB(), func(tx *sql.Tx) error { return f(store, tx) }); err != nil {
		return b.unusable(err)
	}
	return nil
}

func transact(db *sql.DB, f func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := f(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// keep is write for a run that goes on regardless. It reports whether f's
// changes were stored.
func (b *Book) keep(f func(*reasoning.SQLite, *sql.Tx) error) bool {
	if b.opts.NoLog || b.stuck.Load() {
		return false
	}
	err := b.write(f)
	if err != nil {
		b.stuck.Store(true)
		b.warn(err)
	}
	return err == nil
}

// query collects one value from each row.
func query[T any](db *sql.DB, scan func(*sql.Rows, *T) error, text string, args ...any) ([]T, error) {
	rows, err := db.Query(text, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var one T
		if err := scan(rows, &one); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// locked runs f while no other process can write to the log.
func (b *Book) locked(f func()) error {
	return b.write(func(*reasoning.SQLite, *sql.Tx) error {
		f()
		return nil
	})
}
