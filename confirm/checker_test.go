package confirm_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func numberedFiles(n int) (files []string) {
	for i := range n {
		files = append(files, fmt.Sprintf("/secret/%d.png", i))
	}
	return files
}

func TestBadInputSendsNothing(t *testing.T) {
	s := newStage(testbed.New(t))
	refused := func(name string, c confirm.Checker, m confirm.Message, send confirm.SendFunc, cause string) {
		t.Run(name, func(t *testing.T) {
			r, err := c.Send(t.Context(), m, send)
			expect(t, r, verdict{Status: confirm.NotSent})
			if !errors.Is(err, confirm.ErrNotSent) || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "secret") {
				t.Errorf("error %q should wrap ErrNotSent, say %q and keep the secret", err, cause)
			}
			expect(t, s.recheck(r), verdict{Status: confirm.NotSent})
		})
	}
	for _, c := range []struct {
		name  string
		m     confirm.Message
		cause string
	}{
		{"no recipient", confirm.Message{Text: "secret"}, "no recipient"},
		{"both kinds of recipient", confirm.Message{To: person, Group: "any;+;secret", Text: "secret"}, "not both"},
		{"a contact's name", confirm.Message{To: "secret friend", Text: "hi"}, "no address"},
		{"a direct chat as the group", confirm.Message{Group: "any;-;secret", Text: "hi"}, "GUID"},
		{"a group with no service", confirm.Message{Group: ";+;secret", Text: "hi"}, "GUID"},
		{"an endless group", confirm.Message{Group: "any;+;" + strings.Repeat("x", 315), Text: "hi"}, "GUID"},
		{"no text", confirm.Message{To: person}, "empty"},
		{"text that normalises to nothing", confirm.Message{To: person, Text: " \r\n\t\uFFFC\u00A0"}, "empty"},
		{"not UTF-8", confirm.Message{To: person, Text: "secret\xff"}, "UTF-8"},
		{"NUL", confirm.Message{To: person, Text: "secret\x00"}, "NUL"},
		{"a long service", confirm.Message{To: person, Text: "hi", Service: strings.Repeat("x", 65)}, "over 64 bytes"},
		{"a long group", confirm.Message{Group: "any;+;" + strings.Repeat("x", 315), Text: "hi"}, "over 320 bytes"},
		{"over 1 MiB", confirm.Message{To: person, Text: strings.Repeat("x", 1<<20+1)}, "1 MiB"},
		{"101 files", confirm.Message{To: person, Files: numberedFiles(101)}, "at most 100"},
		{"two files of one name", confirm.Message{To: person, Text: "hi", Files: []string{"a/secret\u00e9", "x", "b/secrete\u0301"}}, "Files[0] and Files[2]"},
		{"a folder as a file", confirm.Message{To: person, Files: []string{"a", "secret/"}}, "Files[1]"},
		{"a dot as a file", confirm.Message{To: person, Files: []string{"secret/.."}}, "Files[0]"},
		{"NUL in a path", confirm.Message{To: person, Files: []string{"secret\x00"}}, "Files[0]"},
	} {
		refused(c.name, *s.Checker, c.m, s.Send, c.cause)
	}
	refused("no history", confirm.Checker{}, hi, s.Send, "no History")
	refused("negative window", confirm.Checker{History: s.Reader, Window: -1}, hi, s.Send, "negative")
	refused("negative interval", confirm.Checker{History: s.Reader, Interval: -1}, hi, s.Send, "negative")
	refused("negative settle", confirm.Checker{History: s.Reader, Settle: -1}, hi, s.Send, "negative")
	refused("no sender", *s.Checker, hi, nil, "no sender")
	if calls := s.Calls(); len(calls) > 0 {
		t.Errorf("the sender ran %d times", len(calls))
	}
}

