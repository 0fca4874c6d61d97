package reasoning

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
)

// ReadSQLite opens the store at path for reading, where [OpenSQLite] cannot make
// its working files: in a read-only folder, or on a full disk. It takes no lock,
// so the caller closes it as soon as it has read.
func ReadSQLite(path string) (*SQLite, error) {
	options := "mode=ro&immutable=1"
	if pending, err := os.Stat(path + "-wal"); err == nil && pending.Size() > 0 {
		// An immutable file would be read without its latest writes. In exclusive
		// mode their index is kept in memory.
		options = "mode=ro&vfs=" + locklessVFS() + "&_locking_mode=EXCLUSIVE"
	}
	return openExisting(path, options)
}

// LockSQLite opens the store at path for this process alone, which needs no room
// on the disk. It fails while another process has the store open.
func LockSQLite(path string) (*SQLite, error) {
	return openExisting(path, "mode=rw&_txlock=immediate&_foreign_keys=on&_busy_timeout=1000&_locking_mode=EXCLUSIVE")
}

func locklessVFS() string {
	if os.PathSeparator == '\\' {
		return "win32-none"
	}
	return "unix-none"
}

func openExisting(path, options string) (*SQLite, error) {
	var db *sql.DB
	source, err := sourceName(path, options)
	if err == nil {
		db, err = sql.Open("sqlite3", source)
	}
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	db.SetMaxOpenConns(1)
	if _, err := identify(db); err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, errors.Join(err, db.Close()))
	}
	return &SQLite{db}, nil
}
