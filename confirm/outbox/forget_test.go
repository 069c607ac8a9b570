package outbox_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/ticket"
	mt "github.com/sendproof/sendproof/reader/messagestest"
	"github.com/sendproof/sendproof/receipt"
)

var wholeChat = outbox.Filter{Chat: chat}

func (h *host) forget(f outbox.Filter, want int) {
	h.T.Helper()
	if got, err := h.box.Forget(h.T.Context(), f); got != want || err != nil {
		h.T.Errorf("forgot %d entries, want %d: %v", got, want, err)
	}
}

func (h *host) failToForget(f outbox.Filter, want int, kind string) {
	h.T.Helper()
	if got, err := h.box.Forget(h.T.Context(), f); got != want || err == nil || kindOf(err) != kind {
		h.T.Errorf("forgot %d entries, with the error %v; want %d, and %s", got, err, want, kind)
	}
}

// traces counts how often the store's files hold a secret.
func (h *host) traces(secret []byte) (n int) {
	paths, err := filepath.Glob(h.storePath() + "*")
	h.Must(err)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		h.Must(err)
		n += bytes.Count(data, secret)
	}
	return n
}

func TestAForgottenEntry(t *testing.T) {
	for _, c := range []struct {
		script      mt.Script
		first, last string
	}{
		{mt.Delivered(), "delivered", "delivered"},
		{then(mt.Offline(), time.Minute, delivered), "sent", "sent"},
		{mt.Failed(), "not_delivered", "not_delivered"},
		{late(time.Minute), "unconfirmed no_matching_row", "unconfirmed no_matching_row"},
		{refuses, "not_sent error:not-sent", "not_sent"},
	} {
		t.Run(c.last, func(t *testing.T) {
			h := newHost(t)
			h.Next(c.script)
			before := h.send("a", c.first)
			h.wait(day)
			h.forget(outbox.Filter{To: "202-555-0101"}, 1)
			h.forget(wholeChat, 0)

			h.afterRead = func() { t.Error("it was rechecked") }
			e := h.send("a", c.last+" replayed")
			if e.To != "" || !e.Started.Equal(before.Started) || e.Change != before.Change || e.Result.Summary() != before.Result.Summary() {
				t.Errorf("got %+v, which was %+v", e, before)
			}
			h.do(request("a", confirm.Message{To: person, Text: "other words"}), c.last+" replayed")
			h.do(request("a", confirm.Message{}), c.last+" replayed")
			h.do(outbox.Request{Chat: "other", Caller: "agent", ID: "a", Message: hi}, "error:conflict")
			h.recheck("a", c.last)
			h.expectPending()
			h.expectList(wholeChat, "a "+c.last)
			h.expectList(outbox.Filter{To: person})
			h.expectCalls(1)
		})
	}
}

func TestAForgottenEntryKeepsItsRow(t *testing.T) {
	h := newHost(t)
	h.crash(request("a", hi), silent)
	h.repeat("b", "a", "delivered")
	h.wait(10 * time.Minute)
	h.failToForget(wholeChat, 1, "guarding")
	h.recheck("a", "unconfirmed no_matching_row")
}

