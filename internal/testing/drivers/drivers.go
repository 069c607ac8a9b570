// Package drivers tests receipts and the outbox on a host's database that has
// another SQLite driver. It is a module of its own, so that those drivers never
// reach a host's go.mod. Each driver has a package, since both call themselves
// "sqlite3".
package drivers

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader/messagestest"
	"github.com/sendproof/sendproof/receipt"
)

// A Driver is a registered driver, with the settings that our advice names for it.
type Driver struct {
	Name string

	// These are parameters of the data source name.
	BusyTimeout, ForeignKeys, Durable string
	NoPatience, NoForeignKeys, Hasty  string // the opposite of each
}

// Test runs every test on the driver.
func Test(t *testing.T, d Driver) {
	for name, test := range map[string]func(*host){
		"the advice works":                  (*host).testAdvice,
		"errors name settings that work":    (*host).testAdviceInErrors,
		"a message is followed to its end":  (*host).testWholeLife,
		"an unknown chat":                   (*host).testUnknownChat,
		"a read-only database":              (*host).testReadOnly,
		"a locked database":                 (*host).testLocked,
		"a damaged database":                (*host).testDamaged,
		"a deleted file":                    (*host).testDeleted,
		"many sends at once":                (*host).testManySends,
		"the released format is brought on": (*host).testFormat1,
	} {
		t.Run(name, func(t *testing.T) {
			test(&host{Bed: testbed.New(t), driver: d, path: filepath.Join(t.TempDir(), "host.db")})
		})
	}
}

type host struct {
	*testbed.Bed
	driver Driver
	path   string
	store  *receipt.Store
	box    *outbox.Outbox
}

var chats = receipt.Options{ChatTable: "chats", ChatKey: "id"}

func (h *host) open(params ...string) *sql.DB {
	source := url.URL{Scheme: "file", Path: filepath.ToSlash(h.path), RawQuery: strings.Join(params, "&")}
	db, err := sql.Open(h.driver.Name, source.String())
	h.Must(err)
	h.T.Cleanup(func() { db.Close() })
	return db
}

func (h *host) openAsAdvised(more ...string) *sql.DB {
	return h.open(append([]string{h.driver.BusyTimeout, h.driver.ForeignKeys, h.driver.Durable}, more...)...)
}

func (h *host) exec(db *sql.DB, query string) {
	h.T.Helper()
	_, err := db.Exec(query)
	h.Must(err)
}

// start makes a host's database with one chat, and an outbox in it.
func (h *host) start() {
	db := h.openAsAdvised()
	h.exec(db, "PRAGMA journal_mode = WAL; CREATE TABLE chats (id INTEGER PRIMARY KEY); INSERT INTO chats VALUES (1)")
	h.use(db, chats)
}

func (h *host) use(db *sql.DB, o receipt.Options) {
	h.T.Helper()
	var err error
	h.store, err = receipt.New(h.T.Context(), db, o)
	h.Must(err)
	h.box, err = outbox.New(h.T.Context(), h.store, h.Checker, h.Send, outbox.Options{})
	h.Must(err)
}

func request(id string) outbox.Request {
	return outbox.Request{Chat: "1", Caller: "agent", ID: id, Message: confirm.Message{To: "+12025550101", Text: id}}
}

func (h *host) send(id string) (outbox.Entry, error) { return h.box.Send(h.T.Context(), request(id)) }

func (h *host) wantDelivered(id string, replayed bool) {
	h.T.Helper()
	if e, err := h.send(id); e.Result.Status != confirm.Delivered || e.Replayed != replayed || err != nil {
		h.T.Errorf("got %v, %v", e, err)
	}
}

func (h *host) wantError(err, want error) {
	h.T.Helper()
	if !errors.Is(err, want) {
		h.T.Errorf("got %v, want %v", err, want)
	}
}

func (h *host) wantWords(err error, want string) {
	h.T.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		h.T.Errorf("got %v, want %q in it", err, want)
	}
}

func (h *host) do(chat, id string) error {
	c := receipt.Command{Chat: chat, Caller: "phone", ID: id, Method: "stop", Hash: receipt.Hash{1}}
	_, err := h.store.Do(h.T.Context(), c, func(*sql.Tx) (receipt.Answer, error) { return receipt.NoOp{}, nil })
	return err
}

func (h *host) testAdvice() {
	db := h.openAsAdvised()
	for pragma, want := range map[string]int{"busy_timeout": 10000, "foreign_keys": 1, "synchronous": 2, "fullfsync": 1} {
		var got int
		if err := db.QueryRow("PRAGMA " + pragma).Scan(&got); got != want || err != nil {
			h.T.Errorf("%s is %d, want %d (%v)", pragma, got, want, err)
		}
	}
}

