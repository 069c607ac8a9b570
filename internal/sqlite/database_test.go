package sqlite_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sendproof/sendproof/internal/sqlite"
)

func attach(t *testing.T) (d *sqlite.Database, path string) {
	db, path := newFile(t, 3)
	d, err := sqlite.Attach(t.Context(), db)
	must(t, err)
	return d, path
}

func nothing() error { return nil }

func TestWritersWaitWhileTheQueueMoves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, _ := attach(t)
		start := time.Now()
		var wg sync.WaitGroup
		for range 5 {
			wg.Go(func() {
				if err := d.Write(t.Context(), func() error { time.Sleep(9 * time.Second); return nil }); err != nil {
					t.Error(err)
				}
			})
		}
		if wg.Wait(); time.Since(start) != 45*time.Second {
			t.Errorf("five writes of 9 s took %v", time.Since(start))
		}
	})
}

func TestAWriterGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, _ := attach(t)
		must(t, d.Write(t.Context(), func() error {
			must(t, d.Read(t.Context(), nothing)) // which does not wait for the write

			start := time.Now()
			if err := d.Write(t.Context(), nothing); sqlite.ClassOf(err) != sqlite.Busy || time.Since(start) != 10*time.Second {
				t.Errorf("behind a write that does not end: %v after %v", err, time.Since(start))
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			if err := d.Write(ctx, nothing); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("with its context: %v", err)
			}
			return nil
		}))
	})
}

func TestWritersGiveUpTogetherOnAnotherProcessesLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, _ := attach(t)
		start := time.Now()
		var wg sync.WaitGroup
		for range 100 {
			wg.Go(func() {
				_ = d.Write(t.Context(), func() error { time.Sleep(9 * time.Second); return errors.New("database is locked") })
			})
		}
		if wg.Wait(); time.Since(start) != 18*time.Second {
			t.Errorf("the last gave up after %v", time.Since(start))
		}
	})
}

func TestFewReadsRunAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, _ := attach(t)
		ctx, cancel := context.WithCancel(t.Context())
		release := make(chan struct{})
		var began, cancelled atomic.Int64
		for range 20 {
			go func() {
				if errors.Is(d.Read(ctx, func() error { began.Add(1); <-release; return nil }), context.Canceled) {
					cancelled.Add(1)
				}
			}()
		}
		synctest.Wait()
		cancel()
		synctest.Wait()
		close(release)
		if began.Load() != 4 || cancelled.Load() != 16 {
			t.Errorf("%d began, and %d were cancelled", began.Load(), cancelled.Load())
		}
	})
}

func TestADeletedFileIsNoticedAndNotCreatedAgain(t *testing.T) {
	d, path := attach(t)
	must(t, os.Remove(path))
	for _, err := range []error{d.Read(t.Context(), nothing), d.Write(t.Context(), nothing)} {
		if !errors.Is(err, sqlite.ErrMoved) {
			t.Errorf("got %v", err)
		}
	}
	d.SetMaxIdleConns(0)
	if err := d.Ping(); err == nil {
		t.Error("a new connection was opened")
	}
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the file is there again: %v", err)
	}
}

func TestScrubKeepsRowidsAndLeavesNoIndex(t *testing.T) {
	d, _ := attach(t)
	_, err := d.Exec(`DELETE FROM notes WHERE step = 1; ALTER TABLE notes RENAME TO "odd ""name"`)
	must(t, err)
	must(t, d.Scrub(t.Context()))
	var rowids string
	var indexes int
	must(t, d.QueryRow(`SELECT group_concat(rowid), (SELECT count(*) FROM sqlite_schema WHERE type = 'index') FROM "odd ""name"`).Scan(&rowids, &indexes))
	if rowids != "2,3" || indexes != 0 {
		t.Errorf("the rowids are %s, with %d indexes", rowids, indexes)
	}
}

func TestClassOfAnotherDriversError(t *testing.T) {
	for text, want := range map[string]sqlite.Code{
		"sqlite3: database is locked":          sqlite.Busy,
		"attempt to write a readonly database": sqlite.ReadOnly,
		"database disk image is malformed":     sqlite.Corrupt,
		"database or disk is full":             sqlite.Full,
		"FOREIGN KEY constraint failed":        sqlite.Constraint,
		"file is not a database":               sqlite.NotADB,
		"something else":                       0,
	} {
		if got := sqlite.ClassOf(errors.New(text)); got != want {
			t.Errorf("%q is of class %d, want %d", text, got, want)
		}
	}
}
