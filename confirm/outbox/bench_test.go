package outbox_test

import (
	"context"
	"fmt"
	"iter"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/testing/bench"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func TestASendIsTwoCommits(t *testing.T) {
	h := newHost(t)
	h.use(h.hostStore(""), outbox.Options{})
	commits := 0
	onCommit(t, h.store.DB(), func() bool { commits++; return false })
	h.send("a", "delivered")
	h.send("a", "delivered replayed")
	h.send("b", "repeats a delivered")
	if commits != 2 {
		t.Errorf("a send, a replay and a refused repeat made %d commits, want 2", commits)
	}
}

// copyFirst gives the store n entries in place of its one. The others are copies
// of it under other IDs, with the pieces and rows of other messages, if it has any.
func (h *host) copyFirst(n int) {
	h.sql(`
		CREATE TEMP TABLE copy AS SELECT * FROM sendproof_receipts;
		WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO copy SELECT r.* FROM sendproof_receipts r, n;
		DELETE FROM copy WHERE rowid = 1;
		UPDATE copy SET seq = rowid, id = hex(randomblob(18));
		INSERT INTO sendproof_receipts SELECT * FROM copy;
		INSERT INTO sendproof_outbox
			SELECT c.seq, c.id, c.caller, revision, settled, ticket, change + c.seq, e.chat, recipient, started, e.status, final, forgotten,
				caller_knows, aliases
			FROM copy c, (SELECT * FROM sendproof_outbox LIMIT 1) e;
		UPDATE sendproof_outbox_changes SET last = (SELECT max(change) FROM sendproof_outbox);
		INSERT INTO sendproof_outbox_pieces SELECT seq, randomblob(16), started FROM copy, (SELECT * FROM sendproof_outbox_pieces LIMIT 1);
		INSERT INTO sendproof_outbox_rows SELECT seq, id FROM copy, (SELECT * FROM sendproof_outbox_rows LIMIT 1);
		DROP TABLE copy;
		PRAGMA wal_checkpoint(TRUNCATE)`, n)
}

// withOldEntries returns a host with n delivered entries that are a month old,
// and then one that is pending and an hour old.
func withOldEntries(b *testing.B, n int) *host {
	h := newHost(b)
	h.send("first", "delivered")
	h.wait(30 * day)
	h.expectFollow(0, time.Second, "first delivered") // which closes it
	h.copyFirst(n)
	h.crash(request("pending", confirm.Message{To: person, Text: "pending"}), silent)
	h.wait(time.Hour)
	return h
}

// A pauser is a clock that hands control back at each sleep, and so lets a
// benchmark time one round of Follow.
type pauser struct {
	*mt.Messages
	pause func(struct{}) bool
}

func (p pauser) Sleep(ctx context.Context, d time.Duration) error {
	if !p.pause(struct{}{}) {
		return context.Canceled
	}
	return p.Messages.Sleep(ctx, d)
}

// idleRounds returns a function that runs a round of a Follow that has caught up.
func (h *host) idleRounds() func() {
	next, stop := iter.Pull(func(pause func(struct{}) bool) {
		checker := &confirm.Checker{History: h.Reader, Clock: pauser{h.Messages, pause}}
		box, err := outbox.New(h.T.Context(), h.store, checker, h.Send, outbox.Options{})
		h.Must(err)
		for _, err := range box.Follow(h.T.Context(), 0) {
			if err != nil {
				return
			}
		}
	})
	h.T.Cleanup(stop)
	round := func() {
		if _, ok := next(); !ok {
			h.T.Fatal("Follow has failed")
		}
	}
	round()
	return round
}

