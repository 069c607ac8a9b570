package receipt_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sendproof/sendproof/internal/testing/child"
	"github.com/sendproof/sendproof/receipt"
)

func TestMain(m *testing.M) { child.Main(m, child.Roles{"sender": sender}) }

// sender takes a file, a caller, a count, and the ID in whose effect it pauses.
// It opens the store when resumed, and runs the sends 1, 2 and so on.
func sender(args []string) error {
	ctx, path, caller, pauseAt := context.Background(), args[0], args[1], args[3]
	count, err := strconv.Atoi(args[2])
	if err != nil {
		return err
	}
	child.Pause("ready")
	s, err := receipt.Open(ctx, path)
	if err != nil {
		return err
	}
	if _, err := s.DB().Exec("CREATE TABLE IF NOT EXISTS journal (seq INTEGER PRIMARY KEY, op TEXT)"); err != nil {
		return err
	}
	if err := s.PutChat(ctx, "chat"); err != nil {
		return err
	}
	for i := range count {
		c := with(func(c *receipt.Command) { c.ID, c.Caller = strconv.Itoa(i+1), caller })
		r, err := s.Do(ctx, c, func(tx *sql.Tx) (receipt.Answer, error) {
			at, err := journal(tx, c.ID)
			if c.ID == pauseAt {
				child.Pause("in the effect")
			}
			return at, err
		})
		if err != nil {
			return err
		}
		if !r.Replayed {
			fmt.Println(c.ID)
		}
	}
	return s.Close()
}

// wantOneToOne returns the number of effects, each of which must have the
// receipt that points at it.
func (h *host) wantOneToOne() int {
	h.t.Helper()
	pairs := h.number("SELECT count(DISTINCT id) FROM sendproof_receipts JOIN journal ON journal.seq = position AND op = id")
	h.wantRows(pairs, pairs)
	return int(pairs)
}

func TestGoroutinesRacingOnOneID(t *testing.T) {
	stores := map[string]func(*testing.T) *host{
		"its own file":  func(t *testing.T) *host { return openHost(t, newPath(t)) },
		"a pool of one": func(t *testing.T) *host { return newHost(t) },
		"deferred transactions": func(t *testing.T) *host {
			h := newDatabase(t, "PRAGMA journal_mode = WAL;"+hostTables)
			h.db.SetMaxOpenConns(0)
			together(4, func(int) {
				s, err := receipt.New(t.Context(), h.db, hostOptions)
				if err != nil || s.Close() != nil {
					t.Errorf("New, beside others: %v", err)
				}
			})
			h.attach(hostOptions)
			return h
		},
	}
	for name, open := range stores {
		t.Run(name, func(t *testing.T) {
			h, ctx := open(t), t.Context()
			const ids = 5
			var runs atomic.Int32
			effect := func(tx *sql.Tx, c receipt.Command) (receipt.Answer, error) {
				runs.Add(1)
				return journal(tx, c.ID)
			}
			do := func(c receipt.Command, _ int64) (receipt.Receipt, error) {
				return h.Do(ctx, c, func(tx *sql.Tx) (receipt.Answer, error) { return effect(tx, c) })
			}
			insertFirst := func(c receipt.Command, seq int64) (receipt.Receipt, error) {
				tx, err := h.db.Begin()
				if err != nil {
					return receipt.Receipt{}, err
				}
				defer tx.Rollback()
				r, err := h.Insert(ctx, tx, c, receipt.Pointer{Epoch: "first", Seq: seq})
				if err != nil {
					return r, err
				}
				_, err = effect(tx, c)
				return r, errors.Join(err, tx.Commit())
			}
			for seq := int64(1); seq <= ids; seq++ {
				together(16, func(i int) {
					call := do
					if i%2 == 1 {
						call = insertFirst
					}
					r, err := call(with(func(c *receipt.Command) { c.ID, c.Caller = fmt.Sprint(seq), fmt.Sprint(i) }), seq)
					if err != nil && !errors.Is(err, receipt.ErrDuplicate) {
						t.Error(err)
					}
					equal[receipt.Answer](t, "the answer", receipt.Pointer{Epoch: "first", Seq: seq}, r.Answer)
				})
			}
			equal(t, "runs of the effect", ids, runs.Load())
			equal(t, "effects", ids, h.wantOneToOne())
		})
	}
}

func together(n int, f func(i int)) {
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { f(i) })
	}
	group.Wait()
}

func TestProcessesRacingOnANewFile(t *testing.T) {
	const ids = 25
	path := newPath(t)
	var senders []*child.Process
	for caller := range 4 {
		p := child.Start(t, "sender", path, fmt.Sprint(caller), fmt.Sprint(ids), "")
		p.Await("ready")
		senders = append(senders, p)
	}
	for _, p := range senders {
		p.Resume()
	}
	var ran []string
	for _, p := range senders {
		ran = append(ran, p.Wait()...)
	}
	equal(t, "sends that were not replayed", ids, len(ran))
	equal(t, "effects", ids, openHost(t, path).wantOneToOne())
}

func TestAKillLeavesEffectsAndReceiptsOneToOne(t *testing.T) {
	path, random := newPath(t), rand.New(rand.NewPCG(1, 2))
	start := func(pauseAt int) *child.Process {
		p := child.Start(t, "sender", path, "phone", "1000000", fmt.Sprint(pauseAt))
		p.Await("ready")
		p.Resume()
		return p
	}
	survivors := func() int {
		h := openHost(t, path)
		defer h.Close()
		return h.wantOneToOne()
	}

	p := start(3)
	p.Await("in the effect")
	p.Kill()
	done := survivors()
	equal(t, "effects after a kill in the third", 2, done)

	for range 15 {
		// Each child retries every send so far. The kill lands wherever it has
		// got to by then, which may be in Open.
		p := start(0)
		confirmed := done
		for range random.IntN(6) {
			confirmed++
			equal(t, "the next send to run", fmt.Sprint(confirmed), p.Await(""))
		}
		for range random.IntN(20_000) {
			random.Int()
		}
		confirmed += len(p.Kill())
		done = survivors()
		if !slices.Contains([]int{confirmed, confirmed + 1}, done) {
			t.Fatalf("%d sends were confirmed, but %d are stored", confirmed, done)
		}
	}
}
