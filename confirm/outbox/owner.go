package outbox

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/sendproof/sendproof/internal/ticket"
)

// The history does not say which send a row came from, so two entries for the
// same words can both see it. It belongs to the one that has stored it, or else
// to the latest that it counts for.

// rowName identifies a row of the history. Its id does not outlast a restore,
// and serves only for a History without GUIDs.
func rowName(r ticket.Row) string {
	if r.GUID == "" {
		return fmt.Sprint("#", r.ID)
	}
	return r.GUID
}

// newRows returns the rows that a check of e has found. A check only appends.
func (e record) newRows(found *ticket.Contents) []ticket.Row {
	return found.Rows[min(len(e.ticket.Rows), len(found.Rows)):]
}

// dropForeignRows takes the rows that belong to other entries out of what a
// check of e has found. If it fails, found is as it was.
func (e record) dropForeignRows(ctx context.Context, tx *sql.Tx, found *ticket.Contents) error {
	rows := e.newRows(found)
	own := slices.Clone(found.Rows[:len(found.Rows)-len(rows)])
	for _, r := range rows {
		foreign, err := e.isForeign(ctx, tx, r)
		if err != nil {
			return err
		}
		if !foreign {
			own = append(own, r)
		}
	}
	found.Rows = own
	found.Decide() // what is left may no longer be ambiguous
	return nil
}

func (e record) isForeign(ctx context.Context, tx *sql.Tx, r ticket.Row) (foreign bool, err error) {
	err = tx.QueryRowContext(ctx, "SELECT count(*) FROM sendproof_outbox_rows WHERE name = ? AND entry != ?", rowName(r), e.seq).Scan(&foreign)
	if foreign || err != nil {
		return foreign, err
	}
	for _, piece := range r.Pieces {
		later, err := latestAlike(ctx, tx, e.ticket, e.ticket.Pieces[piece], e.seq, func(later record) bool {
			return later.ticket.Admits(r.ID, r.Date)
		})
		if later != nil || err != nil {
			return later != nil, err
		}
	}
	return false, nil
}

// withoutNewRows is for when their owner cannot be told: what they show must
// not be claimed, and nor must their absence.
func (e record) withoutNewRows(found *ticket.Contents) {
	if n := len(e.newRows(found)); n > 0 {
		found.Rows, found.Stopped = found.Rows[:len(found.Rows)-n], true
	}
}
