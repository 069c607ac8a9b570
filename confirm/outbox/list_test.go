package outbox_test

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func (h *host) list(f outbox.Filter) (got []string) {
	for e, err := range h.box.List(h.T.Context(), f) {
		got = append(got, tell(e, err))
	}
	return got
}

func (h *host) expectList(f outbox.Filter, want ...string) {
	h.T.Helper()
	if diff := cmp.Diff(want, h.list(f)); diff != "" {
		h.T.Errorf("listed for %+v (-want +got):\n%s", f, diff)
	}
}

func TestList(t *testing.T) {
	type filter = outbox.Filter
	h := newHost(t)
	h.expectList(filter{})
	h.Must(h.store.PutChat(t.Context(), "other"))
	h.Next(mt.Delivered(), refuses, mt.Offline(), mt.Failed())
	h.do(request("a", hi), "delivered")
	h.do(request("b", confirm.Message{To: "(202) 555-0101", Text: "ho"}), "not_sent error:not-sent")
	h.wait(time.Second)
	third := h.do(outbox.Request{Chat: "other", Caller: "agent", ID: "c", Message: confirm.Message{Group: "any;+;chat1", Text: "hi"}}, "sent")
	h.do(request("d", confirm.Message{To: "+14155550101", Text: "hi"}), "not_delivered")
	h.crash(request("e", confirm.Message{To: "Ann@example.com", Text: "hi"}), silent)
	const a, b, c, d, e = "a delivered", "b not_sent", "c sent", "d not_delivered", "e unconfirmed check_stopped"

	h.afterRead = func() { t.Error("the history was read") }
	h.expectList(filter{}, e, d, c, b, a)
	h.expectList(filter{Chat: "other"}, c)
	h.expectList(filter{Chat: "nowhere"})
	h.expectList(filter{To: "202.555.0101"}, b, a)
	h.expectList(filter{To: " mailto:ann@EXAMPLE.com"}, e)
	h.expectList(filter{Group: "SMS;+;chat1"}, c)
	h.expectList(filter{Status: []confirm.Status{confirm.Unconfirmed, confirm.Delivered, confirm.Cancelled}}, e, a)
	h.expectList(filter{Since: third.Started}, e, d, c)
	h.expectList(filter{Since: third.Started.Add(1)}, e, d)
	h.expectList(filter{Since: third.Started, Until: third.Started.Add(1)}, c)
	h.expectList(filter{Until: third.Started}, b, a)
	h.expectList(filter{Until: third.Started.Add(1)}, c, b, a)
	h.expectList(filter{Until: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)}, e, d, c, b, a)
	h.expectList(filter{Until: time.Date(1000, 1, 1, 0, 0, 0, 0, time.UTC)})
	h.expectList(filter{Chat: chat, To: person, Status: []confirm.Status{confirm.NotSent}, Until: h.Now()}, b)

	for _, f := range []filter{
		{To: "Mum"}, {Group: "chat1"}, {To: person, Group: "any;+;chat1"}, {Status: []confirm.Status{confirm.Sent, "read"}},
	} {
		h.expectList(f, "error:invalid")
	}

	h.sql("UPDATE sendproof_outbox SET ticket = '' WHERE id = 'b'")
	h.expectList(filter{To: person}, "error:unreadable", a)
	h.sql("ALTER TABLE sendproof_outbox RENAME TO gone")
	h.expectList(filter{}, "error:unreadable")
}

func TestListHoldsNoLock(t *testing.T) {
	h := newHost(t)
	h.use(h.hostStore(""), outbox.Options{}) // with one connection
	h.do(say("a"), "delivered")
	h.do(say("b"), "delivered")
	for e, err := range h.box.List(t.Context(), outbox.Filter{}) {
		h.Must(err)
		h.do(say(e.ID+" again"), "delivered")
	}
	for _, err := range h.box.List(t.Context(), outbox.Filter{}) {
		h.Must(err)
		break
	}
	h.expectCalls(4)
}

func TestALoggedFilterHasNoRecipient(t *testing.T) {
	var log strings.Builder
	slog.New(slog.NewTextHandler(&log, nil)).Info("", "a", outbox.Filter{To: person}, "b", outbox.Filter{Group: "any;+;chat1"})
	got := log.String()
	if strings.Contains(got, "0101") || strings.Contains(got, "chat1") ||
		!strings.Contains(got, "a.to=true a.group=false") || !strings.Contains(got, "b.to=false b.group=true") {
		t.Errorf("the log holds %s", got)
	}
}
