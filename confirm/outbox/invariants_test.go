package outbox_test

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/handle"
)

// What must hold in every schedule of the simulation.

func (s *simulation) tookMessage(match func(*attempt) bool) bool {
	return slices.ContainsFunc(s.attempts, func(a *attempt) bool { return !a.sentAt.IsZero() && match(a) })
}

func (s *simulation) checkSend(c *call, e outbox.Entry, err error) {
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
	case r.Status != confirm.Unconfirmed && s.answered[e.ID].IsZero():
		s.answered[e.ID] = s.now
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

// noteStoredAnswers is for a result that a call has stored, and then not reported.
func (s *simulation) noteStoredAnswers() {
	s.moveFile(false)
	for _, e := range s.stored() {
		if e.Result.Status != confirm.Unconfirmed && !e.Result.SafeToRetry() && s.answered[e.ID].IsZero() {
			s.answered[e.ID] = s.now
		}
	}
}

func (s *simulation) rowOf(r confirm.Result) *simRow {
	return s.rows[slices.IndexFunc(s.rows, func(row *simRow) bool { return row.GUID == r.GUID })]
}

// checkEvidence makes sure that a success rests on the entry's own rows. The
// accepted limits are a repeat, which the late row of what it repeats can confirm,
// and a row whose own entry was forgotten before it had saved that row.
func (s *simulation) checkEvidence(e outbox.Entry) {
	excused := func(other *attempt) bool { return s.repeatedAfter(other, e.ID) || s.forgotten[other.call.id] }
	owner := s.rowOf(e.Result).of
	if owner.call.id != e.ID && !excused(owner) {
		s.fail("%s: a success by the row of %s", e.ID, owner.call.id)
	}
	if owner.partial && !slices.ContainsFunc(s.attempts, excused) {
		s.fail("%s: a success, although its link was dropped", e.ID)
	}
}

// checkMaySend looks at the store as the sender is called.
func (s *simulation) checkMaySend(c *call) {
	if s.fileAway {
		s.fail("%s: sent while the store's file was away", c.id)
		return
	}
	entries := s.stored()
	if len(entries) == 0 || entries[0].ID != c.id {
		s.fail("%s: sent without an entry", c.id)
		return
	}
	latest := len(c.message.Files) == 0 // for one part there is one latest entry
	for _, e := range entries[1:] {
		if e.Result.SafeToRetry() {
			continue
		}
		shown := e.ID == c.repeats && c.shown != ""
		if shown && e.Result.Status != c.shown {
			s.fail("%s: sent, although %s is no longer as shown", c.id, e.ID)
		}
		if s.forgotten[e.ID] {
			continue
		}
		guards := false
		if latest && shareAPart(s.messageOf(e.ID), c.message) {
			latest, guards = false, e.ID != c.repeats && s.now.Sub(e.Started) < day
		}
		if (shown || guards) && !c.misread && s.retriedBefore(e, c.began) {
			s.fail("%s: sent, although Messages had retried %s", c.id, e.ID)
		}
	}
}

func (s *simulation) messageOf(id string) confirm.Message {
	return s.calls[slices.IndexFunc(s.calls, func(c *call) bool { return c.id == id })].message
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

// repeatedAfter reports whether the person asked for a repeat that led to id's
// attempt coming after a.
func (s *simulation) repeatedAfter(a *attempt, id string) bool {
	from, to := slices.Index(s.attempts, a), slices.Index(s.attempts, s.lastAttempt(id))
	return from < to && slices.ContainsFunc(s.attempts[from+1:to+1], func(b *attempt) bool { return b.call.repeats != "" })
}

func sameRecipient(m, n confirm.Message) bool {
	isSam := func(to string) bool { return to == email || handle.Same(to, person, 1) }
	return m.To == n.To || isSam(m.To) && isSam(n.To) // there is one group
}

func shareAPart(m, n confirm.Message) bool {
	return sameRecipient(m, n) && (m.Text != "" && m.Text == n.Text || len(m.Files) > 0 && len(n.Files) > 0)
}

func mayShareARow(m, n confirm.Message) bool {
	return shareAPart(m, n) || strings.HasSuffix(m.Text, link) && strings.HasSuffix(n.Text, link)
}

func (s *simulation) checkNothingWentTwice() {
	for i, a := range s.attempts {
		for _, b := range s.attempts[i+1:] {
			if a.sentAt.IsZero() || b.sentAt.IsZero() || !shareAPart(a.call.message, b.call.message) {
				continue
			}
			answered := s.answered[a.call.id]
			isNew := b.sentAt.Sub(a.started) >= 24*time.Hour || !answered.IsZero() && b.sentAt.Sub(answered) >= 10*time.Minute
			if a.call.id == b.call.id || !isNew && !s.repeatedAfter(a, b.call.id) {
				s.fail("%s and %s both went out", a.call.id, b.call.id)
			}
		}
	}
}

func (s *simulation) checkAllResolve() {
	for _, a := range s.attempts {
		contested := slices.ContainsFunc(s.attempts, func(b *attempt) bool {
			return b.call.id != a.call.id && mayShareARow(a.call.message, b.call.message) &&
				b.started.Sub(a.started).Abs() <= 10*time.Minute && (!b.refused || s.lostCommit)
		})
		if a != s.lastAttempt(a.call.id) || a.sentAt.IsZero() || a.partial || contested || s.forgotten[a.call.id] {
			continue
		}
		want := confirm.Delivered
		for _, r := range s.rows {
			if r.of == a && r.ErrorCode != 0 {
				want = confirm.NotDelivered
			} else if r.of == a && !r.Delivered && want == confirm.Delivered {
				want = confirm.Sent
			}
		}
		c := s.recheckCall(a.call.id, func(e outbox.Entry, err error) {
			if e.Result.Status != want || err != nil {
				s.fail("%s: never resolved to %s: %v", e.ID, want, err)
			}
		})
		for s.resume(c) {
		}
	}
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
