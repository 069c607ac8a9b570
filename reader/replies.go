package reader

import (
	"context"
	"iter"
	"slices"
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
func (s replyScope) start(v find.View) mark.Progress {
	before := chatdb.Nanoseconds(s.sent.Started.Truncate(time.Second)) - 1
	moved := slices.ContainsFunc(s.sent.Rows, func(r ticket.Row) bool {
		id := v.RowID(r.GUID)
		return id != 0 && id != r.ID
	})
	_, until := s.sent.Span()
	if s.sent.Baseline == 0 || moved || !v.BaselineHolds(s.sent.Baseline, chatdb.Nanoseconds(s.sent.Started), chatdb.Nanoseconds(until)) {
		return mark.At(0, "", before).Restored(v.Landmark(v.LastRowID()), true)
	}
	last := v.Landmark(s.sent.Baseline)
	return mark.At(last.ID, last.GUID, before)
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
	case n.old && isPutBack(v, n.row, p):
		return Event{}, false
	}
	return n.event(v), true
}

// isPutBack reports a row that iCloud has stored again: one that had been told before
// a restore that is still going on, or a copy under a new GUID.
func isPutBack(v find.View, row store.Arrival, p mark.Progress) bool {
	if row.ID > p.Through && row.Date <= p.Cutoff {
		return true
	}
	this, _ := v.FullRow(row.ID)
	return slices.ContainsFunc(v.EarlierTwins(row.ID), func(id int64) bool {
		twin, ok := v.FullRow(id)
		return ok && !row.Reacts && twin.Address == this.Address && !this.Body().HasFile && twin.Body().SaysTheSame(this.Body())
	})
}
