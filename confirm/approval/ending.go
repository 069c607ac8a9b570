package approval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
)

// Answer ends a pending card with one of its Choices. An empty answer is [Deny].
// [Cancelled] withdraws any pending card, even when ctx has ended.
//
// It returns [ErrNotPending] if the card has ended or expired, or its caller has
// gone. After any other error the card is still pending.
func (b *Broker) Answer(ctx context.Context, card string, d Decision) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	p := b.parked[card]
	if p == nil || !b.stillPending(p) {
		return &Error{Code: ErrNotPending}
	}
	d = cmp.Or(d, Deny)
	e := ending{at: b.now()}
	switch {
	case d == Cancelled:
		e.refuse(p, cancelled(callerGone))
	case !slices.Contains(p.card.Choices, d):
		return &Error{Code: ErrOptionNotOffered}
	case ctx.Err() != nil:
		return fmt.Errorf("approval: the answer was not taken: %w", ctx.Err())
	case d == Deny:
		e.refuse(p, &Error{Code: ErrApprovalDenied, Decision: Deny})
	case d == AllowChat:
		e.writes = append(e.writes, putGrant(b.scope(p.request), e.at.Add(b.options.GrantFor)))
		fallthrough
	default:
		e.resolve(p, d, "")
	}
	return b.settle(e)
}

// stillPending first ends p if it should have ended already. A timer stands
// still while the computer sleeps, so it goes by the wall clock.
func (b *Broker) stillPending(p *parked) bool {
	switch {
	case !p.pending():
	case p.waiter != nil && p.waiter.Err() != nil:
		b.force(cancelled(callerGone), p)
	case !b.now().Before(p.card.Expires):
		b.expire(p)
	}
	return p.pending()
}

// Clear ends the chat's calls that have not started, allowed or not, and
// revokes its grants. Call it before erasing a chat. The ledger keeps the rows,
// so that their IDs stay used. After an error nothing has changed.
func (b *Broker) Clear(ctx context.Context, chat string) error {
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("approval: the chat was not cleared: %w", err)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	e := ending{at: b.now()}
	for _, p := range b.parkedCalls(func(p *parked) bool { return p.chat == chat }) {
		e.refuse(p, cancelled(cleared))
	}
	e.writes = append(e.writes, revokeGrants(chat, e.at)...)
	return b.settle(e)
}

// An ending is a change to parked calls, worked out but not yet made.
type ending struct {
	at       time.Time
	writes   []write
	cards    []Card // as they end
	refusals map[*parked]Error
}

func (e *ending) resolve(p *parked, d Decision, reason string) {
	card := p.card
	card.Decision, card.Reason = d, reason
	e.cards = append(e.cards, card)
	e.writes = append(e.writes, resolveCard(card, e.at))
}

// refuse rules out that p runs. The first refusal of a call stands.
func (e *ending) refuse(p *parked, why *Error) {
	if p.refusal != nil {
		return
	}
	if p.pending() && why.Code == ErrApprovalDenied {
		e.resolve(p, why.Decision, why.Reason)
	} else if p.pending() { // spent by another call, so its own cannot come back
		e.resolve(p, Cancelled, callerGone)
	}
	if e.refusals == nil {
		e.refusals = map[*parked]Error{}
	}
	e.refusals[p] = *why
	e.writes = append(e.writes, setState(p.id, verdict{Failed, string(why.Code)}, e.at))
}

// settle makes an ending that was asked for, if it can be stored.
func (b *Broker) settle(e ending) error {
	if err := b.ledger.commit(e.writes...); err != nil {
		return err
	}
	b.apply(e)
	b.announce(e.cards...)
	return nil
}

// force makes an ending that holds whether or not it can be stored now.
func (b *Broker) force(why *Error, calls ...*parked) {
	e := ending{at: b.now()}
	for _, p := range calls {
		e.refuse(p, why)
	}
	if len(e.writes) > 0 {
		b.apply(e)
		b.ledger.insist(func() { b.announce(e.cards...) }, e.writes...)
	}
}

func (b *Broker) apply(e ending) {
	for p, why := range e.refusals {
		p.refusal = &why
	}
	for _, card := range e.cards {
		p := b.parked[card.ID]
		p.card = card
		close(p.ended)
		b.lastEnd[card.Chat] = time.Now()
	}
}
