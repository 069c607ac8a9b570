package receipt_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/receipt"
)

func (h *host) bytes() []byte {
	h.t.Helper()
	b, err := os.ReadFile(h.path)
	must(h.t, err)
	return b
}

func (h *host) wantBytes(want []byte) {
	h.t.Helper()
	if !bytes.Equal(h.bytes(), want) {
		h.t.Errorf("%s has changed", filepath.Base(h.path))
	}
}

// wantNoWrites checks that a new command is refused before it runs.
func (h *host) wantNoWrites(why string) {
	h.t.Helper()
	h.runs = 0
	for _, write := range writes {
		_, err := write(h, withID("new"), pointer)
		wantError(h.t, err, receipt.ErrReadOnly, why)
	}
	equal(h.t, "runs of the effect", 0, h.runs)
	_, err := h.Lookup(h.t.Context(), withID("new"))
	wantError(h.t, err, receipt.ErrAbsent)
}

func (h *host) wantReplay(first receipt.Receipt) {
	h.t.Helper()
	for name, call := range ways {
		got, _ := call(h, first.Command, pointer)
		equal(h.t, "the receipt from "+name, first, got)
	}
}

func (h *host) wantNoScan(query string) {
	h.t.Helper()
	rows, err := h.db.Query("EXPLAIN QUERY PLAN "+query, "op", "phone", "op")
	steps, err := sqlite.Collect(rows, err, func(rows *sql.Rows) (step string, err error) {
		err = rows.Scan(new(int), new(int), new(int), &step)
		return step, err
	})
	must(h.t, err)
	plan := strings.Join(steps, "\n")
	if strings.Contains(plan, "SCAN sendproof") || !strings.Contains(plan, "INDEX sendproof_receipts_by_chat (chat=?") && !strings.Contains(plan, "sendproof_receipts_1 (id=?") {
		h.t.Errorf("%s does not search an index of the receipts:\n%s", query, plan)
	}
}

func TestTheHostsVersion(t *testing.T) {
	tests := []struct {
		version, max int
		readOnly     bool
	}{{0, 3, false}, {3, 3, false}, {4, 3, true}, {4, 0, false}}
	for _, tt := range tests {
		for _, existing := range []bool{false, true} {
			t.Run(fmt.Sprintf("%d of at most %d, with receipts: %t", tt.version, tt.max, existing), func(t *testing.T) {
				h := newDatabase(t, hostTables)
				var first receipt.Receipt
				if existing {
					h.attach(hostOptions)
					first = h.store(send, pointer)
				}
				h.exec(fmt.Sprint("PRAGMA user_version = ", tt.version))
				before := h.bytes()

				h.attach(receipt.Options{ChatTable: "chats", ChatKey: "id", MaxUserVersion: tt.max})
				equal(t, "ReadOnly", tt.readOnly, h.ReadOnly())
				if existing {
					h.wantReplay(first)
				}
				if tt.readOnly {
					h.wantNoWrites("user_version")
					h.wantBytes(before)
				} else {
					h.wantReceipt(h.store(withID("new"), pointer))
				}
				equal(t, "user_version", int64(tt.version), h.number("PRAGMA user_version"))
			})
		}
	}
}

func TestAnUpgradeWhileOpenStopsWrites(t *testing.T) {
	for why, upgrade := range map[string]string{
		"user_version": "PRAGMA user_version = 4",
		"newer format": "UPDATE sendproof_formats SET version = 2",
	} {
		t.Run(why, func(t *testing.T) {
			h := newDatabase(t, hostTables)
			h.attach(receipt.Options{MaxUserVersion: 3})
			must(t, h.PutChat(t.Context(), "chat"))
			first := h.store(send, pointer)
			_, err := connect(t, h.path, usual).Exec(upgrade)
			must(t, err)
			before := h.bytes()

			h.wantNoWrites(why)
			wantError(t, h.DeleteChat(t.Context(), "chat"), receipt.ErrReadOnly, why)
			h.wantReplay(first)
			h.wantBytes(before)
		})
	}
}

func TestOpenChangesNoByteOfANewerFile(t *testing.T) {
	for _, journalMode := range []string{"DELETE", "WAL"} {
		t.Run(journalMode, func(t *testing.T) {
			newer := openHost(t, newPath(t))
			first := newer.store(send, pointer)
			newer.exec("PRAGMA journal_mode = " + journalMode + "; UPDATE sendproof_formats SET version = 2")
			// A copy of the open files is what a crash leaves.
			path, files := newPath(t), map[*host][]byte{}
			for _, suffix := range []string{"", "-wal"} {
				if b, err := os.ReadFile(newer.path + suffix); err == nil {
					must(t, os.WriteFile(path+suffix, b, 0o600))
					files[&host{t: t, path: path + suffix}] = b
				}
			}

			h := openHost(t, path)
			equal(t, "ReadOnly", true, h.ReadOnly())
			h.wantReplay(first)
			h.wantNoWrites("newer format")
			wantError(t, h.PutChat(t.Context(), "new"), receipt.ErrReadOnly, "newer format")
			must(t, h.Close())
			for file, before := range files {
				file.wantBytes(before)
			}
		})
	}
}

