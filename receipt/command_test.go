package receipt_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/receipt"
)

var (
	longest     = strings.Repeat("é", 512)
	longestJSON = raw(`"` + strings.Repeat("x", 64<<10-2) + `"`)
)

func TestAReceiptReadsBackAsItWasWritten(t *testing.T) {
	const sqlText = `'); DROP TABLE chats; -- "%s" ?`
	tests := []struct {
		name    string
		command receipt.Command
		answer  receipt.Answer
	}{
		{"a pointer", send, receipt.Pointer{Epoch: "007", Seq: math.MaxInt64}},
		{"a pointer of a host without epochs", send, receipt.Pointer{}},
		{"a no-op, byte for byte", send, receipt.NoOp{Result: raw(` {"b": 1.0, "a": "<"}`)}},
		{"a no-op that is a number", send, receipt.NoOp{Result: raw(`0`)}},
		{"a bare no-op", send, receipt.NoOp{}},
		{"a refusal", send, receipt.Refusal{Code: "409", Message: sqlText, Details: raw(`{"turn":7}`)}},
		{"a bare refusal", send, receipt.Refusal{Code: "busy"}},
		{"a command of one caller", with(func(c *receipt.Command) { c.PerCaller = true }), pointer},
		{"fields that look like SQL", with(func(c *receipt.Command) { c.ID, c.Caller, c.Method = sqlText, sqlText, sqlText }), pointer},
		{"fields at their limits", with(func(c *receipt.Command) { c.ID, c.Caller, c.Method = longest, longest, longest }),
			receipt.Refusal{Code: longest, Message: longest, Details: longestJSON}},
	}
	for _, tt := range tests {
		for name, write := range writes {
			t.Run(tt.name+"/"+name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					h := newHost(t)
					_, err := h.Lookup(t.Context(), tt.command)
					wantError(t, err, receipt.ErrAbsent)

					time.Sleep(1500 * time.Microsecond)
					want := receipt.Receipt{Command: tt.command, Answer: tt.answer, Written: time.Date(2000, 1, 1, 0, 0, 0, 1e6, time.UTC)}
					got, err := write(h, tt.command, tt.answer)
					must(t, err)
					equal(t, "the new receipt", want, got)

					time.Sleep(100 * 365 * 24 * time.Hour)
					want.Replayed = true
					h.wantReceipt(want)
				})
			})
		}
	}
}

func TestASecondCommandWithTheID(t *testing.T) {
	type change = func(*receipt.Command)
	var (
		same    = func(*receipt.Command) {}
		stop    = func(c *receipt.Command) { c.Method, c.PerCaller = "stop", true }
		ownSend = func(c *receipt.Command) { c.PerCaller = true }
	)
	elsewhere := func(f change) change { return func(c *receipt.Command) { f(c); c.Caller = "laptop" } }
	const isNew, duplicate = "new", "duplicate" // or else what differs
	tests := []struct {
		name          string
		first, second change
		want          string
	}{
		{"a retried send", same, same, duplicate},
		{"a send retried by another caller", same, elsewhere(same), duplicate},
		{"a retried stop", stop, stop, duplicate},
		{"a send retried within its caller", same, ownSend, duplicate},
		{"a changed request", same, func(c *receipt.Command) { c.Hash[31]++ }, "request"},
		{"another caller's changed request", same, elsewhere(func(c *receipt.Command) { c.Hash[0]++ }), "request"},
		{"another chat", same, func(c *receipt.Command) { c.Chat = "other chat" }, "chat"},
		{"an unknown chat", same, func(c *receipt.Command) { c.Chat = "secret" }, "chat"},
		{"a stop after the same caller's send", same, stop, "method"},
		{"a send after another caller's stop", stop, elsewhere(same), "method"},
		{"a stop after another caller's send", same, elsewhere(stop), isNew},
		{"two callers' stops", stop, elsewhere(stop), isNew},
		{"an ID in other letter case", same, func(c *receipt.Command) { c.ID = "OP" }, isNew},
	}
	for _, tt := range tests {
		for name, call := range ways {
			t.Run(tt.name+"/"+name, func(t *testing.T) {
				h := newHost(t)
				first := h.store(with(tt.first), pointer)
				got, err := call(h, with(tt.second), receipt.NoOp{})
				switch {
				case tt.want == isNew && name == "Lookup":
					wantError(t, err, receipt.ErrAbsent)
					return
				case tt.want == isNew:
					must(t, err)
					equal(t, "the receipt", receipt.Receipt{Command: with(tt.second), Answer: receipt.NoOp{}, Written: got.Written}, got)
					h.wantRows(2, 2)
					return
				case tt.want != duplicate:
					wantError(t, err, receipt.ErrConflict, "the "+tt.want+" differs")
				case name == "Insert":
					wantError(t, err, receipt.ErrDuplicate)
				default:
					must(t, err)
				}
				equal(t, "the receipt", first, got)
				equal(t, "runs of the effect", 1, h.runs)
				h.wantRows(1, 1)
			})
		}
	}
}

