package outbox_test

import (
	"context"
	"fmt"
	"testing"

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

// settle gives the store n delivered entries and one that is pending. All but
// the first are copies of it, under other IDs, keys and rows.
func (h *host) settle(n int) {
	h.send("first", "delivered")
	h.sql(`
		CREATE TEMP TABLE copy AS SELECT * FROM sendproof_receipts;
		WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO copy SELECT r.* FROM sendproof_receipts r, n;
		DELETE FROM copy WHERE rowid = 1;
		UPDATE copy SET seq = rowid, id = hex(randomblob(18));
		INSERT INTO sendproof_receipts SELECT * FROM copy;
		INSERT INTO sendproof_outbox SELECT c.seq, c.id, c.caller, revision, settled, ticket FROM copy c, (SELECT * FROM sendproof_outbox LIMIT 1);
		INSERT INTO sendproof_outbox_pieces SELECT seq, randomblob(16) FROM copy;
		INSERT INTO sendproof_outbox_rows SELECT seq, id FROM copy;
		PRAGMA wal_checkpoint(TRUNCATE)`, n)
	h.crash(request("pending", confirm.Message{To: person, Text: "pending"}), mt.Script{})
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
		h, size := newHost(b), fmt.Sprint("-", thousands, "k")
		h.settle(1000 * thousands)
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
