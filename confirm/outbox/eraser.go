package outbox

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/receiptlink"
	"github.com/sendproof/sendproof/internal/ticket"
)

// An eraser is the state of one call of Forget.
type eraser struct {
	box *Outbox
	selection

	chosen    []choice
	keptUntil time.Time // when the last of the kept entries can go; zero if none was kept
	damage    error     // of an entry that was selected, and cannot be forgotten
}

// A choice is an entry to erase, at the revision at which it did not guard.
type choice struct{ seq, revision int64 }

func (e *eraser) guarding() error {
	if e.keptUntil.IsZero() {
		return nil
	}
	roundedUp := e.keptUntil.Add(time.Second - 1).UTC().Format(time.RFC3339)
	return fmt.Errorf("%w until %s: forget them again then", ErrGuarding, roundedUp)
}

// keeps reports whether a record is still needed, and notes until when.
func (e *eraser) keeps(r record) bool {
	now, until := e.box.clock().Now(), e.box.guardsUntil(r)
	if r.underWay(now) {
		until = later(until, r.ticket.Started.Add(ticket.Late))
	}
	if !now.Before(until) {
		return false
	}
	e.keptUntil = later(e.keptUntil, until)
	return true
}

func later(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

// choose finds the entries to erase.
func (e *eraser) choose(ctx context.Context) error {
	var people []recipient
	for s, err := range e.box.selected(ctx, e.selection) {
		if err != nil {
			return err
		}
		if s.damage != nil || s.forgotten {
			e.damage = cmp.Or(e.damage, s.damage)
			continue
		}
		if to := s.recipient(); e.To != "" && !slices.Contains(people, to) {
			if slices.ContainsFunc(people, func(other recipient) bool { return !to.mayBe(other) }) {
				return fmt.Errorf("nothing was forgotten: %w", confirm.ErrAmbiguousRecipient)
			}
			people = append(people, to)
		}
		if err := e.consider(ctx, s.record); err != nil {
			return err
		}
	}
	if e.To == "" {
		return nil
	}
	return e.chooseByAlias(ctx)
}

// chooseByAlias finds the entries to other addresses that hold To as an alias.
func (e *eraser) chooseByAlias(ctx context.Context) error {
	for s, err := range e.box.selected(ctx, selection{Filter: e.Filter, aliased: true}) {
		if err == nil && s.damage == nil && !e.hasRecipientOf(s.record) && slices.ContainsFunc(s.aliases, e.isTo) {
			err = e.consider(ctx, s.record)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *eraser) isTo(address string) bool { return e.recipient.mayBe(recipientOf(address, "")) }

// consider chooses a record, unless the history shows that it guards. What the
// history shows is not stored, so that forgetting changes no result.
func (e *eraser) consider(ctx context.Context, r record) error {
	if e.box.mayGuardIfRechecked(r, e.box.clock().Now()) {
		found, checked := look(ctx, e.box.checker, r)
		own, err := read(ctx, e.box, func(t tables) (*ticket.Contents, error) { return t.withOwnRows(ctx, r, found) })
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		if checked.HistoryErr == nil {
			r = r.withTicket(own)
		}
	}
	if !e.keeps(r) {
		e.chosen = append(e.chosen, choice{r.seq, r.revision})
	}
	return nil
}

// erase forgets some chosen entries in one transaction, and counts them.
func (e *eraser) erase(ctx context.Context, chosen []choice) (erased int, err error) {
	err = e.box.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		t := tables{tx}
		if err := e.box.checkWritable(ctx, t); err != nil {
			return err
		}
		for _, c := range chosen {
			r, err := t.bySeq(ctx, c.seq)
			switch {
			case errors.Is(err, errStale), err == nil && (r.forgotten || r.revision != c.revision && e.keeps(r)):
				continue
			case err != nil:
				return err
			case e.hasRecipientOf(r):
				erased++
				err = e.forget(ctx, tx, r)
			default:
				err = t.exec(ctx, updateAliases, aliasesColumn(slices.DeleteFunc(r.aliases, e.isTo)), r.seq)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return erased, nil
}

func (e *eraser) forget(ctx context.Context, tx *sql.Tx, r record) error {
	lastResult, err := r.result.MarshalJSON()
	if err != nil {
		return err
	}
	t := tables{tx}
	if err := t.exec(ctx, forgetEntry, string(lastResult), r.seq); err != nil {
		return err
	}
	if err := t.exec(ctx, deletePieces, r.seq); err != nil {
		return err
	}
	return receiptlink.To(e.box.store).ReplaceHash(ctx, tx, r.id, method, forgottenHash)
}
