package reader_test

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

const (
	person = "+12025550101"
	other  = "+12025550102"
	group  = "iMessage;+;chat1"
)

var (
	hi        = confirm.Message{To: "(202) 555-0101", Text: "hi"}
	delivered = mt.State{Sent: true, Delivered: true}
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t *testing.T, path string) *reader.Reader {
	r := reader.New(path)
	t.Cleanup(func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	})
	return r
}

func expectBaseline(t *testing.T, r *reader.Reader, want int64) {
	t.Helper()
	if got, err := r.Baseline(t.Context()); got != want || err != nil {
		t.Errorf("Baseline() = %d, %v, want %d", got, err, want)
	}
}

// fileWith returns the bytes of a closed history with n messages.
func fileWith(t *testing.T, n int) []byte {
	b := testbed.New(t)
	for range n {
		b.Row(mt.Row{Text: "hi"})
	}
	b.Must(b.Close())
	return must(os.ReadFile(b.Path()))
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestDefaultPath(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	if got, want := must(reader.DefaultPath()), filepath.Join(home, "Library", "Messages", "chat.db"); got != want {
		t.Errorf("DefaultPath() = %q, want %q", got, want)
	}
	t.Setenv("HOME", "")
	t.Setenv("USERPROFILE", "")
	if path, err := reader.DefaultPath(); err == nil {
		t.Errorf("DefaultPath() = %q without a home", path)
	}
}

// The writer is dead and has left rows in the WAL, which a connection that may
// write would move into the main file when it closes.
func TestReadsTheWALAndChangesNothing(t *testing.T) {
	b := testbed.New(t)
	b.Row(mt.Row{Text: "hi", State: delivered}, b.Direct(person))
	path := filepath.Join(t.TempDir(), "odd?name#%41 é.db")
	before := map[string][]byte{}
	for _, suffix := range []string{"", "-wal"} {
		before[suffix] = must(os.ReadFile(b.Path() + suffix))
		write(t, path+suffix, before[suffix])
	}

	r := reader.New(path)
	expectBaseline(t, r, 1)
	must(r.Probe(t.Context()))
	must(r.Chats(t.Context(), 0))
	must(r.Messages(t.Context(), reader.Target{To: person}, 0, ""))
	b.Must(r.Close())

	for suffix, want := range before {
		if !bytes.Equal(must(os.ReadFile(path+suffix)), want) {
			t.Errorf("the file chat.db%s changed", suffix)
		}
	}
}

func TestFollowsTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "chat.db")
	r := open(t, path)
	if _, err := r.Baseline(t.Context()); !errors.Is(err, reader.ErrNoStore) {
		t.Fatalf("with no file: %v", err)
	}
	if _, err := os.Stat(path); err == nil {
		t.Fatal("reading created the file")
	}

	write(t, path, fileWith(t, 1))
	expectBaseline(t, r, 1)

	// A restore may well keep the size and the time.
	info := must(os.Stat(path))
	write(t, path+".new", fileWith(t, 2))
	if err := errors.Join(os.Chtimes(path+".new", info.ModTime(), info.ModTime()), os.Rename(path+".new", path)); err != nil {
		t.Fatal(err)
	}
	expectBaseline(t, r, 2)

	write(t, path, fileWith(t, 3))
	expectBaseline(t, r, 3)

	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Baseline(t.Context()); !errors.Is(err, reader.ErrNoStore) {
		t.Errorf("after the file was removed: %v", err)
	}
}

// locked returns a history that a writer has locked, and the way to unlock it.
func locked(t *testing.T) (b *testbed.Bed, unlock func()) {
	b = testbed.New(t)
	b.Row(mt.Row{Text: "hi", State: delivered}, b.Direct(person))
	b.Must(b.Close())
	db := b.DB()
	must(db.Exec("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE"))
	return b, func() { must(db.Exec("COMMIT")) }
}

func TestLock(t *testing.T) {
	for _, c := range []struct {
		name           string
		held, deadline time.Duration
		want           error
		took           time.Duration
	}{
		{"is waited for", 249 * time.Millisecond, time.Hour, nil, 250 * time.Millisecond},
		{"is noticed soon after it ends", 21 * time.Millisecond, time.Hour, nil, 25 * time.Millisecond},
		{"is given up on", 251 * time.Millisecond, time.Hour, reader.ErrBusy, 250 * time.Millisecond},
		{"outlasts the context", time.Second, 22 * time.Millisecond, context.DeadlineExceeded, 22 * time.Millisecond},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b, unlock := locked(t)
				defer time.AfterFunc(c.held, unlock).Stop()
				ctx, cancel := context.WithTimeout(t.Context(), c.deadline)
				defer cancel()
				start := time.Now()
				_, err := b.Reader.Baseline(ctx)
				if took := time.Since(start); !errors.Is(err, c.want) || took != c.took {
					t.Errorf("got %v after %v, want %v after %v", err, took, c.want, c.took)
				}
			})
		})
	}
}

func TestCheckWaitsForALock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, unlock := locked(t)
		time.AfterFunc(100*time.Millisecond, unlock)
		if r := b.Checker.Recheck(t.Context(), must(confirm.NewTicket(hi, 0, b.Now()))); r.Status != confirm.Delivered {
			t.Errorf("%s: %v", r.Summary(), r.HistoryErr)
		}
	})
}

func TestCancelledAndClosed(t *testing.T) {
	b := testbed.New(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range 20 {
		if _, err := b.Reader.Baseline(ctx); !errors.Is(err, context.Canceled) {
			t.Fatalf("with an ended context: %v", err)
		}
		expectBaseline(t, b.Reader, 0)
	}
	b.Must(b.Reader.Close())
	if _, err := b.Reader.Baseline(t.Context()); !errors.Is(err, fs.ErrClosed) || strings.Contains(err.Error(), "store_") {
		t.Errorf("after Close: %v", err)
	}
}

func TestConcurrentChecks(t *testing.T) {
	b := testbed.New(t)
	var wg sync.WaitGroup
	for _, to := range []string{person, other, "ann@example.com", "bob@example.com"} {
		wg.Go(func() {
			for _, text := range []string{"one", "two", "three"} {
				r, err := b.Checker.Send(t.Context(), confirm.Message{To: to, Text: text}, b.Send)
				if err != nil || r.Status != confirm.Delivered {
					t.Errorf("%s %v %v", r.Summary(), err, r.HistoryErr)
				}
				must(b.Reader.Chats(t.Context(), 0))
			}
		})
	}
	wg.Wait()
}
