package messagestest_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/testing/samples"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

const person = "+12025550101"

// shape returns each column and each index of a history, as text.
func shape(b *testbed.Bed, path string) []string {
	db, err := sqlite.Open(path, "mode=ro")
	b.Must(err)
	defer db.Close()
	rows, err := db.Query(`
		SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'
		UNION ALL
		SELECT tbl_name || (SELECT json_group_array(name) FROM pragma_index_info(i.name)) FROM sqlite_schema i WHERE type = 'index'`)
	all, err := sqlite.Collect(rows, err, sqlite.One[string])
	b.Must(err)
	return all
}

func TestSchemaIsPartOfApples(t *testing.T) {
	for sample, open := range map[string]func(testing.TB) *testbed.Bed{"sequoia.db": testbed.New, "el-capitan.db": testbed.Legacy} {
		t.Run(sample, func(t *testing.T) {
			b := open(t)
			ours, apples := shape(b, b.Path()), shape(b, samples.History(t, sample))
			if !slices.Contains(ours, "message.attributedBody") || !slices.Contains(ours, `message["date"]`) {
				t.Fatalf("the stand-in's shape is %q", ours)
			}
			for _, item := range ours {
				if !slices.Contains(apples, item) {
					t.Errorf("Apple's schema has no %s", item)
				}
			}
		})
	}
}

func TestClock(t *testing.T) {
	b := testbed.New(t)
	start := b.Now()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var got []string
	note := func(name string) func() {
		return func() { got = append(got, fmt.Sprint(name, " ", b.Now().Sub(start))) }
	}
	b.After(2*time.Second, note("second"))
	b.After(2*time.Second, note("third"))
	b.After(time.Second, func() { b.After(0, note("first")) })
	b.After(4*time.Second, cancel)
	b.After(5*time.Second, note("never"))

	b.Must(b.Sleep(ctx, 3*time.Second))
	note("woke")()
	note(fmt.Sprint(b.Sleep(ctx, time.Hour)))()
	if diff := cmp.Diff([]string{"first 1s", "second 2s", "third 2s", "woke 3s", "context canceled 4s"}, got); diff != "" {
		t.Errorf("events (-want +got):\n%s", diff)
	}
}

func TestLive(t *testing.T) {
	for _, c := range []struct {
		name    string
		service string
		script  mt.Script
		want    confirm.Status
		waited  time.Duration
	}{
		{"step by step", "", mt.Stepwise(), confirm.Delivered, 2500 * time.Millisecond},
		{"hung", "", mt.Hung(), confirm.Delivered, time.Second},
		{"no iMessage", "", mt.NoIMessage(), confirm.NotDelivered, 26 * time.Second},
		{"no iMessage, by SMS", "SMS", mt.NoIMessage(), confirm.Sent, 5 * time.Second},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b := testbed.Live(t)
				b.Checker.Patience = time.Minute
				b.Next(c.script)
				r, err := b.Checker.Send(t.Context(), confirm.Message{To: person, Text: "hi", Service: c.service}, b.Send)
				b.Must(err)
				// A step and a read that fall due together come in either order.
				if r.Status != c.want || r.Waited < c.waited || r.Waited > c.waited+time.Second || r.DeliveredAt.IsZero() != (c.want != confirm.Delivered) {
					t.Errorf("after %v, delivered at %v: %s", r.Waited, r.DeliveredAt, r.Summary())
				}
			})
		})
	}
}

func TestLiveOnTheRealClock(t *testing.T) {
	b := testbed.Live(t)
	ticket, err := b.Checker.Begin(t.Context(), confirm.Message{To: person, Text: "hi"})
	b.Must(errors.Join(err, b.Send(t.Context(), confirm.Message{To: person, Text: "hi"})))
	if r := b.Checker.Recheck(t.Context(), ticket); r.Status != confirm.Delivered {
		t.Error(r.Summary())
	}
}

