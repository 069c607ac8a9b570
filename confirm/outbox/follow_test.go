package outbox_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

const day, week = 24 * time.Hour, 7 * day

// say returns a request whose text is its ID.
func say(text string) outbox.Request { return request(text, confirm.Message{To: person, Text: text}) }

// then returns a script that goes on to another state.
func then(s mt.Script, after time.Duration, state mt.State) mt.Script {
	s.Steps = append(slices.Clone(s.Steps), mt.Step{After: after, State: state})
	return s
}

func tell(e outbox.Entry, err error) string {
	words := e.ID + " " + describe(e, err)
	if !e.Result.ReadAt.IsZero() {
		words += " read"
	}
	return strings.TrimSpace(words)
}

// expectFollow follows for a while, and returns the last change that it was told of.
func (h *host) expectFollow(after int64, lasting time.Duration, want ...string) int64 {
	h.T.Helper()
	ctx, stop := context.WithCancel(h.T.Context())
	defer stop()
	h.After(lasting, stop)
	calls := len(h.Calls())
	var got []string
	for e, err := range h.box.Follow(ctx, after) {
		got = append(got, tell(e, err))
		if e.Change < after || err == nil && e.Change == after {
			h.T.Errorf("change %d came after %d", e.Change, after)
		}
		after = max(after, e.Change)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		h.T.Errorf("followed (-want +got):\n%s", diff)
	}
	h.expectCalls(calls)
	return after
}

func TestFollowAcrossRestarts(t *testing.T) {
	h := newHost(t)
	h.Next(then(mt.Offline(), time.Hour, delivered), mt.Read(), then(mt.Offline(), 10*time.Minute, failed), refuses)
	h.do(say("slow"), "sent")
	h.do(say("seen"), "delivered")
	h.do(say("doomed"), "sent")
	h.do(say("refused"), "not_sent error:not-sent")

	last := h.expectFollow(0, 3*time.Minute, "slow sent", "seen delivered", "doomed sent", "refused not_sent", "seen delivered read")
	h.start(outbox.Options{})
	last = h.expectFollow(last, 10*time.Minute, "doomed not_delivered")
	h.wait(6 * day) // the host is off
	h.start(outbox.Options{})
	last = h.expectFollow(last, time.Second, "slow delivered")
	h.expectFollow(last, time.Hour)
	h.expectFollow(0, time.Second, "refused not_sent", "seen delivered read", "doomed not_delivered", "slow delivered")
}

func TestFollowTellsWhatOthersStored(t *testing.T) {
	h := newHost(t)
	h.Next(then(mt.Offline(), 8*day, delivered))
	old := h.send("a", "sent")
	h.wait(week)
	last := h.expectFollow(old.Change, time.Minute) // its last recheck
	h.wait(day)
	h.expectFollow(last, 2*time.Hour)
	h.After(time.Minute, func() { h.recheck("a", "delivered") })
	h.expectFollow(last, time.Minute+3*time.Second, "a delivered")
}

func TestEachEntryGetsALastRecheck(t *testing.T) {
	h := newHost(t)
	h.crash(say("crashed"), mt.Delivered())
	h.Next(then(mt.Offline(), time.Hour, failed), mt.Offline())
	h.do(say("fails"), "sent")
	last := h.do(say("stays"), "sent").Change
	h.wait(400 * day) // the host is away

	h.readErr = fs.ErrPermission
	h.expectFollow(last, time.Minute, "error:denied")
	h.readErr = nil
	last = h.expectFollow(last, time.Minute, "crashed delivered", "fails not_delivered")
	h.afterRead = func() { t.Error("a closed entry was rechecked") }
	h.expectFollow(last, 2*time.Hour)
}

