package outbox_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	mt "github.com/sendproof/sendproof/reader/messagestest"
	"github.com/sendproof/sendproof/receipt"
)

const (
	chat   = "chat"
	person = "+12025550101"
)

var (
	hi        = confirm.Message{To: person, Text: "hi"}
	delivered = mt.State{Sent: true, Delivered: true}
	failed    = mt.State{ErrorCode: 22}

	silent  = mt.Script{}
	refuses = mt.Script{Err: fmt.Errorf("automation denied: %w", confirm.ErrNotSent)}
)

func late(after time.Duration) mt.Script {
	return mt.Script{Steps: []mt.Step{{After: after, State: delivered}}}
}

func request(id string, m confirm.Message) outbox.Request {
	return outbox.Request{Chat: chat, Caller: "agent", ID: id, Message: m}
}

// A host is an outbox on a store of its own and a stand-in Messages.
type host struct {
	*testbed.Bed
	store *receipt.Store
	box   *outbox.Outbox

	reads            atomic.Int64 // calls of Outgoing
	readErr, nameErr error        // if set, what Outgoing and Aliases return

	// Hooks that run once each, if set.
	inSender  func() // before Messages gets the message
	afterRead func() // when a read has its rows, before the check sees them
}

func newHost(t testing.TB) *host { return newHostWith(t, outbox.Options{}) }

func newHostWith(t testing.TB, o outbox.Options) *host {
	h := &host{Bed: testbed.New(t)}
	h.Checker.History = h
	h.start(o)
	h.Must(h.store.PutChat(t.Context(), chat))
	return h
}

func (h *host) storePath() string { return filepath.Join(filepath.Dir(h.Path()), "store.db") }

func (h *host) start(o outbox.Options) {
	store, err := receipt.Open(h.T.Context(), h.storePath())
	h.Must(err)
	h.use(store, o)
}

func (h *host) use(store *receipt.Store, o outbox.Options) {
	h.T.Helper()
	h.T.Cleanup(func() { store.Close() })
	box, err := outbox.New(h.T.Context(), store, h.Checker, func(ctx context.Context, m confirm.Message) error {
		once(&h.inSender)
		return h.Send(ctx, m)
	}, o)
	h.Must(err)
	h.store, h.box = store, box
}

func once(hook *func()) {
	if f := *hook; f != nil {
		*hook = nil
		f()
	}
}

func (h *host) Baseline(ctx context.Context) (int64, error) { return h.Reader.Baseline(ctx) }

func (h *host) Outgoing(ctx context.Context, q confirm.Query) ([]confirm.Row, error) {
	defer once(&h.afterRead)
	if h.reads.Add(1); h.readErr != nil {
		return nil, h.readErr
	}
	return h.Reader.Outgoing(ctx, q)
}

func (h *host) Aliases(ctx context.Context, m confirm.Message) ([]string, error) {
	if h.nameErr != nil {
		return nil, h.nameErr
	}
	return h.Reader.Aliases(ctx, m)
}

func (h *host) Revision(ctx context.Context) (int64, error) { return h.Reader.Revision(ctx) }

func (h *host) wait(d time.Duration) { h.Must(h.Sleep(h.T.Context(), d)) }

func (h *host) sql(query string, args ...any) {
	h.T.Helper()
	_, err := h.store.DB().Exec(query, args...)
	h.Must(err)
}

// failWrites makes each later change to an entry fail, until heal is called.
func (h *host) failWrites() (heal func()) {
	h.sql("CREATE TRIGGER fail BEFORE UPDATE ON sendproof_outbox BEGIN SELECT raise(ABORT, 'disk trouble'); END")
	return func() { h.sql("DROP TRIGGER fail") }
}

// crash sends a request with a host that dies in the sender, after Messages has
// played the script.
func (h *host) crash(r outbox.Request, script mt.Script) {
	h.T.Helper()
	h.inSender = func() {
		h.Next(script)
		h.Must(h.Send(h.T.Context(), r.Message))
		panic(h)
	}
	defer func() {
		if p := recover(); p != h {
			h.T.Fatalf("the sender was not reached: %v", p)
		}
	}()
	_, _ = h.box.Send(h.T.Context(), r)
}

// describe puts what a caller got into a few words.
func describe(e outbox.Entry, err error) string {
	words := []string{string(e.Result.Status), string(e.Result.Reason)}
	if e.Replayed {
		words = append(words, "replayed")
	}
	var flags struct {
		Safe bool `json:"safe_to_retry"`
	}
	if data, err := json.Marshal(e); err != nil || json.Unmarshal(data, &flags) != nil || flags.Safe != e.Result.SafeToRetry() {
		words = append(words, "bad-json")
	}
	if repeat, ok := errors.AsType[*outbox.RepeatError](err); ok {
		words = append(words, "repeats", repeat.Earlier.ID, describe(repeat.Earlier, nil))
	} else if err != nil {
		words = append(words, "error:"+kindOf(err))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

var errEffect = errors.New("the effect's own error")

func kindOf(err error) string {
	var kinds []string
	for kind, target := range map[string]error{
		"conflict": receipt.ErrConflict, "unreadable": receipt.ErrUnreadable, "unknown-chat": receipt.ErrUnknownChat,
		"read-only": receipt.ErrReadOnly, "absent": receipt.ErrAbsent, "invalid": receipt.ErrInvalid,
		"not-sent": confirm.ErrNotSent, "cancelled": context.Canceled, "effect": errEffect,
		"guarding": outbox.ErrGuarding, "denied": fs.ErrPermission, "ambiguous": confirm.ErrAmbiguousRecipient,
	} {
		if errors.Is(err, target) {
			kinds = append(kinds, kind)
		}
	}
	if len(kinds) != 1 {
		return "other"
	}
	return kinds[0]
}

func (h *host) expect(e outbox.Entry, err error, want string) {
	h.T.Helper()
	if got := describe(e, err); got != want {
		h.T.Errorf("entry %s: got %q, want %q\nerror: %v", e.ID, got, want, err)
	}
}

func (h *host) do(r outbox.Request, want string) outbox.Entry {
	h.T.Helper()
	e, err := h.box.Send(h.T.Context(), r)
	h.expect(e, err, want)
	return e
}

func (h *host) send(id, want string) outbox.Entry {
	h.T.Helper()
	return h.do(request(id, hi), want)
}

func (h *host) repeat(id, repeats, want string) {
	h.T.Helper()
	r := request(id, hi)
	r.Repeats = repeats
	h.do(r, want)
}

func (h *host) recheck(id, want string) outbox.Entry {
	h.T.Helper()
	e, err := h.box.Recheck(h.T.Context(), chat, id)
	h.expect(e, err, want)
	return e
}

func (h *host) expectCalls(want int) {
	h.T.Helper()
	if got := len(h.Calls()); got != want {
		h.T.Errorf("Messages got %d messages, want %d", got, want)
	}
}

// journal returns an effect that writes one row, and a way to count the rows.
func (h *host) journal() (effect func(*sql.Tx) error, count func() int) {
	h.sql("CREATE TABLE journal (line)")
	return func(tx *sql.Tx) error {
			_, err := tx.Exec("INSERT INTO journal VALUES (1)")
			return err
		}, func() (n int) {
			h.Must(h.store.DB().QueryRow("SELECT count(*) FROM journal").Scan(&n))
			return n
		}
}