func TestInputAtTheLimitsIsSent(t *testing.T) {
	s := newStage(testbed.New(t))
	for _, m := range []confirm.Message{
		{To: person, Text: strings.Repeat("x", 1<<20)},
		{To: person, Files: numberedFiles(100)},
		{To: person, Text: "hi", Service: strings.Repeat("x", 64)},
		{Group: "any;+;" + strings.Repeat("x", 314), Text: "hi"},
	} {
		if r := s.play(m, mt.Delivered()); r.Status != confirm.Delivered {
			t.Errorf("%v: %s", m.LogValue(), r.Summary())
		}
	}
}

func TestSenderErrors(t *testing.T) {
	notATimeout := &fs.PathError{Op: "exec", Path: "osascript", Err: errors.New("killed")}
	for _, c := range []struct {
		name     string
		err      error
		timedOut bool
	}{
		{"deadline", fmt.Errorf("osascript: %w", context.DeadlineExceeded), true},
		{"Timeout method", fmt.Errorf("osascript: %w", os.ErrDeadlineExceeded), true},
		{"a timeout behind an error that is none", errors.Join(notATimeout, os.ErrDeadlineExceeded), true},
		{"a timeout outranks ErrNotSent", errors.Join(confirm.ErrNotSent, context.DeadlineExceeded), true},
		{"unexplained", notATimeout, false},
		{"cancelled in the sender alone", context.Canceled, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newStage(testbed.New(t))
			script, want := mt.Delivered(), isDelivered
			script.Err, want.TimedOut = c.err, c.timedOut
			r := s.play(hi, script)
			expect(t, r, want.early())
			if r.SendErr != c.err {
				t.Errorf("SendErr = %v, want %v", r.SendErr, c.err)
			}
			expect(t, s.recheck(r), want.after(1))
		})
	}
}

func TestSenderKnowsThatNothingWasSent(t *testing.T) {
	s := newStage(testbed.New(t))
	history := s.meddle()
	refusal := fmt.Errorf("automation denied: %w", confirm.ErrNotSent)
	s.Next(mt.Script{Err: refusal})
	r, err := s.Checker.Send(t.Context(), hi, s.Send)
	expect(t, r, verdict{Status: confirm.NotSent})

	s.say("hi", delivered) // by hand
	expect(t, s.recheck(r), verdict{Status: confirm.NotSent})
	expect(t, s.Checker.Await(t.Context(), r.Ticket, nil), verdict{Status: confirm.NotSent})
	if err != refusal || history.reads != 0 || len(s.Calls()) != 1 {
		t.Errorf("error %v, %d reads, %d calls; want the sender's error, 0 and 1", err, history.reads, len(s.Calls()))
	}
}

func TestARowOutranksALateErrNotSent(t *testing.T) {
	s := newStage(testbed.New(t))
	r := s.play(hi, mt.Delivered())
	expect(t, s.Checker.Await(t.Context(), r.Ticket, confirm.ErrNotSent), isDelivered.early())
}

func TestStopBeforeTheSender(t *testing.T) {
	for _, duringBaseline := range []bool{false, true} {
		s := newStage(testbed.New(t))
		ctx, cancel := context.WithCancel(t.Context())
		s.meddle().onBaseline = func() error { cancel(); return nil }
		if !duringBaseline {
			cancel()
		}
		r, err := s.Checker.Send(ctx, hi, s.Send)
		expect(t, r, verdict{Status: confirm.Cancelled})
		expect(t, s.recheck(r), verdict{Status: confirm.Cancelled})
		if !errors.Is(err, context.Canceled) || len(s.Calls()) != 0 {
			t.Errorf("error %v and %d calls; want context.Canceled and none", err, len(s.Calls()))
		}
	}
}

// A deafClock sleeps on after the context has ended.
type deafClock struct{ confirm.Clock }

func (c deafClock) Sleep(ctx context.Context, d time.Duration) error {
	return c.Clock.Sleep(context.WithoutCancel(ctx), d)
}

