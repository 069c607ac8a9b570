package reader

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/sendproof/sendproof/internal/chatdb"
)

// A search is a parsed Filter. Every page is the result of one.
type search struct {
	target *target // nil: all conversations
	words  words
	spans  []chatdb.Span
	unread bool
	limit  int
	before position
}

func (q search) run(ctx context.Context, l *lane) (page Page, err error) {
	var (
		sc    *scan
		sum   summary
		file  os.FileInfo
		chats string
	)
	err = inSlices(ctx, l, func(ctx context.Context, s *session, deadline time.Time) (done bool, err error) {
		c, err := q.conversation(ctx, s)
		if err != nil {
			return false, err
		}
		// Row ids mean nothing in another file.
		if sc == nil || !os.SameFile(file, s.file) || chats != c.ids() {
			if sc, err = q.newScan(ctx, s, c); err != nil {
				return false, err
			}
			sum, file, chats = summary{}, s.file, c.ids()
		}
		if done, err = sc.run(ctx, s, deadline); !done {
			return false, err
		}
		if c == nil {
			page, err = q.load(ctx, s, nil, sc.found)
			return true, err
		}
		if done, err = sum.run(ctx, s, c, deadline); !done {
			return false, err
		}
		if page, err = q.load(ctx, s, c, sc.found); err == nil {
			page.Chat, err = sum.describe(ctx, s, c, q.target.chat)
		}
		return true, err
	})
	if err != nil {
		return Page{}, err
	}
	return page, nil
}

func (q search) conversation(ctx context.Context, s *session) (*conversation, error) {
	if q.target == nil {
		return nil, nil
	}
	return s.existing(ctx, *q.target)
}

// shareByDate is the share of all rows, one in this many, that a search of all
// conversations reads by date before it reads the rest as they are stored.
const shareByDate = 32

func (q search) newScan(ctx context.Context, s *session, c *conversation) (*scan, error) {
	// One row more than a page tells whether there are older ones.
	sc := &scan{condition: isMessage, limit: q.limit + 1}
	if len(q.words) > 0 {
		// The words come first, since they rule out the most rows.
		sc.condition = `has_words(?6, ` + body + `, CAST({message.subject} AS BLOB)) AND ` + isMessage
		sc.args = []any{[]byte(q.words)}
	}
	sources := s.sourcesOf(c)
	if q.unread {
		sources = []source{unreadSource(c)}
	}
	sc.legs = legsOf(sources, q.spans, q.before)
	sc.accept = func(ctx context.Context, s *session, p position) (bool, error) {
		chat, held, err := s.locate(ctx, c, p.id)
		if held && q.unread {
			return s.isUnreadIn(ctx, p.id, chat)
		}
		return held, err
	}
	if c != nil {
		return sc, nil
	}
	rows, err := s.lastRowID(ctx)
	for i := range sc.legs {
		sc.legs[i].pulsesLeft = 1 + rows/pulseRows/shareByDate
	}
	return sc, err
}

// load makes a page of the rows that a scan has found. That may have been in
// earlier snapshots, so it leaves out those that have since gone or moved.
func (q search) load(ctx context.Context, s *session, c *conversation, found []position) (page Page, err error) {
	if len(found) > q.limit {
		found = found[:q.limit]
		page.Older = found[q.limit-1].cursor()
	}
	var messages []*Message
	for _, p := range slices.Backward(found) {
		var m *Message
		chat, held, err := s.locate(ctx, c, p.id)
		if held {
			m, err = s.message(ctx, p.id, chat)
		}
		if err != nil {
			return page, err
		}
		if m != nil {
			messages = append(messages, m)
		}
	}
	// The scan went by the join's copy of each date, which can be out of date.
	slices.SortStableFunc(messages, func(a, b *Message) int { return a.Date.Compare(b.Date) })
	if err := s.addReactions(ctx, messages); err != nil {
		return page, err
	}
	page.Messages = make([]Message, len(messages))
	for i, m := range messages {
		page.Messages[i] = *m
	}
	return page, nil
}
