package reader

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"time"

	"github.com/sendproof/sendproof/internal/sqlite"
)

var sqlDriver = sqlite.NewDriver(map[string]sqlite.Function{"blob_hash": blobHash, "has_words": hasWords})

// A session is one connection to one file, with what is known about the file.
type session struct {
	file   os.FileInfo
	db     *sql.DB
	conn   *sql.Conn // pinned, because data_version is per connection
	stmts  map[string]*sql.Stmt
	schema schema
	index  *index
	memo   *memo // nil before the first snapshot
}

// A memo holds what has been read from one version of the history. Any change
// to the history brings a new, empty one.
type memo struct {
	version           int64 // SQLite's data_version
	indexFresh        bool
	lastRowID         sql.Null[int64]
	conversations     map[target]*conversation
	unread            unreadTally
	referencePrefixes string
}

func openSession(ctx context.Context, path string, file os.FileInfo, ix *index) (*session, error) {
	// Not immutable=1, which would hide every row that is still in the WAL.
	db, err := sqlDriver.Open(path, "mode=ro")
	if err != nil {
		return nil, err
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &session{file: file, db: db, conn: conn, index: ix, stmts: map[string]*sql.Stmt{}}, nil
}

func (s *session) close() error {
	var errs []error
	for _, stmt := range s.stmts {
		errs = append(errs, stmt.Close())
	}
	return errors.Join(append(errs, s.conn.Close(), s.db.Close())...)
}

// snapshot runs f on one consistent state of the file, after forgetting what
// may have changed since the last.
func (s *session) snapshot(ctx context.Context, f func(*session) error) error {
	// SQLite keeps a read transaction for as long as any statement is open.
	// Leaving this one open does the work of BEGIN and COMMIT at no cost.
	held, err := s.query(context.WithoutCancel(ctx), "PRAGMA data_version")
	if err != nil {
		return err
	}
	defer held.Close()
	held.Next() // if there is no row, Scan says why
	version, err := sqlite.One[int64](held)
	if err != nil {
		return err
	}
	if s.memo == nil || version != s.memo.version {
		s.memo = &memo{version: version, conversations: map[target]*conversation{}}
		if err := s.loadSchema(ctx); err != nil {
			return err
		}
	}
	began := time.Now()
	err = f(s)
	if time.Since(began) > time.Millisecond {
		s.freeReaderSlot(ctx)
	}
	return err
}

// freeReaderSlot must be called while a snapshot is held. A checkpoint waits for
// the slot of the WAL's index that the snapshot has locked, and the next snapshot
// would lock that slot again before the checkpoint has seen it free. But a read on
// another connection takes another slot, and later snapshots then share that one.
func (s *session) freeReaderSlot(ctx context.Context) {
	// If it fails, a checkpoint only waits longer.
	_ = s.db.QueryRowContext(context.WithoutCancel(ctx), "PRAGMA data_version").Scan(new(int64))
}

// lastRowID returns the id of the newest row, or 0 if there is none.
func (s *session) lastRowID(ctx context.Context) (int64, error) {
	if !s.memo.lastRowID.Valid {
		id, err := value[int64](ctx, s, "SELECT ifnull(max(ROWID), 0) FROM message")
		if err != nil {
			return 0, err
		}
		s.memo.lastRowID = sql.Null[int64]{V: id, Valid: true}
	}
	return s.memo.lastRowID.V, nil
}

// query runs a statement, which it fits to the schema and prepares on first use.
func (s *session) query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	query = s.schema.fit(query)
	stmt := s.stmts[query]
	if stmt == nil {
		var err error
		if stmt, err = s.conn.PrepareContext(ctx, query); err != nil {
			return nil, err
		}
		s.stmts[query] = stmt
	}
	return stmt.QueryContext(ctx, args...)
}

// value runs a query that yields exactly one value.
func value[T any](ctx context.Context, s *session, query string, args ...any) (v T, err error) {
	rows, err := s.query(ctx, query, args...)
	if err != nil {
		return v, err
	}
	defer rows.Close()
	rows.Next() // if there is no row, Scan says why
	return sqlite.One[T](rows)
}

// column runs a query that yields one column.
func column[T any](ctx context.Context, s *session, query string, args ...any) ([]T, error) {
	rows, err := s.query(ctx, query, args...)
	return sqlite.Collect(rows, err, sqlite.One[T])
}

// each calls f for each row of a query, and closes the rows.
func each(rows *sql.Rows, err error, f func(*sql.Rows) error) error {
	_, err = sqlite.Collect(rows, err, func(rows *sql.Rows) (struct{}, error) { return struct{}{}, f(rows) })
	return err
}
