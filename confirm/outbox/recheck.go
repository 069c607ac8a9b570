package outbox

import (
	"context"
	"errors"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/ticket"
)

// Recheck reads the history once more for an entry, and stores what it finds. It
// never sends or waits. A delivered entry keeps its status, and only gains
// DeliveredAt and ReadAt. One that is forgotten or provably unsent is returned as
// it is.
//
// Give the chat as the Request had it, which may be empty. An unknown chat or ID
// is [receipt.ErrAbsent]. If only the storing fails, the error comes with the Entry.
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
	if e.final() {
		return e, nil
	}
	found, r := look(ctx, o.checker, e)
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
		current.result = judge(found)
		current.result.Checks, current.result.Waited, current.result.HistoryErr = r.Checks, r.Waited, r.HistoryErr
	}
	return current, nil
}

// recheckStatus is recheck for a caller that does not need a delivered entry's receipts.
func (o *Outbox) recheckStatus(ctx context.Context, e record) (record, error) {
	if e.hasStatusForGood() {
		return e, nil
	}
	return o.recheck(ctx, e)
}

// look reads the history once. It returns e's ticket with what it may take from
// that read, which can be used even if the read failed, and the check's own result.
func look(ctx context.Context, c *confirm.Checker, e record) (*ticket.Contents, confirm.Result) {
	r := c.Recheck(ctx, e.result.Ticket)
	if e.delivered() {
		return e.ticket.WithReceiptsOf(openTicket(r.Ticket)), r
	}
	return openTicket(r.Ticket), r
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
