package approval_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm/approval"
)

// The writes, as a trigger names them.
const (
	newRow      = "INSERT ON approval_calls"
	rowChange   = "UPDATE ON approval_calls"
	newCard     = "INSERT ON approval_cards"
	cardChange  = "UPDATE ON approval_cards"
	newEvent    = "INSERT ON approval_events"
	newGrant    = "INSERT ON approval_grants"
	grantChange = "DELETE ON approval_grants"
)

// failAtEach runs f for each write, in both forms. The write fails from fail
// until mend, first by itself and then by spoiling the commit.
func failAtEach(t *testing.T, writes []string, f func(h *host, fail, mend func())) {
	ways := map[string]string{}
	for _, write := range writes {
		ways[write] = "BEFORE " + write + " BEGIN SELECT RAISE(ABORT, 'disk full'); END"
	}
	ways["the commit"] = "BEFORE " + writes[0] + " BEGIN INSERT INTO orphans VALUES ('none'); END"
	for name, trigger := range ways {
		inBothForms(t, name, func(h *host) {
			h.exec("CREATE TABLE orphans (id REFERENCES approval_calls DEFERRABLE INITIALLY DEFERRED)")
			f(h, func() { h.exec("CREATE TRIGGER fail " + trigger) }, func() { h.exec("DROP TRIGGER fail") })
		})
	}
}

func (h *host) wantFailure(err error) {
	h.t.Helper()
	if err == nil || !strings.Contains(err.Error(), "the ledger failed") {
		h.t.Errorf("got %v, want a failure of the ledger", err)
	}
}

func TestParkingFails(t *testing.T) {
	failAtEach(t, []string{newRow, newCard, newEvent}, func(h *host, fail, mend func()) {
		fail()
		h.wantFailure(h.start(toAlice("a")).err())
		h.wantNoTrace()
		mend()
		h.grant(h.send, toAlice("a"))
	})
}

func TestAnAnswerFails(t *testing.T) {
	for d, writes := range map[approval.Decision][]string{
		approval.AllowChat: {newGrant, cardChange, newEvent},
		approval.Deny:      {rowChange, cardChange},
	} {
		failAtEach(t, writes, func(h *host, fail, mend func()) {
			a := h.start(toAlice("a"))
			fail()
			h.wantFailure(h.answer(a, d))
			h.wantShown("a")
			h.wantRow("a", approval.Prepared, "")
			h.wantEvents("approval.requested a")
			h.want("grants", h.column("SELECT chat FROM approval_grants"), []string(nil))
			h.wantRuns()
			mend()
			h.must(h.answer(a, approval.AllowOnce))
			h.must(a.err())
			h.want("asks", h.asks(h.send, toAlice("")), true)
		})
	}
}

func TestTheDispatchFails(t *testing.T) {
	failAtEach(t, []string{rowChange}, func(h *host, fail, mend func()) {
		a := h.start(toAlice("a"))
		fail()
		h.must(h.answer(a, approval.AllowOnce))
		h.wantFailure(a.err())
		mend()
		h.wantRow("a", approval.Failed, "store_failed")
		h.wantRuns()
	})
	failAtEach(t, []string{newRow}, func(h *host, fail, _ func()) {
		h.grant(h.send, toAlice("a"))
		fail()
		h.wantFailure(h.start(toAlice("covered")).err())
		h.wantRuns("a")
		began := time.Now()
		h.must(h.Close())
		h.want("Close waited", time.Since(began), time.Duration(0))
	})
}

func TestStoringTheResultFails(t *testing.T) {
	failAtEach(t, []string{rowChange}, func(h *host, fail, mend func()) {
		g := h.register(textTool{Name: "tool", Describe: describeText, Run: func(context.Context, approval.Call, text) (string, error) {
			fail()
			return "", nil
		}})
		h.grant(g, toAlice("a")) // no error, which would invite a retry
		h.wantRow("a", approval.Dispatched, "")
		mend()
		h.wantRow("a", approval.Succeeded, "")

		h.asks(g, toAlice("b"))
		h.want("Close reports it", h.Close() != nil, true)
		mend()
		h.open(owner, approval.Options{})
		h.wantRow("b", approval.OutcomeUnknown, "executor_interrupted")
	})
}

