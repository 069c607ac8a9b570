package approval

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sendproof/sendproof/internal/sqlite"
)

const (
	inMemory  = ":memory:"
	component = sqlite.Component("approval")
	format    = 1
)

func openLedger(ctx context.Context, path string) (*ledger, error) {
	l := &ledger{statements: map[string]*sql.Stmt{}, unlock: func() error { return nil }}
	var err error
	if path == inMemory {
		l.db, err = sql.Open("sqlite", inMemory)
	} else {
		l.db, err = sqlite.OpenDurable(path)
	}
	if err != nil {
		return nil, fmt.Errorf("approval: open the ledger (%w): give the path of its file, or of a new one, in a folder that can be written", err)
	}
	l.db.SetMaxOpenConns(1)
	if path != inMemory {
		if l.unlock, err = lock(path); err != nil {
			return nil, errors.Join(err, l.db.Close())
		}
	}
	if err := createTables(ctx, l.db); err != nil {
		return nil, errors.Join(fmt.Errorf("approval: open the ledger: %w", err), l.close())
	}
	return l, nil
}

// lock keeps other Brokers off the file until unlock, or until the process dies.
// It holds a write transaction on an empty database beside it. That works on
// every system and within one process, and leaves the ledger open to readers.
func lock(path string) (unlock func() error, err error) {
	defer func() {
		if sqlite.CodeOf(err).Primary() == sqlite.Busy {
			err = &Error{Code: ErrStoreBusy}
		} else if err != nil {
			err = fmt.Errorf("approval: lock the ledger (%w): make its folder and its -lock file writable", err)
		}
	}()
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, err
	}
	path += "-lock"
	// Made here to be private. Closing an old one would drop this process's lock on it.
	if f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = f.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	db, err := sqlite.Open(path, "_txlock=immediate&_pragma=journal_mode(OFF)")
	if err != nil {
		return nil, err
	}
	tx, err := db.Begin()
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return func() error { return errors.Join(tx.Rollback(), db.Close()) }, nil
}

func createTables(ctx context.Context, db *sql.DB) error {
	switch version, err := component.Format(ctx, db); {
	case err != nil || version == format:
		return err
	case version > format:
		return fmt.Errorf("it has format %d, and this build knows %d: update the program, or use another file", version, format)
	}
	var foreign bool
	if err := db.QueryRowContext(ctx, "SELECT count(*) > 0 FROM sqlite_schema").Scan(&foreign); err != nil {
		return err
	} else if foreign {
		return errors.New("the file holds another database: give the Broker a file of its own")
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if _, err := tx.ExecContext(ctx, tables); err != nil {
		return err
	}
	if err := component.SetFormat(ctx, tx, format); err != nil {
		return err
	}
	return tx.Commit()
}
