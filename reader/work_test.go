package reader

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/sqlite"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

// These tests are of work that is saved, which no answer shows.

var always = []chatdb.Span{chatdb.Always}

// A workbench is a history with one chat of 1,000 messages, whose dates are their ids.
type workbench struct {
	*testing.T
	messages *mt.Messages
	lane     *lane
}

func newWorkbench(t *testing.T) workbench {
	messages, err := mt.New(t.TempDir())
	w := workbench{T: t, messages: messages}
	w.must(err)
	w.lane = newLane(messages.Path())
	db, err := sqlite.Open(messages.Path(), "")
	w.must(err)
	t.Cleanup(func() { w.must(db.Close()); w.must(w.lane.close()); w.must(messages.Close()) })
	_, err = messages.AddChat(mt.Chat{Handles: []string{"sam@example.com"}})
	w.must(err)
	_, err = db.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
		INSERT INTO message (guid, date, text) SELECT i, i, 'hay' FROM n;
		INSERT INTO chat_message_join SELECT 1, ROWID, date FROM message`)
	w.must(err)
	return w
}

func (w workbench) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w workbench) inSnapshot(f func(context.Context, *session)) {
	w.must(w.lane.try(w.Context(), func(s *session) error { f(w.Context(), s); return nil }))
}

func (w workbench) conversation(s *session, address string) *conversation {
	c, err := s.conversation(w.Context(), target{to: storedAddress(address)})
	w.must(err)
	return c
}

func TestWhatIsKeptBetweenReads(t *testing.T) {
	w := newWorkbench(t)
	w.inSnapshot(func(_ context.Context, s *session) {
		first := w.conversation(s, "sam@example.com")
		if w.conversation(s, "ann@example.com"); w.conversation(s, "sam@example.com") != first {
			t.Error("a conversation was gathered twice from one version of the history")
		}
	})
	w.lane.index.handles["a stamp"] = nil
	_, err := w.messages.AddRow(mt.Row{Text: "hi"})
	w.must(err)
	w.inSnapshot(func(_ context.Context, s *session) { w.conversation(s, "sam@example.com") })
	if _, kept := w.lane.index.handles["a stamp"]; !kept {
		t.Error("a new message had the index of handles built again")
	}
}

func TestUnreadRowsAreCountedOnceForAVersion(t *testing.T) {
	w := newWorkbench(t)
	w.inSnapshot(func(ctx context.Context, s *session) {
		if done, err := new(unreadTally).run(ctx, s, time.Time{}); !done || err != nil || !s.memo.unread.done {
			t.Errorf("done: %t, %v, kept: %t", done, err, s.memo.unread.done)
		}
	})
}

func TestAScanStopsWhenItHasEnough(t *testing.T) {
	w := newWorkbench(t)
	w.inSnapshot(func(ctx context.Context, s *session) {
		asked := 0
		sc := scan{legs: legsOf(allSources(""), always, latest), condition: "TRUE", limit: 3,
			accept: func(context.Context, *session, position) (bool, error) { asked++; return true, nil }}
		if done, err := sc.run(ctx, s, time.Time{}); !done || err != nil || asked != 3 {
			t.Errorf("done: %t, %v, after %d rows", done, err, asked)
		}
	})
}

func TestOnlyALongSearchOfAllGivesUpTheOrderOfDates(t *testing.T) {
	w := newWorkbench(t)
	w.inSnapshot(func(ctx context.Context, s *session) {
		for _, c := range []*conversation{nil, w.conversation(s, "sam@example.com")} {
			sc, err := search{words: words("pin"), spans: always, before: latest, limit: 1}.newScan(ctx, s, c)
			w.must(err)
			l := &sc.legs[0]
			finished, err := sc.read(ctx, s, l, time.Time{})
			if byID := l.date == ""; err != nil || byID == finished || byID != (c == nil) || byID && l.before.date != 3*pulseRows {
				t.Errorf("of all: %t; by id: %t, from %d; finished: %t, %v", c == nil, byID, l.before.date, finished, err)
			}
		}
	})
}

func TestAWatchKeepsOneSightingOfEachRunOfRows(t *testing.T) {
	first, second := time.Unix(1, 0), time.Unix(2, 0)
	all := sightings{}.plus(5, first).plus(5, second).plus(6, second)
	if want := (sightings{{5, first}, {6, second}}); !slices.Equal(all, want) || !slices.Equal(all.after(5), want[1:]) {
		t.Errorf("got %v", all)
	}
}
