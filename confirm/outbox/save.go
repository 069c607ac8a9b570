package outbox

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sendproof/sendproof/internal/ticket"
)

// errOvertaken means that another check has saved a result since this one began.
var errOvertaken = errors.New("another check has saved a result")

// A source is the check that a result comes from. The zero source is a single
// read, which never takes a delivery back.
type source struct {
	// own is the attempt's own check, which has watched for a whole window. It may
	// have seen an error follow a delivery that another call glimpsed and saved.
	own bool

	// callerWaits tells, for the own check, whether Send's caller is still there
	// to hear the result.
	callerWaits func() bool

	// early is a single read for an attempt that may still be under way. It stores
	// nothing but a success, and does not take the attempt for ended.
	early bool
}

// save stores found, the ticket from a check that began with e. If another check
// has saved a result in the meantime, it reads the history again from there.
//
// The record can be used whatever the error, which says why it was not stored.
func (o *Outbox) save(ctx context.Context, e record, found *ticket.Contents, from source) (record, error) {
	for {
		current, err := o.saveIfUnchanged(ctx, e, found, from)
		if !errors.Is(err, errOvertaken) {
			return current, err
		}
		switch e = current; {
		case e.unsent(), e.forgotten:
			return e, nil
		case e.delivered() && !from.own:
			found = e.ticket.WithReceiptsOf(found)
			continue
		}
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
func (o *Outbox) saveIfUnchanged(ctx context.Context, e record, found *ticket.Contents, from source) (record, error) {
	unsaved := e.withTicket(found.WithNewRowsWithheld(e.ticket))
	var current record
	err := o.write(ctx, func(ctx context.Context, tx *sql.Tx) (err error) {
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
		own, err := t.withOwnRows(ctx, e, found)
		if err != nil {
			return err
		}
		if unsaved = e.withTicket(own); gone {
			return errStale
		}
		current, err = o.revise(ctx, t, current, own, from)
		return err
	})
	if err != nil && !errors.Is(err, errOvertaken) {
		return unsaved, err
	}
	return current, err
}

// revise makes own the ticket of a stored record.
func (o *Outbox) revise(ctx context.Context, t tables, stored record, own *ticket.Contents, from source) (e record, err error) {
	switch e = stored.withTicket(own); {
	case from.early && !isSuccess(e.result.Status):
		return stored, nil
	case stored.hasStored(own) && !from.own:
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
	if from.own || e.settled.IsZero() && !from.early {
		e.settled = o.clock().Now()
	}
	if from.own {
		e.callerKnows = isSuccess(e.result.Status) && from.callerWaits()
	}
	e.revision++
	return e, t.update(ctx, e)
}
