package reader

import (
	"context"
	"database/sql"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/typedstream"
)

// A record is one row of the message table, decoded.
type record struct {
	confirm.Row
	date        int64 // as stored
	text        string
	damaged     bool // the body could not be decoded
	loose       bool
	attachments []Attachment
}

// filePlace stands in a body where an attachment goes.
const filePlace = "\uFFFC"

// body is a row's text, or else its attributedBody.
const body = `CASE WHEN message.text != '' THEN CAST(message.text AS TEXT) ELSE CAST(message.attributedBody AS BLOB) END`

// recordColumns is what scanRecord reads. Each column costs the driver about a
// microsecond, so the flags share one. The driver also copies each column's name
// at every query, and without AS that is the whole expression.
const recordColumns = `message.ROWID, ifnull(message.guid, '') AS c1, ifnull(message.service, '') AS c2, ` + storedDate + ` AS c3,
	CAST(ifnull({message.date_delivered}, 0) AS INTEGER) AS c4, CAST(ifnull({message.date_read}, 0) AS INTEGER) AS c5,
	ifnull(message.error, 0) AS c6, ` + body + ` AS body,
	(message.is_sent IS TRUE) * 1 +
	(message.is_delivered IS TRUE) * 2 +
	({message.was_downgraded} IS TRUE) * 4 +
	EXISTS (SELECT 1 FROM {message_attachment_join} a WHERE a.message_id = message.ROWID) * 8 +
	(ifnull(message.text, '') = '') * 16 +
	` + isLoose + ` * 32 AS flags`

const (
	flagSent = 1 << iota
	flagDelivered
	flagDowngraded
	flagAttached
	flagArchived // the body is attributedBody, not text
	flagLoose
)

// scanRecord reads recordColumns, and any columns after them into more.
func (s *session) scanRecord(ctx context.Context, rows *sql.Rows, more ...any) (r record, err error) {
	var (
		delivered, read, flags int64
		body                   []byte
	)
	columns := append([]any{&r.ID, &r.GUID, &r.Service, &r.date, &delivered, &read, &r.ErrorCode, &body, &flags}, more...)
	if err := rows.Scan(columns...); err != nil {
		return r, err
	}
	r.Date, r.DeliveredAt, r.ReadAt = chatdb.Time(r.date), chatdb.ReceiptTime(delivered), chatdb.ReceiptTime(read)
	r.Sent, r.Delivered, r.Downgraded = flags&flagSent != 0, flags&flagDelivered != 0, flags&flagDowngraded != 0
	r.NoReceipt = r.Delivered && r.DeliveredAt.IsZero() && s.schema.has("message.date_delivered")
	r.loose = flags&flagLoose != 0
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
