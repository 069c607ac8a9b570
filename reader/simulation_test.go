package reader_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

// TestWatchingThroughFaults follows a person through seeded schedules of late joins,
// edits, restores, failed reads and restarts. The host must end up with each of that
// person's messages as it stands, and hear of nothing twice and of nobody else.
func TestWatchingThroughFaults(t *testing.T) {
	schedules := uint64(100)
	if testing.Short() || testbed.RaceDetector {
		schedules = 12
	}
	for seed := range schedules {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s := &schedule{Bed: testbed.New(t), Rand: rand.New(rand.NewPCG(seed, 1)), said: map[string]string{}, heard: map[string]string{}}
			s.run(seed%2 == 0)
			if diff := cmp.Diff(s.said, s.heard); diff != "" || t.Failed() {
				t.Errorf("(-said +heard):\n%s\n%s", diff, strings.Join(s.trace, "\n"))
			}
		})
	}
}

// A schedule is one run of the simulation.
type schedule struct {
	*testbed.Bed
	*rand.Rand
	trace       []string
	said, heard map[string]string // by GUID: the text of each message that the host should have
	restores    int
	broken      bool
}

func (s *schedule) note(format string, args ...any) {
	s.trace = append(s.trace, s.Now().Format("15:04:05.000 ")+fmt.Sprintf(format, args...))
}

func (s *schedule) upTo(d time.Duration) time.Duration { return time.Duration(1 + s.Int64N(int64(d))) }

func (s *schedule) run(asReplies bool) {
	s.Direct(person)
	s.Direct(other)
	groupOf(s.Bed, group, person, other)
	for range 3 {
		say(s.Bed, mt.Row{Text: "before", From: person}, s.Direct(person))
	}
	s.Must(s.Sleep(s.T.Context(), time.Hour))
	sent := sendTo(s.Bed, confirm.Message{To: person, Text: "hi"})
	o := reader.WatchOptions{Clock: s, Interval: 5 * time.Second}
	if !asReplies {
		o.After, o.Target.To, o.Changes = markOf(s.Bed).After, person, true
	}

	const busy, calm = 6 * time.Minute, 6 * time.Minute
	for i := range 14 {
		s.After(s.upTo(busy), func() { s.write(fmt.Sprint("#", i), asReplies) })
	}
	for range s.IntN(3) {
		s.After(s.upTo(busy), s.restore)
	}
	// The host reads through a link, which a failure takes away.
	link := s.Path() + ".link"
	if runtime.GOOS == "windows" {
		link = s.Path()
	} else {
		s.Must(os.Symlink(s.Path(), link))
		for range s.IntN(3) {
			s.After(s.upTo(busy), func() { s.breakLink(link) })
		}
	}

	for end := s.Now().Add(busy + calm); s.Now().Before(end); {
		o.Once = s.IntN(4) == 0
		s.host(link, &o, s.upTo(3*time.Minute), 1+s.IntN(6), sent, asReplies)
		s.Must(s.Sleep(s.T.Context(), s.upTo(time.Minute)))
	}
	o.Once = true
	s.host(link, &o, time.Hour, -1, sent, asReplies)
}

// host is one life of the host, which ends after a while or some events.
func (s *schedule) host(path string, o *reader.WatchOptions, life time.Duration, events int, sent confirm.Ticket, asReplies bool) {
	r := reader.New(path)
	defer r.Close()
	ctx, stop := context.WithCancel(s.T.Context())
	defer stop()
	s.After(life, stop)
	var all iter.Seq2[reader.Event, error]
	if all = r.Replies(ctx, sent, *o); !asReplies {
		all = r.Watch(ctx, *o)
	}
	s.note("the host starts")
	for e, err := range all {
		o.After = e.Mark
		if err == nil {
			s.hear(e)
		} else if !errors.Is(err, reader.ErrNoStore) && ctx.Err() == nil {
			s.T.Error(err)
		}
		if events--; events == 0 {
			return
		}
	}
}

func (s *schedule) hear(e reader.Event) {
	s.note("heard %q, changed: %t", e.Message.Text, e.Changed)
	before, known := s.heard[e.Message.GUID]
	if e.Changed != known || known && before == e.Message.Text {
		s.T.Errorf("%q came, with Changed %t, after %q", e.Message.Text, e.Changed, before)
	}
	s.heard[e.Message.GUID] = e.Message.Text
}

// write adds a message, whose join may be late, and which may be edited and unsent.
func (s *schedule) write(text string, asReplies bool) {
	row, chat, wanted := mt.Row{Text: text, From: person}, s.Direct(person), true
	switch s.IntN(6) {
	case 0:
		chat, wanted = groupOf(s.Bed, group, person, other), false
	case 1:
		row.From, chat, wanted = other, s.Direct(other), false
	case 2:
		row.From, wanted = "", !asReplies
	}
	var guid string
	db := s.DB()
	defer db.Close()
	s.Must(db.QueryRow("SELECT guid FROM message WHERE ROWID = ?", s.Row(row)).Scan(&guid))
	after := func(d time.Duration, what, text string, do func(mt.RowID) error) {
		s.After(d, func() {
			s.note("%s: %s", row.Text, what)
			db := s.DB()
			defer db.Close()
			var id mt.RowID
			s.Must(db.QueryRow("SELECT ROWID FROM message WHERE guid = ?", guid).Scan(&id))
			if s.Must(do(id)); wanted {
				s.said[guid] = text
			}
		})
	}
	s.note("%s: stored, wanted: %t", text, wanted)
	joined := s.upTo([]time.Duration{1, time.Second, 15 * time.Second, 3 * time.Minute}[s.IntN(4)])
	after(joined, "joined", text, func(id mt.RowID) error { return s.Join(id, chat) })
	if s.IntN(3) == 0 {
		after(joined+s.upTo(time.Minute), "edited", text+" edited", func(id mt.RowID) error { return s.Edit(id, text+" edited") })
	}
	if s.IntN(5) == 0 {
		after(joined+time.Minute+s.upTo(time.Minute), "unsent", "", s.Unsend)
	}
}

// restore gives every row a new id, and none the one that it had.
func (s *schedule) restore() {
	s.restores++
	how := []string{"id + 1000", "5001 - id", "id + 1"}[s.IntN(3)]
	if s.restores > 1 {
		how = []string{"id + 3000", "id * 2 + 10000"}[s.IntN(2)]
	}
	s.note("a restore: %s", how)
	renumber(s.Bed, how)
}

func (s *schedule) breakLink(link string) {
	if s.broken {
		return
	}
	s.note("the history goes")
	s.broken = true
	s.Must(os.Remove(link))
	s.After(s.upTo(30*time.Second), func() {
		s.broken = false
		s.Must(os.Symlink(s.Path(), link))
	})
}
