package reader

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/sqlite"
)

// maxRemembered bounds the lookups kept while the history does not change.
const maxRemembered = 10_000

// A recipient is a person or a group.
type recipient struct {
	to    handle.Handle
	group string
}

// A link ties a recipient to a chat.
type link struct {
	chat int64
	// own is set if the chat is the recipient's own: the group itself, or a
	// direct chat with nobody else in it. Otherwise the person is a member.
	own    bool
	stored handle.Stored
}

// links returns the chats that a recipient is in.
func (s *session) links(ctx context.Context, r recipient) (links []link, err error) {
	if links, ok := s.chats[r]; ok {
		return links, nil
	}
	if r.group != "" {
		links, err = s.groupLinks(ctx, r.group)
	} else {
		links, err = s.personLinks(ctx, r.to)
	}
	if err != nil {
		return nil, err
	}
	if len(s.chats) == maxRemembered {
		clear(s.chats)
	}
	s.chats[r] = links
	return links, nil
}

func (s *session) groupLinks(ctx context.Context, guid string) ([]link, error) {
	g := chatdb.GroupGUIDs(guid)
	rows, err := s.query(ctx, "SELECT ROWID FROM chat WHERE guid IN (?, ?, ?, ?, ?) AND style IS NOT ?",
		g[0], g[1], g[2], g[3], g[4], chatdb.DirectStyle)
	return sqlite.Collect(rows, err, func(rows *sql.Rows) (link, error) {
		chat, err := sqlite.One[int64](rows)
		return link{chat: chat, own: true}, err
	})
}

// A group that has shrunk to one other member has one participant too, so the
// style must say direct as well.
func linksSQL(sc schema) string {
	return fmt.Sprintf(`
		SELECT chat.ROWID, %s, chat.style IS %d AND NOT EXISTS (
			SELECT 1 FROM chat_handle_join oj LEFT JOIN handle other ON other.ROWID = oj.handle_id
			WHERE oj.chat_id = chat.ROWID AND other.id IS NOT handle.id)
		FROM handle
		JOIN chat_handle_join j ON j.handle_id = handle.ROWID
		JOIN chat ON chat.ROWID = j.chat_id
		WHERE handle.id = ?`, sc.or("chat.account_login", "''"), chatdb.DirectStyle)
}

func (s *session) personLinks(ctx context.Context, to handle.Handle) ([]link, error) {
	ids, err := s.spellings(ctx, to)
	if err != nil {
		return nil, err
	}
	var links []link
	for _, id := range ids {
		stored, _ := handle.Parse(id) // the index holds only those that parse
		if !handle.MayMatch(to, stored) {
			continue
		}
		rows, err := s.query(ctx, s.schema.linksSQL, id)
		found, err := sqlite.Collect(rows, err, func(rows *sql.Rows) (l link, err error) {
			var login string
			err = rows.Scan(&l.chat, &login, &l.own)
			l.stored = handle.Stored{Handle: stored, Account: handle.AccountCode(login)}
			return l, err
		})
		if err != nil {
			return nil, err
		}
		for _, l := range found {
			if handle.Match(to, stored, l.stored.Account) && !slices.Contains(links, l) {
				links = append(links, l)
			}
		}
	}
	return links, nil
}

// choose returns the chats that are, or are not, a recipient's own. If their
// handles are not all one address, it returns the choices instead.
func choose(r recipient, links []link, own bool) (chats []int64, choices []string) {
	var stored []handle.Stored
	for _, l := range links {
		if l.own == own {
			chats, stored = append(chats, l.chat), append(stored, l.stored)
		}
	}
	if r.group != "" || len(stored) < 2 {
		return chats, nil
	}
	people := handle.Pick(r.to, stored)
	if len(people) < 2 {
		return chats, nil
	}
	for _, person := range people {
		// The longest spelling is the one with the country code, if any has it.
		longest := slices.MaxFunc(person, func(a, b int) int {
			return len(stored[a].Handle.Address()) - len(stored[b].Handle.Address())
		})
		choices = append(choices, stored[longest].Handle.Address())
	}
	slices.Sort(choices)
	return nil, choices
}
