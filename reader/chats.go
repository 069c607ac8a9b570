package reader

import (
	"context"
	"fmt"
	"log/slog"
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
	return listing{everyChat: true, junk: true, limit: limit}.run(ctx, r.browsing)
}

// A ChatFilter selects conversations. A zero field selects all, except for Junk.
type ChatFilter struct {
	Name  string   // words of a group's name, matched as Filter.Words are
	With  []string // addresses, as typed, that are all in it; at most 100
	Junk  bool     // list junk too
	Limit int      // at most 1,000; 0 means 50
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
	l, err := f.parse()
	if err != nil {
		return nil, err
	}
	return l.run(ctx, r.browsing)
}

func (f ChatFilter) parse() (l listing, err error) {
	if len(f.With) > maxMembers {
		return l, badArgument(fmt.Sprintf("there are %d members to look for: name at most %d", len(f.With), maxMembers))
	}
	for _, typed := range f.With {
		member, err := parsePerson(typed)
		if err != nil {
			return l, err
		}
		l.members = append(l.members, member)
	}
	if l.name, err = parseWords(f.Name); err != nil {
		return l, err
	}
	l.junk = f.Junk
	l.limit, err = checkLimit(f.Limit)
	return l, err
}
