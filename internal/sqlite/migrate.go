package sqlite

import (
	"context"
	"database/sql"
	"errors"
)

var (
	// ErrNewerFormat means that a later build has migrated the tables.
	ErrNewerFormat = errors.New("the tables have a newer format than this build knows")
	// ErrBadFormat means that a recorded format is damaged.
	ErrBadFormat = errors.New("a version in sendproof_formats is not an integer of 0 or more")
)

// A Schema is one component's tables, as the steps that build them. The tables'
// format is the number of steps that have run. It is recorded in the table
// sendproof_formats, because user_version belongs to the host.
//
// Never change a step that has been released: add one.
type Schema struct {
	Component string
	Steps     []Step
}

// A Step takes the tables from one format to the next.
type Step func(context.Context, *sql.Tx) error

// SQL returns the Step that runs these statements.
func SQL(statements string) Step {
	return func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, statements)
		return err
	}
}

// Latest returns the format that this build writes.
func (s Schema) Latest() int { return len(s.Steps) }

// Format returns the recorded format, or 0 if there is none. One above
// [Schema.Latest] comes with [ErrNewerFormat]. It writes nothing.
func (s Schema) Format(ctx context.Context, q Querier) (int, error) {
	if has, err := HasTable(ctx, q, "sendproof_formats"); !has {
		return 0, err
	}
	var stored any
	err := q.QueryRowContext(ctx, "SELECT ifnull(max(version), 0) FROM sendproof_formats WHERE component = ?", s.Component).Scan(&stored)
	switch format, isInteger := stored.(int64); {
	case err != nil:
		return 0, err
	case !isInteger || format < 0:
		return 0, ErrBadFormat
	case format > int64(s.Latest()):
		return int(format), ErrNewerFormat
	default:
		return int(format), nil
	}
}

// SharesDatabase reports whether another component has tables in the database.
func (s Schema) SharesDatabase(ctx context.Context, q Querier) (shares bool, err error) {
	err = q.QueryRowContext(ctx, "SELECT count(*) > 0 FROM sendproof_formats WHERE component != ?", s.Component).Scan(&shares)
	return shares, err
}

// Migrate runs the steps that db lacks, all in one transaction. So a process
// that is killed leaves the old format whole, and of two processes that migrate
// at once, the second finds nothing to do. Tables that are up to date, or newer,
// are not even locked.
func (s Schema) Migrate(ctx context.Context, db *sql.DB) error {
	if format, err := s.Format(ctx, db); err != nil || format == s.Latest() {
		return err
	}
	tx, err := BeginImmediate(ctx, db)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	format, err := s.Format(ctx, tx) // another process may have had the lock first
	if err != nil {
		return err
	}
	if err := s.MigrateFrom(ctx, tx, format); err != nil {
		return err
	}
	return tx.Commit()
}

// MigrateFrom is [Schema.Migrate] for a caller that has more to do in the same
// transaction. The caller must have taken the write lock before it read format.
func (s Schema) MigrateFrom(ctx context.Context, tx *sql.Tx, format int) error {
	for _, step := range s.Steps[format:] {
		if err := step(ctx, tx); err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx, `
		CREATE TABLE IF NOT EXISTS sendproof_formats (component TEXT PRIMARY KEY, version INTEGER NOT NULL) WITHOUT ROWID`)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		INSERT INTO sendproof_formats (component, version) VALUES (?, ?)
		ON CONFLICT DO UPDATE SET version = excluded.version WHERE version < excluded.version`, s.Component, s.Latest())
	return err
}
