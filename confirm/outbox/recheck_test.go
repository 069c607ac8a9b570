package outbox_test

import (
	"context"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func (h *host) expectPending(want ...string) {
	h.T.Helper()
	entries, err := h.box.Pending(h.T.Context())
	h.Must(err)
	var got []string
	for _, e := range entries {
		got = append(got, e.ID+" "+describe(e, nil))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		h.T.Errorf("pending (-want +got):\n%s", diff)
	}
}

func TestPending(t *testing.T) {
	h := newHost(t)
	h.Next(late(time.Minute), refuses, mt.Failed(), mt.Offline())
	h.do(say("late"), "unconfirmed no_matching_row")
	h.do(say("refused"), "not_sent error:not-sent")
	h.do(say("failed"), "not_delivered")
	h.do(say("offline"), "sent")
	h.crash(say("crashed"), silent)
	h.wait(time.Hour)
	h.expectPending("late unconfirmed no_matching_row", "crashed unconfirmed check_stopped")

	h.recheck("late", "delivered")
	h.Must(h.UpdateRow(1, mt.Row{})) // the failed one is being sent again
	h.recheck("failed", "unconfirmed not_yet_sent")
	h.expectPending("failed unconfirmed not_yet_sent", "crashed unconfirmed check_stopped")
	h.expectCalls(5)

	e, err := h.box.Recheck(t.Context(), "another chat", "late")
	h.expect(e, err, "error:absent")
}

func TestStaleCheckLooksAgain(t *testing.T) {
	h := newHost(t)
	h.Next(late(time.Minute))
	h.send("a", "unconfirmed no_matching_row")
	h.afterRead = func() {
		h.wait(time.Minute)
		h.recheck("a", "delivered")
		h.Must(h.DeleteRow(1))
	}
	h.recheck("a", "delivered")
	h.expectPending()
}

func TestStoppedRecheckReportsWhatAnotherStored(t *testing.T) {
	h := newHost(t)
	h.crash(request("a", hi), mt.Delivered())
	ctx, stop := context.WithCancel(t.Context())
	h.afterRead = func() { h.recheck("a", "delivered"); stop() }
	e, err := h.box.Recheck(ctx, chat, "a")
	h.expect(e, err, "delivered")
}

func TestReplayDoesNotWaitForAnAttemptThatWasStopped(t *testing.T) {
	h := newHost(t)
	ctx, stop := context.WithCancel(t.Context())
	h.inSender = stop
	e, err := h.box.Send(ctx, request("a", hi))
	h.expect(e, err, "unconfirmed check_stopped")
	if h.send("a", "delivered replayed"); !h.Now().Equal(e.Started) {
		t.Errorf("the replay waited %v", h.Now().Sub(e.Started))
	}
}

func TestAttemptKeepsItsTimeoutWhenItLooksAgain(t *testing.T) {
	h := newHost(t)
	h.inSender = func() { h.recheck("a", "unconfirmed no_matching_row") }
	h.Next(mt.Hung())
	if e := h.send("a", "delivered"); e.Result.Checks != 3 || e.Result.SendErr == nil || !h.recheck("a", "delivered").Result.TimedOut {
		t.Errorf("got %+v", e.Result)
	}
}

// Another call rechecks the entry a moment into the attempt's window.
func TestAttemptKeepsWhatItSawWhenItLooksAgain(t *testing.T) {
	for _, c := range []struct {
		name       string
		steps      []mt.Step
		then       func(h *host, stop func()) // at two seconds
		early      string
		want       string
		afterError bool
	}{
		{"an error after a glimpse of delivery", []mt.Step{{State: delivered}, {After: time.Second, State: failed}},
			func(*host, func()) {}, "delivered", "not_delivered", false},
		{"that error on a row since deleted", []mt.Step{{State: delivered}, {After: time.Second, State: failed}},
			func(h *host, _ func()) { h.Must(h.DeleteRow(1)) }, "delivered", "not_delivered", false},
		{"an error that passed", []mt.Step{{}, {After: time.Second, State: failed}, {After: 3 * time.Second, State: delivered}},
			func(*host, func()) {}, "unconfirmed not_yet_sent", "delivered", true},
		{"a failed row that came and went", []mt.Step{{After: time.Second, State: failed}},
			func(h *host, _ func()) { h.Must(h.DeleteRow(1)) }, "unconfirmed no_matching_row", "not_delivered", false},
		{"a row, before it was stopped", []mt.Step{{After: time.Second, State: mt.State{Sent: true}}},
			func(_ *host, stop func()) { stop() }, "unconfirmed no_matching_row", "sent", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHost(t)
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			h.Next(mt.Script{Steps: c.steps, Err: context.DeadlineExceeded})
			h.After(time.Millisecond, func() { h.recheck("a", c.early) })
			h.After(2*time.Second, func() { c.then(h, stop) })
			e, err := h.box.Send(ctx, request("a", hi))
			h.expect(e, err, c.want)
			for _, r := range []confirm.Result{e.Result, h.recheck("a", c.want).Result} {
				if r.AfterError != c.afterError || !r.TimedOut {
					t.Errorf("got %s", r.Summary())
				}
			}
		})
	}
}

