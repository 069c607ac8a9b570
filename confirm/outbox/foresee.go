package outbox

import (
	"context"
	"fmt"
	"slices"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/ticket"
)

// An Outlook is what the person should know before a message is sent.
type Outlook struct {
	// Repeat is the refusal that the message would get, or nil.
	Repeat *RepeatError

	// InDoubt is the latest entry to the same recipient that is stored as unconfirmed
	// and still guards, or nil. The message may be a retry of it in other words.
	InDoubt *Entry
}

// Foresee is [Outbox.CheckRepeat] for messages that are to be sent together, and
// tells more. If one of them is invalid, or would repeat another of them, the error
// says which. It sends nothing, and Send decides anew.
func (o *Outbox) Foresee(ctx context.Context, messages ...confirm.Message) ([]Outlook, error) {
	inDoubt, err := o.guardingInDoubt(ctx)
	if err != nil {
		return nil, explain(err)
	}
	var (
		outlooks  []Outlook
		proposals []*proposal
	)
	for i, m := range messages {
		p, refusal, err := o.findRepeat(ctx, m)
		if err != nil {
			return nil, err
		}
		if twin := slices.IndexFunc(proposals, p.isLike); twin >= 0 {
			return nil, fmt.Errorf("outbox: the messages at index %d and %d have one recipient, "+
				"and the same words, link or file: leave one out", twin, i)
		}
		outlook := Outlook{Repeat: refusal}
		if j := slices.IndexFunc(inDoubt, func(e record) bool { return overlap(e.names(), p.names()) }); j >= 0 {
			outlook.InDoubt = new(inDoubt[j].entry())
		}
		outlooks, proposals = append(outlooks, outlook), append(proposals, p)
	}
	return outlooks, nil
}

func (p *proposal) isLike(other *proposal) bool {
	return overlap(p.names(), other.names()) &&
		slices.ContainsFunc(p.digests, func(d ticket.Digest) bool { return slices.Contains(other.digests, d) })
}

// guardingInDoubt returns the unconfirmed records that guard, latest first. One that
// is under a day old is not rechecked: even if it has arrived, its caller has not heard.
func (o *Outbox) guardingInDoubt(ctx context.Context) (guarding []record, _ error) {
	now := o.clock().Now()
	page, err := o.readPage(ctx, selectInDoubt, nanos(o.horizon(now)))
	if err != nil {
		return nil, err
	}
	for _, s := range page {
		if s.damage != nil { // its recipient is unknown, and its own words are refused anyway
			continue
		}
		e := s.record
		if e.age(now) >= day && o.mayGuardIfRechecked(e, now) {
			e, _ = o.recheck(ctx, e) // the record can be used whatever the error
		}
		if now.Before(o.guardsUntil(e)) {
			guarding = append(guarding, e)
		}
	}
	return guarding, nil
}
