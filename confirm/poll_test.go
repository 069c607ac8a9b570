package confirm_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func TestFailedReads(t *testing.T) {
	fail := func(when func(n int) bool) func(stage) {
		return func(s stage) {
			s.meddle().onRead = func(n int) error {
				if when(n) {
					return errors.New("disk trouble")
				}
				return nil
			}
		}
	}
	run(t, []scene{
		{name: "the first", before: fail(func(n int) bool { return n == 1 }), script: mt.Delivered(), want: isDelivered.after(4)},
		{name: "one starts the second again", before: fail(func(n int) bool { return n == 2 }), script: mt.Delivered(), want: isDelivered.after(5)},
		{name: "a success stands", before: fail(func(n int) bool { return n > 1 }), script: mt.Offline(), want: isSent.wholeWindow()},
		{name: "an error does not", before: fail(func(n int) bool { return n > 1 }), script: mt.SMSFallback(), want: because(confirm.HistoryUnreadable).wholeWindow()},
		{name: "nor if only the last fails", before: fail(func(n int) bool { return n == 11 }), script: mt.Failed(), want: because(confirm.HistoryUnreadable).wholeWindow()},
		{name: "an error that the last read shows", before: fail(func(n int) bool { return n > 1 && n < 11 }), script: mt.Failed(), want: isNotDelivered.wholeWindow()},
		{name: "an error on one part", before: fail(func(n int) bool { return n > 1 }), message: withFiles("hi", "a.png"), script: mt.FileFailed(),
			want: because(confirm.HistoryUnreadable).wholeWindow().with(
				confirm.Part{Kind: confirm.TextPart, Status: confirm.Delivered},
				confirm.Part{Kind: confirm.FilePart, Status: confirm.Unconfirmed, Reason: confirm.HistoryUnreadable})},
		{name: "all", before: fail(func(int) bool { return true }), script: mt.Delivered(), want: because(confirm.HistoryUnreadable).wholeWindow()},
	})
}

func TestAnErrorInDoubt(t *testing.T) {
	unreadable, trouble := because(confirm.HistoryUnreadable), errors.New("disk trouble")
	t.Run("stays so until a read works", func(t *testing.T) {
		s := newStage(testbed.New(t))
		history := s.meddle()
		s.After(ms, func() { history.onRead = func(int) error { return trouble } })
		r := s.play(hi, mt.SMSFallback())
		expect(t, roundTrip(t, r.Ticket).Result(), unreadable)
		r = s.recheck(r)
		expect(t, r, unreadable.after(1))
		history.onRead = nil
		expect(t, s.recheck(r), isSMSFallback.after(1))
	})
	t.Run("after a check that was stopped", func(t *testing.T) {
		s := newStage(testbed.New(t))
		ctx, cancel := context.WithCancel(t.Context())
		s.After(ms, cancel)
		s.Next(mt.SMSFallback())
		r, err := s.Checker.Send(ctx, hi, s.Send)
		s.Must(err)
		s.meddle().onRead = func(int) error { return trouble }
		expect(t, s.recheck(r), unreadable.after(1))
	})
	t.Run("is not one that a check has ended on", func(t *testing.T) {
		s := newStage(testbed.New(t))
		r := s.play(hi, mt.Failed())
		s.meddle().onRead = func(int) error { return trouble }
		expect(t, s.recheck(s.recheck(r)), isNotDelivered.after(1))
	})
	t.Run("nor after a recheck whose read ran out of time", func(t *testing.T) {
		s := newStage(testbed.New(t))
		r := s.play(hi, mt.Failed())
		ctx, cancel := context.WithCancel(t.Context())
		s.meddle().onRead = func(int) error { cancel(); return ctx.Err() }
		r = s.Checker.Recheck(ctx, r.Ticket)
		if expect(t, r, isNotDelivered.after(1)); !errors.Is(r.HistoryErr, context.Canceled) {
			t.Errorf("HistoryErr is %v", r.HistoryErr)
		}
		expect(t, s.recheck(r), isNotDelivered.after(1))
	})
}

func TestPatience(t *testing.T) {
	patience := func(d time.Duration) func(stage) { return func(s stage) { s.Checker.Patience = d } }
	patient, stuck := patience(30*time.Second), steps(mt.Step{State: unsent})
	run(t, []scene{
		{name: "none", script: mt.LateError(), want: isNotYetSent.wholeWindow()},
		{name: "less than the window", before: patience(time.Second), script: stuck, want: isNotYetSent.wholeWindow()},
		{name: "an error after 22 s is watched for a window", before: patient, script: mt.LateError(), want: isNotDelivered.after(54)},
		{name: "it runs out", before: patient, script: stuck, want: isNotYetSent.after(61)},
		{name: "it cuts the last window short", before: patience(23 * time.Second), script: mt.LateError(), want: isNotDelivered.after(47)},
		{name: "a late delivery ends it", before: patient, want: isDelivered.after(23),
			script: steps(mt.Step{State: unsent}, mt.Step{After: 10 * time.Second, State: delivered})},
		{name: "no row needs none", before: patient, want: noRow.wholeWindow()},
		{name: "nor does a sent one", before: patient, script: mt.Offline(), want: isSent.wholeWindow()},
	})
}

