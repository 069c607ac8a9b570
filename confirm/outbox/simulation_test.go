package outbox_test

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"modernc.org/sqlite"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/receipt"
)

// TestSimulation runs the real outbox, check and store through seeded schedules
// of overlapping calls, kills, cancellations, failed reads, failed commits,
// retries in other spellings, and rows that are late, split, dropped, stuck or
// retried. It is the order of the commits
// that matters here, and no process really dies. So the database is in memory,
// except in one shard, whose file is moved away now and then.
//
// SENDPROOF_SCHEDULES sets how many schedules run.
func TestSimulation(t *testing.T) {
	const shards = 4
	schedules, err := strconv.ParseUint(cmp.Or(os.Getenv("SENDPROOF_SCHEDULES"), "400"), 10, 64)
	if err != nil {
		t.Fatal("SENDPROOF_SCHEDULES:", err)
	}
	if testing.Short() || testbed.RaceDetector { // a schedule has no parallel steps
		schedules = min(schedules, 100)
	}
	for shard := range uint64(shards) {
		t.Run(fmt.Sprint(shard), func(t *testing.T) {
			t.Parallel()
			s := newSimulation(t, shard == 0 && runtime.GOOS != "windows") // which moves no open file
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
	path  string // of the store, unless it is in memory
	story
}

// A story is what has happened in one schedule.
type story struct {
	calls      []*call // of Send
	lostCommit bool
	fileAway   bool
	reported   map[string]confirm.Status
	delivered  map[string]bool
	forgotten  map[string]bool

	follower   *call
	lastChange int64
	told       map[string]int64 // by ID: the last change that Follow has yielded
}

func newSimulation(t *testing.T, onDisk bool) *simulation {
	s := &simulation{t: t}
	if onDisk {
		s.path = filepath.Join(t.TempDir(), "store.db")
	}
	db, err := sql.Open("sqlite", cmp.Or(s.path, ":memory:")+"?_pragma=foreign_keys(1)&_pragma=journal_mode(WAL)")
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
	s.seed, s.inSender = seed, s.atAdmission
	s.story = story{
		reported:  map[string]confirm.Status{},
		delivered: map[string]bool{}, forgotten: map[string]bool{}, told: map[string]int64{},
	}
	messages := pick(&s.world, topics...)
	stepsBetweenCalls := pick(&s.world, 6, 6, 100) // on average; time passes only when no call is live
	s.must(s.store.PutChat(s.t.Context(), chat))

	s.faulty = true
	var live []*call
	for left := 2 + s.dice.IntN(5); left > 0 || len(live) > 0; {
		if left > 0 && (len(live) == 0 || s.dice.IntN(stepsBetweenCalls) == 0) {
			if len(live) == 0 {
				s.pass(pick(&s.world, 0, 0, 2*time.Second, 2*time.Minute, 11*time.Minute, 11*time.Minute, 2*time.Hour, 25*time.Hour))
			}
			live, left = append(live, s.nextCall(messages)), left-1
		}
		i := s.dice.IntN(len(live))
		s.disturb(live[i])
		if !s.resume(live[i]) {
			live = slices.Delete(live, i, i+1)
		}
	}
	s.faulty = false
	s.moveFile(false)
	s.pass(pick(&s.world, 2*day, 8*day))
	s.checkNothingWentTwice()
	s.checkAllResolve()
	s.checkFollowMissedNothing()
	s.must(s.store.DeleteChat(s.t.Context(), chat))
}

// disturb is what may befall a call, or the store, before a step.
func (s *simulation) disturb(c *call) {
	if s.fault(2) {
		s.note("%s: killed", c.id)
		c.stop()
	} else if s.fault(2) {
		s.note("%s: cancelled", c.id)
		c.cancel()
	}
	s.moveFile(s.fault(3) && s.path != "")
}

func (s *simulation) moveFile(away bool) {
	if away == s.fileAway {
		return
	}
	from, to := s.path, s.path+".away"
	if s.fileAway = away; !away {
		from, to = to, from
	}
	s.note("the store's file is away: %t", away)
	s.lostCommit = true
	s.must(os.Rename(from, to))
}

// Each schedule sends the messages of one topic, which are apt to be confused.
var topics = [][]confirm.Message{
	{hi, hi, {To: "202-555-0101", Text: "hi"}, {To: "+14155550101", Text: "hi"}, {To: email, Text: "hi"}},
	{hi, {To: person, Text: "Hi!"}, {To: person, Text: "h\u200Bi"}, {To: email, Text: "HI"}},
	{hi, {To: person, Text: "hi", Files: []string{"a.png"}}, {To: person, Files: []string{"a.png"}}},
	{{To: person, Text: "see " + link}, {To: person, Text: "look " + link}, {To: person, Text: link}, {To: person, Text: "see"}},
	{{Group: oldGroup, Text: "hi"}, {Group: newGroup, Text: "hi"}},
}

// nextCall begins a recheck, a Follow, a Forget, a retry, or a send under a new ID.
func (s *simulation) nextCall(messages []confirm.Message) *call {
	c := &call{id: fmt.Sprint("id", len(s.calls)), message: pick(&s.world, messages...)}
	if len(s.calls) > 0 {
		switch earlier := pick(&s.world, s.calls...); s.dice.IntN(12) {
		case 0, 1:
			return s.recheckCall(earlier.id, func(outbox.Entry, error) {})
		case 2:
			return s.followCall(3)
		case 3:
			return s.forgetCall()
		case 4, 5, 6:
			c.id, c.message = earlier.id, earlier.message
		case 7, 8:
			c.repeats, c.shown = earlier.id, pick(&s.world, "", s.reported[earlier.id])
		}
	}
	s.calls = append(s.calls, c)
	return s.start(c, func(ctx context.Context) {
		r := request(c.id, c.message)
		r.Repeats, r.Shown = c.repeats, c.shown
		if s.fault(3) {
			r.Effect = func(tx *sql.Tx) error {
				_, err := tx.Exec("INSERT OR REPLACE INTO sendproof_chats VALUES (?)", chat)
				return err
			}
		}
		m := c.message
		s.note("%s: Send(%q, %q, %q), repeats %q, shown %q", c.id, m.To+m.Group, m.Text, m.Files, c.repeats, c.shown)
		e, err := s.box.Send(ctx, r)
		s.checkAnswer(e, err)
		s.checkSend(ctx, c, e, err)
	})
}

// followCall is the host's one Follow, which ends any earlier one.
func (s *simulation) followCall(rounds int) *call {
	if s.follower != nil {
		s.follower.cancel()
	}
	s.follower = s.start(&call{id: "follow", sleepsLeft: rounds}, func(ctx context.Context) {
		s.note("Follow(%d)", s.lastChange)
		for e, err := range s.box.Follow(ctx, s.lastChange) {
			if s.checkAnswer(e, err); err != nil {
				if e.Change < s.lastChange {
					s.fail("an error has change %d after %d", e.Change, s.lastChange)
				}
				s.lastChange = e.Change
				continue
			}
			if e.Change <= s.lastChange {
				s.fail("%s: change %d came after %d", e.ID, e.Change, s.lastChange)
			}
			s.lastChange, s.told[e.ID] = e.Change, e.Change
		}
	})
	return s.follower
}

func (s *simulation) forgetCall() *call {
	return s.start(&call{id: "forget"}, func(ctx context.Context) {
		n, err := s.box.Forget(ctx, wholeChat)
		s.note("Forget: %d, error: %t", n, err != nil)
		if n > 0 {
			for _, e := range s.stored() {
				s.forgotten[e.ID] = e.To+e.Group == ""
			}
		}
	})
}

// stored returns the entries, newest first.
func (s *simulation) stored() (entries []outbox.Entry) {
	for e, err := range s.box.List(context.Background(), wholeChat) {
		s.must(err)
		entries = append(entries, e)
	}
	return entries
}

func (s *simulation) recheckCall(id string, then func(outbox.Entry, error)) *call {
	return s.start(&call{id: id}, func(ctx context.Context) {
		s.note("%s: Recheck", id)
		e, err := s.box.Recheck(ctx, chat, id)
		s.checkAnswer(e, err)
		then(e, err)
	})
}
