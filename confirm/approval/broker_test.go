package approval_test

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/internal/sqlite"
)

func TestOpenRefuses(t *testing.T) {
	withHost(t, func(h *host) {
		h.must(h.Close())
		dir := t.TempDir()
		wantRefusal := func(ctx context.Context, path string, grantFor time.Duration, says string) {
			t.Helper()
			if _, err := approval.Open(ctx, path, owner, approval.Options{GrantFor: grantFor}); err == nil || !strings.Contains(err.Error(), says) {
				t.Errorf("got %v, want an error that says %q", err, says)
			}
		}
		ctx, fresh := h.t.Context(), filepath.Join(dir, "fresh.db")
		wantRefusal(ctx, "", 0, "no path")
		wantRefusal(ctx, fresh, 24*time.Hour+1, "at most 24 hours")
		wantRefusal(ctx, fresh, -1, "at most 24 hours")
		wantRefusal(endedContext(), fresh, 0, "context canceled")
		wantRefusal(ctx, filepath.Join(fresh, "no", "folder"), 0, "a folder that can be written")
		left, err := os.ReadDir(dir)
		h.must(err)
		h.want("files made", len(left), 0)

		h.must(os.Mkdir(fresh+"-lock", 0o700))
		wantRefusal(ctx, fresh, 0, "-lock file")

		h.exec("UPDATE sendproof_formats SET version = 'damaged'")
		for range 2 { // the first refusal frees the file, or the second would be store_busy
			wantRefusal(ctx, h.path, 0, "not an integer")
		}
		h.exec("UPDATE sendproof_formats SET version = 99")
		wantRefusal(ctx, h.path, 0, "a newer format")
		h.exec("DROP TABLE sendproof_formats")
		wantRefusal(ctx, h.path, 0, "a file of its own")
	})
}

func TestOpenLeavesAnotherDatabaseAlone(t *testing.T) {
	for name, tables := range map[string]string{
		"another program's": "CREATE TABLE notes (text)",
		"a newer build's":   "CREATE TABLE sendproof_formats AS SELECT 'approval' AS component, 99 AS version",
	} {
		t.Run(name, func(t *testing.T) {
			h := &host{t: t, path: filepath.Join(t.TempDir(), "other.db")}
			var err error
			h.db, err = sqlite.Open(h.path, "")
			h.must(err)
			h.exec(tables)
			h.must(h.db.Close())
			before, err := os.ReadFile(h.path)
			h.must(err)

			h.want("refused", second(approval.Open(t.Context(), h.path, owner, approval.Options{})) != nil, true)
			after, err := os.ReadFile(h.path)
			h.must(err)
			h.want("unchanged", bytes.Equal(before, after), true)
			files, err := os.ReadDir(filepath.Dir(h.path))
			h.must(err)
			h.want("files", len(files), 1)
		})
	}
}

func TestOneBrokerOnAFile(t *testing.T) {
	withHost(t, func(h *host) {
		a := h.start(toAlice("a"))
		paths := []string{h.path}
		if link := filepath.Join(t.TempDir(), "link.db"); os.Symlink(h.path, link) == nil {
			paths = append(paths, link)
		}
		for _, path := range paths {
			h.wantErr(second(approval.Open(h.t.Context(), path, "someone else", approval.Options{})), approval.ErrStoreBusy)
		}
		h.wantRow("a", approval.Prepared, "")
		h.must(h.answer(a, approval.AllowOnce))
		h.must(a.err())
		h.must(h.Close())

		opened := make(chan *approval.Broker, 8)
		var wg sync.WaitGroup
		for range cap(opened) {
			wg.Go(func() {
				if b, err := approval.Open(h.t.Context(), h.path, owner, approval.Options{}); err != nil {
					h.wantErr(err, approval.ErrStoreBusy)
				} else {
					opened <- b
				}
			})
		}
		wg.Wait()
		h.want("winners of a race", len(opened), 1)
		h.must((<-opened).Close())
	})
}

func TestInMemory(t *testing.T) {
	t.Chdir(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		var h *host
		for range 2 { // both are live, and neither sees the other's call or grant
			h = &host{t: t, path: ":memory:"}
			h.open(owner, approval.Options{})
			defer h.Close()
			h.grant(h.send, toAlice("a"))
			h.want("asks", h.asks(h.send, toAlice("")), false)
		}
		files, err := os.ReadDir(".")
		h.must(err)
		h.want("files made", len(files), 0)
	})
}

