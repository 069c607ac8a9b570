package outbox

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/ticket"
)

const (
	defaultGuard = 10 * time.Minute
	maxDoubt     = 24 * time.Hour // how long an unconfirmed entry guards its message
)

// A RepeatError refuses a message whose text, or one of whose files, has
// recently gone to the same recipient under another ID, or may have.
//
// If the person asks for it all the same, send it with [Request.Repeats] set to
// Earlier.ID. That works once.
type RepeatError struct {
	Earlier Entry // the latest such entry, checked again
}

// Error is meant for an agent, and holds no text or address.
func (e *RepeatError) Error() string {
	return "outbox: this was not sent, because it repeats a recent message to the same recipient, " +
		"and only the person can ask for a repeat. What became of the earlier one: " + e.Earlier.Result.Summary()
}

// CheckRepeat returns the [*RepeatError] that sending m under a new ID would
// get now, or nil, so that a host can say so when it asks the person. It sends
// nothing, and Send decides anew.
func (o *Outbox) CheckRepeat(ctx context.Context, m confirm.Message) error {
	t, err := confirm.NewTicket(m, 0, o.clock().Now())
	if err != nil {
		return err
	}
	for {
		earlier, err := o.repeated(ctx, o.store.DB(), open(t))
		if earlier == nil {
			return explain(err)
		}
		if err := o.refuseRepeat(ctx, *earlier); !errors.Is(err, errStale) {
			return err
		}
	}
}

func (o *Outbox) refuseRepeat(ctx context.Context, earlier record) error {
	r, err := o.recheck(ctx, earlier)
	if errors.Is(err, errStale) || r.SafeToRetry() {
		return errStale
	}
	return &RepeatError{earlier.entry(r)}
}

// repeated returns the entry that stands in the way of t's message, or nil. For
// each part only the latest entry counts.
func (o *Outbox) repeated(ctx context.Context, q sqlite.Querier, t *ticket.Contents) (latest *record, err error) {
	if o.guard < 0 {
		return nil, nil
	}
	for _, p := range wholeParts(t) {
		e, err := latestAlike(ctx, q, t, p, 0, func(e record) bool { return slices.Contains(e.ticket.Pieces, p) })
		if err != nil {
			return nil, err
		}
		if e != nil && e.guards(o.clock().Now(), o.guard) && (latest == nil || e.seq > latest.seq) {
			latest = e
		}
	}
	return latest, nil
}

// wholeParts returns the text and the files, without the halves of a link.
func wholeParts(t *ticket.Contents) (pieces []ticket.Piece) {
	for _, part := range t.Parts() {
		pieces = append(pieces, t.Pieces[part[0][0]])
	}
	return pieces
}

// guards reports whether the entry's message still counts as recent.
func (e record) guards(now time.Time, guard time.Duration) bool {
	if e.settled.IsZero() {
		return now.Sub(e.ticket.Started) < max(maxDoubt, guard)
	}
	return now.Sub(e.settled) < guard
}

// recheckShown brings the entry that the person was shown up to date.
func (o *Outbox) recheckShown(ctx context.Context, r Request) error {
	if r.Shown == "" || ctx.Err() != nil {
		return nil
	}
	shown, err := first(ctx, o.store.DB(), nil, "WHERE e.id = ?", r.Repeats)
	if shown != nil {
		_, err = o.recheck(ctx, *shown)
	}
	return explain(err)
}
