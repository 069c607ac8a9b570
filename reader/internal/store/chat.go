package store

import (
	"slices"
	"strings"

	"github.com/sendproof/sendproof/internal/chatdb"
)

const (
	// isDirect is a chat with one person. A group that has shrunk to one other
	// member has one participant too, so only the style can tell.
	isDirect = `(chat.style IS 45)`

	chatIdentifier = `coalesce({chat.chat_identifier}, substr(chat.guid, instr(chat.guid, ';-;') + 3), '')`

	chatColumns = `ifnull(chat.ROWID, 0), ifnull(chat.guid, ''), ` + chatIdentifier + ` AS identifier,
		ifnull({chat.display_name}, ''), ifnull({chat.account_login}, ''), ifnull({chat.last_addressed_handle}, ''),
		CAST(ifnull({chat.last_read_message_timestamp}, 0) AS INTEGER) AS last_read, ` + isDirect + `, {chat.is_filtered} IS 2`
)

func chatFields(c *chatdb.Chat) []any {
	return []any{&c.ID, &c.GUID, &c.Identifier, &c.Name, &c.Login, &c.LastAddressed, &c.LastRead, &c.Direct, &c.Junk}
}

// Chat returns the chat with a GUID, which still names it after macOS has changed
// the service in it to "any".
func (tx *Tx) Chat(guid string) (_ chatdb.Chat, ok bool) {
	_, tail, _ := strings.Cut(guid, ";")
	return first(tx, chatFields, `SELECT `+chatColumns+` FROM chat WHERE guid IN (?1, ?2) ORDER BY guid != ?1`,
		guid, chatdb.AnyService+";"+tail)
}

// GroupChats returns a group's chats. Chats are one group if their GUIDs differ
// only in the service, or if they share an identifier in chat_lookup.
func (tx *Tx) GroupChats(guid string) (chats []chatdb.Chat) {
	for guids := []string{guid}; len(guids) > 0; guids = guids[1:] {
		g := chatdb.GroupGUIDs(guids[0])
		for _, chat := range all(tx, chatFields, `
			WITH named AS (SELECT ROWID AS id FROM chat WHERE guid IN (?, ?, ?, ?, ?) AND NOT `+isDirect+`)
			SELECT `+chatColumns+` FROM chat WHERE NOT `+isDirect+` AND ROWID IN (
				SELECT id FROM named
				UNION ALL
				SELECT other.chat FROM {chat_lookup} own CROSS JOIN {chat_lookup} other USING (identifier)
				WHERE own.chat IN named AND own.identifier != '')
			ORDER BY ROWID`, g[0], g[1], g[2], g[3], g[4]) {
			if slices.Contains(chats, chat) {
				continue
			}
			chats = append(chats, chat)
			if !slices.Contains(g[:], chat.GUID) {
				guids = append(guids, chat.GUID)
			}
		}
	}
	return chats
}

// ChatsNamed returns the chats that a ck_chat_id names, the best fit first. It
// is a chat's GUID under any service, or a group's identifier in chat_lookup.
func (tx *Tx) ChatsNamed(cloudChat string) []chatdb.Chat {
	if cloudChat == "" {
		return nil
	}
	if _, tail, isGUID := strings.Cut(cloudChat, ";"); isGUID {
		kind, identifier, _ := strings.Cut(tail, ";")
		return all(tx, chatFields, `
			SELECT `+chatColumns+` FROM chat
			WHERE {chat.chat_identifier} = ? AND `+isDirect+` = ? ORDER BY chat.guid != ?, chat.ROWID`,
			identifier, kind == "-", cloudChat)
	}
	return all(tx, chatFields, `
		SELECT `+chatColumns+` FROM {chat_lookup} l CROSS JOIN chat ON chat.ROWID = l.chat
		WHERE l.identifier = ? AND NOT `+isDirect+` ORDER BY chat.ROWID`, cloudChat)
}

// ChatsOf returns the chats that a row is joined to, and whether it has no join
// at all. A join can outlast its chat.
func (tx *Tx) ChatsOf(row int64) (chats []chatdb.Chat, loose bool) {
	chats = all(tx, chatFields, `
		SELECT `+chatColumns+` FROM chat_message_join j LEFT JOIN chat ON chat.ROWID = j.chat_id
		WHERE j.message_id = ? ORDER BY +j.chat_id`, row)
	return slices.DeleteFunc(chats, func(chat chatdb.Chat) bool { return chat.ID == 0 }), len(chats) == 0
}

// Participants returns the stored addresses of a chat's handles. For a direct
// chat that has none, it returns the chat's own identifier.
func (tx *Tx) Participants(chat chatdb.Chat) []string {
	members := column[string](tx, `
		SELECT DISTINCT handle.id FROM chat_handle_join j JOIN handle ON handle.ROWID = j.handle_id
		WHERE j.chat_id = ? AND handle.id NOT NULL ORDER BY handle.id`, chat.ID)
	if len(members) == 0 && chat.Direct {
		return []string{chat.Identifier}
	}
	return members
}

// Logins returns the owner's accounts, as the chats have them.
func (tx *Tx) Logins() []string {
	return column[string](tx, `SELECT DISTINCT ifnull({chat.account_login}, '') FROM chat`)
}

// A DatedChat is a chat, with the newest stored date of the rows that are joined
// to it, also if they are scheduled or deleted.
type DatedChat struct {
	chatdb.Chat
	Newest int64
}

// DatedChats returns every chat.
func (tx *Tx) DatedChats() []DatedChat {
	// These follow [Tx.Joined].
	const (
		ownJoins = `chat_message_join.chat_id = chat.ROWID`
		copied   = `SELECT max(` + joinDate + `) FROM chat_message_join WHERE ` + ownJoins
		uncopied = `SELECT max(message.date) FROM chat_message_join CROSS JOIN message ON message.ROWID = ` + joinID +
			` WHERE ` + ownJoins + ` AND ` + joinDate
	)
	return all(tx, func(c *DatedChat) []any { return append(chatFields(&c.Chat), &c.Newest) }, `
		SELECT `+chatColumns+`,
			CAST(max(ifnull((`+copied+`), 0), ifnull((`+uncopied+` = 0), 0), ifnull((`+uncopied+` IS NULL), 0)) AS INTEGER)
		FROM chat`)
}
