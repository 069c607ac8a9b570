package outbox_test

import (
	"context"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func TestGuardOff(t *testing.T) {
	h := newHostWith(t, outbox.Options{Guard: -1})
	h.Next(silent)
	h.send("a", "unconfirmed no_matching_row")
	h.send("b", "delivered")
	h.send("b", "delivered replayed")
	h.expectCalls(2)
}

// stuck is a message whose row Messages keeps, and does not send.
var stuck = mt.Script{Steps: []mt.Step{{}}}

// expectGuard makes sure that hi is refused up to a time, and sent from then on.
func (h *host) expectGuard(until time.Time, refusal string) {
	h.T.Helper()
	calls := len(h.Calls())
	h.wait(until.Sub(h.Now()) - 1)
	h.send("retry", refusal)
	h.wait(1)
	h.send("retry", "delivered")
	h.expectCalls(calls + 1)
}

func TestACallerWhoKnowsIsRefusedBriefly(t *testing.T) {
	for _, c := range []struct {
		name         string
		guard, lasts time.Duration
		script       mt.Script
		first, last  string
	}{
		{"delivered", 0, 10 * time.Minute, mt.Delivered(), "delivered", "delivered"},
		{"sent", 0, 10 * time.Minute, mt.Offline(), "sent", "sent"},
		{"sent, and then delivered", 0, 10 * time.Minute, then(mt.Offline(), time.Minute, delivered), "sent", "delivered"},
		{"after the sender hung", 0, 10 * time.Minute, mt.Hung(), "delivered", "delivered"},
		{"a short guard", time.Second, time.Second, mt.Delivered(), "delivered", "delivered"},
		{"a long guard", 30 * day, 30 * day, mt.Delivered(), "delivered", "delivered"},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHostWith(t, outbox.Options{Guard: c.guard})
			h.Next(c.script)
			h.send("a", c.first)
			h.expectGuard(h.Now().Add(c.lasts), "repeats a "+c.last)
		})
	}
}

func TestAnyOtherEntryGuardsForADayOrAWeek(t *testing.T) {
	const lost, waiting = "unconfirmed no_matching_row", "unconfirmed not_yet_sent"
	sends := func(script mt.Script, want string) func(*host) {
		return func(h *host) { h.Next(script); h.send("a", want) }
	}
	crashes := func(script mt.Script, then func(*host)) func(*host) {
		return func(h *host) { h.crash(request("a", hi), script); then(h) }
	}
	for _, c := range []struct {
		name   string
		guard  time.Duration
		happen func(*host)
		lasts  time.Duration // from the start
		last   string
	}{
		{"unconfirmed", 0, sends(silent, lost), day, lost},
		{"unconfirmed, with a short guard", time.Second, sends(silent, lost), day, lost},
		{"unconfirmed, with a long guard", 2 * day, sends(silent, lost), 2 * day, lost},
		{"unconfirmed, and then delivered", 0, sends(late(time.Minute), lost), day, "delivered"},
		{"failed", 0, sends(mt.Failed(), "not_delivered"), day, "not_delivered"},
		{"failed, and then sent as a text message", 0, sends(then(mt.Failed(), time.Hour, mt.State{Service: "SMS", Sent: true}), "not_delivered"), day, "sent"},
		{"sent, and then failed unseen", 0, sends(then(mt.Offline(), time.Minute, failed), "sent"), day, "not_delivered"},
		{"sent, failed, and delivered after all", 0, func(h *host) {
			sends(then(then(mt.Offline(), time.Minute, failed), time.Hour, delivered), "sent")(h)
			h.wait(time.Minute)
			h.recheck("a", "not_delivered")
		}, day, "delivered"},
		{"a crash, and a recheck finds it delivered", 0, crashes(mt.Delivered(), func(h *host) { h.recheck("a", "delivered") }), day, "delivered"},
		{"a crash, and Follow finds it delivered", 0, crashes(mt.Delivered(), func(h *host) { h.expectFollow(0, 11*time.Minute, "a delivered") }), day, "delivered"},
		{"a crash, and a replay finds it delivered", 0, crashes(mt.Delivered(), func(h *host) { h.send("a", "delivered replayed") }), day, "delivered"},
		{"delivered, but that could not be stored", 0, func(h *host) {
			var heal func()
			h.inSender = func() { heal = h.failWrites() }
			h.send("a", "delivered")
			heal()
		}, day, "delivered"},
		{"delivered, but the caller had gone", 0, func(h *host) {
			ctx, leave := context.WithCancel(h.T.Context())
			h.afterRead = func() { h.recheck("a", "delivered"); leave() }
			e, err := h.box.Send(ctx, request("a", hi))
			h.expect(e, err, "delivered")
		}, day, "delivered"},

		{"its row waits", 0, sends(stuck, waiting), week, waiting},
		{"its row waits, unseen since a crash", 0, crashes(stuck, func(*host) {}), week, waiting},
		{"it failed, and waits again", 0, sends(then(mt.Failed(), time.Hour, mt.State{}), "not_delivered"), week, waiting},
		{"its row waits, and the history is unreadable", 0, func(h *host) {
			sends(stuck, waiting)(h)
			h.readErr = errFault
			h.After(week-5*time.Second, func() { h.readErr = nil })
		}, week, waiting},
		{"its row waits, and nobody has been able to look", 0, func(h *host) {
			h.readErr = errFault
			sends(stuck, "unconfirmed history_unreadable")(h)
			h.After(week-5*time.Second, func() { h.readErr = nil })
		}, week, "unconfirmed history_unreadable"},
		{"its row waits for two days", 0, sends(then(stuck, 2*day, delivered), waiting), 2 * day, waiting},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHostWith(t, outbox.Options{Guard: c.guard})
			started := h.Now()
			c.happen(h)
			h.expectGuard(started.Add(c.lasts), "repeats a "+c.last)
		})
	}
}

func TestALaterEntryLiftsNoGuard(t *testing.T) {
	for _, to := range []string{person, email} {
		t.Run(to, func(t *testing.T) {
			h := newHost(t)
			h.linkNames()
			h.Next(silent, mt.Failed())
			first := h.send("a", "unconfirmed no_matching_row")
			r := request("b", confirm.Message{To: to, Text: hi.Text})
			r.Repeats = "a"
			h.do(r, "not_delivered")
			h.wait(11 * time.Minute)
			h.send("c", "repeats b not_delivered")

			h.wait(time.Hour)
			h.Must(h.store.PutChat(t.Context(), "other"))
			h.do(outbox.Request{Chat: "other", Caller: "agent", ID: "c", Message: hi, Repeats: "b"}, "delivered")
			h.wait(11 * time.Minute)
			h.send("d", "repeats b not_delivered")
			h.wait(first.Started.Add(day).Sub(h.Now()))
			h.send("d", "repeats b not_delivered") // which began later than a
		})
	}

	h := newHost(t)
	h.Next(silent)
	first := h.send("a", "unconfirmed no_matching_row")
	h.repeat("b", "a", "delivered")
	h.expectGuard(first.Started.Add(day), "repeats a unconfirmed no_matching_row")
}

func TestTheGuardsRecheckCannotBeStored(t *testing.T) {
	h := newHost(t)
	h.crash(request("a", hi), then(stuck, 2*day, delivered))
	h.wait(day + time.Hour)
	heal := h.failWrites()
	h.send("b", "repeats a unconfirmed not_yet_sent")
	heal()

	// Without the table, nobody can tell whether the waiting row is a's.
	h.sql("ALTER TABLE sendproof_outbox_fences RENAME TO gone")
	h.send("b", "error:unreadable")
	h.expectCalls(1)
}
