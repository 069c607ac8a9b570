package outbox_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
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

func TestRecheckFindsAReadReceipt(t *testing.T) {
	h := newHost(t)
	h.Next(mt.Read())
	sent := h.send("a", "delivered")
	h.wait(400 * day)
	h.readErr = errFault
	if e := h.recheck("a", "delivered"); e.Change != sent.Change || !errors.Is(e.Result.HistoryErr, errFault) {
		t.Errorf("got %v, with the error %v", e, e.Result.HistoryErr)
	}
	h.readErr = nil
	if e := h.recheck("a", "delivered"); e.Result.ReadAt.IsZero() || e.Change <= sent.Change {
		t.Errorf("got %s, with change %d", e.Result.Summary(), e.Change)
	}
	h.afterRead = func() { t.Error("an entry that has been read was checked again") }
	h.expectList(wholeChat, "a delivered read")
	h.recheck("a", "delivered")
}

func TestAnOvertakenRecheckKeepsItsReadReceipt(t *testing.T) {
	h := newHost(t)
	h.crash(request("a", hi), mt.Script{Steps: []mt.Step{{State: mt.State{Sent: true, Delivered: true, Read: true}}}})
	h.afterRead = func() {
		h.Exec("UPDATE message SET date_read = 0") // as the other check read it, a moment earlier
		h.recheck("a", "delivered")
	}
	h.recheck("a", "delivered")
	h.expectList(wholeChat, "a delivered read")
}