func TestTheFirstInsertedAnswers(t *testing.T) {
	h := newHost(t)
	h.store(with(func(c *receipt.Command) { c.ID, c.Chat = "a gap for VACUUM", "other chat" }), pointer)
	var receipts []receipt.Receipt
	for i, caller := range []string{"m", "a", "z"} {
		receipts = append(receipts, h.store(with(func(c *receipt.Command) { c.Caller, c.PerCaller = caller, true }), receipt.Pointer{Seq: int64(i)}))
	}
	h.exec("UPDATE sendproof_receipts SET written = 0 WHERE caller != 'm'")
	for _, upkeep := range []string{"DELETE FROM chats WHERE id = 'other chat'", "VACUUM", "ANALYZE"} {
		h.exec(upkeep)
		for name, call := range ways {
			got, _ := call(h, with(func(c *receipt.Command) { c.Caller = "z" }), pointer)
			equal(t, name+" after "+upkeep, receipts[0], got)
		}
	}
}

func TestAnEffectThatFailsLeavesNothing(t *testing.T) {
	errOwn := errors.New("no such table: the effect's own")
	tests := []struct {
		name  string
		after func(tx *sql.Tx, cancel func()) (receipt.Answer, error)
		want  string
	}{
		{"an error", func(*sql.Tx, func()) (receipt.Answer, error) { return pointer, errOwn }, errOwn.Error()},
		{"a refusal with an error", func(*sql.Tx, func()) (receipt.Answer, error) { return receipt.Refusal{Code: "no"}, errOwn }, errOwn.Error()},
		{"a panic", func(*sql.Tx, func()) (receipt.Answer, error) { panic("boom") }, "panic: boom"},
		{"a rollback", func(tx *sql.Tx, _ func()) (receipt.Answer, error) { return pointer, tx.Rollback() }, "receipt: the transaction ended"},
		{"an ignored error that ended the transaction", func(tx *sql.Tx, _ func()) (receipt.Answer, error) {
			_, _ = tx.Exec("INSERT OR ROLLBACK INTO chats (id) VALUES ('chat')")
			return pointer, nil
		}, "receipt: the transaction ended"},
		{"a cancellation", func(_ *sql.Tx, cancel func()) (receipt.Answer, error) { cancel(); return pointer, nil }, "receipt: context canceled"},
		{"a cancellation that has rolled back", func(tx *sql.Tx, cancel func()) (receipt.Answer, error) {
			cancel()
			_ = tx.Rollback()
			return pointer, nil
		}, "receipt: context canceled"},
		{"a commit that fails", func(tx *sql.Tx, _ func()) (receipt.Answer, error) {
			_, err := tx.Exec("CREATE TABLE notes (chat REFERENCES chats DEFERRABLE INITIALLY DEFERRED); INSERT INTO notes VALUES ('none')")
			return pointer, err
		}, "receipt: constraint failed"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			h := newHost(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			r, err := func() (r receipt.Receipt, err error) {
				defer func() {
					if p := recover(); p != nil {
						err = fmt.Errorf("panic: %v", p)
					}
				}()
				return h.Do(ctx, send, func(tx *sql.Tx) (receipt.Answer, error) {
					_, err := journal(tx, "op")
					must(t, err)
					return tt.after(tx, cancel)
				})
			}()
			if err == nil || !strings.HasPrefix(err.Error(), tt.want) {
				t.Errorf("the error is %v; want %q", err, tt.want)
			}
			equal(t, "the receipt", receipt.Receipt{}, r)
			h.wantRows(0, 0)
			h.store(send, pointer)
		})
	}
}

