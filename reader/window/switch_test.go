package window_test

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sendproof/sendproof/reader/window"
)

func TestTheSwitchIsRestored(t *testing.T) {
	inWalk := func(e *electron, f func(context.Context) error) { e.windows[0].kids[5].hook = on("Role", f) }
	onOff := []bool{true, false}
	for _, tc := range []struct {
		name   string
		set    func(e *electron, cancel func())
		want   string
		writes []bool
	}{
		{"after success", func(*electron, func()) {}, "none", onOff},
		{"after failure", func(e *electron, _ func()) { inWalk(e, failing(fs.ErrPermission)) }, "error accessibility_not_granted", onOff},
		{"after a timeout", func(e *electron, _ func()) { inWalk(e, hang) }, "app_not_responding", onOff},
		{"after the deadline", func(e *electron, _ func()) { inWalk(e, doing(func() { time.Sleep(4 * time.Second) })) }, "deadline", onOff},
		{"after cancellation", func(e *electron, cancel func()) { inWalk(e, doing(cancel)) }, "cancelled", onOff},
		{"after a panic", func(e *electron, _ func()) { inWalk(e, doing(func() { panic("in the source") })) }, "in the source", onOff},
		{"after retries", func(e *electron, _ func()) { e.hook = on("Windows", hang) }, "error app_not_responding", onOff},
		{"after a write that seemed to time out", func(e *electron, _ func()) { e.hook = on("SetSwitch", hang) }, "none", onOff},
		{"after a write that seemed unsupported", func(e *electron, _ func()) { e.hook = on("SetSwitch", failing(errors.ErrUnsupported)) }, "none", onOff},
		{"when its state cannot be read", func(e *electron, _ func()) { e.hook = on("Switch", inTurn(nil, hang)) }, "none", onOff},
		{"but not if it was on before", func(e *electron, _ func()) { e.on = true }, "none", nil},
		{"but not if it was turned off meanwhile", func(e *electron, _ func()) { inWalk(e, doing(func() { e.on = false })) }, "none", []bool{true}},
		{"but not if there is none", func(e *electron, _ func()) { e.name = "" }, "none", nil},
		{"but not if it is unsupported", func(e *electron, _ func()) { e.hook = on("Switch", failing(errors.ErrUnsupported)) }, "none", nil},
	} {
		bubble(t, tc.name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			e := withSwitch(showing(win("Draft", buttons(6)...)))
			tc.set(e, cancel)
			got := func() (got string) {
				defer func() {
					if p := recover(); p != nil {
						got = p.(string)
					}
				}()
				return outcome(readNotes(ctx, e))
			}()
			same(t, "outcome", got, tc.want)
			same(t, "writes", e.writes, tc.writes)
		})
	}
}

func TestTheSwitchIsSetBetweenTheChecksAndTheWindows(t *testing.T) {
	var calls []string
	mustRead(t, withSwitch(showing(win("Draft", buttons(5)...)).hooked(record(&calls))))
	same(t, "calls", calls, strings.Fields("Apps Apps Switch SetSwitch Windows Apps Switch SetSwitch"))
}

func TestTurns(t *testing.T) {
	slowApp := func() (*electron, *window.Reader) {
		e := withSwitch(showing(win("Draft", buttons(5)...)).hooked(on("Windows", taking(200*ms))))
		return e, &window.Reader{Source: e}
	}
	readAll := func(t *testing.T, r *window.Reader, pids ...int) time.Duration {
		start := time.Now()
		var reads sync.WaitGroup
		for _, pid := range pids {
			reads.Go(func() {
				same(t, "outcome", outcome(r.Read(t.Context(), window.Request{AppID: notesID, PID: pid})), "none")
			})
		}
		reads.Wait()
		return time.Since(start)
	}
	bubble(t, "reads of one process take turns", func(t *testing.T) {
		e, r := slowApp()
		same(t, "time", readAll(t, r, 0, 0, notesPID), 600*ms)
		same(t, "writes", e.writes, []bool{true, false, true, false, true, false})
	})
	bubble(t, "reads of two processes do not", func(t *testing.T) {
		e, r := slowApp()
		e.apps = append(e.apps, notes)
		e.apps[1].PID++
		same(t, "time", readAll(t, r, notesPID, notesPID+1), 200*ms)
	})
	bubble(t, "waiting for a turn ends on cancellation", func(t *testing.T) {
		e, r := slowApp()
		var second sync.WaitGroup
		second.Go(func() {
			time.Sleep(10 * ms)
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(10*ms, cancel)
			start := time.Now()
			same(t, "outcome", outcome(r.Read(ctx, window.Request{AppID: notesID})), "error cancelled")
			same(t, "time", time.Since(start), 10*ms)
		})
		readAll(t, r, 0)
		second.Wait()
		same(t, "writes", e.writes, []bool{true, false})
	})
}

func TestLogsHoldNoAppText(t *testing.T) {
	bubble(t, "a read with every kind of line, and one that fails", func(t *testing.T) {
		e := withSwitch(showing(win("secret title", text("secret value"))))
		e.apps[0].Name = "secret name"
		windows, writes := on("Windows", inTurn(hang)), on("SetSwitch", inTurn(nil, failing(errors.New("secret error"))))
		e.hook = func(ctx context.Context, method string) error {
			return errors.Join(windows(ctx, method), writes(ctx, method))
		}

		var out bytes.Buffer
		r := window.Reader{Source: e, Logger: slog.New(slog.NewTextHandler(&out, &slog.HandlerOptions{
			ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
				if a.Key == slog.TimeKey {
					return slog.Attr{}
				}
				return a
			},
		}))}
		same(t, "first read", outcome(r.Read(t.Context(), window.Request{AppID: notesID, Title: "secret", Limit: 9})), "none")
		e.name = ""
		same(t, "second read", outcome(r.Read(t.Context(), window.Request{AppID: notesID, PID: notesPID, WindowID: 1})), "error window_not_found")

		same(t, "log", out.String(), `level=INFO msg="assistive switch set" switch=AXManualAccessibility on=true ok=true
level=INFO msg="window read repeated" reason=app_not_responding
`+strings.Repeat(`level=INFO msg="window walk repeated" reason=sparse`+"\n", 7)+`level=WARN msg="assistive switch set" switch=AXManualAccessibility on=false ok=false
level=INFO msg="window read" has_pid=false has_window_id=false has_window_title=true has_limit=true stop_reason=none elements=1
level=INFO msg="window read" has_pid=true has_window_id=true has_window_title=false has_limit=false error=window_not_found
`)
	})
}
