package outbox

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"iter"
	"time"
)

// followRound is how long Follow sleeps between two looks at the store.
const followRound = 2 * time.Second

// Follow yields each entry whose Change is above afterChange, in order of
// Change, and then each entry whose result changes, until ctx ends or the caller
// stops. A host that stores the last Change that it has handled, and passes it
// after a restart, misses nothing. From 0, every entry is yielded. An entry that
// has changed several times in the meantime is yielded once, as it is now.
//
// Follow finds changes by rechecking the entries of the last 7 days that can
// still change: all at the start, then every 2 s in their first minute, and less
// often as they age, down to once an hour. A delivered entry keeps its status,
// and only gains DeliveredAt and ReadAt. A change that another call or process
// has stored is yielded within 2 s.
//
// An attempt that has stored no result and is under 10 minutes old may be under
// way, so it is neither rechecked nor yielded.
//
// Follow never sends, and sleeps on the Checker's clock. It holds no lock while
// the caller works. If the store or the history cannot be read, it yields the
// error with a zero Entry, and goes on. The end of ctx is no error.
func (o *Outbox) Follow(ctx context.Context, afterChange int64) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		f := follower{box: o, sweeper: sweeper{box: o, searched: seqSet{}}, after: afterChange}
		for {
			for entry, err := range f.round(ctx) {
				if ctx.Err() != nil || !yield(entry, explain(err)) {
					return
				}
			}
			err := o.clock().Sleep(ctx, followRound)
			if ctx.Err() != nil || err != nil && !yield(Entry{}, explain(err)) {
				return
			}
		}
	}
}

// A follower is the state of one call of Follow.
type follower struct {
	box     *Outbox
	sweeper sweeper
	after   int64 // the last change that has been passed on
}

// round rechecks the entries that are due, and yields what has changed.
func (f *follower) round(ctx context.Context) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		latest, err := f.box.latest(ctx)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		if since := f.sweeper.due(f.box.clock().Now()); latest.openStart > nanos(since) {
			sweepErr := f.sweeper.sweep(ctx, since)
			latest, err = f.box.latest(ctx)
			if err = cmp.Or(err, sweepErr); err != nil && !yield(Entry{}, err) {
				return
			}
		}
		f.passOn(ctx, latest.change, yield)
	}
}

// passOn yields the entries that have changed, up to the change last.
func (f *follower) passOn(ctx context.Context, last int64, yield func(Entry, error) bool) {
	for f.after < last {
		page, err := f.box.readPage(ctx, selectChanged, f.after, last, pageSize)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		for _, s := range page {
			f.after = s.change
			// An attempt that is passed over gets a new change with its first result.
			if (s.damage != nil || !s.underWay(f.box.clock().Now())) && !yield(s.entryOrDamage()) {
				return
			}
		}
		if len(page) < pageSize {
			f.after = last
		}
	}
}

// latest is what an idle round needs to know.
type latest struct {
	change    int64 // the highest so far
	openStart int64 // of the newest entry that is not final, in nanoseconds
}

func (o *Outbox) latest(ctx context.Context) (latest, error) {
	return read(ctx, o, func(t tables) (l latest, err error) {
		err = t.conn.QueryRowContext(ctx, selectLatest).Scan(&l.change, &l.openStart)
		if errors.Is(err, sql.ErrNoRows) {
			err = errNoChanges
		}
		return l, err
	})
}
