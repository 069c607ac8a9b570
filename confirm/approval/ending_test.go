package approval_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/internal/testing/testbed"
)

func TestAnAllowedCallRunsOnce(t *testing.T) {
	for _, d := range []approval.Decision{approval.AllowOnce, approval.AllowChat} {
		inBothForms(t, string(d), func(h *host) {
			a := h.start(toAlice("a"))
			h.wantRow("a", approval.Prepared, "")
			h.wantEvents("approval.requested a")
			h.wantRuns()

			h.must(h.answer(a, d))
			h.wantErr(h.answer(a, approval.Deny), approval.ErrNotPending)
			h.wantErr(h.answer(a, approval.Cancelled), approval.ErrNotPending)
			out, err := a.finish()
			h.must(err)
			h.want("result", out, words)
			h.want("held in memory besides the watcher", h.Held(), 1)

			time.Sleep(time.Hour)
			h.wantRow("a", approval.Succeeded, "")
			h.wantRuns("a")
			h.wantShown("a", "a "+string(d))
			h.wantEvents("approval.requested a", "approval.resolved a "+string(d))
		})
	}
}

func TestAnyOtherEndingNeverRuns(t *testing.T) {
	answer := func(d approval.Decision) func(*host, attempt) error {
		return func(h *host, a attempt) error { return h.answer(a, d) }
	}
	for _, tc := range []struct {
		name     string
		end      func(*host, attempt) error
		decision approval.Decision
		reason   string
	}{
		{"denied", answer(approval.Deny), approval.Deny, ""},
		{"an empty answer", answer(""), approval.Deny, ""},
		{"withdrawn", answer(approval.Cancelled), approval.Cancelled, "caller_gone"},
		{"withdrawn under an ended context", func(h *host, a attempt) error {
			return h.Answer(endedContext(), a.card.ID, approval.Cancelled)
		}, approval.Cancelled, "caller_gone"},
		{"cleared", func(h *host, _ attempt) error { return h.Clear(h.t.Context(), chat) }, approval.Cancelled, "cleared"},
	} {
		inBothForms(t, tc.name, func(h *host) {
			a := h.start(toAlice("a"))
			h.must(tc.end(h, a))
			h.wantRow("a", approval.Failed, "approval_denied")
			h.wantErr(h.answer(a, approval.AllowChat), approval.ErrNotPending)
			h.wantDenied(a.err(), tc.decision, tc.reason)

			time.Sleep(time.Hour)
			ended := strings.TrimSpace("a " + string(tc.decision) + " " + tc.reason)
			h.wantShown("a", ended)
			h.want("endings", h.column(endings), []string{ended})
			h.wantRuns()
		})
	}
}

const endings = "SELECT concat_ws(' ', call_id, decision, reason) FROM approval_events WHERE kind = 'approval.resolved' ORDER BY seq"

func endedContext() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

// wantExpired checks the error of a Do whose card expired: in two phases it came too late.
func (h *host) wantExpired(err error) {
	h.t.Helper()
	if h.twoPhase {
		h.wantErr(err, approval.ErrNotPending)
	} else {
		h.wantDenied(err, approval.Expired, "")
	}
}

func TestExpiry(t *testing.T) {
	inBothForms(t, "an answer in the last nanosecond counts", func(h *host) {
		a := h.start(toAlice("a"))
		h.want("Expires", a.card.Expires, time.Now().Add(cardLife))
		time.Sleep(cardLife - 1)
		h.must(h.answer(a, approval.AllowOnce))
		h.must(a.err())
	})
	inBothForms(t, "it fires by itself at 180 s", func(h *host) {
		a := h.start(toAlice("a"))
		time.Sleep(cardLife)
		h.wantShown("a", "a expired")
		h.want("held in memory besides the watcher", h.Held(), 1)
		h.wantRow("a", approval.Failed, "approval_denied")
		h.wantErr(h.answer(a, approval.AllowOnce), approval.ErrNotPending)
		h.wantExpired(a.err())
		h.wantRuns()
	})
	inBothForms(t, "an answer checks the wall clock", func(h *host) {
		a := h.start(toAlice("a"))
		h.ShiftWallClock(cardLife)
		h.wantErr(h.answer(a, approval.AllowChat), approval.ErrNotPending)
		h.wantEvents("approval.requested a", "approval.resolved a expired")
		h.wantExpired(a.err())
		h.want("grants", h.column("SELECT chat FROM approval_grants"), []string(nil))
	})
	inBothForms(t, "a clock that is set back does not delay it", func(h *host) {
		a := h.start(toAlice("a"))
		h.ShiftWallClock(-time.Hour)
		time.Sleep(cardLife)
		h.wantShown("a", "a expired")
		h.wantExpired(a.err())
	})
}

func TestAnAnswerThatIsNotTakenLeavesTheCardPending(t *testing.T) {
	inBothForms(t, "each", func(h *host) {
		a := h.start(callOf("a", text{To: alice, Text: words, Repeat: true}))
		for _, d := range []approval.Decision{approval.AllowChat, approval.Expired, "ALLOW_ONCE"} {
			h.wantErr(h.answer(a, d), approval.ErrOptionNotOffered)
		}
		h.wantErr(h.Answer(h.t.Context(), "no such card", approval.AllowOnce), approval.ErrNotPending)
		if err := h.Answer(endedContext(), a.card.ID, approval.AllowOnce); !errors.Is(err, context.Canceled) {
			h.t.Errorf("Answer under an ended context: %v", err)
		}
		h.wantShown("a")
		h.must(h.answer(a, approval.AllowOnce))
		h.must(a.err())
	})
}

