package outbox

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/sendproof/sendproof/confirm"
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

// rowsKeptFromRivals returns the rows that e matches and has not saved, if another
// entry that is still open may match them too. Rules 2 and 3 need e's digests, so
// before those are erased e must own these rows. The rivals first save theirs.
func (o *Outbox) rowsKeptFromRivals(ctx context.Context, e record, rechecked seqSet) ([]ticket.Row, error) {
	if len(e.ticket.Undecided()) == 0 {
		return nil, nil
	}
	names := []recipient{e.recipient()}
	if e.ticket.Group != "" {
		names, _ = o.namesOf(ctx, e.ticket) // an unreadable history does not stop every group from being forgotten
	}
	rivals, err := read(ctx, o, func(t tables) ([]record, error) { return t.openRivals(ctx, e, names) })
	if err != nil || len(rivals) == 0 {
		return nil, err
	}
	for _, rival := range rivals {
		if rechecked[rival.seq] {
			continue
		}
		rechecked[rival.seq] = true
		if _, err := o.recheck(ctx, rival); err != nil && !errors.Is(err, errStale) {
			return nil, err
		}
	}
	r := o.checker.Recheck(ctx, e.result.Ticket)
	if err := cmp.Or(r.HistoryErr, ctx.Err()); err != nil && !errors.Is(err, confirm.ErrAmbiguousRecipient) {
		return nil, foreignError{"the history is needed to keep two entries with the same words apart", err}
	}
	return openTicket(r.Ticket).NewRows(e.ticket), nil
}

// openRivals returns the entries that share a piece with e, began near it in time
// and lack a row.
func (t tables) openRivals(ctx context.Context, e record, names []recipient) (rivals []record, err error) {
	const near = ticket.Late + time.Minute
	from, until := nanos(e.ticket.Started.Add(-near)), nanos(e.ticket.Started.Add(near))
	for _, p := range e.ticket.Pieces {
		for _, name := range names {
			page, err := t.page(ctx, selectRivals, name.pieceKey(p), from, until, e.seq, true)
			if err != nil {
				return nil, err
			}
			for _, s := range page {
				if s.damage == nil && !s.hasStatusForGood() && len(s.ticket.Undecided()) > 0 {
					rivals = append(rivals, s.record)
				}
			}
		}
	}
	return rivals, nil
}
