package approval_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/receipt"
)

func TestASendThroughTheOutbox(t *testing.T) {
	for _, tc := range []struct {
		status confirm.Status
		state  approval.State
		code   string
	}{
		{confirm.Delivered, approval.Succeeded, ""},
		{confirm.Unconfirmed, approval.OutcomeUnknown, "executor_reported_outcome_unknown"},
	} {
		inBothForms(t, string(tc.status), func(h *host) {
			ctx, bed := h.t.Context(), testbed.New(h.t)
			store, err := receipt.Open(ctx, filepath.Join(h.t.TempDir(), "receipts.db"))
			h.must(err)
			defer store.Close()
			h.must(store.PutChat(ctx, chat))
			var sends int
			box, err := outbox.New(ctx, store, bed.Checker, func(ctx context.Context, m confirm.Message) error {
				if sends++; tc.status == confirm.Unconfirmed {
					return nil // Messages says OK, and writes no row
				}
				return bed.Send(ctx, m)
			}, outbox.Options{})
			h.must(err)

			g := h.register(textTool{
				Name: "send_message", Describe: describeText,
				Run: func(ctx context.Context, c approval.Call, in text) (string, error) {
					entry, err := box.Send(ctx, outbox.Request{Chat: c.Chat, Caller: "model", ID: c.ID, Message: confirm.Message{To: in.To, Text: in.Text}})
					return string(entry.Result.Status), err
				},
				Outcome: func(status string) confirm.Outcome { return confirm.Status(status).Outcome() },
			})
			a := h.startAt(ctx, g, toAlice("a"))
			h.want("sends before the answer", sends, 0)
			h.must(h.answer(a, approval.AllowChat))
			status, err := a.finish()
			h.must(err)
			h.want("status", status, string(tc.status))
			h.wantRow("a", tc.state, tc.code)

			// A retry is turned away, and the outbox knows what happened.
			h.wantErr(h.startAt(ctx, g, toAlice("a")).err(), approval.ErrInvocationReplayed)
			entry, err := box.Recheck(ctx, chat, "a")
			h.must(err)
			h.want("status in the outbox", entry.Result.Status, tc.status)
			h.want("sends", sends, 1)
		})
	}
}
