package outbox_test

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	mt "github.com/sendproof/sendproof/reader/messagestest"
	"github.com/sendproof/sendproof/receipt"
)

func TestEntryIsCommittedBeforeTheSender(t *testing.T) {
	h := newHost(t)
	effect, count := h.journal()
	r := request("a", hi)
	r.Effect = effect
	started := h.Now()
	h.inSender = func() {
		pending, err := h.box.Pending(t.Context())
		if len(pending) != 1 || count() != 1 {
			t.Fatalf("in the sender: %d entries, %d effects, %v", len(pending), count(), err)
		}
		h.expect(pending[0], nil, "unconfirmed check_stopped")
	}
	e := h.do(r, "delivered")
	if e.Chat != chat || e.ID != "a" || e.To != person || !e.Started.Equal(started) || e.Result.Checks != 3 || e.Result.Waited != time.Second {
		t.Errorf("got %+v", e)
	}
}

func TestRetry(t *testing.T) {
	h := newHost(t)
	effect, count := h.journal()
	r := request("a", hi)
	r.Effect = effect
	h.Next(mt.Hung())
	first := h.do(r, "delivered")

	h.start(outbox.Options{})
	h.afterRead = func() { t.Error("a delivered entry was checked again") }
	r.Caller, r.Message.Files = "another", []string{}
	again := h.do(r, "delivered replayed")
	if again.Result.GUID != first.Result.GUID || !again.Result.TimedOut || !again.Started.Equal(first.Started) || count() != 1 {
		t.Errorf("got %+v and %d effects, want %+v and 1", again, count(), first)
	}
	h.expectCalls(1)
}

func TestConflict(t *testing.T) {
	h := newHost(t)
	h.Must(h.store.PutChat(t.Context(), "other"))
	h.do(request("a", confirm.Message{To: person, Text: "hi", Files: []string{"a", "b"}}), "delivered")
	for _, m := range []confirm.Message{
		{To: person, Text: "hi"},
		{To: person, Text: "hi", Files: []string{"ab"}},
		{To: person, Text: "ho", Files: []string{"a", "b"}},
		{To: person, Text: "hi", Files: []string{"a", "b"}, Service: "SMS"},
		{To: "+12025550102", Text: "hi", Files: []string{"a", "b"}},
		{To: person, Text: "\xff"}, // invalid, and still not safe to retry
	} {
		h.do(request("a", m), "error:conflict")
	}
	h.send("b", "repeats a delivered")
	h.do(request("g", confirm.Message{Group: "any;+;1", Text: "hi"}), "delivered")
	h.do(request("g", confirm.Message{Group: "any;+;2", Text: "hi"}), "error:conflict")
	h.do(outbox.Request{Chat: "other", Caller: "agent", ID: "g", Message: confirm.Message{Group: "any;+;1", Text: "hi"}}, "error:conflict")
	h.expectCalls(2)
}

func TestUnsentEntryIsTriedAgain(t *testing.T) {
	h := newHost(t)
	effect, count := h.journal()
	r := request("a", hi)
	r.Effect = effect
	h.Next(refuses)
	first := h.do(r, "not_sent error:not-sent")

	h.Row(mt.Row{Text: "hi", State: delivered}, h.Direct(person)) // typed by hand
	if e := h.recheck("a", "not_sent"); e.To != person || !e.Started.Equal(first.Started) {
		t.Errorf("got %+v", e)
	}
	h.do(request("a", confirm.Message{To: person, Text: "other"}), "error:conflict")

	h.wait(time.Hour)
	h.Next(mt.Offline())
	r.Caller = "another"
	if e := h.do(r, "sent"); !e.Started.After(first.Started) || count() != 1 {
		t.Errorf("the attempt began at %v, with %d effects", e.Started, count())
	}
	h.do(r, "sent replayed")
	h.expectCalls(2)
}

func TestInvalidRequestLeavesNothing(t *testing.T) {
	h := newHost(t)
	h.do(request("a", confirm.Message{To: "Mum", Text: "hi"}), "not_sent error:not-sent")
	h.do(request("", hi), "error:invalid")
	h.do(outbox.Request{Chat: "nowhere", Caller: "agent", ID: "a", Message: hi}, "error:unknown-chat")
	effect, count := h.journal()
	r := request("a", hi)
	r.Effect = func(tx *sql.Tx) error { return errors.Join(effect(tx), errEffect) }
	h.do(r, "error:effect")
	r.Effect = func(tx *sql.Tx) error { _, err := tx.Exec("ROLLBACK"); return err }
	h.do(r, "error:other")
	h.recheck("a", "error:absent")
	h.expectCalls(0)
	if count() != 0 {
		t.Error("a failed effect was committed")
	}
	h.send("a", "delivered")
}

