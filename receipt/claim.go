package receipt

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sendproof/sendproof/internal/sqlite"
)

// admit starts every call, given the flaw of its argument.
func (s *Store) admit(f flaw) error {
	if s.closed.Load() {
		return errClosed
	}
	return f.refuse()
}

// inTurn runs f in one of the database's queues. It explains an error of the
// queue, and passes on that of f as it is.
func inTurn(ctx context.Context, queue func(context.Context, func() error) error, f func() error) error {
	ran := false
	err := queue(ctx, func() error {
		ran = true
		return f()
	})
	if !ran {
		return explain(ctx, err)
	}
	return err
}

// find is Lookup in tx, or outside any transaction if tx is nil.
func (s *Store) find(ctx context.Context, tx *sql.Tx, c Command) (Receipt, error) {
	st, args := firstOfAny, []any{c.ID}
	if c.PerCaller {
		st, args = firstOfCaller, []any{c.ID, c.Caller}
	}
	var stored row
	switch err := s.queryRow(ctx, tx, st, args...).Scan(stored.targets()...); {
	case errors.Is(err, sql.ErrNoRows), sqlite.Lacks(err, "table") && s.neverInstalled(ctx, tx):
		return Receipt{}, ErrAbsent
	case err != nil:
		return Receipt{}, explain(ctx, err)
	}
	first, err := stored.decode()
	if err != nil {
		return Receipt{}, err
	}
	return first, first.Command.conflict(c)
}

// neverInstalled tells a read-only database that never had receipts from one
// that has lost them.
func (s *Store) neverInstalled(ctx context.Context, tx *sql.Tx) bool {
	var q sqlite.Querier = s.db
	if tx != nil {
		q = tx
	}
	version, err := schema.Format(ctx, q)
	return s.ReadOnly() && err == nil && version == 0
}

// claim is find for a writer. It returns neither a receipt nor an error if c is
// new and may be written, and the lock then keeps it so until tx ends.
func (s *Store) claim(ctx context.Context, tx *sql.Tx, c Command) (Receipt, error) {
	readOnly := s.readOnly
	if readOnly == nil {
		if isNew, err := s.plainlyNew(ctx, tx, c.ID); isNew || err != nil {
			return Receipt{}, err
		}
		if readOnly = s.lock(ctx, tx); readOnly != nil && !errors.Is(readOnly, ErrReadOnly) {
			return Receipt{}, readOnly
		}
	}
	// A retry needs no write, so a read-only store still answers it.
	first, err := s.find(context.WithoutCancel(ctx), tx, c)
	switch {
	case first.Replayed:
		return first, err
	case errors.Is(err, ErrAbsent):
		return Receipt{}, readOnly
	}
	return Receipt{}, errors.Join(readOnly, err)
}

// plainlyNew is claim for the usual command, in one statement that returns no
// rows: database/sql starts a goroutine for each that does. If it reports false,
// lock and find tell why.
func (s *Store) plainlyNew(ctx context.Context, tx *sql.Tx, id string) (bool, error) {
	result, err := s.exec(ctx, tx, lockIfNew, schema.Latest(), s.options.MaxUserVersion, id)
	if err = explain(ctx, err); errors.Is(err, ErrUnreadable) || errors.Is(err, ErrReadOnly) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	counted, err := result.RowsAffected()
	return counted == 1, explain(ctx, err)
}

// lock takes the write lock, and then checks what may have changed since the
// store was opened: the pool's connections, and the database's versions.
func (s *Store) lock(ctx context.Context, tx *sql.Tx) error {
	if _, err := s.exec(ctx, tx, takeLock); err != nil {
		return explain(ctx, err)
	}
	var (
		foreignKeys  bool
		userVersion  int
		storedFormat any
	)
	if err := s.queryRow(context.WithoutCancel(ctx), tx, readState).Scan(&foreignKeys, &userVersion, &storedFormat); err != nil {
		return explain(ctx, err)
	}
	version, ok := storedFormat.(int64)
	switch {
	case !ok:
		return unreadable(sqlite.ErrBadFormat)
	case !foreignKeys:
		return errForeignKeys
	}
	return s.options.tooNew(int(version), userVersion)
}

func (s *Store) write(ctx context.Context, tx *sql.Tx, c Command, a Answer) (Receipt, error) {
	// The round trip gives the first answer the very form that a retry gets.
	r := Receipt{Command: c, Answer: a.columns().answer(), Written: now()}
	switch _, err := s.exec(ctx, tx, insertReceipt, values(r)...); {
	case sqlite.BreaksForeignKey(err):
		return Receipt{}, ErrUnknownChat
	case err != nil:
		return Receipt{}, explain(ctx, err)
	}
	return r, nil
}

// replaceHash is for erasing: a guess at a request can be tested against its hash.
func replaceHash(ctx context.Context, tx *sql.Tx, id, method string, hash [32]byte) error {
	_, err := tx.ExecContext(ctx, "UPDATE sendproof_receipts SET hash = ? WHERE id = ? AND method = ?", hash[:], id, method)
	return err
}
