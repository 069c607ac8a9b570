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
// Follow finds changes by rechecking the entries that can still change. A delivered
// entry keeps its status, and only gains DeliveredAt and ReadAt.
//
//   - When it starts, it rechecks all of them.
//   - When the history changes, it rechecks those of the last day. With up to 100
//     of them, a change is yielded within 5 s. With more it pauses for longer in
//     between, such as 81 s with 300.
//   - In any case it rechecks an entry every 2 s in its first minute, every 30 s up
//     to 15 minutes, every 5 minutes up to 2 hours, every 30 minutes up to a day,
//     and then every hour.
//   - The first recheck after a week is an entry's last, however late it comes.
//
// A change that another call or process has stored is yielded within 2 s, so one
// Follow for a store is enough. An attempt under 10 minutes old that has not ended
// may be under way or may have crashed. Until it ends, Follow reports only that it
// was sent or delivered.
//
// Follow never sends, and sleeps on the Checker's clock. It holds no lock while
// the caller works. If the store or the history cannot be read, it yields the
// error, changes no entry on that account, and goes on. The Entry beside an error
// has only the last Change, so a host may store every Change that it gets.
//
// A Change belongs to one store. One above the store's last, as after the store was
// restored or replaced, is a [receipt.ErrInvalid] that ends Follow: follow from 0.
// The end of ctx is no error.
func (o *Outbox) Follow(ctx context.Context, afterChange int64) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		f := follower{box: o, sweeper: sweeper{box: o, searched: map[int64]bool{}}, after: afterChange}
		defer f.close()
		pass := func(entry Entry, err error) bool {
			if err != nil {
				entry = Entry{Change: f.after}
			}
			return ctx.Err() == nil && yield(entry, explain(err)) && !errors.Is(err, errUnknownChange)
		}
		for {
			for entry, err := range f.round(ctx) {
				if !pass(entry, err) {
					return
				}
			}
			err := o.clock().Sleep(ctx, followRound)
			if ctx.Err() != nil || err != nil && !pass(Entry{}, err) {
				return
			}
		}
	}
}

var errUnknownChange = invalid("the Change to follow after is above the store's last, so it is from another store " +
	"or from before a restore: follow from 0")

// A follower is the state of one call of Follow.
type follower struct {
	box          *Outbox
	sweeper      sweeper
	after        int64     // the last change that has been passed on
	selectLatest *sql.Stmt // nil until first use; compiling it would be most of an idle round
}

// round rechecks the entries that are due, and yields what has changed.
func (f *follower) round(ctx context.Context) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		latest, err := f.latest(ctx)
		if err == nil && f.after > latest.change {
			err = errUnknownChange
		}
		if err != nil {
			yield(Entry{}, err)
			return
		}
		if swept, sweepErr := f.sweeper.sweepIfDue(ctx, time.Unix(0, latest.openStart)); swept {
			latest, err = f.latest(ctx)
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
			if (s.damage != nil || !s.awaitsResult(f.box.clock().Now())) && !yield(s.entryOrDamage()) {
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
	openStart int64 // of the newest entry that is open, in nanoseconds
}

func (f *follower) latest(ctx context.Context) (l latest, err error) {
	err = f.box.db.Read(ctx, func() (err error) {
		if f.selectLatest == nil {
			if f.selectLatest, err = f.box.db.PrepareContext(ctx, selectLatest); err != nil {
				return err
			}
		}
		return f.selectLatest.QueryRowContext(ctx).Scan(&l.change, &l.openStart)
	})
	if errors.Is(err, sql.ErrNoRows) {
		err = errNoChanges
	}
	return l, err
}

func (f *follower) close() {
	if f.selectLatest != nil {
		f.selectLatest.Close()
	}
}
