package reader

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/sendproof/sendproof/internal/chatdb"
)

// A conversation is all that is said with one person, on every service and
// under every spelling, or in one group, under all its ids. The check and every
// read get theirs from [session.conversation], and place.go says which rows it holds.
type conversation struct {
	chats   []chatRow
	chatIDs string // of those, as ",1,2,", for SQL

	// These are for a person.
	handles []int64   // the rows of the handle table that are this person
	groups  []chatRow // the chats that the person shares with others
	choices []string  // if the address could be different people, who are then all in chats
}

// maxRemembered bounds the conversations kept while the history does not change.
const maxRemembered = 10_000

// conversation returns the conversation of a target, which has no chats if the
// history does not know it. The caller must not change it.
func (s *session) conversation(ctx context.Context, t target) (c *conversation, err error) {
	if c := s.memo.conversations[t]; c != nil {
		return c, nil
	}
	switch {
	case t.group != "":
		c, err = s.findGroup(ctx, t.group)
	case t.chat != "":
		c, err = s.findChat(ctx, t.chat)
	default:
		c, err = s.findPerson(ctx, t)
	}
	if err != nil {
		return nil, err
	}
	c.chatIDs = ","
	for _, chat := range c.chats {
		c.chatIDs += strconv.FormatInt(chat.id, 10) + ","
	}
	if len(s.memo.conversations) == maxRemembered {
		clear(s.memo.conversations)
	}
	s.memo.conversations[t] = c
	return c, nil
}

// unambiguous is like conversation, but refuses an address that could be
// different people.
func (s *session) unambiguous(ctx context.Context, t target) (*conversation, error) {
	c, err := s.conversation(ctx, t)
	if err == nil && c.choices != nil {
		return nil, &AmbiguousError{slices.Clone(c.choices)}
	}
	return c, err
}

// findChat gathers the conversation that a chat is part of. A GUID still names
// its chat after macOS has changed the service in it.
func (s *session) findChat(ctx context.Context, guid string) (*conversation, error) {
	_, tail, _ := strings.Cut(guid, ";")
	named, err := s.chatRows(ctx, `SELECT `+chatColumns+` FROM chat WHERE guid IN (?1, ?2) ORDER BY guid != ?1`,
		guid, chatdb.AnyService+";"+tail)
	if err != nil {
		return nil, err
	}
	if len(named) == 0 {
		return s.findGroup(ctx, guid)
	}
	chat := named[0]
	if !chat.direct {
		return s.findGroup(ctx, chat.guid)
	}
	with, err := s.participants(ctx, chat)
	if err != nil {
		return nil, err
	}
	c, err := s.findPerson(ctx, target{to: storedAddress(with[0]), stored: true, account: chat.account})
	if err == nil && !c.has(chat.id) { // it has no address, or those of two people
		c = conversationOf(chat)
	}
	return c, err
}

// conversationOf returns a conversation of one chat alone.
func conversationOf(chat chatRow) *conversation { return &conversation{chats: []chatRow{chat}} }

// ids returns c.chatIDs, or "" for nil, which stands for all conversations.
func (c *conversation) ids() string {
	if c == nil {
		return ""
	}
	return c.chatIDs
}

func (c *conversation) has(chat int64) bool {
	return slices.ContainsFunc(c.chats, func(own chatRow) bool { return own.id == chat })
}

// chatFor returns the chat in which a row that has only this person's handle is
// shown: the one for its service, or else the first. It is zero if there is none.
func (c *conversation) chatFor(service string) chatRow {
	if len(c.chats) == 0 {
		return chatRow{}
	}
	return c.chats[max(0, slices.IndexFunc(c.chats, func(chat chatRow) bool { return chat.isFor(service) }))]
}
