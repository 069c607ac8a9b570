package store

import (
	"cmp"
	"slices"
	"time"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/mark"
)

// An Arrival is a row as a watch meets it. Its dates are in nanoseconds, whatever the
// history's unit.
type Arrival struct {
	mark.Row
	Changed int64 // when it was last edited or unsent; 0 if never
	FromMe  bool
	Reacts  bool // it adds a reaction
	Wanted  bool // it is a new reaction, or a message that may be in the chats asked for
}

// Edit returns the row's latest change.
func (a Arrival) Edit() mark.Edit { return mark.Edit{Date: a.Changed, GUID: mark.HashOf(a.GUID)} }

const changeDate = `max(CAST(ifnull({message.date_edited}, 0) AS INTEGER), CAST(ifnull({message.date_retracted}, 0) AS INTEGER))`

// arrivals returns the rows that fit the rest of a query, whose parameters begin at ?3.
// With nil for chats, every message is wanted.
func (tx *Tx) arrivals(chats []int64, rest string, args ...any) []Arrival {
	found := all(tx, func(a *Arrival) []any {
		return []any{&a.ID, &a.GUID, &a.Date, &a.SendLater, &a.Changed, &a.FromMe, &a.Reacts, &a.Wanted}
	}, `
		SELECT ROWID, ifnull(guid, ''), `+storedDate+`, `+isSendLater+`, `+changeDate+`, message.is_from_me IS TRUE, `+addsReaction+` IS TRUE,
			(`+isMessage+` AND (?2 OR `+mayBeInChats+`) OR `+addsReaction+` IS TRUE) AND NOT `+isDeleted+`
		FROM message WHERE `+rest, append([]any{idList(chats), chats == nil}, args...)...)
	for i, a := range found {
		found[i].Date, found[i].Changed = chatdb.InNanoseconds(a.Date), chatdb.InNanoseconds(a.Changed)
	}
	return found
}

// Arrivals returns the next rows after an id.
func (tx *Tx) Arrivals(chats []int64, after int64, limit int) []Arrival {
	return tx.arrivals(chats, `ROWID > ?3 ORDER BY ROWID LIMIT ?4`, after, limit)
}

// ArrivalsByDate returns the next rows after a position, among those up to an id.
func (tx *Tx) ArrivalsByDate(chats []int64, after mark.Position, through int64, limit int) (found []Arrival) {
	for _, span := range spansOf(after.Date, after.Date) {
		found = append(found, tx.arrivals(chats, `message.date BETWEEN ?3 AND ?4 AND +ROWID > ?5 AND +ROWID <= ?6 ORDER BY message.date, ROWID LIMIT ?7`,
			span.First, span.Last, after.ID, through, limit)...)
	}
	for _, span := range spansOf(after.Date+1, chatdb.Always.Last) {
		found = append(found, tx.arrivals(chats, `message.date BETWEEN ?3 AND ?4 AND +ROWID <= ?5 ORDER BY message.date, ROWID LIMIT ?6`,
			span.First, span.Last, through, limit)...)
	}
	slices.SortFunc(found, func(a, b Arrival) int { return a.Position().Compare(b.Position()) }) // a history can have both units
	return found[:min(len(found), limit)]
}

// LateArrival returns a row by its id, or if that is now another row's, by its date.
func (tx *Tx) LateArrival(chats []int64, l mark.Late) (_ Arrival, ok bool) {
	isIt := func(a Arrival) bool { return mark.HashOf(a.GUID) == l.GUID }
	found := tx.arrivals(chats, `ROWID = ?3`, l.ID)
	if !slices.ContainsFunc(found, isIt) {
		for _, span := range spansOf(l.Date, l.Date) {
			found = append(found, tx.arrivals(chats, `message.date BETWEEN ?3 AND ?4`, span.First, span.Last)...)
		}
	}
	if i := slices.IndexFunc(found, isIt); i >= 0 {
		return found[i], true
	}
	return Arrival{}, false
}

// ChangedArrivals returns the rows with some dates that have been edited or unsent, in
// the order of their changes.
func (tx *Tx) ChangedArrivals(chats []int64, first, last int64) (found []Arrival) {
	for _, span := range spansOf(first, last) {
		found = append(found, tx.arrivals(chats, `message.date BETWEEN ?3 AND ?4 AND `+changeDate+` > 0`, span.First, span.Last)...)
	}
	slices.SortFunc(found, func(a, b Arrival) int { return cmp.Or(cmp.Compare(a.Changed, b.Changed), cmp.Compare(a.ID, b.ID)) })
	return found
}

// Dated returns the last few rows up to an id that have a date.
func (tx *Tx) Dated(date, through int64) (found []Arrival) {
	for _, span := range spansOf(date, date) {
		found = append(found, tx.arrivals(nil, `message.date BETWEEN ?3 AND ?4 AND +ROWID <= ?5 ORDER BY message.date DESC, ROWID DESC LIMIT 32`,
			span.First, span.Last, through)...)
	}
	return found
}

// spansOf returns the stored dates from first to last, which are in nanoseconds.
func spansOf(first, last int64) []chatdb.Span {
	until := time.Time{}
	if last < chatdb.Always.Last {
		until = chatdb.FromNanoseconds(last + 1)
	}
	return chatdb.SpansBetween(chatdb.FromNanoseconds(first), until)
}
