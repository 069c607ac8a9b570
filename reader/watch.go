package reader

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"iter"
	"log/slog"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/clock"
	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

const defaultInterval = 250 * time.Millisecond

// WatchOptions says what to watch. A zero field means its default.
type WatchOptions struct {
	After    Mark          // default: the end of the history when Watch is called
	Target   Target        // default: every conversation
	Clock    confirm.Clock // default: the computer's
	Interval time.Duration // between two looks; default 250 ms
}

// LogValue keeps the address out of slog.
func (o WatchOptions) LogValue() slog.Value {
	return slog.GroupValue(slog.Any("after", o.After), slog.Bool("target", o.Target != Target{}), slog.Duration("interval", o.Interval))
}

// An Event is a new message or reaction.
type Event struct {
	// Message is the new message, or the one that was reacted to. If that one is
	// not in the history, it has only its GUID and Chat.
	Message  Message   `json:"message"`
	Reaction *Reaction `json:"reaction,omitempty"` // set if the event is a reaction
	Old      bool      `json:"old,omitempty"`      // dated before what was seen already: iCloud may have put it back
	Mark     Mark      `json:"mark"`               // to go on after this event
}

// LogValue keeps the text and the addresses out of slog.
func (e Event) LogValue() slog.Value {
	return slog.GroupValue(slog.Any("message", e.Message), slog.Bool("reaction", e.Reaction != nil), slog.Bool("old", e.Old))
}

// Watch yields each new message and reaction once, incoming and outgoing, in the
// order in which Messages stored them. It yields no edits, receipts or removals.
// A host that stores each event's Mark, and passes the last as o.After when it
// restarts, loses and repeats nothing.
//
// Messages stores a row before it says which chat the row is in, so Watch waits
// up to 10 seconds for that. A message that still belongs nowhere has an empty
// Chat, and comes only without a Target. A Target need not have a chat yet.
// Watching a person does not include their groups. A message to oneself comes once,
// as the owner's.
//
// Watch holds no lock while the caller works. When the history cannot be read it
// yields the error, and tries again after the interval. It ends without an error
// when ctx does, and with one if o is not valid or the Reader is closed.
func (r *Reader) Watch(ctx context.Context, o WatchOptions) iter.Seq2[Event, error] {
	first, invalid := o.parse()
	if invalid == nil && o.After == "" {
		// The caller may send before it begins to range. If this fails, the first look takes the end.
		end, err := r.end(ctx)
		first.at, first.started = end, err == nil
	}
	return func(yield func(Event, error) bool) {
		if invalid != nil {
			yield(Event{}, invalid)
			return
		}
		w := first
		w.run(ctx, r, yield)
	}
}

func (o WatchOptions) parse() (w watcher, err error) {
	if o.Interval < 0 {
		return w, badArgument("the interval is negative: give a positive one, or 0 for 250 ms")
	}
	if w.target, err = o.Target.parseOptional(); err != nil {
		return w, err
	}
	w.clock, w.interval = o.Clock, cmp.Or(o.Interval, defaultInterval)
	if w.clock == nil {
		w.clock = clock.System{}
	}
	if w.started = o.After != ""; w.started {
		w.at, err = o.After.parse()
	}
	return w, err
}

// A watcher is the state of one watch.
type watcher struct {
	target   *who.Target // nil: every conversation
	clock    confirm.Clock
	interval time.Duration

	started   bool // at has been set
	at        progress
	sightings sightings
	drained   store.Version // of the history, in which nothing is left to do
}

func (w *watcher) run(ctx context.Context, r *Reader, yield func(Event, error) bool) {
	for {
		now := w.clock.Now()
		b, err := read(ctx, r, r.lookups, func(v find.View) (batch, error) { return w.look(v, now) })
		if err != nil && (ctx.Err() != nil || !yield(Event{}, err) || errors.Is(err, fs.ErrClosed)) {
			return
		}
		for _, e := range b.events {
			if ctx.Err() != nil || !yield(e, nil) {
				return
			}
		}
		if b.more {
			continue
		}
		pause := w.interval
		if !b.heldUntil.IsZero() {
			pause = min(pause, b.heldUntil.Sub(now))
		}
		if err := w.clock.Sleep(ctx, pause); err != nil {
			if ctx.Err() == nil {
				yield(Event{}, err)
			}
			return
		}
	}
}

// look reads the next batch. If it fails, the watcher is where it was.
func (w *watcher) look(v find.View, now time.Time) (batch, error) {
	version := v.Version()
	if version == w.drained {
		return batch{}, nil
	}
	if !w.started {
		w.at = endOf(v)
		w.started = !v.Failed()
		return batch{}, nil
	}
	from := w.at.resume(v)
	if from != w.at {
		w.sightings = nil
	}
	w.sightings = w.sightings.after(from.id).plus(v.LastRowID(), now)
	c, err := unambiguous(v, w.target)
	if err != nil {
		return batch{}, err
	}
	b := nextBatch(v, c, from, w.sightings, now)
	if v.Failed() {
		return batch{}, nil
	}
	if w.at = b.reached; !b.more && b.heldUntil.IsZero() {
		w.drained = version
	}
	return b, nil
}
