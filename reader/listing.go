package reader

import (
	"context"
	"database/sql"
	"slices"

	"github.com/sendproof/sendproof/internal/sqlite"
)

// A listing is a request for the most recent chats or conversations.
type listing struct {
	everyChat bool // list each chat alone, also an empty one
	name      words
	members   []target
	junk      bool
	limit     int
}

// A listed is one line of a list.
type listed struct {
	conversation *conversation
	face         chatRow
	activity     activity
}

// rank orders a list. Its id is a chat's.
func (l listed) rank() position { return position{l.activity.date(), l.face.id} }

// run lists by the joined rows first. That tells how far back a loose row could
// change the list, which is seldom far, and seldom is there one.
func (l listing) run(ctx context.Context, on *lane) ([]Chat, error) {
	var unread unreadTally
	if err := inSlices(ctx, on, unread.run); err != nil {
		return nil, err
	}
	var since int64
	list := func(loose activities) ([]Chat, error) {
		return read(ctx, on, func(s *session) (chats []Chat, err error) {
			var lines []listed
			if lines, since, err = l.lines(ctx, s, loose); err != nil {
				return nil, err
			}
			for _, line := range lines {
				chat, err := s.describe(ctx, line.conversation, line.face, line.activity, &unread)
				if err != nil {
					return nil, err
				}
				chats = append(chats, chat)
			}
			return chats, nil
		})
	}
	chats, err := list(nil)
	if err != nil {
		return nil, err
	}
	loose := activities{}
	err = inSlices(ctx, on, loose.scanLoose(nil, allSources(isLoose), since).run)
	switch {
	case err != nil:
		return nil, err
	case len(loose) == 0:
		return chats, nil
	}
	return list(loose)
}

// lines returns the list, given the activity of the loose rows, and the stored
// date before which no further loose row could change it.
func (l listing) lines(ctx context.Context, s *session, loose activities) (lines []listed, since int64, err error) {
	tests, err := l.tests(ctx, s)
	if err != nil {
		return nil, 0, err
	}
	candidates, err := s.candidates(ctx, loose)
	if err != nil {
		return nil, 0, err
	}
	seen, anyEmpty := map[int64]bool{}, false
	for _, next := range candidates {
		// With a test, a conversation may be reached only by one of its older chats.
		if len(tests) == 0 && len(lines) == l.limit && lines[l.limit-1].rank().compare(next.bestRank) > 0 {
			break
		}
		if seen[next.id] || len(tests) > 0 && !tests[0](next.chatRow) {
			continue
		}
		line, err := l.line(ctx, s, next.chatRow, loose)
		if err != nil {
			return nil, 0, err
		}
		isNew := !seen[line.face.id]
		for _, chat := range line.conversation.chats {
			seen[chat.id] = true
		}
		switch {
		case !isNew || line.face.junk && !l.junk || !line.conversation.passes(tests):
		case !l.everyChat && !line.activity.hasMessage:
			anyEmpty = true
		default:
			i, _ := slices.BinarySearchFunc(lines, line, func(a, b listed) int { return b.rank().compare(a.rank()) })
			lines = slices.Insert(lines, i, line)
			lines = lines[:min(len(lines), l.limit)]
		}
	}
	switch {
	case anyEmpty && len(lines) < l.limit:
		return lines, earliest.date, nil
	case len(lines) == 0:
		return nil, latest.date, nil
	}
	return lines, lines[len(lines)-1].activity.date(), nil
}

func (l listing) line(ctx context.Context, s *session, chat chatRow, loose activities) (line listed, err error) {
	if line.conversation = conversationOf(chat); !l.everyChat {
		if line.conversation, err = s.conversation(ctx, target{chat: chat.guid}); err != nil {
			return line, err
		}
	}
	chats := line.conversation.chats
	all, err := s.joinedActivities(ctx, chats)
	if err != nil || len(chats) == 0 {
		return line, err
	}
	for _, chat := range chats {
		all.add(chat.id, loose.of(chat.id))
	}
	line.face, line.activity = all.mostRecent(chats), all.sum()
	return line, nil
}

// A chatTest is a condition that one of a conversation's chats must meet.
type chatTest func(chatRow) bool

func (c *conversation) passes(tests []chatTest) bool {
	return !slices.ContainsFunc(tests, func(test chatTest) bool { return !slices.ContainsFunc(c.chats, test) })
}

func (l listing) tests(ctx context.Context, s *session) (tests []chatTest, err error) {
	if len(l.name) > 0 {
		tests = append(tests, func(chat chatRow) bool { return !chat.direct && l.name.areIn([]byte(chat.name)) })
	}
	for _, member := range l.members {
		c, err := s.conversation(ctx, member)
		if err != nil {
			return nil, err
		}
		chats := slices.Concat(c.chats, c.groups)
		if choices := choicesAmong(member.to, chats); choices != nil {
			return nil, &AmbiguousError{choices}
		}
		tests = append(tests, func(chat chatRow) bool {
			return slices.ContainsFunc(chats, func(own chatRow) bool { return own.id == chat.id })
		})
	}
	return tests, nil
}

// A candidate is a chat, with the rank that it has unless its newest rows are
// scheduled or deleted.
type candidate struct {
	chatRow
	bestRank position
}

// candidates returns every chat, the best rank first.
func (s *session) candidates(ctx context.Context, loose activities) ([]candidate, error) {
	// These three follow joinedSources.
	const (
		ownJoins = `chat_message_join.chat_id = chat.ROWID`
		copied   = `SELECT max(` + joinDate + `) FROM chat_message_join WHERE ` + ownJoins
		uncopied = `SELECT max(message.date) FROM chat_message_join CROSS JOIN message ON message.ROWID = ` + joinID +
			` WHERE ` + ownJoins + ` AND ` + joinDate
	)
	rows, err := s.query(ctx, `
		SELECT `+chatColumns+`, CAST(max(ifnull((`+copied+`), 0), ifnull((`+uncopied+` = 0), 0), ifnull((`+uncopied+` IS NULL), 0)) AS INTEGER)
		FROM chat`)
	all, err := sqlite.Collect(rows, err, func(rows *sql.Rows) (c candidate, err error) {
		var date int64
		c.chatRow, err = scanChat(rows, &date)
		c.bestRank = position{max(date, loose.of(c.id).last.date), c.id}
		return c, err
	})
	slices.SortFunc(all, func(a, b candidate) int { return b.bestRank.compare(a.bestRank) })
	return all, err
}
