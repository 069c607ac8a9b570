package approval

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/testing/bench"
)

// BenchmarkCoveredCall times a call that a grant covers against its two bare
// commits, as prepared statements on a like file. The two take turns, so that
// both meet the same disk.
func BenchmarkCoveredCall(b *testing.B) {
	for _, rows := range []int{0, 100_000} {
		b.Run(fmt.Sprintf("rows=%d", rows), func(b *testing.B) {
			call, commits := coveredCall(b, rows), bareCommits(b, rows)
			var gated, bare time.Duration
			for b.Loop() {
				start := time.Now()
				call()
				middle := time.Now()
				commits()
				gated, bare = gated+middle.Sub(start), bare+time.Since(middle)
			}
			b.ReportMetric(float64(gated)/float64(b.N), "ns/op")
			b.ReportMetric(float64(bare)/float64(b.N), "bare-ns/op")
			b.ReportMetric(float64(gated)/float64(bare), "x-bare")
		})
	}
}

// BenchmarkOpen opens and closes ledgers in which every call had a card.
func BenchmarkOpen(b *testing.B) {
	opening := func(rows int) bench.Contender {
		broker, path := brokerWith(b, rows)
		_, err := broker.ledger.db.Exec("INSERT INTO approval_cards SELECT id, chat, 0, 0, 'allow_once', NULL, 0 FROM approval_calls ORDER BY id")
		check(b, errors.Join(err, broker.Close()))
		return bench.Contender{Name: fmt.Sprint(rows, "-rows"), Run: func() {
			broker, err := Open(b.Context(), path, "owner", Options{})
			check(b, err)
			check(b, broker.Close())
		}}
	}
	bench.Race(b, 1, opening(100_000), opening(1_000_000))
}

// BenchmarkLeavingWithAFullDisk times callers who all give up on their cards
// while the ledger can store nothing.
func BenchmarkLeavingWithAFullDisk(b *testing.B) {
	bench.Race(b, 1, leavingCallers(b, 100), leavingCallers(b, 1000))
}

func leavingCallers(b *testing.B, n int) bench.Contender {
	broker, _ := brokerWith(b, 0)
	g := sendGate(b, broker)
	gone, cancel := context.WithCancel(b.Context())
	cancel()
	setFull := func(full bool) {
		_, err := broker.ledger.db.Exec(fmt.Sprint("PRAGMA query_only = ", full))
		check(b, err)
	}
	b.Cleanup(func() { setFull(false) })
	calls := slices.Repeat([]Call{sendCall}, n)
	return bench.Contender{
		Name: fmt.Sprint(n, "-callers"),
		Setup: func() {
			setFull(false)
			for i := range calls {
				card, err := g.Ask(b.Context(), sendCall)
				check(b, err)
				calls[i].Card = card.ID
			}
			setFull(true)
		},
		Run: func() {
			for _, c := range calls {
				if _, err := g.Do(gone, c); !errors.Is(err, ErrApprovalDenied) {
					b.Fatal(err)
				}
			}
			if got := len(broker.ledger.backlog); got != n {
				b.Fatalf("%d endings are not stored, want %d", got, n)
			}
		},
	}
}

func check(tb testing.TB, err error) {
	if err != nil {
		tb.Helper()
		tb.Fatal(err)
	}
}

func brokerWith(b *testing.B, rows int) (broker *Broker, path string) {
	path = filepath.Join(b.TempDir(), "approval.db")
	broker, err := Open(b.Context(), path, "owner", Options{})
	check(b, err)
	b.Cleanup(func() { check(b, broker.Close()) })
	_, err = broker.ledger.db.Exec(`
		WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO approval_calls SELECT lower(hex(randomblob(16))), 'chat', 'send', 0, randomblob(32),
			'desktop.messaging.send', 'send_message', randomblob(32), 'succeeded', '', i, i FROM n WHERE i > 0`, rows)
	check(b, err)
	_, err = broker.ledger.db.Exec("PRAGMA wal_checkpoint(TRUNCATE)")
	check(b, err)
	return broker, path
}

var sendCall = Call{Chat: "chat", Input: []byte(`{"To": "+14155550101", "Text": "On my way, there in ten minutes"}`)}

func sendGate(b *testing.B, broker *Broker) *Gate[bool] {
	type input struct{ To, Text string }
	g, err := Register(broker, Tool[input, bool]{
		Name: "send",
		Describe: func(in input) (Action, error) {
			return SendMessage(confirm.Message{To: in.To, Text: in.Text}, false), nil
		},
		Run: func(context.Context, Call, input) (bool, error) { return true, nil },
	})
	check(b, err)
	return g
}

func coveredCall(b *testing.B, rows int) func() {
	broker, _ := brokerWith(b, rows)
	g := sendGate(b, broker)
	card, err := g.Ask(b.Context(), sendCall)
	check(b, err)
	check(b, broker.Answer(b.Context(), card.ID, AllowChat))
	return func() {
		_, err := g.Do(b.Context(), sendCall)
		check(b, err)
	}
}

func bareCommits(b *testing.B, rows int) func() {
	broker, path := brokerWith(b, rows)
	check(b, broker.Close())
	db, err := sqlite.OpenDurable(path)
	check(b, err)
	b.Cleanup(func() { check(b, db.Close()) })
	committer := func(w write) func(id string, at int) {
		statement, err := db.Prepare(w.query)
		check(b, err)
		return func(id string, at int) {
			w.args[at] = id
			tx, err := db.Begin()
			check(b, err)
			_, err = tx.Stmt(statement).Exec(w.args...)
			check(b, err)
			check(b, tx.Commit())
		}
	}
	r := request{tool: "send", chat: "chat", action: SendMessage(confirm.Message{}, false)}
	dispatch := committer(insertCall(r, Dispatched, time.Now()))
	finish := committer(setState("", verdict{state: Succeeded}, time.Now()))
	return func() {
		id := randomID()
		dispatch(id, 0)
		finish(id, 3)
	}
}
