package receipt

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// Do runs effect and writes its receipt in one transaction, unless the command
// has a receipt. Then it returns what [Store.Lookup] does, and effect does not run.
//
// The effect may only write to that transaction: anything else would outlive a
// rollback. It must not end the transaction, nor go on after a write has failed.
// It may create the command's chat.
//
// If the effect returns an error or panics, nothing is stored, the error or panic
// is passed on, and a retry runs it again. If it answers with a [Refusal], its
// writes are undone and the refusal is stored, so the chat must exist without them.
func (s *Store) Do(ctx context.Context, c Command, effect func(*sql.Tx) (Answer, error)) (Receipt, error) {
	if err := s.admit(c.flaw()); err != nil {
		return Receipt{}, err
	}
	if effect == nil {
		return Receipt{}, invalid("the effect is nil: pass a function, or use Lookup")
	}
	var r Receipt
	err := inTurn(ctx, s.db.Write, func() (err error) {
		r, err = s.do(ctx, c, effect)
		return err
	})
	return r, err
}

func (s *Store) do(ctx context.Context, c Command, effect func(*sql.Tx) (Answer, error)) (Receipt, error) {
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: s.ReadOnly()})
	if err != nil {
		return Receipt{}, explain(ctx, err)
	}
	defer tx.Rollback()
	if first, err := s.claim(ctx, tx, c); first.Replayed || err != nil {
		return first, err
	}
	answer, err := s.run(ctx, tx, effect)
	if err != nil {
		return Receipt{}, err
	}
	r, err := s.write(ctx, tx, c, answer)
	if err != nil {
		return Receipt{}, err
	}
	if err := tx.Commit(); err != nil {
		return Receipt{}, explain(ctx, err)
	}
	return r, nil
}

// run runs an effect, and undoes the writes of one that refuses.
func (s *Store) run(ctx context.Context, tx *sql.Tx, effect func(*sql.Tx) (Answer, error)) (Answer, error) {
	if _, err := s.exec(ctx, tx, savepoint); err != nil {
		return nil, explain(ctx, err)
	}
	answer, err := effect(tx)
	if err != nil {
		return nil, err
	}
	if err := answerFlaw(answer).refuse(); err != nil {
		return nil, err
	}
	end := keepEffect
	if _, refused := answer.(Refusal); refused {
		end = undoEffect
	}
	// A failed write can end the transaction without database/sql knowing, and
	// the receipt would then commit alone. The savepoint is gone in that case.
	if _, err := s.exec(ctx, tx, end); err != nil {
		return nil, explain(ctx, fmt.Errorf("the transaction ended during the effect, which must not commit, roll back or ignore a failed write: %w", err))
	}
	return answer, nil
}

// Insert writes a receipt in tx, an open transaction on [Store.DB], for a host
// that runs the transaction itself. It uses no other connection.
//
// If the ID has been used, it returns the first receipt with [ErrDuplicate] or
// [ErrConflict], so that the usual check of the error rolls the effect back.
// After these two, tx is as it was. After any other error, roll it back: SQLite
// may have ended it, and later statements would each commit alone.
//
// Insert takes the write lock before it reads. In a deferred transaction, call it
// or another write first, because one that has read cannot wait for the lock.
func (s *Store) Insert(ctx context.Context, tx *sql.Tx, c Command, a Answer) (Receipt, error) {
	if err := s.admit(c.flaw()); err != nil {
		return Receipt{}, err
	}
	if err := answerFlaw(a).refuse(); err != nil {
		return Receipt{}, err
	}
	if tx == nil {
		return Receipt{}, invalid("the transaction is nil: begin one on Store.DB, or use Do")
	}
	if err := s.db.CheckFile(); err != nil {
		return Receipt{}, explain(ctx, err)
	}
	// BEGIN succeeds only if an earlier failure has ended the transaction.
	if _, err := s.exec(ctx, tx, begin); err == nil {
		_, err := tx.ExecContext(ctx, "ROLLBACK")
		return Receipt{}, errors.Join(fmt.Errorf("receipt: SQLite has ended the transaction after a failed write: begin a new one: %w", sql.ErrTxDone), err)
	}
	switch first, err := s.claim(ctx, tx, c); {
	case err != nil:
		return first, err
	case first.Replayed:
		return first, ErrDuplicate
	}
	return s.write(ctx, tx, c, a)
}

// Lookup returns the receipt that a retry of c would get, and writes nothing.
// That is the first one written with c's ID: by any caller, or with PerCaller by
// this one. If its chat, method or hash differs, it comes with [ErrConflict].
//
// Only [ErrAbsent] means that the command has not run.
func (s *Store) Lookup(ctx context.Context, c Command) (Receipt, error) {
	if err := s.admit(c.flaw()); err != nil {
		return Receipt{}, err
	}
	var r Receipt
	err := inTurn(ctx, s.db.Read, func() (err error) {
		r, err = s.find(ctx, nil, c)
		return err
	})
	return r, err
}
