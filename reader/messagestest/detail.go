package messagestest

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"

	"github.com/sendproof/sendproof/internal/chatdb"
)

// A Reaction is what a tapback says, and about which message.
type Reaction struct {
	To      RowID
	Kind    string // love, like, dislike, laugh, emphasis, question, sticker, or an emoji; default love
	Removes bool   // it takes that reaction back
}

// setDetails writes those of r's optional fields that are set.
func (w *writer) setDetails(id RowID, r Row) {
	set := func(assignments string, args ...any) {
		w.exec("UPDATE message SET "+assignments+" WHERE ROWID = ?", append(args, id)...)
	}
	if r.Kind != Plain {
		set(kindSQL[r.Kind])
	}
	if r.Subject != "" {
		set("subject = ?", r.Subject)
	}
	if r.App != "" {
		set("balloon_bundle_id = ?", r.App)
	}
	if r.ReplyTo != 0 {
		set("thread_originator_guid = ?", w.guid(r.ReplyTo))
	}
	if r.Edited || r.Unsent {
		// No two changes have one date, although the clock may stand still.
		set("date_edited = max(?, (SELECT ifnull(max(date_edited), 0) + 1 FROM message))", w.date(w.now))
	}
	if r.Unsent {
		set("text = NULL, attributedBody = NULL")
	}
	if r.Reaction != (Reaction{}) {
		typ, emoji := r.Reaction.stored()
		set("associated_message_type = ?, associated_message_guid = ?, associated_message_emoji = ?",
			typ, "p:0/"+w.guid(r.Reaction.To), emoji)
	}
}

func (r Reaction) stored() (typ int, emoji sql.NullString) {
	code := slices.Index(chatdb.Tapbacks[:], cmp.Or(r.Kind, chatdb.Tapbacks[0]))
	if code < 0 {
		code, emoji = chatdb.EmojiTapback, sql.NullString{String: r.Kind, Valid: true}
	}
	if r.Removes {
		return chatdb.TapbackRemoved + code, emoji
	}
	return chatdb.TapbackAdded + code, emoji
}

// guid returns the GUID of a row, and fails if there is no such row.
func (w *writer) guid(id RowID) string {
	guid := w.text("SELECT guid FROM message WHERE ROWID = ?", id)
	if guid == "" {
		w.fail(fmt.Errorf("there is no row %d: pass an id from AddRow", id))
	}
	return guid
}
