package receipt_test

import (
	"crypto/sha256"
	"database/sql"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/receipt"
)

// usual is a host's connection with deferred transactions. Only the crash tests
// need commits to be flushed.
const usual = "_pragma=foreign_keys(1)&_pragma=busy_timeout(10000)&_pragma=synchronous(OFF)"

const hostTables = `
	CREATE TABLE chats (id TEXT PRIMARY KEY, title TEXT);
	CREATE TABLE journal (seq INTEGER PRIMARY KEY AUTOINCREMENT, op TEXT);
	INSERT INTO chats (id) VALUES ('chat'), ('other chat')`

var (
	hostOptions = receipt.Options{ChatTable: "chats", ChatKey: "id", MaxUserVersion: 3}
	send        = receipt.Command{Chat: "chat", Caller: "phone", ID: "op", Method: "send", Hash: sha256.Sum256([]byte("hello"))}
	pointer     = receipt.Pointer{Epoch: "first", Seq: 1}
)

// with returns a changed copy of send.
func with(change func(*receipt.Command)) receipt.Command {
	c := send
	change(&c)
	return c
}

func withID(id string) receipt.Command { return with(func(c *receipt.Command) { c.ID = id }) }

// A host is a store, and a journal that counts the effects that were committed.
type host struct {
	*receipt.Store
	t    testing.TB
	db   *sql.DB
	path string
	runs int // of effects, committed or not
}

// newDatabase returns a host without its store. It has one connection, so that
// taking a second would hang.
func newDatabase(t testing.TB, schema string) *host {
	h := &host{t: t, path: filepath.Join(t.TempDir(), "host.db")}
	h.db = connect(t, h.path, usual)
	h.exec(schema)
	return h
}

func newHost(t testing.TB) *host {
	h := newDatabase(t, hostTables)
	h.attach(hostOptions)
	return h
}

func (h *host) attach(o receipt.Options) {
	h.t.Helper()
	s, err := receipt.New(h.t.Context(), h.db, o)
	must(h.t, err)
	h.t.Cleanup(func() { must(h.t, s.Close()) })
	h.Store = s
}

// openHost is a host on the store's own file. It adds a journal and a chat, if it may.
func openHost(t testing.TB, path string) *host {
	t.Helper()
	s, err := receipt.Open(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	h := &host{Store: s, t: t, db: s.DB(), path: path}
	if !s.ReadOnly() {
		h.exec("CREATE TABLE IF NOT EXISTS journal (seq INTEGER PRIMARY KEY, op TEXT)")
		must(t, s.PutChat(t.Context(), "chat"))
	}
	return h
}

func newPath(t testing.TB) string { return filepath.Join(t.TempDir(), "receipts.db") }

func connect(t testing.TB, path, params string) *sql.DB {
	t.Helper()
	db, err := sqlite.Open(path, params)
	must(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func (h *host) exec(query string, args ...any) {
	h.t.Helper()
	_, err := h.db.Exec(query, args...)
	must(h.t, err)
}

func (h *host) number(query string) (n int64) {
	h.t.Helper()
	must(h.t, h.db.QueryRow(query).Scan(&n))
	return n
}

func (h *host) begin() *sql.Tx {
	h.t.Helper()
	tx, err := h.db.Begin()
	must(h.t, err)
	h.t.Cleanup(func() { _ = tx.Rollback() })
	return tx
}

func journal(tx *sql.Tx, op string) (receipt.Answer, error) {
	at := receipt.Pointer{Epoch: "first"}
	err := tx.QueryRow("INSERT INTO journal (op) VALUES (?) RETURNING seq", op).Scan(&at.Seq)
	return at, err
}

// do runs c through Do, with an effect that writes to the journal and answers a.
func (h *host) do(c receipt.Command, a receipt.Answer) (receipt.Receipt, error) {
	return h.Do(h.t.Context(), c, func(tx *sql.Tx) (receipt.Answer, error) {
		h.runs++
		_, err := journal(tx, c.ID)
		return a, err
	})
}

// insert is do through Insert.
func (h *host) insert(c receipt.Command, a receipt.Answer) (receipt.Receipt, error) {
	tx := h.begin()
	defer tx.Rollback()
	r, err := h.Insert(h.t.Context(), tx, c, a)
	if err != nil {
		return r, err
	}
	_, err = journal(tx, c.ID)
	return r, errors.Join(err, tx.Commit())
}

func (h *host) lookup(c receipt.Command, _ receipt.Answer) (receipt.Receipt, error) {
	return h.Lookup(h.t.Context(), c)
}

// A way is one of the three calls that take a command.
type way func(*host, receipt.Command, receipt.Answer) (receipt.Receipt, error)

var (
	writes = map[string]way{"Do": (*host).do, "Insert": (*host).insert}
	ways   = map[string]way{"Do": (*host).do, "Insert": (*host).insert, "Lookup": (*host).lookup}
)

// store runs a new command, and returns the receipt that a retry must get.
func (h *host) store(c receipt.Command, a receipt.Answer) receipt.Receipt {
	h.t.Helper()
	r, err := h.do(c, a)
	must(h.t, err)
	if r.Replayed {
		h.t.Fatalf("%+v was taken for a retry", c)
	}
	r.Replayed = true
	return r
}

// wantReceipt checks that a lookup of its command gives want.
func (h *host) wantReceipt(want receipt.Receipt) {
	h.t.Helper()
	got, err := h.Lookup(h.t.Context(), want.Command)
	must(h.t, err)
	equal(h.t, "the receipt", want, got)
}

func (h *host) wantRows(effects, receipts int64) {
	h.t.Helper()
	equal(h.t, "effects and receipts", []int64{effects, receipts},
		[]int64{h.number("SELECT count(*) FROM journal"), h.number("SELECT count(*) FROM sendproof_receipts")})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// wantError checks that err is want and none of the package's other errors, and
// that its text has the words and no secret.
func wantError(t testing.TB, err, want error, words ...string) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("the error is %v; want %v", err, want)
	}
	for _, other := range []error{
		receipt.ErrAbsent, receipt.ErrDuplicate, receipt.ErrConflict, receipt.ErrUnreadable,
		receipt.ErrUnknownChat, receipt.ErrReadOnly, receipt.ErrInvalid,
	} {
		if errors.Is(err, other) && !errors.Is(want, other) {
			t.Errorf("the error %q is also %q", err, other)
		}
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("the error %q lacks %q", err, word)
		}
	}
	if err != nil && strings.Contains(err.Error(), "secret") {
		t.Errorf("the error %q gives a value away", err)
	}
}
