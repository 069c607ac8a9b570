package outbox

import (
	"context"
	"errors"
	"slices"

	"github.com/sendproof/sendproof/confirm"
)

// A RepeatError refuses a message because an earlier entry, under another ID,
// guards against it. The package's documentation says when one does.
//
// If the person asks for the message all the same, send it with
// [Request.Repeats] set to Earlier.ID. That works once.
type RepeatError struct {
	Earlier Entry // the latest entry that guards against it, checked again
}

// Error is meant for an agent, and holds no text or address.
func (e *RepeatError) Error() string {
	return "outbox: this was not sent, because it repeats a recent message to the same recipient, or part of one, " +
		"and only the person can ask for a repeat. What became of the earlier one: " + e.Earlier.Result.Summary()
}

// CheckRepeat returns the [*RepeatError] that sending m under a new ID would
// get now, or nil, so that a host can say so when it asks the person. It sends
// nothing, and Send decides anew.
func (o *Outbox) CheckRepeat(ctx context.Context, m confirm.Message) error {
	for {
		p, err := o.propose(ctx, Request{Message: m})
		if err != nil {
			return err
		}
		a, err := read(ctx, o, func(t tables) (admission, error) { return o.screen(ctx, t, p) })
		if err != nil || a.kind == fresh {
			return explain(err)
		}
		if err := o.turnAway(ctx, a.record, p); !errors.Is(err, errStale) {
			return err
		}
	}
}

// screen tells whether a proposal is fresh or a repeat.
func (o *Outbox) screen(ctx context.Context, t tables, p *proposal) (admission, error) {
	now := o.clock().Now()
	alike, err := t.alike(ctx, p, o.horizon(now))
	if err != nil {
		return admission{}, err
	}
	// The person is asked about the latest entry that guards, and the answer holds
	// for this one message, whichever other entries guard against it too.
	latest := slices.IndexFunc(alike, func(e record) bool { return o.guardsAgainst(p.newest(e), p.pieces, now) })
	if latest >= 0 && alike[latest].id != p.Repeats {
		return admission{kind: repeat, record: p.newest(alike[latest])}, nil
	}
	shown, err := t.shown(ctx, p)
	if err != nil {
		return admission{}, err
	}
	if shown != nil && (p.newest(*shown).result.Status != p.Shown || p.moreIsOut) {
		return admission{kind: repeat, record: p.newest(*shown)}, nil
	}
	return admission{kind: fresh, alike: alike}, p.recheckErr
}

// turnAway returns the RepeatError for the record that a proposal repeats, or
// errStale if that has turned out to have sent nothing.
func (o *Outbox) turnAway(ctx context.Context, earlier record, p *proposal) error {
	if _, ok := p.rechecked[earlier.seq]; !ok {
		var err error
		if earlier, err = o.recheckStatus(ctx, earlier); errors.Is(err, errStale) || earlier.unsent() {
			return errStale
		}
	}
	return &RepeatError{earlier.entry()}
}
