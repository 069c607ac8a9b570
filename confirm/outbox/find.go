package outbox

import (
	"context"
	"fmt"
	"slices"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/ticket"
	"github.com/sendproof/sendproof/receipt"
)

var errNoSuchMessage = fmt.Errorf("outbox: %w: no entry has that message to that recipient", receipt.ErrAbsent)

// Find is [Outbox.Recheck] for a caller that never got the ID. It returns the latest
// entry, of any age and in any chat, that has m's exact text and each of its files.
// Files go by their names, and recipients as for a [RepeatError].
//
// It does not find an entry that is forgotten, or that provably sent nothing. If there is
// no other, the error is [receipt.ErrAbsent]. A damaged entry is [receipt.ErrUnreadable].
func (o *Outbox) Find(ctx context.Context, m confirm.Message) (Entry, error) {
	pieces, err := piecesOf(m)
	if err != nil {
		return Entry{}, err
	}
	var latest *record
	for _, name := range namesOf(m.To, m.Group, o.aliasesOf(ctx, m)) {
		for s, err := range o.selected(ctx, selection{recipient: name}) {
			if err == nil {
				err = s.damage
			}
			if err != nil {
				return Entry{}, explain(err)
			}
			if s.hasAll(pieces) && (latest == nil || s.seq > latest.seq) {
				latest = &s.record
			}
		}
	}
	if latest == nil {
		return Entry{}, errNoSuchMessage
	}
	return o.Recheck(ctx, latest.chat, latest.id)
}

func (e record) hasAll(pieces []ticket.Piece) bool {
	return !slices.ContainsFunc(pieces, func(p ticket.Piece) bool { return !p.IsHalf() && !slices.Contains(e.ticket.Pieces, p) })
}