func TestStopAfterTheSender(t *testing.T) {
	inRead := func(at int) func(stage, func()) {
		return func(s stage, stop func()) {
			s.meddle().onRead = func(n int) error {
				if n == at {
					stop()
				}
				return nil
			}
		}
	}
	for _, c := range []struct {
		name    string
		arrange func(s stage, stop func())
		checks  int
		waited  time.Duration
	}{
		{"during the send", func(s stage, stop func()) { s.After(0, stop) }, 0, 0},
		{"during a sleep", func(s stage, stop func()) { s.After(ms+700*ms, stop) }, 2, 700 * ms},
		{"during a read", inRead(2), 2, 500 * ms},
		{"during the read that would have settled", inRead(3), 3, time.Second},
		{"between reads", func(s stage, stop func()) {
			s.Checker.Progress = func(context.Context, confirm.Result) { stop() }
		}, 1, 0},
		{"when sleeps and reads ignore it", func(s stage, stop func()) {
			s.meddle()
			s.Checker.Clock = deafClock{s}
			s.After(ms+200*ms, stop)
		}, 1, 500 * ms},
	} {
		t.Run(c.name, func(t *testing.T) {
			testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
				s := newStage(b)
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				c.arrange(s, cancel)
				script := mt.Delivered()
				script.Takes = ms
				s.Next(script)
				r, err := s.Checker.Send(ctx, hi, s.Send)
				expect(t, r, verdict{Status: confirm.Unconfirmed, Reason: confirm.CheckStopped, Checks: c.checks, Waited: c.waited})
				if err != nil || len(s.Calls()) != 1 {
					t.Errorf("error %v and %d calls; want none and 1", err, len(s.Calls()))
				}
				expect(t, s.recheck(r), isDelivered.after(1))
			})
		})
	}
}

func TestMissingHistory(t *testing.T) {
	s := newStage(testbed.New(t))
	s.say("hi", delivered)
	s.wait(500 * ms)
	missing := reader.New(filepath.Join(t.TempDir(), "chat.db"))
	defer missing.Close()
	s.Checker.History = missing

	r := s.play(hi, mt.Offline())
	expect(t, r, because(confirm.HistoryUnreadable))
	if !errors.Is(r.HistoryErr, reader.ErrNoStore) || !errors.Is(r.Ticket.BaselineErr(), reader.ErrNoStore) {
		t.Errorf("HistoryErr = %v, BaselineErr = %v; want ErrNoStore", r.HistoryErr, r.Ticket.BaselineErr())
	}
	expect(t, s.recheck(r), because(confirm.HistoryUnreadable).after(1))

	// By date alone, the row from half a second before must not count.
	s.Checker.History = s.Reader
	r = s.recheck(r)
	expect(t, r, isSent.after(1))
	if r.HistoryErr != nil || r.Ticket.BaselineErr() == nil {
		t.Errorf("HistoryErr = %v, BaselineErr = %v; want only the second", r.HistoryErr, r.Ticket.BaselineErr())
	}
}

func TestDeniedAccessNamesTheRemedy(t *testing.T) {
	s := newStage(testbed.New(t))
	s.meddle().onBaseline = func() error { return fmt.Errorf("open: %w", fs.ErrPermission) }
	r := s.play(hi, mt.Delivered())
	for _, r := range []confirm.Result{r, roundTrip(t, r.Ticket).Result()} {
		if !strings.Contains(r.Summary(), "Full Disk Access") || !errors.Is(r.Ticket.BaselineErr(), fs.ErrPermission) {
			t.Errorf("summary %q, BaselineErr %v", r.Summary(), r.Ticket.BaselineErr())
		}
	}
}

func TestMisuseClaimsNothing(t *testing.T) {
	s := newStage(testbed.New(t))
	unreadable := because(confirm.HistoryUnreadable)
	expect(t, s.Checker.Await(t.Context(), confirm.Ticket{}, nil), unreadable)
	expect(t, s.Checker.Recheck(t.Context(), confirm.Ticket{}), unreadable)

	ticket, err := s.Checker.Begin(t.Context(), hi)
	s.Must(errors.Join(err, ticket.BaselineErr(), confirm.Ticket{}.BaselineErr()))
	expect(t, (&confirm.Checker{Clock: s}).Recheck(t.Context(), ticket), unreadable.after(1))
}