func TestANewerFormatWithOtherTablesIsNotTakenForEmpty(t *testing.T) {
	h := newHost(t)
	h.exec("UPDATE sendproof_formats SET version = 2; ALTER TABLE sendproof_receipts RENAME TO sendproof_receipts_2")
	h.attach(hostOptions)
	_, err := h.Lookup(t.Context(), send)
	wantError(t, err, receipt.ErrUnreadable)
	_, err = h.do(send, pointer)
	equal(t, "ErrReadOnly and ErrUnreadable", true, errors.Is(err, receipt.ErrReadOnly) && errors.Is(err, receipt.ErrUnreadable))
}

func TestAReadOnlyConnectionServesLookups(t *testing.T) {
	h := newHost(t)
	first := h.store(send, pointer)
	h.db = connect(t, h.path, usual+"&mode=ro")
	h.attach(hostOptions)
	equal(t, "ReadOnly", true, h.ReadOnly())
	h.wantReplay(first)
	h.wantNoWrites("permissions")
}

func TestEveryWritableOpenCreatesTheTable(t *testing.T) {
	h := newHost(t)
	h.exec("DROP TABLE sendproof_receipts")
	h.attach(hostOptions)
	h.wantReceipt(h.store(send, pointer))
}

func TestOpenIsDurableAndPrivate(t *testing.T) {
	h := openHost(t, filepath.Join(t.TempDir(), "a name with #, %41 and é.db"))
	for query, want := range map[string]int64{
		"SELECT journal_mode = 'wal' FROM pragma_journal_mode": 1,
		"PRAGMA synchronous":  2,
		"PRAGMA busy_timeout": 10_000,
		"PRAGMA fullfsync":    1,
	} {
		equal(t, query, want, h.number(query))
	}
	for _, suffix := range []string{"", "-wal", "-shm"} {
		info, err := os.Stat(h.path + suffix)
		must(t, err)
		if runtime.GOOS != "windows" {
			equal(t, "the mode of "+info.Name(), 0o600, info.Mode().Perm())
		}
	}
}

func TestAFailedOpenCreatesNothing(t *testing.T) {
	path := newPath(t)
	_, err := receipt.Open(t.Context(), filepath.Join(path, "below.db"))
	wantError(t, err, fs.ErrNotExist)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = receipt.Open(ctx, path)
	wantError(t, err, context.Canceled)
	_, err = os.Stat(path)
	wantError(t, err, fs.ErrNotExist)
}

func TestCloseClosesOnlyItsOwnDatabase(t *testing.T) {
	guest, owner := newHost(t), openHost(t, newPath(t))
	must(t, guest.Close())
	must(t, guest.db.Ping())
	for _, call := range ways {
		_, err := call(guest, send, pointer)
		wantError(t, err, fs.ErrClosed)
	}
	must(t, owner.Close())
	if owner.db.Ping() == nil {
		t.Error("the store's own database is still open")
	}
}

func TestEveryStatementIsPrepared(t *testing.T) {
	equal(t, "unprepared", nil, newHost(t).Unprepared())
}

func TestLookupsUseTheIndex(t *testing.T) {
	h := newHost(t)
	for _, query := range receipt.LookupQueries {
		h.wantNoScan(query)
	}
}

func TestAReceiptAddsThreePagesToItsEffectsCommit(t *testing.T) {
	h := openHost(t, newPath(t))
	pagesWritten := func() (pages int) {
		must(t, h.db.QueryRow("PRAGMA wal_checkpoint").Scan(new(int), &pages, new(int)))
		h.exec("PRAGMA wal_checkpoint(TRUNCATE)")
		return pages
	}
	pagesWritten()
	for name, write := range writes {
		_, err := write(h, withID(name), pointer)
		must(t, err)
		equal(t, "pages written by "+name+": the journal, the table and two indexes", 4, pagesWritten())
		_, _ = write(h, withID(name), pointer)
		equal(t, "pages written by its retry", 0, pagesWritten())
	}
}

func TestAReceiptTakesAtMost270Bytes(t *testing.T) {
	const receipts = 4000
	h := filled(t, receipts)
	if size := bytesEach(h, receipts); size > 270 {
		t.Errorf("a receipt takes %.0f bytes", size)
	}
}

// Every later build must read this file as it is. Never write it again.
func TestFormat1(t *testing.T) {
	path := newPath(t)
	must(t, os.WriteFile(path, (&host{t: t, path: "testdata/format-1.db"}).bytes(), 0o600))
	h := openHost(t, path)
	for id, answer := range map[string]receipt.Answer{
		"accepted": receipt.Pointer{Epoch: "first", Seq: 42},
		"noop":     receipt.NoOp{Result: raw(`{"stopped":false}`)},
		"rejected": receipt.Refusal{Code: "busy", Message: "A turn is running.", Details: raw(`{"turn":7}`)},
	} {
		hash, err := receipt.HashOf(map[string]any{"text": "café <😀>\n", "at": int64(9007199254740993)})
		must(t, err)
		c := receipt.Command{Chat: "chat", Caller: "phone", ID: id, Method: "send", Hash: hash, PerCaller: id == "noop"}
		h.wantReceipt(receipt.Receipt{Command: c, Answer: answer, Written: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC), Replayed: true})
	}
	h.wantReceipt(h.store(send, pointer))

	schema := func(h *host) (text string) {
		must(t, h.db.QueryRow("SELECT group_concat(sql, ';' ORDER BY name) FROM sqlite_schema").Scan(&text))
		return text
	}
	equal(t, "a new file's tables", schema(h), schema(openHost(t, newPath(t))))
}
