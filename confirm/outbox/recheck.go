package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/sendproof/sendproof/confirm"
)

// Recheck reads the history once more for an entry, unless it is delivered or
// provably sent nothing, and stores what it finds. It never sends or waits.
//
// An unknown chat or ID is [receipt.ErrAbsent]. If only the storing fails, the
// error comes with the Entry.
func (o *Outbox) Recheck(ctx context.Context, chat, id string) (Entry, error) {
	for {
		e, err := load(ctx, o.store.DB(), id)
		if err == nil && e.chat != chat {
			err = errNoEntry
		}
		if err != nil {
			return Entry{Chat: chat, ID: id}, explain(err)
		}
		if r, err := o.recheck(ctx, e); !errors.Is(err, errStale) {
			return e.entry(r), explain(err)
		}
	}
}

// recheck returns a usable Result whatever the error.
func (o *Outbox) recheck(ctx context.Context, e record) (confirm.Result, error) {
	stored := e.result()
	if stored.Status == confirm.Delivered || e.unsent() {
		return stored, nil
	}
	if r := o.checker.Recheck(ctx, stored.Ticket); r.Reason != confirm.CheckStopped {
		return o.settle(ctx, e, r)
	}
	// A check that was cut short has nothing to store, but another may have had.
	ctx, cancel := outlive(ctx)
	defer cancel()
	now, err := first(ctx, o.store.DB(), nil, "WHERE e.seq = ?", e.seq)
	if now == nil {
		return stored, cmp.Or(err, errStale)
	}
	return now.result(), nil
}

// Pending returns the unconfirmed entries, oldest first, for a host to pass to
// [Outbox.Recheck] when it starts. It reads no history and sends nothing.
//
// If some entries are damaged, it returns the others with the error.
func (o *Outbox) Pending(ctx context.Context) ([]Entry, error) {
	rows, err := o.store.DB().QueryContext(ctx, selectRecords+"WHERE e.settled IS NULL ORDER BY e.seq")
	if err != nil {
		return nil, explain(err)
	}
	defer rows.Close()
	var entries []Entry
	var damage error
	for rows.Next() {
		if e, err := scanRecord(rows); err != nil {
			damage = fmt.Errorf("row %d of sendproof_outbox: %w", e.seq, err)
		} else {
			entries = append(entries, e.entry(e.result()))
		}
	}
	return entries, explain(errors.Join(rows.Err(), damage))
}
