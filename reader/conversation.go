package reader

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"github.com/sendproof/sendproof/handle"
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

// A chatRow is a row of the chat table.
type chatRow struct {
	id      int64
	guid    string
	direct  bool
	account handle.CallingCode // of the owner, in this chat
	with    address            // the spelling by which a person was found in it
}

// chatColumns is what scanChat reads.
const chatColumns = `ifnull(chat.ROWID, 0), ifnull(chat.guid, ''), ` + isDirect + `, ifnull({chat.account_login}, '')`

func scanChat(rows *sql.Rows, more ...any) (c chatRow, err error) {
	var login string
	err = rows.Scan(append([]any{&c.id, &c.guid, &c.direct, &login}, more...)...)
	c.account = handle.AccountCode(login)
	return c, err
}

// maxRemembered bounds the conversations kept while the history does not change.
const maxRemembered = 10_000

// conversation returns the conversation of a target, which has no chats if the
// history does not know it. The caller must not change it.
func (s *session) conversation(ctx context.Context, t target) (c *conversation, err error) {
	if c := s.memo.conversations[t]; c != nil {
		return c, nil
	}
	if t.group != "" {
		c, err = s.findGroup(ctx, t.group)
	} else {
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

// isFor reports whether the chat's GUID names this service, or all of them.
func (c chatRow) isFor(service string) bool {
	named, _, _ := strings.Cut(c.guid, ";")
	return named == service || named == chatdb.AnyService
}
