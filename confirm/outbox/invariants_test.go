package outbox_test

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/ticket"
)

// What must hold in every schedule of the simulation.

func (s *simulation) tookMessage(match func(*attempt) bool) bool {
	return slices.ContainsFunc(s.attempts, func(a *attempt) bool { return !a.sentAt.IsZero() && match(a) })
}

func (s *simulation) checkSend(ctx context.Context, c *call, e outbox.Entry, err error) {
	if !e.Replayed && e.Result.Status.Outcome() == confirm.Succeeded && ctx.Err() == nil {
		s.lastAttempt(c.id).heardAt = s.now
	}
	if err != nil && s.tookMessage(func(a *attempt) bool { return a.call == c }) {
		s.fail("%s: an error after the message went out", c.id)
	}
	if e.Replayed && e.Result.SafeToRetry() && !s.forgotten[e.ID] {
		s.fail("%s: an entry that sent nothing was not tried again", c.id)
	}
	if repeat, ok := errors.AsType[*outbox.RepeatError](err); ok {
		s.checkAnswer(repeat.Earlier, nil)
		if repeat.Earlier.Result.SafeToRetry() {
			s.fail("%s: refused for an entry that sent nothing", c.id)
		}
	}
}

// checkAnswer holds what any call returns against the truth.
func (s *simulation) checkAnswer(e outbox.Entry, err error) {
	r := e.Result
	s.note("%s: %s %s %s, replayed: %t, error: %t", e.ID, r.Status, r.Reason, r.GUID, e.Replayed, err != nil)
	s.reported[e.ID] = r.Status
	switch {
	case r.Status == "":
		return
	case r.SafeToRetry():
		if s.tookMessage(func(a *attempt) bool { return a.call.id == e.ID }) {
			s.fail("%s: safe to retry, but it went out", e.ID)
		}
		return
	}
	if r.Status.Outcome() == confirm.Succeeded {
		s.checkEvidence(e)
	}
	if r.Status == confirm.Delivered && s.tookMessage(func(a *attempt) bool { return a.call.id == e.ID }) {
		s.delivered[e.ID] = true
	} else if s.delivered[e.ID] && !s.lostCommit {
		s.fail("%s: a stale check undid its delivery", e.ID)
	}
}

func (s *simulation) rowOf(r confirm.Result) *simRow {
	return s.rows[slices.IndexFunc(s.rows, func(row *simRow) bool { return row.GUID == r.GUID })]
}

// checkEvidence makes sure that a success rests on the entry's own rows. The
// accepted limit is a repeat, which the late row of what it repeats can confirm.
// So can that of an entry to another id of the group, if neither knew of the other.
func (s *simulation) checkEvidence(e outbox.Entry) {
	own := s.lastAttempt(e.ID)
	excused := func(other *attempt) bool { return s.repeatedAfter(other, own) || other != own && strangers(other, own) }
	owner := s.rowOf(e.Result).of
	if owner != own && !excused(owner) {
		s.fail("%s: a success by the row of %s", e.ID, owner.call.id)
	}
	if owner.partial && !slices.ContainsFunc(s.attempts, excused) {
		s.fail("%s: a success, although its link was dropped", e.ID)
	}
}

// atAdmission looks at the store as the sender is called.
func (s *simulation) atAdmission(c *call) {
	if s.fileAway {
		s.fail("%s: sent while the store's file was away", c.id)
		return
	}
	entries := s.stored()
	if len(entries) == 0 || entries[0].ID != c.id {
		s.fail("%s: sent without an entry", c.id)
		return
	}
	for _, e := range entries[1:] {
		for _, r := range s.rowsOf(e) {
			r.savedBy = s.lastAttempt(e.ID)
		}
		if e.ID != c.repeats || c.shown == "" || e.Result.SafeToRetry() {
			continue
		}
		if e.Result.Status != c.shown || !s.forgotten[e.ID] && !c.misread && s.retriedBefore(e, c.began) {
			s.fail("%s: sent, although %s is no longer as shown", c.id, e.ID)
		}
	}
}

// rowsOf returns the rows that an entry has taken.
func (s *simulation) rowsOf(e outbox.Entry) (rows []*simRow) {
	if t := ticket.Open(ticket.Sealed(e.Result.Ticket)); t != nil {
		for _, r := range t.Rows {
			rows = append(rows, s.rows[r.ID-1])
		}
	}
	return rows
}

// retriedBefore reports that the store holds a failure which was out of date by then.
func (s *simulation) retriedBefore(e outbox.Entry, then time.Time) bool {
	if e.Result.Status != confirm.NotDelivered {
		return false
	}
	retriedAt := s.rowOf(e.Result).retriedAt
	return !retriedAt.IsZero() && !retriedAt.After(then)
}

func (s *simulation) lastAttempt(id string) *attempt {
	for _, a := range slices.Backward(s.attempts) {
		if a.call.id == id {
			return a
		}
	}
	return nil
}

// repeatedAfter reports whether the person asked for b after a.
func (s *simulation) repeatedAfter(a, b *attempt) bool {
	from, to := slices.Index(s.attempts, a), slices.Index(s.attempts, b)
	return from < to && slices.ContainsFunc(s.attempts[from:to], func(named *attempt) bool { return named.call.id == b.call.repeats })
}

func (s *simulation) checkFollowMissedNothing() {
	for c := s.followCall(1); s.resume(c); {
	}
	for _, e := range s.stored() {
		if s.told[e.ID] != e.Change && !s.forgotten[e.ID] {
			s.fail("%s: Follow told of change %d, and not of %d", e.ID, s.told[e.ID], e.Change)
		}
	}
}
