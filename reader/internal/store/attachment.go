package store

import (
	"encoding/json"

	"github.com/sendproof/sendproof/internal/chatdb"
)

// An Attachment is a row of the attachment table.
type Attachment struct {
	Name, Type, Path string
	Bytes            int64
	Failed           bool
}

// Attachments returns the files that are joined to a row, or that its body names:
// a join can come late, or never. It leaves out the images of a link's preview,
// which are stored as attachments too.
func (tx *Tx) Attachments(r Row, b Body) []Attachment {
	if r.flags&flagAttached == 0 && len(b.files) == 0 || !tx.has(attachmentColumns...) {
		return nil
	}
	named, _ := json.Marshal(b.files) // strings cannot fail
	return all(tx, func(a *Attachment) []any { return []any{&a.Name, &a.Type, &a.Path, &a.Bytes, &a.Failed} }, `
		SELECT ifnull(attachment.transfer_name, '') AS name, ifnull({attachment.mime_type}, ''), ifnull({attachment.filename}, ''),
			ifnull({attachment.total_bytes}, 0), {attachment.transfer_state} IS ?
		FROM attachment WHERE name NOT GLOB '*.pluginPayloadAttachment' AND ROWID IN (
			SELECT attachment_id FROM message_attachment_join WHERE message_id = ?
			UNION ALL
			SELECT ROWID FROM attachment WHERE {attachment.guid} IN (SELECT value FROM json_each(?)))
		ORDER BY ROWID`, chatdb.TransferFailed, r.ID, string(named))
}

// AwaitsFile reports whether a row's body has the place of more files than it has so far.
func (tx *Tx) AwaitsFile(r Row) bool {
	b := r.Body()
	if !b.HasFile || !tx.has(attachmentColumns...) || len(tx.Attachments(r, b)) >= b.places {
		return false
	}
	// The images of a link's preview fill a place too.
	return value[int](tx, `SELECT count(*) FROM message_attachment_join WHERE message_id = ?`, r.ID) < b.places
}
