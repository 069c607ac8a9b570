package receipt

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"regexp"
	"sync/atomic"

	"github.com/sendproof/sendproof/internal/receiptlink"
	"github.com/sendproof/sendproof/internal/sqlite"
)

// A Store keeps receipts in a SQLite database. It is safe for concurrent use,
// and several processes may use one database.
type Store struct {
	holder   // for the outbox
	db       *sqlite.Database
	options  Options
	readOnly error // why, if it was so at opening
	prepared [statementCount]*sql.Stmt
	closed   atomic.Bool
}

type holder = receiptlink.Holder

// Options describe the host's database to [New].
type Options struct {
	// ChatTable is the host's table of chats, and ChatKey its primary key or a
	// unique column, of text or integers. Deleting a row there deletes its
	// receipts, and so does INSERT OR REPLACE: update a chat in place. If both
	// are empty, the store keeps a table of its own: see [Store.PutChat].
	ChatTable, ChatKey string

	// MaxUserVersion is the highest user_version that the host understands.
	// A higher one makes the store read-only. 0 means that it is not checked.
	MaxUserVersion int
}

var plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (o Options) flaw() flaw {
	const notPlain = " must be a name of ASCII letters, digits and underscores that starts with no digit"
	switch {
	case o.MaxUserVersion < 0:
		return "Options.MaxUserVersion is negative, but must be the host's user_version, or 0"
	case o.ChatTable == "" && o.ChatKey == "":
		return ""
	case !plainName.MatchString(o.ChatTable):
		return "Options.ChatTable" + notPlain
	case !plainName.MatchString(o.ChatKey):
		return "Options.ChatKey" + notPlain
	}
	return ""
}

// Open opens a store with a file and a chat table of its own. A file that it
// creates is private to the user. Commits are flushed to the drive. Writes take
// turns, and one gives up when no other has ended for 10 s.
//
// A file in a newer format is opened for lookups only, and not changed.
func Open(ctx context.Context, path string) (*Store, error) {
	if path == "" {
		return nil, invalid("the path is empty: name the store's file")
	}
	db, err := openFile(ctx, path)
	if err != nil {
		return nil, err
	}
	s, err := New(ctx, db, Options{})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s.db.Own = true
	return s, nil
}

// openFile looks at an existing file without write access first. A connection
// with it can change a newer file just by opening and closing it.
func openFile(ctx context.Context, path string) (*sql.DB, error) {
	if info, err := os.Stat(path); err == nil {
		if info.IsDir() {
			return nil, invalid("the path is a folder: name a file in it")
		}
		db, err := sqlite.Open(path, "mode=ro&_pragma=busy_timeout(10000)")
		if err != nil {
			return nil, explain(ctx, err)
		}
		_, err = checkVersions(ctx, db, Options{})
		if errors.Is(err, errNewerFormat) {
			return db, nil
		}
		_ = db.Close() // nothing was written
		// What a crash left behind can need a writer before it can be read.
		if err != nil && !errors.Is(err, ErrReadOnly) {
			return nil, err
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("receipt: %w", err)
	}
	db, err := sqlite.OpenDurable(path)
	return db, explain(ctx, err)
}

// New makes a store in the host's database, and creates its tables there unless
// the database is read-only or too new. It leaves user_version alone.
//
// Every connection of db must have foreign keys on, and needs a busy timeout if
// writers can meet. For a commit to survive a power cut it also needs synchronous
// at FULL and, on macOS, fullfsync. With modernc.org/sqlite or
// github.com/ncruces/go-sqlite3, put all four in the data source name:
//
//	file:host.db?_pragma=busy_timeout(10000)&_pragma=foreign_keys(1)&_pragma=synchronous(FULL)&_pragma=fullfsync(1)
//
// The driver github.com/mattn/go-sqlite3 ignores _pragma. Use this name, and run
// PRAGMA fullfsync = 1 in its ConnectHook:
//
//	file:host.db?_busy_timeout=10000&_foreign_keys=1&_synchronous=FULL
func New(ctx context.Context, db *sql.DB, o Options) (*Store, error) {
	if db == nil {
		return nil, invalid("the database is nil: pass the host's, or use Open")
	}
	if err := o.flaw().refuse(); err != nil {
		return nil, err
	}
	s := &Store{options: o}
	if err := install(ctx, db, o); errors.Is(err, ErrReadOnly) {
		s.readOnly = err
	} else if err != nil {
		return nil, err
	}
	var err error
	if s.db, err = sqlite.Attach(ctx, db); err != nil {
		return nil, explain(ctx, err)
	}
	s.holder = receiptlink.Hold(receiptlink.Link{Database: s.db, ReplaceHash: replaceHash})
	if err := s.prepare(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// DB returns the store's database, for the tables that effects write to and for
// the transactions of [Store.Insert].
func (s *Store) DB() *sql.DB { return s.db.DB }

// ReadOnly reports whether the store was read-only when it was opened. Each
// write checks again, because a newer build can upgrade the database at any time.
func (s *Store) ReadOnly() bool { return s.readOnly != nil }

// Close releases the store. It closes the database only if [Open] opened it.
func (s *Store) Close() error {
	s.closed.Store(true)
	var err error
	for _, prepared := range s.prepared {
		if prepared != nil {
			err = errors.Join(err, prepared.Close())
		}
	}
	if s.db.Own {
		err = errors.Join(err, s.db.Close())
	}
	return err
}
