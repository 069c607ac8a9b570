package reader

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"time"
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

// An unreadTally counts the unread messages of all chats. Like a scan, it can
// stop, and go on in a later snapshot.
type unreadTally struct {
	begun  *memo // of the snapshot in which it began
	after  int64 // the id of the last row that it has counted
	done   bool
	counts []unreadCount
}

// An unreadCount is how many messages are unread in just these chats. One
// message can be in two, and must count once if they are one conversation.
type unreadCount struct {
	chats    []int64
	messages int
}

// in returns how many messages are unread in a conversation.
func (t *unreadTally) in(c *conversation) (n int) {
	for _, count := range t.counts {
		if slices.ContainsFunc(count.chats, c.has) {
			n += count.messages
		}
	}
	return n
}

// run goes on until the tally is done, or until a deadline that is not zero.
func (t *unreadTally) run(ctx context.Context, s *session, deadline time.Time) (done bool, err error) {
	if s.memo.unread.done {
		*t = s.memo.unread
	}
	t.begun = cmp.Or(t.begun, s.memo)
	for !t.done {
		if err := t.countMore(ctx, s); err != nil || isPast(deadline) {
			return false, err
		}
	}
	if t.begun == s.memo {
		s.memo.unread = *t
	}
	return true, nil
}

// countMore counts the next few thousand rows. If it fails, t is as it was.
func (t *unreadTally) countMore(ctx context.Context, s *session) error {
	next := *t
	// Each loose row is a group of its own, because only Go can place it.
	rows, err := s.query(ctx, `
		SELECT (SELECT json_group_array(chat.ROWID) FROM chat_message_join j CROSS JOIN chat ON chat.ROWID = j.chat_id
				WHERE j.message_id = message.ROWID AND `+isAfterLastRead+`) AS chats,
			iif(`+isLoose+`, message.ROWID, NULL) AS loose,
			count(*) FILTER (WHERE `+isMarkedUnread+` AND NOT `+isDeleted+`), max(message.ROWID)
		FROM message WHERE ROWID IN (SELECT ROWID FROM message WHERE `+inUnreadIndex+` AND ROWID > ? ORDER BY ROWID LIMIT 2000)
		GROUP BY chats, loose`, t.after)
	err = each(rows, err, func(rows *sql.Rows) (err error) {
		var (
			chats []byte
			loose sql.Null[int64]
			last  int64
			count unreadCount
		)
		if err := rows.Scan(&chats, &loose, &count.messages, &last); err != nil {
			return err
		}
		if loose.Valid {
			count.chats, err = s.chatsWhereUnread(ctx, loose.V)
		} else {
			err = json.Unmarshal(chats, &count.chats)
		}
		next.after, next.counts = max(next.after, last), append(next.counts, count)
		return err
	})
	if err == nil {
		next.done = next.after == t.after
		*t = next
	}
	return err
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
