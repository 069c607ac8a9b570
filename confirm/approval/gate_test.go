package approval_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
)

// ask parks a call, and returns it with its card for Do.
func (h *host) ask(c approval.Call) approval.Call {
	h.t.Helper()
	card, err := h.send.Ask(h.t.Context(), c)
	h.must(err)
	c.Card = card.ID
	return c
}

func (h *host) allow(c approval.Call) approval.Call {
	h.t.Helper()
	h.must(h.Answer(h.t.Context(), c.Card, approval.AllowOnce))
	return c
}

func (h *host) do(c approval.Call) error { return second(h.send.Do(h.t.Context(), c)) }

func TestDoWaitsOnlyIfItCan(t *testing.T) {
	within := func(h *host, d time.Duration) context.Context {
		ctx, cancel := context.WithTimeout(h.t.Context(), d)
		h.t.Cleanup(cancel)
		return ctx
	}
	for name, hinder := range map[string]func(*host) context.Context{
		"nobody watches the chat": func(h *host) context.Context {
			h.unwatch()
			h.Watch("chat-2", h.show)
			h.Watch(chat, nil)()
			return h.t.Context()
		},
		"the deadline is 300 s away": func(h *host) context.Context { return within(h, 300*time.Second) },
	} {
		inBothForms(t, name, func(h *host) {
			began := time.Now()
			a := h.startAt(hinder(h), h.send, toAlice("a"))
			h.wantErr(a.err(), approval.ErrApprovalRequired)
			h.want("waited", time.Since(began), time.Duration(0))
			if !h.twoPhase {
				h.wantNoTrace()
				return
			}
			c := toAlice("a") // the card is still good, and once answered needs no wait
			c.Card = a.card.ID
			h.must(second(h.send.Do(within(h, time.Second), h.allow(c))))
		})
	}
	for name, d := range map[string]time.Duration{"a nanosecond more": 300*time.Second + 1, "Wait": approval.Wait} {
		inBothForms(t, name+" is enough", func(h *host) {
			a := h.startAt(within(h, d), h.send, toAlice("a"))
			go a.await()
			time.Sleep(time.Minute)
			h.must(h.answer(a, approval.AllowOnce))
			h.must(a.err())
		})
	}
}

func TestTwoPhases(t *testing.T) {
	run := func(name string, f func(*host)) { t.Run(name, func(t *testing.T) { withHost(t, f) }) }
	run("the card outlives its context, and needs no watcher", func(h *host) {
		h.unwatch()
		ctx, cancel := context.WithTimeout(h.t.Context(), time.Second)
		defer cancel()
		card, err := h.send.Ask(ctx, toAlice(""))
		h.must(err)
		time.Sleep(time.Minute)
		h.must(h.do(h.allow(approval.Call{Chat: chat, Card: card.ID, Input: []byte(`{"text": "` + words + `", "to": "\u002b14155550101"}`)})))
		h.wantRuns(card.CallID)
	})
	run("Do may leave out the ID", func(h *host) {
		c := h.allow(h.ask(toAlice("a")))
		c.ID = ""
		h.must(h.do(c))
		h.wantRuns("a")
	})
	run("a card works once, among many", func(h *host) {
		c := h.allow(h.ask(toAlice("a")))
		var wg sync.WaitGroup
		for range 8 {
			wg.Go(func() {
				if err := h.do(c); err != nil {
					h.wantErr(err, approval.ErrNotPending)
				}
			})
		}
		wg.Wait()
		h.wantRuns("a")
		h.wantRow("a", approval.Succeeded, "")
	})
	run("a second Do does not disturb one that waits", func(h *host) {
		c := h.ask(toAlice("a"))
		wait := background(h.t.Context(), h.send, c)
		h.wantErr(h.do(c), approval.ErrNotPending)
		h.allow(c)
		h.must(second(wait()))
	})
	run("a Do that waits sees the card expire on time", func(h *host) {
		began := time.Now()
		c := h.ask(toAlice("a"))
		time.Sleep(time.Minute)
		h.wantDenied(h.do(c), approval.Expired, "")
		h.want("waited", time.Since(began), cardLife)
	})
	run("a Do whose caller has gone spends the card", func(h *host) {
		h.unwatch()
		c := h.ask(toAlice("a"))
		h.wantDenied(second(h.send.Do(endedContext(), c)), approval.Cancelled, "caller_gone")
		h.wantErr(h.do(c), approval.ErrNotPending)
	})
	run("a denial is told once, and stands", func(h *host) {
		c := h.ask(toAlice("a"))
		h.must(h.Answer(h.t.Context(), c.Card, approval.Deny))
		h.must(h.Clear(h.t.Context(), chat))
		h.wantDenied(h.do(c), approval.Deny, "")
		h.wantErr(h.do(c), approval.ErrNotPending)
	})
	run("a made-up card fails even under a grant", func(h *host) {
		h.grant(h.send, toAlice("a"))
		c := toAlice("b")
		c.Card = "00000000000000000000000000000000"
		h.wantErr(h.do(c), approval.ErrNotPending)
		h.wantRuns("a")
	})
	run("an allowed call can be taken until the last nanosecond", func(h *host) {
		c := h.allow(h.ask(toAlice("a")))
		time.Sleep(cardLife - 1)
		h.must(h.do(c))
	})
	run("and then fails by itself", func(h *host) {
		c := h.allow(h.ask(toAlice("a")))
		time.Sleep(cardLife)
		h.wantShown("a", "a allow_once")
		h.wantRow("a", approval.Failed, "approval_denied")
		h.wantErr(h.do(c), approval.ErrNotPending)
	})
	run("or by the wall clock", func(h *host) {
		c := h.allow(h.ask(toAlice("a")))
		h.ShiftWallClock(cardLife)
		h.wantErr(h.do(c), approval.ErrNotPending)
		h.wantRow("a", approval.Failed, "approval_denied")
	})
	run("Clear ends an allowed call", func(h *host) {
		c := h.allow(h.ask(toAlice("a")))
		h.must(h.Clear(h.t.Context(), chat))
		h.wantDenied(h.do(c), approval.Cancelled, "cleared")
		h.wantEvents("approval.requested a", "approval.resolved a allow_once", "grants.revoked cleared")
		h.wantRow("a", approval.Failed, "approval_denied")
	})
}

