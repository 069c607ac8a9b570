package outbox_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"modernc.org/sqlite"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/receipt"
)

// TestSimulation runs the real outbox, check and store through seeded schedules
// of overlapping calls, kills, cancellations, failed reads, failed commits and
// late rows. The database is in memory, because it is the order of the commits
// that matters here, and no process really dies.
func TestSimulation(t *testing.T) {
	const shards = 4
	schedules := uint64(10_000)
	if testing.Short() || testbed.RaceDetector { // a schedule has no parallel steps
		schedules = 200
	}
	for shard := range uint64(shards) {
		t.Run(fmt.Sprint(shard), func(t *testing.T) {
			t.Parallel()
			s := newSimulation(t)
			for seed := shard; seed < schedules && !t.Failed(); seed += shards {
				s.run(seed)
			}
		})
	}
}

type simulation struct {
	world
	t     *testing.T
	seed  uint64
	store *receipt.Store
	box   *outbox.Outbox

	calls      []*call // of Send
	lostCommit bool
	answered   map[string]time.Time // when an ID was first not unconfirmed, and may be out
	delivered  map[string]bool
}

func newSimulation(t *testing.T) *simulation {
	s := &simulation{t: t}
	db, err := sql.Open("sqlite", ":memory:?_pragma=foreign_keys(1)")
	s.must(err)
	t.Cleanup(func() { db.Close() })
	db.SetMaxOpenConns(1)
	onCommit(t, db, func() (fail bool) {
		if fail = s.fault(5); fail {
			s.lostCommit = true
			s.note("a commit fails")
		}
		return fail
	})
	s.store, err = receipt.New(t.Context(), db, receipt.Options{})
	s.must(err)
	checker := &confirm.Checker{History: s, Clock: s, Window: time.Second, Interval: time.Second}
	s.box, err = outbox.New(t.Context(), s.store, checker, s.send, outbox.Options{})
	s.must(err)
	return s
}

// onCommit calls hook before each commit on a pool of one connection.
func onCommit(t testing.TB, db *sql.DB, hook func() (fail bool)) {
	conn, err := db.Conn(t.Context())
	if err == nil {
		defer conn.Close()
		err = conn.Raw(func(driver any) error {
			driver.(sqlite.HookRegisterer).RegisterCommitHook(func() int32 {
				if hook() {
					return 1
				}
				return 0
			})
			return nil
		})
	}
	if err != nil {
		t.Fatal(err)
	}
}

func (s *simulation) must(err error) {
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *simulation) fail(format string, args ...any) {
	s.t.Errorf("seed %d: %s\n%s", s.seed, fmt.Sprintf(format, args...), strings.Join(s.trace, "\n"))
}

func (s *simulation) run(seed uint64) {
	s.world = world{dice: rand.New(rand.NewPCG(seed, 0)), now: time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)}
	s.seed, s.calls, s.lostCommit, s.answered, s.delivered = seed, nil, false, map[string]time.Time{}, map[string]bool{}
	s.must(s.store.PutChat(s.t.Context(), chat))

	s.faulty = true
	var live []*call
	for left := 2 + s.dice.IntN(4); left > 0 || len(live) > 0; {
		if left > 0 && (len(live) == 0 || s.dice.IntN(6) == 0) {
			if len(live) == 0 {
				s.pass(pick(&s.world, 0, 0, 2*time.Second, 2*time.Minute, 11*time.Minute, 25*time.Hour))
			}
			live, left = append(live, s.nextCall()), left-1
		}
		i := s.dice.IntN(len(live))
		switch c := live[i]; {
		case s.fault(2):
			s.note("%s: killed", c.id)
			c.stop()
		case s.fault(2):
			s.note("%s: cancelled", c.id)
			c.cancel()
		}
		if !s.resume(live[i]) {
			live = slices.Delete(live, i, i+1)
		}
	}
	s.faulty = false
	s.pass(2 * time.Hour)
	s.checkNothingWentTwice()
	s.checkAllResolve()
	s.must(s.store.DeleteChat(s.t.Context(), chat))
}

// nextCall begins a recheck, a retry, or a send under a new ID.
func (s *simulation) nextCall() *call {
	c := &call{id: fmt.Sprint("id", len(s.calls)), message: pick(&s.world,
		hi, hi, confirm.Message{To: "202-555-0101", Text: "hi"}, confirm.Message{To: "+14155550101", Text: "hi"},
		confirm.Message{To: person, Text: "hi", Files: []string{"a.png"}}, confirm.Message{To: person, Files: []string{"a.png"}})}
	if len(s.calls) > 0 {
		switch earlier := pick(&s.world, s.calls...); s.dice.IntN(5) {
		case 0:
			return s.recheckCall(earlier.id, func(outbox.Entry, error) {})
		case 1, 2:
			c.id, c.message = earlier.id, earlier.message
		case 3:
			c.repeats, c.message = earlier.id, earlier.message
		}
	}
	s.calls = append(s.calls, c)
	return s.start(c, func(ctx context.Context) {
		r := request(c.id, c.message)
		r.Repeats = c.repeats
		s.note("%s: Send(%q, %q, %q), repeats %q", c.id, c.message.To, c.message.Text, c.message.Files, c.repeats)
		e, err := s.box.Send(ctx, r)
		s.checkAnswer(e, err)
		s.checkSend(c, e, err)
	})
}

