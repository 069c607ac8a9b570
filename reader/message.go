package reader

import (
	"cmp"
	"context"
	"database/sql"
	"log/slog"
	"strings"
	"time"

	"github.com/sendproof/sendproof/internal/sqlite"
)

// A Message is one message of a conversation. Reactions and group events do not
// count as messages.
type Message struct {
	GUID        string       `json:"guid"`
	Chat        string       `json:"chat,omitempty"` // its chat's GUID; empty if it belongs to none
	Date        time.Time    `json:"date,omitzero"`
	FromMe      bool         `json:"from_me"`
	Sender      string       `json:"sender,omitempty"` // of an incoming message
	Service     string       `json:"service,omitempty"`
	Subject     string       `json:"subject,omitempty"`
	Text        string       `json:"text"`
	Damaged     bool         `json:"damaged,omitempty"` // its text could not be decoded
	Attachments []Attachment `json:"attachments,omitempty"`
	ReplyTo     string       `json:"reply_to,omitempty"`  // the GUID of the message that began its thread
	Reactions   []Reaction   `json:"reactions,omitempty"` // those that stand now, oldest first

	// App is set if the message is an app's card, such as a payment or a poll. It
	// is the app's bundle id, or "unknown". Most cards have no text.
	App string `json:"app,omitempty"`

	Unread bool `json:"unread,omitempty"` // incoming, and the owner has not seen it
	Edited bool `json:"edited,omitempty"` // Text is its latest wording
	Unsent bool `json:"unsent,omitempty"` // its sender took it back

	// The state of an outgoing message.
	Scheduled   bool      `json:"scheduled,omitempty"` // it waits in Send Later, until Date
	Sent        bool      `json:"sent,omitempty"`
	Delivered   bool      `json:"delivered,omitempty"`
	ErrorCode   int       `json:"error_code,omitempty"`
	DeliveredAt time.Time `json:"delivered_at,omitzero"` // zero without a receipt
	ReadAt      time.Time `json:"read_at,omitzero"`      // zero without a receipt, and in a group
}

// LogValue keeps the text, the addresses and file names out of slog.
func (m Message) LogValue() slog.Value {
	return slog.GroupValue(slog.String("guid", m.GUID), slog.Bool("from_me", m.FromMe))
}

// unknown stands for an app or a sender that a row does not name.
const unknown = "unknown"

// cardPlace stands in a body where an app's card goes.
const cardPlace = "\uFFFD"

const (
	// sender is the stored address of a row's handle.
	sender = `ifnull((SELECT id FROM handle WHERE handle.ROWID = {message.handle_id}), '')`

	// app is what Message.App holds. A link's preview is no card, since its text is the link.
	app = `CASE
		WHEN {message.balloon_bundle_id} NOT IN ('', 'com.apple.messages.URLBalloonProvider') THEN {message.balloon_bundle_id}
		WHEN {message.associated_message_type} IN (2, 3) THEN '` + unknown + `' ELSE '' END`

	selectMessage = `SELECT ` + recordColumns + `, message.is_from_me IS TRUE, ` + sender + `, ` + app + `,
		ifnull({message.subject}, ''), ifnull({message.thread_originator_guid}, ''), ` + isScheduled + `,
		{message.date_edited} IS TRUE, {message.date_retracted} IS TRUE, ` + isMarkedUnread + ` IS TRUE
		FROM message WHERE message.ROWID = ? AND ` + isMessage + ` AND NOT ` + isDeleted
)

// message reads a row as a message of the chat that it is shown in, without its
// reactions. It returns nil if the row is no message, or has been deleted.
func (s *session) message(ctx context.Context, id int64, chat chatRow) (*Message, error) {
	rows, err := s.query(ctx, selectMessage, id)
	found, err := sqlite.Collect(rows, err, func(rows *sql.Rows) (Message, error) { return s.scanMessage(ctx, rows) })
	if err != nil || len(found) == 0 {
		return nil, err
	}
	m := &found[0]
	if m.Chat = chat.guid; chat.id != 0 && !chat.direct {
		m.ReadAt = time.Time{} // a group sends no read receipts
	}
	if m.Unread {
		m.Unread, err = s.isUnreadIn(ctx, id, chat)
	}
	return m, err
}

func (s *session) scanMessage(ctx context.Context, rows *sql.Rows) (m Message, err error) {
	var edited, retracted bool
	rec, err := s.scanRecord(ctx, rows,
		&m.FromMe, &m.Sender, &m.App, &m.Subject, &m.ReplyTo, &m.Scheduled, &edited, &retracted, &m.Unread)
	m.GUID, m.Date, m.Service, m.Damaged, m.Attachments = rec.GUID, rec.Date, rec.Service, rec.damaged, rec.attachments
	if m.Text = strings.ReplaceAll(rec.text, filePlace, ""); m.App != "" {
		m.Text = strings.ReplaceAll(m.Text, cardPlace, "")
	}
	// Current systems record an unsend as an edit that leaves no body.
	m.Unsent = retracted || edited && cmp.Or(rec.text, m.App) == "" && !rec.damaged
	m.Edited = edited && !m.Unsent
	if m.FromMe { // incoming rows are marked delivered too, and outgoing ones name the recipient
		m.Sender, m.Sent, m.Delivered, m.ErrorCode = "", rec.Sent, rec.Delivered, rec.ErrorCode
		m.DeliveredAt, m.ReadAt = rec.DeliveredAt, rec.ReadAt
	}
	return m, err
}
