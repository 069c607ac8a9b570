package approval

import (
	"context"
	"time"
)

// ask parks r if it needs a card.
func (b *Broker) ask(ctx context.Context, r request) (*Card, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if needed, err := b.needsCard(ctx, r); !needed {
		return nil, err
	}
	p, err := b.park(ctx, r)
	if err != nil {
		return nil, err
	}
	return new(p.card.clone()), nil
}

// admit returns nil once r is dispatched.
func (b *Broker) admit(ctx context.Context, r request) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	needed, err := b.needsCard(ctx, r)
	if err != nil {
		return err
	}
	if !needed {
		return b.dispatch(insertCall(r, Dispatched, b.now()))
	}
	if err := b.canWait(ctx, r.chat); err != nil {
		return err
	}
	p, err := b.park(ctx, r)
	if err != nil {
		return err
	}
	return b.await(ctx, p)
}

// redeem dispatches the call behind c.Card, which r must repeat, and returns its
// ID. refused is the error, if any, that came with r.
func (b *Broker) redeem(ctx context.Context, c Call, r request, refused error) (string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	notPending := &Error{Code: ErrNotPending}
	p := b.parked[c.Card]
	switch {
	case p == nil || p.waiter != nil:
		return "", notPending
	case !b.now().Before(p.card.Expires):
		b.expire(p)
		return "", notPending
	case r.tool != p.tool || r.chat != p.chat || r.input != p.input || c.ID != "" && c.ID != p.id:
		b.discard(p, notPending)
		return "", notPending
	case refused != nil: // Describe has changed its mind
		b.discard(p, &Error{Code: ErrPolicyDenied})
		return "", refused
	case p.pending() && ctx.Err() == nil:
		if err := b.canWait(ctx, p.chat); err != nil {
			return "", err
		}
	}
	return p.id, b.await(ctx, p)
}

// checkNew refuses a call that nobody waits for, or that was made before.
func (b *Broker) checkNew(ctx context.Context, r request) error {
	if err := ctx.Err(); err != nil {
		return caused{cancelled(callerGone), err}
	}
	if b.life.Err() != nil {
		return cancelled(closed)
	}
	switch _, _, err := b.ledger.lookup(r.id); err {
	case nil:
		return &Error{Code: ErrInvocationReplayed}
	case ErrUnknownCall:
		return nil
	default:
		return err
	}
}

// needsCard reports true only with a nil error.
func (b *Broker) needsCard(ctx context.Context, r request) (bool, error) {
	if err := b.checkNew(ctx, r); err != nil || !r.gated {
		return false, err
	}
	if r.action.grantable() {
		if granted, err := b.ledger.granted(b.scope(r), b.now()); granted || err != nil {
			return false, err
		}
	}
	err := r.action.checkSize()
	return err == nil, err
}

// canWait refuses a wait that could not end in a whole run.
func (b *Broker) canWait(ctx context.Context, chat string) error {
	if len(b.watchers[chat]) == 0 {
		return refusal(ErrApprovalRequired, "nobody watches this chat")
	}
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= cardLife+runLimit {
		return refusal(ErrApprovalRequired, "the deadline is 300 s away or less")
	}
	return nil
}

// await takes p, waits for its card to end, and dispatches it if it may run.
func (b *Broker) await(ctx context.Context, p *parked) error {
	p.waiter = ctx
	if p.pending() {
		b.unlocked(func() {
			select {
			case <-p.ended:
			case <-ctx.Done():
			}
		})
	}
	defer b.forget(p)
	if err := ctx.Err(); err != nil {
		b.force(cancelled(callerGone), p)
		return caused{p.refusal, err}
	}
	if p.refusal != nil {
		return p.refusal
	}
	err := b.dispatch(setState(p.id, verdict{state: Dispatched}, b.now()))
	if err != nil {
		b.ledger.insist(nil, setState(p.id, verdict{Failed, codeStoreFailed}, b.now()))
	}
	return err
}

// dispatch commits w, after which the caller must execute the call.
func (b *Broker) dispatch(w write) error {
	err := b.ledger.commit(w)
	if err == nil {
		b.busy++
	}
	return err
}
