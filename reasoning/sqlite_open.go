package reasoning

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-sqlite3"
)

const (
	applicationID = 0x5472436b // "TrCk"
	lockWait      = 10 * time.Second
)

const schema = `
CREATE TABLE sessions (
	key        INTEGER PRIMARY KEY,
	id         TEXT NOT NULL UNIQUE,
	vocabulary TEXT NOT NULL,
	kind       TEXT NOT NULL,
	title      TEXT NOT NULL,
	created    INTEGER NOT NULL,
	updated    INTEGER NOT NULL,
	records    INTEGER NOT NULL
);
CREATE INDEX sessions_by_age ON sessions (updated);
CREATE TABLE records (
	session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
	seq     INTEGER NOT NULL,
	data    TEXT NOT NULL,
	UNIQUE (session, seq)
);`

// OpenSQLite opens the store at path, creating it and its directory for the
// user alone if need be. A file that is damaged, belongs to another program or
// comes from a newer version ([ErrNewer]) is refused and left as it is.
func OpenSQLite(path string) (*SQLite, error) {
	db, err := openDatabase(path)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	return &SQLite{db}, nil
}

func openDatabase(path string) (*sql.DB, error) {
	source, err := sourceName(path, fmt.Sprintf("_txlock=immediate&_foreign_keys=on&_synchronous=NORMAL&_busy_timeout=%d", lockWait.Milliseconds()))
	if err != nil {
		return nil, err
	}
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite3", source)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	// SQLite does not wait for the lock that a switch to WAL needs.
	deadline := time.Now().Add(lockWait)
	for err = prepare(db); isBusy(err) && time.Now().Before(deadline); err = prepare(db) {
		time.Sleep(5 * time.Millisecond)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func sourceName(path, options string) (string, error) {
	path, err := filepath.Abs(path)
	source := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	return source.String(), err
}

// creating keeps SQLite from locking a new file before createPrivate closes it:
// closing any descriptor of a file drops all of the process's locks on it.
var creating sync.Mutex

// createPrivate makes an empty file, whose mode SQLite copies to its journals.
func createPrivate(path string) error {
	creating.Lock()
	defer creating.Unlock()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		unlockIndex(path)
		return nil
	} else if err != nil {
		return err
	}
	return f.Close()
}

// unlockIndex makes the WAL index writable if the database is. Reading a
// read-only database leaves a read-only index, which would refuse writes for good.
func unlockIndex(path string) {
	const writable = 0o200
	db, err := os.Stat(path)
	if err != nil || db.Mode()&writable == 0 {
		return
	}
	if index, err := os.Lstat(path + "-shm"); err == nil && index.Mode().IsRegular() && index.Mode()&writable == 0 {
		_ = os.Chmod(path+"-shm", db.Mode().Perm()) // if this fails, the first write says so
	}
}

func isBusy(err error) bool {
	var e sqlite3.Error
	return errors.As(err, &e) && e.Code == sqlite3.ErrBusy
}

// prepare writes only to a database that has nothing in it.
func prepare(db *sql.DB) error {
	if empty, err := identify(db); err != nil || !empty {
		return err
	}
	if _, err := db.Exec(`PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	tx, err := db.BeginTx(context.Background(), nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if empty, err := identify(tx); err != nil || !empty {
		return err
	}
	stamp := fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;", applicationID, Version)
	if _, err := tx.Exec(stamp + schema); err != nil {
		return err
	}
	return tx.Commit()
}

type querier interface {
	QueryRow(query string, args ...any) *sql.Row
}

// identify fails unless the database is empty or a store that this version reads.
func identify(q querier) (empty bool, err error) {
	var application, version, objects int
	err = q.QueryRow(`
		SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &objects)
	switch {
	case err != nil:
		return false, err
	case application == 0 && version == 0 && objects == 0:
		return true, nil
	case application != applicationID:
		return false, errors.New("the database belongs to another program")
	case version > Version:
		return false, ErrNewer
	}
	return false, nil
}
