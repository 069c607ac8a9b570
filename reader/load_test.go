package reader_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/testing/child"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func TestMain(m *testing.M) { child.Main(m, child.Roles{"messages": busyMessages}) }

// crowd is how many checks run at once: each fate beside each kind of checkpoint.
const crowd = 12

// The nth person's message meets the fate n modulo their number.
var fates = []struct {
	state *mt.State // nil: it gets no row
	want  confirm.Status
}{
	{&delivered, confirm.Delivered},
	{&mt.State{Sent: true}, confirm.Sent},
	{&mt.State{ErrorCode: 22}, confirm.NotDelivered},
	{nil, confirm.Unconfirmed},
}

func nthPerson(n int) string { return fmt.Sprintf("+1202555%04d", n) }

// busyMessages gives the crowd's messages their fates, in the steps that
// Messages takes, and then writes to others until it is killed. It checkpoints
// the history after each step, in every mode.
func busyMessages(args []string) error {
	m := must(mt.New(args[0]))
	db := must(sqlite.Open(m.Path(), "_pragma=busy_timeout(20)&_pragma=synchronous(OFF)"))
	for n := 0; ; n++ {
		checkpoint := func() {
			must(db.Exec("PRAGMA wal_checkpoint(" + []string{"PASSIVE", "RESTART", "TRUNCATE"}[n%3] + ")"))
		}
		if n == crowd {
			fmt.Println("written")
		}
		chats := []mt.ChatID{must(m.AddChat(mt.Chat{Handles: []string{nthPerson(n)}}))}
		must(m.AddRow(mt.Row{Chats: chats, Text: "hi", From: nthPerson(n), State: delivered}))
		checkpoint()
		if state := fates[n%len(fates)].state; state != nil {
			id := must(m.AddRow(mt.Row{Text: "hi"}))
			for _, step := range []mt.State{{}, *state} {
				if err := m.UpdateRow(id, mt.Row{Chats: chats, Text: "hi", State: step}); err != nil {
					return err
				}
				checkpoint()
			}
		}
	}
}

func TestManyChecksBesideABusyWriter(t *testing.T) {
	inUse := func() (goroutines, descriptors int) {
		open, _ := os.ReadDir("/dev/fd") // none, where there is no such folder
		return runtime.NumGoroutine(), len(open)
	}
	inUse() // the runtime opens descriptors of its own at the first file
	goroutines, descriptors := inUse()

	t.Run("verdicts", checkTheCrowd)

	// A closed pool's goroutine ends a moment after Close returns.
	for giveUp := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > goroutines && time.Now().Before(giveUp); {
		runtime.Gosched()
	}
	if g, d := inUse(); g > goroutines || d > descriptors {
		t.Errorf("%d goroutines and %d descriptors leaked", g-goroutines, d-descriptors)
	}
}

func checkTheCrowd(t *testing.T) {
	b := testbed.New(t)
	var written atomic.Bool
	var wg sync.WaitGroup
	for n := range crowd {
		ticket := must(b.Checker.Begin(t.Context(), confirm.Message{To: nthPerson(n), Text: "hi"}))
		want := fates[n%len(fates)].want
		wg.Go(func() {
			for !written.Load() {
				r := b.Checker.Recheck(t.Context(), ticket)
				if r.HistoryErr != nil || r.Status != want && r.Reason != confirm.NoMatchingRow && r.Reason != confirm.NotYetSent {
					t.Errorf("person %d, on the way to %s: %s (%v)", n, want, r.Summary(), r.HistoryErr)
					return
				}
				ticket = r.Ticket
			}
			if r := b.Checker.Await(t.Context(), ticket, nil); r.Status != want || r.HistoryErr != nil {
				t.Errorf("person %d: want %s: %s (%v)", n, want, r.Summary(), r.HistoryErr)
			}
		})
	}
	finish := func() { written.Store(true); wg.Wait() }
	defer finish()
	writer := child.Start(t, "messages", filepath.Dir(b.Path()))
	writer.Await("written")
	finish()
	writer.Kill()
}
