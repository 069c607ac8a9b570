package approval_test

import (
	"errors"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/internal/testing/testbed"
)

func TestAHugePathOrIDIsRefusedUncopied(t *testing.T) {
	huge := testbed.Huge()
	withHost(t, func(h *host) {
		ctx, input := h.t.Context(), toAlice("").Input
		for _, tc := range []struct {
			name string
			call func() error
			want error // nil: any error
		}{
			{"a call's ID", func() error { return h.do(toAlice(huge)) }, approval.ErrInvalidToolInput},
			{"a call's chat", func() error { return h.do(approval.Call{Chat: huge, Input: input}) }, approval.ErrInvalidToolInput},
			{"a call's card", func() error { return h.do(approval.Call{Chat: chat, Card: huge, Input: input}) }, approval.ErrNotPending},
			{"a file", func() error { return second(h.sending(huge).Do(ctx, toAlice(""))) }, approval.ErrInputTooLargeToApprove},
			{"a recipient", func() error {
				return second(h.describing("to", approval.SendMessage(confirm.Message{To: huge}, false)).Do(ctx, toAlice("")))
			}, approval.ErrInputTooLargeToApprove},
			{"Answer", func() error { return h.Answer(ctx, huge, approval.Deny) }, approval.ErrNotPending},
			{"Lookup", func() error { return third(h.Lookup(ctx, huge)) }, approval.ErrUnknownCall},
			{"Clear", func() error { return h.Clear(ctx, huge) }, approval.ErrInvalidToolInput},
			{"Open's path", func() error { return second(approval.Open(ctx, huge, owner, approval.Options{})) }, nil},
			{"Open's owner", func() error { return second(approval.Open(ctx, ":memory:", huge, approval.Options{})) }, nil},
		} {
			testbed.CopiesNothing(h.t, tc.name, func() {
				if err := tc.call(); err == nil || tc.want != nil && !errors.Is(err, tc.want) {
					h.t.Errorf("%s: got %.200v, want %v", tc.name, err, tc.want)
				}
			})
		}
		h.Watch(huge, h.show)
		h.want("chats that are watched", h.Held(), 1)
		h.want("idle", h.Idle(huge, time.Now().Add(-time.Minute)), time.Minute)
		h.wantNoTrace()
	})
}