func TestFollowAfterACrash(t *testing.T) {
	for _, c := range []struct {
		name        string
		script      mt.Script
		early, late []string // within a round of the row, and once the attempt must have ended
	}{
		{"delivered", mt.Delivered(), []string{"a delivered"}, nil},
		{"delivered a while later", late(3 * time.Minute), []string{"a delivered"}, nil},
		{"sent", mt.Offline(), []string{"a sent"}, nil},
		{"sent, and then failed", then(mt.Offline(), time.Minute, failed), []string{"a sent"}, []string{"a not_delivered"}},
		{"failed", mt.Failed(), nil, []string{"a not_delivered"}},
		{"waiting", stuck, nil, []string{"a unconfirmed not_yet_sent"}},
		{"lost", silent, nil, []string{"a unconfirmed no_matching_row"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHost(t)
			h.crash(request("a", hi), c.script)
			end, row := h.Now().Add(10*time.Minute), time.Duration(0)
			if len(c.script.Steps) > 0 {
				row = c.script.Steps[0].After
			}
			last := h.expectFollow(0, row+time.Second, c.early...)
			h.expectFollow(last, end.Sub(h.Now())-time.Second)
			h.expectFollow(last, time.Minute, c.late...)
		})
	}
}

func TestFollowTellsOfAnAttemptThatItHasPassedOver(t *testing.T) {
	h := newHost(t)
	h.crash(say("a"), silent)
	h.do(say("b"), "delivered")
	h.expectFollow(0, 11*time.Minute, "b delivered", "a unconfirmed no_matching_row")
}

func TestFollowBesideAnAttemptThatIsUnderWay(t *testing.T) {
	h := newHost(t)
	h.Next(mt.Script{Steps: []mt.Step{
		{}, {After: 2 * time.Second, State: mt.State{Sent: true}}, {After: 4 * time.Second, State: failed},
		{After: 8 * time.Second, NewRow: true, State: mt.State{Service: "SMS", Sent: true}},
	}})
	h.afterRead = func() { h.expectFollow(0, 7*time.Second, "a sent"); h.wait(time.Second) }
	h.Checker.Window = 10 * time.Second
	if e := h.send("a", "sent"); e.Result.Service != "SMS" {
		t.Errorf("got %s", e.Result.Summary())
	}
	h.expectGuard(h.Now().Add(10*time.Minute), "repeats a sent")
}

func TestFollowStoresNoDoubtOverAnAttemptWhoseRowIsAnothers(t *testing.T) {
	h := newHostWith(t, outbox.Options{Guard: -1})
	h.crash(request("a", hi), silent)
	h.crash(request("b", hi), mt.Delivered())
	h.expectFollow(0, time.Minute, "b delivered")
	h.expectPending("a unconfirmed check_stopped")
}

func TestFollowTellsOfAChangeWithinSeconds(t *testing.T) {
	for name, history := range map[string]func(*host) confirm.History{
		"a Reader":                       func(h *host) confirm.History { return h.Reader },
		"a History that has no Revision": func(h *host) confirm.History { return struct{ confirm.History }{h} },
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			var last int64
			for i := range 100 {
				last = h.do(say(fmt.Sprint(i)), "delivered").Change
			}
			h.wait(23 * time.Hour)
			h.Checker.History = history(h)

			// The second change comes just after the recheck that finds the first.
			changedAt, read := h.Now().Add(time.Second), mt.State{Sent: true, Delivered: true, Read: true}
			h.After(time.Second, func() { h.Must(h.UpdateRow(1, mt.Row{Text: "0", State: read})) })
			for e, err := range h.box.Follow(t.Context(), last) {
				if h.Must(err); h.Now().Sub(changedAt) > 5*time.Second || e.Result.ReadAt.IsZero() {
					t.Fatalf("%v came after %v", e, h.Now().Sub(changedAt))
				}
				if e.ID == "99" {
					break
				}
				changedAt = h.Now()
				h.Must(h.UpdateRow(100, mt.Row{Text: "99", State: read}))
			}
		})
	}
}

func TestFollowMissesNoChangeThatItCouldNotRead(t *testing.T) {
	h := newHost(t)
	h.Next(then(mt.Offline(), 3*time.Hour+time.Minute, delivered))
	last := h.send("a", "sent").Change
	h.wait(3 * time.Hour)
	h.After(time.Second, func() { h.readErr = errFault })
	h.After(2*time.Minute, func() { h.readErr = nil })
	h.expectFollow(last, 2*time.Minute+3*time.Second, "a delivered")
}

