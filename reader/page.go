package reader

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"github.com/sendproof/sendproof/reader/internal/store"
)

const (
	defaultLimit = 50
	maxLimit     = 1000
)

// A Page is a run of messages.
type Page struct {
	Chat     Chat      `json:"chat,omitzero"`   // zero for a search of all conversations
	Messages []Message `json:"messages"`        // oldest first
	Older    Cursor    `json:"older,omitempty"` // empty if there are no older ones
}

// LogValue keeps the page's content out of slog.
func (p Page) LogValue() slog.Value { return slog.GroupValue(slog.Int("messages", len(p.Messages))) }

// A Cursor is where a page ended. It stays valid as messages come and go.
type Cursor string

const (
	cursorFormat   = "%d.%d"
	maxCursorBytes = 41
)

func cursorAt(p store.Position) Cursor { return Cursor(fmt.Sprintf(cursorFormat, p.Date, p.ID)) }

func (c Cursor) parse() (store.Position, error) {
	p := store.Latest
	if c == "" {
		return p, nil
	}
	if _, err := fmt.Sscanf(string(c[:min(len(c), maxCursorBytes)]), cursorFormat, &p.Date, &p.ID); err != nil || cursorAt(p) != c {
		return p, badArgument("the cursor is not valid: pass one from an earlier page, or none")
	}
	return p, nil
}

func checkLimit(limit int) (int, error) {
	if limit < 0 || limit > maxLimit {
		return 0, badArgument(fmt.Sprintf("the limit is %d: give 1 to %d, or 0 for %d", limit, maxLimit, defaultLimit))
	}
	return cmp.Or(limit, defaultLimit), nil
}

// Messages returns the latest messages of a conversation: a person's direct
// chats on every service, or a group's chats under all its ids. A person who
// has no direct chat is [ErrNoChat], whatever groups they are in.
//
// The limit is at most 1,000, and 0 means 50. Pass a page's Older as before to
// get the page before it.
func (r *Reader) Messages(ctx context.Context, t Target, limit int, before Cursor) (Page, error) {
	if t == (Target{}) {
		return Page{}, errNoTarget
	}
	return r.Search(ctx, Filter{Target: t, Limit: limit, Before: before})
}
