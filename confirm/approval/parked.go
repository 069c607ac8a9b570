package approval

import (
	"cmp"
	"context"
	"slices"
	"time"
)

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

// park stores r and shows its card.
func (b *Broker) park(ctx context.Context, r request) (*parked, error) {
	var card Card
	b.unlocked(func() { card = newCard(r.action, b.options) }) // calls the host's AppName
	if err := b.checkNew(ctx, r); err != nil {
		return nil, err
	}
	now := b.now()
	card.ID, card.Chat, card.CallID, card.Expires = randomID(), r.chat, r.id, now.Add(cardLife)
	if err := b.ledger.commit(insertCall(r, Prepared, now), insertCard(card, now)); err != nil {
		return nil, err
	}
	b.cards++
	p := &parked{request: r, card: card, order: b.cards, ended: make(chan struct{})}
	p.expiry = time.AfterFunc(cardLife, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.expire(p)
	})
	b.parked[card.ID] = p
	b.announce(card)
	return p, nil
}

// parkedCalls returns the parked calls that match, oldest first.
func (b *Broker) parkedCalls(match func(*parked) bool) []*parked {
	var calls []*parked
	for _, p := range b.parked {
		if match(p) {
			calls = append(calls, p)
		}
	}
	slices.SortFunc(calls, func(p, q *parked) int { return cmp.Compare(p.order, q.order) })
	return calls
}

// expire spares only a call that was both allowed and taken in time.
func (b *Broker) expire(p *parked) {
	why := &Error{Code: ErrApprovalDenied, Decision: Expired}
	if p.waiter == nil {
		b.discard(p, why)
	} else if p.pending() {
		b.force(why, p)
	}
}

// discard ends a call that no Do has taken, so that none can.
func (b *Broker) discard(p *parked, why *Error) {
	b.force(why, p)
	b.forget(p)
}

func (b *Broker) forget(p *parked) {
	p.expiry.Stop()
	delete(b.parked, p.card.ID)
}
