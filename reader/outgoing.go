package reader

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/sqlite"
)

var _ confirm.History = (*Reader)(nil)

// Baseline returns the id of the newest row, or 0 if there is none.
func (r *Reader) Baseline(ctx context.Context) (int64, error) {
	return read(ctx, r.checks, func(s *session) (int64, error) { return s.lastRowID(ctx) })
}

// Outgoing returns the rows that q selects, in order of id. It lets no text or
// stored handle out. A zero q.From or q.Until leaves that end open.
func (r *Reader) Outgoing(ctx context.Context, q confirm.Query) ([]confirm.Row, error) {
	return read(ctx, r.checks, func(s *session) ([]confirm.Row, error) {
		c, err := s.conversation(ctx, target{to: address{handle: q.To}, group: q.Group})
		if err != nil {
			return nil, err
		}
		if c.choices != nil {
			return nil, fmt.Errorf("reader: %w", confirm.ErrAmbiguousRecipient)
		}
		records, err := s.newOutgoing(ctx, c, q)
		if err != nil {
			return nil, err
		}
		return s.selected(ctx, c, q, records)
	})
}

// Only a person can ask for Send Later, so such a row is never a host's send.
const selectOutgoing = `SELECT ` + recordColumns + ` FROM message
	WHERE +message.is_from_me AND ` + isPlain + ` AND NOT ` + isSendLater + ` AND `

// fewRows is how many rows are cheaper to visit than to find by their date.
const fewRows = 64

// newOutgoing returns the conversation's outgoing rows above the baseline: at
// least those with the query's dates.
func (s *session) newOutgoing(ctx context.Context, c *conversation, q confirm.Query) (all []record, err error) {
	last, err := s.lastRowID(ctx)
	switch {
	case err != nil || last <= q.After:
		return nil, err
	case last-fewRows <= q.After:
		return s.heldRecords(ctx, c, selectOutgoing+mayHold+` AND message.ROWID > ?2`, q.After)
	}
	for _, span := range chatdb.Spans(q.From, q.Until) {
		found, err := s.heldRecords(ctx, c, selectOutgoing+mayHold+` AND +message.ROWID > ?2 AND message.date BETWEEN ?3 AND ?4`,
			q.After, span.First, span.Last)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// selected returns the known rows, and those of the new ones that have the
// query's dates and carry a piece.
func (s *session) selected(ctx context.Context, c *conversation, q confirm.Query, fresh []record) (rows []confirm.Row, err error) {
	spans := chatdb.Spans(q.From, q.Until)
	for _, rec := range fresh {
		if !slices.ContainsFunc(spans, func(span chatdb.Span) bool { return span.Has(rec.date) }) {
			continue
		}
		if row, err := s.asRow(rec, q); err != nil {
			return nil, err
		} else if len(row.Pieces) > 0 {
			rows = append(rows, row)
		}
	}
	for i := range q.Known {
		found, err := s.known(ctx, c, q, i, rows)
		if err != nil {
			return nil, err
		}
		for _, rec := range found {
			row, err := s.asRow(rec, q)
			if err != nil {
				return nil, err
			}
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b confirm.Row) int { return cmp.Compare(a.ID, b.ID) })
	return rows, nil
}

// known returns the row that q.Known[i] stands for, unless that has gone or is
// among those found already.
func (s *session) known(ctx context.Context, c *conversation, q confirm.Query, i int, found []confirm.Row) ([]record, error) {
	if i < len(q.KnownGUIDs) && q.KnownGUIDs[i] != "" {
		guid := q.KnownGUIDs[i]
		if slices.ContainsFunc(found, func(r confirm.Row) bool { return r.GUID == guid }) {
			return nil, nil
		}
		return s.records(ctx, selectOutgoing+`message.guid = ?`, guid)
	}
	id := q.Known[i]
	if id <= q.After || slices.ContainsFunc(found, func(r confirm.Row) bool { return r.ID == id }) {
		return nil, nil
	}
	return s.heldRecords(ctx, c, selectOutgoing+mayHold+` AND message.ROWID = ?2`, id)
}

// heldRecords runs a query with the condition mayHold, and keeps the rows that
// the conversation does hold.
func (s *session) heldRecords(ctx context.Context, c *conversation, query string, args ...any) ([]record, error) {
	records, err := s.records(ctx, query, append([]any{c.chatIDs}, args...)...)
	held := records[:0]
	for _, rec := range records {
		if rec.loose {
			if p, err := s.placeOfLoose(ctx, rec.ID); err != nil {
				return nil, err
			} else if !c.holds(p) {
				continue
			}
		}
		held = append(held, rec)
	}
	return held, err
}

func (s *session) records(ctx context.Context, query string, args ...any) ([]record, error) {
	rows, err := s.query(ctx, query, args...)
	return sqlite.Collect(rows, err, func(rows *sql.Rows) (record, error) { return s.scanRecord(ctx, rows) })
}

// asRow returns what a check may know of a record.
func (s *session) asRow(rec record, q confirm.Query) (confirm.Row, error) {
	var names []string
	for _, a := range rec.attachments {
		names = append(names, a.Name)
		if a.Failed { // no evidence of success, whatever its row says
			rec.Sent, rec.Delivered, rec.NoReceipt = false, false, false
		}
	}
	if q.Group != "" {
		rec.ReadAt = time.Time{} // a group sends no read receipts
	}
	rec.Pieces = q.Match(rec.text, names)
	if len(rec.Pieces) == 0 && strings.Contains(rec.text, filePlace) {
		return rec.Row, s.schema.require(attachmentColumns) // it may be one of the files
	}
	return rec.Row, nil
}
