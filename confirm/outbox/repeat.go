package outbox

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/ticket"
)

// A RepeatError refuses a message because an earlier entry, under another ID,
// guards against it:
//
//   - An entry whose own Send answered sent or delivered, and that has not failed
//     since, guards for 10 minutes ([Options.Guard]) against its exact text, and
//     against a file with the name of one of its files.
//   - Any other that may have gone out guards for a day from its start, and for a
//     week while Messages has its row unsent, or if the history has never been
//     readable since. It also guards against its text in
//     another case, spacing or punctuation, or with invisible characters, and against
//     a half that the two share: a link at either end, or the rest of that text.
//     Punctuation counts between digits, and in a text that has nothing else.
//
// The recipient is the same under any service, any spelling that could match, and
// any alias that the history gave for either message or for an earlier one.
//
// If the person asks for the message all the same, send it with [Request.Repeats]
// set to Earlier.ID. That sends the whole message, whichever other entries guard
// against it. It does not work again while that repeat guards.
type RepeatError struct {
	Earlier Entry   // the latest entry that guards against it, checked again
	Others  []Entry // the further ones that do, latest first: one may have gone out although Earlier failed

	// Whole says that Earlier had all of the message: each of its files, and its text,
	// if maybe in another case, spacing or punctuation. Otherwise the two only share a
	// part, and Earlier's status says nothing of this message.
	Whole bool
}

// Error is meant for an agent, and holds no text or address.
func (e *RepeatError) Error() string {
	what := "repeats"
	if !e.Whole {
		what = "shares a link, words or a file with"
	}
	s := "outbox: this was not sent, because it " + what + " a recent message to the same recipient, " +
		"and only the person can ask for a repeat. What became of the earlier one: " + e.Earlier.Result.Summary()
	if slices.ContainsFunc(e.Others, func(other Entry) bool { return other.Result.Status != confirm.NotDelivered }) {
		s += " Another such message before it has gone out, or may have."
	}
	return s
}

// CheckRepeat returns the [*RepeatError] that sending m under a new ID would
// get now, or nil, so that a host can say so when it asks the person. It sends
// nothing, and Send decides anew.
func (o *Outbox) CheckRepeat(ctx context.Context, m confirm.Message) error {
	_, refusal, err := o.findRepeat(ctx, m)
	if refusal != nil {
		return refusal
	}
	return err
}

// findRepeat returns m's proposal, and its refusal if it is a repeat.
func (o *Outbox) findRepeat(ctx context.Context, m confirm.Message) (*proposal, *RepeatError, error) {
	for {
		p, err := o.propose(ctx, Request{Message: m})
		if err != nil {
			return nil, nil, err
		}
		a, err := read(ctx, o, func(t tables) (admission, error) { return o.screen(ctx, t, p) })
		if err != nil || a.kind == fresh {
			return p, nil, explain(err)
		}
		if refusal, ok := errors.AsType[*RepeatError](o.turnAway(ctx, a, p)); ok {
			return p, refusal, nil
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
	var guarding []record
	for _, e := range alike {
		if e = p.newest(e); o.guardsAgainst(e, p.pieces, now) {
			guarding = append(guarding, e)
		}
	}
	if len(guarding) > 0 && guarding[0].id != p.Repeats {
		return admission{kind: repeat, record: guarding[0], others: guarding[1:]}, nil
	}
	shown, err := t.shown(ctx, p)
	if err != nil {
		return admission{}, err
	}
	if shown != nil && (p.newest(*shown).result.Status != p.Shown || p.moreIsOut) {
		return admission{kind: repeat, record: p.newest(*shown), others: guarding[min(1, len(guarding)):]}, nil
	}
	return admission{kind: fresh, others: alike}, p.recheckErr
}

// turnAway returns the RepeatError for the record that a proposal repeats, or
// errStale if that has turned out to have sent nothing.
func (o *Outbox) turnAway(ctx context.Context, a admission, p *proposal) error {
	earlier := a.record
	if _, ok := p.rechecked[earlier.seq]; !ok {
		var err error
		if earlier, err = o.recheckStatus(ctx, earlier); errors.Is(err, errStale) || earlier.unsent() {
			return errStale
		}
	}
	refusal := &RepeatError{Earlier: earlier.entry(), Whole: o.hadWhole(ctx, earlier, p)}
	for _, e := range a.others {
		refusal.Others = append(refusal.Others, e.entry())
	}
	return refusal
}

// hadWhole is false if the store cannot tell.
func (o *Outbox) hadWhole(ctx context.Context, e record, p *proposal) bool {
	if e.hasAll(p.pieces) {
		return true
	}
	files := slices.DeleteFunc(slices.Clone(p.pieces), func(piece ticket.Piece) bool { return piece.Kind != ticket.File })
	if !e.hasAll(files) {
		return false
	}
	text := *p
	text.digests = foldedDigests(p.Message.Text)
	alike, _ := read(ctx, o, func(t tables) ([]record, error) { return t.alike(ctx, &text, e.ticket.Started.Add(-time.Second)) })
	return slices.ContainsFunc(alike, func(other record) bool { return other.seq == e.seq })
}
