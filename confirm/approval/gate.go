package approval

import (
	"cmp"
	"context"
	"errors"
	"time"
)

const (
	cardLife = 180 * time.Second
	runLimit = 120 * time.Second
)

// Wait is a timeout for [Gate.Do] that leaves room for the card's 180 s and the
// run's 120 s. Under a deadline of 300 s or less, Do will not wait for a card.
const Wait = 10 * time.Minute

// A Gate is the only way to call a tool, and all that the model's side needs.
// It cannot answer a card. It is safe for concurrent use.
type Gate[Out any] struct {
	broker  *Broker
	prepare func(Call) (job[Out], error)
}

// Ask is the first of two phases. It parks the call and returns its card, or
// returns nil if the call needs none, such as a retry that the tool replays.
// It runs nothing and ignores c.Card.
//
// The card needs no watcher and outlives ctx. Pass the person's answer to
// [Broker.Answer], whatever it is, and then call [Gate.Do] with c.Card set.
func (g *Gate[Out]) Ask(ctx context.Context, c Call) (*Card, error) {
	j, err := g.prepare(c)
	if err != nil {
		return nil, err
	}
	if earlier, err := j.earlierRun(ctx, g.broker); earlier != nil || err != nil {
		return nil, err
	}
	if err := j.describe(); err != nil {
		return nil, g.broker.conceal(err, j.request, g.broker.checkRoomLocked)
	}
	return g.broker.ask(ctx, j.request)
}

// Do runs the call, if the tool is ungated, a grant covers the call, or the
// person allows it.
//
// If it needs an answer, Do parks the call and waits for its card to end. It
// returns [ErrApprovalRequired] at once if nobody watches the chat, or if ctx's
// deadline is 300 s away or less.
//
// With c.Card, Do takes over a call that [Gate.Ask] parked. A card works once,
// before it expires, for the same tool, chat, input and Action. If c has an ID,
// that must be the same too. Any other use is [ErrNotPending], and uses up the
// card. After a denial the first Do returns [ErrApprovalDenied]. One that returns
// ErrApprovalRequired leaves the card pending.
//
// In either form, a call is ErrNotPending if one of its Action's Files has
// changed since the card was made.
//
// A used ID is [ErrInvocationReplayed], unless the tool's Replay answers for it.
//
// Once Run has started, Do waits for it even if ctx ends, and returns what it
// returned. A result that Outcome calls failed or unknown is no error, because
// callers retry errors.
func (g *Gate[Out]) Do(ctx context.Context, c Call) (none Out, _ error) {
	j, err := g.prepare(c)
	if err == nil {
		// With a card, the ID may be that of the card's own call, which has not run.
		if earlier, err := j.earlierRun(ctx, g.broker); earlier != nil {
			return j.answerRetry(ctx, g.broker, *earlier)
		} else if err != nil && c.Card == "" {
			return none, err
		}
	}
	if err == nil && (c.Card == "" || !j.describeOnce) {
		err = j.describe()
	}
	switch {
	case c.Card != "":
		j.request, err = g.broker.redeem(ctx, c, j.request, err)
	case err == nil:
		if err = g.broker.admit(ctx, j.request); j.replay != nil && errors.Is(err, ErrInvocationReplayed) {
			return g.Do(ctx, c) // another call has just taken the ID
		}
	default:
		err = g.broker.conceal(err, j.request, func() error {
			return cmp.Or(g.broker.checkCanWaitLocked(ctx, c.Chat), g.broker.checkRoomLocked())
		})
	}
	if err != nil {
		return none, err
	}
	return j.execute(ctx, g.broker)
}
