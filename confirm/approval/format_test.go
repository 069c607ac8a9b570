package approval_test

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/receipt"
)

// withSample runs f on a copy of a ledger in testdata. Those files are never made
// anew: they stand for the ones that hosts already have. Each was copied from
// under a live Broker, at the moment when a bubble's time starts.
func withSample(t *testing.T, name string, f func(*host)) {
	stored, err := os.ReadFile(filepath.Join("testdata", name))
	path := filepath.Join(t.TempDir(), "approval.db")
	if err == nil {
		err = os.WriteFile(path, stored, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) { f(newHost(t, path)) })
}

func TestFormat1(t *testing.T) {
	withSample(t, "format-1.db", func(h *host) {
		h.wantEvents("approval.requested granted", "approval.resolved granted allow_chat",
			"approval.requested denied", "approval.resolved denied deny",
			"approval.requested pending", "approval.resolved pending expired")
		h.wantSampleCalls()
	})
}

func TestFormat2(t *testing.T) {
	withSample(t, "format-2.db", func(h *host) {
		h.wantEvents("approval.requested granted", "approval.resolved granted allow_chat",
			"approval.requested denied", "approval.resolved denied deny",
			"approval.requested spelled", "approval.resolved spelled allow_chat",
			"approval.requested email", "approval.resolved email allow_chat",
			"approval.requested national", "approval.resolved national allow_chat",
			"approval.requested pending", "approval.resolved pending expired")
		h.wantSampleCalls()

		// The grants were given for "+1 (415) 555-0103", "Sam@Example.com" and "415 555 0104".
		for to, asks := range map[string]bool{
			"+14155550103": false, "+1 415-555-0103": false, "415 555 0103": true,
			"sam@example.com": false,
			"415 555 0104":    false, "4155550104": true, "+14155550104": true,
		} {
			h.want("a send to "+to+" asks", h.asks(h.send, callOf("", text{To: to})), asks)
		}
	})
}

func TestAReadOnlyLedgerOfAnyFormatIsRefused(t *testing.T) {
	for _, name := range []string{"format-1.db", "format-2.db"} {
		stored, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		// SQLite only reads a file with an unknown write version. Unlike a mode, that binds root too.
		const writeVersion = 18
		stored[writeVersion] = 3
		path := newFolder(t).write(name, string(stored))
		if _, err := approval.Open(t.Context(), path, owner, approval.Options{}); err == nil || !strings.Contains(err.Error(), "open it for writing") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// wantSampleCalls checks the calls and the grant that every sample has, and that
// the ledger is now as one made today.
func (h *host) wantSampleCalls() {
	h.wantRow("granted", approval.Succeeded, "")
	h.wantRow("denied", approval.Failed, "approval_denied")
	h.wantRow("unconfirmed", approval.OutcomeUnknown, "executor_reported_outcome_unknown")
	h.wantRow("pending", approval.Failed, "approval_denied")
	h.wantRow("running", approval.OutcomeUnknown, "executor_interrupted")
	h.wantErr(h.do(toAlice("granted")), approval.ErrInvocationReplayed)
	h.want("a send to Alice asks", h.asks(h.send, toAlice("again")), false)
	h.want("a file to Alice asks", h.asks(h.sending("a.png"), toAlice("")), true)
	h.want("a send to Bob asks", h.asks(h.send, callOf("", text{To: bob})), true)

	const row = `SELECT concat_ws(' ', chat, tool, read_only, hex(input_hash), capability, operation, hex(resource_hash), state, code, created, updated)
		FROM approval_calls WHERE id = ?`
	h.want("the same call, stored today", h.column(row, "again"), h.column(row, "granted"))
	hash, err := receipt.HashOf(toAlice("").Input)
	h.must(err)
	h.want("holds the input's hash", strings.Contains(strings.ToLower(h.column(row, "again")[0]), hex.EncodeToString(hash[:])), true)

	h.want("format", h.column("SELECT version FROM sendproof_formats"), []string{"2"})
	const schema = "SELECT sql FROM sqlite_schema WHERE name GLOB 'approval_*' ORDER BY name"
	h.want("today's tables", newHost(h.t, filepath.Join(h.t.TempDir(), "new.db")).column(schema), h.column(schema))
}
