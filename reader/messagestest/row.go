package messagestest

import (
	"cmp"
	"crypto/rand"
	"database/sql"
	"fmt"
	"mime"
	"path"
	"path/filepath"
	"time"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/typedstream"
)

// A Row is a message to add to the history.
type Row struct {
	Chats []ChatID  // the chats it is joined to: usually one, and at first none
	From  string    // the sender of an incoming message; empty for an outgoing one
	Date  time.Time // default: now
	Text  string
	Files []string // the names of its attachments
	Kind  Kind
	State

	Folder  string // where its files lie, such as "~/Library/Messages/Attachments"; default: not known yet
	Subject string

	// The legacy schema can hold none of these.
	ReplyTo  RowID    // the message whose thread it is in
	App      string   // the bundle id of the app whose card it is
	Reaction Reaction // makes it a tapback on a message
	Edited   bool
	Unsent   bool // it has no body, whatever its Text
}

// State is how far a message has got. The zero State is an iMessage that has
// not left yet. A receipt is dated when the row first has a State that calls for it.
type State struct {
	Service                     string // default "iMessage"
	Sent, Delivered, Downgraded bool
	ErrorCode                   int
	Read                        bool // by the recipient, or by the owner if the message is incoming
	NoReceipt                   bool // Delivered has no time, as on a copy from another device
}

// Kind tells messages from the other rows of the message table.
type Kind int

const (
	// Plain is a message.
	Plain Kind = iota
	// Tapback is a reaction to no message: for one that stands on a message, set
	// Row.Reaction. The legacy schema cannot hold one.
	Tapback
	// GroupEvent is a change to a group, such as a new name.
	GroupEvent
	// Scheduled is a message set up with Send Later. The legacy schema cannot
	// hold one.
	Scheduled
)

var kindSQL = map[Kind]string{
	Tapback:    "associated_message_type = 2000",
	GroupEvent: "item_type = 2",
	Scheduled:  "schedule_type = 2, schedule_state = 1",
}

// A RowID is a message's row id.
type RowID int64

// AddRow adds a message, as if it was typed by hand, received or synced.
func (m *Messages) AddRow(r Row) (id RowID, err error) {
	r.Date = cmp.Or(r.Date, m.Now())
	err = m.write(func(w *writer) { id = w.addRow(r) })
	return id, err
}

// UpdateRow makes a message read as r, under the same id and GUID. The message
// keeps its date if r has none. It also keeps the chats, files, subject and
// other details that it already has.
func (m *Messages) UpdateRow(id RowID, r Row) error {
	return m.change(id, func(w *writer) { w.fill(id, r) })
}

// DeleteRow removes a message.
func (m *Messages) DeleteRow(id RowID) error {
	return m.write(func(w *writer) {
		w.exec("DELETE FROM message WHERE ROWID = ?", id)
		w.exec("DELETE FROM chat_message_join WHERE message_id = ?", id)
		w.exec("DELETE FROM message_attachment_join WHERE message_id = ?", id)
	})
}

func (w *writer) addRow(r Row) RowID {
	id := RowID(w.exec("INSERT INTO message (guid, is_finished) VALUES (?, 1)", newGUID()))
	w.fill(id, r)
	return id
}

func (w *writer) fill(id RowID, r Row) {
	body := r.Text
	if r.App != "" && body == "" {
		body = "\uFFFD"
	}
	for _, name := range r.Files {
		body += "\uFFFC"
		w.attach(id, r.Folder, name, r.From == "")
	}
	var sender int64
	if r.From != "" {
		sender = w.handle(r.From, cmp.Or(r.Service, "iMessage"))
	}
	w.exec("UPDATE message SET text = ?1, attributedBody = ?2, is_from_me = ?3, handle_id = iif(?3 AND is_from_me, handle_id, ?4) WHERE ROWID = ?5",
		sql.NullString{String: body, Valid: w.legacy}, typedstream.Encode(body), r.From == "", sender, id)
	w.setDetails(id, r)
	w.setState(id, r.State) // before a join, for which Apple's trigger needs the service
	for _, chat := range r.Chats {
		w.join(id, chat)
	}
	if !r.Date.IsZero() {
		w.setDate(id, r.Date)
	}
}

