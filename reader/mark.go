package reader

import (
	"context"
	"log/slog"

	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/mark"
)

// A Mark is a place in the history, from which [Reader.Watch] or [Reader.Replies] can
// go on. A host may store it. It holds row ids, dates, a message's GUID and short
// hashes, and no text or address. It is mostly under 300 bytes, and never over 4 KiB.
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
func (r *Reader) Mark(ctx context.Context) (Mark, error) {
	return read(ctx, r, r.lookups, func(v find.View) (Mark, error) { return Mark(endOf(v).String()), nil })
}

// endOf returns the progress of a watch that has passed every row, and knows of every change.
func endOf(v find.View) mark.Progress {
	last := v.Landmark(v.LastRowID())
	p := mark.At(last.ID, last.GUID, v.NewestDate())
	for _, row := range v.ChangedArrivals(nil, p.Newest-int64(editable), p.Newest) {
		p.Edits = p.Edits.With(editOf(v, row))
	}
	return p
}

// resume returns p, ready for whatever has become of the row that it passed last.
func resume(v find.View, p mark.Progress, byDate bool) (_ mark.Progress, restored bool) {
	if id := v.RowID(p.GUID); id != 0 && id != p.ID && !p.ByDate && !p.Remembers(mark.Row{GUID: p.GUID}) {
		p = p.Tell(mark.Row{GUID: p.GUID, Date: p.Floor}) // or it would come again, under its new id and maybe a new date
	}
	if restored = v.Renumbered(p); restored {
		p = p.Restored(v.Landmark(v.LastRowID()), byDate)
	}
	return p, restored
}
