package reader

import (
	"context"
	"database/sql"
	"time"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/sqlite"
)

// batchRows bounds the memory of a watch, and how long it holds a snapshot.
const batchRows = 256

// A batch is the events of a run of new rows.
type batch struct {
	events    []Event
	reached   progress
	more      bool      // further rows may be ready at once
	heldUntil time.Time // if not zero, the next row has no chat yet, and may wait until then
}

// An arrival is a row that a watch has yet to pass.
type arrival struct {
	id        int64
	guid      string
	date      int64 // in nanoseconds
	sendLater bool
	reacts    bool
	wanted    bool // a message or a new reaction, which may be in the conversation
}

// arrivals returns the next rows after an id. With a conversation, messages that
// are joined elsewhere are not wanted.
func (s *session) arrivals(ctx context.Context, c *conversation, after int64) ([]arrival, error) {
	rows, err := s.query(ctx, `
		SELECT ROWID, ifnull(guid, ''), `+storedDate+`, `+isSendLater+`, `+addsReaction+` IS TRUE,
			(`+isMessage+` AND (?1 = '' OR `+mayHold+`) OR `+addsReaction+` IS TRUE) AND NOT `+isDeleted+`
		FROM message WHERE ROWID > ?2 ORDER BY ROWID LIMIT ?3`, c.ids(), after, batchRows)
	return sqlite.Collect(rows, err, func(rows *sql.Rows) (a arrival, err error) {
		err = rows.Scan(&a.id, &a.guid, &a.date, &a.sendLater, &a.reacts, &a.wanted)
		a.date = chatdb.InNanoseconds(a.date)
		return a, err
	})
}

// batchAfter returns the next events of a conversation, or for nil of all.
func (s *session) batchAfter(ctx context.Context, c *conversation, from progress, seen sightings, now time.Time) (batch, error) {
	rows, err := s.arrivals(ctx, c, from.id)
	if err != nil {
		return batch{}, err
	}
	b := batch{reached: from, more: len(rows) == batchRows}
	for _, row := range rows {
		if !row.wanted || b.reached.hasPassed(row) {
			b.reached = b.reached.pass(row)
			continue
		}
		n, err := s.news(ctx, row)
		if err != nil {
			return batch{}, err
		}
		if ends := seen.waitEnds(row.id); len(n.place.chats) == 0 && now.Before(ends) {
			b.more, b.heldUntil = false, ends
			break
		}
		e, err := s.event(ctx, c, n)
		if err != nil {
			return batch{}, err
		}
		old := b.reached.isOld(row)
		if b.reached = b.reached.pass(row); e != nil {
			e.Old, e.Mark = old, b.reached.mark()
			b.events = append(b.events, *e)
		}
	}
	messages := make([]*Message, len(b.events))
	for i := range b.events {
		messages[i] = &b.events[i].Message
	}
	return b, s.addReactions(ctx, messages)
}

// A news is what a wanted row has to tell, and where.
type news struct {
	message int64    // the row itself, or the one that it reacts to; 0 if that is missing
	tapback *tapback // if the row is one
	place   place
}

func (s *session) news(ctx context.Context, row arrival) (n news, err error) {
	if n.place, err = s.placeOf(ctx, row.id); err != nil || !row.reacts {
		n.message = row.id
		return n, err
	}
	rows, err := s.query(ctx, selectTapbacks+`message.ROWID = ?`, row.id)
	if err := each(rows, err, func(rows *sql.Rows) error {
		t, err := scanTapback(rows)
		n.tapback = &t
		return err
	}); err != nil {
		return n, err
	}
	n.message, err = value[int64](ctx, s, `SELECT ifnull((SELECT ROWID FROM message WHERE guid = ?), 0)`, n.tapback.target)
	if err != nil {
		return n, err
	}
	// The event shows the message, so the message's chat decides who gets it.
	p, err := s.placeOf(ctx, n.message)
	if len(p.chats) > 0 {
		n.place = p
	}
	return n, err
}

// event returns nil if the news is not the conversation's.
func (s *session) event(ctx context.Context, c *conversation, n news) (*Event, error) {
	chat, held, err := s.shownIn(ctx, c, n.place)
	if !held {
		return nil, err
	}
	m, err := s.message(ctx, n.message, chat)
	if err != nil {
		return nil, err
	}
	if n.tapback == nil {
		return &Event{Message: *m}, nil
	}
	if m == nil {
		m = &Message{GUID: n.tapback.target, Chat: chat.guid}
	}
	return &Event{Message: *m, Reaction: &n.tapback.Reaction}, nil
}
