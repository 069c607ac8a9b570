package reader

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/sqlite"
)

var _ confirm.History = (*Reader)(nil)

const baselineSQL = "SELECT ifnull(max(ROWID), 0) FROM message"

// Baseline returns the id of the newest row, or 0 if there is none.
func (r *Reader) Baseline(ctx context.Context) (int64, error) {
	return read(ctx, r, func(s *session) (int64, error) {
		return value[int64](ctx, s, baselineSQL)
	})
}

// Outgoing returns the rows that q selects, in order of id. It reads bodies
// only in the recipient's chats, and lets no text or stored handle out.
// A zero q.From or q.Until leaves that end open.
func (r *Reader) Outgoing(ctx context.Context, q confirm.Query) ([]confirm.Row, error) {
	return read(ctx, r, func(s *session) ([]confirm.Row, error) {
		who := recipient{q.To, q.Group}
		links, err := s.links(ctx, who)
		if err != nil {
			return nil, err
		}
		chats, choices := choose(who, links, true)
		if choices != nil {
			return nil, fmt.Errorf("reader: %w", confirm.ErrAmbiguousRecipient)
		}
		var all []confirm.Row
		for _, chat := range chats {
			rows, err := s.outgoing(ctx, chat, q)
			if err != nil {
				return nil, err
			}
			all = append(all, rows...)
		}
		// One row can be joined to two chats.
		slices.SortFunc(all, func(a, b confirm.Row) int { return cmp.Compare(a.ID, b.ID) })
		return slices.CompactFunc(all, func(a, b confirm.Row) bool { return a.ID == b.ID }), nil
	})
}

// The CROSS JOIN keeps the chat's own index outermost, so that the cost does
// not depend on what other chats hold. Schedule type 2 is Send Later, which
// only a person can ask for.
func outgoingSQL(sc schema) string {
	return fmt.Sprintf(`
		SELECT %s FROM chat_message_join j CROSS JOIN message ON message.ROWID = j.message_id
		WHERE j.chat_id = ?1 AND j.message_id > ?2 AND message.is_from_me AND %s AND %s != 2
		AND (CASE WHEN message.date > -%[4]d AND message.date < %[4]d
				THEN message.date BETWEEN ?3 AND ?4 ELSE message.date BETWEEN ?5 AND ?6 END
			OR instr(?7, ',' || message.ROWID || ','))`,
		recordColumns(sc), sc.isMessage(), sc.or("message.schedule_type", "0"), chatdb.SecondsBelow)
}

func (s *session) outgoing(ctx context.Context, chat int64, q confirm.Query) ([]confirm.Row, error) {
	untilSeconds, untilNanoseconds := int64(math.MaxInt64), int64(math.MaxInt64)
	if !q.Until.IsZero() {
		untilSeconds, untilNanoseconds = chatdb.Seconds(q.Until), chatdb.Nanoseconds(q.Until)
	}
	known := []byte{','}
	for _, id := range q.Known {
		known = append(strconv.AppendInt(known, id, 10), ',')
	}
	rows, err := s.query(ctx, s.schema.outgoingSQL, chat, q.After,
		chatdb.Seconds(q.From), untilSeconds, chatdb.Nanoseconds(q.From), untilNanoseconds, string(known))
	found, err := sqlite.Collect(rows, err, func(rows *sql.Rows) (confirm.Row, error) {
		rec, err := s.scanRecord(ctx, rows)
		if err != nil {
			return confirm.Row{}, err
		}
		var names []string
		for _, a := range rec.attachments {
			names = append(names, a.Name)
			if a.Failed { // no evidence of success, whatever its row says
				rec.Sent, rec.Delivered = false, false
			}
		}
		rec.Pieces = q.Match(rec.text, names)
		if len(rec.Pieces) == 0 && strings.Contains(rec.text, filePlace) {
			return rec.Row, s.schema.require(attachmentColumns) // it may be one of the files
		}
		return rec.Row, nil
	})
	return slices.DeleteFunc(found, func(r confirm.Row) bool {
		return len(r.Pieces) == 0 && !slices.Contains(q.Known, r.ID)
	}), err
}