func TestFollowChangesNoEntryWhileAccessIsRefused(t *testing.T) {
	h := newHost(t)
	h.crash(say("crashed"), mt.Delivered())
	h.Next(mt.Offline())
	last := h.do(say("sent"), "sent").Change
	h.wait(time.Hour)
	h.readErr = fs.ErrPermission
	defer h.failWrites()()
	h.expectFollow(last, time.Minute, "error:denied")
	h.expectPending("crashed unconfirmed check_stopped")
}

func TestFollowRefusesAChangeOfAnotherStore(t *testing.T) {
	h := newHost(t)
	last := h.send("a", "delivered").Change
	var errs []error
	for _, err := range h.box.Follow(t.Context(), last+1) {
		errs = append(errs, err)
	}
	if len(errs) != 1 || kindOf(errs[0]) != "invalid" || !strings.Contains(errs[0].Error(), "follow from 0") {
		t.Errorf("got %v", errs)
	}
}

func TestFollowRechecksLessOftenWithAgeWhileTheHistoryIsQuiet(t *testing.T) {
	const watched = 2 * time.Hour
	for _, c := range []struct {
		age, lasting time.Duration
		want         int
	}{
		{5 * time.Second, 20 * time.Second, 10},
		{time.Minute, 5 * time.Minute, 10},
		{15 * time.Minute, 50 * time.Minute, 10},
		{2 * time.Hour, watched, 4},
		{day, watched, 2},
		{week - 1, 2 * watched, 2},
		{week, watched, 1},
	} {
		t.Run(fmt.Sprint(c.age), func(t *testing.T) {
			h := newHost(t)
			h.Next(mt.Offline())
			e := h.send("a", "sent")
			h.wait(e.Started.Add(c.age).Sub(h.Now()))
			h.reads.Store(0)
			if h.expectFollow(e.Change, c.lasting); h.reads.Load() != int64(c.want) {
				t.Errorf("%d reads in %v, want %d", h.reads.Load(), c.lasting, c.want)
			}
		})
	}
}

func TestFollowLeavesFinalEntriesAlone(t *testing.T) {
	h := newHost(t)
	h.Next(mt.Script{Steps: []mt.Step{{State: mt.State{Sent: true, Delivered: true, Read: true}}}}, refuses, mt.Offline())
	h.do(say("seen"), "delivered")
	h.do(say("refused"), "not_sent error:not-sent")
	last := h.do(say("forgotten"), "sent").Change
	h.wait(time.Hour)
	h.forget(outbox.Filter{Status: []confirm.Status{confirm.Sent}}, 1)
	h.afterRead = func() { t.Error("the history was read") }
	h.expectFollow(last, time.Minute)
}

func TestADeliveredEntryOnlyGainsTimes(t *testing.T) {
	h := newHost(t)
	noReceipt := mt.Script{Steps: []mt.Step{{State: mt.State{Sent: true, Delivered: true, NoReceipt: true}}}}
	h.Next(then(mt.Delivered(), time.Minute, failed), then(noReceipt, time.Minute, delivered))
	h.do(say("taken back"), "delivered")
	last := h.do(say("no receipt"), "delivered").Change
	h.expectFollow(last, 5*time.Minute, "no receipt delivered")
	h.recheck("taken back", "delivered")
	if r := h.recheck("no receipt", "delivered").Result; r.NoReceipt || r.DeliveredAt.IsZero() {
		t.Errorf("got %s", r.Summary())
	}
}

func TestFollowSeesAFallbackAfterALateError(t *testing.T) {
	h := newHost(t)
	script := then(mt.Offline(), 31*time.Second, failed)
	script.Steps = append(script.Steps, mt.Step{After: 31 * time.Second, NewRow: true, State: mt.State{Service: "SMS", Sent: true}})
	h.Next(script)
	h.expectFollow(h.send("a", "sent").Change, time.Minute, "a sent")
	if r := h.recheck("a", "sent").Result; r.Service != "SMS" || !r.AfterError {
		t.Errorf("got %s", r.Summary())
	}
}