func TestCancel(t *testing.T) {
	send := func(h *host, ctx context.Context, r outbox.Request, want string) {
		h.T.Helper()
		e, err := h.box.Send(ctx, r)
		h.expect(e, err, want)
	}
	for name, test := range map[string]func(*host, context.Context, func()){
		"before the call": func(h *host, ctx context.Context, cancel func()) {
			cancel()
			send(h, ctx, request("a", hi), "cancelled error:cancelled")
			h.Next(refuses)
			h.send("a", "not_sent error:not-sent")
			send(h, ctx, request("a", hi), "cancelled error:cancelled")
			h.send("a", "delivered")
			send(h, ctx, request("a", hi), "delivered replayed")
		},
		"in the transaction": func(h *host, ctx context.Context, cancel func()) {
			r := request("a", hi)
			r.Effect = func(*sql.Tx) error { cancel(); return nil }
			send(h, ctx, r, "cancelled error:cancelled")
			h.expectCalls(0)
			h.send("a", "delivered")
		},
		"between the commit and the sender": func(h *host, _ context.Context, _ func()) {
			ctx := testbed.EndsWhen(context.Background(), func() bool {
				_, err := h.box.Recheck(context.Background(), chat, "a")
				return err == nil
			})
			send(h, ctx, request("a", hi), "cancelled error:cancelled")
			h.expectCalls(0)
			h.recheck("a", "cancelled")
			h.send("a", "delivered")
		},
		"in the check": func(h *host, ctx context.Context, cancel func()) {
			h.afterRead = cancel
			send(h, ctx, request("a", hi), "unconfirmed check_stopped")
			h.Must(h.DeleteRow(1)) // only the stored ticket knows of it now
			h.recheck("a", "delivered")
		},
		"in a recheck": func(h *host, ctx context.Context, cancel func()) {
			h.Next(mt.Offline())
			h.send("a", "sent")
			h.afterRead = cancel
			send(h, ctx, request("a", hi), "sent replayed")
			if pending, err := h.box.Pending(h.T.Context()); len(pending) > 0 || err != nil {
				h.T.Errorf("pending: %v, %v", pending, err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			test(newHost(t), ctx, cancel)
		})
	}
}

func TestReplayWaits(t *testing.T) {
	for _, c := range []struct {
		name              string
		age, window, want time.Duration
		checked           bool
	}{
		{name: "for an attempt without a result", want: 5 * time.Second},
		{name: "for the checker's own window", window: time.Minute, want: time.Minute},
		{name: "until it is 10 minutes old", age: 10*time.Minute - 1, want: 5 * time.Second},
		{name: "not after that", age: 10 * time.Minute},
		{name: "not once it has a result", checked: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHost(t)
			h.Checker.Window = c.window
			h.crash(request("a", hi), silent)
			if c.checked {
				h.recheck("a", "unconfirmed no_matching_row")
			}
			h.wait(c.age)
			start := h.Now()
			h.send("a", "unconfirmed no_matching_row replayed")
			if got := h.Now().Sub(start); got != c.want {
				t.Errorf("waited %v, want %v", got, c.want)
			}
			h.expectCalls(1)
		})
	}
}

func TestReplayFindsALateRow(t *testing.T) {
	h := newHost(t)
	h.crash(request("a", hi), late(4*time.Second))
	h.send("a", "delivered replayed")
}

func TestEntryJSON(t *testing.T) {
	e := outbox.Entry{Chat: chat, ID: `a"b`, To: person, Replayed: true, Result: confirm.Result{Status: confirm.Sent}}
	var got, want map[string]any
	for v, into := range map[json.Marshaler]*map[string]any{&e: &got, &e.Result: &want} {
		if data, err := json.Marshal(v); err != nil || json.Unmarshal(data, into) != nil {
			t.Fatalf("%s: %v", data, err)
		}
	}
	want["id"], want["replayed"] = e.ID, true
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("JSON (-want +got):\n%s", diff)
	}
}

func TestEntryJSONReadsBack(t *testing.T) {
	h := newHost(t)
	h.Next(mt.FileFailed())
	r := request("a", confirm.Message{To: person, Text: "hi", Files: []string{"a.png"}})
	h.do(r, "not_delivered")
	e := h.do(r, "not_delivered replayed")
	data, err := json.Marshal(e)
	h.Must(err)

	got := outbox.Entry{To: "left over"}
	h.Must(json.Unmarshal(data, &got))
	h.Must(json.Unmarshal([]byte("null"), &got))
	want := outbox.Entry{ID: "a", Replayed: true, Change: e.Change, Result: e.Result}
	want.Result.Ticket = confirm.Ticket{}
	if !reflect.DeepEqual(got, want) || got.Change == 0 {
		t.Errorf("%s reads back as %#v", data, got)
	}
	for _, bad := range []string{`[]`, `{"id":1}`, `{"status":1}`} {
		if err := json.Unmarshal([]byte(bad), &got); err == nil {
			t.Errorf("%s was read as an entry", bad)
		}
	}
}

