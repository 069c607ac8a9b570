package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/ticket"
	"github.com/sendproof/sendproof/receipt"
)

// Send sends a message and checks it, unless its ID has an entry. Then it
// returns that entry with Replayed, checked again, or [receipt.ErrConflict] if
// the entry is of another message or chat. Only an entry that provably sent
// nothing is attempted again. A new ID for a recent message is a [*RepeatError].
//
// An error means that this call sent nothing. An earlier one may have: it is
// the Entry's Result that says whether a retry is safe. Once the message may be
// out there is no error, even if the context ends or the store fails.
func (o *Outbox) Send(ctx context.Context, r Request) (Entry, error) {
	for {
		if entry, err := o.try(ctx, r); !errors.Is(err, errStale) {
			return entry, err
		}
	}
}

func (o *Outbox) try(ctx context.Context, r Request) (Entry, error) {
	t, err := o.checker.Begin(ctx, r.Message)
	if errors.Is(err, confirm.ErrNotSent) {
		return o.giveUp(ctx, r, ticket.NotSent, err)
	} else if err != nil {
		return o.giveUp(ctx, r, ticket.Cancelled, err)
	}
	if err := o.recheckShown(ctx, r); err != nil {
		return r.refused(confirm.Result{}), err
	}
	switch as, e, err := o.admit(ctx, r, open(t)); {
	case err != nil && ctx.Err() != nil:
		return o.giveUp(ctx, r, ticket.Cancelled, cancelled(ctx))
	case err != nil:
		return r.refused(confirm.Result{}), err
	case as == retry:
		return o.replay(ctx, e)
	case as == repeat:
		return r.refused(confirm.Result{}), o.refuseRepeat(ctx, e)
	default:
		return o.attempt(ctx, e, t, r.Message)
	}
}

func cancelled(ctx context.Context) error {
	return fmt.Errorf("outbox: cancelled before sending: %w", ctx.Err())
}

// giveUp answers a request that ended before it had an entry. It may say that
// nothing was sent only if that is true of its ID.
func (o *Outbox) giveUp(ctx context.Context, r Request, why ticket.Unsent, cause error) (Entry, error) {
	ctx, cancel := outlive(ctx)
	defer cancel()
	var e record
	_, err := o.store.Lookup(ctx, r.command())
	if err == nil || errors.Is(err, receipt.ErrAbsent) {
		e, err = load(ctx, o.store.DB(), r.ID)
	}
	switch {
	case errors.Is(err, errNoEntry), err == nil && e.unsent():
		return r.refused(seal(&ticket.Contents{Unsent: why}).Result()), cause
	case err != nil:
		return r.refused(confirm.Result{}), explain(err)
	}
	entry := e.entry(e.result())
	entry.Replayed = true
	return entry, nil
}

// attempt calls the sender for an entry that has just been committed.
func (o *Outbox) attempt(ctx context.Context, e record, t confirm.Ticket, m confirm.Message) (Entry, error) {
	// The check's verdict may yet change, so it is logged here instead.
	checker := *o.checker
	checker.Logger = nil

	var r confirm.Result
	var refusal error
	if ctx.Err() != nil {
		r, refusal = seal(&ticket.Contents{Unsent: ticket.Cancelled}).Result(), cancelled(ctx)
	} else if r = checker.Await(ctx, t, o.send(ctx, m)); r.SafeToRetry() {
		refusal = r.SendErr
	}

	kept, err := o.settle(ctx, e, r)
	kept.Checks, kept.Waited, kept.SendErr = r.Checks, r.Waited, r.SendErr
	if logger := o.checker.Logger; logger != nil {
		logger.LogAttrs(ctx, slog.LevelInfo, "send checked", append(kept.LogValue().Group(), slog.Bool("stored", err == nil))...)
	}
	return e.entry(kept), refusal
}

// replay answers a retry. An attempt without a result may still be under way
// in another call, so it is given one window to get there.
func (o *Outbox) replay(ctx context.Context, e record) (Entry, error) {
	if e.revision == 0 && o.clock().Now().Sub(e.ticket.Started) < ticket.Late {
		_ = o.clock().Sleep(ctx, cmp.Or(o.checker.Window, confirm.DefaultWindow)) // the recheck minds the context
	}
	r, err := o.recheck(ctx, e)
	if errors.Is(err, errStale) || r.SafeToRetry() {
		return Entry{}, errStale
	}
	entry := e.entry(r)
	entry.Replayed = true
	return entry, nil
}
