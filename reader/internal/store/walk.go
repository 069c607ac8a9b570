package store

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/fold"
)

// A Position is a row's place in time: its date as stored, and its id to break
// ties. Ids alone are not in order of time, because iCloud inserts old messages.
type Position struct{ Date, ID int64 }

// Earliest comes before every row, and Latest after every row.
var (
	Earliest = Position{math.MinInt64, math.MinInt64}
	Latest   = Position{math.MaxInt64, math.MaxInt64}
)

// Compare orders positions from the oldest to the newest.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.Date, q.Date), cmp.Compare(p.ID, q.ID))
}

func positionFields(p *Position) []any { return []any{&p.Date, &p.ID} }

func newestFirst(a, b Position) int { return b.Compare(a) }

// A Filter selects rows. It always leaves out those in Recently Deleted.
type Filter struct {
	Kind    Kind
	Words   fold.Words    // that must all be in the row
	Senders []int64       // if not nil, the handles from which it must have come
	Spans   []chatdb.Span // nil for all dates; an empty list has none
	Before  *Position     // nil for all rows
}

// condition is the filter as SQL but for its dates, with ?8 for the words and ?9
// for the senders.
func (f Filter) condition() string {
	condition := string(f.Kind) + ` AND NOT ` + isDeleted
	if f.Senders != nil {
		condition = `NOT message.is_from_me AND instr(?9, ' ' || {message.handle_id} || ',') AND ` + condition
	}
	if len(f.Words) > 0 { // first, since they rule out the most rows
		condition = callHasWords + ` AND ` + condition
	}
	return condition
}

// Walk yields, newest first and once each, the rows of some sources that a filter
// selects. It reads little more than the caller takes, and pauses as it goes.
func (tx *Tx) Walk(sources []Source, f Filter) iter.Seq[Position] {
	return func(yield func(Position) bool) {
		legs, last := tx.legs(sources, f), Latest
		for ; len(legs) > 0 && !tx.Failed(); tx.Pause() {
			l := slices.MaxFunc(legs, func(a, b *leg) int { return a.newest().Compare(b.newest()) })
			if len(l.ready) == 0 {
				l.readOn()
			} else if p := l.take(); p != last { // one row can be joined to two chats
				if last = p; !yield(p) {
					return
				}
			}
			legs = slices.DeleteFunc(legs, (*leg).isSpent)
		}
	}
}

func (tx *Tx) legs(sources []Source, f Filter) (legs []*leg) {
	if f.Spans == nil {
		f.Spans = []chatdb.Span{chatdb.Always}
	}
	for _, span := range f.Spans {
		before := Position{span.Last, Latest.ID}
		if f.Before != nil && f.Before.Compare(before) < 0 {
			before = *f.Before
		}
		for _, source := range sources {
			legs = append(legs, &leg{
				tx: tx, Source: source, filter: f, from: Position{span.First, Earliest.ID}, before: before,
				step: firstStep, byDateLeft: max(tx.LastRowID()/shareByDate, maxStep),
			})
		}
	}
	return legs
}
