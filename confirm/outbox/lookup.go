package outbox

import (
	"context"
	"errors"

	"github.com/sendproof/sendproof/receipt"
)

// lookUp returns the record that a request retries, and takes no lock.
func (o *Outbox) lookUp(ctx context.Context, r Request) (record, error) {
	hash := invalidHash // an invalid message is in no entry, and may be too large to hash
	if _, err := piecesOf(r.Message); err == nil {
		hash = r.hash()
	}
	first, err := o.store.Lookup(ctx, r.command(hash))
	if err != nil && !errors.Is(err, receipt.ErrAbsent) && !r.retriesForgotten(first) {
		return record{}, err
	}
	return o.recordOf(ctx, r.ID)
}

// recordOf returns the record of an ID, or errNoRecord if the ID has never been
// sent. A record without its receipt is damage, and so is the reverse.
func (o *Outbox) recordOf(ctx context.Context, id string) (record, error) {
	e, err := o.readRecordAndReceipt(ctx, id)
	if errors.Is(err, errLostEntry) || errors.Is(err, errLostReceipt) {
		// The commit that adds or deletes both may have come between the two reads.
		return o.readRecordAndReceipt(ctx, id)
	}
	return e, err
}

func (o *Outbox) readRecordAndReceipt(ctx context.Context, id string) (record, error) {
	if id == "" {
		return record{}, errNoRecord
	}
	// The first receipt of the ID comes back whether or not it fits this command.
	first, err := o.store.Lookup(ctx, receipt.Command{Chat: unnamed, Caller: unnamed, ID: id, Method: method, Hash: invalidHash})
	if err != nil && !errors.Is(err, receipt.ErrConflict) && !errors.Is(err, receipt.ErrAbsent) {
		return record{}, err
	}
	e, err := read(ctx, o, func(t tables) (record, error) { return t.byID(ctx, id) })
	switch hasReceipt := first.Command.Method == method; {
	case hasReceipt && errors.Is(err, errNoRecord):
		return record{}, errLostEntry
	case !hasReceipt && err == nil:
		return record{}, errLostReceipt
	}
	return e, err
}
