package approval

import "time"

// An ending is a change to parked calls, worked out but not yet made.
type ending struct {
	at       time.Time
	writes   []write
	cards    []Card // as they end
	refusals map[*parked]Error
}

func (e *ending) resolve(p *parked, d Decision, reason string) {
	card := p.card
	card.Decision, card.Reason = d, reason
	e.cards = append(e.cards, card)
	e.writes = append(e.writes, resolveCard(card, e.at))
}

// refuse rules out that p runs. The first refusal of a call stands.
func (e *ending) refuse(p *parked, why *Error) {
	if p.refusal != nil {
		return
	}
	if p.pending() && why.Code == ErrApprovalDenied {
		e.resolve(p, why.Decision, why.Reason)
	} else if p.pending() { // spent by another call, so its own cannot come back
		e.resolve(p, Cancelled, callerGone)
	}
	if e.refusals == nil {
		e.refusals = map[*parked]Error{}
	}
	e.refusals[p] = *why
	e.writes = append(e.writes, setState(p.id, verdict{Failed, string(why.Code)}, e.at))
}

// endIfStoredLocked makes an ending that the host asked for. If the ledger
// fails, nothing has changed.
func (b *Broker) endIfStoredLocked(e ending) error {
	if err := b.ledger.commit(e.writes...); err != nil {
		return err
	}
	b.applyLocked(e)
	b.announceLocked(e.cards...)
	return nil
}

// refuseNowLocked rules out that the calls run, even if the ledger cannot store
// that yet. The watchers are told once it has.
func (b *Broker) refuseNowLocked(why *Error, calls ...*parked) {
	e := ending{at: b.now()}
	for _, p := range calls {
		e.refuse(p, why)
	}
	if len(e.writes) > 0 {
		b.applyLocked(e)
		b.ledger.commitEventually(func() { b.announceLocked(e.cards...) }, e.writes...)
	}
}

func (b *Broker) applyLocked(e ending) {
	for p, why := range e.refusals {
		p.refusal = &why
	}
	for _, card := range e.cards {
		p := b.parked[card.ID]
		p.card = card
		close(p.ended)
		b.pending--
		b.lastEnd[card.Chat] = time.Now()
	}
}
