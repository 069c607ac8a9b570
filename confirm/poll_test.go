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
		{name: "the last that worked decides", before: fail(func(n int) bool { return n > 1 }), script: mt.SMSFallback(), want: isNotDelivered.wholeWindow()},
		{name: "all", before: fail(func(int) bool { return true }), script: mt.Delivered(), want: because(confirm.HistoryUnreadable).wholeWindow()},
	})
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
		if !r.Checking || !strings.HasPrefix(r.Summary(), "Still checking") || r.SafeToRetry() {
			t.Errorf("progress looks final: %s", r.Summary())
		}
	}
	r := s.play(hi, steps(
		mt.Step{After: time.Second, State: unsent},
		mt.Step{After: 2 * time.Second, State: sent},
		mt.Step{After: 3 * time.Second, State: delivered}))
	want := []string{"0s unconfirmed no_matching_row", "1s unconfirmed not_yet_sent", "2s sent ", "3s delivered "}
	if diff := cmp.Diff(want, got); diff != "" || r.Checking {
		t.Errorf("final result is checking: %v; progress (-want +got):\n%s", r.Checking, diff)
	}
}
