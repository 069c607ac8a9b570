package store

import (
	"time"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/mark"
)

// highestID is the highest id that a row has ever had.
const highestID = `max(ifnull((SELECT max(ROWID) FROM message), 0), ifnull((SELECT seq FROM {sqlite_sequence} WHERE name = 'message'), 0))`

func landmarkFields(r *mark.Row) []any { return []any{&r.ID, &r.GUID} }

// Landmark returns the id and GUID of the last row up to an id, by which a later read
// can tell that ids still mean the same. It is zero if there is no such row.
func (tx *Tx) Landmark(through int64) mark.Row {
	row, _ := first(tx, landmarkFields, `SELECT ROWID, ifnull(guid, '') FROM message WHERE ROWID <= ? ORDER BY ROWID DESC LIMIT 1`, through)
	return row
}

// NewestDate returns the newest date but for those of Send Later, in nanoseconds.
func (tx *Tx) NewestDate() int64 {
	return chatdb.InNanoseconds(value[int64](tx, `SELECT `+storedDate+` FROM message WHERE NOT `+isSendLater+` ORDER BY message.date DESC LIMIT 1`))
}

// Renumbered reports whether the rows have other ids than when a watch got to p. The
// first rule that applies holds:
//
//  1. With no landmark, just after a restore, they may have if the last id has changed.
//  2. They have if the id of the row before the landmark is another row's.
//  3. If the landmark's id is in use, they have unless it is still the landmark's.
//  4. They have if a message has come in since under a lower id.
//  5. If the landmark has another id, they have unless it alone was stored again: its
//     id has risen, and no earlier row's has risen past it.
//  6. If it is gone, it was deleted, unless the history has never got as far as its id.
func (tx *Tx) Renumbered(p mark.Progress) bool {
	if p.ID == 0 {
		return p.Through != 0 && p.Through != tx.LastRowID()
	}
	if before := tx.Landmark(p.Before.ID); before.ID == p.Before.ID && before.ID != 0 && mark.HashOf(before.GUID) != p.Before.GUID {
		return true
	}
	return value[bool](tx, `
		SELECT coalesce(
			(SELECT ifnull(guid, '') != ?2 FROM message WHERE ROWID = ?1),
			(SELECT TRUE FROM message WHERE message.date > ?3 AND +ROWID < ?1 AND NOT message.is_from_me),
			(SELECT ROWID < ?1 OR EXISTS (SELECT 1 FROM message other WHERE other.ROWID > ?1 AND other.ROWID != message.ROWID AND +other.date < ?3)
				FROM message WHERE guid = ?2),
			?1 > `+highestID+`)`,
		p.ID, p.GUID, tx.asStored(p.Newest))
}

// BaselineHolds reports whether the rows up to an id are surely still those from before
// a send, which began at a date and has its rows by until. They are if the next row is
// the owner's and of that time, and no later one of the owner's lies below. With no next
// row, they are unless the history has never got as far as that id.
func (tx *Tx) BaselineHolds(baseline, began, until int64) bool {
	return value[bool](tx, `
		SELECT ifnull(
				(SELECT message.is_from_me AND message.date BETWEEN ?2 AND ?4 FROM message WHERE ROWID > ?1 ORDER BY ROWID LIMIT 1),
				?1 <= `+highestID+`)
			AND NOT EXISTS (SELECT 1 FROM message WHERE message.date > ?3 AND +ROWID <= ?1 AND +message.is_from_me AND NOT `+isSendLater+`)`,
		baseline, tx.asStored(began-int64(time.Second)), tx.asStored(began), tx.asStored(until))
}

// asStored returns a date in nanoseconds in the unit of the history's newest row.
func (tx *Tx) asStored(date int64) int64 {
	if value[bool](tx, `SELECT ifnull(max(date), 0) < ? FROM message`, chatdb.SecondsBelow) {
		return chatdb.Seconds(chatdb.FromNanoseconds(date))
	}
	return date
}
