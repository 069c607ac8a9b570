package applescript

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sendproof/sendproof/internal/testing/osascripttest"
	"github.com/sendproof/sendproof/internal/ticket"
)

func TestSendsTakeTurns(t *testing.T) {
	osascript := osascripttest.Install(t)
	const sends = 30
	var wg sync.WaitGroup
	for i := range sends {
		wg.Go(func() {
			m := secret
			m.Text = fmt.Sprint(i)
			if err := (Sender{Timeout: time.Hour + time.Duration(i)}).Send(t.Context(), m); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	calls := osascript.Calls()
	if len(calls) != 2*sends {
		t.Fatalf("osascript ran %d times", len(calls))
	}
	for i, c := range calls {
		if c.Overlaps || (c.Stdin == sendScript) != (i%2 == 1) {
			t.Fatalf("run %d came in the middle of another send", i)
		}
	}
}

func TestASendThatGetsNoTurnIsProvablyUnsent(t *testing.T) {
	for _, c := range []struct {
		name     string
		patience func(context.Context) (context.Context, context.CancelFunc)
		waits    time.Duration
		words    string
	}{
		{"a deadline", func(ctx context.Context) (context.Context, context.CancelFunc) {
			return context.WithTimeout(ctx, time.Second)
		}, time.Second, "before its turn came"},
		{"a cancellation", func(ctx context.Context) (context.Context, context.CancelFunc) {
			ctx, cancel := context.WithCancel(ctx)
			time.AfterFunc(time.Second, cancel)
			return ctx, cancel
		}, time.Second, "before its turn came"},
		{"a caller that would wait for ever", context.WithCancel, 5 * time.Minute, "within 5 minutes"},
	} {
		t.Run(c.name, func(t *testing.T) {
			osascript := osascripttest.Install(t)
			sender, m := Sender{StageDir: t.TempDir()}, withFile(t, 1)
			defer func(own chan struct{}) { turn = own }(turn)
			synctest.Test(t, func(t *testing.T) {
				turn = make(chan struct{}, 1) // time passes only while a wait is on a channel of the bubble
				release, err := takeTurn(t.Context())
				must(t, err)
				defer release()
				ctx, cancel := c.patience(t.Context())
				defer cancel()
				began := time.Now()
				expect(t, sender.Send(ctx, m), unsent, c.words)
				if waited := time.Since(began); waited != c.waits {
					t.Errorf("it waited %v, want %v", waited, c.waits)
				}
			})
			expectEmpty(t, sender.StageDir)
			if calls := osascript.Calls(); len(calls) > 0 {
				t.Errorf("osascript ran: %v", calls)
			}
		})
	}
}

func TestTheSlowestSendIsInTimeForItsCheck(t *testing.T) {
	if slowest := startWithin + promptWait + defaultTimeout; slowest >= ticket.Late {
		t.Errorf("a send can take %v, and its row counts for only %v", slowest, ticket.Late)
	}
}
