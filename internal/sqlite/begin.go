package sqlite

import (
	"context"
	"database/sql"
)

// BeginImmediate begins a transaction that holds the write lock, whatever kind
// db begins by itself. A deferred one that has read cannot wait for that lock.
func BeginImmediate(ctx context.Context, db *sql.DB) (*sql.Tx, error) {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	// database/sql has no option for it, so swap the transaction under tx.
	if _, err := tx.ExecContext(ctx, "ROLLBACK; BEGIN IMMEDIATE"); err != nil {
		_ = tx.Rollback() // frees the connection
		return nil, err
	}
	return tx, nil
}
