package outbox_test

import (
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

// The samples have the entries "delivered", "refused" and "crashed", which are of
// these two messages and of hi. From format 2 on they also have "forgotten".
var (
	sampleGroup   = confirm.Message{Group: "iMessage;+;chat1", Text: "see https://example.com", Files: []string{"a.png"}}
	sampleRefused = confirm.Message{To: "ann@example.com", Text: "hello"}
)

var writeSample = flag.String("write-sample", "", "write a sample of the present format to this new file")

func TestWriteSample(t *testing.T) {
	if *writeSample == "" {
		t.Skip("this is for a new format: pass -write-sample")
	}
	h := newHost(t)
	h.Next(mt.Hung(), refuses, refuses)
	h.do(request("delivered", sampleGroup), "delivered")
	h.do(say("forgotten"), "not_sent error:not-sent")
	h.forget(outbox.Filter{To: person}, 1)
	h.do(request("refused", sampleRefused), "not_sent error:not-sent")
	h.crash(request("crashed", hi), silent)
	h.sql("PRAGMA page_size = 512; VACUUM INTO ?", *writeSample)
}

func (h *host) copySample(name string) {
	data, err := os.ReadFile("testdata/" + name)
	h.Must(err)
	h.Must(os.WriteFile(h.storePath(), data, 0o600))
}

// sampleHost has a copy of a sample that it has not opened yet, and a history in
// which the crashed message has arrived.
func sampleHost(t *testing.T, name string) *host {
	h := &host{Bed: testbed.New(t)}
	h.copySample(name)
	h.wait(time.Minute)
	for range 3 {
		h.Row(mt.Row{Text: "hi", State: delivered}, h.Direct(person)) // the third is above the baseline
	}
	return h
}

func TestEachFormatOpensWhole(t *testing.T) {
	for _, name := range []string{"format-1.db", "format-2.db", "format-3.db"} {
		t.Run(name, func(t *testing.T) {
			h := sampleHost(t, name)
			h.start(outbox.Options{})
			h.expectPending("crashed unconfirmed check_stopped")
			h.recheck("crashed", "delivered")
			if e := h.do(request("delivered", sampleGroup), "delivered replayed"); e.Group != sampleGroup.Group || !e.Result.TimedOut || len(e.Result.Parts) != 2 {
				t.Errorf("got %+v", e)
			}
			h.do(request("new", sampleGroup), "repeats delivered delivered")
			h.send("new", "repeats crashed delivered")
			if name != "format-1.db" {
				h.do(say("forgotten"), "not_sent replayed")
			}
			h.expectCalls(0)
			h.do(request("refused", sampleRefused), "delivered")
		})
	}
}

func TestMigratedEntries(t *testing.T) {
	h := sampleHost(t, "format-1.db")
	h.start(outbox.Options{})
	h.expectList(outbox.Filter{Chat: chat}, "crashed unconfirmed check_stopped", "refused not_sent", "delivered delivered")
	h.expectList(outbox.Filter{Group: sampleGroup.Group}, "delivered delivered")
	h.expectList(outbox.Filter{To: sampleRefused.To, Status: []confirm.Status{confirm.NotSent}}, "refused not_sent")
	h.expectList(outbox.Filter{Until: h.Now().Add(-59 * time.Second)}, "delivered delivered")

	h.expectFollow(0, 11*time.Minute, "delivered delivered", "refused not_sent", "crashed delivered")
	h.wait(day)
	if h.forget(wholeChat, 3); h.traces([]byte(sampleRefused.To))+h.traces([]byte(person)) != 0 {
		t.Error("an address is left")
	}
}

// The sample format-2-rivals.db was written by the release a2e4c51, on the
// stand-in's clock. Each of its entries crashed in the sender, in this order:
//
//	"late"            "late" to the person; two days on, a recheck found it delivered
//	"first"           hi, straight after that recheck
//	"second"          hi again, as a repeat
//	"first to group"  hi to the group's old id
//	"second to group" hi to its new id, as a repeat
func TestMigrationKeepsGuardsAndRows(t *testing.T) {
	h := &host{Bed: testbed.New(t)}
	h.copySample("format-2-rivals.db")
	h.linkNames()
	h.Row(mt.Row{Text: "late", State: delivered}, h.Direct(person))
	h.wait(2 * day)
	h.Must(h.Send(t.Context(), hi))
	h.Must(h.Send(t.Context(), confirm.Message{Group: newGroup, Text: "hi"}))
	h.start(outbox.Options{})

	h.recheck("first", "unconfirmed no_matching_row")
	h.recheck("first to group", "unconfirmed no_matching_row")
	h.recheck("second", "delivered")
	h.recheck("second to group", "delivered")

	again := say("late")
	again.ID = "again"
	h.wait(10*time.Minute - 1)
	h.do(again, "repeats late delivered")
	h.wait(1)
	h.do(again, "delivered")
	h.expectGuard(h.recheck("second", "delivered").Started.Add(day), "repeats second delivered")
}

func TestMigrationPassesDamage(t *testing.T) {
	h := sampleHost(t, "format-1.db")
	_, err := h.hostDB("").Exec("UPDATE sendproof_outbox SET ticket = 'secret' WHERE id = 'delivered'")
	h.Must(err)
	h.start(outbox.Options{})
	h.expectList(outbox.Filter{}, "crashed unconfirmed check_stopped", "refused not_sent", "error:unreadable")
	h.do(request("delivered", sampleGroup), "error:unreadable")
	h.wait(30 * day)
	h.do(request("new", sampleGroup), "error:unreadable")
	if pending, err := h.box.Pending(t.Context()); len(pending) != 1 || kindOf(err) != "unreadable" {
		t.Errorf("pending: %v, %v", pending, err)
	}
}

func TestAReadOnlyStoreInAnOlderFormatIsRefused(t *testing.T) {
	for _, name := range []string{"format-1.db", "format-2.db"} {
		h := sampleHost(t, name)
		_, err := outbox.New(t.Context(), h.hostStore("mode=ro"), h.Checker, h.Send, outbox.Options{})
		if kindOf(err) != "read-only" || !strings.Contains(err.Error(), "open it once for writing") {
			t.Errorf("%s: got %v", name, err)
		}
		h.start(outbox.Options{})
		h.use(h.hostStore("mode=ro"), outbox.Options{})
		h.do(request("delivered", sampleGroup), "delivered replayed")
	}
}
