package outbox_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/handle"
)

// A world is the clock, the history and the Messages of one simulated
// schedule. Its calls run one at a time, and at each step of theirs that
// reaches the world, the dice choose which goes on.
type world struct {
	dice   *rand.Rand
	now    time.Time
	faulty bool

	rows     []*simRow // in the history, by id
	coming   []*simRow
	attempts []*attempt
	running  *call
	trace    []string
	inSender func(*call) // checks that the call may send
}

// An attempt is a call of Send that got as far as an entry, or may have.
type attempt struct {
	call    *call
	started time.Time
	sentAt  time.Time // zero unless Messages took the message
	heardAt time.Time // zero unless its caller heard that it was sent or delivered
	refused bool
	partial bool // Messages dropped one of its rows
}

type simRow struct {
	confirm.Row
	of              *attempt
	body, file      string
	final           confirm.Row // its state from settlesAt on
	settlesAt       time.Time
	retriedAt       time.Time // if not zero, when Messages delivers it after all
	heldBack, fails bool      // until settlesAt it is unsent; from then on it has an error
	savedBy         *attempt  // as the store showed when an entry was last admitted
}

func (r *simRow) showsUnder(to, group string) bool {
	m := r.of.call.message
	return m.Group != "" && group != "" || handle.Same(m.To, to, 1) // there is one group
}

// A call is a coroutine that runs one method of the outbox.
type call struct {
	id, repeats string
	message     confirm.Message
	shown       confirm.Status
	began       time.Time
	ticketAt    time.Time
	baseline    int64 // -1 if it could not be read
	misread     bool  // one of its reads has failed
	blind       bool  // it could not read its recipient's aliases
	sleepsLeft  int   // if above 0, until it is cancelled
	cancel      func()
	yield       func(struct{}) bool
	next        func() (struct{}, bool)
	stop        func()
}

const link = "https://example.com"

var (
	errKilled = errors.New("killed")
	errFault  = errors.New("injected fault")
)

func (w *world) note(format string, args ...any) {
	w.trace = append(w.trace, w.now.Format("Jan 2 15:04:05.0 ")+fmt.Sprintf(format, args...))
}

func (w *world) fault(percent int) bool { return w.faulty && w.dice.IntN(100) < percent }

func pick[T any](w *world, from ...T) T { return from[w.dice.IntN(len(from))] }

// start makes f a coroutine. Stopping it is a kill: the outbox's deferred calls
// run, but it is never inside a transaction, and they write nothing.
func (w *world) start(c *call, f func(context.Context)) *call {
	var ctx context.Context
	c.began = w.now
	ctx, c.cancel = context.WithCancel(context.Background())
	c.next, c.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer c.cancel()
		defer func() {
			if p := recover(); p != nil && p != errKilled {
				panic(p)
			}
		}()
		c.yield = yield
		f(ctx)
	})
	return c
}

func (w *world) resume(c *call) (alive bool) {
	w.running = c
	_, alive = c.next()
	return alive
}

func (w *world) step() {
	if !w.running.yield(struct{}{}) {
		panic(errKilled)
	}
}

func (w *world) pass(d time.Duration) {
	w.now = w.now.Add(d)
	slices.SortStableFunc(w.coming, func(a, b *simRow) int { return a.Date.Compare(b.Date) })
	for len(w.coming) > 0 && !w.coming[0].Date.After(w.now) {
		r := w.coming[0]
		w.coming, w.rows = w.coming[1:], append(w.rows, r)
		r.ID, r.GUID = int64(len(w.rows)), fmt.Sprint(r.of.call.id, "/", len(w.rows))
		w.note("row %s appears", r.GUID)
	}
	for _, r := range w.rows {
		if !r.retriedAt.IsZero() && !r.retriedAt.After(w.now) {
			r.final = confirm.Row{Delivered: true}
		}
		if !r.settlesAt.After(w.now) {
			r.Sent, r.Delivered, r.ErrorCode = r.final.Sent, r.final.Delivered, r.final.ErrorCode
		}
	}
}