func FuzzEntryJSON(f *testing.F) {
	f.Add(`{"id":"a","replayed":true,"change":7,"status":"not_delivered","error_code":25,"parts":[{"kind":"file","status":"sent"}]}`)
	f.Add(`{"status":"delivered","read_at":"2026-01-15T09:00:00Z","history_denied":true,"waited_ms":1000}`)
	f.Fuzz(func(t *testing.T, data string) {
		var first, second outbox.Entry
		if json.Unmarshal([]byte(data), &first) != nil {
			return
		}
		written, err := json.Marshal(first)
		if err != nil {
			return // a time that JSON can read and not write
		}
		err = json.Unmarshal(written, &second)
		if err != nil || second.ID != first.ID || second.Change != first.Change || second.Result.Summary() != first.Result.Summary() {
			t.Errorf("%s reads back as %v: %v", written, second, err)
		}
	})
}

func TestAnEffectThatReplacesTheChat(t *testing.T) {
	h := newHost(t)
	h.do(say("earlier"), "delivered")
	r := request("a", hi)
	r.Effect = func(tx *sql.Tx) error {
		_, err := tx.Exec("INSERT OR REPLACE INTO sendproof_chats VALUES (?)", chat)
		return err
	}
	if _, err := h.box.Send(t.Context(), r); err == nil || !strings.Contains(err.Error(), "INSERT OR REPLACE") {
		t.Errorf("got %v", err)
	}
	h.expectList(outbox.Filter{}, "earlier delivered")
	h.expectCalls(1)
}

func TestAnEffectsErrorIsNotTheStores(t *testing.T) {
	h := newHost(t)
	r := request("a", hi)
	r.Effect = func(tx *sql.Tx) error { _, err := tx.Exec("DELETE FROM nowhere"); return err }
	if _, err := h.box.Send(t.Context(), r); kindOf(err) != "other" || !strings.Contains(err.Error(), "the effect failed") {
		t.Errorf("got %v", err)
	}
}

