package reader

import (
	"slices"

	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/mark"
	"github.com/sendproof/sendproof/reader/internal/store"
)

// iCloud can store a message again under a new GUID. Only its date and sender stay.

// isPutBack reports a row that is a copy of an earlier one. It is for rows that come well
// after their date, since two new ones can share a date.
func isPutBack(v find.View, row store.Arrival, p mark.Progress) bool {
	if row.ID > p.Through && row.Date <= p.Cutoff { // a restore is still going on
		return true
	}
	return slices.ContainsFunc(p.Told, func(told mark.Told) bool { return told.Date == row.Date && hasGone(v, told) }) ||
		slices.ContainsFunc(v.Dated(row.Date, row.ID-1), func(earlier store.Arrival) bool { return saySame(v, earlier, row) })
}

// hasGone reports that no row has the GUID of one that was told, and about its date.
func hasGone(v find.View, told mark.Told) bool {
	near := v.ArrivalsByDate(nil, mark.Position{Date: told.Date - int64(redated)}, v.LastRowID(), batchRows)
	return !slices.ContainsFunc(near, func(a store.Arrival) bool { return mark.HashOf(a.GUID) == told.GUID })
}

// saySame reports whether two rows have one sender, and the same reaction, or words and files.
func saySame(v find.View, a, b store.Arrival) bool {
	if a.Reacts || b.Reacts {
		x, _ := v.Reaction(a.ID)
		y, _ := v.Reaction(b.ID)
		return x == y
	}
	x, ok := v.FullRow(a.ID)
	y, _ := v.FullRow(b.ID)
	sameName := func(f, g store.Attachment) bool { return f.Name == g.Name }
	return ok && x.FromMe == y.FromMe && x.Address == y.Address && x.Body().SaysTheSame(y.Body()) &&
		slices.EqualFunc(v.Attachments(x.Row, x.Body()), v.Attachments(y.Row, y.Body()), sameName) &&
		slices.Equal(v.Place(a.ID).Chats, v.Place(b.ID).Chats)
}
