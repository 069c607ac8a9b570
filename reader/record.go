package reader

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/typedstream"
)

// A record is one row of the message table, decoded.
type record struct {
	confirm.Row
	date        int64 // as stored
	text        string
	damaged     bool // the body could not be decoded
	attachments []Attachment
}

// filePlace stands in a body where an attachment goes.
const filePlace = "\uFFFC"

// An Attachment is a file that a message carries.
type Attachment struct {
	Name   string `json:"name"`
	Type   string `json:"type,omitempty"` // MIME
	Bytes  int64  `json:"bytes"`
	Failed bool   `json:"failed,omitempty"` // its transfer failed
}

// recordColumns returns the SQL for what scanRecord reads. Each column costs
// the driver about a microsecond, so the flags share one.
func recordColumns(sc schema) string {
	attached := "0"
	if attachmentsSQL(sc) != "" {
		attached = "EXISTS (SELECT 1 FROM message_attachment_join a WHERE a.message_id = message.ROWID)"
	}
	return fmt.Sprintf(`message.ROWID, ifnull(message.guid, ''), ifnull(message.service, ''),
		CAST(ifnull(message.date, 0) AS INTEGER), ifnull(message.error, 0),
		(message.is_sent IS TRUE) * %d + (message.is_delivered IS TRUE) * %d + (%s != 0) * %d + %s * %d +
			(ifnull(message.text, '') = '') * %d,
		CASE WHEN message.text != '' THEN message.text ELSE message.attributedBody END`,
		flagSent, flagDelivered, sc.or("message.was_downgraded", "0"), flagDowngraded, attached, flagAttached, flagArchived)
}

const (
	flagSent = 1 << iota
	flagDelivered
	flagDowngraded
	flagAttached
	flagArchived // the body is attributedBody, not text
)

// scanRecord reads recordColumns, and any columns after them into more.
func (s *session) scanRecord(ctx context.Context, rows *sql.Rows, more ...any) (r record, err error) {
	var flags int
	var body []byte
	if err := rows.Scan(append([]any{&r.ID, &r.GUID, &r.Service, &r.date, &r.ErrorCode, &flags, &body}, more...)...); err != nil {
		return r, err
	}
	r.Date = chatdb.Time(r.date)
	r.Sent, r.Delivered, r.Downgraded = flags&flagSent != 0, flags&flagDelivered != 0, flags&flagDowngraded != 0
	if flags&flagArchived == 0 {
		r.text = string(body)
	} else if len(body) > 0 {
		text, err := typedstream.Decode(body)
		r.text, r.damaged = text, err != nil
	}
	if flags&flagAttached != 0 {
		r.attachments, err = s.attachments(ctx, r.ID)
	}
	return r, err
}

// The images of a link's preview are stored as attachments too, and left out.
func attachmentsSQL(sc schema) string {
	if sc.require(attachmentColumns) != nil {
		return ""
	}
	return fmt.Sprintf(`
		SELECT ifnull(attachment.transfer_name, '') AS name, %s, %s, %s = %d
		FROM message_attachment_join j JOIN attachment ON attachment.ROWID = j.attachment_id
		WHERE j.message_id = ? AND name NOT GLOB '*.pluginPayloadAttachment' ORDER BY j.attachment_id`,
		sc.or("attachment.mime_type", "''"), sc.or("attachment.total_bytes", "0"),
		sc.or("attachment.transfer_state", "0"), chatdb.TransferFailed)
}

func (s *session) attachments(ctx context.Context, message int64) ([]Attachment, error) {
	rows, err := s.query(ctx, s.schema.attachmentsSQL, message)
	return sqlite.Collect(rows, err, func(rows *sql.Rows) (a Attachment, err error) {
		err = rows.Scan(&a.Name, &a.Type, &a.Bytes, &a.Failed)
		return a, err
	})
}