func TestARefusalIsStoredWithoutItsWrites(t *testing.T) {
	h := newHost(t)
	refusal := h.store(send, receipt.Refusal{Code: "busy"})
	h.wantRows(0, 1)
	got, err := h.do(send, pointer)
	must(t, err)
	equal(t, "the retry's receipt", refusal, got)
}

func TestInsertSharesTheFateOfItsTransaction(t *testing.T) {
	h := newHost(t)
	tx := h.begin()
	at, err := journal(tx, "op")
	must(t, err)
	_, err = h.Insert(t.Context(), tx, send, at)
	must(t, err)
	_, err = h.Insert(t.Context(), tx, send, at)
	wantError(t, err, receipt.ErrDuplicate)
	must(t, tx.Rollback())
	h.wantRows(0, 0)

	_, err = h.Insert(t.Context(), tx, send, at)
	wantError(t, err, sql.ErrTxDone)
	h.wantRows(0, 0)
}

func TestATransactionSurvivesADuplicateAndAConflict(t *testing.T) {
	h := newHost(t)
	h.store(send, pointer)
	tx := h.begin()
	_, err := journal(tx, "before")
	must(t, err)
	_, err = h.Insert(t.Context(), tx, send, pointer)
	wantError(t, err, receipt.ErrDuplicate)
	_, err = h.Insert(t.Context(), tx, with(func(c *receipt.Command) { c.Method = "stop" }), pointer)
	wantError(t, err, receipt.ErrConflict)
	must(t, tx.Commit())
	h.wantRows(2, 1)
}

func TestInsertRefusesATransactionThatSQLiteHasEnded(t *testing.T) {
	h := newHost(t)
	tx := h.begin()
	at, err := journal(tx, "op")
	must(t, err)
	_, _ = tx.Exec("INSERT OR ROLLBACK INTO chats (id) VALUES ('chat')")
	_, err = h.Insert(t.Context(), tx, send, at)
	wantError(t, err, sql.ErrTxDone, "failed write")
	if tx.Commit() == nil {
		t.Error("the lost transaction seemed to commit")
	}
	h.wantRows(0, 0)
}

func TestAnEndedContextRunsNothing(t *testing.T) {
	h := newHost(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := h.Do(ctx, send, func(*sql.Tx) (receipt.Answer, error) { panic("the effect ran") })
	wantError(t, err, context.Canceled)
	_, err = h.Lookup(ctx, send)
	wantError(t, err, context.Canceled)
	_, err = h.Insert(ctx, h.begin(), send, pointer)
	wantError(t, err, context.Canceled)
}

func TestBusyAndFullAreErrorsOfTheirOwn(t *testing.T) {
	tests := []struct {
		name  string
		cause func(h *host)
		ways  map[string]way
		want  sqlite.Code
	}{
		{"busy", func(h *host) {
			h.exec("PRAGMA busy_timeout = 0")
			_, err := connect(h.t, h.path, usual).Exec("BEGIN EXCLUSIVE")
			must(h.t, err)
		}, ways, sqlite.Busy},
		{"full", func(h *host) { h.exec("PRAGMA max_page_count = 1") }, writes, 13},
	}
	for _, tt := range tests {
		for name, call := range tt.ways {
			t.Run(tt.name+"/"+name, func(t *testing.T) {
				h := newHost(t)
				tt.cause(h)
				_, err := call(h, send, receipt.NoOp{Result: longestJSON})
				equal(t, "SQLite's code", tt.want, sqlite.CodeOf(err))
				wantError(t, err, errors.Unwrap(err))
			})
		}
	}
}
