package testbed

import (
	"fmt"

	"github.com/sendproof/sendproof/reader/messagestest"
)

// SamePerson gives the stored handles with these addresses one person_centric_id.
func (b *Bed) SamePerson(addresses ...string) {
	b.T.Helper()
	b.AddColumn("handle", "person_centric_id")
	for _, address := range addresses {
		b.Exec("UPDATE handle SET person_centric_id = ? WHERE id = ?", "person of "+addresses[0], address)
	}
}

// SameGroup gives chats one identifier in chat_lookup, as macOS 26 does for a
// group that has moved between services. It returns that identifier.
func (b *Bed) SameGroup(chats ...messagestest.ChatID) string {
	b.T.Helper()
	b.Exec(`CREATE TABLE IF NOT EXISTS chat_lookup (
		identifier TEXT NOT NULL, domain TEXT NOT NULL, chat INTEGER NOT NULL, priority INTEGER DEFAULT 0,
		UNIQUE (identifier, domain))`)
	identifier := fmt.Sprint("lookup", chats)
	for i, chat := range chats {
		b.Exec("INSERT INTO chat_lookup (identifier, domain, chat) VALUES (?, ?, ?)", identifier, fmt.Sprint("domain ", i), chat)
	}
	return identifier
}

// SetCloudChat sets a row's ck_chat_id, by which macOS 26 names its chat.
func (b *Bed) SetCloudChat(row messagestest.RowID, id string) {
	b.T.Helper()
	b.AddColumn("message", "ck_chat_id")
	b.Exec("UPDATE message SET ck_chat_id = ? WHERE ROWID = ?", id, row)
}

// SetRoom sets a row's cache_roomnames, which names its group.
func (b *Bed) SetRoom(row messagestest.RowID, room string) {
	b.T.Helper()
	b.AddColumn("message", "cache_roomnames")
	b.Exec("UPDATE message SET cache_roomnames = ? WHERE ROWID = ?", room, row)
}

// SetHandle gives a row the handle of an address, which it adds if need be.
func (b *Bed) SetHandle(row messagestest.RowID, address string) {
	b.T.Helper()
	b.Exec(`INSERT INTO handle (id, service) SELECT ?1, 'iMessage' WHERE NOT EXISTS (SELECT 1 FROM handle WHERE id = ?1);
		UPDATE message SET handle_id = (SELECT ROWID FROM handle WHERE id = ?1) WHERE ROWID = ?2`, address, row)
}

// Trash lists a row in Recently Deleted, and leaves its joins.
func (b *Bed) Trash(row messagestest.RowID) {
	b.T.Helper()
	b.Exec(`CREATE TABLE IF NOT EXISTS chat_recoverable_message_join (
			chat_id INTEGER, message_id INTEGER, delete_date INTEGER, PRIMARY KEY (chat_id, message_id));
		INSERT INTO chat_recoverable_message_join (chat_id, message_id, delete_date) VALUES (1, ?, 1)`, row)
}

// AddColumn gives a table one of Apple's columns, unless it has that already.
func (b *Bed) AddColumn(table, column string) {
	b.T.Helper()
	var exists bool
	db := b.DB()
	b.Must(db.QueryRow("SELECT count(*) FROM pragma_table_info(?) WHERE name = ?", table, column).Scan(&exists))
	b.Must(db.Close())
	if !exists {
		b.Exec("ALTER TABLE " + table + " ADD " + column)
	}
}
