package reader_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/testing/bench"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/internal/typedstream"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

// A backdrop is what other people's rows are like, in a history with one quiet chat.
type backdrop struct {
	rows                   int // in all, each newer than the quiet chat's
	unread, deleted, loose int // so many of them
}

// quietChat returns a history with 100 messages with person, before a backdrop in
// a chat with other.
func quietChat(t testing.TB, macOS testbed.MacOS, d backdrop) *testbed.Bed {
	const own = 100
	b := macOS.Open(t)
	b.Direct(person)
	b.Direct(other)
	b.Exec(`
		PRAGMA cache_size = -500000;
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1 + ?2)
		INSERT INTO message (guid, date, service, attributedBody, handle_id, is_from_me, is_sent, is_delivered, is_finished, is_read)
		SELECT printf('%036d', i), ?3 + i * 1000000000, 'iMessage', ?4, 1 + (i > ?1), i <= ?1 AND i % 2, 1, 1, 1,
			i NOT BETWEEN ?1 + 1 AND ?1 + ?5 FROM n;
		INSERT INTO chat_message_join (chat_id, message_id, message_date)
		SELECT handle_id, ROWID, date FROM message WHERE ROWID <= ?1 + ?2 - ?6;
		INSERT INTO chat_recoverable_message_join (chat_id, message_id, delete_date)
		SELECT 2, ROWID, date FROM message WHERE ROWID BETWEEN ?1 + 1 AND ?1 + ?7;
		PRAGMA wal_checkpoint(TRUNCATE)`,
		own, d.rows, chatdb.Nanoseconds(b.Now().AddDate(-1, 0, 0)), typedstream.Encode("See you at eight"), d.unread, d.loose, d.deleted)
	return b
}

// quietCalls are the calls about the quiet chat, by name.
func quietCalls(b *testbed.Bed) map[string]func() {
	ctx, target, q := b.T.Context(), reader.Target{To: person}, queryOf(b)
	return map[string]func(){
		"route": func() {
			if route := must(b.Reader.Route(ctx, confirm.Message{To: person})); route.Chat == "" {
				b.T.Fatal("the route has no chat")
			}
		},
		"page": func() {
			if page := must(b.Reader.Messages(ctx, target, 50, "")); len(page.Messages) != 50 {
				b.T.Fatalf("got %d messages", len(page.Messages))
			}
		},
		"resolve":       func() { must(b.Reader.Resolve(ctx, target)) },
		"check":         func() { must(b.Reader.Outgoing(ctx, q)) },
		"search":        func() { must(b.Reader.Search(ctx, reader.Filter{Target: target, Words: "zebra"})) },
		"search-unread": func() { must(b.Reader.Search(ctx, reader.Filter{Target: target, Unread: true})) },
		"from":          func() { must(b.Reader.Search(ctx, reader.Filter{From: person, Words: "zebra"})) },
		"find":          func() { must(b.Reader.FindChats(ctx, reader.ChatFilter{With: []string{person}})) },
	}
}

// goOnLiving adds a row to the other chat, as happens between two calls on a Mac.
func goOnLiving(b *testbed.Bed) {
	b.Must(b.Sleep(b.T.Context(), time.Second))
	b.Row(mt.Row{Text: "more", From: other, State: mt.State{Read: true}}, 2)
}

// workOf returns the pages that each of the quietCalls fetches after a change. Only
// the first of them may scan the history, and not if it is a check.
func workOf(b *testbed.Bed) map[string]int {
	work := map[string]int{}
	measure := func(name string, call func()) {
		before := must(reader.PagesFetched(b.T.Context(), b.Reader))
		call()
		work[name] = must(reader.PagesFetched(b.T.Context(), b.Reader)) - before
	}
	var calls map[string]func()
	measure("the first check", func() { calls = quietCalls(b) })
	for _, call := range calls {
		call()
	}
	b.Must(b.DeleteRow(mt.RowID(must(b.Reader.Baseline(b.T.Context())))))
	measure("a route after the last row was deleted", calls["route"])
	for _, name := range slices.Sorted(maps.Keys(calls)) {
		goOnLiving(b)
		measure(name, calls[name])
	}
	return work
}

// A query that goes through other people's rows fetches their pages, however it is worded.
func TestNoCostGrowsWithOtherPeoplesRows(t *testing.T) {
	if testbed.RaceDetector {
		t.Skip("it has one goroutine, and many rows")
	}
	for _, macOS := range testbed.AllMacOS {
		t.Run(string(macOS), func(t *testing.T) {
			// Both have trees of one depth, since a deeper one takes a page more at each look-up.
			few := workOf(quietChat(t, macOS, backdrop{rows: 3000, unread: 300, deleted: 900, loose: 300}))
			many := workOf(quietChat(t, macOS, backdrop{rows: 6000, unread: 3000, deleted: 2000, loose: 2000}))
			for name, pages := range many {
				if few[name] <= 0 || pages <= 0 || pages > few[name]*11/10 {
					t.Errorf("%s fetched %d pages among few rows, and %d among many", name, few[name], pages)
				}
			}
		})
	}
}

// BenchmarkQuietChat times a route and a page before each backdrop, after a change.
func BenchmarkQuietChat(b *testing.B) {
	for _, macOS := range testbed.AllMacOS {
		b.Run(string(macOS), func(b *testing.B) {
			var contenders []bench.Contender
			for name, d := range map[string]backdrop{
				"2k": {rows: 2000}, "100k": {rows: 100_000},
				"unread": {rows: 100_000, unread: 10_000}, "deleted": {rows: 100_000, deleted: 5000}, "loose": {rows: 100_000, loose: 5000},
			} {
				bed := quietChat(b, macOS, d)
				for _, call := range []string{"route", "page"} {
					contenders = append(contenders,
						bench.Contender{Name: fmt.Sprint(call, "-", name), Setup: func() { goOnLiving(bed) }, Run: quietCalls(bed)[call]})
				}
			}
			bench.Race(b, 1, contenders...)
		})
	}
}
