package reader

import (
	"context"
	"database/sql"
	"slices"
	"strings"
)

// A place is where a row belongs. It has chats or a handle, or else the row
// belongs nowhere.
type place struct {
	chats []chatRow

	// A loose row that names no chat belongs to the person of its handle.
	handle  int64
	address address
	service string
}

// holds reports whether a row with this place is part of the conversation.
func (c *conversation) holds(p place) bool {
	return slices.Contains(c.handles, p.handle) ||
		slices.ContainsFunc(p.chats, func(chat chatRow) bool { return c.has(chat.id) })
}

// locate returns the chat that a row is shown in, as shownIn does.
func (s *session) locate(ctx context.Context, c *conversation, id int64) (_ chatRow, held bool, _ error) {
	p, err := s.placeOf(ctx, id)
	if err != nil {
		return chatRow{}, false, err
	}
	return s.shownIn(ctx, c, p)
}

// shownIn returns the one chat of a conversation that a row with this place is
// shown in, and whether there is one. A nil conversation holds every row, and
// those that belong nowhere are in the zero chat.
func (s *session) shownIn(ctx context.Context, c *conversation, p place) (_ chatRow, held bool, _ error) {
	for _, chat := range p.chats {
		if c == nil || c.has(chat.id) {
			return chat, true, nil
		}
	}
	switch {
	case c != nil:
		return c.chatFor(p.service), c.holds(p) && len(c.chats) > 0, nil
	case p.handle == 0:
		return chatRow{}, true, nil
	}
	person, err := s.conversation(ctx, target{to: p.address, stored: true})
	if err != nil {
		return chatRow{}, false, err
	}
	return person.chatFor(p.service), true, nil
}

// placeOf places a row that is not deleted.
func (s *session) placeOf(ctx context.Context, id int64) (place, error) {
	chats, err := s.chatRows(ctx, `
		SELECT `+chatColumns+` FROM chat_message_join j LEFT JOIN chat ON chat.ROWID = j.chat_id WHERE j.message_id = ?`, id)
	if err != nil {
		return place{}, err
	}
	if len(chats) == 0 {
		return s.placeOfLoose(ctx, id)
	}
	slices.SortFunc(chats, byID)
	return place{chats: slices.DeleteFunc(chats, func(chat chatRow) bool { return chat.id == 0 })}, nil
}

// mayHold is holds as far as SQL can tell, for a conversation whose chatIDs are
// the parameter ?1. It is exact for a joined row, and true for a loose one.
const mayHold = `(NOT ` + isDeleted + ` AND (
	EXISTS (SELECT 1 FROM chat_message_join j WHERE j.message_id = message.ROWID AND instr(?1, ',' || j.chat_id || ','))
	OR ` + isLoose + `))`

// placeOfLoose places a row that is joined to no chat, and is not deleted. The
// first rule that applies holds:
//
//  1. It belongs to the chat that its ck_chat_id names.
//  2. If anything ties it to a group, it belongs nowhere.
//  3. An outgoing row belongs to its handle once it is marked sent or failed.
//     Messages joins a row before that, so the join is not just late.
//  4. An incoming row belongs to its handle if that sender is in no group.
func (s *session) placeOfLoose(ctx context.Context, id int64) (place, error) {
	var (
		cloudID, room, stored, service string
		handleID                       int64
		fromMe, finished               bool
	)
	rows, err := s.query(ctx, `
		SELECT ifnull({message.ck_chat_id}, ''), ifnull({message.cache_roomnames}, ''),
			ifnull(handle.id, ''), ifnull(handle.ROWID, 0), ifnull(message.service, ''), message.is_from_me IS TRUE,
			message.is_sent IS TRUE OR message.is_delivered IS TRUE OR message.error IS TRUE
		FROM message LEFT JOIN handle ON handle.ROWID = {message.handle_id} WHERE message.ROWID = ?`, id)
	err = each(rows, err, func(rows *sql.Rows) error {
		return rows.Scan(&cloudID, &room, &stored, &handleID, &service, &fromMe, &finished)
	})
	if err != nil {
		return place{}, err
	}
	if chats, err := s.chatsNamed(ctx, cloudID); len(chats) > 0 || err != nil {
		return place{chats: chats}, err
	}
	if room != "" || cloudID != "" && !strings.Contains(cloudID, ";-;") || handleID == 0 {
		return place{}, nil
	}
	p := place{handle: handleID, address: storedAddress(stored), service: service}
	if fromMe {
		if !finished {
			return place{}, nil
		}
		return p, nil
	}
	sender, err := s.conversation(ctx, target{to: p.address, stored: true})
	if err != nil || len(sender.groups) > 0 {
		return place{}, err
	}
	return p, nil
}

// chatsNamed returns the chats that a ck_chat_id names, the best fit first. It
// is a chat's GUID under any service, or a group's identifier in chat_lookup.
func (s *session) chatsNamed(ctx context.Context, cloudID string) ([]chatRow, error) {
	if cloudID == "" {
		return nil, nil
	}
	query, args := `
		SELECT `+chatColumns+` FROM {chat_lookup} l CROSS JOIN chat ON chat.ROWID = l.chat
		WHERE l.identifier = ? AND NOT `+isDirect+` ORDER BY chat.ROWID`, []any{cloudID}
	if _, tail, isGUID := strings.Cut(cloudID, ";"); isGUID {
		kind, identifier, _ := strings.Cut(tail, ";")
		query, args = `
			SELECT `+chatColumns+` FROM chat
			WHERE {chat.chat_identifier} = ? AND `+isDirect+` = ? ORDER BY chat.guid != ?, chat.ROWID`,
			[]any{identifier, kind == "-", cloudID}
	}
	return s.chatRows(ctx, query, args...)
}