// address gives an outgoing row of a direct chat the recipient's handle.
func (w *writer) address(id RowID, chat ChatID) {
	w.exec(`UPDATE message SET handle_id = ifnull((
			SELECT handle_id FROM chat_handle_join JOIN chat ON chat.ROWID = chat_id WHERE chat_id = ? AND style = ?), 0)
		WHERE ROWID = ? AND is_from_me`, chat, chatdb.DirectStyle, id)
}

func (w *writer) join(id RowID, chat ChatID) {
	w.address(id, chat)
	w.exec("INSERT INTO chat_message_join (chat_id, message_id) VALUES (?, ?) ON CONFLICT DO NOTHING", chat, id)
	w.copyDateToJoins(id)
}

func (w *writer) setDate(id RowID, t time.Time) {
	w.exec("UPDATE message SET date = ? WHERE ROWID = ?", w.date(t), id)
	w.copyDateToJoins(id)
}

func (w *writer) copyDateToJoins(id RowID) {
	if !w.legacy {
		w.exec("UPDATE chat_message_join SET message_date = (SELECT date FROM message WHERE ROWID = ?1) WHERE message_id = ?1", id)
	}
}

// date returns t as this history stores it.
func (w *writer) date(t time.Time) int64 {
	if w.legacy {
		return chatdb.Seconds(t)
	}
	return chatdb.Nanoseconds(t)
}

func (w *writer) attach(id RowID, folder, name string, outgoing bool) {
	if w.number(`SELECT count(*) FROM message_attachment_join j JOIN attachment a ON a.ROWID = j.attachment_id
		WHERE j.message_id = ? AND a.transfer_name = ?`, id, name) > 0 {
		return
	}
	insert := "INSERT INTO attachment (guid, transfer_name, mime_type, is_outgoing, filename, original_guid) VALUES (?1, ?2, ?3, ?4, ?5, ?1)"
	if w.legacy {
		insert = "INSERT INTO attachment (guid, transfer_name, mime_type, is_outgoing, filename) VALUES (?, ?, ?, ?, ?)"
	}
	mediaType, _, _ := mime.ParseMediaType(mime.TypeByExtension(filepath.Ext(name))) // empty if unknown
	w.exec("INSERT INTO message_attachment_join (message_id, attachment_id) VALUES (?, ?)",
		id, w.exec(insert, newGUID(), name, mediaType, outgoing, sql.NullString{String: path.Join(folder, name), Valid: folder != ""}))
	w.exec("UPDATE message SET cache_has_attachments = 1 WHERE ROWID = ?", id)
}

func (w *writer) setState(id RowID, s State) {
	w.exec("UPDATE message SET service = ?, is_sent = ?, is_delivered = ?, was_downgraded = ?, error = ? WHERE ROWID = ?",
		cmp.Or(s.Service, "iMessage"), s.Sent, s.Delivered, s.Downgraded, s.ErrorCode, id)
	w.exec(`UPDATE message SET is_read = ?3,
			date_delivered = iif(?2, ifnull(nullif(date_delivered, 0), ?1), 0),
			date_read = iif(?3, ifnull(nullif(date_read, 0), ?1), 0)
		WHERE ROWID = ?4`, w.date(w.now), s.Delivered && !s.NoReceipt, s.Read, id)
	transfer := chatdb.TransferFinished
	if s.ErrorCode != 0 {
		transfer = chatdb.TransferFailed
	}
	w.exec(`UPDATE attachment SET transfer_state = ?
		WHERE ROWID IN (SELECT attachment_id FROM message_attachment_join WHERE message_id = ?)`, transfer, id)
}

func newGUID() string {
	var b [16]byte
	rand.Read(b[:])
	return fmt.Sprintf("%X-%X-%X-%X-%X", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
