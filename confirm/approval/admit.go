package approval

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"
)

// ask parks r if it needs a card.
func (b *Broker) ask(ctx context.Context, r request) (*Card, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.checkNewLocked(ctx, r); err != nil || !b.needsCardLocked(r) {
		return nil, err
	}
	if err := r.action.CheckSize(); err != nil {
		return nil, err
	}
	p, err := b.parkLocked(ctx, r)
	if err != nil {
		return nil, err
	}
	return new(p.card.clone()), nil
}

// admit returns nil once r is dispatched.
func (b *Broker) admit(ctx context.Context, r request) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.needsCardLocked(r) {
		if err := b.checkLive(ctx); err != nil {
			return err
		}
		return b.dispatchLocked(insertCall(r, Dispatched, b.now())) // which finds a used ID without a read
	}
	if err := cmp.Or(b.checkNewLocked(ctx, r), r.action.CheckSize(), b.checkCanWaitLocked(ctx, r.chat)); err != nil {
		return err
	}
	p, err := b.parkLocked(ctx, r)
	if err != nil {
		return err
	}
	return b.awaitLocked(ctx, p)
}

// redeem dispatches the call behind c.Card, which r must repeat, and returns it
// as it was parked. refused is the error, if any, that came with r.
func (b *Broker) redeem(ctx context.Context, c Call, r request, refused error) (request, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	notPending := &Error{Code: ErrNotPending}
	p := b.parkedUnderLocked(c.Card)
	switch {
	case p == nil || p.waiter != nil:
		return request{}, notPending
	case !b.now().Before(p.card.Expires):
		b.expireLocked(p)
		return request{}, notPending
	case r.tool != p.tool || r.chat != p.chat || r.input != p.input || c.ID != "" && c.ID != p.id:
		b.discardLocked(p, notPending)
		return request{}, notPending
	case refused != nil: // Describe has changed its mind
		b.discardLocked(p, &Error{Code: ErrPolicyDenied})
		return request{}, refused
	case !r.describeOnce && !slices.EqualFunc(r.attachments, p.attachments, attachment.same):
		b.discardLocked(p, fileChanged())
		return request{}, fileChanged()
	case !r.describeOnce && !r.action.equal(p.action):
		changed := refusal(ErrNotPending, "the call is no longer what its card showed")
		b.discardLocked(p, changed)
		return request{}, changed
	case p.pending() && ctx.Err() == nil:
		if err := b.checkCanWaitLocked(ctx, p.chat); err != nil {
			return request{}, err
		}
	}
	return p.request, b.awaitLocked(ctx, p)
}

func (b *Broker) needsCardLocked(r request) bool {
	return r.gated && !(r.action.grantable() && b.grants.cover(r, b.now()))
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

// checkNewLocked also refuses a call that was made before.
func (b *Broker) checkNewLocked(ctx context.Context, r request) error {
	if err := b.checkLive(ctx); err != nil {
		return err
	}
	switch _, err := b.ledger.lookup(r.id); {
	case err == nil:
		return &Error{Code: ErrInvocationReplayed}
	case !errors.Is(err, ErrUnknownCall):
		return err
	}
	return nil
}

// checkCanWaitLocked refuses a wait that could not end in a whole run.
func (b *Broker) checkCanWaitLocked(ctx context.Context, chat string) error {
	if len(b.watchers[chat]) == 0 {
		return refusal(ErrApprovalRequired, "nobody watches this chat")
	}
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= cardLife+runLimit {
		return refusal(ErrApprovalRequired, "the deadline is 300 s away or less")
	}
	return nil
}

func (b *Broker) checkRoomLocked() error {
	if b.pending >= maxPending {
		return refusal(ErrTooManyCards, "%d are pending", b.pending)
	}
	return nil
}

// conceal returns Describe's refusal of r. If r has files and would have got no card
// anyway, the words are those of that obstacle, which tell nothing of the files.
func (b *Broker) conceal(refused error, r request, obstacleLocked func() error) error {
	if !r.gated || len(r.action.Files) == 0 {
		return refused
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if obstacle, ok := errors.AsType[*Error](obstacleLocked()); ok {
		return caused{obstacle, refused}
	}
	return refused
}

// awaitLocked takes p, waits for its card to end, and dispatches it if it may run.
func (b *Broker) awaitLocked(ctx context.Context, p *parked) error {
	p.waiter = ctx
	if p.pending() {
		b.whileUnlocked(func() {
			select {
			case <-p.ended:
			case <-ctx.Done():
			}
		})
	}
	defer b.forgetLocked(p)
	if err := ctx.Err(); err != nil {
		b.refuseNowLocked(cancelled(callerGone), p)
		return caused{p.refusal, err}
	}
	if p.refusal != nil {
		return p.refusal
	}
	err := b.dispatchLocked(setState(p.id, verdict{state: Dispatched}, b.now()))
	if err != nil {
		b.ledger.commitEventually(nil, setState(p.id, verdict{Failed, codeStoreFailed}, b.now()))
	}
	return err
}

// dispatchLocked commits w, after which the caller must execute the call.
func (b *Broker) dispatchLocked(w write) error {
	err := b.ledger.commit(w)
	if err == nil {
		b.busy++
	} else if isUsedID(err) {
		return &Error{Code: ErrInvocationReplayed}
	}
	return err
}