func TestFollowGoesOnAfterAnError(t *testing.T) {
	const sql = "ALTER TABLE sendproof_outbox%s RENAME TO sendproof_outbox%s"
	for _, c := range []struct {
		name    string
		trouble func(*host) (heal func())
		want    []string
	}{
		{"of the history", func(h *host) func() {
			h.readErr = fs.ErrPermission
			return func() { h.readErr = nil }
		}, []string{"error:denied", "a delivered"}},
		{"of a write", (*host).failWrites, []string{"error:other", "a delivered"}},
		{"of a read", func(h *host) func() {
			h.sql(fmt.Sprintf(sql, "_changes", "_gone"))
			return func() { h.sql(fmt.Sprintf(sql, "_gone", "_changes")) }
		}, []string{"error:unreadable", "a delivered"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHost(t)
			h.Next(then(mt.Offline(), 6*time.Second, delivered))
			last := h.send("a", "sent").Change
			h.wait(time.Second)
			h.After(time.Second, c.trouble(h))
			h.expectFollow(last, 3*time.Second, c.want...)
		})
	}
}

func TestFollowPassesDamage(t *testing.T) {
	h := newHost(t)
	h.Next(mt.Delivered(), then(mt.Offline(), time.Minute, delivered))
	h.do(say("a"), "delivered")
	h.do(say("b"), "sent")
	h.sql("UPDATE sendproof_outbox SET ticket = '' WHERE id = 'a'")
	h.wait(time.Hour)
	h.expectFollow(0, time.Minute, "error:unreadable", "error:unreadable", "b delivered")
}

func TestAnAmbiguousRecipientIsNewsAndNoError(t *testing.T) {
	h := newHost(t)
	h.Next(silent)
	last := h.send("a", "unconfirmed no_matching_row").Change
	h.readErr = confirm.ErrAmbiguousRecipient
	h.expectFollow(last, time.Minute, "a unconfirmed ambiguous_recipient")
}

func TestFollowStopsWhenAsked(t *testing.T) {
	h := newHost(t)
	h.do(say("a"), "delivered")
	h.do(say("b"), "delivered")
	for _, err := range h.box.Follow(t.Context(), 0) {
		h.Must(err)
		h.do(say("c"), "delivered") // no lock is held
		break
	}

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	n := 0
	for _, err := range h.box.Follow(ctx, 0) {
		h.Must(err)
		n++
		stop()
	}
	if n != 1 {
		t.Errorf("%d entries came, want 1", n)
	}

	h.readErr = errFault
	for _, err := range h.box.Follow(t.Context(), 0) {
		if !errors.Is(err, errFault) {
			t.Errorf("got %v", err)
		}
		break
	}
}

type brokenClock struct{ confirm.Clock }

func (brokenClock) Sleep(context.Context, time.Duration) error { return errFault }

func TestFollowReportsItsClock(t *testing.T) {
	h := newHost(t)
	h.Checker.Clock = brokenClock{h}
	for _, err := range h.box.Follow(t.Context(), 0) {
		if !errors.Is(err, errFault) {
			t.Errorf("got %v", err)
		}
		break
	}
}

func TestChangeRisesOnlyWithNews(t *testing.T) {
	h := newHost(t)
	h.Next(mt.Offline())
	first := h.send("a", "sent")
	h.readErr = fs.ErrPermission
	for _, e := range []outbox.Entry{h.recheck("a", "sent"), h.recheck("a", "sent"), h.send("a", "sent replayed")} {
		if e.Change != first.Change || e.Result.Checks != 1 || !errors.Is(e.Result.HistoryErr, fs.ErrPermission) {
			t.Errorf("change %d after %d, with %d checks and %v", e.Change, first.Change, e.Result.Checks, e.Result.HistoryErr)
		}
	}

	h.readErr = nil
	h.Must(h.store.DeleteChat(t.Context(), chat))
	h.Must(h.store.PutChat(t.Context(), chat))
	if e := h.send("a", "delivered"); e.Change <= first.Change {
		t.Errorf("change %d came after %d, whose entry was deleted", e.Change, first.Change)
	}
}