func TestForgetKeepsWhatStillGuards(t *testing.T) {
	h := newHost(t)
	h.crash(say("waits"), stuck)
	h.Next(silent, mt.Failed(), then(mt.Offline(), time.Minute, failed), then(stuck, time.Hour, delivered))
	h.do(say("lost"), "unconfirmed no_matching_row")
	h.do(say("failed"), "not_delivered")
	h.do(say("fails later"), "sent")
	h.do(say("waited"), "unconfirmed not_yet_sent")
	h.do(say("fine"), "delivered")
	h.wait(10*time.Minute - 1)
	h.failToForget(wholeChat, 0, "guarding")
	h.wait(1)
	h.failToForget(wholeChat, 1, "guarding")
	for _, text := range []string{"lost", "failed", "fails later"} {
		if err := h.box.CheckRepeat(t.Context(), say(text).Message); !errors.As(err, new(*outbox.RepeatError)) {
			t.Errorf("%s: got %v", text, err)
		}
	}

	h.wait(day)
	n, err := h.box.Forget(t.Context(), wholeChat)
	if n != 4 || !errors.Is(err, outbox.ErrGuarding) || !strings.Contains(err.Error(), "until 2026-01-22T09:00:00Z") {
		t.Errorf("forgot %d: %v", n, err)
	}
	h.expectList(outbox.Filter{To: person}, "waits unconfirmed check_stopped")
	h.wait(time.Date(2026, time.January, 22, 9, 0, 0, 0, time.UTC).Sub(h.Now()))
	h.forget(wholeChat, 1)
}

func TestForgetErasesAliases(t *testing.T) {
	h := newHost(t)
	h.linkNames()
	h.send("a", "delivered")
	h.failToForget(outbox.Filter{To: email}, 0, "guarding")
	h.wait(time.Hour)
	if h.forget(outbox.Filter{To: email, Chat: "other"}, 0); h.traces([]byte(email)) == 0 {
		t.Error("the alias of another chat's entry has gone")
	}
	if h.forget(outbox.Filter{To: email}, 0); h.traces([]byte(email)) != 0 {
		t.Error("the address is left as another entry's alias")
	}
	h.expectList(outbox.Filter{To: person}, "a delivered")

	h.send("b", "delivered")
	h.wait(time.Hour)
	if h.forget(outbox.Filter{To: person}, 2); h.traces([]byte(email)) != 0 {
		t.Error("a forgotten entry's alias is left")
	}
}

func TestForgetWithoutAGuard(t *testing.T) {
	h := newHostWith(t, outbox.Options{Guard: -1})
	h.inSender = func() { h.failToForget(wholeChat, 0, "guarding") } // under way
	h.send("a", "delivered")
	h.forget(wholeChat, 1)

	// A check that ends later must not bring the recipient back.
	for id, script := range map[string]mt.Script{"b": mt.Delivered(), "c": refuses} {
		h.inSender = func() {
			h.recheck(id, "unconfirmed no_matching_row")
			h.forget(wholeChat, 1)
		}
		h.Next(script)
		if e, _ := h.box.Send(t.Context(), say(id)); e.Result.Status != confirm.Unconfirmed || h.traces([]byte(person)) != 0 {
			t.Errorf("got %v, and %d traces", e, h.traces([]byte(person)))
		}
	}
}

func TestForgetRefuses(t *testing.T) {
	h := newHost(t)
	for i, to := range []string{"+12673618369", "267 361 8369", "+912673618369"} {
		h.do(request(fmt.Sprint(i), confirm.Message{To: to, Text: fmt.Sprint(i)}), "delivered")
	}
	h.wait(time.Hour)
	h.failToForget(outbox.Filter{}, 0, "invalid")
	h.failToForget(outbox.Filter{Status: []confirm.Status{}}, 0, "invalid")
	h.failToForget(outbox.Filter{To: " "}, 0, "invalid")
	h.failToForget(outbox.Filter{To: "2673618369"}, 0, "ambiguous")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if n, err := h.box.Forget(ctx, wholeChat); n != 0 || !errors.Is(err, context.Canceled) {
		t.Errorf("forgot %d: %v", n, err)
	}
	heal := h.failWrites()
	h.failToForget(wholeChat, 0, "other")
	heal()

	h.forget(outbox.Filter{Group: "any;+;chat1"}, 0)
	h.forget(outbox.Filter{To: "+1 267 361 8369"}, 2)
	h.forget(outbox.Filter{Since: h.Now()}, 0)
	h.forget(outbox.Filter{Until: h.Now()}, 1)

	h.use(h.hostStore("mode=ro"), outbox.Options{})
	h.failToForget(wholeChat, 0, "read-only")
}

