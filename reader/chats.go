package reader

import (
	"cmp"
	"context"
	"database/sql"
	"log/slog"
	"slices"
	"time"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/sqlite"
)

// A Chat is one conversation. Before macOS 26 a person has one for each
// service.
type Chat struct {
	GUID         string    `json:"guid"`
	Name         string    `json:"name,omitempty"` // of a group, if it has one
	Group        bool      `json:"group"`
	Participants []string  `json:"participants"`         // as stored, without the owner
	LastActive   time.Time `json:"last_active,omitzero"` // zero if it has no messages

	id int64
}

// LogValue keeps addresses and names out of slog.
func (c Chat) LogValue() slog.Value {
	return slog.GroupValue(slog.Bool("group", c.Group), slog.Int("participants", len(c.Participants)))
}

// Chats returns the most recently active chats, most recent first. The limit
// is at most 1,000, and 0 means 50.
func (r *Reader) Chats(ctx context.Context, limit int) ([]Chat, error) {
	limit, err := checkLimit(limit)
	if err != nil {
		return nil, err
	}
	return read(ctx, r.browsing, func(s *session) ([]Chat, error) { return s.describe(ctx, selectChats+newestFirst, limit) })
}

// Resolve returns the chat that t means, found as the check finds it. For a
// person that is the most recently active direct chat or, only if there is
// none, the most recently active group that the person is in.
//
// It returns [ErrNoChat] if there is neither, and an [*AmbiguousError] for a
// number that matches different stored ones. Call it before a send to ask
// which is meant.
func (r *Reader) Resolve(ctx context.Context, t Target) (Chat, error) {
	who, err := t.parse()
	if err != nil {
		return Chat{}, err
	}
	return read(ctx, r.lookups, func(s *session) (Chat, error) { return s.resolve(ctx, who) })
}

func (s *session) resolve(ctx context.Context, who target) (Chat, error) {
	c, err := s.unambiguous(ctx, who)
	if err != nil {
		return Chat{}, err
	}
	candidates := c.chats
	if len(candidates) == 0 {
		candidates = c.groups
		if choices := choicesAmong(who.to, candidates); choices != nil {
			return Chat{}, &AmbiguousError{choices}
		}
	}
	var chats []Chat
	for _, chat := range candidates {
		found, err := s.describe(ctx, selectChats+"WHERE chat.ROWID = ?", chat.id)
		if err != nil {
			return Chat{}, err
		}
		chats = append(chats, found...)
	}
	if len(chats) == 0 {
		return Chat{}, ErrNoChat
	}
	return slices.MaxFunc(chats, func(a, b Chat) int {
		return cmp.Or(a.LastActive.Compare(b.LastActive), cmp.Compare(a.id, b.id))
	}), nil
}

// Row ids are not in order of time, because iCloud inserts old messages again.
// Newer histories copy each date into the join, where an index finds the last.
const (
	selectChats = `
		SELECT chat.ROWID, chat.guid, ifnull({chat.display_name}, ''), NOT ` + isDirect + `, CAST(coalesce(
			(SELECT nullif(max({chat_message_join.message_date}), 0) FROM chat_message_join WHERE chat_id = chat.ROWID),
			(SELECT max(message.date) FROM chat_message_join j JOIN message ON message.ROWID = j.message_id WHERE j.chat_id = chat.ROWID),
			0) AS INTEGER) AS last_active
		FROM chat `
	newestFirst = "ORDER BY last_active DESC, chat.ROWID DESC LIMIT ?"
)

// describe runs one of the statements that begin with selectChats.
func (s *session) describe(ctx context.Context, query string, args ...any) ([]Chat, error) {
	rows, err := s.query(ctx, query, args...)
	return sqlite.Collect(rows, err, func(rows *sql.Rows) (c Chat, err error) {
		var date int64
		if err := rows.Scan(&c.id, &c.GUID, &c.Name, &c.Group, &date); err != nil {
			return c, err
		}
		c.LastActive = chatdb.Time(date)
		members, err := s.query(ctx, `
			SELECT DISTINCT handle.id FROM chat_handle_join j JOIN handle ON handle.ROWID = j.handle_id
			WHERE j.chat_id = ? ORDER BY handle.id`, c.id)
		c.Participants, err = sqlite.Collect(members, err, sqlite.One[string])
		return c, err
	})
}
