package outbox_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	mt "github.com/sendproof/sendproof/reader/messagestest"
	"github.com/sendproof/sendproof/receipt"
)

// hostDB opens the store's file as a host might its own: one connection, with
// deferred transactions and no patience.
func (h *host) hostDB(params string) *sql.DB {
	db, err := sqlite.Open(h.storePath(), "_pragma=foreign_keys(1)&"+params)
	h.Must(err)
	db.SetMaxOpenConns(1)
	h.T.Cleanup(func() { db.Close() })
	return db
}

func (h *host) hostStore(params string) *receipt.Store {
	store, err := receipt.New(h.T.Context(), h.hostDB(params), receipt.Options{MaxUserVersion: 1})
	h.Must(err)
	return store
}

func (h *host) lock() (unlock func()) {
	tx, err := sqlite.BeginImmediate(h.T.Context(), h.hostDB(""))
	h.Must(err)
	h.T.Cleanup(func() { tx.Rollback() })
	return func() { h.Must(tx.Rollback()) }
}

func TestNewRefuses(t *testing.T) {
	h := newHost(t)
	expect := func(want string, s *receipt.Store, c *confirm.Checker, send confirm.SendFunc) {
		t.Helper()
		if _, err := outbox.New(t.Context(), s, c, send, outbox.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	expect("no store", nil, h.Checker, h.Send)
	expect("no history", h.store, nil, h.Send)
	expect("no history", h.store, &confirm.Checker{}, h.Send)
	expect("no sender", h.store, h.Checker, nil)
	expect("_pragma=synchronous(FULL)", h.hostStore("_pragma=synchronous(NORMAL)"), h.Checker, h.Send)
	h.sql("UPDATE sendproof_formats SET version = version + 1 WHERE component = 'outbox'")
	expect("newer format", h.store, h.Checker, h.Send)
	h.sql("DELETE FROM sendproof_formats WHERE component = 'outbox'; PRAGMA user_version = 2")
	expect("read-only", h.hostStore(""), h.Checker, h.Send)
}

func TestTroubleBeforeTheSend(t *testing.T) {
	for _, c := range []struct {
		name       string
		trouble    func(*host)
		kind, says string
	}{
		{"locked", func(h *host) { h.lock() }, "other", "try again under the same ID"},
		{"full", func(h *host) { h.sql("PRAGMA max_page_count = 1") }, "other", "free some space"},
		{"no longer durable", func(h *host) { h.sql("PRAGMA synchronous = NORMAL") }, "other", "synchronous(FULL)"},
		{"opened read-only", func(h *host) { h.use(h.hostStore("mode=ro"), outbox.Options{}) }, "read-only", "permissions"},
		{"a newer host", func(h *host) { h.sql("PRAGMA user_version = 2") }, "read-only", "update this program"},
		{"a newer outbox", func(h *host) { h.sql("UPDATE sendproof_formats SET version = version + 1 WHERE component = 'outbox'") }, "read-only", "update this program"},
		{"a lost table", func(h *host) {
			h.sql("DROP TABLE sendproof_outbox_pieces")
			h.start(outbox.Options{})
		}, "unreadable", "backup"},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHost(t)
			h.use(h.hostStore(""), outbox.Options{})
			c.trouble(h)
			m := hi
			for _, name := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" { // more than a page
				m.Files = append(m.Files, string(name))
			}
			r := request("a", m)
			r.Effect = func(*sql.Tx) error { t.Error("the effect ran"); return nil }
			e, err := h.box.Send(t.Context(), r)
			if h.expect(e, err, "error:"+c.kind); err != nil && !strings.Contains(err.Error(), c.says) {
				t.Errorf("%q lacks %q", err, c.says)
			}
			h.expectCalls(0)
		})
	}
}

func TestTroubleAfterTheSend(t *testing.T) {
	for _, c := range []struct {
		name    string
		script  mt.Script
		trouble func(*host) (heal func())
		want    string
		later   string
	}{
		{"a failed write", mt.Delivered(), (*host).failWrites, "delivered", "delivered replayed"},
		{"a lock, so that the row's owner is unknown", mt.Delivered(), (*host).lock, "unconfirmed check_stopped", "delivered replayed"},
		{"a lock, and no row", silent, (*host).lock, "unconfirmed no_matching_row", "unconfirmed no_matching_row replayed"},
		{"a refusal that cannot be stored", refuses, (*host).lock, "not_sent error:not-sent", "unconfirmed no_matching_row replayed"},
		{"no table of owners", mt.Failed(), func(h *host) func() {
			h.sql("ALTER TABLE sendproof_outbox_rows RENAME TO gone")
			return func() { h.sql("ALTER TABLE gone RENAME TO sendproof_outbox_rows") }
		}, "unconfirmed check_stopped", "not_delivered replayed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHost(t)
			h.use(h.hostStore(""), outbox.Options{})
			var log bytes.Buffer
			h.Checker.Logger = slog.New(slog.NewTextHandler(&log, nil))
			var heal func()
			h.inSender = func() { heal = c.trouble(h) }
			h.Next(c.script)
			e := h.send("a", c.want)
			if got := log.String(); !strings.Contains(got, "stored=false") || !strings.Contains(got, "status="+string(e.Result.Status)) {
				t.Errorf("the send logged %q", got)
			}
			heal()
			h.expectPending("a unconfirmed check_stopped")
			h.send("a", c.later)
			h.expectCalls(1)
		})
	}
}