func TestACheckerWithoutTheClockIsTold(t *testing.T) {
	b := testbed.New(t)
	b.Checker.Clock = nil
	r, err := b.Checker.Send(t.Context(), confirm.Message{To: person, Text: "hi"}, b.Send)
	if r.Status != confirm.NotSent || err == nil || !strings.Contains(err.Error(), "Clock") || !strings.Contains(err.Error(), "NewLive") {
		t.Errorf("got %s, %v", r.Status, err)
	}
	if id, err := b.Reader.Baseline(t.Context()); id != 0 || err != nil {
		t.Errorf("it wrote row %d, %v", id, err)
	}
}

func TestLiveReportsAFailedStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, err := mt.NewLive(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		m.Next(mt.Script{Steps: []mt.Step{{After: time.Second}}})
		sendErr := errors.Join(m.Send(t.Context(), confirm.Message{To: "Mum", Text: "hi"}), m.Sleep(t.Context(), time.Minute))
		if err := m.Close(); sendErr != nil || err == nil {
			t.Errorf("Send gave %v, and Close %v", sendErr, err)
		}
	})
}

func TestStepwiseWritesInTheRealOrder(t *testing.T) {
	b := testbed.New(t)
	db, start := b.DB(), chatdb.Nanoseconds(b.Now())
	b.Next(mt.Stepwise())
	b.Must(b.Send(t.Context(), confirm.Message{To: person, Text: "hi"}))
	var got []string
	for range 20 {
		var state string
		b.Must(db.QueryRow(`SELECT concat(handle_id != 0, (SELECT count(*) FROM chat_message_join), date != ?, is_sent, date_delivered != 0)
			FROM message`, start).Scan(&state))
		got = append(got, state)
		b.Must(b.Sleep(t.Context(), 100*time.Millisecond))
	}
	if diff := cmp.Diff([]string{"00000", "10000", "11000", "11100", "11110", "11111"}, slices.Compact(got)); diff != "" {
		t.Errorf("handle, chat, new date, sent, receipt (-want +got):\n%s", diff)
	}
}

func TestSendUsesTheChatThatExists(t *testing.T) {
	b := testbed.New(t)
	b.Direct(person)
	b.Chat(mt.Chat{Group: "any;+;chat1", Handles: []string{person}})
	calls := []confirm.Message{
		{To: "(202) 555-0101", Text: "one"},
		{To: "202 555 0101", Text: "two", Service: "SMS"},
		{Group: "iMessage;+;chat1", Files: []string{"a.png"}},
		{To: "Ann@Example.com", Text: "three"},
	}
	for _, m := range calls {
		b.Must(b.Send(t.Context(), m))
	}
	chats, err := b.Reader.Chats(t.Context(), 0)
	b.Must(err)
	var got []string
	for _, c := range chats {
		got = append(got, c.GUID)
	}
	want := []string{"iMessage;-;ann@example.com", "SMS;-;" + person, "any;+;chat1", "iMessage;-;" + person}
	if diff := cmp.Diff(want, got) + cmp.Diff(calls, b.Calls()); diff != "" {
		t.Errorf("chats and calls (-want +got):\n%s", diff)
	}
}

func TestReopen(t *testing.T) {
	b := testbed.Legacy(t)
	b.Must(b.Sleep(t.Context(), time.Hour))
	b.Row(mt.Row{Text: "hi"})
	again, err := mt.New(filepath.Dir(b.Path()))
	b.Must(err)
	defer again.Close()
	if id, err := again.AddRow(mt.Row{Text: "hi"}); id != 2 || err != nil || !again.Now().Equal(b.Now()) {
		t.Errorf("got row %d and %v at %v, want row 2 at %v", id, err, again.Now(), b.Now())
	}
}

