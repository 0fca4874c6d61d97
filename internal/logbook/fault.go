package logbook

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"

	"github.com/mattn/go-sqlite3"
)

func sqliteCode(err error) sqlite3.ErrNo {
	e, _ := errors.AsType[sqlite3.Error](err)
	return e.Code
}

// outOfRoom reports whether err is a write that a full disk or a quota refused.
func outOfRoom(err error) bool {
	e, _ := errors.AsType[sqlite3.Error](err)
	const sharedMemorySize = 19 // SQLITE_IOERR_SHMSIZE, which the driver does not name
	return e.Code == sqlite3.ErrFull || e.ExtendedCode == sqlite3.ErrIoErrWrite || e.ExtendedCode == sqlite3.ErrIoErr.Extend(sharedMemorySize) ||
		errors.Is(err, syscall.ENOSPC) || errors.Is(e.SystemErrno, syscall.ENOSPC)
}

func readOnly(err error) bool {
	code := sqliteCode(err)
	return code == sqlite3.ErrReadonly || code == sqlite3.ErrCantOpen || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// unusable says what is wrong with the log, and what to do about it.
func (b *Book) unusable(err error) error {
	switch {
	case outOfRoom(err):
		return fault{fmt.Sprintf("the log cannot be written, as the disk is full: %s; make room, or run tracecheck trace prune", b.path), err}
	case readOnly(err):
		return fault{fmt.Sprintf("the log cannot be written: %s is read-only, or %s is closed to you", b.path, filepath.Dir(b.path)), err}
	}
	return fmt.Errorf("the log cannot be used: %s: %w", b.path, err)
}

// fault is trouble with the log's surroundings, and not with its file.
type fault struct {
	message string
	cause   error
}

func (f fault) Error() string { return f.message }
func (f fault) Unwrap() error { return f.cause }

func isFault(err error) bool {
	_, ok := errors.AsType[fault](err)
	return ok
}

func (b *Book) warn(err error) {
	if err == nil || b.opts.Warn == nil || b.warned.Swap(true) {
		return
	}
	if isFault(err) {
		b.opts.Warn(err.Error() + ". This run is not recorded; --no-log hides this warning")
	} else {
		b.opts.Warn(err.Error() + ". Carrying on without it; repair or move the file, or pass --no-log")
	}
}