func TestForgetAndDamage(t *testing.T) {
	h := newHost(t)
	h.do(say("a"), "delivered")
	h.do(request("b", confirm.Message{To: "ann@example.com", Text: "hi"}), "delivered")
	h.do(say("c"), "delivered")
	h.wait(time.Hour)
	h.sql("UPDATE sendproof_outbox SET ticket = '' WHERE id = 'c'")
	h.failToForget(wholeChat, 2, "unreadable")
	for _, damage := range []string{"secret", `{"status":"secret"}`} {
		h.sql("UPDATE sendproof_outbox SET forgotten = ? WHERE id = 'a'", damage)
		h.do(say("a"), "error:unreadable")
	}
}

func TestNoTraceIsLeft(t *testing.T) {
	for name, erase := range map[string]func(*host){
		"Forget":     func(h *host) { h.forget(outbox.Filter{To: person}, 20) },
		"DeleteChat": func(h *host) { h.Must(h.store.DeleteChat(h.T.Context(), chat)) },
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.Must(h.store.PutChat(t.Context(), "other"))
			for i := range 20 {
				h.do(say(fmt.Sprint(i)), "delivered")
				h.do(outbox.Request{Chat: "other", Caller: "agent", ID: fmt.Sprint("ann", i),
					Message: confirm.Message{To: "ann@example.com", Text: fmt.Sprint("to ann ", i)}}, "delivered")
			}
			digest, _ := ticket.TextDigest("7").MarshalText()
			var hash, recipientKey, pieceKey []byte
			h.Must(h.store.DB().QueryRow(`SELECT hash, recipient, key FROM sendproof_receipts JOIN sendproof_outbox e USING (id)
				JOIN sendproof_outbox_pieces ON entry = e.seq WHERE id = '7'`).Scan(&hash, &recipientKey, &pieceKey))
			secrets := [][]byte{[]byte("2025550101"), digest, hash, recipientKey, pieceKey}
			for _, secret := range secrets {
				if h.traces(secret) == 0 {
					t.Fatalf("%q was never there", secret)
				}
			}
			h.wait(time.Hour)
			erase(h)
			for _, secret := range secrets {
				if n := h.traces(secret); n != 0 {
					t.Errorf("%q is there %d times", secret, n)
				}
			}
			if left := h.list(outbox.Filter{To: "ann@example.com"}); len(left) != 20 {
				t.Errorf("of another person's entries, %d are left", len(left))
			}
		})
	}
}

func TestAReaderKeepsTheLog(t *testing.T) {
	t.Parallel() // SQLite gives the reader a real second, twice
	h := newHost(t)
	h.send("a", "delivered")
	h.wait(time.Hour)
	tx, err := h.hostDB("").Begin()
	h.Must(err)
	defer tx.Rollback()
	_, err = sqlite.HasTable(t.Context(), tx, "any")
	h.Must(err)

	if n, err := h.box.Forget(t.Context(), wholeChat); n != 1 || err == nil || !strings.Contains(err.Error(), "when that reader has ended") {
		t.Errorf("forgot %d: %v", n, err)
	}
	h.Must(h.store.DeleteChat(t.Context(), chat))
	h.Must(tx.Rollback())
	if h.forget(wholeChat, 0); h.traces([]byte(person)) != 0 {
		t.Error("the second call left traces")
	}
}

func TestForgetDoesNotRewriteAHostsDatabase(t *testing.T) {
	h := newHost(t)
	h.use(h.hostStore(""), outbox.Options{})
	h.send("a", "delivered")
	h.wait(time.Hour)
	h.forget(wholeChat, 1)
	if log, err := os.Stat(h.storePath() + "-wal"); err != nil || log.Size() == 0 {
		t.Errorf("the log was emptied: %v", err)
	}
}

