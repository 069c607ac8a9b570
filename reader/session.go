package reader

import (
	"context"
	"database/sql"
	"errors"
	"os"

	"github.com/sendproof/sendproof/internal/sqlite"
)

// A session is one connection to one file, with what is known about the file.
type session struct {
	file   os.FileInfo
	db     *sql.DB
	conn   *sql.Conn // pinned, because data_version is per connection
	stmts  map[string]*sql.Stmt
	schema schema
	index  *index

	// version is the data_version of the last snapshot, or -1. What follows
	// was read at that version.
	version    int64
	indexFresh bool
	chats      map[recipient][]link
}

func openSession(ctx context.Context, path string, file os.FileInfo, ix *index) (*session, error) {
	// Not immutable=1, which would hide every row that is still in the WAL.
	db, err := sqlite.OpenHashing(path, "mode=ro")
	if err != nil {
		return nil, err
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &session{
		file: file, db: db, conn: conn, index: ix, version: -1,
		stmts: map[string]*sql.Stmt{}, chats: map[recipient][]link{},
	}, nil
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
	var version int64
	held.Next() // if there is no row, Scan says why
	if err := held.Scan(&version); err != nil {
		return err
	}
	if version != s.version {
		s.version, s.indexFresh = version, false
		clear(s.chats)
		if err := s.loadSchema(ctx); err != nil {
			return err
		}
	}
	return f(s)
}

// query runs a statement, which it prepares on first use.
func (s *session) query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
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
