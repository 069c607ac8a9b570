package sqlite

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
)

// busyTimeout is how many milliseconds a write waits for another process's.
const busyTimeout = "10000"

// durable makes a commit survive a power cut, also on macOS, where only
// fullfsync reaches the drive. Transactions take the write lock when they
// begin, because one that has read first cannot wait for it.
const durable = "_txlock=immediate&_pragma=busy_timeout(" + busyTimeout + ")&_pragma=foreign_keys(1)" +
	"&_pragma=synchronous(FULL)&_pragma=fullfsync(1)"

// OpenDurable opens one of this module's own files for writing, in WAL mode and
// for several processes at once. It creates the file as [OpenPrivate] does.
func OpenDurable(path string) (*sql.DB, error) {
	db, err := OpenPrivate(path, durable)
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(maxReaders + 1) // and the writer
	if err := UseWAL(db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// OpenPrivate is like [Open], but first creates a missing file, private to the
// user. SQLite gives the -wal and -shm files the same mode.
func OpenPrivate(path, params string) (*sql.DB, error) {
	// Closing a file drops the process's locks on it, so never open an old one.
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = f.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	// Should the file be deleted, no connection may create one that is not private.
	return Open(path, "mode=rw&"+params)
}
