package outbox

import (
	"context"
	"errors"
)

// Recheck reads the history once more for an entry, and stores what it finds. It
// never sends or waits. An entry that is delivered, forgotten or provably unsent
// is returned as it is: a later read receipt comes through [Outbox.Follow].
//
// An unknown chat or ID is [receipt.ErrAbsent]. If only the storing fails, the
// error comes with the Entry.
func (o *Outbox) Recheck(ctx context.Context, chat, id string) (Entry, error) {
	for {
		e, err := o.recordOf(ctx, id)
		if err == nil && e.chat != chat {
			err = errNoRecord
		}
		if err != nil {
			return Entry{Chat: chat, ID: id}, explain(err)
		}
		if e, err = o.recheck(ctx, e); !errors.Is(err, errStale) {
			return e.entry(), explain(err)
		}
	}
}

// recheck returns a usable record whatever the error.
func (o *Outbox) recheck(ctx context.Context, e record) (record, error) {
	if e.hasStatusForGood() {
		return e, nil
	}
	r := o.checker.Recheck(ctx, e.result.Ticket)
	found := openTicket(r.Ticket)
	if !found.Stopped && !e.hasStored(found) {
		saved, err := o.save(context.WithoutCancel(ctx), e, found, source{})
		saved.result.Checks, saved.result.Waited = r.Checks, r.Waited
		return saved, err
	}

	// This check has nothing to store, but another may have had.
	ctx, cancel := outlive(ctx)
	defer cancel()
	current, err := read(ctx, o, func(t tables) (record, error) { return t.bySeq(ctx, e.seq) })
	if err != nil {
		return e, err
	}
	if current.revision == e.revision && !found.Stopped {
		current.result = r
	}
	return current, nil
}

// Pending returns the unconfirmed entries that are not forgotten, oldest first.
// A host that does not [Outbox.Follow] passes them to [Outbox.Recheck] when it
// starts. It reads no history and sends nothing.
//
// If some entries are damaged, it returns the others with the error.
func (o *Outbox) Pending(ctx context.Context) ([]Entry, error) {
	slots, err := o.readPage(ctx, selectPending)
	var entries []Entry
	for _, s := range slots {
		if s.damage != nil {
			err = s.damage
		} else {
			entries = append(entries, s.entry())
		}
	}
	return entries, explain(err)
}