func TestOwnRefusalOutranksARecheck(t *testing.T) {
	h := newHostWith(t, outbox.Options{Guard: -1})
	h.Next(late(time.Minute), refuses)
	h.send("a", "unconfirmed no_matching_row")
	h.inSender = func() {
		h.wait(time.Minute)
		h.recheck("b", "delivered") // by a's row
	}
	h.send("b", "not_sent error:not-sent")
	h.recheck("b", "not_sent")
	h.recheck("a", "delivered")
}

// A second call finds an attempt under way, which then turns out to have sent
// nothing. The call must not store or report what it read before that.
func TestCallRacesARefusal(t *testing.T) {
	recheck := func(h *host) (outbox.Entry, error) { return h.box.Recheck(h.T.Context(), chat, "a") }
	send := func(id string) func(*host) (outbox.Entry, error) {
		return func(h *host) (outbox.Entry, error) { return h.box.Send(h.T.Context(), request(id, hi)) }
	}
	for _, c := range []struct {
		name    string
		call    func(*host) (outbox.Entry, error)
		retried bool // a third call sends it meanwhile
		want    string
		calls   int
	}{
		{"a recheck", recheck, false, "not_sent", 1},
		{"a recheck, with a retry", recheck, true, "delivered", 2},
		{"a replay", send("a"), false, "delivered", 2},
		{"a replay, with a retry", send("a"), true, "delivered replayed", 2},
		{"a new ID", send("b"), false, "delivered", 2},
		{"a new ID, with a retry", send("b"), true, "repeats a delivered", 2},
		{"a look for repeats", func(h *host) (outbox.Entry, error) { return outbox.Entry{}, h.box.CheckRepeat(h.T.Context(), hi) }, false, "", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHost(t)
			hasRead, resume, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
			h.afterRead = func() { close(hasRead); <-resume }
			h.inSender = func() {
				go func() {
					defer close(done)
					e, err := c.call(h)
					h.expect(e, err, c.want)
				}()
				<-hasRead
			}
			h.Next(refuses)
			h.send("a", "not_sent error:not-sent")
			if c.retried {
				h.send("a", "delivered")
			}
			close(resume)
			<-done
			h.expectCalls(c.calls)
			h.expectPending()
		})
	}
}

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
			h.crash(request("b", confirm.Message{To: person, Text: "hi https://example.com"}), mt.Script{Steps: mt.Delivered().Steps, LinkSteps: mt.Delivered().Steps})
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
		h.crash(repeatTo(confirm.Message{Group: "RCS;+;chat2", Text: "hi"}), mt.Delivered())
		h.nameErr = errFault
		h.recheck("a", "unconfirmed check_stopped error:other")
		h.nameErr = nil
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
		{"a late link, then the link alone", "see " + url, url, split(now, slow), silent, 0, lost, lost},
		{"late words, then the words alone", "see " + url, "see", split(slow, now), silent, 0, lost, lost},
		{"a late link alone, then in a text", url, "see " + url, mt.Script{Steps: slow}, split(now, never), 0, lost, lost},
		{"a late link, then in another text", "see " + url, "look " + url, split(now, slow), split(now, never), 0, lost, lost},
		{"the first has its link", "see " + url, url, split(now, now), mt.Delivered(), 0, "delivered", "delivered"},
		{"the first went whole", "see " + url, url, mt.Delivered(), mt.Delivered(), 0, "delivered", "delivered"},
		{"the first failed whole", "see " + url, url, mt.Failed(), mt.Delivered(), 0, "not_delivered", "delivered"},
		{"the first can just have it", "see " + url, url, split(now, never), mt.Delivered(), 10*time.Minute - 5*time.Second, lost, lost},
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

