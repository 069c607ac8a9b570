package approval

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// maxPending bounds the memory that a model can take up by asking.
const maxPending = 1024

// A parked is a call from the making of its card until a Do is done waiting for
// it, or until it expires untaken. It lives only in memory, which is why no card
// works after a restart.
type parked struct {
	request
	card    Card
	order   int
	expiry  *time.Timer
	ended   chan struct{}   // closed when the card ends
	waiter  context.Context // of the Do that took the call, if one has
	refusal *Error          // set once it is certain that the call will never run
}

func (p *parked) pending() bool { return p.card.Decision == "" }

// parkLocked stores r and shows its card.
func (b *Broker) parkLocked(ctx context.Context, r request) (*parked, error) {
	var card Card
	b.whileUnlocked(func() { card = newCard(r.action, b.options) }) // calls the host's AppName
	if err := b.checkNewLocked(ctx, r); err != nil {
		return nil, err
	}
	if err := b.checkRoomLocked(); err != nil {
		return nil, err
	}
	now := b.now()
	card.ID, card.Chat, card.CallID, card.Expires = randomID(), r.chat, r.id, now.Add(cardLife)
	if err := b.ledger.commit(insertCall(r, Prepared, now), insertCard(card, now)); err != nil {
		return nil, err
	}
	b.cards++
	b.pending++
	p := &parked{request: r, card: card, order: b.cards, ended: make(chan struct{})}
	p.expiry = time.AfterFunc(cardLife, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.expireLocked(p)
	})
	b.parked[card.ID] = p
	b.announceLocked(card)
	return p, nil
}

// parkedUnderLocked returns the call that has this card, or nil.
func (b *Broker) parkedUnderLocked(card string) *parked {
	if len(card) > maxID {
		return nil
	}
	return b.parked[card]
}

// parkedCallsLocked returns the parked calls that match, oldest first.
func (b *Broker) parkedCallsLocked(match func(*parked) bool) []*parked {
	var calls []*parked
	for _, p := range b.parked {
		if match(p) {
			calls = append(calls, p)
		}
	}
	slices.SortFunc(calls, func(p, q *parked) int { return cmp.Compare(p.order, q.order) })
	return calls
}

// expireLocked spares only a call that was both allowed and taken in time.
func (b *Broker) expireLocked(p *parked) {
	why := &Error{Code: ErrApprovalDenied, Decision: Expired}
	if p.waiter == nil {
		b.discardLocked(p, why)
	} else if p.pending() {
		b.refuseNowLocked(why, p)
	}
}

// discardLocked ends a call that no Do has taken, so that none can.
func (b *Broker) discardLocked(p *parked, why *Error) {
	b.refuseNowLocked(why, p)
	b.forgetLocked(p)
}

func (b *Broker) forgetLocked(p *parked) {
	p.expiry.Stop()
	delete(b.parked, p.card.ID)
}
