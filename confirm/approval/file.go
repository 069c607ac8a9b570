package approval

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/sendproof/sendproof/internal/sqlite"
)

const inMemory = ":memory:"

func openLedger(ctx context.Context, path string) (*ledger, error) {
	l := &ledger{statements: map[string]*sql.Stmt{}, unlock: func() error { return nil }}
	var err error
	if path == inMemory {
		l.db, err = sql.Open("sqlite", inMemory)
	} else {
		l.db, err = openFile(ctx, path)
	}
	if err != nil {
		return nil, err
	}
	l.db.SetMaxOpenConns(1)
	if path != inMemory {
		if l.unlock, err = lock(path); err != nil {
			return nil, errors.Join(err, l.db.Close())
		}
	}
	if err := migrate(ctx, l.db); err != nil {
		return nil, errors.Join(fmt.Errorf("approval: open the ledger: %w", err), l.close())
	}
	return l, nil
}

// lock keeps other Brokers off the file until unlock, or until the process dies.
// It holds a write transaction on an empty database beside it. That works on
// every system and within one process, and leaves the ledger open to readers.
func lock(path string) (unlock func() error, err error) {
	defer func() {
		if isBusy(err) {
			err = &Error{Code: ErrStoreBusy}
		} else if err != nil {
			err = fmt.Errorf("approval: lock the ledger (%w): make its folder and its -lock file writable", err)
		}
	}()
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, err
	}
	db, err := sqlite.OpenPrivate(path+"-lock", "_txlock=immediate&_pragma=journal_mode(OFF)")
	if err != nil {
		return nil, err
	}
	tx, err := db.Begin()
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return func() error { return errors.Join(tx.Rollback(), db.Close()) }, nil
}

var (
	errForeign = errors.New("the file holds another database: give the Broker a file of its own")
	errNewer   = errors.New("the file has a newer format than this build knows: update the program, or use another file")
)

// openFile looks at the file without write access first, because opening it for
// writing would change one that is not ours.
func openFile(ctx context.Context, path string) (*sql.DB, error) {
	if db, err := sqlite.Open(path, "mode=ro"); err == nil {
		err = checkIsLedger(ctx, db)
		_ = db.Close() // nothing was written
		// Any other error may pass: the file is new, or a crash left work for a writer.
		if errors.Is(err, errForeign) || errors.Is(err, errNewer) {
			return nil, fmt.Errorf("approval: open the ledger: %w", err)
		}
	}
	db, err := sqlite.OpenDurable(path)
	if err != nil {
		return nil, fmt.Errorf("approval: open the ledger (%w): give the path of its file, or of a new one, in a folder that can be written", err)
	}
	return db, nil
}

// checkIsLedger returns an error unless db is blank, or a ledger in this format
// or an older one.
func checkIsLedger(ctx context.Context, db *sql.DB) error {
	// In this order, tables that another Broker makes meanwhile do not look foreign.
	var blank bool
	if err := db.QueryRowContext(ctx, "SELECT count(*) = 0 FROM sqlite_schema").Scan(&blank); err != nil || blank {
		return err
	}
	switch format, err := ledgerSchema.Format(ctx, db); {
	case errors.Is(err, sqlite.ErrNewerFormat):
		return errNewer
	case err == nil && format == 0:
		return errForeign
	default:
		return err
	}
}

func migrate(ctx context.Context, db *sql.DB) error {
	if err := checkIsLedger(ctx, db); err != nil {
		return err
	}
	return ledgerSchema.Migrate(ctx, db)
}

// explainReadOnly gives one remedy for a file that cannot be written, whichever
// step of Open found that out.
func explainReadOnly(err error) error {
	if sqlite.ClassOf(err) != sqlite.ReadOnly {
		return err
	}
	return errors.New("approval: the ledger is read-only: make its file and its folder writable. " +
		"A Broker must open it for writing, which also brings an older format up to date")
}
