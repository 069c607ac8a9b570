package outbox

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/ticket"
)

// paces says how often the entries under each age are rechecked.
var paces = [...]struct{ age, every time.Duration }{
	{time.Minute, followRound},
	{15 * time.Minute, 30 * time.Second},
	{2 * time.Hour, 5 * time.Minute},
	{day, 30 * time.Minute},
	{week, time.Hour},
}

type seqSet map[int64]bool

// A sweeper rechecks entries for one call of Follow.
type sweeper struct {
	box      *Outbox
	swept    [len(paces)]time.Time // when the entries under each age were last rechecked
	searched seqSet                // entries that have all the rows that they will ever get
}

// due returns the start after which entries are to be rechecked now.
func (s *sweeper) due(now time.Time) (since time.Time) {
	now = now.Round(0) // the wall clock also counts the time that a Mac has slept
	since = now
	for i, pace := range paces {
		if now.Sub(s.swept[i]).Abs() >= pace.every { // the clock may have been set back
			s.swept[i], since = now, now.Add(-pace.age)
		}
	}
	return since
}

// sweep rechecks the entries that began after since and are not final. It goes
// on after an entry's error, and returns the first.
func (s *sweeper) sweep(ctx context.Context, since time.Time) error {
	seqs, firstErr := read(ctx, s.box, func(t tables) ([]int64, error) {
		rows, err := t.conn.QueryContext(ctx, selectOpenSince, nanos(since))
		return sqlite.Collect(rows, err, sqlite.One[int64])
	})
	for batch := range slices.Chunk(seqs, pageSize) {
		page, err := s.box.readPage(ctx, selectAmong, jsonArray(batch))
		if err != nil {
			return err
		}
		for _, slot := range page {
			err := slot.damage
			if err == nil {
				err = s.refresh(ctx, slot.record)
			}
			if !errors.Is(err, errStale) {
				firstErr = cmp.Or(firstErr, err)
			}
		}
	}
	return firstErr
}

// refresh is a recheck that also looks for the receipts of a delivered entry, and
// to which a history that cannot be read is an error.
func (s *sweeper) refresh(ctx context.Context, e record) error {
	now := s.box.clock().Now()
	if e.final() || e.underWay(now) || s.expectsNoRow(e) && s.knownRowsStand(ctx, e) {
		return nil
	}
	found, readErr := look(ctx, s.box.checker, e)
	if found.Stopped {
		return nil
	}
	if !e.hasStored(found) {
		var err error
		if e, err = s.box.save(ctx, e, found, source{}); err != nil {
			return err
		}
	}
	if readErr != nil && !errors.Is(readErr, confirm.ErrAmbiguousRecipient) {
		return foreignError{"the history could not be read, so entries may be out of date", readErr}
	}
	if e.age(now) > rowsCanCome && e.result.Reason != confirm.NoMatchingRow && !s.expectsNoRow(e) {
		s.searched[e.seq] = true
	}
	return nil
}

// expectsNoRow reports that no further row can count for e, unless one of its
// rows changes.
func (s *sweeper) expectsNoRow(e record) bool {
	return len(e.ticket.Undecided()) == 0 || s.searched[e.seq]
}

// knownRowsStand reports that e's rows are as stored. That is a much cheaper read
// than a search of all that went to the recipient in e's 10 minutes.
func (s *sweeper) knownRowsStand(ctx context.Context, e record) bool {
	checker := *s.box.checker
	checker.History = knownRowsOnly{checker.History}
	found, readErr := look(ctx, &checker, e)
	return readErr == nil && e.hasStored(found)
}

type knownRowsOnly struct{ confirm.History }

func (h knownRowsOnly) Outgoing(ctx context.Context, q confirm.Query) ([]confirm.Row, error) {
	q.Until = q.From
	return h.History.Outgoing(ctx, q)
}

// look reads the history once, and returns e's ticket with what it may take from
// that read. The ticket can be used whatever the error.
func look(ctx context.Context, c *confirm.Checker, e record) (*ticket.Contents, error) {
	r := c.Recheck(ctx, e.result.Ticket)
	if e.delivered() {
		return e.ticket.WithReceiptsOf(openTicket(r.Ticket)), r.HistoryErr
	}
	return openTicket(r.Ticket), r.HistoryErr
}
