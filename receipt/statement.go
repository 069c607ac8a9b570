package receipt

import (
	"context"
	"database/sql"
	"errors"
)

// A statement is one that every command runs. Compiling it each time would
// double its cost.
type statement int

const (
	lockIfNew statement = iota
	takeLock
	readState
	firstOfAny
	firstOfCaller
	insertReceipt
	begin
	savepoint
	undoEffect
	keepEffect
	statementCount
)

var queries = [statementCount]string{
	// This counts one row if the checks of lock and find would pass and the ID
	// is unused. It names every column so that it fails without one, and
	// SQLite writes no page for a row that stays the same.
	lockIfNew: `UPDATE sendproof_formats SET version = version
		WHERE component = '` + component + `' AND version = ?1
		AND (SELECT foreign_keys FROM pragma_foreign_keys)
		AND (?2 = 0 OR ?2 >= (SELECT user_version FROM pragma_user_version))
		AND NOT EXISTS (SELECT seq, ` + columnNames + ` FROM sendproof_receipts WHERE id = ?3)`,
	// A write waits for the lock and keeps it, even if it changes no row.
	takeLock: "DELETE FROM sendproof_formats WHERE false",
	readState: `SELECT (SELECT foreign_keys FROM pragma_foreign_keys), (SELECT user_version FROM pragma_user_version),
		ifnull((SELECT version FROM sendproof_formats WHERE component = '` + component + `'), 0)`,
	// The plus keeps the planner from scanning the table in the order of seq.
	firstOfAny:    "SELECT " + columnNames + " FROM sendproof_receipts WHERE seq = (SELECT min(+seq) FROM sendproof_receipts WHERE id = ?)",
	firstOfCaller: "SELECT " + columnNames + " FROM sendproof_receipts WHERE id = ? AND caller = ?",
	insertReceipt: "INSERT INTO sendproof_receipts (" + columnNames + ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
	begin:         "BEGIN",
	savepoint:     "SAVEPOINT sendproof_effect",
	undoEffect:    "ROLLBACK TO sendproof_effect",
	keepEffect:    "RELEASE sendproof_effect",
}

// prepare runs before any transaction, because it needs a connection of its own.
// A statement that does not fit the tables stays unprepared, and reports that
// when it is run: the other statements, and the host, may still work.
func (s *Store) prepare(ctx context.Context) error {
	for i, query := range queries {
		var err error
		s.prepared[i], err = s.db.PrepareContext(ctx, query)
		if err = explain(ctx, err); err != nil && !errors.Is(err, ErrUnreadable) {
			return err
		}
	}
	return nil
}

// exec uses no connection but that of tx.
func (s *Store) exec(ctx context.Context, tx *sql.Tx, st statement, args ...any) (sql.Result, error) {
	// No other statement waits. Watching the context would cost each a
	// goroutine, and interrupting a write can end the whole transaction.
	if st != lockIfNew && st != takeLock {
		ctx = context.WithoutCancel(ctx)
	}
	if s.prepared[st] == nil {
		return tx.ExecContext(ctx, queries[st], args...)
	}
	return tx.StmtContext(ctx, s.prepared[st]).ExecContext(ctx, args...)
}

// queryRow uses the connection of tx, or any if tx is nil.
func (s *Store) queryRow(ctx context.Context, tx *sql.Tx, st statement, args ...any) *sql.Row {
	switch prepared := s.prepared[st]; {
	case prepared == nil && tx == nil:
		return s.db.QueryRowContext(ctx, queries[st], args...)
	case prepared == nil:
		return tx.QueryRowContext(ctx, queries[st], args...)
	case tx == nil:
		return prepared.QueryRowContext(ctx, args...)
	default:
		return tx.StmtContext(ctx, prepared).QueryRowContext(ctx, args...)
	}
}
