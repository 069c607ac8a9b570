package approval_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader/messagestest"
	"github.com/sendproof/sendproof/receipt"
)

// wireOutbox returns a gate that is wired as in the example, and returns a status.
func (h *host) wireOutbox(bed *testbed.Bed) (*gate, *outbox.Outbox) {
	ctx := h.t.Context()
	store, err := receipt.Open(ctx, filepath.Join(h.t.TempDir(), "receipts.db"))
	h.must(err)
	h.t.Cleanup(func() { h.must(store.Close()) })
	h.must(store.PutChat(ctx, chat))
	box, err := outbox.New(ctx, store, bed.Checker, bed.Send, outbox.Options{})
	h.must(err)
	return h.register(textTool{
		Name: "send_message",
		Describe: func(in text) (approval.Action, error) {
			return describeSend(ctx, box, confirm.Message{To: in.To, Text: in.Text})
		},
		Run: func(ctx context.Context, c approval.Call, in text) (string, error) {
			entry, err := box.Send(ctx, outbox.Request{
				Chat: c.Chat, Caller: "model", ID: c.ID, Message: confirm.Message{To: in.To, Text: in.Text},
				Repeats: c.Approved.Repeats, Shown: c.Approved.Shown,
			})
			return string(entry.Result.Status), err
		},
		Outcome: func(status string) confirm.Outcome { return confirm.Status(status).Outcome() },
	}), box
}

func describeSend(ctx context.Context, box *outbox.Outbox, m confirm.Message) (approval.Action, error) {
	err := box.CheckRepeat(ctx, m)
	if repeat, ok := errors.AsType[*outbox.RepeatError](err); ok {
		return approval.RepeatMessage(m, repeat.Earlier.ID, repeat.Earlier.Result.Status), nil
	}
	return approval.SendMessage(m, false), err
}

func TestASendThroughTheOutbox(t *testing.T) {
	for _, tc := range []struct {
		script messagestest.Script
		status confirm.Status
		state  approval.State
		code   string
	}{
		{messagestest.Delivered(), confirm.Delivered, approval.Succeeded, ""},
		{messagestest.Script{}, confirm.Unconfirmed, approval.OutcomeUnknown, "executor_reported_outcome_unknown"},
	} {
		inBothForms(t, string(tc.status), func(h *host) {
			ctx, bed := h.t.Context(), testbed.New(h.t)
			g, box := h.wireOutbox(bed)
			bed.Next(tc.script)
			a := h.startAt(ctx, g, toAlice("a"))
			h.want("sends before the answer", len(bed.Calls()), 0)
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
			h.want("sends", len(bed.Calls()), 1)

			// A repeat asks in spite of the grant, and goes out once it is allowed.
			repeat := h.startAt(ctx, g, toAlice("b"))
			h.must(h.answer(repeat, approval.AllowOnce))
			h.must(repeat.err())
			h.want("sends", len(bed.Calls()), 2)
		})
	}
}

func TestTheEarlierMessageArrivesWhileThePersonDecides(t *testing.T) {
	inBothForms(t, "so the repeat is not sent", func(h *host) {
		ctx, bed := h.t.Context(), testbed.New(h.t)
		g, _ := h.wireOutbox(bed)
		retried := messagestest.Failed()
		retried.Steps = append(retried.Steps, messagestest.Step{After: time.Minute, State: messagestest.State{Sent: true, Delivered: true}})
		bed.Next(retried)
		h.grant(g, toAlice("a"))

		repeat := h.startAt(ctx, g, toAlice("b"))
		h.want("the card tells", repeat.card.Action.Preview[0].Value, "was not delivered, or only in part")
		h.must(bed.Sleep(ctx, time.Minute))
		h.must(h.answer(repeat, approval.AllowOnce))
		if h.twoPhase {
			h.wantErr(repeat.err(), approval.ErrNotPending)
		} else if news, ok := errors.AsType[*outbox.RepeatError](repeat.err()); !ok || news.Earlier.Result.Status != confirm.Delivered {
			h.t.Errorf("got %v, want the news of the delivery", repeat.err())
		}
		h.want("sends", len(bed.Calls()), 1)
	})
}
