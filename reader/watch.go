package reader

import (
	"context"
	"iter"
	"log/slog"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/clock"
)

// WatchOptions says what to watch. A zero field means its default.
type WatchOptions struct {
	After    Mark          // default: the end of the history when Watch is called, or for Replies the send
	Target   Target        // default: every conversation
	Clock    confirm.Clock // default: the computer's
	Interval time.Duration // between two looks; default 250 ms

	// Once ends on reaching the present end, and does not wait for more. A failed read
	// ends it with the error, and so does the end of the context: without an error,
	// there is nothing more.
	Once bool

	// Changes yields a message again when it is edited or unsent, also if that happened
	// while the host was away. Messages allows edits for 15 minutes, so this looks at
	// the 20 minutes up to the latest event, or up to After if there has been none.
	Changes bool
}

// LogValue keeps the address out of slog.
func (o WatchOptions) LogValue() slog.Value {
	return slog.GroupValue(slog.Any("after", o.After), slog.Bool("target", o.Target != Target{}), slog.Duration("interval", o.Interval))
}

func (o WatchOptions) clock() confirm.Clock {
	if o.Clock == nil {
		return clock.System{}
	}
	return o.Clock
}

// An Event is a new message or reaction, or a change to a message.
type Event struct {
	// Message is the new message, or the one that was reacted to. If that one is
	// not in the history, it has only its GUID and Chat.
	Message  Message   `json:"message"`
	Reaction *Reaction `json:"reaction,omitempty"` // set if the event is a reaction
	Changed  bool      `json:"changed,omitempty"`  // Message was edited or unsent, and is as it stands now

	// Old is set by Watch for a row that is dated before one that it has passed, in any
	// conversation. iCloud may have put it back, or it was slow to arrive.
	Old bool `json:"old,omitempty"`

	Mark Mark `json:"mark"` // to go on after this event, or beside an error, from where it came
}

// LogValue keeps the text and the addresses out of slog.
func (e Event) LogValue() slog.Value {
	return slog.GroupValue(slog.Any("message", e.Message), slog.Bool("reaction", e.Reaction != nil), slog.Bool("old", e.Old))
}

// Watch yields each new message and reaction once, incoming and outgoing, in the
// order in which Messages stored them. It yields no receipts or removals. A host that
// stores each event's Mark, also beside an error, and passes the last as o.After when it
// restarts, loses and repeats nothing.
//
// A Target need not have a chat yet. Watching a person does not include their groups.
// A message to oneself comes once, as the owner's.
//
// Messages stores a row before its chat and its files. So Watch holds such a row, and
// those after it, for up to 10 seconds, unless it cannot be the Target's. One that
// is dated over 45 seconds from now gets 2 seconds, and none if it was there when the
// watch began. Without a Target, a message that still belongs nowhere then
// comes with an empty Chat. With one, it comes when it is joined to the Target's chat,
// for at least 10 minutes. Up to 32 rows are awaited like that.
//
// Watch holds no lock while the caller works. When the history cannot be read it
// yields the error, and tries again after the interval. It ends without an error when
// ctx does. It ends with one that waiting cannot mend: o is not valid, the Target is
// ambiguous, the file is of another kind or lacks a column, or the Reader is closed.
func (r *Reader) Watch(ctx context.Context, o WatchOptions) iter.Seq2[Event, error] {
	target, err := o.Target.parseOptional()
	if err == nil && o.After == "" {
		// The caller may send before it begins to range. If this fails, the first look takes the end.
		o.After, _ = r.markAt(ctx, o.clock().Now())
	}
	return r.watch(ctx, o, conversationScope{target}, err)
}
