package outbox

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/ticket"
)

// settle stores the result of a check that began with the record e, and returns
// it without the rows of other entries. If another check has stored a result in
// the meantime, it looks at the history again from there.
//
// The Result can be used whatever the error, which says why it was not stored.
func (o *Outbox) settle(ctx context.Context, e record, r confirm.Result) (confirm.Result, error) {
	found := open(r.Ticket)
	changed, err := o.keep(ctx, e, found)
	if changed != nil {
		return o.lookAgain(ctx, *changed, open(r.Ticket))
	}
	kept := seal(found).Result()
	kept.Checks, kept.Waited = r.Checks, r.Waited
	return kept, err
}

// lookAgain reads even for a delivered entry, because the other check may have
// stored that from a single read, and this one may have seen an error since.
func (o *Outbox) lookAgain(ctx context.Context, e record, seen *ticket.Contents) (confirm.Result, error) {
	if e.unsent() {
		return e.result(), nil
	}
	readCtx, cancel := outlive(ctx)
	defer cancel()
	r := o.checker.Recheck(readCtx, seal(withTrouble(e.ticket, seen)))
	if r.Reason == confirm.CheckStopped {
		return r, readCtx.Err()
	}
	return o.settle(ctx, e, r)
}

// withTrouble returns a stored ticket with what another check has seen, and the
// history may no longer show: the sender's timeout, and errors on rows.
func withTrouble(stored, seen *ticket.Contents) *ticket.Contents {
	t := open(seal(stored))
	t.TimedOut = t.TimedOut || seen.TimedOut
	for _, r := range seen.Rows {
		switch i := slices.IndexFunc(t.Rows, func(k ticket.Row) bool { return rowName(k) == rowName(r) }); {
		case !r.HadError:
		case i < 0:
			r.Decides = nil
			t.Rows, t.Answer = append(t.Rows, r), cmp.Or(t.Answer, seen.Answer)
		case !t.Rows[i].HadError:
			t.Rows[i].HadError, t.Rows[i].ErrorCode, t.Rows[i].Decides = true, r.ErrorCode, nil
		}
	}
	return t
}

// keep is the transaction of settle. It returns the entry as it is now, and
// stores nothing, if that has changed since e.
func (o *Outbox) keep(ctx context.Context, e record, found *ticket.Contents) (changed *record, err error) {
	ctx, cancel := outlive(ctx)
	defer cancel()
	owned := false
	defer func() {
		if !owned {
			e.withoutNewRows(found)
		}
	}()

	tx, err := o.beginKeep(ctx)
	if err != nil {
		return nil, err
	}
	defer tx.Rollback()
	now, err := first(ctx, tx, nil, "WHERE e.seq = ?", e.seq)
	if err != nil {
		return nil, err
	}
	// Only the attempt itself can know that it sent nothing, so that stands.
	if now != nil && now.revision != e.revision && found.Unsent == "" {
		return now, nil
	}
	if err := e.dropForeignRows(ctx, tx, found); err != nil {
		return nil, err
	}
	owned = true
	if now == nil {
		return nil, errStale
	}
	if err := o.update(ctx, tx, *now, found); err != nil {
		return nil, err
	}
	return nil, tx.Commit()
}

// beginKeep does not lock a read-only store, which can still tell a row's owner.
func (o *Outbox) beginKeep(ctx context.Context) (*sql.Tx, error) {
	if o.store.ReadOnly() {
		return o.store.DB().BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	}
	return sqlite.BeginImmediate(ctx, o.store.DB())
}

// update makes found the ticket of e, and its rows e's own.
func (o *Outbox) update(ctx context.Context, tx *sql.Tx, e record, found *ticket.Contents) error {
	found.To, found.Group, found.Started = e.ticket.To, e.ticket.Group, e.ticket.Started // an unsent ticket lacks them
	encoded, err := found.Encode()
	if err != nil || e.revision > 0 && string(encoded) == e.encoded {
		return err
	}
	if err := o.checkWritable(ctx, tx); err != nil {
		return err
	}
	settled := sql.Null[int64]{V: o.clock().Now().UnixNano(), Valid: seal(found).Result().Status != confirm.Unconfirmed}
	if !e.settled.IsZero() {
		settled.V = e.settled.UnixNano()
	}
	_, err = tx.ExecContext(ctx, "UPDATE sendproof_outbox SET revision = revision + 1, settled = ?, ticket = ? WHERE seq = ?",
		settled, string(encoded), e.seq)
	if err == nil && found.Unsent != "" {
		_, err = tx.ExecContext(ctx, "DELETE FROM sendproof_outbox_rows WHERE entry = ?", e.seq)
	}
	for _, r := range e.newRows(found) {
		if err == nil {
			_, err = tx.ExecContext(ctx, "INSERT INTO sendproof_outbox_rows VALUES (?, ?) ON CONFLICT DO NOTHING", e.seq, rowName(r))
		}
	}
	return err
}
