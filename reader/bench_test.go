package reader_test

import (
	"context"
	"database/sql"
	"fmt"
	"runtime"
	"testing"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/testing/bench"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/internal/typedstream"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

// crowded returns a history of 5,000 chats and the given number of messages,
// and the chat with person.
func crowded(b *testing.B, messages int) (*testbed.Bed, mt.ChatID) {
	bed := testbed.New(b)
	chat := bed.Direct(person)
	bed.Exec(`
		WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
		INSERT INTO handle (ROWID, id, service) SELECT i, '+1' || (3032000000 + i * 1237), 'iMessage' FROM n;
		INSERT INTO chat (ROWID, guid, chat_identifier, style, account_login)
		SELECT ROWID, 'iMessage;-;' || id, id, 45, 'E:me@example.com' FROM handle WHERE ROWID > 1;
		INSERT INTO chat_handle_join SELECT ROWID, ROWID FROM handle WHERE ROWID > 1;
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1)
		INSERT INTO message (guid, date, service, attributedBody, is_from_me, is_sent, is_delivered)
		SELECT printf('%036d', i), ?2 + i * 1000000000, 'iMessage', ?3, i % 2, 1, 1 FROM n;
		INSERT INTO chat_message_join (chat_id, message_id, message_date) SELECT ROWID / 2 % 5000 + 1, ROWID, date FROM message ORDER BY 1, 2`,
		messages, chatdb.Nanoseconds(bed.Now().AddDate(-1, 0, 0)), typedstream.Encode("hi"))
	return bed, chat
}

// queryOf returns the query that a check of hi, begun now, would make.
func queryOf(bed *testbed.Bed) confirm.Query {
	ticket, err := bed.Checker.Begin(bed.T.Context(), hi)
	bed.Must(err)
	spy := &querySpy{History: bed.Reader}
	(&confirm.Checker{History: spy, Clock: bed}).Recheck(bed.T.Context(), ticket)
	return spy.query
}

type querySpy struct {
	confirm.History
	query confirm.Query
}

func (s *querySpy) Outgoing(ctx context.Context, q confirm.Query) ([]confirm.Row, error) {
	s.query = q
	return s.History.Outgoing(ctx, q)
}

func readOnly(bed *testbed.Bed) *sql.DB {
	db, err := sqlite.Open(bed.Path(), "mode=ro")
	bed.Must(err)
	bed.T.Cleanup(func() { db.Close() })
	return db
}

// BenchmarkRead sets one read of a check beside the cheapest query there is.
// The contenders take turns, so that a busy machine slows all of them alike.
func BenchmarkRead(b *testing.B) {
	ctx := context.Background()
	var contenders []bench.Contender
	for _, size := range []struct {
		name     string
		messages int
	}{{"1M", 1_000_000}, {"1k", 1_000}} {
		bed, chat := crowded(b, size.messages)
		finds := queryOf(bed)
		bed.Row(mt.Row{Text: "hi", State: delivered}, chat)
		misses := queryOf(bed)
		maxRowID, err := readOnly(bed).Prepare("SELECT MAX(ROWID) FROM message")
		bed.Must(err)
		read := func(q confirm.Query, want int) func() {
			return func() {
				if rows, err := bed.Reader.Outgoing(ctx, q); err != nil || len(rows) != want {
					b.Fatalf("got %d rows and %v, want %d rows", len(rows), err, want)
				}
			}
		}
		contenders = append(contenders,
			bench.Contender{Name: "max-rowid-" + size.name, Run: func() {
				if err := maxRowID.QueryRowContext(ctx).Scan(new(int64)); err != nil {
					b.Fatal(err)
				}
			}},
			bench.Contender{Name: "nothing-" + size.name, Run: read(misses, 0)},
			bench.Contender{Name: "found-" + size.name, Run: read(finds, 1)})
	}
	bench.Race(b, 50, contenders...)
}

// BenchmarkSend sets a whole confirmed send beside one that scans every chat's
// handle at each read. The stand-in's write is not timed, so what is timed is
// the end of one send and the beginning of the next.
func BenchmarkSend(b *testing.B) {
	ctx := context.Background()
	bed, chat := crowded(b, 1_000_000)
	contender := func(name string, h confirm.History) bench.Contender {
		checker, m := confirm.Checker{History: h, Clock: bed}, confirm.Message{To: hi.To, Text: name}
		ticket := must(checker.Begin(ctx, m))
		return bench.Contender{
			Name:  name,
			Setup: func() { bed.Row(mt.Row{Text: m.Text, State: delivered}, chat) },
			Run: func() {
				if r := checker.Await(ctx, ticket, nil); r.Status != confirm.Delivered {
					b.Fatal(r.Summary(), r.HistoryErr)
				}
				ticket = must(checker.Begin(ctx, m))
			},
		}
	}
	bench.Race(b, 1, contender("indexed", bed.Reader), contender("scanned", scanningHistory{bed.Reader, readOnly(bed)}))
}

// A scanningHistory looks for the recipient among all chats at each read.
type scanningHistory struct {
	*reader.Reader
	db *sql.DB
}

func (h scanningHistory) Outgoing(ctx context.Context, q confirm.Query) ([]confirm.Row, error) {
	rows, err := h.db.QueryContext(ctx, `
		SELECT handle.id, chat.account_login FROM chat
		JOIN chat_handle_join j ON j.chat_id = chat.ROWID JOIN handle ON handle.ROWID = j.handle_id
		WHERE chat.style = 45`)
	stored, err := sqlite.Collect(rows, err, func(rows *sql.Rows) (s handle.Stored, err error) {
		var id, login string
		if err := rows.Scan(&id, &login); err != nil {
			return s, err
		}
		s.Account = handle.AccountCode(login)
		s.Handle, err = handle.Parse(id)
		return s, err
	})
	if people := handle.Pick(q.To, stored); err != nil || len(people) != 1 {
		return nil, fmt.Errorf("found %d people: %w", len(people), err)
	}
	return h.Reader.Outgoing(ctx, q)
}

// BenchmarkMemory reports the Go heap that a Reader keeps after a read, a route and two
// searches. One row in ten is loose.
func BenchmarkMemory(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for _, messages := range []int{1_000, 1_000_000} {
		b.Run(fmt.Sprint(messages), func(b *testing.B) {
			bed, _ := crowded(b, messages)
			bed.Exec(`UPDATE message SET handle_id = ROWID % 4999 + 1 WHERE ROWID % 10 = 0; DELETE FROM chat_message_join WHERE message_id % 10 = 0`)
			q := queryOf(bed)
			var kept float64
			for b.Loop() {
				before := heap()
				r := reader.New(bed.Path())
				_, err := r.Outgoing(context.Background(), q)
				bed.Must(err)
				must(r.Route(context.Background(), hi))
				must(r.Search(context.Background(), reader.Filter{Target: reader.Target{To: person}, Words: "zebra"}))
				must(r.Search(context.Background(), reader.Filter{Words: "zebra"}))
				kept += heap() - before
				bed.Must(r.Close())
			}
			b.ReportMetric(kept/1024/float64(b.N), "KiB-kept")
		})
	}
}
