package messagestest

import (
	"cmp"
	"crypto/rand"
	"database/sql"
	"fmt"
	"mime"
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
}

// State is how far a message has got. The zero State is an iMessage that has
// not left yet.
type State struct {
	Service                     string // default "iMessage"
	Sent, Delivered, Downgraded bool
	ErrorCode                   int
}

// Kind tells messages from the other rows of the message table.
type Kind int

const (
	// Plain is a message.
	Plain Kind = iota
	// Tapback is a reaction. The legacy schema cannot hold one.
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

// UpdateRow makes a message read as r, under the same id and GUID. It keeps
// its date if r has none, and keeps the chats and files that it has.
func (m *Messages) UpdateRow(id RowID, r Row) error {
	return m.write(func(w *writer) {
		if w.number("SELECT count(*) FROM message WHERE ROWID = ?", id) == 0 {
			w.fail(fmt.Errorf("there is no row %d: pass an id from AddRow", id))
		}
		w.fill(id, r)
	})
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
	date := sql.NullInt64{Int64: chatdb.Nanoseconds(r.Date), Valid: !r.Date.IsZero()}
	if w.legacy {
		date.Int64 = chatdb.Seconds(r.Date)
	}
	body := r.Text
	for _, name := range r.Files {
		body += "\uFFFC"
		w.attach(id, name, r.From == "")
	}
	var sender int64
	if r.From != "" {
		sender = w.handle(r.From, cmp.Or(r.Service, "iMessage"))
	}
	w.exec("UPDATE message SET date = ifnull(?, date), text = ?, attributedBody = ?, is_from_me = ?, handle_id = ? WHERE ROWID = ?",
		date, sql.NullString{String: body, Valid: w.legacy}, typedstream.Encode(body), r.From == "", sender, id)
	if r.Kind != Plain {
		w.exec("UPDATE message SET "+kindSQL[r.Kind]+" WHERE ROWID = ?", id)
	}
	for _, chat := range r.Chats {
		w.exec("INSERT INTO chat_message_join (chat_id, message_id) VALUES (?, ?) ON CONFLICT DO NOTHING", chat, id)
	}
	if !w.legacy {
		w.exec("UPDATE chat_message_join SET message_date = (SELECT date FROM message WHERE ROWID = ?1) WHERE message_id = ?1", id)
	}
	w.setState(id, r.State)
}

func (w *writer) attach(id RowID, name string, outgoing bool) {
	if w.number(`SELECT count(*) FROM message_attachment_join j JOIN attachment a ON a.ROWID = j.attachment_id
		WHERE j.message_id = ? AND a.transfer_name = ?`, id, name) > 0 {
		return
	}
	insert := "INSERT INTO attachment (guid, transfer_name, mime_type, is_outgoing, original_guid) VALUES (?1, ?2, ?3, ?4, ?1)"
	if w.legacy {
		insert = "INSERT INTO attachment (guid, transfer_name, mime_type, is_outgoing) VALUES (?, ?, ?, ?)"
	}
	mediaType, _, _ := mime.ParseMediaType(mime.TypeByExtension(filepath.Ext(name))) // empty if unknown
	w.exec("INSERT INTO message_attachment_join (message_id, attachment_id) VALUES (?, ?)",
		id, w.exec(insert, newGUID(), name, mediaType, outgoing))
	w.exec("UPDATE message SET cache_has_attachments = 1 WHERE ROWID = ?", id)
}

func (w *writer) setState(id RowID, s State) {
	w.exec("UPDATE message SET service = ?, is_sent = ?, is_delivered = ?, was_downgraded = ?, error = ? WHERE ROWID = ?",
		cmp.Or(s.Service, "iMessage"), s.Sent, s.Delivered, s.Downgraded, s.ErrorCode, id)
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
