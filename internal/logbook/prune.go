package logbook

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/mattn/go-sqlite3"

	"github.com/tracecheck/tracecheck/reasoning"
)

// MaxBytes is the size past which each write drops the oldest sessions and
// cached answers. Outcomes are never dropped.
const MaxBytes = 256 << 20

const (
	// One write drops no more than maxEvictions sessions or batches of answers,
	// so that a log far over its limit shrinks without stalling a review.
	maxEvictions = 100
	answerBatch  = 50
)

// Pruned says what [Book.Prune] removed and what is left.
type Pruned struct {
	Sessions     int64 `json:"sessions"`
	Answers      int64 `json:"answers"`
	KeptOutcomes int64 `json:"keptOutcomes"`
	Bytes        int64 `json:"bytes"`
}

// Prune removes the sessions and answers untouched for age, and expired
// answers, and gives their space back.
func (b *Book) Prune(age time.Duration) (p Pruned, err error) {
	store, err := b.open(false)
	if errors.Is(err, errEmpty) {
		return p, nil
	}
	if err == nil {
		if p, err = b.drop(store.DB(), age); err == nil {
			// Rebuilding also erases the pruned excerpts from the free pages.
			_, err = store.DB().Exec(`VACUUM; PRAGMA wal_checkpoint(TRUNCATE)`)
		}
		if err != nil {
			err = b.unusable(err)
		}
	}
	if !outOfRoom(err) {
		return p, err
	}
	b.Close()
	more, err := b.pruneInPlace(age)
	more.Sessions, more.Answers = more.Sessions+p.Sessions, more.Answers+p.Answers
	switch {
	case sqliteCode(err) == sqlite3.ErrBusy:
		err = fmt.Errorf("the disk is full, and another process has %s open; stop it, such as an MCP server, and prune again", b.path)
	case outOfRoom(err):
		err = fmt.Errorf("the disk is too full to finish the last writes to %s; free a few megabytes, and prune again", b.path)
	case err != nil:
		err = b.unusable(err)
	}
	return more, err
}

// pruneInPlace writes only within the file, with its journal in memory. A kill
// would then damage the log, so this is for a full disk alone.
func (b *Book) pruneInPlace(age time.Duration) (Pruned, error) {
	store, err := reasoning.LockSQLite(b.path)
	if err != nil {
		return Pruned{}, err
	}
	defer store.Close()
	db := store.DB()
	if _, err := db.Exec(`PRAGMA journal_mode = MEMORY; PRAGMA secure_delete = ON`); err != nil {
		return Pruned{}, err
	}
	p, err := b.drop(db, age)
	if err == nil {
		// Each row that is read gives one page back.
		_, err = query(db, func(*sql.Rows, *struct{}) error { return nil }, `PRAGMA incremental_vacuum`)
	}
	_, restored := db.Exec(`PRAGMA journal_mode = WAL`)
	return p, cmp.Or(err, restored)
}

// drop deletes what [Book.Prune] removes. It counts nothing if it fails.
func (b *Book) drop(db *sql.DB, age time.Duration) (p Pruned, err error) {
	now := b.now()
	before := now.Add(-age).UnixMilli()
	err = transact(db, func(tx *sql.Tx) (err error) {
		if p.Sessions, err = affected(tx.Exec(`DELETE FROM sessions WHERE updated <= ?`, before)); err != nil {
			return err
		}
		if p.Answers, err = affected(tx.Exec(`DELETE FROM answers WHERE stored <= ? OR expires <= ?`, before, now.UnixMilli())); err != nil {
			return err
		}
		if p.Bytes, err = usedBytes(tx); err != nil {
			return err
		}
		return tx.QueryRow(`SELECT count(*) FROM outcomes`).Scan(&p.KeptOutcomes)
	})
	if err != nil {
		return Pruned{}, err
	}
	return p, nil
}

func affected(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func usedBytes(tx *sql.Tx) (n int64, err error) {
	err = tx.QueryRow(`
		SELECT (page_count - freelist_count) * page_size
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&n)
	return n, err
}

// makeRoom drops the oldest answers and sessions, never the one being written,
// until the log is within its limit.
func (b *Book) makeRoom(tx *sql.Tx, writing string) error {
	for range maxEvictions {
		if used, err := usedBytes(tx); err != nil || used <= b.maxBytes {
			return err
		}
		oldest, updated := "", b.now().UnixMilli()
		err := tx.QueryRow(`SELECT id, updated FROM sessions WHERE id <> ? ORDER BY updated, key LIMIT 1`, writing).Scan(&oldest, &updated)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		n, err := affected(tx.Exec(`
			DELETE FROM answers WHERE rowid IN (SELECT rowid FROM answers WHERE stored <= ? ORDER BY stored LIMIT ?)`,
			updated, answerBatch))
		if err == nil && n == 0 {
			n, err = affected(tx.Exec(`DELETE FROM sessions WHERE id = ?`, oldest))
		}
		if err != nil || n == 0 {
			return err
		}
	}
	return nil
}
