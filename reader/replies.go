package reader

import (
	"context"
	"iter"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/ticket"
	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/mark"
	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// Replies yields what the recipient has said since a send. o.After goes on from an
// earlier event. It needs only the ticket of the send's result, however old that is.
//
// It yields, in order:
//
//   - each incoming message of the recipient's conversation that was stored after the
//     send began, and is not dated before it. For a person that includes their
//     [Reader.Aliases], and never their groups. For a group it is any member's;
//   - each incoming reaction to a message that the owner sent in this send or since;
//   - such a message again, with Changed, when it is edited or unsent.
//
// It never yields the owner's messages, the echo of a message to oneself, or a message
// that iCloud has put back. After a restore it goes by the messages' dates.
//
// In all else it is like [Reader.Watch]. A Target, an empty ticket, as a forgotten
// entry has, and one that provably sent nothing are an [ErrBadArgument] that ends it.
func (r *Reader) Replies(ctx context.Context, sent confirm.Ticket, o WatchOptions) iter.Seq2[Event, error] {
	s, err := replyScopeOf(ticket.Open(ticket.Sealed(sent)), o)
	o.Changes = true
	return r.watch(ctx, o, s, err)
}

// A replyScope takes what the recipient of a send has said since.
type replyScope struct {
	sent *ticket.Contents
	to   who.Target
}

func replyScopeOf(sent *ticket.Contents, o WatchOptions) (replyScope, error) {
	switch {
	case o.Target != Target{}:
		return replyScope{}, badArgument("the ticket says whose replies these are: leave Target empty")
	case sent == nil:
		return replyScope{}, badArgument("the ticket is empty: pass the Ticket of a send's Result")
	case sent.Unsent != "":
		return replyScope{}, badArgument("nothing was sent with this ticket, so nobody can reply to it")
	}
	to, err := Target{To: sent.To, Group: sent.Group}.parse()
	return replyScope{sent, to}, err
}

// start begins at the baseline, or if a restore may have changed the ids, at the send's date.
func (s replyScope) start(v find.View, _ time.Time) mark.Progress {
	before := chatdb.Nanoseconds(s.sent.Started.Truncate(time.Second)) - 1
	if !s.baselineHolds(v) {
		return mark.At(0, "", before).Restored(v.Landmark(v.LastRowID()), true)
	}
	last := v.Landmark(s.sent.Baseline)
	return mark.At(last.ID, last.GUID, before)
}

// baselineHolds reports that the ticket's baseline still parts the rows before the send
// from those after it. A ticket has no GUID for that row, so this goes by what lies around it.
func (s replyScope) baselineHolds(v find.View) bool {
	const clocks = time.Minute // by which another's row, stored just before the send's, may be off
	baseline, began := s.sent.Baseline, chatdb.Nanoseconds(s.sent.Started)
	for _, r := range s.sent.Rows {
		if own, ok := v.OutgoingByGUID(r.GUID); ok {
			return baseline > 0 && own.ID == r.ID && own.ID > baseline &&
				v.BaselineHolds(baseline, began-int64(clocks), max(began, chatdb.InNanoseconds(own.Date)))
		}
	}
	// With no row of its own, only a next row of the very moment of the send will do.
	return baseline > 0 && v.BaselineHolds(baseline, began-int64(time.Second), began) && !v.HasOwnBelow(baseline, began)
}

func (s replyScope) conversation(v find.View) (*who.Conversation, error) {
	c, err := unambiguous(v, &s.to)
	if err != nil {
		return nil, err
	}
	for _, alias := range linkedAddresses(v, c) {
		c = c.With(v.Conversation(who.Target{To: who.Stored(alias), Stored: true}))
	}
	return c, nil
}

func (replyScope) inOrderOfDate() bool { return true }

func (s replyScope) mayTake(row store.Arrival, p mark.Progress) bool {
	return !row.FromMe && s.isSince(row.ID, chatdb.FromNanoseconds(row.Date), s.sent.Started, p)
}

// isSince reports whether a row came after the baseline, and is not dated before from.
// Where a restore may have changed the ids, a later date will do.
func (s replyScope) isSince(id int64, date, from time.Time, p mark.Progress) bool {
	if id <= s.sent.Baseline {
		return p.Through > 0 && date.After(from)
	}
	if date.Nanosecond() == 0 { // the history may count whole seconds
		from = from.Truncate(time.Second)
	}
	return !date.Before(from)
}

func (s replyScope) take(v find.View, n news, p mark.Progress) (Event, bool) {
	from, _ := s.sent.Span()
	switch m := n.message; {
	case n.reaction != nil && !(m.FromMe && s.isSince(m.ID, chatdb.Time(m.Date), from, p)):
		return Event{}, false
	case n.reaction != nil && v.IsOwners(m, n.reaction.Sender): // the echo of a reaction to oneself
		return Event{}, false
	case (n.old || n.stale) && isPutBack(v, n.row, p):
		return Event{}, false
	}
	return n.event(v), true
}
