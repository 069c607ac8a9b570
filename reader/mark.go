package reader

import (
	"context"
	"database/sql"
	"encoding/base64"
	"fmt"
	"log/slog"
	"strings"

	"github.com/sendproof/sendproof/internal/chatdb"
)

// A Mark is a place in the history, from which [Reader.Watch] can go on. A host
// may store it. It holds row ids, dates and a message's GUID, and no text or address.
type Mark string

// LogValue gives the mark as it is, unless it is some other string.
func (m Mark) LogValue() slog.Value {
	if _, err := m.parse(); err != nil && m != "" {
		return slog.StringValue("[not a mark]")
	}
	return slog.StringValue(string(m))
}

// Mark returns the present end of the history. To wait for an answer, take a
// mark before the send, and pass it to [Reader.Watch] as After.
func (r *Reader) Mark(ctx context.Context) (Mark, error) {
	end, err := read(ctx, r.lookups, func(s *session) (progress, error) { return s.end(ctx) })
	if err != nil {
		return "", err
	}
	return end.mark(), nil
}

// A progress is how far a watch has got: a parsed Mark. Its dates are in
// nanoseconds, whatever the history's unit.
type progress struct {
	id     int64  // of the last row that it passed
	guid   string // of that row, which shows whether the id still means the same
	newest int64  // the latest date that it passed, but for those of Send Later

	// The last renumbering left rows up to the id through, and newest was then
	// cutoff. Both are 0 if there has been none.
	through, cutoff int64
}

const (
	markFormat   = "m1.%d.%d.%d.%d."
	maxMarkBytes = 2048
)

func (p progress) mark() Mark {
	return Mark(fmt.Sprintf(markFormat, p.id, p.newest, p.through, p.cutoff) + base64.RawURLEncoding.EncodeToString([]byte(p.guid)))
}

func (m Mark) parse() (p progress, err error) {
	if len(m) <= maxMarkBytes {
		// What cannot be read stays zero, and so makes another mark.
		_, _ = fmt.Sscanf(string(m), markFormat, &p.id, &p.newest, &p.through, &p.cutoff)
		guid, _ := base64.RawURLEncoding.DecodeString(string(m[strings.LastIndexByte(string(m), '.')+1:]))
		p.guid = string(guid)
	}
	if p.mark() != m || p.id < 0 {
		return progress{}, badArgument("the mark is not valid, or is from a newer version: pass one from Mark or an event, or none")
	}
	return p, nil
}

// pass returns the progress after a row.
func (p progress) pass(row arrival) progress {
	p.id, p.guid = row.id, row.guid
	if !row.sendLater {
		p.newest = max(p.newest, row.date)
	}
	return p
}

// hasPassed reports whether a row after p.id was passed before a renumbering.
// The date of a Send Later row cannot tell, and it is never yielded twice.
func (p progress) hasPassed(row arrival) bool {
	return row.id <= p.through && (row.date <= p.cutoff || row.sendLater)
}

// isOld reports whether a row is dated before one that was passed. The order of
// renumbered rows means nothing. A restore can go on after it was noticed, and
// bring the very row that the cutoff came from.
func (p progress) isOld(row arrival) bool {
	return row.id > p.through && (row.date < p.newest || row.date == p.cutoff && p.cutoff != 0)
}

// end returns the progress of a watch that has passed every row.
func (s *session) end(ctx context.Context) (p progress, err error) {
	rows, err := s.query(ctx, `
		SELECT ROWID, ifnull(guid, ''),
			ifnull((SELECT `+storedDate+` FROM message WHERE NOT `+isSendLater+` ORDER BY message.date DESC LIMIT 1), 0)
		FROM message ORDER BY ROWID DESC LIMIT 1`)
	err = each(rows, err, func(rows *sql.Rows) error { return rows.Scan(&p.id, &p.guid, &p.newest) })
	p.newest = chatdb.InNanoseconds(p.newest)
	return p, err
}

// resume returns p, or if the rows have been renumbered since, a progress that
// goes through them all again by date.
//
// They have if p's id is another row's, or p's row has another id. A row that is
// simply gone was deleted, unless something has come in under a lower id since,
// or the history has never got as far as that id.
func (s *session) resume(ctx context.Context, p progress) (progress, error) {
	if p.id == 0 {
		return p, nil
	}
	var (
		renumbered bool
		date       int64
	)
	rows, err := s.query(ctx, `
		SELECT coalesce(
				(SELECT ifnull(guid, '') != ?2 FROM message WHERE ROWID = ?1),
				(SELECT TRUE FROM message WHERE guid = ?2),
				(SELECT TRUE FROM message WHERE message.date > ?3 AND +ROWID < ?1 AND NOT message.is_from_me),
				?1 > max(ifnull((SELECT max(ROWID) FROM message), 0), ifnull((SELECT seq FROM {sqlite_sequence} WHERE name = 'message'), 0))),
			ifnull((SELECT `+storedDate+` FROM message WHERE guid = ?2 AND NOT `+isSendLater+`), 0)`, p.id, p.guid, p.newest)
	if err := each(rows, err, func(rows *sql.Rows) error { return rows.Scan(&renumbered, &date) }); err != nil || !renumbered {
		return p, err
	}
	// Messages moves an outgoing row's date on when it sends, maybe after it was passed.
	cutoff := max(p.newest, chatdb.InNanoseconds(date))
	last, err := s.lastRowID(ctx)
	return progress{newest: cutoff, cutoff: cutoff, through: last}, err
}
