package reader

import (
	"context"
	"encoding/base64"
	"fmt"
	"log/slog"
	"strings"

	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/store"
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
	end, err := r.end(ctx)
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
func (p progress) pass(row store.Arrival) progress {
	p.id, p.guid = row.ID, row.GUID
	if !row.SendLater {
		p.newest = max(p.newest, row.Date)
	}
	return p
}

// hasPassed reports whether a row after p.id was passed before a renumbering.
// The date of a Send Later row cannot tell, and it is never yielded twice.
func (p progress) hasPassed(row store.Arrival) bool {
	return row.ID <= p.through && (row.Date <= p.cutoff || row.SendLater)
}

// isOld reports whether a row is dated before one that was passed. The order of
// renumbered rows means nothing. A restore can go on after it was noticed, and
// bring the very row that the cutoff came from.
func (p progress) isOld(row store.Arrival) bool {
	return row.ID > p.through && (row.Date < p.newest || row.Date == p.cutoff && p.cutoff != 0)
}

func (r *Reader) end(ctx context.Context) (progress, error) {
	return read(ctx, r, r.lookups, func(v find.View) (progress, error) { return endOf(v), nil })
}

// endOf returns the progress of a watch that has passed every row.
func endOf(v find.View) progress {
	last, newest := v.End()
	return progress{id: last.ID, guid: last.GUID, newest: newest}
}

// resume returns p, or if the rows have been renumbered since, a progress that
// goes through them all again by date.
func (p progress) resume(v find.View) progress {
	if p.id == 0 || !v.Renumbered(store.Landmark{ID: p.id, GUID: p.guid}, p.newest) {
		return p
	}
	// Messages moves an outgoing row's date on when it sends, maybe after it was passed.
	cutoff := max(p.newest, v.DateOf(p.guid))
	return progress{newest: cutoff, cutoff: cutoff, through: v.LastRowID()}
}
