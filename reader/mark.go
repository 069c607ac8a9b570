package reader

import (
	"context"
	"log/slog"
	"time"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/mark"
)

// A Mark is a place in the history, from which [Reader.Watch] or [Reader.Replies] can
// go on. A host may store it. It holds row ids, dates, a message's GUID and hashes
// of others, and no text or address. It is mostly under 300 bytes, and never over 4 KiB.
type Mark string

// LogValue gives the mark as it is, unless it is some other string.
func (m Mark) LogValue() slog.Value {
	if _, err := m.parse(); err != nil && m != "" {
		return slog.StringValue("[not a mark]")
	}
	return slog.StringValue(string(m))
}

func (m Mark) parse() (mark.Progress, error) {
	p, ok := mark.Parse(string(m))
	if !ok {
		return p, badArgument("the mark is not valid, or is from a newer version: pass one from Mark or an event, or none")
	}
	return p, nil
}

// Mark returns the present end of the history, to pass to [Reader.Watch] as After.
func (r *Reader) Mark(ctx context.Context) (Mark, error) { return r.markAt(ctx, time.Now()) }

func (r *Reader) markAt(ctx context.Context, now time.Time) (Mark, error) {
	return read(ctx, r, r.lookups, func(v find.View) (Mark, error) { return Mark(endOf(v, now).String()), nil })
}

// endOf returns the progress of a watch that has passed every row, and knows of every change.
func endOf(v find.View, now time.Time) mark.Progress {
	last := v.Landmark(v.LastRowID())
	p := mark.At(last.ID, last.GUID, v.NewestDate(chatdb.Nanoseconds(now.Add(clocksDiffer))))
	for _, row := range v.ChangedArrivals(nil, p.Newest-int64(editable), p.Newest) {
		p.Edits = p.Edits.With(row.Edit())
	}
	return p
}

// resume returns p, ready for whatever has become of the row that it passed last.
func resume(v find.View, p mark.Progress, byDate bool) (_ mark.Progress, restored bool) {
	restored = v.Renumbered(p)
	for _, told := range p.Told {
		if restored && hasGone(v, told) { // it may be back under another GUID, so only its date can tell
			p.Floor = max(p.Floor, told.Date)
		}
	}
	if id := v.RowID(p.GUID); id != 0 && id != p.ID && !p.ByDate && !p.Remembers(mark.Row{GUID: p.GUID}) {
		// Or it would come again, under its new id and maybe a new date.
		p = p.Tell(mark.Row{GUID: p.GUID, Date: p.LatestTold()})
	}
	if restored {
		p = p.Restored(v.Landmark(v.LastRowID()), byDate)
	}
	return p, restored
}
