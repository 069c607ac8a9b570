package outbox_test

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func toMany(prefix string, n int) (requests []outbox.Request) {
	for i := range n {
		requests = append(requests, request(fmt.Sprint(prefix, i), confirm.Message{To: fmt.Sprintf("+120255501%02d", i), Text: "hi"}))
	}
	return requests
}

func (h *host) sendAll(ctx context.Context, requests []outbox.Request, want ...string) {
	h.T.Helper()
	entries, errs := h.box.SendAll(ctx, requests)
	for i := range requests {
		h.expect(entries[i], errs[i], want[i])
	}
}

func TestSendAllOverlapsTheWindows(t *testing.T) {
	h := newHost(t)
	h.Checker.Patience = 30 * time.Second
	h.Next(mt.Offline(), mt.SMSFallback(), refuses, silent, mt.LateError(), mt.Offline(), stuck)
	start := h.Now()
	h.sendAll(t.Context(), toMany("a", 7),
		"sent", "sent", "not_sent error:not-sent", "unconfirmed no_matching_row", "not_delivered", "sent", "unconfirmed not_yet_sent")
	if took := h.Now().Sub(start); took != h.Checker.Patience {
		t.Errorf("it took %v", took)
	}
	for i, m := range h.Calls() {
		if m.To != toMany("a", 7)[i].Message.To {
			t.Errorf("message %d is out of order", i)
		}
	}

	h.wait(10*time.Minute - 1)
	h.sendAll(t.Context(), toMany("b", 1), "repeats a0 sent")
	h.wait(1)
	h.sendAll(t.Context(), toMany("b", 4), "delivered", "delivered", "delivered", "repeats a3 unconfirmed no_matching_row")
}

func TestSendAllGuardsForADayUntilItReturns(t *testing.T) {
	h := newHost(t)
	h.Next(mt.Delivered(), mt.Offline())
	h.After(2*time.Second, func() { panic(h) }) // the first has its result, and the second is being checked
	func() {
		defer func() { _ = recover() }()
		h.box.SendAll(t.Context(), toMany("a", 2))
	}()
	h.expectList(wholeChat, "a1 unconfirmed check_stopped", "a0 delivered")
	h.wait(time.Hour)
	h.sendAll(t.Context(), toMany("b", 3), "repeats a0 delivered", "repeats a1 sent", "delivered")
}

func TestSendAllWhoseContextEnds(t *testing.T) {
	h := newHost(t)
	ctx, stop := context.WithCancel(t.Context())
	h.inSender = func() { h.inSender = stop }
	h.sendAll(ctx, toMany("a", 3), "delivered", "delivered", "cancelled error:cancelled")
	h.wait(time.Hour)
	h.sendAll(t.Context(), toMany("b", 3), "repeats a0 delivered", "repeats a1 delivered", "delivered")
}

func TestForesee(t *testing.T) {
	h := newHost(t)
	h.linkNames()
	text := func(to, s string) confirm.Message { return confirm.Message{To: to, Text: s} }
	const kim = "kim@example.com"
	expect := func(m confirm.Message, repeats, inDoubt string) {
		t.Helper()
		id := func(e *outbox.Entry) string { return cmp.Or(e, new(outbox.Entry)).ID }
		got := must(h.box.Foresee(t.Context(), m))[0]
		if earlier := cmp.Or(got.Repeat, new(outbox.RepeatError)).Earlier.ID; earlier != repeats || id(got.InDoubt) != inDoubt {
			t.Errorf("%s repeats %q, with %q in doubt; want %q and %q", m.Text, earlier, id(got.InDoubt), repeats, inDoubt)
		}
	}
	h.crash(request("waits", text(kim, "hi")), stuck)
	h.Next(late(time.Minute))
	h.send("late", "unconfirmed no_matching_row")
	h.do(request("fine", text("+14155550101", "hi")), "delivered")
	h.wait(time.Minute)

	expect(text("+14155550101", "hi"), "fine", "")
	expect(text("+14155550101", "other words"), "", "")
	expect(text(email, "other words"), "", "late")
	h.wait(day)
	expect(text(person, "other words"), "", "")
	expect(text(kim, "other words"), "", "waits")

	_, err := h.box.Foresee(t.Context(), hi, text(kim, "Hi!"), text(email, "Hi!"))
	if err == nil || !strings.Contains(err.Error(), "index 0 and 2") {
		t.Errorf("got %v", err)
	}
	if _, err := h.box.Foresee(t.Context(), confirm.Message{}); err == nil {
		t.Error("an invalid message passed")
	}
}
