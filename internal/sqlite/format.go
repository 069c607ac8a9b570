package sqlite

import (
	"context"
	"database/sql"
	"errors"
)

// ErrBadFormat means that a recorded format version is damaged.
var ErrBadFormat = errors.New("a version in sendproof_formats is not an integer")

// A Querier is a *sql.DB, a *sql.Conn or a *sql.Tx.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// A Component is a set of tables with a format version of its own. The versions
// are kept in a table, because user_version belongs to the host.
type Component string

// Format returns the version of c's tables, or 0 if none is recorded. It writes
// nothing.
func (c Component) Format(ctx context.Context, q Querier) (version int, err error) {
	var exists bool
	err = q.QueryRowContext(ctx, "SELECT count(*) FROM sqlite_schema WHERE name = 'sendproof_formats'").Scan(&exists)
	if err != nil || !exists {
		return 0, err
	}
	var stored any
	err = q.QueryRowContext(ctx, "SELECT ifnull(max(version), 0) FROM sendproof_formats WHERE component = ?", string(c)).Scan(&stored)
	n, ok := stored.(int64)
	if err == nil && !ok {
		err = ErrBadFormat
	}
	return int(n), err
}

// SetFormat records the version of c's tables. It never lowers one.
func (c Component) SetFormat(ctx context.Context, tx *sql.Tx, version int) error {
	_, err := tx.ExecContext(ctx, `
		CREATE TABLE IF NOT EXISTS sendproof_formats (component TEXT PRIMARY KEY, version INTEGER NOT NULL) WITHOUT ROWID`)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		INSERT INTO sendproof_formats (component, version) VALUES (?, ?)
		ON CONFLICT DO UPDATE SET version = excluded.version WHERE version < excluded.version`, string(c), version)
	return err
}