// Forget looks at the history between reading an entry and erasing it.
func TestForgetRaces(t *testing.T) {
	for name, meanwhile := range map[string]func(*host){
		"another Forget": func(h *host) { h.forget(wholeChat, 1) },
		"DeleteChat":     func(h *host) { h.Must(h.store.DeleteChat(h.T.Context(), chat)) },
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.Next(mt.Failed())
			h.send("a", "not_delivered")
			h.wait(day)
			h.afterRead = func() { meanwhile(h) }
			h.forget(wholeChat, 0)
		})
	}

	h := newHost(t)
	h.Next(then(mt.Failed(), day+time.Hour, mt.State{}))
	h.send("a", "not_delivered")
	h.wait(day)
	h.afterRead = func() {
		h.wait(time.Hour)
		h.recheck("a", "unconfirmed not_yet_sent")
	}
	h.failToForget(wholeChat, 0, "guarding")
}

func TestOnlyTheOutboxsOwnReceiptsCountAsForgotten(t *testing.T) {
	h := newHost(t)
	c := receipt.Command{Chat: chat, Caller: "agent", ID: "a", Method: "other", Hash: sha256.Sum256([]byte("forgotten"))}
	must(h.store.Do(t.Context(), c, func(*sql.Tx) (receipt.Answer, error) { return receipt.NoOp{}, nil }))
	h.send("a", "error:conflict")
}

func TestForgettingAnEntryConfirmsNoOther(t *testing.T) {
	setups := map[string]func(*host){
		"a contested link": func(h *host) {
			split := mt.Delivered()
			split.LinkSteps = late(time.Minute).Steps
			h.Next(silent, split)
			h.do(request("dropped", confirm.Message{To: person, Text: link}), "unconfirmed no_matching_row")
			r := request("other", confirm.Message{To: person, Text: "see " + link})
			r.Chat, r.Repeats = "other", "dropped"
			h.do(r, "unconfirmed no_matching_row")
		},
		"a row under the group's other id": func(h *host) {
			const first, second = "any;+;chat1", "any;+;chat2"
			h.SameGroup(h.Chat(mt.Chat{Group: first}), h.Chat(mt.Chat{Group: second}))
			h.Next(silent, late(time.Minute))
			h.do(request("dropped", confirm.Message{Group: first, Text: "hi"}), "unconfirmed no_matching_row")
			r := request("other", confirm.Message{Group: second, Text: "hi"})
			r.Chat, r.Repeats = "other", "dropped"
			h.do(r, "unconfirmed no_matching_row")
		},
		"a newer entry's unsaved row": func(h *host) {
			h.Next(silent, late(time.Minute))
			h.send("dropped", "unconfirmed no_matching_row")
			r := request("other", hi)
			r.Chat, r.Repeats = "other", "dropped"
			h.do(r, "unconfirmed no_matching_row")
		},
	}
	for name, setUp := range setups {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.Must(h.store.PutChat(t.Context(), "other"))
			setUp(h)
			h.wait(25 * time.Hour)
			h.readErr = os.ErrPermission
			h.forget(outbox.Filter{Chat: "other"}, 1)
			h.readErr = nil
			h.recheck("dropped", "unconfirmed no_matching_row")
		})
	}
}

func TestAForgottenEntryLeavesARivalItsOwnRow(t *testing.T) {
	h := newHost(t)
	h.Next(silent, late(time.Minute))
	first := h.send("dropped", "unconfirmed no_matching_row")
	h.repeat("late", "dropped", "unconfirmed no_matching_row")
	h.wait(25 * time.Hour)
	h.forget(outbox.Filter{Until: first.Started.Add(1)}, 1)
	h.recheck("late", "delivered")
}

func TestAFilterPrintsNoAddress(t *testing.T) {
	if got := fmt.Sprint(outbox.Filter{To: person}); strings.Contains(got, "5550101") || !strings.Contains(got, "to=true") {
		t.Errorf("got %s", got)
	}
}
