package outbox

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/ticket"
)

// A record is an entry as it is stored. Its result is that of its ticket.
type record struct {
	seq      int64
	chat, id string
	revision int64     // how many results have been stored
	settled  time.Time // when it stopped being unconfirmed; zero while it is
	ticket   *ticket.Contents
	encoded  string // the ticket as it was read
}

func seal(t *ticket.Contents) confirm.Ticket { return confirm.Ticket(ticket.Seal(t)) }
func open(t confirm.Ticket) *ticket.Contents { return ticket.Open(ticket.Sealed(t)) }

func (e record) result() confirm.Result { return seal(e.ticket).Result() }

// unsent reports that the attempt provably sent nothing.
func (e record) unsent() bool { return e.ticket.Unsent != "" }

func (e record) entry(r confirm.Result) Entry {
	return Entry{Chat: e.chat, ID: e.id, To: e.ticket.To, Group: e.ticket.Group, Started: e.ticket.Started, Result: r}
}

const selectRecords = `
	SELECT e.seq, (SELECT CAST(r.chat AS TEXT) FROM sendproof_receipts r WHERE r.id = e.id AND r.caller = e.caller),
		e.id, e.revision, e.settled, e.ticket
	FROM sendproof_outbox e `

func scanRecord(rows *sql.Rows) (e record, err error) {
	var settled sql.Null[int64]
	if rows.Scan(&e.seq, &e.chat, &e.id, &e.revision, &settled, &e.encoded) != nil {
		// Scan's own error would quote the value.
		return e, cmp.Or(rows.Err(), damaged(errors.New("it has a value of the wrong type, or no receipt")))
	}
	if settled.Valid {
		e.settled = time.Unix(0, settled.V)
	}
	if e.ticket, err = ticket.Decode([]byte(e.encoded)); err != nil {
		return e, damaged(err)
	}
	if e.unsent() && (e.revision < 1 || !settled.Valid) {
		return e, damaged(errors.New("it claims that nothing was sent, but has no result"))
	}
	return e, nil
}

// first returns the first record that a clause selects and wanted accepts, or nil.
func first(ctx context.Context, q sqlite.Querier, wanted func(record) bool, clause string, args ...any) (*record, error) {
	rows, err := q.QueryContext(ctx, selectRecords+clause, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		e, err := scanRecord(rows)
		if err != nil {
			return nil, err
		}
		if wanted == nil || wanted(e) {
			return &e, nil
		}
	}
	return nil, rows.Err()
}

// load returns the record of an ID, or errNoEntry if the ID has never been sent.
func load(ctx context.Context, q sqlite.Querier, id string) (record, error) {
	// The receipt is looked for first, since it is committed with the entry:
	// the other order could miss the one and then find the other.
	var hasReceipt bool
	err := q.QueryRowContext(ctx, "SELECT count(*) > 0 FROM sendproof_receipts WHERE id = ? AND method = ?", id, method).Scan(&hasReceipt)
	if err != nil {
		return record{}, err
	}
	switch e, err := first(ctx, q, nil, "WHERE e.id = ?", id); {
	case err != nil:
		return record{}, err
	case e != nil:
		return *e, nil
	case hasReceipt:
		return record{}, damaged(errors.New("only its receipt is left"))
	}
	return record{}, errNoEntry
}
