package outbox_test

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/testing/child"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
	"github.com/sendproof/sendproof/receipt"
)

func TestMain(m *testing.M) { child.Main(m, child.Roles{"sender": sender}) }

// sender sends hi under the ID args[1], with the history and the store in the
// folder args[0]. It pauses at the step args[2], and prints what it got.
func sender(args []string) error {
	ctx, dir := context.Background(), args[0]
	step := func(name string) {
		if name == args[2] {
			child.Pause("paused")
		}
	}
	messages, err := mt.New(dir)
	if err != nil {
		return err
	}
	store, err := receipt.Open(ctx, filepath.Join(dir, "store.db"))
	if err != nil {
		return err
	}
	reads := 0
	checker := &confirm.Checker{Clock: messages, History: afterRead{reader.New(messages.Path()), func() {
		reads++
		step(fmt.Sprint("after read ", reads))
	}}}
	box, err := outbox.New(ctx, store, checker, func(ctx context.Context, m confirm.Message) error {
		step("in the sender, before the row")
		defer step("in the sender, after the row")
		return messages.Send(ctx, m)
	}, outbox.Options{})
	if err != nil {
		return err
	}
	var effectRan atomic.Bool
	r := request(args[1], hi)
	r.Effect = func(*sql.Tx) error {
		step("before the commit")
		effectRan.Store(true)
		return nil
	}
	step("before the call")
	// The first look at the context after the effect's commit precedes the sender.
	fmt.Println(describe(box.Send(testbed.EndsWhen(ctx, func() bool {
		if effectRan.Load() && store.DB().Stats().InUse == 0 {
			step("after the commit")
		}
		return false
	}), r)))
	return nil
}

type afterRead struct {
	confirm.History
	then func()
}

func (h afterRead) Outgoing(ctx context.Context, q confirm.Query) ([]confirm.Row, error) {
	defer h.then()
	return h.History.Outgoing(ctx, q)
}

func (h *host) startSender(id, pauseAt string) *child.Process {
	p := child.Start(h.T, "sender", filepath.Dir(h.Path()), id, pauseAt)
	p.Await("paused")
	return p
}

func (h *host) expectRows(want int64) {
	h.T.Helper()
	if got, err := h.Reader.Baseline(h.T.Context()); got != want || err != nil {
		h.T.Errorf("the history has %d messages, want %d (%v)", got, want, err)
	}
}

func TestKilledAndRetried(t *testing.T) {
	for _, c := range []struct {
		step, want string
		rows       int64
	}{
		{"before the commit", "delivered", 1},
		{"after the commit", "unconfirmed no_matching_row replayed", 0},
		{"in the sender, before the row", "unconfirmed no_matching_row replayed", 0},
		{"in the sender, after the row", "delivered replayed", 1},
		{"after read 1", "delivered replayed", 1},
		{"after read 3", "delivered replayed", 1}, // the last: only the storing is left
	} {
		t.Run(c.step, func(t *testing.T) {
			h := newHost(t)
			h.startSender("a", c.step).Kill()
			h.send("a", c.want)
			h.send("b", "repeats a "+strings.TrimSuffix(c.want, " replayed"))
			h.expectRows(c.rows)
		})
	}
}

func TestRacers(t *testing.T) {
	for _, c := range []struct {
		name   string
		id     func(racer int) string
		losers string
	}{
		{"one ID", func(int) string { return "a" }, "replayed"},
		{"an ID each", func(racer int) string { return fmt.Sprint(racer) }, "repeats"},
	} {
		t.Run(c.name, func(t *testing.T) {
			const goroutines, processes = 16, 4
			h := newHost(t)
			h.Checker.History = h.Reader
			var children []*child.Process
			for i := range processes {
				children = append(children, h.startSender(c.id(goroutines+i), "before the call"))
			}
			got := make([]string, goroutines)
			var wg sync.WaitGroup
			for _, p := range children {
				p.Resume()
			}
			for i := range goroutines {
				wg.Go(func() { got[i] = describe(h.box.Send(t.Context(), request(c.id(i), hi))) })
			}
			wg.Wait()
			for _, p := range children {
				got = append(got, p.Wait()...)
			}

			h.expectRows(1)
			winners := slices.DeleteFunc(slices.Clone(got), func(s string) bool { return strings.Contains(s, c.losers) })
			if len(got) != goroutines+processes || !slices.Equal(winners, []string{"delivered"}) {
				t.Errorf("the racers got %q", got)
			}
		})
	}
}

// gate is a clock whose sleepers wait for each other.
type gate struct {
	*mt.Messages
	asleep sync.WaitGroup
}

func (g *gate) Sleep(ctx context.Context, d time.Duration) error {
	g.asleep.Done()
	g.asleep.Wait()
	return g.Messages.Sleep(ctx, d)
}

func TestSendsDoNotWaitForEachOthersWindows(t *testing.T) {
	const people = 4
	h := newHost(t)
	h.use(h.hostStore(""), outbox.Options{}) // with one connection
	clock := &gate{Messages: h.Messages}
	clock.asleep.Add(people)
	*h.Checker = confirm.Checker{History: h.Reader, Clock: clock, Window: time.Minute, Interval: time.Minute}
	var wg sync.WaitGroup
	for i := range people {
		wg.Go(func() {
			h.do(request(fmt.Sprint(i), confirm.Message{To: fmt.Sprint("+1202555010", i), Text: "hi"}), "delivered")
		})
	}
	wg.Wait()
}

func TestManySendsAtOnce(t *testing.T) {
	sends := 2000
	if testing.Short() || testbed.RaceDetector {
		sends = 200
	}
	h := newHost(t)
	history := make(chan struct{}) // holds every check back until all have their entries
	var entered sync.WaitGroup
	entered.Add(sends)
	go func() { entered.Wait(); close(history) }()
	box, err := outbox.New(t.Context(), h.store, &confirm.Checker{History: emptyHistory{}, Clock: h, Window: 1},
		func(context.Context, confirm.Message) error { entered.Done(); <-history; return nil }, outbox.Options{})
	h.Must(err)

	var wg sync.WaitGroup
	for i := range sends {
		wg.Go(func() {
			r := say(fmt.Sprint(i))
			r.Effect = func(*sql.Tx) error { // it reads beside its transaction, while all the others wait
				if open := h.store.DB().Stats().OpenConnections; open > 8 {
					t.Errorf("%d connections are open", open)
				}
				return h.store.DB().QueryRow("SELECT count(*) FROM sendproof_chats").Scan(new(int))
			}
			if _, err := box.Send(t.Context(), r); err != nil {
				t.Error(err)
				entered.Done()
			}
			e, err := box.Recheck(t.Context(), chat, r.ID)
			h.expect(e, err, "unconfirmed no_matching_row")
		})
	}
	wg.Wait()
}

type emptyHistory struct{}

func (emptyHistory) Baseline(context.Context) (int64, error) { return 0, nil }

func (emptyHistory) Outgoing(context.Context, confirm.Query) ([]confirm.Row, error) { return nil, nil }