func TestFollowAndListTurnPages(t *testing.T) {
	for _, n := range []int{63, 64, 65, 129} {
		h := newHost(t)
		h.Next(refuses)
		h.send("a", "not_sent error:not-sent")
		h.copyFirst(n)
		all := h.list(outbox.Filter{})
		if len(slices.Compact(slices.Clone(all))) != n {
			t.Errorf("listed %d of %d", len(all), n)
		}
		slices.Reverse(all)
		h.expectFollow(0, time.Second, all...)
		h.forget(outbox.Filter{Chat: chat}, n)
	}
}

// A spy counts the reads that search a span of dates.
type spy struct {
	*host
	searches *int
}

func (s spy) Outgoing(ctx context.Context, q confirm.Query) ([]confirm.Row, error) {
	if q.Until.After(q.From) {
		*s.searches++
	}
	return s.host.Outgoing(ctx, q)
}

func TestFollowSearchesOnlyWhileARowCanCome(t *testing.T) {
	const closes = 11 * time.Minute
	for _, c := range []struct {
		name   string
		script mt.Script
		age    time.Duration
		want   int // in three sweeps
	}{
		{"a row has decided", mt.Offline(), time.Minute, 0},
		{"a failed row may get a fallback", mt.Failed(), closes - time.Minute, 3},
		{"not for much longer", mt.Failed(), closes, 2},
		{"once more, for what came while the host was off", mt.Failed(), closes + 1, 1},
		{"a missing row may yet be tied to its chat", silent, closes + 1, 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHost(t)
			h.Next(c.script)
			e, err := h.box.Send(t.Context(), request("a", hi))
			h.Must(err)
			h.wait(e.Started.Add(c.age).Sub(h.Now()))
			searches := 0
			h.Checker.History = spy{h, &searches}
			if h.expectFollow(e.Change, 61*time.Second); searches != c.want {
				t.Errorf("%d searches, want %d", searches, c.want)
			}
		})
	}
}

func TestFollowSeesAnOldFailureRetried(t *testing.T) {
	h := newHost(t)
	h.Next(then(mt.Failed(), time.Hour, delivered))
	h.expectFollow(h.send("a", "not_delivered").Change, 66*time.Minute, "a delivered")
}

func TestFollowTellsWhatIsStoredWhileTheHistoryIsUnreadable(t *testing.T) {
	h := newHost(t)
	h.send("a", "delivered")
	h.readErr = fs.ErrPermission
	h.expectFollow(0, 3*time.Second, "error:denied", "a delivered", "error:denied")
}

func TestFollowTellsOfAFirstResultThatSaysNothingNew(t *testing.T) {
	h := newHost(t)
	ctx, stop := context.WithCancel(t.Context())
	var before outbox.Entry
	h.inSender = func() {
		before = must(h.box.Pending(ctx))[0]
		stop()
	}
	e, err := h.box.Send(ctx, request("a", hi))
	if h.expect(e, err, describe(before, nil)); e.Change <= before.Change {
		t.Errorf("the change stayed at %d, which a follower has passed over", e.Change)
	}
}

func TestAMessageThatIsReadMayYetBeMarkedDelivered(t *testing.T) {
	h := newHost(t)
	h.Next(then(mt.Script{Steps: []mt.Step{{State: mt.State{Sent: true, Read: true}}}}, 10*time.Second, mt.State{Delivered: true, Read: true}))
	h.send("a", "sent")
	h.expectFollow(0, time.Minute, "a sent read", "a delivered read")
}

func TestFollowStoresNothingOnceItsContextHasEnded(t *testing.T) {
	h := newHost(t)
	h.Next(late(time.Minute))
	h.send("a", "unconfirmed no_matching_row")
	h.wait(time.Hour)
	// Storing could mean a long wait for the lock, and the next Follow finds the same.
	var ended atomic.Bool
	asked := atomic.Int64{}
	h.afterRead = func() { ended.Store(true) }
	ctx := testbed.EndsWhen(t.Context(), func() bool { return ended.Load() && asked.Add(1) > 1 })
	for e, err := range h.box.Follow(ctx, 0) {
		t.Errorf("got %v, %v", e, err)
	}
	if pending, err := h.box.Pending(t.Context()); len(pending) != 1 || err != nil {
		t.Errorf("%d are pending: %v", len(pending), err)
	}
}