func TestStoringAnExpiryFails(t *testing.T) {
	failAtEach(t, []string{cardChange, newEvent, rowChange}, func(h *host, fail, mend func()) {
		a := h.start(toAlice("a"))
		fail()
		time.Sleep(cardLife)
		h.wantExpired(a.err())
		h.wantShown("a")
		mend()
		h.wantErr(h.answer(a, approval.AllowOnce), approval.ErrNotPending)
		h.must(h.Clear(h.t.Context(), chat))
		h.wantShown("a", "a expired")
		h.wantEvents("approval.requested a", "approval.resolved a expired", "grants.revoked cleared")
		h.wantRuns()
	})
}

func TestClearFails(t *testing.T) {
	failAtEach(t, []string{grantChange, cardChange, newEvent, rowChange}, func(h *host, fail, mend func()) {
		h.grant(h.send, toAlice("a"))
		b := h.start(callOf("b", text{To: bob}))
		fail()
		h.wantFailure(h.Clear(h.t.Context(), chat))
		h.wantShown("a", "a allow_chat", "b")
		h.want("grants", h.column("SELECT chat FROM approval_grants"), []string{chat})
		h.want("is still granted", second(h.send.Ask(h.t.Context(), toAlice(""))) == nil && len(h.cards()) == 3, true)
		mend()
		h.must(h.Clear(h.t.Context(), chat))
		h.wantDenied(b.err(), approval.Cancelled, "cleared")
	})
}

func TestCloseAndOpenFail(t *testing.T) {
	failAtEach(t, []string{rowChange, cardChange}, func(h *host, fail, mend func()) {
		a := h.start(toAlice("a"))
		fail()
		h.want("Close reports it", h.Close() != nil, true)
		h.want("the call failed", a.err() != nil, true)
		h.wantFailure(second(approval.Open(h.t.Context(), h.path, owner, approval.Options{})))
		mend()
		h.open(owner, approval.Options{})
		h.wantEvents("approval.requested a", "approval.resolved a expired")
		h.wantRuns()
	})
}

func TestADamagedLedgerRunsNothing(t *testing.T) {
	inBothForms(t, "without its calls", func(h *host) {
		h.grant(h.send, toAlice("a"))
		h.exec("ALTER TABLE approval_calls RENAME TO lost")
		h.wantFailure(h.start(toAlice("covered")).err())
		h.wantFailure(h.start(callOf("uncovered", text{To: bob})).err())
		h.wantRuns("a")
	})
	inBothForms(t, "with a grant that cannot be read", func(h *host) {
		h.grant(h.send, toAlice("a"))
		h.must(h.Close())
		h.exec("UPDATE approval_grants SET expires = 'never'")
		h.wantFailure(second(approval.Open(h.t.Context(), h.path, owner, approval.Options{})))
	})
}

func TestAnotherWriterHoldsTheFile(t *testing.T) {
	inBothForms(t, "endings are stored in order once it lets go", func(h *host) {
		h.must(h.DoNotWaitForLocks())
		a := h.start(toAlice("a"))
		time.Sleep(time.Second)
		h.start(toAlice("b"))
		other, err := h.db.Begin()
		h.must(err)
		h.must(second(other.Exec("DELETE FROM approval_grants")))
		h.wantFailure(h.answer(a, approval.AllowOnce))
		time.Sleep(cardLife)
		h.wantShown("a", "b")

		h.must(other.Rollback())
		h.wantRow("b", approval.Failed, "approval_denied")
		h.wantShown("a", "b", "a expired", "b expired")
	})
}
