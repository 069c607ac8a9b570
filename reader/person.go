package reader

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/sendproof/sendproof/handle"
)

// A handleRow is a row of the handle table, with the account of one chat that
// it is in, or with none.
type handleRow struct {
	id      int64
	address address
	account handle.CallingCode
}

// findPerson gathers the chats and handles that match an address.
func (s *session) findPerson(ctx context.Context, t target) (*conversation, error) {
	handles, chats, err := s.matching(ctx, t.to)
	if err != nil {
		return nil, err
	}
	c := new(conversation)
	for _, chat := range chats {
		own, err := s.isOnlyWith(ctx, chat, t.to)
		switch {
		case err != nil:
			return nil, err
		case !own:
			c.groups = append(c.groups, chat)
		case !c.has(chat.id) && (t.account == 0 || t.to.matches(chat.with, t.account)):
			c.chats = append(c.chats, chat)
		}
	}
	slices.SortFunc(c.chats, byID)
	if c.choices = choicesAmong(t.to, c.chats); c.choices != nil && t.stored {
		c.choices, c.chats = nil, slices.DeleteFunc(c.chats, func(chat chatRow) bool { return chat.with != t.to })
	}
	c.handles = handlesOf(t.to, handles, c.chats)
	return c, nil
}

// matching returns the handles that match an address, the chats that they are
// in, and the direct chats without a handle whose identifier matches.
func (s *session) matching(ctx context.Context, to address) (handles []handleRow, chats []chatRow, err error) {
	ix, err := s.freshIndex(ctx)
	if err != nil {
		return nil, nil, err
	}
	// collect takes the rows of a query for a chat, an address and a handle.
	collect := func(query string, id int64) error {
		rows, err := s.query(ctx, query, id)
		return each(rows, err, func(rows *sql.Rows) error {
			var stored string
			var handleID int64
			chat, err := scanChat(rows, &stored, &handleID)
			if chat.with = storedAddress(stored); !to.matches(chat.with, chat.account) {
				return err
			}
			if handleID != 0 {
				handles = append(handles, handleRow{handleID, chat.with, chat.account})
			}
			if chat.id != 0 {
				chats = append(chats, chat)
			}
			return err
		})
	}
	for _, id := range ix.handles[to.key()] {
		err = cmp.Or(err, collect(`
			SELECT `+chatColumns+`, handle.id, handle.ROWID FROM handle
			LEFT JOIN chat_handle_join j ON j.handle_id = handle.ROWID LEFT JOIN chat ON chat.ROWID = j.chat_id
			WHERE handle.ROWID = ?`, id))
	}
	for _, id := range ix.chats[to.key()] {
		err = cmp.Or(err, collect(`
			SELECT `+chatColumns+`, `+chatIdentifier+`, 0 FROM chat
			WHERE ROWID = ? AND `+isDirect+` AND NOT EXISTS (SELECT 1 FROM chat_handle_join WHERE chat_id = chat.ROWID)`, id))
	}
	return handles, chats, err
}

// isOnlyWith reports whether a chat is direct, and all its handles are
// spellings of one address that matches to.
func (s *session) isOnlyWith(ctx context.Context, chat chatRow, to address) (bool, error) {
	if !chat.direct {
		return false, nil
	}
	ids, err := column[string](ctx, s, `
		SELECT ifnull(handle.id, '') FROM chat_handle_join j LEFT JOIN handle ON handle.ROWID = j.handle_id
		WHERE j.chat_id = ?`, chat.id)
	var members []handle.Stored
	for _, id := range ids {
		member := storedAddress(id)
		if !to.matches(member, chat.account) {
			return false, nil
		}
		members = append(members, handle.Stored{Handle: member.handle, Account: chat.account})
	}
	return len(handle.Pick(to.handle, members)) <= 1, err
}

// choicesAmong returns one spelling of each address that to matches in these
// chats, or nil if they are all one address.
func choicesAmong(to address, chats []chatRow) (choices []string) {
	var stored []handle.Stored
	for _, chat := range chats {
		stored = append(stored, handle.Stored{Handle: chat.with.handle, Account: chat.account})
	}
	people := handle.Pick(to.handle, stored)
	if len(people) < 2 {
		return nil
	}
	for _, person := range people {
		// The longest spelling is the one with the country code, if any has it.
		longest := slices.MaxFunc(person, func(a, b int) int {
			return len(stored[a].Handle.Address()) - len(stored[b].Handle.Address())
		})
		choices = append(choices, stored[longest].Handle.Address())
	}
	slices.Sort(choices)
	return choices
}

// handlesOf returns those of the handles that match to which are the person of
// these chats. A national number can match handles in two countries, and then
// only the chats' own spellings are safe.
func handlesOf(to address, handles []handleRow, chats []chatRow) (ids []int64) {
	handles = slices.DeleteFunc(handles, func(h handleRow) bool {
		return len(chats) > 0 && !slices.ContainsFunc(chats, func(c chatRow) bool { return c.with.matches(h.address, c.account) })
	})
	var stored []handle.Stored
	for _, h := range handles {
		stored = append(stored, handle.Stored{Handle: h.address.handle, Account: h.account})
	}
	onePerson := len(handle.Pick(to.handle, stored)) <= 1
	for _, h := range handles {
		if onePerson || slices.ContainsFunc(chats, func(c chatRow) bool { return c.with == h.address }) {
			ids = append(ids, h.id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
