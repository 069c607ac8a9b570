package approval_test

import (
	"crypto/sha256"
	"fmt"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
)

func TestAllowOnceLeavesNoGrant(t *testing.T) {
	inBothForms(t, "the same call asks again", func(h *host) {
		a := h.start(toAlice(""))
		h.must(h.answer(a, approval.AllowOnce))
		h.must(a.err())
		h.want("asks", h.asks(h.send, toAlice("")), true)
	})
}

func TestWhatAGrantCovers(t *testing.T) {
	inBothForms(t, "a covered call gets a row and no card", func(h *host) {
		h.grant(h.send, toAlice("a"))
		h.unwatch()
		h.want("asks", h.asks(h.send, callOf("b", text{To: alice, Text: "other words"})), false)
		h.wantRow("b", approval.Succeeded, "")
		h.wantEvents("approval.requested a", "approval.resolved a allow_chat")
		h.wantRuns("a", "b")
	})
	inBothForms(t, "not a call whose caller or Broker has gone", func(h *host) {
		h.grant(h.send, toAlice("a"))
		h.wantDenied(h.startAt(endedContext(), h.send, toAlice("b")).err(), approval.Cancelled, "caller_gone")
		h.must(h.Close())
		h.wantDenied(h.start(toAlice("c")).err(), approval.Cancelled, "closed")
		h.want("rows", h.column("SELECT id FROM approval_calls"), []string{"a"})
	})
	inBothForms(t, "exactly its scope", func(h *host) {
		granted := approval.Action{Capability: "c", Operation: "o", Resource: "r", Covers: "it"}
		h.grant(h.describing("granted", granted), toAlice(""))
		h.want("the same by another tool asks", h.asks(h.describing("same", granted), toAlice("")), false)
		for name, change := range map[string]func(*approval.Action){
			"another capability":           func(a *approval.Action) { a.Capability = "C" },
			"another operation":            func(a *approval.Action) { a.Operation = "O" },
			"another resource":             func(a *approval.Action) { a.Resource = "r\u200B" },
			"the same letters, cut anew":   func(a *approval.Action) { a.Capability, a.Operation = "co", "" },
			"a card that offers no grant":  func(a *approval.Action) { a.Covers = "" },
			"a repeat":                     func(a *approval.Action) { a.Repeats = "earlier" },
			"a call with files":            func(a *approval.Action) { a.Files = []string{"a.png"} },
			"a card that offers only deny": func(a *approval.Action) { a.Preview = []approval.Field{{Value: "\u202E", Commit: true}} },
		} {
			a := granted
			change(&a)
			h.want(name+" asks", h.asks(h.describing(name, a), toAlice("")), true)
		}
		h.Watch("chat-2", h.show)
		elsewhere := toAlice("")
		elsewhere.Chat = "chat-2"
		h.want("another chat asks", h.asks(h.describing("elsewhere", granted), elsewhere), true)
	})
	inBothForms(t, "never a repeat", func(h *host) {
		h.grant(h.send, toAlice(""))
		h.want("asks", h.asks(h.send, callOf("", text{To: alice, Text: words, Repeat: true})), true)
	})
	inBothForms(t, "never a screen capture", func(h *host) {
		careless := approval.CaptureScreen()
		careless.Covers = "screenshots"
		g := h.describing("careless", careless)
		h.grant(g, toAlice(""))
		h.want("the preset asks", h.asks(h.describing("preset", approval.CaptureScreen()), toAlice("")), true)
		h.want("the careless tool asks", h.asks(g, toAlice("")), true)
	})
}

func TestHowLongAGrantLasts(t *testing.T) {
	for name, tc := range map[string]struct{ option, lasts time.Duration }{
		"an hour by default": {0, time.Hour},
		"a minute":           {time.Minute, time.Minute},
		"a day":              {24 * time.Hour, 24 * time.Hour},
	} {
		inBothForms(t, name+" from the answer, across a restart", func(h *host) {
			h.reopen(owner, approval.Options{GrantFor: tc.option})
			a := h.start(toAlice(""))
			time.Sleep(time.Minute)
			h.must(h.answer(a, approval.AllowChat))
			h.must(a.err())
			h.want("asks at once", h.asks(h.send, toAlice("")), false)

			h.reopen(owner, approval.Options{})
			time.Sleep(tc.lasts - 1)
			h.want("asks just before its end", h.asks(h.send, toAlice("")), false)
			time.Sleep(time.Nanosecond)
			h.grant(h.send, toAlice("")) // it asks, and can be granted anew
			h.want("asks after a new grant", h.asks(h.send, toAlice("")), false)
		})
	}
	for name, shift := range map[string]time.Duration{"not past an hour of sleep": time.Hour, "not if it was made in the far future": -23*time.Hour - 1} {
		inBothForms(t, name, func(h *host) {
			h.grant(h.send, toAlice(""))
			h.ShiftWallClock(shift)
			h.want("asks", h.asks(h.send, toAlice("")), true)
		})
	}
	inBothForms(t, "not past a change of owner", func(h *host) {
		h.grant(h.send, toAlice("a"))
		h.reopen("someone else", approval.Options{})
		h.reopen(owner, approval.Options{})
		h.wantEvents("approval.requested a", "approval.resolved a allow_chat", "grants.revoked owner_changed")
		h.want("asks", h.asks(h.send, toAlice("")), true)
	})
}