func BenchmarkOutbox(b *testing.B) {
	ctx := context.Background()
	var contenders []bench.Contender
	add := func(name string, run func()) {
		contenders = append(contenders, bench.Contender{Name: name, Run: run})
	}
	n := 0
	fresh := func() outbox.Request {
		n++
		return request(fmt.Sprintf("%08X", uint32(n)*2654435761), confirm.Message{To: person, Text: fmt.Sprint(n)})
	}
	expect := func(r confirm.Result, err error) {
		if r.Status != confirm.Delivered || err != nil {
			b.Fatal(r.Summary(), err)
		}
	}

	bare := newHost(b)
	add("checker", func() { expect(bare.Checker.Send(ctx, fresh().Message, bare.Send)) })
	add("two-commits", func() {
		for range 2 {
			bare.Must(bare.store.PutChat(ctx, fresh().ID))
		}
	})
	for _, thousands := range []int{1, 100} {
		h, size := withOldEntries(b, 1000*thousands), fmt.Sprint("-", thousands, "k")
		h.Checker.History = h.Reader
		send := func(r outbox.Request) {
			e, err := h.box.Send(ctx, r)
			expect(e.Result, err)
		}
		add("send"+size, func() { send(fresh()) })
		add("replay"+size, func() { send(request("first", hi)) })
		add("pending"+size, func() {
			if pending, err := h.box.Pending(ctx); len(pending) != 1 {
				b.Fatal(len(pending), err)
			}
		})
	}
	bench.Race(b, 3, contenders...)
}

func BenchmarkListAndFollow(b *testing.B) {
	var contenders []bench.Contender
	for _, thousands := range []int{1, 100} {
		h, size := withOldEntries(b, 1000*thousands), fmt.Sprint("-", thousands, "k")
		first50 := func(f outbox.Filter) func() {
			return func() {
				n := 0
				for _, err := range h.box.List(b.Context(), f) {
					h.Must(err)
					if n++; n == 50 {
						return
					}
				}
				b.Fatal("only", n, "entries")
			}
		}
		contenders = append(contenders,
			bench.Contender{Name: "list" + size, Run: first50(outbox.Filter{})},
			bench.Contender{Name: "list-to" + size, Run: first50(outbox.Filter{Chat: chat, To: person})},
			bench.Contender{Name: "list-status" + size, Run: first50(outbox.Filter{Status: []confirm.Status{confirm.Delivered, confirm.Sent}})},
			bench.Contender{Name: "idle-round" + size, Run: h.idleRounds()})
	}
	bench.Race(b, 10, contenders...)
}

// BenchmarkSameWords rechecks a year's sends of "ok" to one person, at one and at
// ten a day. Each went out, and its host died before the check.
func BenchmarkSameWords(b *testing.B) {
	var contenders []bench.Contender
	for _, n := range []int{365, 3650} {
		h := newHostWith(b, outbox.Options{Guard: -1})
		for i := range n {
			h.crash(request(fmt.Sprint(i), confirm.Message{To: person, Text: "ok"}), mt.Delivered())
			h.wait(365 * 24 * time.Hour / time.Duration(n))
		}
		h.sql("CREATE TABLE unchecked AS SELECT * FROM sendproof_outbox")
		contenders = append(contenders, bench.Contender{
			Name: fmt.Sprint("recheck-", n),
			Setup: func() {
				h.sql(`DELETE FROM sendproof_outbox_rows;
					UPDATE sendproof_outbox SET (revision, settled, ticket, status) = (0, NULL, u.ticket, u.status)
					FROM unchecked u WHERE u.seq = sendproof_outbox.seq`)
			},
			Run: func() {
				for i := range n {
					h.recheck(fmt.Sprint(i), "delivered")
				}
			},
		})
	}
	bench.Race(b, 1, contenders...)
}

// BenchmarkAfterRefusals sends words that the sender has refused many times. It
// refuses again, so that the next send meets the same store.
func BenchmarkAfterRefusals(b *testing.B) {
	var contenders []bench.Contender
	for _, thousands := range []int{1, 10} {
		h, n := newHost(b), 0
		send := func() {
			n++
			h.Next(refuses)
			h.send(fmt.Sprint(n), "not_sent error:not-sent")
		}
		for range 1000 * thousands {
			send()
		}
		contenders = append(contenders, bench.Contender{Name: fmt.Sprint("send-", thousands, "k"), Run: send})
	}
	bench.Race(b, 3, contenders...)
}
