package outbox

import (
	"context"
	"database/sql"
	"errors"
)

// SendAll is [Outbox.Send] for several requests, and returns what Send would for
// each, in order. It hands the messages to the sender one after another, and only
// then checks them, so that their windows overlap.
//
// Until it returns, its caller knows nothing of any of them. So after a crash they
// all guard for a day, and the same messages under new IDs send only the rest.
//
// If ctx ends, the messages that were not handed over are cancelled, and each of the
// others gets one more read of the history.
func (o *Outbox) SendAll(ctx context.Context, requests []Request) ([]Entry, []error) {
	entries, errs := make([]Entry, len(requests)), make([]error, len(requests))
	attempts := make([]*attempt, len(requests))
	for i, r := range requests {
		attempts[i], entries[i], errs[i] = o.handOver(ctx, r)
	}
	var succeeded []record
	for i, a := range attempts {
		if a == nil {
			continue
		}
		e := o.check(ctx, a, nobodyWaits)
		if e.ticket.Stopped {
			e = o.lastLook(ctx, e)
		}
		if entries[i] = e.entry(); isSuccess(e.result.Status) {
			succeeded = append(succeeded, e)
		}
	}
	_ = o.noteCallerKnows(ctx, succeeded) // without that they only guard for longer
	return entries, errs
}

// lastLook rechecks a record although ctx may have ended.
func (o *Outbox) lastLook(ctx context.Context, e record) record {
	ctx, cancel := outlive(ctx)
	defer cancel()
	rechecked, _ := o.recheckStatus(ctx, e) // the record can be used whatever the error
	rechecked.result.SendErr = e.result.SendErr
	return rechecked
}

// noteCallerKnows gives the short guard to records whose success is being reported,
// unless ctx has ended.
func (o *Outbox) noteCallerKnows(ctx context.Context, succeeded []record) error {
	if len(succeeded) == 0 {
		return nil
	}
	return o.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		t := tables{tx}
		if err := o.checkWritable(ctx, t); err != nil {
			return err
		}
		for _, told := range succeeded {
			e, err := t.bySeq(ctx, told.seq)
			if err == nil && isSuccess(e.result.Status) && !e.forgotten {
				e.callerKnows, e.settled = true, o.clock().Now()
				e.revision++
				err = t.update(ctx, e)
			}
			if err != nil && !errors.Is(err, errStale) {
				return err
			}
		}
		return nil
	})
}
