package reader

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/fold"
	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

// Chats returns the most recently active chats, most recent first. It lists a
// person once for each service, and empty chats and junk too: for a list as
// Messages shows it, use [Reader.FindChats]. The limit is at most 1,000, and 0
// means 50.
func (r *Reader) Chats(ctx context.Context, limit int) ([]Chat, error) {
	limit, err := checkLimit(limit)
	if err != nil {
		return nil, err
	}
	return read(ctx, r, r.browsing, func(v find.View) ([]Chat, error) {
		return list(v, find.Listing{EachChat: true, Limit: limit, Keep: func(find.Summary) bool { return true }}), nil
	})
}

func list(v find.View, l find.Listing) (chats []Chat) {
	for _, line := range v.List(l) {
		chats = append(chats, presentChat(v, line, ""))
	}
	return chats
}

// A ChatFilter selects conversations. A zero field selects all, except for Junk.
type ChatFilter struct {
	Name  string   // words of a group's name, matched as Filter.Words are
	With  []string // addresses, as typed, that are all in it; at most 100
	Junk  bool     // list junk too
	Limit int      // at most 1,000; 0 means 50

	Unanswered bool // only those whose [Chat.Unanswered] is set
}

const maxMembers = 100

// LogValue keeps the name and the addresses out of slog.
func (f ChatFilter) LogValue() slog.Value {
	return slog.GroupValue(slog.Bool("name", f.Name != ""), slog.Int("with", len(f.With)),
		slog.Bool("junk", f.Junk), slog.Int("limit", f.Limit))
}

// FindChats returns the conversations that f selects, most recent first and
// however old they are. Each is listed once, by its most recently active chat,
// and those without a message are left out.
//
// A number in f.With that matches different stored ones is an [*AmbiguousError].
func (r *Reader) FindChats(ctx context.Context, f ChatFilter) ([]Chat, error) {
	members, err := parseMembers(f.With)
	if err != nil {
		return nil, err
	}
	name, err := parseWords(f.Name)
	if err != nil {
		return nil, err
	}
	limit, err := checkLimit(f.Limit)
	if err != nil {
		return nil, err
	}
	return read(ctx, r, r.browsing, func(v find.View) ([]Chat, error) {
		tests, err := chatTests(v, name, members)
		if err != nil {
			return nil, err
		}
		return list(v, find.Listing{Limit: limit, Tests: tests, Keep: func(s find.Summary) bool {
			switch {
			case s.Face.Junk && !f.Junk:
				return false
			case f.Unanswered:
				return isUnanswered(v, s.Scope)
			}
			_, hasMessage := v.Newest(s.Scope, store.Messages)
			return hasMessage
		}}), nil
	})
}

func parseMembers(typed []string) (members []who.Target, err error) {
	if len(typed) > maxMembers {
		return nil, badArgument(fmt.Sprintf("there are %d members to look for: name at most %d", len(typed), maxMembers))
	}
	for _, address := range typed {
		member, err := parsePerson(address)
		if err != nil {
			return nil, err
		}
		members = append(members, member)
	}
	return members, nil
}

func chatTests(v find.View, name fold.Words, members []who.Target) (tests []find.ChatTest, err error) {
	if len(name) > 0 {
		tests = append(tests, func(chat chatdb.Chat) bool { return !chat.Direct && name.AreIn([]byte(chat.Name)) })
	}
	for _, member := range members {
		person := v.Conversation(member)
		if choices := person.ChoicesWithGroups(member.To); choices != nil {
			return nil, &AmbiguousError{choices}
		}
		tests = append(tests, func(chat chatdb.Chat) bool { return person.IsIn(chat.ID) })
	}
	return tests, nil
}
