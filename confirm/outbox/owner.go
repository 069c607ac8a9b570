package outbox

import (
	"context"
	"errors"
	"time"

	"github.com/sendproof/sendproof/internal/ticket"
)

// The history does not say which send a row came from, so several entries can
// see one row. These rules decide, in order:
//
//  1. A row stays with the entry that saved it first.
//  2. An unsaved row that could be the late half of one entry's split text, or
//     part of another message, goes to neither. See [ticket.Contents.Contests].
//  3. Any other unsaved row goes to the newest entry that it matches.

// rivalNames returns the names under which other entries can see the new rows of
// a check. A group's rows show under all its ids, and a person's under one address.
func (o *Outbox) rivalNames(ctx context.Context, e record, found *ticket.Contents) ([]recipient, error) {
	if e.ticket.Group == "" || len(found.NewRows(e.ticket)) == 0 {
		return []recipient{e.recipient()}, nil
	}
	ctx, cancel := outlive(ctx)
	defer cancel()
	names, err := o.namesOf(ctx, e.ticket)
	if err != nil {
		return nil, foreignError{"the history could not tell the group's other ids", err}
	}
	return names, nil
}

// withOwnRows returns what a check of e has found, without others' rows.
func (t tables) withOwnRows(ctx context.Context, e record, names []recipient, found *ticket.Contents) (*ticket.Contents, error) {
	var foreign []ticket.Row
	for _, r := range found.NewRows(e.ticket) {
		isForeign, err := t.isForeign(ctx, e, names, r)
		if err != nil {
			return nil, err
		}
		if isForeign {
			foreign = append(foreign, r)
		}
	}
	return found.WithoutRows(foreign), nil
}

func (t tables) isForeign(ctx context.Context, e record, names []recipient, r ticket.Row) (bool, error) {
	if saved, err := t.ask(ctx, selectHasOwner, r.Name(), e.seq); saved || err != nil {
		return saved, err
	}
	for _, i := range r.Pieces {
		for _, name := range names {
			if has, err := t.hasRival(ctx, e, name, e.ticket.Pieces[i], r); has || err != nil {
				return has, err
			}
		}
	}
	return false, nil
}

// hasRival reports whether an entry to name keeps e from having a row with piece p.
func (t tables) hasRival(ctx context.Context, e record, name recipient, p ticket.Piece, r ticket.Row) (bool, error) {
	// This span only spares reading every entry with these words: Admits decides.
	from, until := r.Date.Add(-ticket.Late-time.Minute), r.Date.Add(time.Minute)
	_, err := t.findRecord(ctx, func(rival record) bool {
		return !rival.unsent() && name.mayBe(rival.recipient()) && rival.ticket.Admits(r.ID, r.Date) &&
			(compareSeq(rival, e) > 0 || rival.ticket.Contests(e.ticket, p))
	}, selectRivals, name.pieceKey(p), nanos(from), nanos(until), e.seq, p.Kind == ticket.Link)
	if errors.Is(err, errNoRecord) {
		return false, nil
	}
	return err == nil, err
}
