package outbox

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/sqlite"
)

// A sweeper rechecks entries for one call of Follow. An entry is open until it is
// final, or has had a recheck at a week or older.
type sweeper struct {
	box      *Outbox
	pacer    pacer
	prompter prompter
	searched map[int64]bool // by seq: the entries that have all the rows that they will ever get
}

// sweepIfDue rechecks the entries that are due, given the start of the newest
// that is open. It reports whether there were any.
func (s *sweeper) sweepIfDue(ctx context.Context, newestOpen time.Time) (swept bool, err error) {
	now := s.box.clock().Now().Round(0) // the wall clock also counts the time that a Mac has slept
	age := s.pacer.due(now)
	paced := now.Sub(newestOpen) < age
	prompted := now.Sub(newestOpen) < day && s.prompter.due(ctx, s.box.checker.History, now)
	if !paced && !prompted {
		return false, nil
	}
	if prompted {
		age = max(age, day)
	}
	recent, err := s.sweep(ctx, now.Add(-age))
	if prompted {
		s.prompter.done(now, recent, err == nil)
	}
	if !paced {
		return true, nil // trouble that lasts would otherwise be reported in every round
	}
	return true, err
}

// sweep rechecks the open entries that began after since, and counts those of the
// last day. It goes on after an entry's error, and returns the first.
func (s *sweeper) sweep(ctx context.Context, since time.Time) (recent int, firstErr error) {
	seqs, firstErr := read(ctx, s.box, func(t tables) ([]int64, error) {
		rows, err := t.conn.QueryContext(ctx, selectOpenSince, nanos(since))
		return sqlite.Collect(rows, err, sqlite.One[int64])
	})
	for batch := range slices.Chunk(seqs, pageSize) {
		page, err := s.box.readPage(ctx, selectAmong, jsonArray(batch))
		if err != nil {
			return recent, err
		}
		var finished []int64
		for _, slot := range page {
			age, err := s.box.clock().Now().Sub(slot.started), slot.damage
			if err == nil {
				err = s.refresh(ctx, slot.record)
			}
			if age < day {
				recent++
			} else if age >= week && (err == nil || slot.damage != nil) {
				finished = append(finished, slot.seq)
			}
			if !errors.Is(err, errStale) {
				firstErr = cmp.Or(firstErr, err)
			}
		}
		firstErr = cmp.Or(firstErr, s.close(ctx, finished))
	}
	return recent, firstErr
}

// close takes entries that have had their last recheck out of later sweeps.
func (s *sweeper) close(ctx context.Context, seqs []int64) error {
	if len(seqs) == 0 || s.box.store.ReadOnly() {
		return nil
	}
	for _, seq := range seqs {
		delete(s.searched, seq)
	}
	return s.box.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if err := s.box.checkWritable(ctx, tables{tx}); err != nil {
			return err
		}
		return tables{tx}.exec(ctx, closeEntries, jsonArray(seqs))
	})
}

// refresh is a recheck that stores no doubt. If the history cannot be read, that
// is an error. And of an attempt that may be under way it stores only a success.
func (s *sweeper) refresh(ctx context.Context, e record) error {
	now := s.box.clock().Now()
	if e.final() || s.expectsNoRow(e) && s.knownRowsStand(ctx, e) {
		return nil
	}
	found, checked := look(ctx, s.box.checker, e)
	switch readErr := checked.HistoryErr; {
	case ctx.Err() != nil:
		return ctx.Err()
	case readErr != nil && !errors.Is(readErr, confirm.ErrAmbiguousRecipient):
		return foreignError{"the history could not be read, so entries may be out of date", readErr}
	case e.hasStored(found), e.underWay(now) && !isSuccess(checked.Status):
	default:
		var err error
		if e, err = s.box.save(ctx, e, found, source{early: e.underWay(now)}); err != nil {
			return err
		}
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
	found, checked := look(ctx, &checker, e)
	return checked.HistoryErr == nil && ctx.Err() == nil && e.hasStored(found)
}

type knownRowsOnly struct{ confirm.History }

func (h knownRowsOnly) Outgoing(ctx context.Context, q confirm.Query) ([]confirm.Row, error) {
	q.Until = q.From
	return h.History.Outgoing(ctx, q)
}
