package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/ticket"
	"github.com/sendproof/sendproof/receipt"
)

// Send sends a message and checks it. One durable transaction commits the entry,
// its receipt and the request's Effect, and only then is the sender called. A second
// commit stores the result. No lock is held in between.
//
// If the ID has an entry, Send returns that with Replayed, checked again unless it is
// delivered. If that entry has no result yet, Send first waits one Checker.Window. An
// entry of another message or chat is [receipt.ErrConflict]. Only an entry that
// provably sent nothing, and is not forgotten, is attempted again, and its Effect does
// not run again. A new ID for a recent message is a [*RepeatError].
//
// An error means that this call sent nothing. An earlier one may have: it is
// the Entry's Result that says whether a retry is safe. Once the message may be
// out there is no error, even if the context ends or the store fails.
//
// These are errors before anything is sent: a full, locked or read-only store, one
// whose file was deleted or replaced while open, synchronous below FULL, an unknown
// chat, and an empty Chat in a store on the host's own table of chats. A damaged
// entry is [receipt.ErrUnreadable], and never counts as not sent.
func (o *Outbox) Send(ctx context.Context, r Request) (Entry, error) {
	a, entry, err := o.handOver(ctx, r)
	if a != nil {
		entry = o.check(ctx, a, func() bool { return ctx.Err() == nil }).entry()
	}
	return entry, err
}

// handOver takes a request as far as the sender's return. It returns the attempt if
// the message may be out and is yet to be checked, and otherwise Send's answer.
func (o *Outbox) handOver(ctx context.Context, r Request) (*attempt, Entry, error) {
	if len(r.Repeats) > maxName {
		return nil, r.refused(confirm.Result{}), explain(invalid("Request.Repeats is too long: give the ID of an entry, of at most 1 KiB"))
	}
	for {
		a, entry, err := o.admitOrAnswer(ctx, r)
		switch {
		case errors.Is(err, errStale):
		case a == nil:
			return nil, entry, err
		default:
			return o.callSender(ctx, a, r.Message)
		}
	}
}

// admitOrAnswer returns the attempt whose entry it has committed, or else Send's
// answer, or errStale.
func (o *Outbox) admitOrAnswer(ctx context.Context, r Request) (_ *attempt, entry Entry, err error) {
	p, invalidMessage := o.propose(ctx, r)
	t, err := o.checker.Begin(ctx, r.Message) // which refuses an invalid message too, and as not sent
	if err = cmp.Or(err, invalidMessage); err != nil {
		why := ticket.Cancelled
		if errors.Is(err, confirm.ErrNotSent) {
			why = ticket.NotSent
		}
		entry, err = o.giveUp(ctx, r, why, err)
		return nil, entry, err
	}
	a, err := o.admit(ctx, p, openTicket(t))
	if r.Chat == "" && errors.Is(err, receipt.ErrUnknownChat) && !errors.As(err, new(foreignError)) {
		err = cmp.Or(o.addUnnamedChat(ctx), errStale)
	}
	switch entry = r.refused(confirm.Result{}); {
	case err != nil && ctx.Err() != nil:
		entry, err = o.giveUp(ctx, r, ticket.Cancelled, cancelled(ctx))
	case err != nil:
	case a.kind == fresh:
		return &attempt{record: a.record, begun: openTicket(t)}, Entry{}, nil
	case a.kind == retry:
		entry, err = o.replay(ctx, a.record)
	default:
		err = o.turnAway(ctx, a, p)
	}
	return nil, entry, err
}

func cancelled(ctx context.Context) error {
	return fmt.Errorf("outbox: cancelled before sending: %w", ctx.Err())
}

// giveUp answers a request that ended before it had an entry. It may say that
// nothing was sent only if that is true of its ID.
func (o *Outbox) giveUp(ctx context.Context, r Request, why ticket.Unsent, cause error) (Entry, error) {
	ctx, cancel := outlive(ctx)
	defer cancel()
	switch e, err := o.lookUp(ctx, r); {
	case errors.Is(err, errNoRecord), e.allowsAttempt():
		return r.refused(judge(&ticket.Contents{Unsent: why})), cause
	case err != nil:
		return r.refused(confirm.Result{}), explain(err)
	default:
		return replayed(e), nil
	}
}

// replay answers a retry. An attempt that may be under way in another call is
// given one window to get a result.
func (o *Outbox) replay(ctx context.Context, e record) (Entry, error) {
	if e.awaitsResult(o.clock().Now()) {
		_ = o.clock().Sleep(ctx, cmp.Or(o.checker.Window, confirm.DefaultWindow)) // the recheck minds the context
	}
	e, err := o.recheckStatus(ctx, e)
	if errors.Is(err, errStale) || e.allowsAttempt() {
		return Entry{}, errStale
	}
	return replayed(e), nil
}

func replayed(e record) Entry {
	entry := e.entry()
	entry.Replayed = true
	return entry
}
