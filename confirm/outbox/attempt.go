package outbox

import (
	"context"
	"log/slog"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/clock"
	"github.com/sendproof/sendproof/internal/ticket"
)

// An attempt is one call of the sender, for an entry that has been committed.
type attempt struct {
	record
	begun   *ticket.Contents // the check's ticket
	sendErr error
}

// callSender returns the attempt if its message may be out. If it provably is not,
// callSender stores that, and returns Send's answer.
func (o *Outbox) callSender(ctx context.Context, a *attempt, m confirm.Message) (*attempt, Entry, error) {
	if ctx.Err() != nil {
		return nil, o.conclude(ctx, a, judge(a.ticket.AsUnsent(ticket.Cancelled)), nobodyWaits).entry(), cancelled(ctx)
	}
	if o.checker.Clock == nil {
		ctx = clock.OnSystem(ctx)
	}
	a.sendErr = o.send(ctx, m)
	if ticket.ProvesUnsent(a.sendErr) {
		return nil, o.conclude(ctx, a, judge(a.ticket.AsUnsent(ticket.NotSent)), nobodyWaits).entry(), a.sendErr
	}
	a.begun.HandedOver = o.clock().Now()
	return a, Entry{}, nil
}

func nobodyWaits() bool { return false }

// check watches the history for what is left of an attempt's window, and stores
// the result. callerWaits is as in [source].
func (o *Outbox) check(ctx context.Context, a *attempt, callerWaits func() bool) record {
	checker := *o.checker
	checker.Logger = nil // the verdict may yet change, so conclude logs it
	return o.conclude(ctx, a, checker.Await(ctx, sealTicket(a.begun), a.sendErr), callerWaits)
}

// conclude stores an attempt's result, which must not be lost with the caller's context.
func (o *Outbox) conclude(ctx context.Context, a *attempt, r confirm.Result, callerWaits func() bool) record {
	e, err := o.save(context.WithoutCancel(ctx), a.record, openTicket(r.Ticket), source{own: true, callerWaits: callerWaits})
	e.result.Checks, e.result.Waited, e.result.SendErr = r.Checks, r.Waited, a.sendErr
	if logger := o.checker.Logger; logger != nil {
		logger.LogAttrs(ctx, slog.LevelInfo, "send checked", append(e.result.LogValue().Group(), slog.Bool("stored", err == nil))...)
	}
	return e
}
