package outbox

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/ticket"
)

// pageSize is how many records a long walk reads at a time.
const pageSize = 64

// tables runs the statements of sql.go, on the pool or in a transaction.
type tables struct {
	conn interface {
		sqlite.Querier
		ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	}
}

// read runs f outside any transaction, when its turn has come.
func read[T any](ctx context.Context, o *Outbox, f func(tables) (T, error)) (v T, err error) {
	err = o.db.Read(ctx, func() error {
		v, err = f(tables{o.db})
		return err
	})
	return v, err
}

func (o *Outbox) readPage(ctx context.Context, query string, args ...any) ([]slot, error) {
	return read(ctx, o, func(t tables) ([]slot, error) { return t.page(ctx, query, args...) })
}

// write runs f in a transaction, when its turn has come, and commits unless f
// fails. It does not lock a read-only store, in which f can still read.
func (o *Outbox) write(ctx context.Context, f func(context.Context, *sql.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return o.db.Write(ctx, func() error {
		ctx, cancel := context.WithTimeout(ctx, bookkeepingTime)
		defer cancel()
		tx, err := o.beginWrite(ctx)
		if err != nil {
			return err
		}
		defer tx.Rollback()
		if err := f(ctx, tx); err != nil {
			return err
		}
		return tx.Commit()
	})
}

func (o *Outbox) beginWrite(ctx context.Context) (*sql.Tx, error) {
	if o.store.ReadOnly() {
		return o.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	}
	return sqlite.BeginImmediate(ctx, o.db.DB)
}

func (t tables) exec(ctx context.Context, query string, args ...any) error {
	_, err := t.conn.ExecContext(ctx, query, args...)
	return err
}

func (t tables) ask(ctx context.Context, query string, args ...any) (yes bool, err error) {
	err = t.conn.QueryRowContext(ctx, query, args...).Scan(&yes)
	return yes, err
}

// page returns all that a query for records selects.
func (t tables) page(ctx context.Context, query string, args ...any) ([]slot, error) {
	rows, err := t.conn.QueryContext(ctx, query, args...)
	return sqlite.Collect(rows, err, scanSlot)
}

// one returns the record that a query selects, or errNoRecord.
func (t tables) one(ctx context.Context, query string, args ...any) (record, error) {
	switch page, err := t.page(ctx, query, args...); {
	case err != nil:
		return record{}, err
	case len(page) == 0:
		return record{}, errNoRecord
	case page[0].damage != nil:
		return record{}, page[0].damage
	default:
		return page[0].record, nil
	}
}

// bySeq returns the record of an attempt as it is now, or errStale if it has gone.
func (t tables) bySeq(ctx context.Context, seq int64) (record, error) {
	e, err := t.one(ctx, selectBySeq, seq)
	if errors.Is(err, errNoRecord) {
		err = errStale
	}
	return e, err
}

// byID returns the record of an ID, or errNoRecord.
func (t tables) byID(ctx context.Context, id string) (record, error) {
	return t.one(ctx, selectByID, id)
}

func (t tables) nextChange(ctx context.Context) (change int64, err error) {
	err = t.conn.QueryRowContext(ctx, takeChange).Scan(&change)
	if errors.Is(err, sql.ErrNoRows) {
		err = errNoChanges
	}
	return change, err
}

// insert adds the record of an attempt that is about to be made, and returns it
// with its seq and change. The caller is that of its receipt.
func (t tables) insert(ctx context.Context, e record, caller string, digests []ticket.Digest) (record, error) {
	encoded, err := e.ticket.Encode()
	if err != nil {
		return record{}, err
	}
	if e.change, err = t.nextChange(ctx); err != nil {
		return record{}, err
	}
	started := nanos(e.ticket.Started)
	err = t.conn.QueryRowContext(ctx, insertEntry, e.id, caller, e.chat, string(encoded), e.change,
		e.recipient().key(), aliasesColumn(e.aliases), started).Scan(&e.seq)
	if sqlite.ClassOf(err) == sqlite.Constraint {
		return record{}, errLostReceipt
	}
	for _, name := range e.names() {
		for _, key := range name.pieceKeys(digests) {
			if err == nil {
				err = t.exec(ctx, insertPiece, e.seq, key, started)
			}
		}
	}
	return e, err
}

func aliasesColumn(aliases []string) sql.Null[string] {
	return sql.Null[string]{V: jsonArray(aliases), Valid: len(aliases) > 0}
}

// update rewrites a record, which from then on owns the rows of its ticket.
func (t tables) update(ctx context.Context, e record) error {
	encoded, err := e.ticket.Encode()
	if err != nil {
		return err
	}
	settled := sql.Null[int64]{V: nanos(e.settled), Valid: !e.settled.IsZero()}
	err = t.exec(ctx, updateEntry, e.revision, settled, e.callerKnows, string(encoded), e.change, string(e.result.Status), e.final(), e.seq)
	if err != nil {
		return err
	}
	if e.unsent() { // no row is its own, and no message repeats it
		for _, statement := range []string{deleteRows, deletePieces, liftFences} {
			if err := t.exec(ctx, statement, e.seq); err != nil {
				return err
			}
		}
	}
	for _, r := range e.ticket.Rows {
		if err := t.exec(ctx, insertRow, e.seq, r.Name()); err != nil {
			return err
		}
	}
	return nil
}
