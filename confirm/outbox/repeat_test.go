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

func TestWhatIsARepeatOfAnEntryInDoubt(t *testing.T) {
	text := func(s string) confirm.Message { return confirm.Message{To: person, Text: s} }
	file := func(s string) confirm.Message { return confirm.Message{To: person, Files: []string{s}} }
	first := text("I'm late, there at 5")
	for _, c := range []struct {
		name          string
		first, second confirm.Message
		repeat        bool
	}{
		{"another case", first, text("i'm LATE, there at 5"), true},
		{"other spacing", first, text("I'm late,there\n\nat5"), true},
		{"other punctuation", first, text("Im late — there at 5…!"), true},
		{"another apostrophe", first, text("I`m late, there at 5"), true},
		{"invisible characters", first, text("\uFEFFI'm la\u200Bte,\u2060 th\u00ADere\u200D at\u3164 5\U000E0020"), true},
		{"wide letters", first, text("Ｉ＇ｍ late， there at ５"), true},
		{"a case that changes the length", text("Straße"), text("STRASSE"), true},
		{"another dash between digits", text("3-4"), text("3 – 4"), true},
		{"a comma before a year", text("May 5, 2027"), text("May 5 2027"), true},
		{"another mark beside a space", text("Table for 4. 7pm?"), text("Table for 4, 7pm?"), true},
		{"Turkish capitals", text("İyi akşamlar ışık"), text("iyi AKŞAMLAR IŞIK"), true},
		{"a bar for a dash", text("late | sorry"), text("late - sorry"), true},
		{"its link in brackets", text("see " + link), text("<" + link + ">"), true},
		{"punctuation alone, spaced", text("?!"), text("? !"), true},
		{"its link alone", text("see " + link), text(link), true},
		{"its words alone", text("see " + link), text("See:"), true},
		{"its link in another text", text("see " + link), text(link + " is it"), true},
		{"its link with a full stop", text(link), text("Look at " + link + "."), true},
		{"its words with another link", text("see " + link), text("see " + link + "/other"), true},
		{"its text with a link", text("see"), text("see " + link), true},
		{"a file's name in another case", file("/a/Photo.PNG"), file("/b/photo.png"), true},

		{"other words", first, text("I'm early, there at 5"), false},
		{"a point between digits", text("1.5"), text("15"), false},
		{"another mark between digits", text("at 1:30"), text("at 1.30"), false},
		{"another emoji", text("ok 👍"), text("ok 👎"), false},
		{"an accent", text("si"), text("sí"), false},
		{"punctuation alone", text(":)"), text(":("), false},
		{"a link in the middle", text("see " + link + " now"), text(link), false},
		{"a file's name with other punctuation", file("a-b.png"), file("ab.png"), false},
		{"a file named like the text", text("hi"), file("hi"), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHost(t)
			h.Next(silent)
			h.do(request("a", c.first), "unconfirmed no_matching_row")
			h.wait(time.Hour)
			want := "delivered"
			if c.repeat {
				want = "repeats a unconfirmed no_matching_row"
			}
			h.do(request("b", c.second), want)
		})
	}
}

func TestAnEntryThatFailsLaterGuardsAgainstItsLikes(t *testing.T) {
	h := newHost(t)
	h.Next(then(mt.Offline(), time.Minute, failed))
	h.send("a", "sent")
	like := confirm.Message{To: person, Text: "Hi!"}
	h.expect(outbox.Entry{}, h.box.CheckRepeat(t.Context(), like), "")
	h.wait(time.Minute)
	h.do(request("b", like), "repeats a not_delivered")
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

func TestARepeatUnderAnotherName(t *testing.T) {
	email := confirm.Message{To: "Sam@example.com", Text: "hi"}
	oldID, newID := confirm.Message{Group: "SMS;+;chat1", Text: "hi"}, confirm.Message{Group: "RCS;+;chat2", Text: "hi"}
	const refused = "repeats a unconfirmed no_matching_row"
	unreadable := func(h *host) { h.nameErr, h.readErr = errFault, errFault }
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
		{"a history that knows no aliases", hi, email, func(h *host) { h.Checker.History = struct{ confirm.History }{h} }, refused},
		{"an unreadable history", hi, email, unreadable, refused},
		{"that history, and the number as typed", email, confirm.Message{To: "(202) 555-0101", Text: "Hi!"}, unreadable, refused},
		{"that history, and a group's other id", oldID, newID, unreadable, refused},
		{"that history, and the same name", hi, hi, unreadable, refused},
		{"that history, and a number that ends like an alias", email, confirm.Message{To: "+14155550101", Text: "hi"}, func(h *host) { h.nameErr = errFault }, "delivered"},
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

func TestAnEarlierEntrysAliasesServeWhileTheHistoryIsUnreadable(t *testing.T) {
	for _, known := range []string{person, email} {
		h := newHost(t)
		h.linkNames()
		h.do(request("old", confirm.Message{To: known, Text: "other words"}), "delivered")
		h.wait(30 * day)
		h.nameErr, h.readErr = errFault, errFault
		h.send("a", "unconfirmed history_unreadable")
		h.do(request("b", confirm.Message{To: email, Text: "hi"}), "repeats a unconfirmed history_unreadable")
		h.do(request("c", confirm.Message{To: "kim@example.com", Text: "hi"}), "unconfirmed history_unreadable")
	}
}

func TestARepeatErrorHidesNoEntryAndClaimsNoMore(t *testing.T) {
	h := newHost(t)
	h.Next(then(stuck, time.Hour, delivered), mt.Failed())
	h.send("a", "unconfirmed not_yet_sent")
	h.repeat("b", "a", "not_delivered")
	h.wait(time.Hour)

	refusal, _ := errors.AsType[*outbox.RepeatError](h.box.CheckRepeat(t.Context(), hi))
	if refusal.Earlier.ID != "b" || !refusal.Whole || len(refusal.Others) != 1 || tell(refusal.Others[0], nil) != "a delivered" ||
		!strings.Contains(refusal.Error(), "Another such message before it has gone out") {
		t.Errorf("got %+v", *refusal)
	}
	h.Next(mt.Script{})
	_, err := h.box.Send(t.Context(), outbox.Request{ID: "c", Message: confirm.Message{To: person, Text: "On my way"}})
	h.Must(err)
	refusal, _ = errors.AsType[*outbox.RepeatError](h.box.CheckRepeat(t.Context(), confirm.Message{To: person, Text: "on my way!"}))
	if !refusal.Whole {
		t.Errorf("written again: got %+v", *refusal)
	}
	refusal, _ = errors.AsType[*outbox.RepeatError](h.box.CheckRepeat(t.Context(), confirm.Message{To: person, Text: "hi " + link}))
	if refusal.Whole || !strings.Contains(refusal.Error(), "shares a link") {
		t.Errorf("got %+v", *refusal)
	}
}