func TestMisuse(t *testing.T) {
	b := testbed.New(t)
	_, noFolder := mt.New(filepath.Join(t.TempDir(), "missing"))
	_, noHandle := b.AddChat(mt.Chat{})
	for want, err := range map[string]error{
		"writable folder":    noFolder,
		"exactly one handle": noHandle,
		"no row 7":           b.UpdateRow(7, mt.Row{}),
		"phone number":       b.Send(t.Context(), confirm.Message{To: "Mum", Text: "hi"}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// A faulty is the real reader with its query or its answer spoiled.
type faulty struct {
	*reader.Reader
	query  func(*confirm.Query)
	answer func([]confirm.Row, error) ([]confirm.Row, error)
}

func (f faulty) Outgoing(ctx context.Context, q confirm.Query) ([]confirm.Row, error) {
	if f.query != nil {
		f.query(&q)
		return f.Reader.Outgoing(ctx, q)
	}
	return f.answer(f.Reader.Outgoing(ctx, q))
}

func TestHistoryFindsFaults(t *testing.T) {
	for want, f := range map[string]faulty{
		"a known row that changes": {query: func(q *confirm.Query) { q.Known = nil }},
		"the number in two countries": {answer: func(rows []confirm.Row, err error) ([]confirm.Row, error) {
			if errors.Is(err, confirm.ErrAmbiguousRecipient) {
				err = nil
			}
			return rows, err
		}},
	} {
		err := mt.TestHistory(t.Context(), t.TempDir(), func(path string) confirm.History {
			f.Reader = reader.New(path)
			return f
		})
		if err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want only %q", err, want)
		}
	}
}

func TestAnswers(t *testing.T) {
	const team, ann = "any;+;chat1", "ann@example.com"
	with := func(s mt.Script, answers ...mt.Answer) mt.Script { s.Answers = answers; return s }
	to := confirm.Message{To: person, Text: "Lunch?"}
	for _, c := range []struct {
		name   string
		m      confirm.Message
		script mt.Script
		want   string
	}{
		{"a text", to, mt.Answered("Yes"), "[] read 20s; +12025550101 by iMessage after 20s: Yes"},
		{"a tapback", to, mt.TappedBack("🔥"), "[{🔥 +12025550101}] read 20s"},
		{"in the thread, at once", to, with(mt.Offline(), mt.Answer{Text: "Yes", Inline: true}), "[]; +12025550101 by iMessage after 0s: Yes (inline)"},
		{"by the service that worked", to, with(mt.SMSFallback(), mt.Answer{After: time.Minute, Text: "Yes"}), "[]; []; +12025550101 by SMS after 1m0s: Yes"},
		{"in a group", confirm.Message{Group: team, Text: "Lunch?"}, with(mt.Offline(), mt.Answer{Text: "Yes"}, mt.Answer{From: person, Tapback: "like"}),
			"[{like +12025550101}]; ann@example.com by iMessage after 0s: Yes"},
	} {
		b := testbed.New(t)
		b.Chat(mt.Chat{Group: team, Handles: []string{ann, person}})
		start := b.Now()
		b.Next(c.script)
		b.Must(errors.Join(b.Send(t.Context(), c.m), b.Sleep(t.Context(), time.Hour)))
		page, err := b.Reader.Search(t.Context(), reader.Filter{Target: reader.Target{To: c.m.To, Group: c.m.Group}})
		b.Must(err)
		var got []string
		for _, m := range page.Messages {
			s := fmt.Sprint(m.Reactions)
			switch {
			case !m.FromMe:
				s = fmt.Sprintf("%s by %s after %v: %s", m.Sender, m.Service, m.Date.Sub(start), m.Text)
			case !m.ReadAt.IsZero():
				s += fmt.Sprint(" read ", m.ReadAt.Sub(start))
			}
			if m.ReplyTo == page.Messages[0].GUID {
				s += " (inline)"
			}
			got = append(got, s)
		}
		if got := strings.Join(got, "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestImpossibleAnswers(t *testing.T) {
	for want, m := range map[string]confirm.Message{"no row yet": {To: person, Text: "hi"}, "nobody": {Group: "any;+;chat1", Text: "hi"}} {
		b := testbed.New(t)
		b.Next(mt.Script{Answers: []mt.Answer{{Text: "Yes", Inline: m.To != ""}}})
		if err := b.Send(t.Context(), m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
