package reader

import (
	"time"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/mark"
	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

const (
	// batchRows bounds the memory of a watch, and how long it holds a snapshot.
	batchRows = 256

	// clocksDiffer is how far ahead of the watch's clock a date is still believed.
	clocksDiffer = 5 * time.Minute

	// editable is how long Messages lets a message be edited, by any of those clocks.
	editable = 15*time.Minute + clocksDiffer

	// redated is how much later Messages may date a row when it sends it.
	redated = time.Minute

	// lateJoin is how long a row that was passed without a chat is looked for.
	lateJoin = 10 * time.Minute
)

// A batch is the events of one look at the history.
type batch struct {
	v       find.View
	c       *who.Conversation // nil: all
	scope   scope
	now     time.Time
	seen    sightings
	changes bool

	events    []Event
	reached   mark.Progress
	more      bool      // further rows may be ready at once
	heldUntil time.Time // if not zero, the next row is not complete yet, and may wait until then
}

// fill looks for changes first, since a later event moves the span in which it does.
// The rows that have been passed need a look only once in each version of the history.
func (b *batch) fill(isNewVersion bool) {
	if isNewVersion && b.changes {
		b.addChanges()
	}
	if isNewVersion {
		b.addLate()
	}
	b.addNew()
}

func (b *batch) chats() []int64 {
	if b.c == nil {
		return nil
	}
	return b.c.ChatIDs()
}

func (b *batch) wants(row store.Arrival) bool { return row.Wanted && b.scope.mayTake(row, b.reached) }

// addChanges adds the rows that have been passed, and have changed since.
func (b *batch) addChanges() {
	latest := b.reached.LatestTold()
	first := min(latest, chatdb.Nanoseconds(b.now)) - int64(editable)
	b.reached.Edits = b.reached.Edits.Since(first - int64(editable))
	for _, row := range b.v.ChangedArrivals(b.chats(), first, latest+int64(redated)) {
		if !row.Reacts && b.wants(row) && b.reached.HasPassed(row.Row) && !b.reached.Edits.Has(row.Edit()) {
			n := newsOf(b.v, b.c, row)
			n.changed = true
			b.add(n)
		}
	}
}

// addLate adds the rows that were passed without a chat, and have been given one.
func (b *batch) addLate() {
	for _, late := range b.reached.Late {
		var n news
		row, found := b.v.LateArrival(b.chats(), late)
		if row.Wanted {
			n = newsOf(b.v, b.c, row)
		}
		mayYetCome := !found || n.unplaced // a row that has gone may come back, in a restore
		awaiting := b.reached
		b.reached, n.old = awaiting.Drop(late), late.Old
		if !b.add(n) && mayYetCome && b.now.Unix() <= late.Until {
			b.reached = awaiting
		}
	}
}

// addNew passes the next rows, up to one that is held.
func (b *batch) addNew() {
	p := b.reached
	var rows []store.Arrival
	if p.ByDate {
		rows = b.v.ArrivalsByDate(b.chats(), p.Reached, p.Through, batchRows)
	} else {
		rows = b.v.Arrivals(b.chats(), p.ID, batchRows)
	}
	for _, row := range rows {
		row.Ahead = row.Date > chatdb.Nanoseconds(b.now.Add(clocksDiffer))
		if !b.wants(row) || b.reached.HasMet(row.Row) {
			b.reached = b.reached.Pass(row.Row)
			continue
		}
		n := newsOf(b.v, b.c, row)
		if ends := b.seen.waitEnds(row.Row, n.wait, b.now); b.now.Before(ends) {
			b.heldUntil = ends
			return
		}
		n.old, n.stale = b.reached.IsOld(row.Row), !isFresh(row.Row, b.now)
		if b.reached = b.reached.Pass(row.Row); !b.add(n) && n.unplaced {
			b.reached = b.reached.Await(mark.Late{
				ID: row.ID, Date: row.Date, GUID: mark.HashOf(row.GUID),
				Until: b.now.Add(lateJoin).Unix(), Old: n.old, Likely: n.likely,
			})
		}
	}
	b.more = len(rows) == batchRows || p.ByDate
	if len(rows) < batchRows {
		b.reached = b.reached.CaughtUp()
	}
}

// add makes an event of news, and reports whether it was one that the scope takes.
func (b *batch) add(n news) bool {
	if !n.isEvent {
		return false
	}
	e, ok := b.scope.take(b.v, n, b.reached)
	if !ok {
		return false
	}
	if !n.changed {
		b.reached = b.reached.Tell(n.row.Row)
	}
	if b.changes && n.row.Changed != 0 {
		b.reached.Edits = b.reached.Edits.With(n.row.Edit())
	}
	e.Mark = Mark(b.reached.String())
	b.events = append(b.events, e)
	return true
}
