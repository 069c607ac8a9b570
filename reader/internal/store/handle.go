package store

import (
	"database/sql/driver"
	"hash/maphash"

	"github.com/sendproof/sendproof/internal/chatdb"
)

// An Address is the stored address in a row of the handle table, or the
// identifier in a row of the chat table.
type Address struct {
	ID    int64
	Value string
}

func addressFields(a *Address) []any { return []any{&a.ID, &a.Value} }

// Addresses returns those of all handles and of all direct chats, and a Stamp
// that tells when to read them again.
func (tx *Tx) Addresses() (handles, chats []Address, _ Stamp) {
	return all(tx, addressFields, `SELECT ROWID, id FROM handle WHERE id NOT NULL`),
		all(tx, addressFields, `SELECT ROWID, `+chatIdentifier+` FROM chat WHERE `+isDirect),
		tx.stamp(value[string](tx, `SELECT json_group_array(pageno) FROM dbstat WHERE name = 'handle'`))
}

// A Stamp holds as long as the pages of the handle table have the same bytes and
// no chat has been added, as after most commits. Hashing those pages costs far
// less than visiting the rows, and unlike a count it also shows a changed row.
type Stamp struct {
	pages string // the handle table's page numbers, as a JSON array
	sum   string // their hashes, and the newest chat
}

// Holds reports whether the addresses are as they were when s was taken.
func (tx *Tx) Holds(s Stamp) bool {
	if s == (Stamp{}) || tx.Failed() {
		return false
	}
	now := tx.stamp(s.pages)
	tx.err = nil // the pages may be gone from the file, and any other error will come again
	return now == s
}

// stamp begins with the handle table's present root, in case it has moved.
func (tx *Tx) stamp(pages string) Stamp {
	if tx.Failed() {
		return Stamp{}
	}
	return Stamp{pages, value[string](tx, `
		SELECT concat(group_concat(blob_hash(page.data)), ' ', (SELECT ROWID || guid FROM chat ORDER BY ROWID DESC LIMIT 1))
		FROM (SELECT ? AS n UNION ALL SELECT value FROM json_each(?))
		CROSS JOIN sqlite_dbpage page ON page.pgno = n`, tx.schema.handleRoot, pages)}
}

var hashSeed = maphash.MakeSeed()

// blobHash is the SQL function blob_hash. Its values hold only in this process.
func blobHash(args []driver.Value) int64 {
	blob, _ := args[0].([]byte)
	return int64(maphash.Bytes(hashSeed, blob))
}

// Memberships returns those of some handles, and of those among some direct chats
// that have no handle.
func (tx *Tx) Memberships(handles, chats []int64) (found []chatdb.Membership) {
	fields := func(m *chatdb.Membership) []any { return append(chatFields(&m.Chat), &m.Handle, &m.Address) }
	for _, id := range handles {
		found = append(found, all(tx, fields, `
			SELECT `+chatColumns+`, handle.ROWID, handle.id FROM handle
			LEFT JOIN chat_handle_join j ON j.handle_id = handle.ROWID LEFT JOIN chat ON chat.ROWID = j.chat_id
			WHERE handle.ROWID = ?`, id)...)
	}
	for i, m := range found {
		if m.Chat.Direct {
			found[i].Members = column[string](tx, `
				SELECT ifnull(handle.id, '') FROM chat_handle_join j LEFT JOIN handle ON handle.ROWID = j.handle_id
				WHERE j.chat_id = ?`, m.Chat.ID)
		}
	}
	for _, id := range chats {
		found = append(found, all(tx, fields, `
			SELECT `+chatColumns+`, 0, `+chatIdentifier+` FROM chat
			WHERE ROWID = ? AND `+isDirect+` AND NOT EXISTS (SELECT 1 FROM chat_handle_join WHERE chat_id = chat.ROWID)`, id)...)
	}
	return found
}

// Linked returns the stored addresses that share a person_centric_id with a
// handle, which is among them.
func (tx *Tx) Linked(handle int64) []Address {
	// No index has this column, so the outer test spares most sends the scan.
	return all(tx, addressFields, `
		WITH person AS (SELECT {handle.person_centric_id} AS id FROM handle WHERE ROWID = ?)
		SELECT handle.ROWID, handle.id FROM person CROSS JOIN handle
		WHERE person.id != '' AND +{handle.person_centric_id} = person.id`, handle)
}
