package outbox_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func TestWhatIsARepeat(t *testing.T) {
	type m = confirm.Message
	link := "see https://example.com"
	for _, c := range []struct {
		name          string
		first, second m
		repeat        bool
	}{
		{"the same", hi, hi, true},
		{"another spelling", hi, m{To: "(202) 555-0101", Text: "hi"}, true},
		{"a spelling for another account", m{To: "07700 900101", Text: "hi"}, m{To: "7700900101", Text: "hi"}, true},
		{"an email in capitals", m{To: "ann@example.com", Text: "hi"}, m{To: "Ann@Example.com", Text: "hi"}, true},
		{"the text, spaced and on another service", hi, m{To: person, Text: " hi\n", Service: "SMS"}, true},
		{"the text with a new file", hi, m{To: person, Text: "hi", Files: []string{"a.png"}}, true},
		{"a file with new text", m{To: person, Text: "hi", Files: []string{"a.png", "b.png"}}, m{To: person, Text: "ho", Files: []string{"/tmp/b.png"}}, true},
		{"a group under another service", m{Group: "any;+;chat1", Text: "hi"}, m{Group: "SMS;+;chat1", Text: "hi"}, true},

		{"other words", hi, m{To: person, Text: "Hi"}, false},
		{"another person with the same last digits", hi, m{To: "+14155550101", Text: "hi"}, false},
		{"another group", m{Group: "any;+;chat1", Text: "hi"}, m{Group: "any;+;chat2", Text: "hi"}, false},
		{"a file named like the text", hi, m{To: person, Files: []string{"hi"}}, false},
		{"the words before a link", m{To: person, Text: link}, m{To: person, Text: "see"}, false},
		{"the words with a link", m{To: person, Text: "see"}, m{To: person, Text: link}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHost(t)
			h.Must(h.store.PutChat(t.Context(), "other"))
			h.do(outbox.Request{Chat: "other", Caller: "somebody", ID: "a", Message: c.first}, "delivered")
			want, foreseen := "delivered", ""
			if c.repeat {
				want, foreseen = "repeats a delivered", "repeats a delivered"
			}
			h.expect(outbox.Entry{}, h.box.CheckRepeat(t.Context(), c.second), foreseen)
			h.do(request("b", c.second), want)
		})
	}
}

func TestHowLongARepeatIsRefused(t *testing.T) {
	for _, c := range []struct {
		name   string
		guard  time.Duration
		script mt.Script
		first  string
		lasts  time.Duration // from the end of the first send
	}{
		{"delivered", 0, mt.Delivered(), "delivered", 10 * time.Minute},
		{"sent", 0, mt.Offline(), "sent", 10 * time.Minute},
		{"not delivered", 0, mt.Failed(), "not_delivered", 10 * time.Minute},
		{"unconfirmed", 0, silent, "unconfirmed no_matching_row", 24*time.Hour - 5*time.Second},
		{"a short guard", time.Second, mt.Delivered(), "delivered", time.Second},
		{"a long guard", 48 * time.Hour, silent, "unconfirmed no_matching_row", 48*time.Hour - 5*time.Second},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHostWith(t, outbox.Options{Guard: c.guard})
			h.Next(c.script)
			h.send("a", c.first)
			h.wait(c.lasts - 1)
			h.send("b", "repeats a "+c.first)
			h.wait(1)
			h.send("b", "delivered")
			h.expectCalls(2)
		})
	}
}

func TestGuardRunsFromTheFirstAnswer(t *testing.T) {
	h := newHost(t)
	h.Next(mt.Script{Steps: []mt.Step{{After: time.Minute, State: mt.State{Sent: true}}, {After: 65 * time.Minute, State: delivered}}})
	h.send("a", "unconfirmed no_matching_row")
	h.wait(time.Hour)
	h.send("b", "repeats a sent")
	h.wait(10*time.Minute - 1)
	h.send("b", "repeats a delivered")
	h.wait(1)
	h.send("b", "delivered")
}

func TestGuardOff(t *testing.T) {
	h := newHostWith(t, outbox.Options{Guard: -1})
	h.Next(silent)
	h.send("a", "unconfirmed no_matching_row")
	h.send("b", "delivered")
	h.send("b", "delivered replayed")
	h.expectCalls(2)
}

func TestRepeatsWorksOnce(t *testing.T) {
	h := newHost(t)
	h.send("a", "delivered")
	h.repeat("b", "nonsense", "repeats a delivered")
	h.Next(refuses)
	h.repeat("b", "a", "not_sent error:not-sent")
	h.send("b", "repeats a delivered")
	h.repeat("c", "a", "delivered")
	h.repeat("c", "a", "delivered replayed")
	h.repeat("b", "a", "repeats c delivered")
	h.expectCalls(3)
}

func TestOnlyTheLatestEntryOfAPartGuards(t *testing.T) {
	h := newHost(t)
	h.Next(silent)
	h.send("a", "unconfirmed no_matching_row")
	h.repeat("b", "a", "delivered")
	h.wait(10 * time.Minute)
	h.send("c", "delivered")
}

func TestRepeatOfSeveralEntries(t *testing.T) {
	h := newHost(t)
	h.do(request("a", confirm.Message{To: person, Files: []string{"a.png"}}), "delivered")
	h.do(request("c", confirm.Message{To: person, Text: "hi"}), "delivered")
	h.do(request("b", confirm.Message{To: person, Files: []string{"b.png"}}), "delivered")
	r := request("all", confirm.Message{To: person, Text: "hi", Files: []string{"b.png", "a.png"}})
	r.Repeats = "a"
	h.do(r, "repeats b delivered")
	r.Repeats = "b"
	h.do(r, "delivered")
}

func TestRepeatErrorSaysWhatHappened(t *testing.T) {
	h := newHost(t)
	h.send("a", "delivered")
	err := h.box.CheckRepeat(t.Context(), hi)
	for _, want := range []string{"was not sent", "only the person", "was delivered"} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%q lacks %q", err, want)
		}
	}
	if err := h.box.CheckRepeat(t.Context(), confirm.Message{}); err == nil || errors.As(err, new(*outbox.RepeatError)) {
		t.Errorf("an invalid message gave %v", err)
	}
}

func TestShown(t *testing.T) {
	recovers := mt.Script{Steps: append(mt.Failed().Steps, mt.Step{After: time.Minute, State: delivered})}
	for _, c := range []struct {
		name     string
		script   mt.Script
		deciding time.Duration
		shown    confirm.Status
		want     string
	}{
		{"it is as the person saw it", mt.Failed(), 2 * time.Minute, confirm.NotDelivered, "delivered"},
		{"it was delivered meanwhile", recovers, 2 * time.Minute, confirm.NotDelivered, "repeats a delivered"},
		{"it was delivered, and the person took days", recovers, 72 * time.Hour, confirm.NotDelivered, "repeats a delivered"},
		{"the person has seen the news", recovers, 2 * time.Minute, confirm.Delivered, "delivered"},
		{"the host does not say", recovers, 2 * time.Minute, "", "delivered"},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHost(t)
			h.Next(c.script)
			h.send("a", "not_delivered")
			h.wait(c.deciding)
			r := request("b", hi)
			r.Repeats, r.Shown = "a", c.shown
			h.do(r, c.want)
		})
	}
}
