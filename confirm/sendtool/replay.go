package sendtool

import (
	"context"
	"errors"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/receipt"
)

// replay returns the entry of an ID, checked again, given the state of the call
// that was to send it.
func (t Tools) replay(ctx context.Context, id string, call approval.State) (outbox.Entry, error) {
	e, found, err := t.recheck(ctx, t.Chat, id)
	if !found && err == nil {
		e = t.withoutEntry(id, call)
	}
	return e, err
}

// recheck returns a stored entry as Replayed, if there is one.
func (t Tools) recheck(ctx context.Context, chat, id string) (_ outbox.Entry, found bool, _ error) {
	switch e, err := t.Outbox.Recheck(ctx, chat, id); {
	case e.Result.Status != "": // what was found is true even if it could not be stored
		e.Replayed = true
		return e, true, nil
	case errors.Is(err, receipt.ErrAbsent):
		return outbox.Entry{}, false, nil
	default:
		return outbox.Entry{}, false, err
	}
}

// withoutEntry is the answer for an ID that the outbox does not have. Nothing was
// sent, unless the call may yet reach the outbox, or did and its entry has been deleted.
func (t Tools) withoutEntry(id string, call approval.State) outbox.Entry {
	e := outbox.Entry{Chat: t.Chat, ID: id, Replayed: true, Result: confirm.Result{Status: confirm.NotSent}}
	if call == approval.Dispatched || call == approval.Succeeded {
		e.Result = confirm.Result{Status: confirm.Unconfirmed, Reason: confirm.CheckStopped}
	}
	return e
}