func TestClose(t *testing.T) {
	inBothForms(t, "it ends the cards, and tells the watchers first", func(h *host) {
		var got []string
		h.Watch(chat, func(c approval.Card) {
			time.Sleep(time.Second)
			got = append(got, summary(c))
		})
		a := h.start(toAlice("a"))
		began := time.Now()
		h.must(h.Close())
		h.want("took", time.Since(began), 2*time.Second)
		h.want("cards", got, []string{"a", "a cancelled closed"})
		h.want("held in memory", h.Held(), 0)
		if h.twoPhase {
			h.wantErr(a.err(), approval.ErrNotPending)
		} else {
			h.wantDenied(a.err(), approval.Cancelled, "closed")
		}

		h.wantErr(h.answer(a, approval.AllowOnce), approval.ErrNotPending)
		h.wantDenied(h.start(toAlice("b")).err(), approval.Cancelled, "closed")
		h.want("Clear says closed", errors.Is(h.Clear(h.t.Context(), chat), fs.ErrClosed), true)
		h.want("Lookup says closed", errors.Is(third(h.Lookup(h.t.Context(), "a")), fs.ErrClosed), true)

		h.reopen(owner, approval.Options{})
		h.wantRow("a", approval.Failed, "approval_denied")
		h.wantEvents("approval.requested a", "approval.resolved a cancelled closed")
		h.want("Lookup heeds its context", errors.Is(third(h.Lookup(endedContext(), "a")), context.Canceled), true)
		h.wantRuns()
	})
	for name, tc := range map[string]struct {
		lingers, took time.Duration
		state         approval.State
		code          string
	}{
		"it stores a result that comes within 5 s": {5*time.Second - 1, 5*time.Second - 1, approval.Succeeded, ""},
		"it gives up on a later one":               {time.Minute, 5 * time.Second, approval.OutcomeUnknown, "executor_interrupted"},
	} {
		inBothForms(t, name, func(h *host) {
			g := h.register(textTool{Name: "slow", Describe: describeText, Run: func(ctx context.Context, _ approval.Call, _ text) (string, error) {
				<-ctx.Done()
				time.Sleep(tc.lingers)
				return "", nil
			}})
			a := h.startAt(h.t.Context(), g, toAlice("a"))
			h.must(h.answer(a, approval.AllowOnce))
			go a.await()
			synctest.Wait()
			began := time.Now()
			h.reopen(owner, approval.Options{})
			h.want("Do succeeded", a.err() == nil, tc.state == approval.Succeeded)
			h.want("took", time.Since(began), tc.took)
			time.Sleep(time.Hour)
			h.wantRow("a", tc.state, tc.code)
		})
	}
	inBothForms(t, "a watcher may call it, and is shown no more", func(h *host) {
		var got []string
		h.Watch(chat, func(c approval.Card) {
			got = append(got, summary(c))
			time.Sleep(time.Second)
			h.must(h.Close())
		})
		h.start(toAlice("a"))
		time.Sleep(time.Minute)
		h.wantShown("a", "a cancelled closed")
		h.want("cards", got, []string{"a"})
	})
}

func TestTheFilesHoldNoTextOrAddress(t *testing.T) {
	inBothForms(t, "and are private", func(h *host) {
		failing := h.register(textTool{Name: "failing", Describe: describeText, Run: func(context.Context, approval.Call, text) (string, error) {
			return "", errors.New(words)
		}})
		h.grant(h.send, toAlice("first-call"))
		h.want("the tool failed", h.startAt(h.t.Context(), failing, toAlice("")).err() != nil, true)
		h.asks(h.describing("script", approval.RunScript(words)), toAlice(""))
		pending := h.start(callOf("", text{To: bob, Text: words}))

		files, err := filepath.Glob(h.path + "*")
		h.must(err)
		var all []byte
		for _, file := range files {
			info, err := os.Stat(file)
			h.must(err)
			if runtime.GOOS == "windows" && !strings.HasSuffix(file, "-wal") {
				continue // it has no modes, and its locks keep readers out
			} else if runtime.GOOS != "windows" {
				h.want("mode of "+filepath.Base(file), info.Mode().Perm(), fs.FileMode(0o600))
			}
			content, err := os.ReadFile(file)
			h.must(err)
			all = append(all, content...)
		}
		h.want("the ledger was read", bytes.Contains(all, []byte("first-call")), true)
		for _, secret := range []string{"lighthouse", "5550101", "5550102", owner, pending.card.ID} {
			h.want("the files hold "+secret, bytes.Contains(all, []byte(secret)), false)
		}
	})
}
