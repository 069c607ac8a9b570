package outbox

import (
	"context"
	"errors"
	"slices"

	"github.com/sendproof/sendproof/confirm"
)

// A RepeatError refuses a message because an earlier entry, under another ID,
// guards against it:
//
//   - An entry whose own Send answered sent or delivered, and that has not failed
//     since, guards for 10 minutes ([Options.Guard]) against its exact text, and
//     against a file with the name of one of its files.
//   - Any other that may have gone out guards for a day from its start, and for a
//     week while Messages has its row unsent. It also guards against its text in
//     another case, spacing or punctuation, or with invisible characters, and against
//     a half that the two share: a link at either end, or the rest of that text.
//     Punctuation counts between digits, and in a text that has nothing else.
//
// Both go to one recipient: under any spelling that could match, any alias that
// the history gave for either, and any service.
//
// If the person asks for the message all the same, send it with
// [Request.Repeats] set to Earlier.ID. That sends the whole message, whichever
// other entries guard against it. It works once, since the repeat then guards.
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
	_, earlier, err := o.findRepeat(ctx, m)
	if earlier != nil {
		return &RepeatError{*earlier}
	}
	return err
}

// findRepeat returns m's proposal, and the entry that it repeats or nil.
func (o *Outbox) findRepeat(ctx context.Context, m confirm.Message) (*proposal, *Entry, error) {
	for {
		p, err := o.propose(ctx, Request{Message: m})
		if err != nil {
			return nil, nil, err
		}
		a, err := read(ctx, o, func(t tables) (admission, error) { return o.screen(ctx, t, p) })
		if err != nil || a.kind == fresh {
			return p, nil, explain(err)
		}
		if refusal, ok := errors.AsType[*RepeatError](o.turnAway(ctx, a.record, p)); ok {
			return p, &refusal.Earlier, nil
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
