package store

import "github.com/sendproof/sendproof/internal/chatdb"

// An Arrival is a row as a watch meets it.
type Arrival struct {
	ID        int64
	GUID      string
	Date      int64 // in nanoseconds, whatever the history's unit
	SendLater bool
	Reacts    bool // it adds a reaction
	Wanted    bool // it is a new reaction, or a message that may be in the chats asked for
}

// Arrivals returns the next rows after an id. With nil for chats, every message is wanted.
func (tx *Tx) Arrivals(chats []int64, after int64, limit int) []Arrival {
	found := all(tx, func(a *Arrival) []any { return []any{&a.ID, &a.GUID, &a.Date, &a.SendLater, &a.Reacts, &a.Wanted} }, `
		SELECT ROWID, ifnull(guid, ''), `+storedDate+`, `+isSendLater+`, `+addsReaction+` IS TRUE,
			(`+isMessage+` AND (?2 OR `+mayBeInChats+`) OR `+addsReaction+` IS TRUE) AND NOT `+isDeleted+`
		FROM message WHERE ROWID > ?3 ORDER BY ROWID LIMIT ?4`, idList(chats), chats == nil, after, limit)
	for i := range found {
		found[i].Date = chatdb.InNanoseconds(found[i].Date)
	}
	return found
}

// A Landmark is a row by which a later read can tell that ids still mean the same.
type Landmark struct {
	ID   int64
	GUID string
}

func landmarkFields(l *Landmark) []any { return []any{&l.ID, &l.GUID} }

// End returns the last row, and the newest date but for those of Send Later, in
// nanoseconds.
func (tx *Tx) End() (last Landmark, newest int64) {
	last, _ = first(tx, landmarkFields, `SELECT ROWID, ifnull(guid, '') FROM message ORDER BY ROWID DESC LIMIT 1`)
	newest = value[int64](tx, `SELECT `+storedDate+` FROM message WHERE NOT `+isSendLater+` ORDER BY message.date DESC LIMIT 1`)
	return last, chatdb.InNanoseconds(newest)
}

// Renumbered reports whether the rows have other ids than when [Tx.End] gave these.
//
// They have if the landmark's id is another row's, or its row has another id. A
// row that is simply gone was deleted, unless something has come in under a lower
// id since, or the history has never got as far as that id.
func (tx *Tx) Renumbered(last Landmark, newest int64) bool {
	return value[bool](tx, `
		SELECT coalesce(
			(SELECT ifnull(guid, '') != ?2 FROM message WHERE ROWID = ?1),
			(SELECT TRUE FROM message WHERE guid = ?2),
			(SELECT TRUE FROM message WHERE message.date > ?3 AND +ROWID < ?1 AND NOT message.is_from_me),
			?1 > max(ifnull((SELECT max(ROWID) FROM message), 0), ifnull((SELECT seq FROM {sqlite_sequence} WHERE name = 'message'), 0)))`,
		last.ID, last.GUID, newest)
}

// DateOf returns a row's date in nanoseconds, or 0 if it is gone or of Send Later.
func (tx *Tx) DateOf(guid string) int64 {
	return chatdb.InNanoseconds(value[int64](tx, `SELECT `+storedDate+` FROM message WHERE guid = ? AND NOT `+isSendLater, guid))
}
