package messagestest

import (
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// A writer is a transaction that keeps its first error and then does nothing.
type writer struct {
	tx     *sql.Tx
	legacy bool
	now    time.Time
	err    error
}

// write runs f in one transaction, so that a reader sees all of it or none.
func (m *Messages) write(f func(*writer)) error {
	tx, err := m.db.Begin()
	if err == nil {
		w := writer{tx: tx, legacy: m.legacy, now: m.Now()}
		if f(&w); w.err != nil {
			err = errors.Join(w.err, tx.Rollback())
		} else {
			err = tx.Commit()
		}
	}
	if err != nil {
		return fmt.Errorf("messagestest: %w", err)
	}
	return nil
}

func (w *writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// exec returns the id of the row that the statement inserted.
func (w *writer) exec(query string, args ...any) (id int64) {
	if w.err != nil {
		return 0
	}
	result, err := w.tx.Exec(query, args...)
	if err == nil {
		id, err = result.LastInsertId()
	}
	w.fail(err)
	return id
}

// number returns the one value of a query, or 0 for NULL or no row.
func (w *writer) number(query string, args ...any) int64 { return valueOf[int64](w, query, args) }

// text is like number for a string.
func (w *writer) text(query string, args ...any) string { return valueOf[string](w, query, args) }

func valueOf[T any](w *writer, query string, args []any) T {
	var v sql.Null[T]
	if err := w.tx.QueryRow(query, args...).Scan(&v); !errors.Is(err, sql.ErrNoRows) {
		w.fail(err)
	}
	return v.V
}
