package outbox_test

import (
	"slices"
	"strings"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/handle"
)

// The rules of the guard and of whose row it is, as the simulation holds them
// against what really happened. They share no code with the outbox.

func isSam(to string) bool { return to == email || handle.Same(to, person, 1) }

func sameName(m, n confirm.Message) bool {
	return m.Group == n.Group && (m.To == n.To || handle.Same(m.To, n.To, 1))
}

func sameRecipient(m, n confirm.Message) bool {
	return m.To == n.To || isSam(m.To) && isSam(n.To) // there is one group
}

// strangers reports two attempts that cannot know that they have one recipient.
func strangers(a, b *attempt) bool {
	return a.call.blind && b.call.blind && !sameName(a.call.message, b.call.message)
}

// piecesOf returns what a row of the message can carry.
func piecesOf(m confirm.Message) []string {
	pieces := slices.Clone(m.Files)
	if m.Text != "" {
		pieces = append(pieces, m.Text)
	}
	if words, split := strings.CutSuffix(m.Text, " "+link); split {
		pieces = append(pieces, words, link)
	}
	return pieces
}

func exactly(m, n confirm.Message) bool {
	return m.Text != "" && m.Text == n.Text || len(m.Files) > 0 && len(n.Files) > 0 // there is one file
}

func loosely(m, n confirm.Message) bool {
	plain := strings.NewReplacer("!", "", "\u200B", "")
	return slices.ContainsFunc(piecesOf(m), func(p string) bool {
		return slices.ContainsFunc(piecesOf(n), func(q string) bool { return strings.EqualFold(plain.Replace(p), plain.Replace(q)) })
	})
}

func (s *simulation) checkNothingWentTwice() {
	for i, a := range s.attempts {
		for _, b := range s.attempts[i+1:] {
			if a.sentAt.IsZero() || b.sentAt.IsZero() {
				continue
			}
			if a.call.id == b.call.id || s.guardedAgainst(a, b) && !s.repeatedAfter(a, b) {
				s.fail("%s and %s both went out", a.call.id, b.call.id)
			}
		}
	}
}

func (s *simulation) guardedAgainst(a, b *attempt) bool {
	m, n := a.call.message, b.call.message
	if !sameRecipient(m, n) || !loosely(m, n) || strangers(a, b) {
		return false
	}
	// b must see what has been true of a's rows for as long as it ran, if it could
	// read them, and they can be nobody else's.
	throughout := func(is func(*simRow, time.Time) bool) bool {
		return !b.call.misread && !s.forgotten[a.call.id] && !s.contested(a) && slices.ContainsFunc(s.rows, func(r *simRow) bool {
			return r.of == a && is(r, b.call.began) && is(r, b.sentAt)
		})
	}
	age := b.sentAt.Sub(a.started)
	switch {
	case throughout((*simRow).waitsAt):
		return age < week
	case !a.heardAt.IsZero() && !throughout((*simRow).failsAt):
		return exactly(m, n) && b.sentAt.Sub(a.heardAt) < 10*time.Minute
	}
	return age < day
}

func (r *simRow) waitsAt(t time.Time) bool {
	return r.heldBack && !t.Before(r.Date) && t.Before(r.settlesAt)
}

func (r *simRow) failsAt(t time.Time) bool {
	return r.fails && !t.Before(r.settlesAt) && (r.retriedAt.IsZero() || t.Before(r.retriedAt))
}

// counts reports whether the row counts for the attempt, whoever sent it.
func (r *simRow) counts(a *attempt) bool {
	m, from := a.call.message, a.started
	if a.call.baseline >= 0 {
		from = from.Add(-time.Second)
	}
	return r.showsUnder(m.To, m.Group) && slices.Contains(piecesOf(m), r.body+r.file) &&
		r.ID > a.call.baseline && !r.Date.Before(from) && !r.Date.After(a.started.Add(10*time.Minute))
}

// contested reports that some row counts for the attempt and for another.
func (s *simulation) contested(a *attempt) bool {
	return slices.ContainsFunc(s.rows, func(r *simRow) bool {
		return r.counts(a) && slices.ContainsFunc(s.attempts, func(b *attempt) bool { return b != a && r.counts(b) })
	})
}

// checkAllResolve rechecks each entry when all is quiet, and judges it by the rows
// that the rules give it: the rows that it saved before another entry came, and
// those for which it is the newest entry that may have gone out.
func (s *simulation) checkAllResolve() {
	var standing []*attempt // newest first
	for _, e := range s.stored() {
		if !e.Result.SafeToRetry() {
			standing = append(standing, s.lastAttempt(e.ID))
		}
	}
	given := map[*attempt][]*simRow{}
	for _, r := range s.rows {
		if slices.Contains(standing, r.savedBy) {
			given[r.savedBy] = append(given[r.savedBy], r)
		} else if i := slices.IndexFunc(standing, r.counts); i >= 0 {
			given[standing[i]] = append(given[standing[i]], r)
		}
	}
	for _, a := range standing {
		unfenced := slices.ContainsFunc(s.attempts, func(b *attempt) bool { return a.call.message.Group != "" && strangers(a, b) })
		if s.forgotten[a.call.id] || unfenced {
			continue
		}
		c := s.recheckCall(a.call.id, func(e outbox.Entry, err error) {
			s.must(err)
			for _, r := range s.rowsOf(e) {
				if !slices.Contains(given[a], r) {
					s.fail("%s: it has taken the row %s", e.ID, r.GUID)
				}
			}
			if want := statusesBy(given[a], a.call.message); !slices.Contains(want, e.Result.Status) {
				s.fail("%s: it is %s, and not one of %q", e.ID, e.Result.Status, want)
			}
		})
		for s.resume(c) {
		}
	}
}

// statusesBy returns the statuses that a message may have with these rows.
func statusesBy(rows []*simRow, m confirm.Message) []confirm.Status {
	var carried []string
	worst := confirm.Delivered
	for _, r := range rows {
		carried = append(carried, r.body+r.file)
		if r.ErrorCode != 0 {
			worst = confirm.NotDelivered
		} else if !r.Delivered && worst == confirm.Delivered {
			worst = confirm.Sent
		}
	}
	// Here Messages always splits a link from its words.
	needed := slices.DeleteFunc(piecesOf(m), func(p string) bool { return strings.HasSuffix(p, " "+link) })
	switch {
	case slices.ContainsFunc(needed, func(p string) bool { return !slices.Contains(carried, p) }):
		return []confirm.Status{confirm.Unconfirmed}
	case len(carried) > len(needed): // the outcome depends on which row it saw first
		return []confirm.Status{confirm.Unconfirmed, confirm.Sent, confirm.Delivered, worst}
	}
	return []confirm.Status{worst}
}
