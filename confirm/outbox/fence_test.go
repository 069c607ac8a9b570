package outbox_test

import (
	"context"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func TestWhoseRow(t *testing.T) {
	const lost = "unconfirmed no_matching_row"
	for name, test := range map[string]func(*host){
		"that of the entry that stored it": func(h *host) {
			h.crash(request("a", hi), silent)
			h.repeat("b", "a", "delivered")
			h.recheck("a", lost)
		},
		"that of the latest entry, before any has stored it": func(h *host) {
			h.crash(request("a", hi), silent)
			b := request("b", confirm.Message{To: "202 555 0101", Text: "hi"})
			b.Repeats = "a"
			h.crash(b, mt.Delivered())
			h.recheck("a", lost)
			h.recheck("b", "delivered")
		},
		"not that of a later entry whose baseline is above it": func(h *host) {
			h.crash(request("a", hi), mt.Offline())
			b := request("b", hi)
			b.Repeats = "a"
			h.crash(b, mt.Delivered())
			h.recheck("a", "sent") // two rows count for it, and one is left
			h.recheck("b", "delivered")
		},
		"what is left to an entry decides it": func(h *host) {
			h.crash(request("a", hi), mt.Offline())
			h.Must(h.store.PutChat(h.T.Context(), "other"))
			h.do(outbox.Request{Chat: "other", Caller: "agent", ID: "b", Message: hi, Repeats: "a"}, "delivered")
			h.recheck("a", "sent")
			h.Must(h.store.DeleteChat(h.T.Context(), "other")) // b's row is now nobody's
			h.recheck("a", "sent")
		},
		"not that of a later entry, once an earlier has stored it": func(h *host) {
			h.Next(late(time.Minute), silent)
			h.send("a", lost)
			h.Checker.History = afterBaseline{h, func() {
				h.wait(time.Minute - confirm.DefaultWindow) // the row is dated as b begins
				h.recheck("a", "delivered")
			}}
			h.repeat("b", "a", lost)
		},
		"not that of a later entry to somebody else": func(h *host) {
			h.Next(late(time.Minute), silent)
			h.send("a", lost)
			h.do(request("b", confirm.Message{To: "+14155550101", Text: "hi"}), lost)
			h.wait(time.Minute)
			h.recheck("a", "delivered")
		},
		"that of a later entry whose words before a link it holds": func(h *host) {
			h.crash(request("a", hi), silent)
			b := request("b", confirm.Message{To: person, Text: "hi https://example.com"})
			b.Repeats = "a"
			h.crash(b, mt.Script{Steps: mt.Delivered().Steps, LinkSteps: mt.Delivered().Steps})
			h.recheck("a", lost)
			h.recheck("b", "delivered")
		},
		"that of a later entry whose file it holds beside the text": func(h *host) {
			files := []string{"a.png"}
			h.crash(request("a", confirm.Message{To: person, Text: "hi", Files: files}), silent)
			b := request("b", confirm.Message{To: person, Files: files})
			b.Repeats = "a"
			h.crash(b, silent)
			h.Row(mt.Row{Text: "hi", Files: files, State: delivered}, h.Direct(person))
			h.recheck("a", lost)
			h.recheck("b", "delivered")
		},
		"a failed entry does not take the repeat's row for a fallback": func(h *host) {
			h.Next(mt.Failed())
			h.send("a", "not_delivered")
			h.repeat("b", "a", "delivered")
			h.recheck("a", "not_delivered")
		},
		"not that of a later entry that sent nothing": func(h *host) {
			h.Next(late(time.Minute), refuses)
			h.send("a", lost)
			h.repeat("b", "a", "not_sent error:not-sent")
			h.wait(time.Minute)
			h.recheck("a", "delivered")
		},
		"that of a later entry, although it was deleted before it saw the row": func(h *host) {
			h.crash(request("a", hi), silent)
			h.Must(h.store.PutChat(h.T.Context(), "other"))
			h.crash(outbox.Request{Chat: "other", Caller: "agent", ID: "b", Message: hi, Repeats: "a"}, mt.Delivered())
			h.Must(h.store.DeleteChat(h.T.Context(), "other"))
			h.recheck("a", lost)
		},
		"not that of a later entry that shares only another piece": func(h *host) {
			slowFile := mt.Delivered()
			slowFile.FileSteps = late(time.Minute).Steps
			h.Next(slowFile)
			h.do(request("a", confirm.Message{To: person, Text: "hi", Files: []string{"a.png"}}), lost)
			h.repeat("b", "a", "delivered")
			h.wait(time.Minute)
			h.recheck("a", "delivered")
		},
		"rows without GUIDs are told apart by id": func(h *host) {
			h.Checker.History = testbed.WithoutGUIDs{History: h}
			h.send("a", "delivered")
			h.repeat("b", "a", "delivered")
		},
	} {
		t.Run(name, func(t *testing.T) { test(newHost(t)) })
	}
}

type afterBaseline struct {
	confirm.History
	then func()
}

func (h afterBaseline) Baseline(ctx context.Context) (int64, error) {
	defer h.then()
	return h.History.Baseline(ctx)
}

func TestARowHasOneOwnerAcrossNames(t *testing.T) {
	const lost = "unconfirmed no_matching_row"
	repeatTo := func(m confirm.Message) outbox.Request {
		r := request("b", m)
		r.Repeats = "a"
		return r
	}
	t.Run("a group's row shows under both ids", func(t *testing.T) {
		h := newHost(t)
		h.linkNames()
		h.crash(request("a", confirm.Message{Group: "SMS;+;chat1", Text: "hi"}), silent)
		h.nameErr = errFault
		h.crash(repeatTo(confirm.Message{Group: "RCS;+;chat2", Text: "hi"}), mt.Delivered())
		h.recheck("a", lost)
		h.recheck("b", "delivered")
	})
	t.Run("a person's row shows under one address", func(t *testing.T) {
		h := newHost(t)
		h.linkNames()
		h.crash(request("a", hi), late(time.Minute))
		h.crash(repeatTo(confirm.Message{To: "sam@example.com", Text: "hi"}), silent)
		h.wait(time.Minute)
		h.recheck("a", "delivered")
		h.recheck("b", lost)
	})
}

// A row that could be a late half of the first message is the second's. Either way
// the recipient has it, and the person has asked for the second.
func TestARowThatCouldBeALateHalf(t *testing.T) {
	const url, lost = "https://example.com", "unconfirmed no_matching_row"
	now, slow, never := mt.Delivered().Steps, late(7*time.Second).Steps, []mt.Step{}
	split := func(words, link []mt.Step) mt.Script { return mt.Script{Steps: words, LinkSteps: link} }
	for _, c := range []struct {
		name             string
		a, b             string
		scriptA, scriptB mt.Script
		between          time.Duration
		wantA, wantB     string
	}{
		{"a late link, then the link alone", "see " + url, url, split(now, slow), silent, 0, lost, "delivered"},
		{"late words, then the words alone", "see " + url, "see", split(slow, now), silent, 0, lost, "delivered"},
		{"a late link alone, then in a text", url, "see " + url, mt.Script{Steps: slow}, split(now, never), 0, lost, "delivered"},
		{"a late link, then in another text", "see " + url, "look " + url, split(now, slow), split(now, never), 0, lost, "delivered"},
		{"the first has its link", "see " + url, url, split(now, now), mt.Delivered(), 0, "delivered", "delivered"},
		{"the first went whole", "see " + url, url, mt.Delivered(), mt.Delivered(), 0, "delivered", "delivered"},
		{"the first failed whole", "see " + url, url, mt.Failed(), mt.Delivered(), 0, "not_delivered", "delivered"},
		{"the first can just have it", "see " + url, url, split(now, never), mt.Delivered(), 10*time.Minute - 5*time.Second, lost, "delivered"},
		{"it is too late for the first", "see " + url, url, split(now, never), mt.Delivered(), 10*time.Minute - 4*time.Second, lost, "delivered"},
		{"the person asked for a repeat", "see " + url, "see " + url, silent, split(now, now), 0, lost, "delivered"},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHost(t)
			h.Next(c.scriptA, c.scriptB)
			h.do(request("a", confirm.Message{To: person, Text: c.a}), c.wantA)
			h.wait(c.between)
			b := request("b", confirm.Message{To: person, Text: c.b})
			b.Repeats = "a"
			h.do(b, c.wantB)
			h.recheck("a", c.wantA)
			h.recheck("b", c.wantB)
		})
	}
}

func TestAnEntryOwnsEachOfItsRows(t *testing.T) {
	h := newHost(t)
	file := confirm.Message{To: person, Files: []string{"a.png"}}
	h.Next(late(time.Minute), silent)
	h.do(request("a", confirm.Message{To: person, Text: "hi", Files: file.Files}), "unconfirmed no_matching_row")
	h.Checker.History = afterBaseline{h, func() {
		h.wait(time.Minute - confirm.DefaultWindow) // the rows are dated as b begins
		h.recheck("a", "delivered")
	}}
	b := request("b", file)
	b.Repeats = "a"
	h.do(b, "unconfirmed no_matching_row")
}
