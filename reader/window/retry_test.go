package window_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/sendproof/sendproof/reader/window"
)

const ms = time.Millisecond

func TestTime(t *testing.T) {
	type step = func(context.Context) error
	// stalls has n buttons, and then one whose role is read by each step in turn.
	stalls := func(n int, steps ...step) *desktop {
		return showing(win("Draft", append(buttons(n), button("last").hooked(on("Role", inTurn(steps...))))...))
	}
	slow := func(n int, each time.Duration) *desktop {
		return showing(win("Draft", times(n, func(int) *node { return button("b").hooked(on("Role", taking(each))) })...))
	}
	late := func(steps ...step) *desktop { return stalls(4).hooked(on("Windows", inTurn(steps...))) }
	twoWalks := func(first, second step) *desktop {
		return showing(win("Draft", button("a").hooked(on("Role", inTurn(nil, second))), button("b").hooked(on("Role", inTurn(first, hang)))))
	}
	closing := win("Draft", button("a"), button("b").hooked(on("Role", hang))).hooked(on("Children", inTurn(nil, failing(window.ErrGone))))

	for _, tc := range []struct {
		name             string
		source           window.Source
		cancel, deadline time.Duration // of the caller, if not 0
		want             string
		elements         int
		took             time.Duration
	}{
		{name: "a call just in time", source: slow(1, 249*ms), want: "none", elements: 1, took: 249 * ms},
		{name: "a walk just in time", source: slow(15, 199*ms), want: "none", elements: 15, took: 2985 * ms},
		{name: "a walk past the deadline", source: slow(15, 201*ms), want: "deadline", elements: 14, took: 3000 * ms},
		{name: "the caller's earlier deadline", source: slow(15, 200*ms), deadline: 500 * ms, want: "deadline", elements: 2, took: 500 * ms},
		{name: "cancelled in the walk", source: slow(15, 200*ms), cancel: 500 * ms, want: "cancelled", elements: 2, took: 500 * ms},
		{name: "a timeout with 5 elements is final", source: stalls(5, hang), want: "app_not_responding", elements: 5, took: 250 * ms},
		{name: "a timeout with 4 is walked again", source: stalls(4, hang), want: "none", elements: 5, took: 750 * ms},
		{name: "a hung walk runs twice", source: stalls(4, hang, hang), want: "app_not_responding", elements: 4, took: 1000 * ms},
		{name: "a hung walk with the switch on runs twice", source: withSwitch(stalls(4, hang, hang)), want: "app_not_responding", elements: 4, took: 1000 * ms},
		{name: "an element whose children hang is kept", source: showing(win("Draft", append(buttons(4), button("b").hooked(on("Children", hang)))...)),
			want: "app_not_responding", elements: 5, took: 250 * ms},
		{name: "the longer walk is kept", source: twoWalks(hang, hang), want: "app_not_responding", elements: 1, took: 1000 * ms},
		{name: "the later walk wins a tie", source: stalls(2, hang, failing(window.ErrGone)), want: "none", elements: 2, took: 750 * ms},
		{name: "the window closes before the second walk", source: showing(closing), want: "app_not_responding", elements: 1, took: 750 * ms},
		{name: "no second walk that would reach the deadline", source: stalls(1, hang), deadline: 750 * ms, want: "app_not_responding", elements: 1, took: 250 * ms},
		{name: "a second walk just before the deadline", source: stalls(1, hang), deadline: 751 * ms, want: "none", elements: 2, took: 750 * ms},
		{name: "cancelled before the second walk", source: stalls(1, hang), cancel: 400 * ms, want: "app_not_responding", elements: 1, took: 400 * ms},

		{name: "an app caught by the first wait", source: late(hang), want: "none", elements: 5, took: 750 * ms},
		{name: "an app caught by the 1 s wait", source: late(hang, hang), want: "none", elements: 5, took: 2000 * ms},
		{name: "an app that never answers", source: late(hang, hang, hang), want: "error app_not_responding", took: 2250 * ms},
		{name: "a list of apps that is late", source: stalls(4).hooked(on("Apps", inTurn(hang))), want: "none", elements: 5, took: 750 * ms},
		{name: "no read that would reach the deadline", source: late(hang, hang), deadline: 2000 * ms, want: "error app_not_responding", took: 1000 * ms},
		{name: "retries share one deadline", source: slow(15, 201*ms).hooked(on("Windows", inTurn(hang, hang))), want: "deadline", elements: 4, took: 3000 * ms},
		{name: "the deadline before the walk", source: late(hang), deadline: 100 * ms, want: "error app_not_responding", took: 100 * ms},
		{name: "cancelled before the walk", source: late(hang), cancel: 100 * ms, want: "error cancelled", took: 100 * ms},
		{name: "cancelled while waiting to read again", source: late(hang), cancel: 400 * ms, want: "error cancelled", took: 400 * ms},

		{name: "a sparse walk is repeated while the switch may take effect", source: withSwitch(slow(1, 10*ms)), want: "none", elements: 1, took: 2800 * ms},
		{name: "the repeat finds what was late", source: withSwitch(stalls(4, failing(window.ErrGone))), want: "none", elements: 5, took: 300 * ms},
		{name: "a switch that was on already", source: &electron{desktop: stalls(1), name: "s", on: true}, want: "none", elements: 2, took: 300 * ms},
		{name: "a full walk is not repeated", source: withSwitch(stalls(4)), want: "none", elements: 5},
		{name: "an app with no switch is not repeated", source: &electron{desktop: stalls(1), on: true}, want: "none", elements: 2},
	} {
		bubble(t, tc.name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if tc.cancel != 0 {
				time.AfterFunc(tc.cancel, cancel)
			}
			if tc.deadline != 0 {
				var stop func()
				ctx, stop = context.WithTimeout(ctx, tc.deadline)
				defer stop()
			}
			start := time.Now()
			s, err := readNotes(ctx, tc.source)
			same(t, "time", time.Since(start), tc.took)
			same(t, "outcome", outcome(s, err), tc.want)
			if err == nil {
				same(t, "elements", len(s.Elements), tc.elements)
			}
		})
	}
}

func TestNoCallStartsAfterTheEnd(t *testing.T) {
	bubble(t, "the deadline", func(t *testing.T) {
		deaf := button("b").hooked(on("Children", doing(func() { time.Sleep(200 * ms) })))
		same(t, "tally", tallyOf(snap(t, slices.Repeat([]*node{deaf}, 20)...)), tally{"deadline", 15, 16, 0})
	})
	t.Run("cancellation", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		var calls []string
		same(t, "outcome", outcome(readNotes(ctx, showing().hooked(record(&calls)))), "error cancelled")
		same(t, "calls", calls, nil)
	})
}