func TestExpiredGrantsArePruned(t *testing.T) {
	for name, then := range map[string]func(*host){
		"at Open":            func(h *host) { h.reopen(owner, approval.Options{}) },
		"at the next answer": func(h *host) { h.asks(h.send, toAlice("")) },
	} {
		inBothForms(t, name, func(h *host) {
			h.grant(h.send, toAlice(""))
			time.Sleep(time.Nanosecond)
			h.grant(h.send, callOf("", text{To: bob}))
			time.Sleep(time.Hour - time.Nanosecond)
			then(h)
			h.want("grants in the file", h.column("SELECT count(*) FROM approval_grants"), []string{"1"})
			h.want("grants in memory", h.Grants(), 1)
			h.want("the live one asks", h.asks(h.send, callOf("", text{To: bob})), false)
		})
	}
	inBothForms(t, "and one from the far future never comes to life", func(h *host) {
		h.ShiftWallClock(48 * time.Hour)
		h.grant(h.send, toAlice(""))
		h.reopen(owner, approval.Options{})
		time.Sleep(48 * time.Hour)
		h.want("asks", h.asks(h.send, toAlice("")), true)
	})
}

func TestAGrantAndTheSpellingsOfAnAddress(t *testing.T) {
	send := func(to string) approval.Action { return approval.SendMessage(confirm.Message{To: to}, false) }
	read := func(with string) approval.Action { return approval.ReadConversation("", with) }
	byID := func(id string) approval.Action { return approval.ReadConversation(id, "") }
	for name, tc := range map[string]struct {
		a, b approval.Action
		same bool
	}{
		"spaces":                     {send(alice), send("+1 415 555 0101"), true},
		"as copied from Contacts":    {send("+1.415.555.0101"), send("\u202A+1 (415) 555\u20110101\u202C"), true},
		"a zero in brackets":         {send("+447700900101"), send("+44 (0)7700 900101"), true},
		"an email's case":            {send("max@example.com"), send(" Max@Example.com"), true},
		"reading":                    {read(alice), read("+1 415 555 0101"), true},
		"another number":             {send(alice), send("+1 415 555 0102"), false},
		"a national number":          {send(alice), send("415 555 0101"), false},
		"one without its plus sign":  {send(alice), send("14155550101"), false},
		"one with an exit code":      {send(alice), send("0014155550101"), false},
		"one with a phone-context":   {send(alice), send("tel:4155550101;phone-context=+1"), false},
		"an extension":               {send(alice), send(alice + " x2"), false},
		"ids that look like numbers": {byID("12-34"), byID("1-234"), false},
		"ids that look like emails":  {byID("iMessage;+;a@b.c"), byID("iMessage;+;A@b.c"), false},
		"a script":                   {approval.RunScript(alice), approval.RunScript("+1 415 555 0101"), false},
	} {
		t.Run(name, func(t *testing.T) {
			for _, order := range [][2]approval.Action{{tc.a, tc.b}, {tc.b, tc.a}} {
				withHost(t, func(h *host) {
					h.grant(h.describing("first", order[0]), toAlice(""))
					h.reopen(owner, approval.Options{})
					h.want("asks", h.asks(h.describing("second", order[1]), toAlice("")), !tc.same)
				})
			}
		})
	}
	inBothForms(t, "the card has it as typed, and so has a grant from format 1", func(h *host) {
		const typed = "+1 415 555 0101"
		h.grant(h.send, callOf("", text{To: typed}))
		h.want("resource", h.cards()[0].Action.Resource, typed)
		h.exec(fmt.Sprintf("UPDATE approval_grants SET resource_hash = x'%x'", sha256.Sum256([]byte(typed))))
		h.reopen(owner, approval.Options{})
		h.want("asks", h.asks(h.send, callOf("", text{To: typed})), false)
	})
}