func (h *host) testAdviceInErrors() {
	ctx := h.T.Context()
	_, err := receipt.New(ctx, h.open(h.driver.NoForeignKeys), receipt.Options{})
	h.wantError(err, receipt.ErrInvalid)
	h.wantWords(err, h.driver.ForeignKeys)

	store, err := receipt.New(ctx, h.open(h.driver.ForeignKeys, h.driver.Hasty), receipt.Options{})
	h.Must(err)
	_, err = outbox.New(ctx, store, h.Checker, h.Send, outbox.Options{})
	h.wantWords(err, h.driver.Durable)
}

func (h *host) testWholeLife() {
	h.start()
	ctx := h.T.Context()
	h.Next(messagestest.Read())
	h.wantDelivered("a", false)
	h.wantDelivered("a", true)
	again := request("a")
	again.ID = "b"
	if _, err := h.box.Send(ctx, again); !errors.As(err, new(*outbox.RepeatError)) {
		h.T.Errorf("a repeat gave %v", err)
	}
	for e, err := range h.box.Follow(ctx, 0) {
		if h.Must(err); !e.Result.ReadAt.IsZero() {
			break
		}
	}
	h.Must(h.Sleep(ctx, time.Hour))
	n, err := h.box.Forget(ctx, outbox.Filter{Chat: "1", To: "202 555 0101", Status: []confirm.Status{confirm.Delivered}, Until: h.Now()})
	if n != 1 || err != nil {
		h.T.Errorf("forgot %d entries: %v", n, err)
	}
	h.wantDelivered("a", true)
}

func (h *host) testUnknownChat() {
	h.start()
	h.wantError(h.do("2", "op"), receipt.ErrUnknownChat)
	r := request("a")
	r.Chat = "2"
	_, err := h.box.Send(h.T.Context(), r)
	h.wantError(err, receipt.ErrUnknownChat)
}

func (h *host) testReadOnly() {
	h.start()
	h.wantDelivered("a", false)
	h.Must(h.do("1", "op"))
	h.use(h.openAsAdvised("mode=ro"), chats)
	h.wantDelivered("a", true)
	h.Must(h.do("1", "op"))
	h.wantError(h.do("1", "new"), receipt.ErrReadOnly)
	_, err := h.send("b")
	h.wantError(err, receipt.ErrReadOnly)
}

func (h *host) testLocked() {
	h.start()
	other := h.store.DB()
	h.use(h.open(h.driver.NoPatience, h.driver.ForeignKeys, h.driver.Durable), chats)
	tx, err := other.Begin()
	h.Must(err)
	defer tx.Rollback()
	_, err = tx.Exec("INSERT INTO chats VALUES (2)")
	h.Must(err)
	_, err = h.send("a")
	h.wantWords(err, "try again under the same ID")
}

func (h *host) testDamaged() {
	h.start()
	h.exec(h.store.DB(), "DROP TABLE sendproof_outbox_pieces")
	_, err := h.send("a")
	h.wantError(err, receipt.ErrUnreadable)

	h.path += "-garbage"
	h.Must(os.WriteFile(h.path, []byte(strings.Repeat("garbage ", 1000)), 0o600))
	_, err = receipt.New(h.T.Context(), h.openAsAdvised(), receipt.Options{})
	h.wantError(err, receipt.ErrUnreadable)
}

func (h *host) testDeleted() {
	h.start()
	h.Must(os.Remove(h.path))
	_, err := h.send("a")
	h.wantError(err, receipt.ErrUnreadable)
}

func (h *host) testManySends() {
	h.start()
	h.Checker.Window = time.Nanosecond
	var wg sync.WaitGroup
	for i := range 200 {
		wg.Go(func() { h.wantDelivered(fmt.Sprint(i), false) })
	}
	wg.Wait()
}

func (h *host) testFormat1() {
	data, err := os.ReadFile("../../../../confirm/outbox/testdata/format-1.db")
	h.Must(err)
	h.Must(os.WriteFile(h.path, data, 0o600))
	for _, mode := range []string{"mode=rw", "mode=ro"} {
		h.use(h.openAsAdvised(mode), receipt.Options{})
		if pending, err := h.box.Pending(h.T.Context()); len(pending) != 1 || err != nil {
			h.T.Errorf("with %s, pending: %v, %v", mode, pending, err)
		}
	}
}
