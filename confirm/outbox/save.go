package outbox

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sendproof/sendproof/internal/ticket"
)

// errOvertaken means that another check has saved a result since this one began.
var errOvertaken = errors.New("another check has saved a result")

// A checkKind says which check a result comes from.
type checkKind int

const (
	// A singleRead never takes a delivery back.
	singleRead checkKind = iota
	// The attemptsOwn check has watched for a whole window. It may have seen an
	// error follow a delivery that another call glimpsed and saved.
	attemptsOwn
)

// save stores found, the ticket from a check that began with e. If another check
// has saved a result in the meantime, it reads the history again from there.
//
// The record can be used whatever the error, which says why it was not stored.
func (o *Outbox) save(ctx context.Context, e record, found *ticket.Contents, kind checkKind) (record, error) {
	for {
		current, err := o.saveIfUnchanged(ctx, e, found)
		if !errors.Is(err, errOvertaken) {
			return current, err
		}
		if current.unsent() || current.forgotten || current.delivered() && kind == singleRead {
			return current, nil
		}
		e = current
		if found, err = o.readOnce(ctx, e.ticket.MergedWith(found)); err != nil {
			return e.withTicket(found.WithNewRowsWithheld(e.ticket)), err
		}
	}
}

// readOnce outlives ctx, and fails only if the history hangs.
func (o *Outbox) readOnce(ctx context.Context, t *ticket.Contents) (*ticket.Contents, error) {
	ctx, cancel := outlive(ctx)
	defer cancel()
	r := o.checker.Recheck(ctx, sealTicket(t))
	return openTicket(r.Ticket), ctx.Err()
}

// saveIfUnchanged is one compare-and-swap. With errOvertaken it returns the
// record as it is stored. With any other error it returns e with as much of
// found as is known to be e's own.
func (o *Outbox) saveIfUnchanged(ctx context.Context, e record, found *ticket.Contents) (record, error) {
	unsaved := e.withTicket(found.WithNewRowsWithheld(e.ticket))
	names, err := o.rivalNames(ctx, e, found)
	if err != nil {
		return unsaved, err
	}
	var current record
	err = o.write(ctx, func(ctx context.Context, tx *sql.Tx) (err error) {
		t := tables{tx}
		current, err = t.bySeq(ctx, e.seq)
		gone := errors.Is(err, errStale)
		if err != nil && !gone {
			return err
		}
		// Only the attempt itself can know that it sent nothing, so that stands.
		if !gone && current.revision != e.revision && (found.Unsent == "" || current.forgotten) {
			return errOvertaken
		}
		own, err := t.withOwnRows(ctx, e, names, found)
		if err != nil {
			return err
		}
		if unsaved = e.withTicket(own); gone {
			return errStale
		}
		current, err = o.revise(ctx, t, current, own)
		return err
	})
	if err != nil && !errors.Is(err, errOvertaken) {
		return unsaved, err
	}
	return current, err
}

// revise makes own the ticket of a stored record.
func (o *Outbox) revise(ctx context.Context, t tables, stored record, own *ticket.Contents) (e record, err error) {
	if e = stored.withTicket(own); stored.hasStored(own) {
		return e, nil
	}
	if err := o.checkWritable(ctx, t); err != nil {
		return e, err
	}
	if stored.revision == 0 || !sameNews(stored.result, e.result) {
		if e.change, err = t.nextChange(ctx); err != nil {
			return e, err
		}
	}
	if stored.result.Status.Outcome() != e.result.Status.Outcome() {
		e.settled = o.clock().Now()
	}
	e.revision++
	return e, t.update(ctx, e)
}
