package receipt_test

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/receipt"
)

const perChat = 100

// uuid is a random-looking ID of 36 characters.
func uuid(kind string, n int) string {
	h := sha256.Sum256([]byte(kind + strconv.Itoa(n)))
	return fmt.Sprintf("%x-%x-%x-%x-%x", h[:4], h[4:6], h[6:8], h[8:10], h[10:16])
}

// nth is a send in one of so many chats, which take turns.
func nth(n, chats int) receipt.Command {
	return with(func(c *receipt.Command) { c.ID, c.Chat = uuid("op", n), uuid("chat", n%chats) })
}

// filled returns a durable store with the receipts of the first n sends.
func filled(t testing.TB, n int) *host {
	h := openHost(t, newPath(t))
	h.db.SetMaxOpenConns(1)
	h.exec("PRAGMA cache_size = -500000; PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")
	tx := h.begin()
	for i := range n / perChat {
		_, err := tx.Exec("INSERT INTO sendproof_chats VALUES (?)", uuid("chat", i))
		must(t, err)
	}
	_, err := h.Insert(t.Context(), tx, nth(0, n/perChat), receipt.Pointer{Epoch: "epoch-1"})
	must(t, err)
	// Copying the store's first row is several times faster than Insert.
	clone, err := tx.Prepare("INSERT INTO sendproof_receipts VALUES (NULL" + strings.Repeat(", ?", 13) + ")")
	must(t, err)
	row, targets := make([]any, 13), []any{new(int)}
	for i := range row {
		targets = append(targets, &row[i])
	}
	must(t, tx.QueryRow("SELECT * FROM sendproof_receipts").Scan(targets...))
	const id, chat, position = 0, 2, 9
	for i := 1; i < n; i++ {
		row[id], row[chat], row[position] = uuid("op", i), uuid("chat", i%(n/perChat)), i
		if _, err := clone.Exec(row...); err != nil {
			t.Fatal(err)
		}
	}
	must(t, tx.Commit())
	must(t, h.Close())
	h.bytes()               // so that the system has cached all of a large file, as it has a small one
	h = openHost(t, h.path) // with the settings and the cache of any other store
	h.db.SetMaxOpenConns(1)
	return h
}

// interleave runs the contenders in short, shuffled turns, so that a noisy
// machine slows all alike. It reports and returns the mean time of a call: a
// median would leave out the checkpoints.
func interleave(b *testing.B, callsPerTurn int, contenders map[string]func()) map[string]float64 {
	names := slices.Collect(maps.Keys(contenders))
	spent := map[string]time.Duration{}
	for b.Loop() {
		rand.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		for _, name := range names {
			start := time.Now()
			for range callsPerTurn {
				contenders[name]()
			}
			spent[name] += time.Since(start)
		}
	}
	means := map[string]float64{}
	for name, total := range spent {
		means[name] = float64(total) / float64(time.Microsecond) / float64(b.N*callsPerTurn)
		b.ReportMetric(means[name], name+"-µs")
	}
	b.ReportMetric(0, "ns/op")
	return means
}

