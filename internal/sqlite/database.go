package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"sync/atomic"
	"time"
)

// ErrMoved means that a database's file is not where it was opened. SQLite would
// go on writing to it, and the next start would not find what it wrote.
var ErrMoved = errors.New("the database's file was deleted, moved or replaced while it was open")

// A Database is a pool of connections, with what this module's stores need to
// share it: a queue for their calls, and a watch on its file.
type Database struct {
	*sql.DB

	path string      // empty for a database in memory
	file fs.FileInfo // what lay at path when it was opened

	writer   chan struct{} // full while a call writes
	readers  chan struct{} // an element for each call that reads
	writes   atomic.Int64  // how many have got the write lock
	patience time.Duration // how long a writer waits in a queue that stands still

	// Own says that this module opened the file, and so may rewrite it.
	Own bool
}

// Attach returns the Database of a pool.
func Attach(ctx context.Context, db *sql.DB) (*Database, error) {
	d := &Database{DB: db, writer: make(chan struct{}, 1), readers: make(chan struct{}, maxReaders)}
	var busyTimeout time.Duration
	err := db.QueryRowContext(ctx, `
		SELECT file, timeout FROM pragma_database_list, pragma_busy_timeout WHERE name = 'main'`).Scan(&d.path, &busyTimeout)
	if err != nil {
		return nil, err
	}
	d.patience = max(busyTimeout*time.Millisecond, minPatience)
	if d.file, err = os.Stat(d.path); err != nil {
		d.path = "" // it is in memory, or in a file system of the driver's own
	}
	return d, nil
}

// CheckFile returns [ErrMoved] unless the file is still where it was opened.
func (d *Database) CheckFile() error {
	if d.path == "" {
		return nil
	}
	now, err := os.Stat(d.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(d.file, now) {
		return ErrMoved
	}
	return err
}

// CheckLog returns [ErrMoved] if tx would commit to a -wal file that has been deleted.
func (d *Database) CheckLog(ctx context.Context, tx *sql.Tx) error {
	if _, err := os.Stat(d.path + "-wal"); d.path == "" || err == nil {
		return nil
	}
	var mode string
	if err := tx.QueryRowContext(ctx, "PRAGMA journal_mode").Scan(&mode); err != nil || mode != "wal" {
		return err
	}
	return ErrMoved
}