func (w *world) Now() time.Time { return w.now }

func (w *world) Sleep(ctx context.Context, d time.Duration) error {
	until := w.now.Add(d)
	w.step()
	w.pass(max(until.Sub(w.now), 0))
	if w.running.sleepsLeft--; w.running.sleepsLeft == 0 {
		w.running.cancel()
	}
	return ctx.Err()
}

func (w *world) Baseline(context.Context) (int64, error) {
	newest := int64(len(w.rows))
	w.step()
	w.running.ticketAt, w.running.baseline = w.now, newest
	if w.fault(3) {
		w.running.baseline = -1
		return 0, errFault
	}
	return newest, nil
}

func (w *world) Outgoing(_ context.Context, q confirm.Query) (rows []confirm.Row, err error) {
	w.step()
	for _, r := range w.rows {
		row := r.Row
		row.Pieces = q.Match(r.body, []string{r.file})
		inSpan := !r.Date.Before(q.From) && !r.Date.After(q.Until)
		if r.ID > q.After && r.showsUnder(q.To.Address(), q.Group) &&
			(slices.Contains(q.Known, r.ID) || inSpan && len(row.Pieces) > 0) {
			rows = append(rows, row)
		}
	}
	w.step() // so that the rows can be stale when the check gets them
	if w.fault(10) {
		w.running.misread = true
		return nil, errFault
	}
	return rows, nil
}

// The person has an email address too, and the one group has two ids.
const email, oldGroup, newGroup = "sam@example.com", "SMS;+;chat1", "RCS;+;chat2"

func (w *world) Aliases(_ context.Context, m confirm.Message) ([]string, error) {
	w.step()
	switch w.running.blind = w.fault(20); {
	case w.running.blind:
		return nil, errFault
	case m.Group != "":
		return []string{oldGroup, newGroup}, nil
	case m.To == email:
		return []string{person}, nil
	case handle.Same(m.To, person, 1):
		return []string{email}, nil
	}
	return nil, nil
}

func (w *world) send(_ context.Context, m confirm.Message) error {
	a := &attempt{call: w.running, started: w.running.ticketAt}
	w.attempts = append(w.attempts, a)
	w.note("%s: in the sender", a.call.id)
	w.inSender(a.call)
	w.step()
	switch {
	case w.fault(25):
		a.refused = true
		return confirm.ErrNotSent
	case w.fault(10):
		return pick(w, nil, errFault) // Messages loses it
	}
	a.sentAt = w.now
	w.note("%s: Messages takes it", a.call.id)
	add := func(body, file string) {
		r := &simRow{of: a, body: body, file: file}
		r.Date = w.now.Add(pick(w, 0, 0, 0, time.Second, time.Minute))
		r.settlesAt = r.Date.Add(pick(w, 0, 0, 0, time.Second, 5*time.Minute, time.Hour, 30*time.Hour))
		r.Sent = pick(w, false, true)
		r.final = pick(w, confirm.Row{Delivered: true}, confirm.Row{Delivered: true}, confirm.Row{Sent: true}, confirm.Row{ErrorCode: 22})
		r.heldBack, r.fails = !r.Sent, r.final.ErrorCode != 0
		if r.fails && pick(w, false, true) {
			r.retriedAt = r.settlesAt.Add(pick(w, time.Minute, 10*time.Minute, time.Hour))
		}
		w.coming = append(w.coming, r)
	}
	if words, split := strings.CutSuffix(m.Text, " "+link); split {
		add(words, "")
		if a.partial = w.fault(20); !a.partial {
			add(link, "")
		}
	} else if m.Text != "" {
		add(m.Text, "")
	}
	for _, name := range m.Files {
		add("", name)
	}
	w.pass(0)
	w.step()
	return pick(w, nil, nil, errFault, context.DeadlineExceeded)
}
