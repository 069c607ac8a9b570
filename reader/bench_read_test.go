package reader_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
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

// longChat returns a history in Apple's own schema, with one chat that has a
// message in each of the last n seconds.
func longChat(b *testing.B, n int) *testbed.Bed {
	bed := testbed.MacOS("15").Open(b)
	bed.Direct(person)
	bed.Exec(`
		PRAGMA cache_size = -500000;
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1)
		INSERT INTO message (guid, date, service, attributedBody, handle_id, is_from_me, is_sent, is_delivered, is_finished, is_read)
		SELECT printf('%036d', i), ?2 - (?1 - i) * 1000000000, 'iMessage', iif(i % 10, ?3, ?4), 1, i % 2, 1, 1, 1, 1 FROM n;
		INSERT INTO chat_message_join (chat_id, message_id, message_date) SELECT 1, ROWID, date FROM message;
		PRAGMA wal_checkpoint(TRUNCATE)`,
		n, chatdb.Nanoseconds(bed.Now()),
		typedstream.Encode("See you at the station at eight, and bring the tickets"), typedstream.Encode("I’m at the café, by the window"))
	return bed
}

// BenchmarkPage sets pages and a recheck in a long chat beside those in a short one.
func BenchmarkPage(b *testing.B) {
	var contenders []bench.Contender
	for _, n := range []int{200_000, 2_000} {
		bed := longChat(b, n)
		for name, id := range map[string]int{"newest": n + 1, "middle": n / 2, "oldest": 51} {
			before := reader.Cursor(fmt.Sprintf("%d.%d", chatdb.Nanoseconds(bed.Now().Add(time.Duration(id-n)*time.Second)), id))
			contenders = append(contenders, bench.Contender{Name: fmt.Sprint(name, "-", n), Run: func() {
				if page := must(bed.Reader.Messages(b.Context(), reader.Target{To: person}, 50, before)); len(page.Messages) != 50 {
					b.Fatalf("got %d messages", len(page.Messages))
				}
			}})
		}
		sent := bed.Now().Add(-1000 * time.Second)
		bed.Row(mt.Row{Text: hi.Text, Date: sent, State: delivered}, bed.Direct(person))
		ticket := must(confirm.NewTicket(hi, 0, sent))
		contenders = append(contenders, bench.Contender{Name: fmt.Sprint("recheck-", n), Run: func() {
			if r := bed.Checker.Recheck(b.Context(), ticket); r.Status != confirm.Delivered {
				b.Fatal(r.Summary())
			}
		}})
	}
	bench.Race(b, 1, contenders...)
}

// BenchmarkSearch sets a search for a word that no message has beside a bare
// scan of the bodies, and times a check's read beside 16 such searches.
func BenchmarkSearch(b *testing.B) {
	bed := longChat(b, 1_000_000)
	search := func(ctx context.Context, t reader.Target) {
		if page, err := bed.Reader.Search(ctx, reader.Filter{Words: "zebra", Target: t}); len(page.Messages) > 0 || err != nil && ctx.Err() == nil {
			b.Errorf("got %d messages, %v", len(page.Messages), err)
		}
	}
	b.Run("alone", func(b *testing.B) {
		db := readOnly(bed)
		bench.Race(b, 1,
			bench.Contender{Name: "instr", Run: func() {
				bed.Must(db.QueryRow("SELECT count(*) FROM message WHERE instr(attributedBody, CAST('zebra' AS BLOB))").Scan(new(int)))
			}},
			bench.Contender{Name: "first-route", Run: func() {
				fresh := reader.New(bed.Path())
				must(fresh.Route(b.Context(), hi))
				bed.Must(fresh.Close())
			}},
			bench.Contender{Name: "all", Run: func() { search(b.Context(), reader.Target{}) }},
			bench.Contender{Name: "one-chat", Run: func() { search(b.Context(), reader.Target{To: person}) }})
	})
	b.Run("check-beside-16", func(b *testing.B) {
		q := queryOf(bed)
		ctx, cancel := context.WithCancel(b.Context())
		var searchers sync.WaitGroup
		for range 16 {
			searchers.Go(func() {
				for ctx.Err() == nil {
					search(ctx, reader.Target{})
				}
			})
		}
		var times []time.Duration
		for b.Loop() {
			start := time.Now()
			must(bed.Reader.Outgoing(ctx, q))
			times = append(times, time.Since(start))
		}
		cancel()
		searchers.Wait()
		b.ReportMetric(slices.Max(times).Seconds()*1e6, "µs/slowest")
	})
}

// BenchmarkIdleWatch sets a round of Watch that finds nothing beside the
// cheapest query there is.
func BenchmarkIdleWatch(b *testing.B) {
	const rounds = 200
	bed := longChat(b, 200_000)
	maxRowID := must(readOnly(bed).Prepare("SELECT MAX(ROWID) FROM message"))
	defer maxRowID.Close()
	o := markOf(bed)
	bench.Race(b, 1,
		bench.Contender{Name: fmt.Sprint(rounds, "-max-rowid"), Run: func() {
			for range rounds {
				bed.Must(maxRowID.QueryRowContext(context.Background()).Scan(new(int64)))
			}
		}},
		bench.Contender{Name: fmt.Sprint(rounds, "-rounds"), Run: func() {
			if events := watch(bed, bed.Reader, o, rounds*250*time.Millisecond); len(events) > 0 {
				b.Fatal(story(events))
			}
		}})
}