func (s *simulation) recheckCall(id string, then func(outbox.Entry, error)) *call {
	return s.start(&call{id: id}, func(ctx context.Context) {
		s.note("%s: Recheck", id)
		e, err := s.box.Recheck(ctx, chat, id)
		s.checkAnswer(e, err)
		then(e, err)
	})
}

func (s *simulation) tookMessage(match func(*attempt) bool) bool {
	return slices.ContainsFunc(s.attempts, func(a *attempt) bool { return !a.sentAt.IsZero() && match(a) })
}

func (s *simulation) checkSend(c *call, e outbox.Entry, err error) {
	if err != nil && s.tookMessage(func(a *attempt) bool { return a.call == c }) {
		s.fail("%s: an error after the message went out", c.id)
	}
	if e.Replayed && e.Result.SafeToRetry() {
		s.fail("%s: an entry that sent nothing was not tried again", c.id)
	}
	if repeat, ok := errors.AsType[*outbox.RepeatError](err); ok {
		s.checkAnswer(repeat.Earlier, nil)
		if repeat.Earlier.Result.SafeToRetry() {
			s.fail("%s: refused for an entry that sent nothing", c.id)
		}
	}
}

// checkAnswer holds what any call returns against the truth.
func (s *simulation) checkAnswer(e outbox.Entry, err error) {
	r := e.Result
	s.note("%s: %s %s %s, replayed: %t, error: %t", e.ID, r.Status, r.Reason, r.GUID, e.Replayed, err != nil)
	switch {
	case r.Status == "":
		return
	case r.SafeToRetry():
		if s.tookMessage(func(a *attempt) bool { return a.call.id == e.ID }) {
			s.fail("%s: safe to retry, but it went out", e.ID)
		}
		return
	case r.Status != confirm.Unconfirmed && s.answered[e.ID].IsZero():
		s.answered[e.ID] = s.now
	}
	if r.Status.Outcome() == confirm.Succeeded {
		i := slices.IndexFunc(s.rows, func(row *simRow) bool { return row.GUID == r.GUID })
		// The accepted limit: a repeat can be confirmed by the late row of what it repeats.
		if owner := s.rows[i].of; owner.call.id != e.ID && !s.repeatedAfter(owner, e.ID) {
			s.fail("%s: a success by the row of %s", e.ID, owner.call.id)
		}
	}
	if r.Status == confirm.Delivered && s.tookMessage(func(a *attempt) bool { return a.call.id == e.ID }) {
		s.delivered[e.ID] = true
	} else if s.delivered[e.ID] && !s.lostCommit {
		s.fail("%s: a stale check undid its delivery", e.ID)
	}
}

func (s *simulation) lastAttempt(id string) *attempt {
	for _, a := range slices.Backward(s.attempts) {
		if a.call.id == id {
			return a
		}
	}
	return nil
}

// repeatedAfter reports whether the person asked for a repeat that led to id's
// attempt coming after a.
func (s *simulation) repeatedAfter(a *attempt, id string) bool {
	from, to := slices.Index(s.attempts, a), slices.Index(s.attempts, s.lastAttempt(id))
	return from < to && slices.ContainsFunc(s.attempts[from+1:to+1], func(b *attempt) bool { return b.call.repeats != "" })
}

func shareAPart(a, b *attempt) bool {
	m, n := a.call.message, b.call.message
	return handle.Same(m.To, n.To, 1) && (m.Text != "" && m.Text == n.Text || len(m.Files) > 0 && len(n.Files) > 0)
}

func (s *simulation) checkNothingWentTwice() {
	for i, a := range s.attempts {
		for _, b := range s.attempts[i+1:] {
			if a.sentAt.IsZero() || b.sentAt.IsZero() || !shareAPart(a, b) {
				continue
			}
			answered := s.answered[a.call.id]
			isNew := b.sentAt.Sub(a.started) >= 24*time.Hour || !answered.IsZero() && b.sentAt.Sub(answered) >= 10*time.Minute
			if a.call.id == b.call.id || !isNew && !s.repeatedAfter(a, b.call.id) {
				s.fail("%s and %s both went out", a.call.id, b.call.id)
			}
		}
	}
}

func (s *simulation) checkAllResolve() {
	for _, a := range s.attempts {
		contested := slices.ContainsFunc(s.attempts, func(b *attempt) bool {
			return b.call.id != a.call.id && shareAPart(a, b) && b.started.Sub(a.started).Abs() <= 10*time.Minute && (!b.refused || s.lostCommit)
		})
		if a != s.lastAttempt(a.call.id) || a.sentAt.IsZero() || contested {
			continue
		}
		want := confirm.Delivered
		for _, r := range s.rows {
			if r.of == a && r.ErrorCode != 0 {
				want = confirm.NotDelivered
			} else if r.of == a && !r.Delivered && want == confirm.Delivered {
				want = confirm.Sent
			}
		}
		c := s.recheckCall(a.call.id, func(e outbox.Entry, err error) {
			if e.Result.Status != want || err != nil {
				s.fail("%s: never resolved to %s: %v", e.ID, want, err)
			}
		})
		for s.resume(c) {
		}
	}
}
