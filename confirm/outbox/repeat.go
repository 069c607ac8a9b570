package outbox

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/ticket"
)

const (
	defaultGuard = 10 * time.Minute
	maxDoubt     = 24 * time.Hour // how long a message that is not known to be out may yet go
)

// A RepeatError refuses a message whose text, or one of whose files, has
// recently gone to the same recipient under another ID, or may have.
//
// If the person asks for it all the same, send it with [Request.Repeats] set to
// Earlier.ID. That works once.
type RepeatError struct {
	Earlier Entry // the latest such entry, checked again
}

// Error is meant for an agent, and holds no text or address.
func (e *RepeatError) Error() string {
	return "outbox: this was not sent, because it repeats a recent message to the same recipient, " +
		"and only the person can ask for a repeat. What became of the earlier one: " + e.Earlier.Result.Summary()
}

// CheckRepeat returns the [*RepeatError] that sending m under a new ID would
// get now, or nil, so that a host can say so when it asks the person. It sends
// nothing, and Send decides anew.
func (o *Outbox) CheckRepeat(ctx context.Context, m confirm.Message) error {
	t, err := confirm.NewTicket(m, 0, o.clock().Now())
	if err != nil {
		return err
	}
	p := o.propose(ctx, t, Request{}, seqSet{})
	for {
		a, err := read(ctx, o, func(t tables) (admission, error) { return o.screen(ctx, t, p) })
		if err != nil || a.kind == fresh {
			return explain(err)
		}
		if err := o.turnAway(ctx, a, p); !errors.Is(err, errStale) {
			return err
		}
	}
}

type seqSet map[int64]bool

// A proposal is a message that is to be sent, unless it is a repeat.
type proposal struct {
	ticket    *ticket.Contents
	names     []recipient    // of its recipient
	repeats   string         // as in the Request
	shown     confirm.Status // as in the Request
	rechecked seqSet         // the records that this call has brought up to date
}

func (o *Outbox) propose(ctx context.Context, t confirm.Ticket, r Request, rechecked seqSet) proposal {
	p := proposal{ticket: openTicket(t), repeats: r.Repeats, shown: r.Shown, rechecked: rechecked}
	if o.hasGuard() {
		p.names, _ = o.namesOf(ctx, p.ticket) // an unreadable history stops no send
	}
	return p
}

// screen tells whether a proposal is fresh, a repeat, or undecided.
func (o *Outbox) screen(ctx context.Context, t tables, p proposal) (admission, error) {
	alike, err := t.latestOfEachPart(ctx, p)
	if err != nil {
		return admission{}, err
	}
	now := o.clock().Now()
	for _, e := range alike {
		if o.guards(e, now) {
			if e.id != p.repeats {
				return admission{repeat, e}, nil
			}
			break
		}
		if o.mayGuardAgain(e, now) && !p.rechecked[e.seq] {
			return admission{undecided, e}, nil
		}
	}
	return t.screenShown(ctx, p)
}

// screenShown holds a repeat back if its entry is not as the person saw it.
func (t tables) screenShown(ctx context.Context, p proposal) (admission, error) {
	if p.shown == "" {
		return admission{kind: fresh}, nil
	}
	switch e, err := t.byID(ctx, p.repeats); {
	case errors.Is(err, errNoRecord), e.unsent():
		return admission{kind: fresh}, nil
	case err != nil:
		return admission{}, err
	case !p.rechecked[e.seq]:
		return admission{undecided, e}, nil
	case e.result.Status != p.shown:
		return admission{repeat, e}, nil
	}
	return admission{kind: fresh}, nil
}

// turnAway rechecks the record that keeps a proposal from being fresh. It returns
// a RepeatError, or errStale if the proposal is to be screened again.
func (o *Outbox) turnAway(ctx context.Context, a admission, p proposal) error {
	earlier, err := o.recheck(ctx, a.record)
	p.rechecked[a.seq] = true
	switch {
	case errors.Is(err, errStale), earlier.unsent():
		return errStale
	case a.kind == repeat, p.shown != "" && a.id == p.repeats && partsOut(earlier.result) > partsOut(a.result):
		return &RepeatError{earlier.entry()}
	}
	return cmp.Or(explain(err), errStale)
}

// partsOut counts the parts that went out. One can do so while the status of the
// whole stays as the person saw it.
func partsOut(r confirm.Result) (n int) {
	for _, part := range r.Parts {
		if isSuccess(part.Status) {
			n++
		}
	}
	return n
}

// latestOfEachPart returns, for the text and for each file, and for each name of
// the recipient, the latest such record that may have gone out. The latest comes first.
func (t tables) latestOfEachPart(ctx context.Context, p proposal) (records []record, err error) {
	for _, piece := range p.ticket.Pieces {
		if piece.IsHalf() {
			continue
		}
		for _, name := range p.names {
			e, err := t.findRecord(ctx, func(e record) bool {
				return name.mayBe(e.recipient()) && slices.Contains(e.ticket.Pieces, piece)
			}, selectAlike, name.pieceKey(piece))
			if err == nil {
				records = append(records, e)
			} else if !errors.Is(err, errNoRecord) {
				return nil, err
			}
		}
	}
	slices.SortFunc(records, compareSeq)
	slices.Reverse(records)
	return records, nil
}

func compareSeq(a, b record) int { return cmp.Compare(a.seq, b.seq) }

func (o *Outbox) hasGuard() bool { return o.guard > 0 }

// guards reports whether the record's message still counts as recent.
func (o *Outbox) guards(e record, now time.Time) bool {
	switch {
	case !o.hasGuard(), e.unsent():
		return false
	case e.result.Status == confirm.Unconfirmed && e.age(now) < max(maxDoubt, o.guard):
		return true
	}
	return now.Sub(e.settled) < o.guard
}

// mayGuardAgain reports a failed message that Messages may have retried since.
func (o *Outbox) mayGuardAgain(e record, now time.Time) bool {
	return o.hasGuard() && e.result.Status == confirm.NotDelivered && e.age(now) < maxDoubt
}
