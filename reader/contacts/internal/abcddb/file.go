package abcddb

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sendproof/sendproof/internal/sqlite"
)

// A file is a database that another program writes, and what was last read from it.
type file[T any] struct {
	path string
	read func(context.Context, *sql.Tx) (T, error)

	info    os.FileInfo
	db      *sql.DB   // nil until first use, and after a failure
	conn    *sql.Conn // because data_version is per connection
	version sql.Null[int64]
	content T
}

// current returns the content of the file as it is now, or the zero T if there
// is no file.
func (f *file[T]) current(ctx context.Context) (T, error) {
	err := f.refresh(ctx)
	if err != nil {
		_ = f.close() // nothing was written, so nothing can be lost
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = refusalAbove(f.path)
	case sqlite.CodeOf(err).Primary() == sqlite.CantOpen: // SQLite does not say why
		for _, suffix := range []string{"", "-wal", "-shm"} {
			if refusal := refusalOf(f.path + suffix); refusal != nil {
				return f.content, refusal
			}
		}
	}
	return f.content, err
}

func (f *file[T]) refresh(ctx context.Context) error {
	if err := f.connect(ctx); err != nil {
		return err
	}
	// The version is taken first, so a change during the read brings another read.
	var version sql.Null[int64]
	if err := f.conn.QueryRowContext(context.WithoutCancel(ctx), `PRAGMA data_version`).Scan(&version); err != nil || version == f.version {
		return err
	}
	tx, err := f.conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if f.content, err = f.read(ctx, tx); err != nil {
		return err
	}
	f.version = version
	return tx.Commit()
}

// connect makes sure that f.conn is to the file that is at the path now. SQLite
// would go on reading one that has been replaced.
func (f *file[T]) connect(ctx context.Context) error {
	info, err := os.Stat(f.path)
	if err != nil {
		return err
	}
	if old := f.info; old != nil && os.SameFile(old, info) &&
		old.ModTime().Equal(info.ModTime()) && old.Size() == info.Size() && old.Mode() == info.Mode() {
		return nil
	}
	_ = f.close()
	if !info.Mode().IsRegular() {
		return errors.New("it is not a file")
	}
	// Not immutable=1, which would hide the edits that are still in the WAL.
	if f.db, err = sqlite.Open(f.path, "mode=ro&_pragma=busy_timeout(250)"); err != nil {
		return err
	}
	f.info = info
	f.conn, err = f.db.Conn(ctx)
	return err
}

// close also forgets the content.
func (f *file[T]) close() (err error) {
	if f.conn != nil {
		err = f.conn.Close()
	}
	if f.db != nil {
		err = errors.Join(err, f.db.Close())
	}
	*f = file[T]{path: f.path, read: f.read}
	return err
}

// refusalAbove tells a missing file from a protected one. macOS can call that
// missing too, and refuse only its folder.
func refusalAbove(path string) error { return refusalOf(filepath.Dir(path)) }

// refusalOf returns an error only if the system refuses to open a path. Closing
// a file drops the process's locks on it, so it is for after a failure.
func refusalOf(path string) error {
	f, err := os.Open(path)
	if err == nil {
		_ = f.Close()
	} else if errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}
