package outbox

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/receiptlink"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/ticket"
)

// Forget erases the recipient and the digests of the entries that f selects, and
// the hash of the message in their receipts. It returns how many it erased, also
// with an error. It skips an entry that still guards against a repeat, or whose
// attempt may be under way: forget that one later.
//
// A forgotten entry keeps its ID and its last result. A retry under that ID sends
// nothing and gets that result, whatever the message. The entry is not pending,
// and is never rechecked.
//
// If an entry shares its words with another that is still open, Forget reads the
// history, so that the other cannot later be confirmed by this one's row. If
// that read fails, it erases nothing.
//
// An empty filter is [receipt.ErrInvalid]. A To that matches two different
// numbers is [confirm.ErrAmbiguousRecipient], and erases nothing.
//
// In a store from [receipt.Open], Forget then rewrites the file, so that no old
// copy is left in it. If another connection prevents that, the error says so:
// call Forget again. The package's README says what remains.
func (o *Outbox) Forget(ctx context.Context, f Filter) (int, error) {
	n, err := o.forget(ctx, f)
	return n, explain(err)
}

func (o *Outbox) forget(ctx context.Context, f Filter) (erased int, err error) {
	if f.selectsAll() {
		return 0, invalid("the filter is empty: set a field, such as Until to the present time for all entries")
	}
	if o.store.ReadOnly() {
		return 0, errReadOnly
	}
	c, err := o.chooseToForget(ctx, f)
	if err != nil {
		return 0, err
	}
	// Short transactions let sends go on meanwhile.
	for batch := range slices.Chunk(c.seqs, pageSize) {
		n, err := o.erase(ctx, batch, c.rows)
		if erased += n; err != nil {
			return erased, err
		}
	}
	return erased, errors.Join(o.scrub(ctx), c.damage)
}

// A choice is the entries that a call of Forget is about.
type choice struct {
	seqs   []int64
	rows   map[int64][]ticket.Row // by seq: the rows that an entry keeps others from having
	damage error                  // of an entry that was selected, and cannot be forgotten
}

func (o *Outbox) chooseToForget(ctx context.Context, f Filter) (c choice, err error) {
	var people []recipient
	rechecked := seqSet{}
	c.rows = map[int64][]ticket.Row{}
	for s, err := range o.selected(ctx, f) {
		if err != nil {
			return choice{}, err
		}
		if s.damage != nil || s.forgotten {
			c.damage = cmp.Or(c.damage, s.damage)
			continue
		}
		if to := s.recipient(); f.To != "" && !slices.Contains(people, to) {
			if slices.ContainsFunc(people, func(other recipient) bool { return !to.mayBe(other) }) {
				return choice{}, fmt.Errorf("nothing was forgotten: %w", confirm.ErrAmbiguousRecipient)
			}
			people = append(people, to)
		}
		if o.mayGuardAgain(s.record, o.clock().Now()) {
			if _, err := o.recheck(ctx, s.record); err != nil && !errors.Is(err, errStale) {
				return choice{}, err
			}
		}
		if c.rows[s.seq], err = o.rowsKeptFromRivals(ctx, s.record, rechecked); err != nil {
			return choice{}, fmt.Errorf("nothing was forgotten: %w", err)
		}
		c.seqs = append(c.seqs, s.seq)
	}
	return c, nil
}

// erase forgets those of some entries that may be forgotten now.
func (o *Outbox) erase(ctx context.Context, seqs []int64, rows map[int64][]ticket.Row) (erased int, err error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	err = o.write(context.WithoutCancel(ctx), func(ctx context.Context, tx *sql.Tx) error {
		t := tables{tx}
		if err := o.checkWritable(ctx, t); err != nil {
			return err
		}
		now := o.clock().Now()
		for _, seq := range seqs {
			e, err := t.bySeq(ctx, seq)
			if errors.Is(err, errStale) || err == nil && (e.forgotten || e.underWay(now) || o.guards(e, now)) {
				continue
			}
			if err == nil {
				err = cmp.Or(t.forget(ctx, e, rows[seq]), receiptlink.To(o.store).ReplaceHash(ctx, tx, e.id, method, forgottenHash))
			}
			if err != nil {
				return err
			}
			erased++
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return erased, nil
}

func (t tables) forget(ctx context.Context, e record, kept []ticket.Row) error {
	lastResult, err := e.result.MarshalJSON()
	if err != nil {
		return err
	}
	for _, r := range kept { // one that has an owner stays with it
		if err := t.exec(ctx, insertRow, e.seq, r.Name()); err != nil {
			return err
		}
	}
	if err := t.exec(ctx, forgetEntry, string(lastResult), e.seq); err != nil {
		return err
	}
	return t.exec(ctx, deletePieces, e.seq)
}

// scrub leaves a host's own database alone: only the host knows what it can bear.
func (o *Outbox) scrub(ctx context.Context) error {
	if !o.db.Own {
		return nil
	}
	switch err := o.db.Scrub(ctx); {
	case errors.Is(err, sqlite.ErrLogInUse):
		return fmt.Errorf("the entries are forgotten, but %w, so it holds old copies: call Forget again when that reader has ended", err)
	case err != nil:
		return fmt.Errorf("the entries are forgotten, but the file may hold old copies until Forget is called again: %w", err)
	}
	return nil
}
