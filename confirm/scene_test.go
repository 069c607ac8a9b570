package confirm_test

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

const (
	person = "+12025550101"
	ms     = time.Millisecond
)

var (
	hi = confirm.Message{To: person, Text: "hi"}

	unsent    = mt.State{}
	sent      = mt.State{Sent: true}
	delivered = mt.State{Sent: true, Delivered: true}
	read      = mt.State{Sent: true, Delivered: true, Read: true}
	failed    = mt.State{ErrorCode: 22}
	smsSent   = mt.State{Service: "SMS", Sent: true}
)

// A verdict is the comparable core of a Result.
type verdict struct {
	Status               confirm.Status
	Reason               confirm.Reason
	Service              string
	ErrorCode            int
	AfterError, TimedOut bool
	Parts                []confirm.Part
	Checks               int
	Waited               time.Duration
}

var (
	isDelivered    = verdict{Status: confirm.Delivered, Service: "iMessage"}
	isSent         = verdict{Status: confirm.Sent, Service: "iMessage"}
	isNotDelivered = verdict{Status: confirm.NotDelivered, Service: "iMessage", ErrorCode: 22}
	isNotYetSent   = verdict{Status: confirm.Unconfirmed, Reason: confirm.NotYetSent, Service: "iMessage"}
	isSMSFallback  = verdict{Status: confirm.Sent, Service: "SMS", AfterError: true}
	noRow          = because(confirm.NoMatchingRow)
	ambiguous      = because(confirm.Ambiguous)
)

func because(r confirm.Reason) verdict { return verdict{Status: confirm.Unconfirmed, Reason: r} }

// after gives v the counts of a check that took n reads, half a second apart.
func (v verdict) after(n int) verdict {
	v.Checks, v.Waited = n, time.Duration(n-1)*500*ms
	return v
}

func (v verdict) early() verdict       { return v.after(3) }
func (v verdict) wholeWindow() verdict { return v.after(11) }

func (v verdict) with(parts ...confirm.Part) verdict {
	v.Parts = parts
	return v
}

func expect(t testing.TB, r confirm.Result, want verdict) {
	t.Helper()
	got := verdict{r.Status, r.Reason, r.Service, r.ErrorCode, r.AfterError, r.TimedOut, r.Parts, r.Checks, r.Waited}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("verdict (-want +got):\n%s\nsender: %v\nhistory: %v", diff, r.SendErr, r.HistoryErr)
	}
	if (r.GUID == "") != (r.Service == "") {
		t.Errorf("GUID %q and service %q do not come from one row", r.GUID, r.Service)
	}
}

// A stage is a history with a chat with person.
type stage struct {
	*testbed.Bed
	chat mt.ChatID
}

func newStage(b *testbed.Bed) stage { return stage{b, b.Direct(person)} }

// say adds an outgoing row to the person's chat.
func (s stage) say(text string, state mt.State) mt.RowID {
	return s.Row(mt.Row{Text: text, State: state}, s.chat)
}

func (s stage) set(id mt.RowID, text string, state mt.State) {
	s.Must(s.UpdateRow(id, mt.Row{Text: text, State: state}))
}

func (s stage) smsChat() mt.ChatID { return s.Chat(mt.Chat{Handles: []string{person}, Service: "SMS"}) }

func (s stage) wait(d time.Duration) { s.Must(s.Sleep(s.T.Context(), d)) }

// send checks a message whose sender, which must run once, is f.
func (s stage) send(m confirm.Message, f func() error) confirm.Result {
	s.T.Helper()
	calls := 0
	r, err := s.Checker.Send(s.T.Context(), m, func(context.Context, confirm.Message) error {
		calls++
		return f()
	})
	if calls != 1 || err != nil {
		s.T.Fatalf("the sender ran %d times, and Send returned %v", calls, err)
	}
	return r
}

// play checks a message that the stand-in sends by a script.
func (s stage) play(m confirm.Message, script mt.Script) confirm.Result {
	s.T.Helper()
	s.Next(script)
	return s.send(m, func() error { return s.Send(s.T.Context(), m) })
}

// recheck takes the ticket through JSON first, as another process would.
func (s stage) recheck(r confirm.Result) confirm.Result {
	s.T.Helper()
	data, err := json.Marshal(r.Ticket)
	s.Must(err)
	var ticket confirm.Ticket
	s.Must(json.Unmarshal(data, &ticket))
	return s.Checker.Recheck(s.T.Context(), ticket)
}

// A scene is one send and its right answer, in every schema.
type scene struct {
	name        string
	message     confirm.Message // default: hi
	before      func(stage)
	during      func(stage) // in the sender; if nil, the stand-in plays script
	script      mt.Script
	want        verdict
	currentOnly bool // the legacy schema cannot hold it
}

func run(t *testing.T, scenes []scene) {
	t.Parallel()
	for _, sc := range scenes {
		if sc.message.To == "" && sc.message.Group == "" {
			sc.message = hi
		}
		t.Run(sc.name, func(t *testing.T) {
			testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
				if sc.currentOnly && b.Legacy {
					t.Skip("not in this schema")
				}
				s := newStage(b)
				if sc.before != nil {
					sc.before(s)
				}
				if sc.during == nil {
					expect(t, s.play(sc.message, sc.script), sc.want)
					return
				}
				expect(t, s.send(sc.message, func() error { sc.during(s); return nil }), sc.want)
			})
		})
	}
}

func steps(steps ...mt.Step) mt.Script { return mt.Script{Steps: steps} }

// A meddler is a History that calls a hook before each read. A hook's error
// fails that read.
type meddler struct {
	confirm.History
	onBaseline func() error
	onRead     func(n int) error // n counts from 1
	reads      int
}

func (m *meddler) Baseline(ctx context.Context) (int64, error) {
	if m.onBaseline != nil {
		if err := m.onBaseline(); err != nil {
			return 0, err
		}
	}
	return m.History.Baseline(context.WithoutCancel(ctx))
}

func (m *meddler) Outgoing(ctx context.Context, q confirm.Query) ([]confirm.Row, error) {
	m.reads++
	if m.onRead != nil {
		if err := m.onRead(m.reads); err != nil {
			return nil, err
		}
	}
	return m.History.Outgoing(context.WithoutCancel(ctx), q)
}

func (s stage) meddle() *meddler {
	m := &meddler{History: s.Reader}
	s.Checker.History = m
	return m
}

// crowd adds so many rows that the reader goes by date.
func (s stage) crowd() {
	s.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100)
		INSERT INTO message (guid) SELECT hex(randomblob(16)) FROM n`)
}
