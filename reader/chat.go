package reader

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/sendproof/sendproof/internal/chatdb"
)

// A Chat is a thread in Messages, with one person or a group. One conversation
// can have several: before macOS 26 a person has one for each service.
//
// A Chat from [Reader.Chats] describes that one chat. A Chat from any other call
// stands for its whole conversation, and has the conversation's LastActive,
// Service and Unread.
type Chat struct {
	GUID         string    `json:"guid"`
	Name         string    `json:"name,omitempty"` // of a group, if it has one
	Group        bool      `json:"group"`
	Participants []string  `json:"participants"`         // as stored, without the owner
	LastActive   time.Time `json:"last_active,omitzero"` // zero if it has no messages
	Service      string    `json:"service,omitempty"`    // of its newest message without an error
	Unread       int       `json:"unread,omitempty"`     // the number of its unread messages
	Junk         bool      `json:"junk,omitempty"`       // Messages has filed it as junk

	id int64
}

// LogValue keeps addresses and names out of slog.
func (c Chat) LogValue() slog.Value {
	return slog.GroupValue(slog.Bool("group", c.Group), slog.Int("participants", len(c.Participants)))
}

// Resolve returns the chat that t means, found as the check finds it. For a
// person that is the most recently active direct chat, and never a group:
// [Reader.FindChats] finds those.
//
// It returns [ErrNoChat] if there is none, and an [*AmbiguousError] for a
// number that matches different stored ones. Call it before a send to ask
// which is meant.
func (r *Reader) Resolve(ctx context.Context, t Target) (Chat, error) {
	who, err := t.parse()
	if err != nil {
		return Chat{}, err
	}
	return read(ctx, r.lookups, func(s *session) (Chat, error) {
		c, err := s.existing(ctx, who)
		if err != nil {
			return Chat{}, err
		}
		var sum summary
		if _, err := sum.run(ctx, s, c, time.Time{}); err != nil {
			return Chat{}, err
		}
		return sum.describe(ctx, s, c, who.chat)
	})
}

// existing is like unambiguous, but also refuses a conversation without a chat.
func (s *session) existing(ctx context.Context, t target) (*conversation, error) {
	c, err := s.unambiguous(ctx, t)
	if err == nil && len(c.chats) == 0 {
		return nil, ErrNoChat
	}
	return c, err
}

// describe returns the Chat by which face stands for a conversation.
func (s *session) describe(ctx context.Context, c *conversation, face chatRow, a activity, unread *unreadTally) (Chat, error) {
	chat := Chat{
		GUID: face.guid, Name: face.name, Group: !face.direct, Junk: face.junk,
		LastActive: chatdb.Time(a.date()), Service: a.good.service, Unread: unread.in(c), id: face.id,
	}
	for _, other := range c.chats {
		chat.Name = cmp.Or(chat.Name, other.name)
	}
	var err error
	chat.Participants, err = s.participants(ctx, face)
	return chat, err
}

// participants returns the stored addresses of a chat's handles. For a direct
// chat that has none, it returns the chat's own identifier.
func (s *session) participants(ctx context.Context, chat chatRow) ([]string, error) {
	members, err := column[string](ctx, s, `
		SELECT DISTINCT handle.id FROM chat_handle_join j JOIN handle ON handle.ROWID = j.handle_id
		WHERE j.chat_id = ? AND handle.id NOT NULL ORDER BY handle.id`, chat.id)
	if err != nil || len(members) > 0 || !chat.direct {
		return members, err
	}
	return column[string](ctx, s, `SELECT `+chatIdentifier+` FROM chat WHERE ROWID = ?`, chat.id)
}
