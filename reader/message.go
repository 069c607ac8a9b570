package reader

import (
	"log/slog"
	"strings"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/store"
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
	Text        string       `json:"text"`                 // with a newline between two bubbles
	Transcript  string       `json:"transcript,omitempty"` // of a voice message, if Messages made one
	Damaged     bool         `json:"damaged,omitempty"`    // its text could not be decoded
	Attachments []Attachment `json:"attachments,omitempty"`
	ReplyTo     string       `json:"reply_to,omitempty"`  // the GUID of the message that began its thread
	Reactions   []Reaction   `json:"reactions,omitempty"` // those that stand now, oldest first

	// App is set if the message is an app's card, such as a payment or a poll. It
	// is the app's bundle id, or "unknown". Most cards have no text.
	App string `json:"app,omitempty"`

	Unread bool `json:"unread,omitempty"` // incoming, and the owner has not seen it
	Edited bool `json:"edited,omitempty"` // Text is its latest wording
	Unsent bool `json:"unsent,omitempty"` // its sender took all of it back

	// The state of an outgoing message.
	Scheduled   bool      `json:"scheduled,omitempty"` // it waits in Send Later, until Date
	Sent        bool      `json:"sent,omitempty"`
	Delivered   bool      `json:"delivered,omitempty"`
	ErrorCode   int       `json:"error_code,omitempty"`
	DeliveredAt time.Time `json:"delivered_at,omitzero"` // zero without a receipt
	ReadAt      time.Time `json:"read_at,omitzero"`      // zero without a receipt, and in a group
}

// Status returns what became of an outgoing message, as the check would judge its
// row. For an incoming message it is empty.
func (m Message) Status() confirm.Status {
	if !m.FromMe {
		return ""
	}
	row := confirm.Row{ErrorCode: m.ErrorCode}
	if !m.Scheduled && !hasFailed(m.Attachments) {
		row.Sent, row.Delivered = m.Sent, m.Delivered
	}
	return row.Status()
}

// LogValue keeps the text, the addresses and file names out of slog.
func (m Message) LogValue() slog.Value {
	return slog.GroupValue(slog.String("guid", m.GUID), slog.Bool("from_me", m.FromMe))
}

// unknown stands for an app or a sender that a row does not name.
const unknown = "unknown"

// cardPlace stands in a body where an app's card goes.
const cardPlace = "\uFFFD"

// linkPreview shows a link. That is no card, since its text is the link.
const linkPreview = "com.apple.messages.URLBalloonProvider"

// presentMessage shows a row, without its reactions.
func presentMessage(v find.View, row find.Row) Message {
	body := row.Body()
	m := Message{
		GUID: row.GUID, Chat: row.Chat.GUID, Date: chatdb.Time(row.Date), FromMe: row.FromMe, Service: row.Service,
		Subject: row.Subject, Text: textOf(row, body), Transcript: body.Transcript, Damaged: body.Damaged,
		Attachments: presentAttachments(v.Attachments(row.Row, body)), ReplyTo: row.Thread, App: appOf(row),
		Unread: v.IsUnread(row), Scheduled: row.Scheduled,
	}
	m.Edited, m.Unsent = changesOf(row, body)
	if !row.FromMe { // incoming rows are marked delivered too, and outgoing ones name the recipient
		m.Sender = row.Address
		return m
	}
	m.Sent, m.Delivered, m.ErrorCode = row.Sent(), row.Delivered(), row.ErrorCode
	m.DeliveredAt = chatdb.ReceiptTime(row.DateDelivered)
	if row.Chat.Direct || row.Chat.ID == 0 { // a group sends no read receipts
		m.ReadAt = chatdb.ReceiptTime(row.DateRead)
	}
	return m
}

func textOf(row find.Row, body store.Body) string {
	text := strings.Join(body.Texts, "\n")
	switch withoutCard := strings.ReplaceAll(text, cardPlace, ""); {
	case strings.TrimSpace(withoutCard) == "" && (row.Balloon != "" || row.IsCard):
		return ""
	case appOf(row) != "":
		return withoutCard
	}
	return text
}

// changesOf tells an edit from an unsend. Current systems date both as an edit,
// and an unsend takes its bubble out of the body.
func changesOf(row find.Row, body store.Body) (edited, unsent bool) {
	isEmpty := len(body.Texts) == 0 && !body.HasFile && !body.Damaged
	if changes, ok := row.Changes(); ok {
		unsent = changes.Unsent && isEmpty
		return changes.Edited && !unsent, unsent
	}
	unsent = row.Retracted || row.Edited && isEmpty && appOf(row) == ""
	return row.Edited && !unsent, unsent
}

func appOf(row find.Row) string {
	switch {
	case row.Balloon != "" && row.Balloon != linkPreview:
		return row.Balloon
	case row.IsCard:
		return unknown
	}
	return ""
}
