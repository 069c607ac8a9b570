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

// The file is never made anew: it stands for those that hosts already have. It
// was copied from under a live Broker, at the moment when a bubble's time starts.
func TestFormat1(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stored, err := os.ReadFile("testdata/format-1.db")
		path := filepath.Join(t.TempDir(), "approval.db")
		if err == nil {
			err = os.WriteFile(path, stored, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		h := newHost(t, path)
		h.wantRow("granted", approval.Succeeded, "")
		h.wantRow("denied", approval.Failed, "approval_denied")
		h.wantRow("unconfirmed", approval.OutcomeUnknown, "executor_reported_outcome_unknown")
		h.wantRow("pending", approval.Failed, "approval_denied")
		h.wantRow("running", approval.OutcomeUnknown, "executor_interrupted")
		h.wantEvents("approval.requested granted", "approval.resolved granted allow_chat",
			"approval.requested denied", "approval.resolved denied deny",
			"approval.requested pending", "approval.resolved pending expired")
		h.wantErr(h.do(toAlice("granted")), approval.ErrInvocationReplayed)
		h.want("a send to Alice asks", h.asks(h.send, toAlice("again")), false)
		h.want("a send to Bob asks", h.asks(h.send, callOf("", text{To: bob})), true)

		const row = `SELECT concat_ws(' ', chat, tool, read_only, hex(input_hash), capability, operation, hex(resource_hash), state, code, created, updated)
			FROM approval_calls WHERE id = ?`
		h.want("the same call, stored today", h.column(row, "again"), h.column(row, "granted"))
		hash, err := receipt.HashOf(toAlice("").Input)
		h.must(err)
		h.want("holds the input's hash", strings.Contains(strings.ToLower(h.column(row, "again")[0]), hex.EncodeToString(hash[:])), true)

		h.want("format", h.column("SELECT version FROM sendproof_formats"), []string{"2"})
		const schema = "SELECT sql FROM sqlite_schema WHERE name GLOB 'approval_*' ORDER BY name"
		h.want("today's tables", newHost(t, filepath.Join(t.TempDir(), "new.db")).column(schema), h.column(schema))
	})
}
