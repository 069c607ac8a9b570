package outbox

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/ticket"
	"github.com/sendproof/sendproof/receipt"
)

// An admission is what a request turns out to be.
type admission int

const (
	fresh  admission = iota // it now has an entry, and its message must be sent
	retry                   // its ID has an entry already
	repeat                  // another ID has a recent entry for its message
)

// admit decides, in one transaction, whether a request's message is sent. It
// returns the record that the admission is about.
func (o *Outbox) admit(ctx context.Context, r Request, t *ticket.Contents) (as admission, e record, err error) {
	tx, err := o.store.DB().BeginTx(ctx, nil)
	if err != nil {
		return as, e, explain(err)
	}
	defer tx.Rollback()

	// This takes the write lock, so it comes first.
	_, err = o.store.Insert(ctx, tx, r.command(), receipt.Pointer{Epoch: schema.Component})
	newID := err == nil
	if errors.Is(err, receipt.ErrDuplicate) {
		if e, err = load(ctx, tx, r.ID); err == nil && !e.unsent() {
			return retry, e, nil
		}
	}
	if err != nil {
		return as, e, explain(err)
	}

	earlier, err := o.repeated(ctx, tx, t)
	if err != nil {
		return as, e, explain(err)
	}
	if earlier != nil && earlier.id != r.Repeats {
		return repeat, *earlier, nil
	}

	if r.Shown != "" {
		shown, err := first(ctx, tx, nil, "WHERE e.id = ?", r.Repeats)
		if err != nil {
			return as, e, explain(err)
		}
		if shown != nil && !shown.unsent() && shown.result().Status != r.Shown {
			return repeat, *shown, nil
		}
	}

	if e, err = o.insert(ctx, tx, r, t, e.seq); err != nil {
		return as, e, explain(err)
	}
	if newID && r.Effect != nil {
		if err := r.Effect(tx); err != nil {
			return as, e, fmt.Errorf("outbox: the effect failed, so this call sent nothing: %w", err)
		}
	}
	return fresh, e, explain(tx.Commit())
}

// insert adds the entry of an attempt, in place of the unsent one with the seq
// replaces, if there is one.
func (o *Outbox) insert(ctx context.Context, tx *sql.Tx, r Request, t *ticket.Contents, replaces int64) (record, error) {
	if err := errors.Join(o.checkWritable(ctx, tx), checkDurable(ctx, tx)); err != nil {
		return record{}, err
	}
	t.Stopped = true // which is the truth about it, should this process die
	encoded, err := t.Encode()
	if err != nil {
		return record{}, err
	}
	if replaces != 0 {
		if _, err := tx.ExecContext(ctx, "DELETE FROM sendproof_outbox WHERE seq = ?", replaces); err != nil {
			return record{}, err
		}
	}
	e := record{chat: r.Chat, id: r.ID, ticket: t, encoded: string(encoded)}
	err = tx.QueryRowContext(ctx, `
		INSERT INTO sendproof_outbox (id, caller, revision, ticket)
		SELECT id, caller, 0, ? FROM sendproof_receipts WHERE id = ? AND method = ? RETURNING seq`,
		e.encoded, r.ID, method).Scan(&e.seq)
	if sqlite.CodeOf(err).Primary() == sqlite.Constraint {
		return record{}, damaged(errors.New("it has lost its receipt"))
	} else if err != nil {
		return record{}, err
	}
	for _, p := range t.Pieces {
		_, err := tx.ExecContext(ctx, "INSERT INTO sendproof_outbox_pieces VALUES (?, ?) ON CONFLICT DO NOTHING", e.seq, keyOf(t, p))
		if err != nil {
			return record{}, err
		}
	}
	return e, nil
}
