package reader

import (
	"context"
	"slices"

	"github.com/sendproof/sendproof/internal/chatdb"
)

// findGroup gathers a group's chats. Chats are one group if their GUIDs differ
// only in the service, or if they share an identifier in chat_lookup.
func (s *session) findGroup(ctx context.Context, guid string) (*conversation, error) {
	c := new(conversation)
	for guids := []string{guid}; len(guids) > 0; guids = guids[1:] {
		g := chatdb.GroupGUIDs(guids[0])
		chats, err := s.chatRows(ctx, `
			WITH named AS (SELECT ROWID AS id FROM chat WHERE guid IN (?, ?, ?, ?, ?) AND NOT `+isDirect+`)
			SELECT `+chatColumns+` FROM chat WHERE NOT `+isDirect+` AND ROWID IN (
				SELECT id FROM named
				UNION ALL
				SELECT other.chat FROM {chat_lookup} own CROSS JOIN {chat_lookup} other USING (identifier)
				WHERE own.chat IN named AND identifier != '')
			ORDER BY ROWID`, g[0], g[1], g[2], g[3], g[4])
		if err != nil {
			return nil, err
		}
		for _, chat := range chats {
			if c.has(chat.id) {
				continue
			}
			c.chats = append(c.chats, chat)
			if !slices.Contains(g[:], chat.guid) {
				guids = append(guids, chat.guid)
			}
		}
	}
	return c, nil
}