func TestReadOnlyStoreStillAnswers(t *testing.T) {
	h := newHost(t)
	h.Next(late(time.Minute))
	h.send("a", "unconfirmed no_matching_row")
	h.sql("PRAGMA user_version = 2")
	h.use(h.hostStore(""), outbox.Options{})
	h.recheck("a", "unconfirmed no_matching_row")
	h.wait(time.Minute)
	defer h.lock()()
	h.send("a", "delivered replayed")
	h.recheck("a", "delivered error:read-only")
	h.expectPending("a unconfirmed no_matching_row")
}

func TestDamageNeverCountsAsUnsent(t *testing.T) {
	const set = "UPDATE sendproof_outbox SET "
	for _, damage := range []string{
		set + "ticket = 'secret'",
		set + "ticket = 'null'",
		set + "ticket = '{}'",
		set + "ticket = json_remove(ticket, '$.pieces')",
		set + "ticket = json_set(ticket, '$.format', 2)",
		set + "ticket = json_set(ticket, '$.unsent', 'not_sent')",
		set + `ticket = '{"format":1,"unsent":"not_sent"}', settled = 1`,
		set + `ticket = '{"format":1,"unsent":"not_sent"}', revision = 1`,
		set + "revision = 'secret'",
		set + "settled = 'secret'",
		set + "id = 'b'",
		"DELETE FROM sendproof_outbox",
		"DELETE FROM sendproof_receipts",
		"ALTER TABLE sendproof_outbox RENAME ticket TO other",
	} {
		t.Run(damage, func(t *testing.T) {
			h := newHostWith(t, outbox.Options{Guard: -1})
			h.crash(request("a", hi), mt.Delivered())
			_, err := h.hostDB("").Exec("PRAGMA foreign_keys = 0; " + damage)
			h.Must(err)
			e, err := h.box.Send(t.Context(), request("a", hi))
			if h.expect(e, err, "error:unreadable"); err != nil && strings.Contains(err.Error(), "secret") {
				t.Errorf("the error quotes the store: %v", err)
			}
			h.recheck("a", "error:unreadable")
			e, err = h.box.Send(testbed.EndsWhen(t.Context(), func() bool { return true }), request("a", hi))
			h.expect(e, err, "error:unreadable")
			h.expectCalls(1)
		})
	}
}

func TestDamageIsLocal(t *testing.T) {
	h := newHost(t)
	h.crash(request("a", hi), silent)
	h.sql("UPDATE sendproof_outbox SET ticket = ''")
	h.send("b", "error:unreadable")
	h.expect(outbox.Entry{}, h.box.CheckRepeat(t.Context(), hi), "error:unreadable")
	h.crash(request("c", confirm.Message{To: person, Text: "other words"}), silent)
	pending, err := h.box.Pending(t.Context())
	if len(pending) != 1 || pending[0].ID != "c" || kindOf(err) != "unreadable" {
		t.Errorf("pending: %v, %v", pending, err)
	}
}

func TestTheFileGoes(t *testing.T) {
	for name, remove := range map[string]func(path string) error{
		"deleted": os.Remove,
		"deleted with its log": func(path string) error {
			return errors.Join(os.Remove(path), os.Remove(path+"-wal"), os.Remove(path+"-shm"))
		},
		"replaced": func(path string) error {
			return errors.Join(os.WriteFile(path+".new", nil, 0o600), os.Rename(path+".new", path))
		},
		"only its log deleted": func(path string) error { return os.Remove(path + "-wal") },
	} {
		for _, inEffect := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", in the effect: ", inEffect), func(t *testing.T) {
				h := newHost(t)
				r := request("a", hi)
				if inEffect {
					r.Effect = func(*sql.Tx) error { return remove(h.storePath()) }
				} else {
					h.Must(remove(h.storePath()))
				}
				h.do(r, "error:unreadable")
				h.expectCalls(0)
			})
		}
	}
}

func TestTheCountOfChangesIsLost(t *testing.T) {
	h := newHost(t)
	h.sql("DELETE FROM sendproof_outbox_changes")
	h.send("a", "error:unreadable")
	h.expectFollow(0, time.Second, "error:unreadable")
}
