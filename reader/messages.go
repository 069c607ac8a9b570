package reader

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/sendproof/sendproof/internal/sqlite"
)

const (
	defaultLimit = 50
	maxLimit     = 1000
)

// A Message is one message of a chat. Tapbacks and group events are not.
type Message struct {
	GUID        string       `json:"guid"`
	Date        time.Time    `json:"date,omitzero"`
	FromMe      bool         `json:"from_me"`
	Sender      string       `json:"sender,omitempty"` // of an incoming message
	Service     string       `json:"service,omitempty"`
	Text        string       `json:"text"`
	Damaged     bool         `json:"damaged,omitempty"` // its text could not be decoded
	Attachments []Attachment `json:"attachments,omitempty"`

	// The state of an outgoing message.
	Sent      bool `json:"sent,omitempty"`
	Delivered bool `json:"delivered,omitempty"`
	ErrorCode int  `json:"error_code,omitempty"`
}

// LogValue keeps the text, the sender and file names out of slog.
func (m Message) LogValue() slog.Value {
	return slog.GroupValue(slog.String("guid", m.GUID), slog.Bool("from_me", m.FromMe))
}

// A Page is a run of one chat's messages.
type Page struct {
	Chat     Chat      `json:"chat"`
	Messages []Message `json:"messages"`        // oldest first
	Older    Cursor    `json:"older,omitempty"` // empty if there are no older ones
}

// LogValue keeps the page's content out of slog.
func (p Page) LogValue() slog.Value { return slog.GroupValue(slog.Int("messages", len(p.Messages))) }

// A Cursor is a place in a chat. It stays valid as messages come and go.
type Cursor string

const cursorFormat = "%d.%d"

func (p position) cursor() Cursor { return Cursor(fmt.Sprintf(cursorFormat, p.date, p.id)) }

func (c Cursor) parse() (position, error) {
	p := latest
	if c == "" {
		return p, nil
	}
	if _, err := fmt.Sscanf(string(c), cursorFormat, &p.date, &p.id); err != nil || p.cursor() != c {
		return p, fmt.Errorf("%w: the cursor is not valid: pass one from an earlier page, or none", ErrBadArgument)
	}
	return p, nil
}

func checkLimit(limit int) (int, error) {
	if limit < 0 || limit > maxLimit {
		return 0, fmt.Errorf("%w: the limit is %d: give 1 to %d, or 0 for %d", ErrBadArgument, limit, maxLimit, defaultLimit)
	}
	return cmp.Or(limit, defaultLimit), nil
}

// Messages returns the latest messages of the chat that [Reader.Resolve] finds
// for t, and fails as that does. The limit is at most 1,000, and 0 means 50.
// Pass a page's Older as before to get the page before it.
func (r *Reader) Messages(ctx context.Context, t Target, limit int, before Cursor) (Page, error) {
	who, err := t.parse()
	if err != nil {
		return Page{}, err
	}
	if limit, err = checkLimit(limit); err != nil {
		return Page{}, err
	}
	end, err := before.parse()
	if err != nil {
		return Page{}, err
	}
	return read(ctx, r.browsing, func(s *session) (Page, error) {
		chat, err := s.resolve(ctx, who)
		if err != nil {
			return Page{}, err
		}
		return s.page(ctx, chat, limit, end)
	})
}

// The inner query sorts ids alone, so that only one page of bodies is read.
const selectPage = `
	SELECT ` + recordColumns + `, message.is_from_me IS TRUE, ifnull((SELECT id FROM handle WHERE handle.ROWID = {message.handle_id}), '')
	FROM message WHERE message.ROWID IN (
		SELECT message.ROWID FROM chat_message_join j CROSS JOIN message ON message.ROWID = j.message_id
		WHERE j.chat_id = ? AND ` + isPlain + ` AND (ifnull(message.date, 0), message.ROWID) < (?, ?)
		ORDER BY ifnull(message.date, 0) DESC, message.ROWID DESC LIMIT ?)
	ORDER BY ifnull(message.date, 0) DESC, message.ROWID DESC`

func (s *session) page(ctx context.Context, chat Chat, limit int, end position) (Page, error) {
	var positions []position
	rows, err := s.query(ctx, selectPage, chat.id, end.date, end.id, limit+1)
	messages, err := sqlite.Collect(rows, err, func(rows *sql.Rows) (m Message, err error) {
		rec, err := s.scanRecord(ctx, rows, &m.FromMe, &m.Sender)
		positions = append(positions, position{rec.date, rec.ID})
		m.GUID, m.Date, m.Service = rec.GUID, rec.Date, rec.Service
		m.Text = strings.ReplaceAll(rec.text, filePlace, "")
		m.Damaged, m.Attachments = rec.damaged, rec.attachments
		if m.FromMe { // incoming rows are marked delivered too, and outgoing ones name the recipient
			m.Sender, m.Sent, m.Delivered, m.ErrorCode = "", rec.Sent, rec.Delivered, rec.ErrorCode
		}
		return m, err
	})
	p := Page{Chat: chat, Messages: append([]Message{}, messages...)}
	if len(messages) > limit {
		p.Messages, p.Older = p.Messages[:limit], positions[limit-1].cursor()
	}
	slices.Reverse(p.Messages)
	return p, err
}
