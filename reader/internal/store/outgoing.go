package store

import (
	"slices"

	"github.com/sendproof/sendproof/internal/chatdb"
)

const (
	// Only a person can ask for Send Later, so such a row is never a host's send.
	selectOutgoing = `SELECT ` + rowColumns + ` FROM message
		WHERE +message.is_from_me AND ` + isPlain + ` AND NOT ` + isSendLater + ` AND `

	selectOutgoingInChats = selectOutgoing + mayBeInChats + ` AND NOT ` + isDeleted + ` AND `

	// fewRows is how many rows are cheaper to visit than to find by their date.
	fewRows = 64
)

// Outgoing returns the rows above an id and with some dates that could be a host's
// send, and are loose or in one of some chats.
func (tx *Tx) Outgoing(chats []int64, after int64, spans []chatdb.Span) (found []Row) {
	last := tx.LastRowID()
	if last <= after {
		return nil
	}
	if last-fewRows <= after {
		return slices.DeleteFunc(all(tx, rowFields, selectOutgoingInChats+`message.ROWID > ?2`, idList(chats), after), func(r Row) bool {
			return !slices.ContainsFunc(spans, func(span chatdb.Span) bool { return span.Has(r.Date) })
		})
	}
	for _, span := range spans {
		found = append(found, all(tx, rowFields, selectOutgoingInChats+`+message.ROWID > ?2 AND message.date BETWEEN ?3 AND ?4`,
			idList(chats), after, span.First, span.Last)...)
	}
	return found
}

// OutgoingByID returns such a row, whatever its date.
func (tx *Tx) OutgoingByID(chats []int64, id int64) (_ Row, ok bool) {
	return first(tx, rowFields, selectOutgoingInChats+`message.ROWID = ?2`, idList(chats), id)
}

// OutgoingByGUID returns such a row, wherever it is.
func (tx *Tx) OutgoingByGUID(guid string) (_ Row, ok bool) {
	return first(tx, rowFields, selectOutgoing+`message.guid = ?`, guid)
}

// OutgoingIDs returns the ids of the owner's messages with some dates, in any chat.
func (tx *Tx) OutgoingIDs(spans []chatdb.Span) (ids []int64) {
	for _, span := range spans {
		ids = append(ids, column[int64](tx, `
			SELECT ROWID FROM message WHERE message.date BETWEEN ? AND ? AND +message.is_from_me AND `+isMessage, span.First, span.Last)...)
	}
	return ids
}
