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

func TestShownWithoutAnEntryToShow(t *testing.T) {
	h := newHost(t)
	h.Next(refuses)
	h.send("a", "not_sent error:not-sent")
	for _, repeats := range []string{"a", "nonsense", ""} {
		r := say("after " + repeats)
		r.Repeats, r.Shown = repeats, confirm.Unconfirmed
		h.do(r, "delivered")
	}
	h.sql("UPDATE sendproof_outbox SET ticket = '' WHERE id = 'a'")
	r := say("b")
	r.Repeats, r.Shown = "a", confirm.Unconfirmed
	h.do(r, "error:unreadable")
}

func TestMessagesRetriesAFailedRow(t *testing.T) {
	for _, c := range []struct {
		name  string
		state mt.State // of the row, a minute after it failed
		age   time.Duration
		want  string
	}{
		{"it is delivered", delivered, 11 * time.Minute, "repeats a delivered"},
		{"it is on its way, late in the day", mt.State{}, day - 1, "repeats a unconfirmed not_yet_sent"},
		{"it fails in another way", mt.State{ErrorCode: 4}, 11 * time.Minute, ""},
		{"that was over a day ago", delivered, day, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHost(t)
			h.Next(then(mt.Failed(), time.Minute, c.state))
			h.wait(h.send("a", "not_delivered").Started.Add(c.age).Sub(h.Now()))
			if c.want != "" {
				h.send("b", c.want)
				h.wait(10*time.Minute - 1) // its time has started again
				h.send("b", c.want)
				h.wait(1)
			}
			h.send("b", "delivered")
			h.expectCalls(2)
		})
	}
}

func TestTheGuardsRecheck(t *testing.T) {
	h := newHost(t)
	h.Next(then(mt.Failed(), time.Minute, delivered))
	h.send("a", "not_delivered")
	h.wait(time.Hour)
	heal := h.failWrites()
	h.send("b", "error:other") // what it found could not be stored
	heal()
	h.expect(outbox.Entry{}, h.box.CheckRepeat(t.Context(), hi), "repeats a delivered")
	h.expectCalls(1)
}

func TestALateFailureStartsTheGuardAgain(t *testing.T) {
	h := newHost(t)
	h.Next(then(mt.Offline(), time.Hour, failed))
	h.send("a", "sent")
	h.wait(time.Hour)
	h.recheck("a", "not_delivered")
	h.send("b", "repeats a not_delivered")
}

func TestARepeatUnderAnotherName(t *testing.T) {
	email := confirm.Message{To: "Sam@example.com", Text: "hi"}
	oldID, newID := confirm.Message{Group: "SMS;+;chat1", Text: "hi"}, confirm.Message{Group: "RCS;+;chat2", Text: "hi"}
	const refused = "repeats a unconfirmed no_matching_row"
	for _, c := range []struct {
		name          string
		first, second confirm.Message
		history       func(*host)
		want          string
	}{
		{"a phone, then an email address", confirm.Message{To: "202 555 0101", Text: "hi"}, email, func(*host) {}, refused},
		{"an email address, then a phone", email, hi, func(*host) {}, refused},
		{"a group's other id", oldID, newID, func(*host) {}, refused},
		{"somebody else", hi, confirm.Message{To: "kim@example.com", Text: "hi"}, func(*host) {}, "delivered"},
		{"a history that knows no aliases", hi, email, func(h *host) { h.Checker.History = struct{ confirm.History }{h} }, "delivered"},
		{"a history that fails to tell", hi, email, func(h *host) { h.nameErr = errFault }, "delivered"},
		{"that history, and the same name", hi, hi, func(h *host) { h.nameErr = errFault }, refused},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHost(t)
			h.linkNames()
			h.Next(silent)
			h.do(request("a", c.first), "unconfirmed no_matching_row")
			c.history(h)
			h.do(request("b", c.second), c.want)
		})
	}
}

// linkNames gives the person an email address, and a group two ids.
func (h *host) linkNames() {
	h.Direct(person)
	h.Direct("sam@example.com")
	h.SamePerson(person, "sam@example.com")
	h.SameGroup(h.Chat(mt.Chat{Group: "SMS;+;chat1"}), h.Chat(mt.Chat{Group: "RCS;+;chat2"}))
}

func TestTheLatestEntryUnderAnyNameGuards(t *testing.T) {
	h := newHost(t)
	h.linkNames()
	h.send("a", "delivered")
	r := request("b", confirm.Message{To: "sam@example.com", Text: "hi"})
	r.Repeats = "a"
	h.do(r, "delivered")
	h.repeat("c", "a", "repeats b delivered")
	r.ID = "c"
	h.do(r, "repeats b delivered")
}

func TestAnOldSuccessDoesNotGuardAgain(t *testing.T) {
	h := newHost(t)
	h.Next(then(mt.Offline(), time.Minute, failed))
	h.send("a", "sent")
	h.wait(time.Hour)
	h.send("b", "delivered")
}

func TestAPartThatGoesOutWhileThePersonDecidesIsNews(t *testing.T) {
	h := newHost(t)
	script := then(mt.Failed(), time.Minute, delivered)
	script.FileSteps = mt.Failed().Steps
	h.Next(script)
	r := request("a", confirm.Message{To: person, Text: "hi", Files: []string{"a.png"}})
	h.do(r, "not_delivered")
	h.wait(2 * time.Minute)
	r.ID, r.Repeats, r.Shown = "b", "a", confirm.NotDelivered
	h.do(r, "repeats a not_delivered")
	h.expectCalls(1)
	h.do(r, "delivered") // the person has now seen that too
}

func TestASendToAnotherAddressDoesNotEndAGuard(t *testing.T) {
	const email = "sam@example.com"
	h := newHost(t)
	h.Direct(person)
	h.Direct(email)
	h.SamePerson(person, email)
	h.Next(silent, mt.Failed())
	h.send("a", "unconfirmed no_matching_row")
	r := request("b", confirm.Message{To: email, Text: hi.Text})
	r.Repeats = "a"
	h.do(r, "not_delivered")
	h.wait(11 * time.Minute)
	h.send("c", "repeats a unconfirmed no_matching_row")
}
