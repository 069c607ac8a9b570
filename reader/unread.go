package reader

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
)

// A message is unread if it is marked so, and is newer than the last that the
// owner read in its chat. The mark alone can stay on a row for years.
const (
	// inUnreadIndex is the part of the mark that Apple's index has.
	inUnreadIndex   = `({message.is_read} = 0 AND message.is_from_me = 0 AND {message.is_finished} = 1)`
	isMarkedUnread  = `(` + inUnreadIndex + ` AND {message.is_system_message} IS NOT TRUE AND ` + isMessage + `)`
	isAfterLastRead = `({chat.last_read_message_timestamp} IS NOT TRUE OR message.date > {chat.last_read_message_timestamp})`
)

// isUnreadIn reports whether a row that is marked unread is so in this chat.
// A row that belongs to no chat is not.
func (s *session) isUnreadIn(ctx context.Context, id int64, chat chatRow) (bool, error) {
	return value[bool](ctx, s, `SELECT count(*) FROM message, chat WHERE message.ROWID = ? AND chat.ROWID = ? AND `+isAfterLastRead, id, chat.id)
}

// An unreadCount is how many messages are unread in just these chats. One
// message can be in two, and must count once if they are one conversation.
type unreadCount struct {
	chats    []int64
	messages int
}

// unreadIn returns how many messages are unread in any of the chats.
func (s *session) unreadIn(ctx context.Context, c *conversation) (n int, err error) {
	if s.memo.unread == nil {
		if s.memo.unread, err = s.countUnread(ctx); err != nil {
			return 0, err
		}
	}
	for _, count := range s.memo.unread {
		if slices.ContainsFunc(count.chats, c.has) {
			n += count.messages
		}
	}
	return n, nil
}

func (s *session) countUnread(ctx context.Context) ([]unreadCount, error) {
	counts := []unreadCount{}
	// Each loose row is a group of its own, because only Go can place it.
	rows, err := s.query(ctx, `
		SELECT (SELECT json_group_array(chat.ROWID) FROM chat_message_join j CROSS JOIN chat ON chat.ROWID = j.chat_id
				WHERE j.message_id = message.ROWID AND `+isAfterLastRead+`) AS chats,
			iif(`+isLoose+`, message.ROWID, NULL) AS loose, count(*)
		FROM message WHERE `+isMarkedUnread+` AND NOT `+isDeleted+` GROUP BY chats, loose`)
	err = each(rows, err, func(rows *sql.Rows) (err error) {
		var (
			chats []byte
			loose sql.Null[int64]
			count unreadCount
		)
		if err := rows.Scan(&chats, &loose, &count.messages); err != nil {
			return err
		}
		if loose.Valid {
			count.chats, err = s.chatsWhereUnread(ctx, loose.V)
		} else {
			err = json.Unmarshal(chats, &count.chats)
		}
		counts = append(counts, count)
		return err
	})
	if err != nil {
		return nil, err
	}
	return counts, nil
}

// chatsWhereUnread returns the chat of a loose row, if the row is unread there.
func (s *session) chatsWhereUnread(ctx context.Context, id int64) ([]int64, error) {
	chat, _, err := s.locate(ctx, nil, id)
	if err != nil {
		return nil, err
	}
	if unread, err := s.isUnreadIn(ctx, id, chat); err != nil || !unread {
		return nil, err
	}
	return []int64{chat.id}, nil
}
