package reader

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"iter"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/mark"
	"github.com/sendproof/sendproof/reader/internal/store"
)

const defaultInterval = 250 * time.Millisecond

// A watcher is the state of one loop over Watch or Replies.
type watcher struct {
	WatchOptions // After follows the events
	scope        scope

	started   bool // at has been set
	at        mark.Progress
	sightings sightings
	looked    store.Version // of the history, at the last look
	drained   store.Version // of the history, in which nothing is left to do
	end       int64         // with Once: the last id when it first looked
}

// watch returns the events of a scope, unless an argument has been found invalid.
func (r *Reader) watch(ctx context.Context, o WatchOptions, s scope, invalid error) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		w := watcher{WatchOptions: o, scope: s}
		if err := cmp.Or(invalid, w.prepare()); err != nil {
			yield(Event{Mark: o.After}, err)
			return
		}
		if err := w.run(ctx, r, yield); err != nil && (w.Once || ctx.Err() == nil) {
			yield(Event{Mark: w.After}, err)
		}
	}
}

func (w *watcher) prepare() (err error) {
	if w.Interval < 0 {
		return badArgument("the interval is negative: give a positive one, or 0 for 250 ms")
	}
	w.Interval, w.Clock = cmp.Or(w.Interval, defaultInterval), w.clock()
	if w.started = w.After != ""; w.started {
		w.at, err = w.After.parse()
	}
	return err
}

// run yields events until it is done or the caller stops, or returns why it cannot go on.
func (w *watcher) run(ctx context.Context, r *Reader, yield func(Event, error) bool) error {
	for {
		now := w.Clock.Now()
		b, err := read(ctx, r, r.lookups, func(v find.View) (batch, error) { return w.look(v, now) })
		switch {
		case err != nil && (w.Once || ctx.Err() != nil || lasts(err)):
			return err
		case err != nil && !yield(Event{Mark: w.After}, err):
			return nil
		}
		for _, e := range b.events {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if w.After = e.Mark; !yield(e, nil) {
				return nil
			}
		}
		pause := w.Interval
		switch {
		case w.Once && w.hasReachedEnd(b):
			return nil
		case b.more:
			continue
		case !b.heldUntil.IsZero():
			pause = min(pause, b.heldUntil.Sub(now))
		}
		if err := w.Clock.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// lasts reports an error that waiting cannot mend.
func lasts(err error) bool {
	return errors.Is(err, fs.ErrClosed) || errors.Is(err, confirm.ErrAmbiguousRecipient) || store.Lasts(err)
}

func (w *watcher) hasReachedEnd(b batch) bool {
	return !w.at.ByDate && w.at.ID >= w.end || !b.more && b.heldUntil.IsZero()
}

// look reads the next batch. If it fails, the watcher is where it was.
func (w *watcher) look(v find.View, now time.Time) (batch, error) {
	version := v.Version()
	if version == w.drained {
		return batch{}, nil
	}
	if !w.started {
		if w.at = w.scope.start(v, now); v.Failed() {
			return batch{}, nil
		}
		w.started, w.After = true, Mark(w.at.String())
	}
	c, err := w.scope.conversation(v)
	if err != nil {
		return batch{}, err
	}
	from, restored := resume(v, w.at, w.scope.inOrderOfDate())
	seen := w.sightings
	if restored {
		seen = nil
	} else if !from.ByDate {
		seen = seen.after(from.ID)
	}
	b := batch{v: v, c: c, scope: w.scope, now: now, seen: seen.plus(v.LastRowID(), now, w.looked == 0), changes: w.Changes, reached: from}
	if b.fill(version != w.looked); v.Failed() {
		return batch{}, nil
	}
	if w.looked = version; w.end == 0 || restored {
		w.end = v.LastRowID()
	}
	if w.at, w.sightings = b.reached, b.seen; !b.more && b.heldUntil.IsZero() {
		w.drained = version
	}
	return b, nil
}
