package reader

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/store"
	"github.com/sendproof/sendproof/reader/internal/who"
)

var _ confirm.History = (*Reader)(nil)

// Baseline returns the id of the newest row, or 0 if there is none.
func (r *Reader) Baseline(ctx context.Context) (int64, error) {
	return read(ctx, r, r.checks, func(v find.View) (int64, error) { return v.LastRowID(), nil })
}

// Outgoing returns the rows that q selects, in order of id. It lets no text or
// stored handle out. A zero q.From or q.Until leaves that end open.
func (r *Reader) Outgoing(ctx context.Context, q confirm.Query) ([]confirm.Row, error) {
	return read(ctx, r, r.checks, func(v find.View) (rows []confirm.Row, _ error) {
		c := v.Conversation(who.Target{To: who.Address{Handle: q.To}, Group: q.Group})
		if c.Choices != nil {
			return nil, fmt.Errorf("reader: %w", confirm.ErrAmbiguousRecipient)
		}
		for _, row := range v.Outgoing(c.ChatIDs(), q.After, chatdb.Spans(q.From, q.Until)) {
			if !holds(v, c, row) {
				continue
			}
			if shown := presentToCheck(v, q, row); len(shown.Pieces) > 0 {
				rows = append(rows, shown)
			}
		}
		for i := range q.Known {
			if row, ok := knownRow(v, c, q, i, rows); ok {
				rows = append(rows, presentToCheck(v, q, row))
			}
		}
		slices.SortFunc(rows, func(a, b confirm.Row) int { return cmp.Compare(a.ID, b.ID) })
		return rows, nil
	})
}

// holds reports whether a conversation holds a row that is loose or in one of its chats.
func holds(v find.View, c *who.Conversation, row store.Row) bool {
	if !row.Loose() {
		return true
	}
	_, held := v.Place(row.ID).ChatIn(c)
	return held
}

// knownRow returns the row that q.Known[i] stands for, unless that has gone or is
// among those found already.
func knownRow(v find.View, c *who.Conversation, q confirm.Query, i int, found []confirm.Row) (row store.Row, ok bool) {
	if i < len(q.KnownGUIDs) && q.KnownGUIDs[i] != "" {
		if slices.ContainsFunc(found, func(r confirm.Row) bool { return r.GUID == q.KnownGUIDs[i] }) {
			return row, false
		}
		return v.OutgoingByGUID(q.KnownGUIDs[i])
	}
	if q.Known[i] <= q.After || slices.ContainsFunc(found, func(r confirm.Row) bool { return r.ID == q.Known[i] }) {
		return row, false
	}
	row, ok = v.OutgoingByID(c.ChatIDs(), q.Known[i])
	return row, ok && holds(v, c, row)
}

// presentToCheck returns what a check may know of a row.
func presentToCheck(v find.View, q confirm.Query, row store.Row) confirm.Row {
	shown := confirm.Row{
		ID: row.ID, GUID: row.GUID, Service: row.Service, Date: chatdb.Time(row.Date),
		Sent: row.Sent(), Delivered: row.Delivered(), Downgraded: row.Downgraded(), ErrorCode: row.ErrorCode,
		DeliveredAt: chatdb.ReceiptTime(row.DateDelivered),
	}
	if q.Group == "" { // a group sends no read receipts
		shown.ReadAt = chatdb.ReceiptTime(row.DateRead)
	}
	body := row.Body()
	files := presentAttachments(v.Attachments(row, body))
	if hasFailed(files) {
		shown.Sent, shown.Delivered = false, false
	}
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
	}
	shown.NoReceipt = shown.Delivered && shown.DeliveredAt.IsZero() && v.KeepsReceipts()
	if shown.Pieces = q.Match(strings.Join(body.Texts, chatdb.FilePlace), names); len(shown.Pieces) == 0 && body.HasFile {
		v.RequireAttachments() // it may be one of the files
	}
	return shown
}