func TestAnOversizedMessageIsNotCopied(t *testing.T) {
	h := newHost(t)
	h.send("known", "delivered")
	huge := strings.Repeat("x", 16<<20)
	for _, m := range []confirm.Message{
		{To: person, Text: huge}, {To: huge, Text: "hi"}, {Group: huge, Text: "hi"}, {To: person, Text: "hi", Service: huge},
		{To: person, Files: []string{huge}}, {To: person, Files: make([]string, 1<<20)},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		h.do(request("new", m), "not_sent error:not-sent")
		h.do(request("known", m), "error:conflict")
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<20 {
			t.Errorf("refusing %v took %d bytes", m.LogValue(), after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestAnOversizedNameIsNotCopied(t *testing.T) {
	h := newHost(t)
	huge := testbed.Huge()
	for _, r := range []outbox.Request{
		{Chat: huge, ID: "a"}, {Caller: huge, ID: "a"}, {ID: huge}, {ID: "a", Repeats: huge, Shown: confirm.Sent},
	} {
		r.Message = hi
		testbed.CopiesNothing(t, "Send", func() {
			if _, err := h.box.Send(t.Context(), r); kindOf(err) != "invalid" {
				t.Errorf("got %v", err)
			}
		})
	}
	testbed.CopiesNothing(t, "Recheck", func() {
		if _, err := h.box.Recheck(t.Context(), chat, huge); kindOf(err) != "invalid" {
			t.Errorf("got %v", err)
		}
	})
	for _, f := range []outbox.Filter{{Chat: huge}, {To: huge}, {Group: "any;+;" + huge}} {
		testbed.CopiesNothing(t, "Forget", func() { h.failToForget(f, 0, "invalid") })
	}
	h.expectCalls(0)
}

func TestARequestNeedsNoChatOrCaller(t *testing.T) {
	h := &host{Bed: testbed.New(t)}
	h.start(outbox.Options{})
	r := outbox.Request{ID: "a", Message: hi}
	h.Next(mt.Offline())
	h.do(r, "sent")
	h.start(outbox.Options{})
	h.do(r, "sent replayed")
	h.do(outbox.Request{ID: "b", Message: hi}, "repeats a sent")
	for listed, err := range h.box.List(t.Context(), outbox.Filter{}) {
		h.Must(err)
		e, err := h.box.Recheck(t.Context(), listed.Chat, listed.ID)
		if h.expect(e, err, "sent"); e.Chat != "" {
			t.Errorf("its chat is %q", e.Chat)
		}
	}
	h.Must(h.store.PutChat(t.Context(), chat))
	h.send("a", "error:conflict")
	h.wait(time.Hour)
	h.forget(outbox.Filter{To: person}, 1)
	h.do(r, "sent replayed")
	h.expectCalls(1)
}

func TestAStoreOnTheHostsChatsNeedsAChat(t *testing.T) {
	h := &host{Bed: testbed.New(t)}
	db := h.hostDB("")
	must(db.Exec("CREATE TABLE chats (id INTEGER PRIMARY KEY); INSERT INTO chats VALUES (1)"))
	h.use(must(receipt.New(t.Context(), db, receipt.Options{ChatTable: "chats", ChatKey: "id"})), outbox.Options{})
	if _, err := h.box.Send(t.Context(), outbox.Request{ID: "a", Message: hi}); kindOf(err) != "invalid" || !strings.Contains(err.Error(), "Request.Chat") {
		t.Errorf("got %v", err)
	}
	h.do(outbox.Request{Chat: "1", ID: "a", Message: hi}, "delivered")
	h.do(outbox.Request{Chat: "1", ID: "a", Message: hi}, "delivered replayed")
}

func TestNothingLeaks(t *testing.T) {
	h := newHost(t)
	var log bytes.Buffer
	h.Checker.Logger = slog.New(slog.NewTextHandler(&log, nil))
	r := request("a", confirm.Message{To: person, Text: "secret words", Files: []string{"/tmp/secret.png"}})
	e := h.do(r, "delivered")
	if got := log.String(); strings.Count(got, "\n") != 1 || !strings.Contains(got, "status=delivered") || !strings.Contains(got, "stored=true") {
		t.Errorf("the send logged %q", got)
	}
	r.ID = "b"
	_, err := h.box.Send(t.Context(), r)
	h.Checker.Logger.Info("", "request", r, "entry", e, "pending", []outbox.Entry{e}, "error", err)
	if got := log.String(); strings.Contains(got, "secret") || strings.Contains(got, "5550101") || !strings.Contains(got, "entry.id=a") {
		t.Errorf("the log holds %s", got)
	}

	h.Must(h.store.Close())
	data, err := os.ReadFile(h.storePath())
	if err != nil || bytes.Contains(data, []byte("secret")) || !bytes.Contains(data, []byte(person)) {
		t.Errorf("the store holds the text, or not the recipient: %v", err)
	}
}

func TestEntryDiesWithItsChat(t *testing.T) {
	h := newHost(t)
	h.send("a", "delivered")
	h.Must(h.store.DeleteChat(t.Context(), chat))
	var left int
	h.Must(h.store.DB().QueryRow(`SELECT (SELECT count(*) FROM sendproof_outbox) +
		(SELECT count(*) FROM sendproof_outbox_pieces) + (SELECT count(*) FROM sendproof_outbox_rows)`).Scan(&left))
	if left != 0 {
		t.Errorf("%d rows are left", left)
	}
	h.Must(h.store.PutChat(t.Context(), chat))
	h.inSender = func() { h.Must(h.store.DeleteChat(t.Context(), chat)) }
	h.send("a", "delivered")
	h.recheck("a", "error:absent")
	h.expectCalls(2)
}

// Otherwise each later send of its words would have to read past it.
func TestAnUnsentEntryHasNoPieces(t *testing.T) {
	h := newHost(t)
	h.Next(refuses)
	h.send("a", "not_sent error:not-sent")
	var pieces int
	if err := h.store.DB().QueryRow("SELECT count(*) FROM sendproof_outbox_pieces").Scan(&pieces); pieces != 0 || err != nil {
		t.Errorf("%d pieces: %v", pieces, err)
	}
}

func TestAnEffectsUnknownChatIsNotTheRequests(t *testing.T) {
	h := newHost(t)
	h.do(outbox.Request{ID: "a", Message: hi, Effect: func(*sql.Tx) error { return receipt.ErrUnknownChat }}, "error:unknown-chat")
}

func TestTheStandInNeedsItsClock(t *testing.T) {
	h := newHost(t)
	h.Checker.Clock = nil
	if e, err := h.box.Send(t.Context(), request("a", hi)); !e.Result.SafeToRetry() || !strings.Contains(fmt.Sprint(err), "Clock") {
		t.Errorf("got %v, %v", e, err)
	}
}
