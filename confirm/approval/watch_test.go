package approval_test

import (
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sendproof/sendproof/confirm/approval"
)

func TestWatch(t *testing.T) {
	inBothForms(t, "a new watcher gets the pending cards, oldest first", func(h *host) {
		var want, got []string
		for i := range 20 {
			want = append(want, h.start(toAlice(strconv.Itoa(i))).card.CallID)
		}
		h.must(h.answer(h.start(toAlice("ended")), approval.Deny))
		h.Watch("chat-2", func(approval.Card) { h.t.Error("another chat's watcher got a card") })
		stop := h.Watch(chat, func(c approval.Card) { got = append(got, summary(c)) })
		defer stop()
		h.must(h.answer(h.start(toAlice("new")), approval.Deny))
		synctest.Wait()
		h.want("cards", got, append(want, "new", "new deny"))
	})
	inBothForms(t, "what it gets is stored, and it may answer", func(h *host) {
		var got []string
		h.Watch(chat, func(c approval.Card) {
			got = append(got, h.column("SELECT state FROM approval_calls")...)
			if c.Decision == "" {
				h.must(h.Answer(h.t.Context(), c.ID, approval.Deny))
			}
		})
		h.wantDenied(h.start(toAlice("a")).err(), approval.Deny, "")
		synctest.Wait()
		h.want("states", got, []string{"prepared", "failed"})
	})
	inBothForms(t, "a slow or panicking one holds up nobody, and misses nothing", func(h *host) {
		got := make(chan string, 4)
		h.Watch(chat, func(c approval.Card) {
			time.Sleep(time.Hour)
			got <- summary(c)
			panic("the screen is gone")
		})
		began := time.Now()
		h.asks(h.send, toAlice("a"))
		h.grant(h.send, toAlice("b"))
		h.want("waited", time.Since(began), time.Duration(0))
		h.want("cards", []string{<-got, <-got, <-got, <-got}, []string{"a", "a deny", "b", "b allow_chat"})
	})
	inBothForms(t, "stop drops what is queued, and only for that watcher", func(h *host) {
		var got []string
		stop := h.Watch(chat, func(c approval.Card) {
			got = append(got, summary(c))
			time.Sleep(time.Second)
		})
		h.asks(h.send, toAlice("a"))
		synctest.Wait()
		stop()
		stop()
		h.asks(h.send, toAlice("b"))
		time.Sleep(time.Minute)
		h.want("cards", got, []string{"a"})
		h.wantShown("a", "a deny", "b", "b deny")
		h.unwatch()
		h.want("held in memory", h.Held(), 0)
	})
	inBothForms(t, "a card outlives its watcher", func(h *host) {
		a := h.start(toAlice("a"))
		h.unwatch()
		h.must(h.answer(a, approval.AllowOnce))
		h.must(a.err())
	})
}

func TestIdle(t *testing.T) {
	inBothForms(t, "waiting for the person does not count", func(h *host) {
		began := time.Now()
		time.Sleep(time.Second)
		h.want("before any card", h.Idle(chat, began), time.Second)
		h.want("with progress in the future", h.Idle(chat, began.Add(time.Hour)), time.Duration(0))

		first, last := h.start(toAlice("a")), h.start(toAlice("b"))
		h.must(h.answer(first, approval.Deny))
		time.Sleep(170 * time.Second)
		h.want("while one is pending", h.Idle(chat, began), time.Duration(0))
		h.want("in another chat", h.Idle("chat-2", began), 171*time.Second)

		h.must(h.answer(last, approval.AllowOnce))
		time.Sleep(5 * time.Second)
		h.want("since the card ended", h.Idle(chat, began), 5*time.Second)
		h.want("since later progress", h.Idle(chat, time.Now().Add(-time.Second)), time.Second)
		time.Sleep(time.Minute)
		h.want("after the card would have expired", h.Idle(chat, began), 65*time.Second)
	})
}
