package store

import (
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/mark"
)

func landmarkFields(r *mark.Row) []any { return []any{&r.ID, &r.GUID} }

// Landmark returns the id and GUID of the last row up to an id, by which a later read
// can tell that ids still mean the same. It is zero if there is no such row.
func (tx *Tx) Landmark(through int64) mark.Row {
	row, _ := first(tx, landmarkFields, `SELECT ROWID, ifnull(guid, '') FROM message WHERE ROWID <= ? ORDER BY ROWID DESC LIMIT 1`, through)
	return row
}

// NewestDate returns the newest date up to a limit, but for those of Send Later. Both
// are in nanoseconds.
func (tx *Tx) NewestDate(limit int64) int64 {
	return chatdb.InNanoseconds(value[int64](tx, `
		SELECT `+storedDate+` FROM message WHERE message.date <= ? AND NOT `+isSendLater+` ORDER BY message.date DESC LIMIT 1`, tx.asStored(limit)))
}

// Renumbered reports whether the rows have other ids than when a watch got to p.
func (tx *Tx) Renumbered(p mark.Progress) bool {
	if p.ID == 0 { // just after a restore it has no landmark, so any change may be another
		return p.Through != 0 && p.Through != tx.LastRowID()
	}
	here, before := tx.Landmark(p.ID), tx.Landmark(p.Before.ID)
	hasBefore := p.Before.ID != 0 && before.ID == p.Before.ID
	switch now := tx.RowID(p.GUID); {
	case hasBefore && mark.HashOf(before.GUID) != p.Before.GUID:
		return true
	case here.ID == p.ID:
		return here.GUID != p.GUID
	case now != 0 && now < p.ID, tx.hasNewsBelow(p):
		return true
	case hasBefore: // the landmark alone was deleted, or stored again
		return false
	case here.ID == 0 && (p.Before.ID != 0 || len(p.Told) > 1): // it passed several rows, and all have left their ids
		return true
	case now != 0: // the landmark has risen: has an earlier row too?
		return value[bool](tx, `SELECT 1 FROM message WHERE ROWID > ? AND ROWID != ? AND +message.date < ? LIMIT 1`, p.ID, now, tx.asStored(p.Newest))
	}
	// It was deleted, unless the history has never got as far as its id.
	return value[bool](tx, `
		SELECT ? > max(ifnull((SELECT max(ROWID) FROM message), 0), ifnull((SELECT seq FROM {sqlite_sequence} WHERE name = 'message'), 0))`, p.ID)
}

// hasNewsBelow reports a message that has come in since p, under a lower id.
func (tx *Tx) hasNewsBelow(p mark.Progress) bool {
	return value[bool](tx, `SELECT 1 FROM message WHERE message.date > ? AND +ROWID < ? AND NOT message.is_from_me LIMIT 1`, tx.asStored(p.Newest), p.ID)
}

// BaselineHolds reports whether the rows up to an id are surely still those from before a
// send. They are if the next row, or with none the last, is the one to expect there. The
// next is dated from earliest to latest, and the last has the baseline's id.
func (tx *Tx) BaselineHolds(baseline, earliest, latest int64) bool {
	return value[bool](tx, `
		SELECT ifnull((SELECT message.date BETWEEN ?2 AND ?3 FROM message WHERE ROWID > ?1 ORDER BY ROWID LIMIT 1), ?1 = ?4)`,
		baseline, tx.asStored(earliest), tx.asStored(latest), tx.LastRowID())
}

// HasOwnBelow reports a message of the owner's that is dated after a date, up to an id.
func (tx *Tx) HasOwnBelow(id, date int64) bool {
	return value[bool](tx, `
		SELECT 1 FROM message WHERE message.date > ? AND +ROWID <= ? AND +message.is_from_me AND NOT `+isSendLater+` LIMIT 1`, tx.asStored(date), id)
}

// asStored returns a date in nanoseconds in the unit of the history's newest row.
func (tx *Tx) asStored(date int64) int64 {
	if value[bool](tx, `SELECT ifnull(max(date), 0) < ? FROM message`, chatdb.SecondsBelow) {
		return chatdb.Seconds(chatdb.FromNanoseconds(date))
	}
	return date
}