// The check sees an error, and then cannot read the history. The row may have
// gone out since.
func TestAnErrorInDoubt(t *testing.T) {
	const doubted = "unconfirmed history_unreadable"
	for name, meanwhile := range map[string]func(*host){
		"alone":                        func(*host) {},
		"overtaken before the row":     func(h *host) { h.inSender = func() { h.recheck("a", "unconfirmed no_matching_row") } },
		"overtaken by one that saw it": func(h *host) { h.After(time.Second, func() { h.recheck("a", "not_delivered") }) },
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.Next(mt.Failed())
			meanwhile(h)
			h.After(2*time.Second, func() { h.readErr = errFault })
			h.send("a", doubted)
			h.start(outbox.Options{})
			h.expectPending("a " + doubted)
			h.recheck("a", doubted)

			h.readErr = nil
			h.recheck("a", "not_delivered")
			h.readErr = errFault
			h.recheck("a", "not_delivered") // a failed recheck leaves it as it was
			h.expectPending()
		})
	}
}

func TestARecheckNeverTakesADeliveryBack(t *testing.T) {
	h := newHost(t)
	h.crash(request("a", hi), mt.Failed())
	h.afterRead = func() {
		h.Must(h.UpdateRow(1, mt.Row{Text: "hi", State: delivered}))
		h.recheck("a", "delivered")
		h.Must(h.DeleteRow(1))
	}
	h.recheck("a", "delivered")
}

func TestARecheckWithNoNewsTakesNoLock(t *testing.T) {
	h := newHost(t)
	h.use(h.hostStore(""), outbox.Options{})
	h.Next(mt.Offline())
	h.send("a", "sent")
	defer h.lock()()
	h.recheck("a", "sent")
}

func TestAnOvertakenRecheckKeepsItsNews(t *testing.T) {
	h := newHost(t)
	h.crash(request("a", hi), mt.Failed())
	h.afterRead = func() {
		h.Must(h.DeleteRow(1))
		h.recheck("a", "unconfirmed no_matching_row")
	}
	h.recheck("a", "not_delivered")
}

func TestTheChatIsDeletedDuringARecheck(t *testing.T) {
	h := newHost(t)
	h.Next(late(time.Minute))
	h.send("a", "unconfirmed no_matching_row")
	h.wait(time.Minute)
	h.afterRead = func() { h.Must(h.store.DeleteChat(t.Context(), chat)) }
	h.recheck("a", "error:absent")
}

func TestAGroupsOtherIDsMatterOnlyForANewRow(t *testing.T) {
	h := newHost(t)
	h.Next(then(mt.Offline(), time.Minute, delivered))
	h.do(request("a", confirm.Message{Group: "any;+;chat1", Text: "hi"}), "sent")
	h.wait(time.Minute)
	h.nameErr = errFault
	h.recheck("a", "delivered")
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
