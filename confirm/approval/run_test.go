package approval_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
)

var errTool = errors.New("the tool failed")

func asOutcome(out string) confirm.Outcome { return confirm.Outcome(out) }

func TestHowARunIsRecorded(t *testing.T) {
	type run = func(ctx context.Context, leave func()) (string, error)
	returns := func(out string, err error) run {
		return func(context.Context, func()) (string, error) { return out, err }
	}
	after := func(d time.Duration) run {
		return func(context.Context, func()) (string, error) { time.Sleep(d); return "succeeded", nil }
	}
	callerLeaves := func(out string, err error) run {
		return func(ctx context.Context, leave func()) (string, error) {
			leave()
			<-ctx.Done()
			time.Sleep(time.Minute)
			return out, err
		}
	}
	panics := func(context.Context, func()) (string, error) { panic(words) }
	const unknown, failed = approval.OutcomeUnknown, approval.Failed

	for _, tc := range []struct {
		name     string
		run      run
		outcome  func(string) confirm.Outcome
		readOnly bool

		state     approval.State
		code      string
		out, says string // says is part of the error
		took      time.Duration
	}{
		{name: "a result", run: returns("failed", nil), state: approval.Succeeded, out: "failed"},
		{name: "an error", run: returns("part", errTool), state: failed, code: "executor_failed", out: "part", says: errTool.Error()},
		{name: "an error, whatever Outcome says", run: returns("succeeded", errTool), outcome: asOutcome,
			state: failed, code: "executor_failed", out: "succeeded", says: errTool.Error()},
		{name: "a reported success", run: returns("succeeded", nil), outcome: asOutcome, state: approval.Succeeded, out: "succeeded"},
		{name: "a reported failure", run: returns("failed", nil), outcome: asOutcome, state: failed, code: "executor_reported_failure", out: "failed"},
		{name: "a reported doubt", run: returns("outcome_unknown", nil), outcome: asOutcome,
			state: unknown, code: "executor_reported_outcome_unknown", out: "outcome_unknown"},
		{name: "an empty report", run: returns("", nil), outcome: asOutcome, state: unknown, code: "executor_reported_outcome_unknown"},

		{name: "a result in the last nanosecond", run: after(runLimit - 1), state: approval.Succeeded, out: "succeeded", took: runLimit - 1},
		{name: "a result at 120 s", run: after(runLimit), state: unknown, code: "executor_timeout", says: "executor_timeout", took: runLimit},
		{name: "silence, with Outcome", run: after(time.Hour), outcome: asOutcome, state: unknown, code: "executor_timeout", says: "executor_timeout", took: runLimit},
		{name: "silence, read-only", run: after(time.Hour), readOnly: true, state: failed, code: "executor_timeout", says: "executor_timeout", took: runLimit},
		{name: "silence after the caller left", run: func(ctx context.Context, leave func()) (string, error) { leave(); return after(time.Hour)(ctx, nil) },
			state: unknown, code: "executor_timeout", says: "executor_timeout", took: runLimit},

		{name: "a result after the caller left", run: callerLeaves("late", nil), state: approval.Succeeded, out: "late", took: time.Minute},
		{name: "an error after the caller left", run: callerLeaves("", errTool),
			state: unknown, code: "executor_interrupted", says: errTool.Error(), took: time.Minute},
		{name: "the same, read-only", run: callerLeaves("", errTool), readOnly: true,
			state: failed, code: "executor_interrupted", says: errTool.Error(), took: time.Minute},
		{name: "the same, with Outcome", run: callerLeaves("", errTool), outcome: asOutcome,
			state: failed, code: "executor_failed", says: errTool.Error(), took: time.Minute},

		{name: "a panic", run: panics, outcome: asOutcome, state: unknown, code: "executor_panicked", says: "panicked (string)"},
		{name: "a panic, read-only", run: panics, readOnly: true, state: failed, code: "executor_panicked", says: "panicked (string)"},
		{name: "a panic in Outcome", run: returns("", nil), outcome: func(out string) confirm.Outcome { return asOutcome(out[1:]) },
			state: unknown, code: "executor_panicked", says: "out of range"},
		{name: "Goexit", run: func(context.Context, func()) (string, error) { runtime.Goexit(); return "", nil },
			state: unknown, code: "executor_panicked", says: "panicked"},
	} {
		inBothForms(t, tc.name, func(h *host) {
			ctx, leave := context.WithCancel(h.t.Context())
			defer leave()
			g := h.register(textTool{
				Name: "tool", Describe: describeText, Outcome: tc.outcome, ReadOnly: tc.readOnly,
				Run: func(ctx context.Context, _ approval.Call, _ text) (string, error) { return tc.run(ctx, leave) },
			})
			a := h.startAt(ctx, g, toAlice("a"))
			time.Sleep(time.Minute) // the person's time is not the tool's
			h.must(h.answer(a, approval.AllowOnce))
			began := time.Now()
			out, err := a.finish()
			h.want("result", out, tc.out)
			h.want("took", time.Since(began), tc.took)
			if (err != nil) != (tc.says != "") || err != nil && (!strings.Contains(err.Error(), tc.says) || strings.Contains(err.Error(), words)) {
				h.t.Errorf("got error %v, want one that says %q and holds no text", err, tc.says)
			}
			h.want("is the timeout", errors.Is(err, approval.ErrExecutorTimeout), tc.code == "executor_timeout")
			h.want("is the tool's", errors.Is(err, errTool), tc.says == errTool.Error())
			h.wantRow("a", tc.state, tc.code)

			time.Sleep(2 * time.Hour) // a late result changes nothing
			h.wantRow("a", tc.state, tc.code)
			h.wantRuns("a")
		})
	}
}

func TestWhatRunCanRelyOn(t *testing.T) {
	type key struct{}
	inBothForms(t, "the dispatch is stored, and its context is the caller's for 120 s", func(h *host) {
		ended := make(chan error, 1)
		g := h.register(textTool{Name: "tool", Describe: describeText, Run: func(ctx context.Context, _ approval.Call, _ text) (string, error) {
			h.want("stored", h.column("SELECT state FROM approval_calls"), []string{"dispatched"})
			h.want("value", ctx.Value(key{}), "v")
			began := time.Now()
			<-ctx.Done()
			h.want("lasted", time.Since(began), runLimit)
			ended <- ctx.Err()
			return "", ctx.Err()
		}})
		a := h.startAt(context.WithValue(h.t.Context(), key{}, "v"), g, toAlice("a"))
		h.must(h.answer(a, approval.AllowOnce))
		h.wantErr(a.err(), approval.ErrExecutorTimeout)
		h.want("it ended by its deadline", <-ended == context.DeadlineExceeded, true)
	})
}
