package store

// A Row is as much of a row of the message table as a check needs. Its dates are
// as stored.
type Row struct {
	Position
	GUID, Service           string
	DateDelivered, DateRead int64
	ErrorCode               int

	flags         int64
	text, archive []byte
}

// Each column costs the driver about a microsecond, so the flags share one. The
// driver also copies each column's name at every query, and without AS that is
// the whole expression.
const rowColumns = `message.ROWID, ` + storedDate + ` AS c1, ifnull(message.guid, '') AS c2, ifnull(message.service, '') AS c3,
	CAST(ifnull({message.date_delivered}, 0) AS INTEGER) AS c4, CAST(ifnull({message.date_read}, 0) AS INTEGER) AS c5,
	ifnull(message.error, 0) AS c6, message.text, message.attributedBody,
	(message.is_sent IS TRUE) * 1 +
	(message.is_delivered IS TRUE) * 2 +
	({message.was_downgraded} IS TRUE) * 4 +
	` + isLoose + ` * 8 +
	EXISTS (SELECT 1 FROM {message_attachment_join} a WHERE a.message_id = message.ROWID) * 16 AS flags`

const (
	flagSent = 1 << iota
	flagDelivered
	flagDowngraded
	flagLoose
	flagAttached
)

func rowFields(r *Row) []any {
	return []any{&r.ID, &r.Date, &r.GUID, &r.Service, &r.DateDelivered, &r.DateRead, &r.ErrorCode, &r.text, &r.archive, &r.flags}
}

// Sent reports whether the row is marked sent.
func (r Row) Sent() bool { return r.flags&flagSent != 0 }

// Delivered reports whether the row is marked delivered, as incoming ones are too.
func (r Row) Delivered() bool { return r.flags&flagDelivered != 0 }

// Downgraded reports an iMessage that Messages has sent as an SMS.
func (r Row) Downgraded() bool { return r.flags&flagDowngraded != 0 }

// Loose reports whether the row is joined to no chat.
func (r Row) Loose() bool { return r.flags&flagLoose != 0 }

// KeepsReceipts reports whether the history records when a message was delivered.
func (tx *Tx) KeepsReceipts() bool { return tx.has("message.date_delivered") }

// LastRowID returns the id of the newest row, or 0 if there is none.
func (tx *Tx) LastRowID() int64 {
	if tx.Failed() {
		return 0
	}
	if last := &tx.memo.lastRowID; !last.Valid {
		last.V, last.Valid = value[int64](tx, "SELECT ifnull(max(ROWID), 0) FROM message"), true
	}
	return tx.memo.lastRowID.V
}

// RowID returns the id of the row with a GUID, or 0 if there is none.
func (tx *Tx) RowID(guid string) int64 {
	return value[int64](tx, `SELECT ROWID FROM message WHERE guid = ?`, guid)
}

// A FullRow is a Row with all that a page shows of it.
type FullRow struct {
	Row
	IsMessage, FromMe, Scheduled, MarkedUnread bool
	Edited, Retracted                          bool // it has a date for that

	Address           string // of its handle
	Account, CallerID string // the owner's login and address
	Subject           string
	Thread            string // the GUID of the message that began its thread
	Balloon           string // the bundle id of the app that shows it
	IsCard            bool   // it has the type of an app's card

	summary []byte // see [FullRow.Changes]
}

// handleAddress is the stored address of a row's handle.
const handleAddress = `ifnull((SELECT id FROM handle WHERE handle.ROWID = {message.handle_id}), '')`

// FullRow returns a row, unless it is gone or in Recently Deleted.
func (tx *Tx) FullRow(id int64) (_ FullRow, ok bool) {
	return first(tx, func(r *FullRow) []any {
		return append(rowFields(&r.Row), &r.IsMessage, &r.FromMe, &r.Scheduled, &r.MarkedUnread, &r.Edited, &r.Retracted,
			&r.Address, &r.Account, &r.CallerID, &r.Subject, &r.Thread, &r.Balloon, &r.IsCard, &r.summary)
	}, `
		SELECT `+rowColumns+`, `+isMessage+`, message.is_from_me IS TRUE, `+isScheduled+`, `+isMarkedUnread+` IS TRUE,
			{message.date_edited} IS TRUE, {message.date_retracted} IS TRUE,
			`+handleAddress+`, ifnull({message.account}, ''), ifnull({message.destination_caller_id}, ''),
			ifnull({message.subject}, ''), ifnull({message.thread_originator_guid}, ''),
			ifnull({message.balloon_bundle_id}, ''), ({message.associated_message_type} IN (2, 3)) IS TRUE,
			{message.message_summary_info}
		FROM message WHERE message.ROWID = ? AND NOT `+isDeleted, id)
}
