package store

import "github.com/sendproof/sendproof/internal/chatdb"

// MarkedUnread returns the ids of the messages that are joined to a chat, marked
// unread, and dated after the chat was last read.
func (tx *Tx) MarkedUnread(chat chatdb.Chat) []int64 {
	// Both the chat's rows and the unread ones have an index by id. Each hop goes to
	// the next unread row, and from there to the chat's next row, so there are no
	// more hops than the fewer of the two. They begin where the owner stopped reading.
	const ownJoins = `SELECT min(+message_id) AS id FROM chat_message_join WHERE chat_id = ?1 AND ` + joinDate
	return column[int64](tx, `
		WITH RECURSIVE hop(id) AS (
			SELECT iif(?2, (SELECT min(id) - 1 FROM (
				`+ownJoins+` > ?2 UNION ALL `+ownJoins+` = 0 UNION ALL `+ownJoins+` IS NULL)), 0)
			UNION ALL
			SELECT (SELECT min(message_id) FROM chat_message_join WHERE chat_id = ?1 AND message_id >= (
				SELECT min(ROWID) FROM message WHERE `+inUnreadIndex+` AND ROWID > hop.id))
			FROM hop WHERE id NOT NULL)
		SELECT message.ROWID FROM (SELECT id FROM hop LIMIT -1 OFFSET 1) hop CROSS JOIN message ON message.ROWID = hop.id
		WHERE (`+isMarkedUnread+` AND NOT `+isDeleted+` AND (NOT ?2 OR message.date > ?2)) IS TRUE`, chat.ID, chat.LastRead)
}