func TestTheCallerGoes(t *testing.T) {
	// waiting returns an attempt whose Do is waiting under ctx.
	waiting := func(ctx context.Context, h *host) attempt {
		a := h.startAt(ctx, h.send, toAlice("a"))
		go a.await()
		synctest.Wait()
		return a
	}
	wantGone := func(h *host, err error) {
		h.t.Helper()
		h.wantDenied(err, approval.Cancelled, "caller_gone")
		h.want("wraps the context's error", errors.Is(err, context.Canceled), true)
		h.wantRuns()
	}
	inBothForms(t, "before the call", func(h *host) {
		wantGone(h, h.startAt(endedContext(), h.send, toAlice("a")).err())
		h.wantNoTrace()
	})
	inBothForms(t, "while it waits", func(h *host) {
		ctx, cancel := context.WithCancel(h.t.Context())
		a := waiting(ctx, h)
		cancel()
		wantGone(h, a.err())
		h.wantRow("a", approval.Failed, "approval_denied")
		h.wantShown("a", "a cancelled caller_gone")
	})
	inBothForms(t, "and the answer finds it out", func(h *host) {
		var gone bool
		a := waiting(testbed.EndsWhen(h.t.Context(), func() bool { return gone }), h)
		gone = true
		h.wantErr(h.answer(a, approval.AllowChat), approval.ErrNotPending)
		h.wantEvents("approval.requested a", "approval.resolved a cancelled caller_gone")
		h.want("grants", h.column("SELECT chat FROM approval_grants"), []string(nil))
		wantGone(h, a.err())
	})
	for name, query := range map[string]string{
		"just after the answer": "SELECT chat FROM approval_cards WHERE decision = 'allow_once'",
		"during the dispatch":   "SELECT chat FROM approval_calls WHERE state = 'dispatched'",
	} {
		inBothForms(t, name, func(h *host) {
			a := waiting(testbed.EndsWhen(h.t.Context(), func() bool { return len(h.column(query)) > 0 }), h)
			h.must(h.answer(a, approval.AllowOnce))
			wantGone(h, a.err())
			h.wantRow("a", approval.Failed, "approval_denied")
			h.wantShown("a", "a allow_once")
		})
	}
}

func TestClear(t *testing.T) {
	inBothForms(t, "it ends one chat's cards and grants", func(h *host) {
		elsewhere := func(id, to string) approval.Call {
			c := callOf(id, text{To: to, Text: words})
			c.Chat = "chat-2"
			return c
		}
		h.Watch("chat-2", h.show)
		h.grant(h.send, toAlice("a"))
		h.grant(h.send, elsewhere("b", alice))
		first, second := h.start(callOf("c", text{To: bob})), h.start(callOf("d", text{To: bob}))
		other := h.start(elsewhere("e", bob))
		h.exec("DELETE FROM approval_events")

		h.want("Clear under an ended context", errors.Is(h.Clear(endedContext(), chat), context.Canceled), true)
		h.must(h.Clear(h.t.Context(), chat))
		h.wantEvents("approval.resolved c cancelled cleared", "approval.resolved d cancelled cleared", "grants.revoked cleared")
		h.wantDenied(first.err(), approval.Cancelled, "cleared")
		h.wantDenied(second.err(), approval.Cancelled, "cleared")
		h.wantRow("a", approval.Succeeded, "")
		h.want("asks in this chat", h.asks(h.send, toAlice("")), true)
		h.want("stored grants", h.column("SELECT chat FROM approval_grants"), []string{"chat-2"})
		h.want("asks in the other", h.asks(h.send, elsewhere("", alice)), false)
		h.must(h.answer(other, approval.AllowOnce))
		h.must(other.err())
	})
	inBothForms(t, "it leaves a running call alone", func(h *host) {
		g := h.register(textTool{Name: "slow", Describe: describeText, Run: func(ctx context.Context, _ approval.Call, _ text) (string, error) {
			h.must(h.Clear(ctx, chat))
			return "", ctx.Err()
		}})
		h.grant(g, toAlice("a"))
		h.wantRow("a", approval.Succeeded, "")
	})
}

func TestAllowDenyExpiryAndClearRace(t *testing.T) {
	inBothForms(t, "one wins", func(h *host) {
		for round := range 40 {
			a := h.start(toAlice(""))
			// The timer takes part in every fourth round, and wins those.
			time.Sleep(cardLife - time.Duration(round%4))
			var allowErr, denyErr, clearErr error
			racers := []func(){
				func() { allowErr = h.Answer(h.t.Context(), a.card.ID, approval.AllowChat) },
				func() { denyErr = h.Answer(h.t.Context(), a.card.ID, approval.Deny) },
				func() { clearErr = h.Clear(h.t.Context(), chat) },
				a.await,
			}
			var wg sync.WaitGroup
			for i := range racers {
				wg.Go(racers[(i+round/4)%len(racers)])
			}
			wg.Wait()
			h.must(clearErr)

			id := a.card.CallID
			ended := h.column("SELECT decision FROM approval_events WHERE kind = 'approval.resolved' AND call_id = ?", id)
			if len(ended) != 1 {
				h.t.Fatalf("the card ended as %q", ended)
			}
			h.want("the allow was taken", allowErr == nil, ended[0] == "allow_chat")
			h.want("the denial was taken", denyErr == nil, ended[0] == "deny")
			h.want("grants", h.column("SELECT chat FROM approval_grants"), []string(nil))
			h.want("cards shown", len(h.cards()), 2*(round+1))
			if a.err() == nil {
				h.want("ran after an allow in time", allowErr == nil && round%4 != 0, true)
				h.wantRuns(id)
				h.wantRow(id, approval.Succeeded, "")
			} else {
				h.wantRuns()
				h.wantRow(id, approval.Failed, "approval_denied")
			}
			h.ran = nil
		}
	})
}