func TestAnotherCallSpendsTheCard(t *testing.T) {
	for name, misuse := range map[string]func(*host, approval.Call) error{
		"other input":   func(h *host, c approval.Call) error { c.Input = callOf("", text{To: alice}).Input; return h.do(c) },
		"invalid input": func(h *host, c approval.Call) error { c.Input = []byte("{"); return h.do(c) },
		"another chat":  func(h *host, c approval.Call) error { c.Chat = "chat-2"; return h.do(c) },
		"another ID":    func(h *host, c approval.Call) error { c.ID = "b"; return h.do(c) },
		"another tool": func(h *host, c approval.Call) error {
			return second(h.register(textTool{Name: c.ID, Ungated: "it is harmless"}).Do(h.t.Context(), c))
		},
	} {
		t.Run(name, func(t *testing.T) {
			withHost(t, func(h *host) {
				for _, c := range []approval.Call{h.allow(h.ask(toAlice("allowed"))), h.ask(toAlice("pending"))} {
					h.wantErr(misuse(h, c), approval.ErrNotPending)
					h.wantErr(h.Answer(h.t.Context(), c.Card, approval.AllowOnce), approval.ErrNotPending)
					h.wantErr(h.do(c), approval.ErrNotPending)
					h.wantRow(c.ID, approval.Failed, "not_pending")
				}
				h.wantShown("allowed", "allowed allow_once", "pending", "pending cancelled caller_gone")
				h.wantRuns()
			})
		})
	}
}

func TestACardIsGoodOnlyForWhatItShowed(t *testing.T) {
	for name, change := range map[string]func(*approval.Action){
		"it has become a repeat":     func(a *approval.Action) { *a = approval.SendMessage(confirm.Message{To: alice, Text: words}, true) },
		"another capability":         func(a *approval.Action) { a.Capability = "other" },
		"another operation":          func(a *approval.Action) { a.Operation = "other" },
		"another resource":           func(a *approval.Action) { a.Resource = bob },
		"another title":              func(a *approval.Action) { a.Title = "other" },
		"another question":           func(a *approval.Action) { a.Question = "other" },
		"other words for a grant":    func(a *approval.Action) { a.Covers = "other" },
		"a repeat of another send":   func(a *approval.Action) { a.Repeats = "other" },
		"another status":             func(a *approval.Action) { a.Shown = confirm.Delivered },
		"it now has a file":          func(a *approval.Action) { a.Files = []string{"a.png"} },
		"a preview changed in place": func(a *approval.Action) { a.Preview[1].Value = "other" },
	} {
		t.Run(name, func(t *testing.T) {
			withHost(t, func(h *host) {
				action := approval.SendMessage(confirm.Message{To: alice, Text: words}, false)
				h.send = h.register(textTool{Name: "fickle", Describe: func(text) (approval.Action, error) { return action, nil }})
				c := h.allow(h.ask(toAlice("a")))
				change(&action)
				h.wantErr(h.do(c), approval.ErrNotPending)
				h.wantRow("a", approval.Failed, "not_pending")
				h.wantRuns()
			})
		})
	}
}

func TestCallIDs(t *testing.T) {
	inBothForms(t, "a used one is a replay", func(h *host) {
		h.start(callOf("pending", text{To: bob}))
		h.asks(h.send, toAlice("denied"))
		h.grant(h.send, toAlice("ran"))
		replay := func() {
			for _, id := range []string{"pending", "denied", "ran"} {
				h.wantErr(h.start(toAlice(id)).err(), approval.ErrInvocationReplayed)
				h.wantErr(h.start(callOf(id, text{To: bob})).err(), approval.ErrInvocationReplayed)
			}
		}
		replay()
		h.must(h.Clear(h.t.Context(), chat))
		h.reopen(owner, approval.Options{})
		replay()
		h.wantRuns("ran")
		h.wantRow("ran", approval.Succeeded, "")
	})
	inBothForms(t, "an empty one is filled in", func(h *host) {
		h.grant(h.send, toAlice(""))
		h.asks(h.send, toAlice(""))
		h.wantRuns(h.column("SELECT id FROM approval_calls WHERE id != '' ORDER BY rowid")...)
		h.want("the card's", h.cards()[0].CallID, h.ran[0])
		h.want("an unknown ID", errors.Is(third(h.Lookup(h.t.Context(), "")), approval.ErrUnknownCall), true)
	})
}

func third[S, T any](_ S, _ T, err error) error { return err }
