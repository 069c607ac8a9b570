package outbox

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/ticket"
)

// The history does not say which send a row came from, so several entries can
// match one row. A row stays with the entry that saved it first. Until then, it
// is for the newest entry that it counts for: that entry, when it was admitted,
// has fenced the earlier ones off from such rows.

// rowsCanCome is for how long after its start an entry can get a new row. A row
// may be tied to its chat a while after it is dated.
const rowsCanCome = ticket.Late + time.Minute

// A fence keeps an entry from taking a row that carries one of its pieces, if that
// row counts for a later entry too. It has no recipient and no digest, and so it
// can outlast the forgetting or the deletion of the later entry.
type fence struct {
	piece int             // of the fenced entry, by index
	later ticket.Contents // only what Admits needs
}

func (f fence) bars(r ticket.Row) bool {
	return slices.Contains(r.Pieces, f.piece) && f.later.Admits(r.ID, r.Date)
}

// fenceOff fences an earlier entry off from the rows of each piece that it shares
// with a later one.
func (t tables) fenceOff(ctx context.Context, earlier, later record) error {
	if earlier.age(later.ticket.Started) >= rowsCanCome || !earlier.mayShareRowsWith(later) {
		return nil
	}
	for i, p := range earlier.ticket.Pieces {
		if !slices.ContainsFunc(later.ticket.Pieces, func(own ticket.Piece) bool { return own.Digest == p.Digest }) {
			continue
		}
		l := later.ticket
		if err := t.exec(ctx, insertFence, earlier.seq, later.seq, i, string(l.Basis), l.Baseline, nanos(l.Started)); err != nil {
			return err
		}
	}
	return nil
}

// mayShareRowsWith is for two entries to one recipient. A group's rows show under
// all its ids, and a person's only under the address to which they went.
func (e record) mayShareRowsWith(other record) bool {
	return e.ticket.Group != "" && other.ticket.Group != "" || e.recipient().mayBe(other.recipient())
}

// withOwnRows returns what a check of e has found, without others' rows.
func (t tables) withOwnRows(ctx context.Context, e record, found *ticket.Contents) (*ticket.Contents, error) {
	var foreign []ticket.Row
	for _, r := range found.NewRows(e.ticket) {
		isForeign, err := t.isForeign(ctx, e, r)
		if err != nil {
			return nil, err
		}
		if isForeign {
			foreign = append(foreign, r)
		}
	}
	return found.WithoutRows(foreign), nil
}

func (t tables) isForeign(ctx context.Context, e record, r ticket.Row) (bool, error) {
	if saved, err := t.ask(ctx, selectHasOwner, r.Name(), e.seq); saved || err != nil {
		return saved, err
	}
	rows, err := t.conn.QueryContext(ctx, selectFences, e.seq)
	fences, err := sqlite.Collect(rows, err, scanFence)
	return slices.ContainsFunc(fences, func(f fence) bool { return f.bars(r) }), err
}

func scanFence(rows *sql.Rows) (f fence, err error) {
	var started int64
	err = rows.Scan(&f.piece, &f.later.Basis, &f.later.Baseline, &started)
	f.later.Started = time.Unix(0, started)
	return f, err
}
