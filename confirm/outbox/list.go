package outbox

import (
	"context"
	"iter"
)

// List yields the entries that f selects, newest attempt first, as they are
// stored. It reads no history. It holds no lock while the caller works, so the
// caller may send, recheck or forget. The filter uses an index, except for Since
// and Until.
//
// A damaged entry is yielded as an error, and the list goes on. Any other error
// ends it. An invalid filter is [receipt.ErrInvalid].
func (o *Outbox) List(ctx context.Context, f Filter) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		sel, err := f.parse()
		if err != nil {
			yield(Entry{}, explain(err))
			return
		}
		for s, err := range o.selected(ctx, sel) {
			var entry Entry
			if err == nil {
				entry, err = s.entryOrDamage()
			}
			if !yield(entry, explain(err)) {
				return
			}
		}
	}
}

// selected yields the slots of a selection, newest first. An error ends it.
func (o *Outbox) selected(ctx context.Context, sel selection) iter.Seq2[slot, error] {
	return func(yield func(slot, error) bool) {
		for below := int64(noSeq); ; {
			query, args := selectPage(sel, below)
			page, err := o.readPage(ctx, query, args...)
			if err != nil {
				yield(slot{}, err)
				return
			}
			for _, s := range page {
				below = s.seq
				if (s.damage != nil || sel.hasRecipientOf(s.record)) && !yield(s, nil) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
		}
	}
}
