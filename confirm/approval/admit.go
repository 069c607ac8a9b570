package approval

import (
	"cmp"
	"context"
	"errors"
	"time"
)

// ask parks r if it needs a card.
func (b *Broker) ask(ctx context.Context, r request) (*Card, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.checkNew(ctx, r); err != nil || !b.needsCard(r) {
		return nil, err
	}
	if err := r.action.checkSize(); err != nil {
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
	if !b.needsCard(r) {
		if err := b.checkLive(ctx); err != nil {
			return err
		}
		return b.dispatch(insertCall(r, Dispatched, b.now())) // which finds a used ID without a read
	}
	if err := cmp.Or(b.checkNew(ctx, r), r.action.checkSize(), b.canWait(ctx, r.chat)); err != nil {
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
	case !r.action.equal(p.action):
		changed := refusal(ErrNotPending, "the call is no longer what its card showed")
		b.discard(p, changed)
		return "", changed
	case p.pending() && ctx.Err() == nil:
		if err := b.canWait(ctx, p.chat); err != nil {
			return "", err
		}
	}
	return p.id, b.await(ctx, p)
}

func (b *Broker) needsCard(r request) bool {
	return r.gated && !(r.action.grantable() && b.grants.cover(scopeOf(r), b.now()))
}

// checkLive refuses a call if its caller has gone, or the Broker has.
func (b *Broker) checkLive(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return caused{cancelled(callerGone), err}
	}
	if b.life.Err() != nil {
		return cancelled(closed)
	}
	return nil
}

// checkNew also refuses a call that was made before.
func (b *Broker) checkNew(ctx context.Context, r request) error {
	if err := b.checkLive(ctx); err != nil {
		return err
	}
	switch _, _, err := b.ledger.lookup(r.id); {
	case err == nil:
		return &Error{Code: ErrInvocationReplayed}
	case !errors.Is(err, ErrUnknownCall):
		return err
	}
	return nil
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
	} else if isUsedID(err) {
		return &Error{Code: ErrInvocationReplayed}
	}
	return err
}