// BenchmarkCommand compares an effect of 200 bytes with its receipt to the bare
// effect, and to a design that reserves, acts and settles in three transactions.
// "unchecked" is the floor: the row alone, with no lookup and no guard.
// Each has its own file with 10,000 receipts, and prepared statements.
func BenchmarkCommand(b *testing.B) {
	const stored = 10_000
	const insertRow = "INSERT INTO sendproof_receipts VALUES (NULL, ?, ?, ?, ?, ?, 0, 0, 0, '', 0, '', '', '')"
	ctx, text := context.Background(), strings.Repeat("x", 200)
	prepare := func(h *host, query string) func(*sql.Tx, ...any) {
		stmt, err := h.db.Prepare(query)
		must(b, err)
		return func(tx *sql.Tx, args ...any) {
			if _, err := tx.Stmt(stmt).ExecContext(ctx, args...); err != nil {
				b.Fatal(err)
			}
		}
	}
	transact := func(h *host, body func(*sql.Tx)) {
		tx, err := h.db.BeginTx(ctx, nil)
		if err == nil {
			body(tx)
			err = tx.Commit()
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	contender := func(build func(h *host, effect func(*sql.Tx)) func(receipt.Command)) func() {
		h, n := filled(b, stored), stored
		write := prepare(h, "INSERT INTO journal (op) VALUES (?)")
		run := build(h, func(tx *sql.Tx) { write(tx, text) })
		return func() { n++; run(nth(n, stored/perChat)) }
	}
	µs := interleave(b, 20, map[string]func(){
		"bare": contender(func(h *host, effect func(*sql.Tx)) func(receipt.Command) {
			return func(receipt.Command) { transact(h, effect) }
		}),
		"do": contender(func(h *host, effect func(*sql.Tx)) func(receipt.Command) {
			return func(c receipt.Command) {
				if _, err := h.Do(ctx, c, func(tx *sql.Tx) (receipt.Answer, error) { effect(tx); return pointer, nil }); err != nil {
					b.Fatal(err)
				}
			}
		}),
		"insert": contender(func(h *host, effect func(*sql.Tx)) func(receipt.Command) {
			return func(c receipt.Command) {
				transact(h, func(tx *sql.Tx) {
					effect(tx)
					if _, err := h.Insert(ctx, tx, c, pointer); err != nil {
						b.Fatal(err)
					}
				})
			}
		}),
		"unchecked": contender(func(h *host, effect func(*sql.Tx)) func(receipt.Command) {
			insert := prepare(h, insertRow)
			return func(c receipt.Command) {
				transact(h, func(tx *sql.Tx) { effect(tx); insert(tx, c.ID, c.Caller, c.Chat, c.Method, c.Hash[:]) })
			}
		}),
		"three": contender(func(h *host, effect func(*sql.Tx)) func(receipt.Command) {
			reserve := prepare(h, insertRow)
			settle := prepare(h, "UPDATE sendproof_receipts SET status = 1, epoch = 'first', position = 1 WHERE id = ? AND caller = ?")
			return func(c receipt.Command) {
				transact(h, func(tx *sql.Tx) { reserve(tx, c.ID, c.Caller, c.Chat, c.Method, c.Hash[:]) })
				transact(h, effect)
				transact(h, func(tx *sql.Tx) { settle(tx, c.ID, c.Caller) })
			}
		}),
	})
	for _, ours := range []string{"do", "insert", "unchecked"} {
		b.ReportMetric(µs[ours]/µs["bare"], ours+"/bare")
		b.ReportMetric(µs[ours]/µs["three"], ours+"/three")
	}
}

// BenchmarkGrowth compares a store of 1,000,000 receipts with one of 10,000.
func BenchmarkGrowth(b *testing.B) {
	const few, many = 10_000, 1_000_000
	small, large := filled(b, few), filled(b, many)
	compare := func(name string, callsPerTurn int, call func(b *testing.B, h *host, stored int)) {
		b.Run(name, func(b *testing.B) {
			µs := interleave(b, callsPerTurn, map[string]func(){
				"10k": func() { call(b, small, few) },
				"1M":  func() { call(b, large, many) },
			})
			b.ReportMetric(µs["1M"]/µs["10k"], "1M/10k")
			b.ReportMetric(bytesEach(large, many), "B/receipt")
		})
	}
	compare("Lookup", 100, func(b *testing.B, h *host, stored int) {
		if _, err := h.Lookup(context.Background(), nth(rand.N(stored), stored/perChat)); err != nil {
			b.Fatal(err)
		}
	})
	compare("DeleteChat", 1, func(b *testing.B, h *host, stored int) {
		tx := h.begin()
		_, err := tx.Exec("DELETE FROM sendproof_chats WHERE id = ?", uuid("chat", rand.N(stored/perChat)))
		must(b, err)
		must(b, tx.Rollback())
	})
}

// bytesEach counts the whole file, indexes and chats included.
func bytesEach(h *host, receipts int) float64 {
	return float64(h.number("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")) / float64(receipts)
}
