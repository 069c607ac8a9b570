package outbox

import (
	"slices"
	"time"

	"github.com/sendproof/sendproof/internal/ticket"
)

// An entry guards while it keeps its message from being sent under a new ID.
const (
	defaultGuard = 10 * time.Minute
	day          = 24 * time.Hour
	week         = 7 * day
)

func (o *Outbox) hasGuard() bool { return o.guard > 0 }

// guardsUntil returns when an entry stops guarding, as far as its record shows.
// That depends on no other entry.
func (o *Outbox) guardsUntil(e record) time.Time {
	switch {
	case !o.hasGuard(), e.unsent(), e.forgotten:
		return time.Time{}
	case e.mayWaitInMessages():
		return e.ticket.Started.Add(max(week, o.guard))
	case e.callerKnows:
		return e.settled.Add(o.guard)
	}
	return e.ticket.Started.Add(max(day, o.guard))
}

// guardsAgainst reports whether an entry refuses a message that is like its own.
// A caller who knows that the entry went out, and then writes anything but its
// very text or file, means something new.
func (o *Outbox) guardsAgainst(e record, pieces []ticket.Piece, now time.Time) bool {
	return now.Before(o.guardsUntil(e)) && (e.hasPartOf(pieces) || !e.callerKnows)
}

// hasPartOf reports whether the entry had a message's very text, or one of its files.
func (e record) hasPartOf(pieces []ticket.Piece) bool {
	return slices.ContainsFunc(pieces, func(p ticket.Piece) bool { return !p.IsHalf() && slices.Contains(e.ticket.Pieces, p) })
}

// mayGuardIfRechecked reports that the history can make an entry guard for longer
// than its record shows: it may have failed since, or its row may be waiting.
func (o *Outbox) mayGuardIfRechecked(e record, now time.Time) bool {
	return o.hasGuard() && !e.hasStatusForGood() && e.age(now) < max(week, o.guard)
}

// horizon returns a time before which no entry began that can still guard or
// get a row.
func (o *Outbox) horizon(now time.Time) time.Time {
	if !o.hasGuard() {
		return now.Add(-rowsCanCome)
	}
	return now.Add(-week).Add(-o.guard)
}