func TestRecheckHasNoPatience(t *testing.T) {
	s := newStage(testbed.New(t))
	s.Checker.Patience = time.Minute
	expect(t, s.recheck(s.play(hi, steps(mt.Step{State: unsent}))), isNotYetSent.after(1))

	s.Checker.Patience = -1
	if _, err := s.Checker.Begin(t.Context(), hi); !errors.Is(err, confirm.ErrNotSent) || !strings.Contains(err.Error(), "Patience") {
		t.Errorf("a negative Patience gave %v", err)
	}
}

func TestWhenReadsHappen(t *testing.T) {
	for _, c := range []struct {
		name             string
		window, interval time.Duration
		readTakes        time.Duration
		want             []time.Duration // in milliseconds
		waited           time.Duration
	}{
		{"quick reads keep to the ticks", 2 * time.Second, 0, 200 * ms, []time.Duration{0, 500, 1000, 1500, 2000}, 2200 * ms},
		{"slow reads use up the window", 0, 0, 2 * time.Second, []time.Duration{0, 2000, 4000}, 6 * time.Second},
		{"the last read is at the window's end", time.Second, 400 * ms, 0, []time.Duration{0, 400, 800, 1000}, time.Second},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newStage(testbed.New(t))
			s.Checker.Window, s.Checker.Interval = c.window, c.interval
			start := s.Now()
			var got []time.Duration
			s.meddle().onRead = func(int) error {
				got = append(got, s.Now().Sub(start)/ms)
				s.wait(c.readTakes)
				return nil
			}
			if r := s.play(hi, mt.Offline()); !slices.Equal(got, c.want) || r.Waited != c.waited {
				t.Errorf("read at %d ms and waited %v, want %d and %v", got, r.Waited, c.want, c.waited)
			}
		})
	}
}

func TestSettleCanBeSet(t *testing.T) {
	s := newStage(testbed.New(t))
	s.Checker.Settle = 2 * time.Second
	expect(t, s.play(hi, mt.Delivered()), isDelivered.after(5))
}

// A drowsyClock oversleeps once.
type drowsyClock struct {
	confirm.Clock
	over time.Duration
}

func (c *drowsyClock) Sleep(ctx context.Context, d time.Duration) error {
	d, c.over = d+c.over, 0
	return c.Clock.Sleep(ctx, d)
}

func TestAHairOfOversleepCostsNoRead(t *testing.T) {
	for over, reads := range map[time.Duration]int{5 * ms: 4, 6 * ms: 5} {
		s := newStage(testbed.New(t))
		s.Checker.Clock = &drowsyClock{s, over}
		expect(t, s.play(hi, steps(at(100*ms, delivered)...)), isDelivered.after(reads))
	}
}

// A stoppedClock never moves.
type stoppedClock struct{ confirm.Clock }

func (stoppedClock) Sleep(context.Context, time.Duration) error { return nil }

func TestAStoppedClockStillEndsTheWindow(t *testing.T) {
	s := newStage(testbed.New(t))
	s.Checker.Clock = stoppedClock{s}
	expect(t, s.play(hi, mt.Offline()), isSent.wholeWindow())
}

func TestDefaultClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(testbed.New(t))
		time.Sleep(time.Until(s.Now()))
		s.Checker.Clock = nil
		expect(t, s.play(hi, mt.Offline()), isSent.wholeWindow())

		ctx, cancel := context.WithTimeout(t.Context(), 700*ms)
		defer cancel()
		r, err := s.Checker.Send(ctx, hi, s.Send)
		s.Must(err)
		expect(t, r, verdict{Status: confirm.Unconfirmed, Reason: confirm.CheckStopped, Checks: 2, Waited: 700 * ms})
	})
}

func TestProgress(t *testing.T) {
	s := newStage(testbed.New(t))
	var got []string
	s.Checker.Progress = func(_ context.Context, r confirm.Result) {
		got = append(got, r.Waited.String()+" "+string(r.Status)+" "+string(r.Reason))
		if !r.Checking || !strings.HasPrefix(r.Summary(), "Still checking") || r.SafeToRetry() ||
			!strings.Contains(string(marshal(t, r)), `"checking":true`) {
			t.Errorf("progress looks final: %s", r.Summary())
		}
	}
	r := s.play(hi, steps(
		mt.Step{After: time.Second, State: unsent},
		mt.Step{After: 2 * time.Second, State: sent},
		mt.Step{After: 3 * time.Second, State: delivered},
		mt.Step{After: 3500 * ms, State: read}))
	want := []string{"0s unconfirmed no_matching_row", "1s unconfirmed not_yet_sent", "2s sent ", "3s delivered ", "3.5s delivered "}
	if diff := cmp.Diff(want, got); diff != "" || r.Checking {
		t.Errorf("final result is checking: %v; progress (-want +got):\n%s", r.Checking, diff)
	}
}
