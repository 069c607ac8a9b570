package approval

import (
	"cmp"
	"context"
	"fmt"
	"maps"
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
	p := b.parkedUnderLocked(card)
	if p == nil || !b.stillPendingLocked(p) {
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
	default:
		e.resolve(p, d, "")
	}
	e.writes = append(e.writes, pruneGrants(e.at))
	granted, until := grantScope(p.request), e.at.Add(b.options.GrantFor)
	if d == AllowChat {
		e.writes = append(e.writes, putGrant(b.owner, granted, until))
	}
	if err := b.endIfStoredLocked(e); err != nil {
		return err
	}
	b.grants.prune(e.at)
	if d == AllowChat {
		b.grants[granted] = until
	}
	return nil
}

// stillPendingLocked first ends p if it should have ended already. A timer stands
// still while the computer sleeps, so it goes by the wall clock.
func (b *Broker) stillPendingLocked(p *parked) bool {
	switch {
	case !p.pending():
	case p.waiter != nil && p.waiter.Err() != nil:
		b.refuseNowLocked(cancelled(callerGone), p)
	case !b.now().Before(p.card.Expires):
		b.expireLocked(p)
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
	if len(chat) > maxID {
		return refusal(ErrInvalidToolInput, "the chat is over 1 KiB, so no call has it")
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	e := ending{at: b.now()}
	for _, p := range b.parkedCallsLocked(func(p *parked) bool { return p.chat == chat }) {
		e.refuse(p, cancelled(cleared))
	}
	e.writes = append(e.writes, revokeGrants(chat, e.at)...)
	if err := b.endIfStoredLocked(e); err != nil {
		return err
	}
	maps.DeleteFunc(b.grants, func(s scope, _ time.Time) bool { return s.chat == chat })
	return nil
}
